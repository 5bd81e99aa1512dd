"""Unfold the paper's notation, down to what an evaluator or the prover knows.

What is left is made of Rational, E, oo, Add, Mul, Pow, log, exp, Abs, Min, Max, Piecewise, relations, And, Or, Not,
`total`, `Mixed`, variables, m0, the best bets, and the names and functions in `keep`. Nothing is simplified.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from sympy import (
    Basic,
    Eq,
    Expr,
    Integral,
    Mul,
    Piecewise,
    Pow,
    Rational,
    Symbol,
    evaluate,
    exp,
    log,
    preorder_traversal,
    true,
)
from sympy.functions.elementary.piecewise import ExprCondPair

from proofs import notation
from proofs.claim import Claim
from proofs.notation import VARIABLES, Density, Mass, Mixed, W, alpha, m0
from proofs.symbols import Constant, Name, Notation, build, rebuilt, substitute, ville
from verify.errors import InputError
from verify.language.calculus import derivative
from verify.language.conditions import allows_empty, conjuncts, operands
from verify.language.text import is_abbreviation

Settings = Mapping[str, Expr]  # the constants that differ from their printed values, by name

# What the three arithmetics compute directly, because the definition would lose digits or time.
MEASURED = frozenset(
    {"n", "S", "V", "f", "on_boundary", "on_boundary_oj", "lnW_star", "lnW_star_oj"}
    | {name for name in notation.NAMES if name.startswith(("lnW_", "R_"))}
)
# The variables of integration. The names that hide a y or an s0 would pass for constants.
INTEGRABLE = frozenset(VARIABLES) - {notation.y, notation.s0}


def unfold(expr: Basic, settings: Settings, keep: Collection[str] = MEASURED) -> Basic:
    """A Ville event becomes its consequence ln W_n <= ln(1/alpha), which does not depend on the path's order."""
    return _unfolder(frozenset(settings.items()), frozenset(keep))(expr)


@lru_cache(16)
def _unfolder(values: frozenset[tuple[str, Expr]], keep: frozenset[str]) -> Callable[[Basic], Basic]:
    """Claims share most of their parts. Each is unfolded once, and parts that are one object compare at once."""
    settings = dict(values)

    @lru_cache(20_000)
    def walk(node: Basic) -> Basic:
        with evaluate(False):
            return step(node)

    def step(node: Basic) -> Basic:
        if isinstance(node, Constant):
            return settings.get(node.name, node.definition)
        if isinstance(node, Name):
            return node if node.definition is None or node.name in keep else walk(node.definition)
        if isinstance(node, ville):
            return walk(node.args[0] <= log(1 / alpha))
        if isinstance(node, Integral):
            if len(node.limits) > 1 or node.limits[0][0] not in INTEGRABLE:
                raise InputError("an integral runs over one variable, which cannot be y or s0")
            return walk(_integrate(spelt_out(node.function, node.limits[0][0]), *node.limits[0]))
        if isinstance(node, Notation) and type(node).__name__ not in keep and (known := node.definition()) is not None:
            if isinstance(node, notation.df | notation.ddf) and notation.y in free_names(spelt_out(node)):
                raise InputError(f"{type(node).__name__} sums over y, so its argument cannot hold y")
            return walk(known)
        return rebuilt(node, walk)

    return walk


@lru_cache(20_000)
def spelt_out(expr: Basic, hidden: Basic | None = None) -> Basic:
    """Without the abbreviations that could hide something from a guard: all, or those that hold `hidden`."""
    if is_abbreviation(expr):
        return spelt_out(expr.definition, hidden) if hidden is None or spelt_out(expr).has(hidden) else expr
    with evaluate(False):
        return rebuilt(expr, lambda part: spelt_out(part, hidden))


def _integrate(integrand: Expr, variable: Symbol, start: Expr, end: Expr) -> Expr:
    """Pull out constant factors, and substitute for an affine argument."""
    factors = operands(integrand, Mul)
    constant = Mul(*(factor for factor in factors if not factor.has(variable)))
    moving = sorted((factor for factor in factors if factor.has(variable)), key=lambda factor: factor.func != W)

    def between(inner: Expr, integral: Any) -> Expr:
        # A jump has derivative 0 too, so the variable may stand in sums and products only.
        plain = all(
            node.is_Add or node.is_Mul or node == variable for node in preorder_traversal(inner) if node.has(variable)
        )
        if not plain or (slope := derivative(inner, variable)).has(variable):
            raise InputError(f"cannot integrate over {variable}: {inner} is not affine in it")
        ends = (substitute(inner, {variable: point}) for point in (start, end))
        if slope.is_Rational and slope.p:
            return constant * integral(*ends) / slope
        level = build(ExprCondPair, substitute(integrand, {variable: start}) * (end - start), Eq(slope, 0))
        return build(Piecewise, level, build(ExprCondPair, constant * integral(*ends) / slope, true))

    match moving:
        case []:
            return constant * (end - start)
        case [Density() as density]:
            return between(density.args[0], lambda u, v: Mass(Symbol(density.prior.name), u, v))
        case [W() as wealth, Density() as density] if wealth.args == density.args:
            return between(wealth.args[0], lambda u, v: Mixed(Symbol(density.prior.name), u, v))
        case [W() as wealth]:
            return between(wealth.args[0], lambda u, v: Mixed(Symbol("uniform"), u, v) / notation.UNIFORM.density)
        case [Pow() as power] if power.exp == notation.n:
            rise = power.exp + 1
            return between(power.base, lambda u, v: (v**rise - u**rise) / rise)
    if all(factor.is_Pow and not factor.base.has(variable) for factor in moving):
        exponent = sum((factor.exp * log(factor.base) for factor in moving[1:]), moving[0].exp * log(moving[0].base))
        return between(exponent, lambda u, v: exp(v) - exp(u))
    raise InputError("an integral may hold W, a density or their product, times factors free of its variable")


@dataclass(frozen=True)
class Problem:
    """A claim, ready for evaluation. `given` includes the domains of its `variables`."""

    claim: Claim
    states: Basic
    given: tuple[Basic, ...]
    variables: tuple[Name, ...]
    settings: Settings = field(default_factory=dict)

    @classmethod
    def of(cls, claim: Claim, settings: Settings) -> "Problem":
        states = unfold(claim.states, settings)
        given = [part for condition in claim.hypothesis for part in conjuncts(unfold(condition, settings))]
        variables = variables_of(states, *given)
        domains = [condition for variable in variables for condition in variable.domain]
        return cls(claim, states, (*domains, *given), variables, settings)

    @cached_property
    def reads_path(self) -> bool:
        return reads_path(self.states, *self.given)

    @cached_property
    def empty(self) -> bool:
        """Whether the empty path is a case."""
        return any(map(allows_empty, self.claim.hypothesis))

    @cached_property
    def mixes(self) -> bool:
        """Whether a case costs a mixture integral."""
        names = {name.name for tree in (self.states, *self.given) for name in free_names(tree)}
        mixtures = any(name.startswith(("R_", "lnW_")) and "star" not in name for name in names)
        return mixtures or any(tree.has(Mixed) for tree in (self.states, *self.given))

    @cached_property
    def digits(self) -> int:
        """Of the longest number in it."""
        numbers = set().union(*(tree.atoms(Rational) for tree in (self.states, *self.given)))
        return max((max(abs(number.p), number.q).bit_length() * 3 // 10 for number in numbers), default=0)

    @property
    def scale(self) -> Expr:
        """The scale of the Robbins priors."""
        return self.settings.get("prior_scale", notation.CONSTANTS["prior_scale"].definition)

    @property
    def villes(self) -> tuple[Name, ...]:
        """The log-wealths that a counterexample must keep below ln(1/alpha) at every time."""
        return tuple(event.args[0] for part in self.claim.hypothesis for event in sorted(part.atoms(ville), key=str))


@lru_cache(20_000)
def free_names(expr: Basic) -> frozenset[Name]:
    """The names in an unfolded expression, without the `y` that a `total` runs over."""
    if isinstance(expr, Name):
        return frozenset({expr, notation.s0} if expr.name.endswith("_aggregate") else {expr})
    names = frozenset().union(*map(free_names, expr.args))
    return names - {notation.y} if isinstance(expr, notation.OverPath) else names


def reads_path(*exprs: Basic) -> bool:
    """Whether unfolded expressions depend on the observations, and not only on m0 and real variables."""
    names = set().union(*map(free_names, exprs))
    return bool(names - {m0} - (set(VARIABLES) - {notation.y})) or any(expr.has(Notation) for expr in exprs)


def variables_of(*exprs: Basic) -> tuple[Name, ...]:
    """The variables, other than the path and m0, of unfolded expressions."""
    names = set().union(*map(free_names, exprs)) - {m0}
    return tuple(variable for variable in VARIABLES if variable in names)
