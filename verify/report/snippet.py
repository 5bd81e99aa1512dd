"""A few lines of plain mpmath that show a finding without this package."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import mpmath
import sympy
from gmpy2 import mpq
from sympy import Basic, Symbol, evaluate

from verify.audit.model import FAILING, Outcome
from verify.audit.witness import in_digits, to_case
from verify.decide import Case
from verify.decide.arithmetic import Intervals, Undefined, Unknown
from verify.decide.orders import Order, vertices
from verify.decide.reals import finite
from verify.decide.walk import Truth, Walker, walkers
from verify.language.text import text
from verify.language.unfold import Problem, Settings, free_names, spelt_out, unfold
from verify.model import functions, game
from verify.model.claim import Claim
from verify.model.game import Interval, Prior, lam
from verify.model.symbols import Condition, Constant, Definition, Name, Variable, build, substitute
from verify.report.snippet_head import assemble, number_source, path_source

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def snippet(claim: Claim, outcome: Outcome, settings: Settings) -> str:
    """Source that ends in an assert. It is empty unless the outcome is a finding with a witness."""
    if outcome.verdict not in FAILING or outcome.witness is None:
        return ""
    problem, case = Problem.of(claim, settings), to_case(outcome.witness)
    beyond = functions.lgamma, functions.rgamma, game.highest, game.lowest, sympy.Integral
    if any(tree.has(*beyond) for tree in problem.trees):
        return ""
    for walker in walkers(problem, case, Intervals):
        try:
            with walker.known.arithmetic.working():
                return _Writer(walker, case).write(outcome.witness.order)
        except Unknown:
            continue
    return ""


def _as_mpf(source: str) -> str:
    """Python would divide its own integers in floats."""
    return source if re.search("[a-z]", source) and " if " not in source else f"mpf({source})"


def _mass_to(prior: Prior) -> Basic:
    if prior.mass_to is None:
        raise Unknown("plain quadrature needs the prior's mass in closed form")
    return prior.mass_to


def _is_one(node: Basic) -> bool:
    return node == 1 or bool(node.is_Pow and node.base == 1 and node.exp == -1)


class _Writer:
    """It asks the walker which branch is taken and what is exactly tied; the source asserts each answer."""

    def __init__(self, walker: Walker, case: Case) -> None:
        self.walker, self.case, self.settings = walker, case, walker.problem.settings
        self.lines: list[str] = []
        self.defined: set[str] = {"m0"}
        self.priors: dict[str, str] = {}
        self.lost = 0  # the most digits that a comparison cancels

    def write(self, order: Order | None) -> str:
        problem = self.walker.problem
        for variable in problem.variables:
            self.define(variable.name, number_source(self.case.params[variable.name]))
        if problem.villes and order:
            self.ville(order)
        for condition in problem.claim.hypothesis:
            for relation, truth in self.grounds(self.unfolded(condition)):
                self.check(relation, truth, "the hypothesis")
        if limits := problem.claim.states.atoms(sympy.Limit):
            self.sample(limits.pop().args[0])
        else:
            self.conclude(self.unfolded(problem.claim.states))
        return assemble("\n".join([*self.priors.values(), *dict.fromkeys(self.lines)]), self.case, self.lost)

    def unfolded(self, node: Basic) -> Basic:
        """Each name gets a line of its own, unless it is a condition or depends on one observation."""
        plain = unfold(node, {}, [game.f, Constant, Definition])
        inline = {
            name: name.definition
            for name in plain.atoms(Definition)
            if isinstance(name, Condition) or game.y in free_names(spelt_out(name, game.y))
        }
        return self.unfolded(substitute(plain, inline)) if inline else plain

    def value(self, node: Basic) -> Any:
        """None where it is undefined."""
        try:
            return self.walker.reals.settle(self.walker.value(unfold(node, self.settings)))
        except Undefined:
            return None

    def truth(self, node: Basic) -> Truth | None:
        try:
            return self.walker.truth(unfold(node, self.settings))
        except Undefined:
            return None

    def define(self, name: str, source: str) -> None:
        self.defined.add(name)
        self.lines.append(f"{name} = {_as_mpf(source)}")

    def grounds(self, node: Basic) -> Iterator[tuple[Basic, Truth]]:
        """The relations that give a condition its value."""
        whole = self.truth(node)
        assert whole
        if node.is_Relational:
            yield node, whole
        elif isinstance(node, sympy.And | sympy.Or) and whole.value == isinstance(node, sympy.Or):
            yield from self.grounds(next(part for part in node.args if self.is_surely(part, whole.value)))
        else:
            for part in node.args:
                yield from self.grounds(part)

    def is_surely(self, node: Basic, value: bool) -> bool:
        try:
            return (truth := self.truth(node)) is not None and truth.value == value
        except Unknown:
            return False

    def check(self, relation: Basic, truth: Truth, remark: str, sides: tuple[str, str] | None = None) -> None:
        left, right = sides or map(self.source, relation.args)
        sizes = [self.walker.reals.middle(side) for side in (truth.left, truth.right, truth.slack)]
        if all(map(mpmath.isfinite, sizes)):
            bits = max(0, *(mpmath.mag(size) for size in sizes if size), 0) - (mpmath.mag(sizes[2]) if sizes[2] else 0)
            self.lost = max(self.lost, bits * 3 // 10 if bits < 1000 else 0)
            if truth.tie:
                self.lines.append(f"assert almosteq({left}, {right}, 1e-20)  # {remark}: an exact tie")
                return
        op = relation.rel_op if truth.value else _OPPOSITE[relation.rel_op]
        self.lines.append(f"assert {left} {op} {right}  # {remark}")

    def ville(self, order: Order) -> None:
        wealths = [
            self.source(unfold(wealth, {}, [game.f, Constant]), fixed=False) for wealth in self.walker.problem.villes
        ]
        self.lines += [
            "# The Ville event. Log-wealth is convex in the counts, and these paths span every prefix of the order.",
            f"for path in [{', '.join(path_source(vertex) for vertex in vertices(self.case.path, order))}]:",
            *(f"    assert chop({wealth} - ln(1/alpha), 1e-20) <= 0" for wealth in wealths),
            f"path = {path_source(self.case.path)}",
        ]

    def conclude(self, states: Basic) -> None:
        if self.truth(states) is None:
            self.undefined(states)
            return
        for relation, truth in self.grounds(states):
            left, right = map(self.source, relation.args)
            self.lines.append(
                f"left = {_as_mpf(left)}\nright = {_as_mpf(right)}\nprint(nstr(left, 15), nstr(right, 15))"
            )
            needed = _OPPOSITE[relation.rel_op] if truth.value else relation.rel_op
            self.check(relation, truth, f"the claim needs left {needed} right", ("left", "right"))
            self.lines[-2:] = ["\n".join(self.lines[-2:])]

    def sample(self, term: Basic) -> None:
        """No one path refutes a limit, so this shows the term at one path of the family that does."""
        source, value = self.source(self.unfolded(term)), in_digits(self.walker.reals.middle(self.value(term)))
        self.lines.append(
            f"term = {source}\nprint(nstr(term, 15))\n"
            f'assert almosteq(term, mpf("{value}"), 1e-10)  # what the limit is taken of, at this one path'
        )

    def undefined(self, node: Basic) -> None:
        """Assert the innermost reason why there is no value."""
        if isinstance(node, game.total):
            outer = self.walker
            for x, _ in self.case.path.counts:
                self.walker = Walker(outer.problem, outer.params | {"y": mpq(x - self.case.path.m0)}, outer.known)
                if self.value(node.args[0]) is None:
                    self.lines.append(f"y = {number_source(x)} - m0  # one term of a sum")
                    return self.undefined(node.args[0])
        if isinstance(node, sympy.Piecewise):
            return self.undefined(self.branch(node))
        if isinstance(node, Name):
            return self.undefined(self.unfolded(node.definition))
        logical = isinstance(node, sympy.And | sympy.Or | sympy.Not)
        for part in node.args[isinstance(node, game.Mixed | game.Mass) :]:
            if (self.truth(part) if logical else self.value(part)) is None:
                return self.undefined(part)
        self.lines.append(f"assert {self.cause(node)}")
        return None

    def cause(self, node: Basic) -> str:
        if isinstance(node, game.Mixed | game.Mass):
            low, high = self.support(node.args[0].prior)
            ends = ", ".join(map(self.source, node.args[1:]))
            return f"min({ends}) < {low} or max({ends}) > {high}  # an integral runs outside its prior's support"
        first = self.source(node.args[0])
        if isinstance(node, game.f) and not finite(self.value(node.args[0])):
            return f"abs({first}) == inf  # the claim takes it as a bet"
        if isinstance(node, game.f):
            return f"total(lambda y, bet={first}: 1 - bet*y < 0) > 0  # a bet makes a factor of the wealth negative"
        if isinstance(node, sympy.log):
            return f"{first} < 0  # the claim takes its logarithm"
        if node.is_Pow and self.value(node.base) == 0:
            return f"almosteq({first}, 0, 1e-20)  # the claim divides by it"
        if node.is_Pow and self.walker.reals.signed(self.value(node.base))[1] < 0:
            return f"{first} < 0  # the claim takes a root of it"
        return f"isnan({self.source(node)})  # the claim needs this to be a number"

    def branch(self, node: Basic) -> Basic:
        """The branch that is taken, or else the condition that is undefined."""
        for value, condition in node.args:
            if (taken := self.truth(condition)) is None:
                return condition
            for relation, truth in self.grounds(condition):
                self.check(relation, truth, "this picks a branch")
            if taken.value:
                return value
        raise Unknown("no branch applies")

    def support(self, interval: Interval) -> tuple[str, str]:
        return _as_mpf(self.source(self.unfolded(interval.lo))), _as_mpf(self.source(self.unfolded(interval.hi)))

    def best(self, bet: Name) -> str:
        return f"best({', '.join(self.support(bet.interval))})"

    def best_bet(self, bet: Name) -> None:
        if not isinstance(value := self.value(bet), mpq):
            self.define(bet.name, self.best(bet))
            return
        self.define(bet.name, number_source(value))
        if self.case.path.V:  # otherwise it is 0 by convention
            self.lines.append(f"assert almosteq({bet.name}, {self.best(bet)}, 1e-20)")

    def source(self, node: Basic, fixed: bool = True) -> str:
        """Python for a node. It is not `fixed` where a loop or a function binds one of its names."""
        with evaluate(False):
            return text(self.translate(node, fixed))

    def translate(self, node: Basic, fixed: bool) -> Basic:
        """What the claim language and mpmath write differently becomes a symbol, named by its source."""
        if node.is_Rational:
            return node if node.is_Integer and abs(node.p) < 10**5 else Symbol(number_source(Fraction(node.p, node.q)))
        if isinstance(node, Name):
            if node.name not in self.defined and not isinstance(node, Variable):
                if node.definition is not None:
                    self.define(node.name, self.source(self.unfolded(self.settings.get(node.name, node.definition))))
                else:
                    self.best_bet(node)
            return Symbol(node.name)
        if isinstance(node, game.total):
            return Symbol(f"total(lambda y: {self.source(node.args[0], fixed=False)})")
        if isinstance(node, game.Mixed):
            return self.mixed(node.args[0].prior, node.args[1], node.args[2], fixed)
        if isinstance(node, game.Mass):
            start, end = (substitute(self.unfolded(_mass_to(node.args[0].prior)), {lam: bet}) for bet in node.args[1:])
            return self.translate(end - start, fixed)
        if isinstance(node, sympy.Piecewise) and fixed:
            return self.translate(self.branch(node), fixed)
        if node.is_Pow and fixed and self.value(node.exp) == 0 and self.value(node) == 1:
            return sympy.S.One  # mpmath has no value for inf**0
        if node.is_Mul and any(map(_is_one, node.args)):
            return self.translate(sympy.Mul(*(factor for factor in node.args if not _is_one(factor))), fixed)
        parts = [self.translate(arg, fixed) for arg in node.args]
        if node.is_Pow:
            if (base := text(parts[0])) != _as_mpf(base):
                parts[0] = Symbol(_as_mpf(base))
            parts[1] = node.exp if node.exp == sympy.S.Half else parts[1]
        if isinstance(node, sympy.log) and fixed and self.value(node.args[0]) == 0:
            parts[0] = Symbol(f"chop({text(parts[0])}, 1e-20)")
        return build(node.func, *parts) if parts else node

    def mixed(self, prior: Prior, start: Basic, end: Basic, fixed: bool) -> Basic:
        if prior.name not in self.priors:
            trees = prior.density, _mass_to(prior)
            density, mass = (self.source(self.unfolded(tree), fixed=False) for tree in trees)
            self.priors[prior.name] = (
                f"{prior.name} = (  # a prior's density, and its mass from 0 to lam\n"
                f"    lambda lam: {density},\n    lambda lam: {mass},\n)"
            )
        reals = self.walker.reals
        sign = reals.signed(reals.sub(self.value(end), self.value(start)))[1] if fixed else 1
        ends = [_as_mpf(self.source(bet)) for bet in (start, end)]
        return sympy.Mul(sign, Symbol(f"mixed(*{prior.name}, {', '.join(ends[::sign])})")) if sign else sympy.S.Zero
