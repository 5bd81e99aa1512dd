"""Unfold a text's notation, down to what an evaluator or the kernel knows.

What is left is made of Rational, E, pi, oo, Add, Mul, Pow, log, exp, Abs, Min, Max, Piecewise, relations, And, Or, Not,
sums and extremes over the path, `Mixed`, `Mass`, other integrals, `lgamma`, `rgamma`, variables, best bets, and what
`keep` names. Nothing is simplified.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from sympy import Basic, Expr, Integral, Rational, Tuple, evaluate, log

from verify.errors import InputError
from verify.language.conditions import allows_empty, conjuncts
from verify.language.integrands import simplified
from verify.model import game
from verify.model.claim import Claim
from verify.model.game import Aggregate, Mass, Mixed, Mixture, OfBet, OverPath, Prior, Quantity, Regret, m0, y
from verify.model.symbols import Constant, Name, Notation, Variable, build, rebuilt, ville

Settings = Mapping[str, Expr]  # the constants that differ from their printed values, by name
MEASURED = (Quantity, game.f)  # what the three arithmetics compute directly


def unfold(expr: Basic, settings: Settings, keep: Collection[Any] = MEASURED) -> Basic:
    """`keep` holds types and names. A Ville event becomes ln W_n <= ln(1/alpha), which holds in any order."""
    return _unfolder(frozenset(settings.items()), frozenset(keep))(expr)


def settled(prior: Prior, settings: Settings) -> Prior:
    """The prior in m0 and lam alone, as the integrators take it."""
    return _settled(prior, prior.name, frozenset(settings.items()))


@lru_cache(256)
def _settled(prior: Prior, name: str, values: frozenset[tuple[str, Expr]]) -> Prior:
    settings = dict(values)
    lo, hi, density = (unfold(part, settings) for part in (prior.lo, prior.hi, prior.density))
    return replace(prior, lo=lo, hi=hi, density=density, mass_to=prior.mass_to and unfold(prior.mass_to, settings))


@lru_cache(16)
def _unfolder(values: frozenset[tuple[str, Expr]], keep: frozenset[Any]) -> Callable[[Basic], Basic]:
    """Claims share most of their parts. Each is unfolded once, and parts that are one object compare at once."""
    settings, kinds = dict(values), tuple(kind for kind in keep if isinstance(kind, type))

    def settle(prior: Prior) -> Prior:
        return prior if Constant in kinds else settled(prior, settings)

    @lru_cache(20_000)
    def walk(node: Basic) -> Basic:
        with evaluate(False):
            return measured(node) if Quantity in kinds and isinstance(node, Quantity | Aggregate) else step(node)

    def measured(node: Basic) -> Basic:
        label = node.name, node.latex, node.meaning
        if isinstance(node, Mixture):
            return node if Constant in kinds else Mixture(*label, settle(node.prior))
        if isinstance(node, Aggregate):
            return node.combined([walk(mixture) for _, mixture in node.parts])
        if isinstance(node, Regret) and isinstance(node.strategy, Aggregate):  # from regrets, which stay small
            return -node.strategy.combined([-Regret(*label, node.best, walk(part)) for _, part in node.strategy.parts])
        return Regret(*label, node.best, walk(node.strategy)) if isinstance(node, Regret) else node

    def step(node: Basic) -> Basic:
        if isinstance(node, game.Weight):
            return game.Weight(settle(node.prior))
        if isinstance(node, Name):
            if node.definition is None or isinstance(node, kinds) or node in keep:
                return node
            return settings.get(node.name, node.definition) if isinstance(node, Constant) else walk(node.definition)
        if isinstance(node, ville):
            return walk(node.args[0] <= log(1 / game.alpha))
        if isinstance(node, Integral):
            variable, start, end = node.limits[0]
            if len(node.limits) > 1 or not isinstance(variable, Variable) or variable in (y, m0):
                raise InputError("an integral runs over one real variable, which cannot be y or m0")
            integrand = spelt_out(node.function, variable)
            known = simplified(integrand, variable, start, end, settle)
            if known is None and any(part.has(variable) for part in integrand.atoms(Notation) if _captures(part)):
                raise InputError("an integrand cannot hold y together with a sum over the path in its variable")
            return (
                build(Integral, walk(integrand), Tuple(variable, walk(start), walk(end)))
                if known is None
                else walk(known)
            )
        if isinstance(node, Notation) and not isinstance(node, kinds) and (known := node.definition()) is not None:
            if _captures(node) and not isinstance(node, game.f | game.W):
                raise InputError(f"{type(node).__name__} sums over y, so its argument cannot hold y")
            return walk(known)
        return rebuilt(node, walk)

    return walk


def _captures(call: Basic) -> bool:
    """Whether an observation in a function's argument would fall under a sum in its definition."""
    holding = [k for k, argument in enumerate(call.args) if y in free_names(spelt_out(argument, y))]
    if not holding or isinstance(call, OverPath | Mixed | Mass):
        return False
    marker = Variable("", "")
    body = call.func(*(marker if k in holding else part for k, part in enumerate(call.args))).definition()
    return body is not None and any(part.has(marker) for part in body.atoms(OverPath, OfBet))


@lru_cache(20_000)
def spelt_out(expr: Basic, hidden: Any) -> Basic:
    """Without the names and the defined functions that hide a variable, or a Ville event, from a guard."""
    with evaluate(False):
        if isinstance(expr, Name) and expr.definition is not None and not isinstance(expr, Quantity):
            inner = spelt_out(expr.definition, hidden)
            return inner if inner.has(hidden) else expr
        if (
            isinstance(expr, Notation)
            and type(expr).__bases__ == (Notation,)
            and (body := expr.definition()) is not None
        ):
            return inner if (inner := spelt_out(body, hidden)).has(hidden) else expr
        if isinstance(expr, Regret) and isinstance(expr.strategy, Aggregate):
            return expr.best - inner if (inner := spelt_out(expr.strategy, hidden)).has(hidden) else expr
        return rebuilt(expr, lambda part: spelt_out(part, hidden))


def check_villes(claim: Claim) -> None:
    """The event is read through what it implies at time n, which is sound only for a plain assumption."""
    states, *given = (spelt_out(part, ville) for part in (claim.states, *claim.hypothesis))
    parts = [part for condition in given for part in conjuncts(condition)]
    if any(part.has(ville) for part in (states, *(part for part in parts if not isinstance(part, ville)))):
        raise InputError("ville(...) can only be assumed: put it in the hypothesis, joined by 'and'")
    if any(not isinstance(part.args[0], Mixture | Aggregate) for part in parts if isinstance(part, ville)):
        raise InputError("ville takes the log-wealth of a strategy")


@dataclass(frozen=True)
class Problem:
    """A claim, ready for evaluation. `given` includes the domains of its `variables`."""

    claim: Claim
    states: Basic
    given: tuple[Basic, ...]
    variables: tuple[Variable, ...]
    settings: Settings = field(default_factory=dict)

    @classmethod
    def of(cls, claim: Claim, settings: Settings) -> Problem:
        check_villes(claim)
        states = unfold(claim.states, settings)
        given = [part for condition in claim.hypothesis for part in conjuncts(unfold(condition, settings))]
        variables, domains = with_domains([states, *given], settings)
        return cls(claim, states, (*domains, *given), variables, settings)

    @property
    def trees(self) -> tuple[Basic, ...]:
        return self.states, *self.given

    @cached_property
    def reads_path(self) -> bool:
        return reads_path(*self.trees)

    @cached_property
    def empty(self) -> bool:
        """Whether the empty path is a case."""
        return any(map(allows_empty, self.claim.hypothesis))

    @cached_property
    def integrates(self) -> bool:
        """Whether a case costs an integral that only Arb can take."""
        return any(tree.has(Integral) for tree in self.trees)

    @cached_property
    def mixes(self) -> bool:
        """Whether a case costs an integral of any kind."""
        return self.integrates or any(tree.has(Mixed, Mass, Mixture, Regret) for tree in self.trees)

    @cached_property
    def digits(self) -> int:
        """Of the longest number in it."""
        numbers = set().union(*(tree.atoms(Rational) for tree in self.trees))
        return max((max(abs(number.p), number.q).bit_length() * 3 // 10 for number in numbers), default=0)

    @cached_property
    def villes(self) -> tuple[Name, ...]:
        """The log-wealths that a counterexample must keep below ln(1/alpha) at every time."""
        events = (
            event for part in self.claim.hypothesis for event in sorted(spelt_out(part, ville).atoms(ville), key=str)
        )
        return tuple(event.args[0] for event in events)


def with_domains(
    trees: list[Basic], settings: Settings, keep: Collection[Any] = MEASURED
) -> tuple[tuple[Variable, ...], list[Basic]]:
    """The variables of unfolded trees and their ranges, which may bring in more variables."""
    variables: tuple[Variable, ...] = ()
    domains: list[Basic] = []
    while (found := variables_of(*trees, *domains)) != variables:
        variables = found
        domains = [part for name in found for each in name.domain for part in conjuncts(unfold(each, settings, keep))]
    return variables, domains


@lru_cache(20_000)
def free_names(expr: Basic) -> frozenset[Name]:
    """The names in an unfolded expression, without those that a sum or an integral runs over."""
    if isinstance(expr, Name):
        return frozenset() if isinstance(expr, game.Weight) else frozenset({expr})
    if isinstance(expr, Integral):
        variable, *ends = expr.limits[0]
        return (free_names(expr.function) - {variable}).union(*map(free_names, ends))
    names = frozenset({m0} if isinstance(expr, Mass) else ()).union(*map(free_names, expr.args))
    return names - {y} if isinstance(expr, OverPath) else names


def reads_path(*exprs: Basic) -> bool:
    """Whether unfolded expressions depend on the observations, and not only on m0 and real variables."""
    return any(y in free_names(expr) or expr.has(Quantity, OverPath, OfBet, Mixed) for expr in exprs)


def variables_of(*exprs: Basic) -> tuple[Variable, ...]:
    """The variables, other than the path and m0, of unfolded expressions."""
    names = {name for expr in exprs for name in free_names(expr) if isinstance(name, Variable)} - {m0}
    return tuple(sorted(names, key=lambda name: (name.rank, name.name)))


def strategy_parts(strategy: Mixture | Aggregate, share: Fraction, settings: Settings) -> list[tuple[Fraction, Prior]]:
    """Each of a strategy's priors, with its part of the first unit of wealth. An aggregate's first has `share`."""
    shares = (share, 1 - share) if isinstance(strategy, Aggregate) else (Fraction(1),)
    return [(part, settled(mixture.prior, settings)) for part, (_, mixture) in zip(shares, strategy.parts, strict=True)]
