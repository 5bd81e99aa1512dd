"""The one walk over a claim's tree, for mpmath and Arb alike."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import sympy
from gmpy2 import mpq
from sympy import Basic

from verify.calculus.enclosure import enclose
from verify.decide import special
from verify.decide.arithmetic import Arithmetic, Undefined, Unknown
from verify.decide.case import Case
from verify.decide.normal_form import ONE, ZERO
from verify.decide.quantities import Quantities, quantities
from verify.decide.reals import finite
from verify.decide.terms import Term, Value
from verify.errors import ConvergenceError, InputError
from verify.language.integrands import STEPS, over_steps
from verify.language.unfold import Problem
from verify.model import functions, game
from verify.model.symbols import TRUE_AT, Variable

DIGITS = (35, 70, 140, 280)  # each is tried only if the one before cannot tell
EQUAL_DIGITS = 30  # to which the sides of `==` must agree


@dataclass(frozen=True)
class Truth:
    """A condition's value, with the relation that decides it. The slack is positive inside the condition."""

    value: bool
    left: Value = None
    right: Value = None
    slack: Value = None
    tie: bool = False


class Walker:
    def __init__(self, problem: Problem, params: dict[str, Any], known: Quantities) -> None:
        self.problem, self.params, self.known = problem, params, known
        self.reals = known.reals
        self._values: dict[Basic, Value] = {}

    def meets_hypothesis(self) -> bool:
        """A hypothesis that has no value is not met."""
        doubt = None
        for condition in self.problem.given:
            try:
                if not self.truth(condition).value:
                    return False
            except Undefined:
                return False
            except Unknown as error:
                doubt = error
        if doubt:
            raise doubt
        return True

    def truth(self, node: Basic, wanted: bool | None = None) -> Truth:
        """`wanted` is the value that supports the claim. Only towards it may `==` be taken on its digits."""
        match node:
            case sympy.Rel():
                return self._relation(node, wanted)
            case sympy.And() | sympy.Or():
                return self._junction(node.args, isinstance(node, sympy.Or), wanted)
            case sympy.Not():
                inner = self.truth(node.args[0], None if wanted is None else not wanted)
                slack = None if inner.slack is None else self.reals.neg(inner.slack)
                return replace(inner, value=not inner.value, slack=slack)
            case sympy.true | sympy.false:
                return Truth(bool(node))
            case game.OnBoundary():
                return Truth(self.known.on_boundary(node.bet.interval))
            case game.Binary():
                return Truth(all(x in (0, 1) for x, _ in self.known.path.counts))
        raise InputError(f"{node} is not a condition")

    def _relation(self, node: Basic, wanted: bool | None) -> Truth:
        reals, op = self.reals, node.rel_op
        left, right = self.value(node.lhs), self.value(node.rhs)
        gap = ZERO if not finite(left) and left == right else reals.sub(right, left)
        try:
            gap, sign = reals.signed(gap)
        except Unknown:
            if op in ("==", "!=") and wanted == (op == "==") and self._agree(left, right, gap):
                return Truth(op == "==", left, right, ZERO)
            raise
        flip = {">": True, ">=": True, "==": sign > 0, "!=": sign < 0}.get(op)
        return Truth(-sign in TRUE_AT[op], left, right, reals.neg(gap) if flip else gap, tie=sign == 0)

    def _agree(self, left: Value, right: Value, gap: Term) -> bool:
        """To EQUAL_DIGITS both after the point and of the sides; at the top precision, either will do."""
        error = abs(gap.ball) * 10**EQUAL_DIGITS
        tests = bool(error < 1), any(error < abs(self.reals.ball(side)) for side in (left, right))
        return any(tests) if self.known.digits == DIGITS[-1] else all(tests)

    def _junction(self, parts: Iterable[Basic], decisive: bool, wanted: bool | None) -> Truth:
        """SymPy may sort the parts, so a false conjunct or a true disjunct decides wherever it stands."""
        truths, troubles = [], []
        for part in parts:
            try:
                truths.append(self.truth(part, wanted))
            except (Undefined, Unknown) as error:
                troubles.append(error)
            else:
                if wanted is None and truths[-1].value == decisive:
                    break
        deciding = [truth for truth in truths if truth.value == decisive]
        if troubles and not deciding:
            raise max(troubles, key=lambda error: isinstance(error, Unknown))
        sided = [truth for truth in deciding or truths if truth.slack is not None]
        if wanted is None or not sided:
            return (deciding or truths)[0]
        return (max if decisive else min)(sided, key=lambda truth: self.reals.middle(truth.slack))

    def value(self, node: Basic) -> Value:
        if node not in self._values:
            try:
                self._values[node] = self._value(node)
            except ConvergenceError as error:
                raise Unknown(str(error)) from error
        return self._values[node]

    def _value(self, node: Basic) -> Value:
        reals = self.reals
        match node:
            case sympy.Rational():
                return mpq(node.p, node.q)
            case sympy.Symbol():
                return self._name(node)
            case sympy.Piecewise():
                for branch, condition in node.args:
                    if self.truth(condition).value:
                        return self.value(branch)
                raise Undefined("no branch applies")
            case game.total():
                return reals.add(*(reals.mul(mpq(count), term) for term, count in self._along(node.args[0])))
            case game.highest() | game.lowest():
                if not (terms := [term for term, _ in self._along(node.args[0])]):
                    raise Undefined("the empty path has no maximum or minimum")
                return reduce(reals.max if isinstance(node, game.highest) else reals.min, terms)
            case game.Mixed() | game.Mass():
                known, prior = self.known if isinstance(node, game.Mixed) else self.known.idle(), node.args[0].prior
                return known.mixed(prior, *(known.inside(prior, self.value(end)) for end in node.args[1:]))
            case sympy.Integral():
                return self._integral(node)
            case sympy.pi:
                return special.pi(reals)
            case sympy.E:
                return reals.exp(ONE)
            case sympy.oo | sympy.S.NegativeInfinity:
                return float(node)
        arguments = [self.value(arg) for arg in node.args]
        match node:
            case sympy.Add():
                return reals.add(*arguments)
            case sympy.Mul():
                return reals.mul(*arguments)
            case sympy.exp():
                return reals.exp(arguments[-1])
            case sympy.Pow():
                return reals.power(*arguments)
            case sympy.log():
                return reals.log(*arguments)
            case sympy.Abs():
                return reals.abs(*arguments)
            case sympy.Min() | sympy.Max():
                return reduce(reals.min if isinstance(node, sympy.Min) else reals.max, arguments)
            case functions.lgamma():
                return special.lgamma(reals, *arguments)
            case functions.rgamma():
                return special.rgamma(reals, *arguments)
            case game.f():
                return self.known.f(*arguments)
        raise InputError(f"cannot evaluate {node}")

    def _name(self, node: Basic) -> Value:
        known = self.known
        match node:
            case Variable():
                return mpq(known.path.m0) if node == game.m0 else self.params[node.name]
            case game.Statistic():
                return known.statistic(node.power)
            case game.BestBet():
                return known.best_bet(node.interval)
            case game.BestWealth():
                return known.best_log_wealth(node.bet.interval)
            case game.Mixture():
                return known.log_wealth(node.prior)
            case game.Regret():
                return self.reals.sub(self.value(node.best), self.value(node.strategy))
        raise InputError(f"cannot evaluate {node}")

    def _along(self, term: Basic) -> Iterator[tuple[Value, int]]:
        for x, count in self.known.path.counts:
            walker = Walker(self.problem, self.params | {"y": mpq(x - self.known.path.m0)}, self.known)
            yield walker.value(term), count

    def _integral(self, node: Basic) -> Value:
        reals, path, (variable, *ends) = self.reals, self.known.path, node.limits[0]
        steps = [number for x, count in path.counts for number in (mpq(x - path.m0), mpq(count))]
        walker = Walker(
            self.problem, self.params | {name.name: v for name, v in zip(STEPS, steps, strict=False)}, self.known
        )
        low, high = [end if finite(value := self.value(end)) else sympy.oo if value > 0 else -sympy.oo for end in ends]

        def ball(formula: Basic) -> Any:
            if not finite(value := walker.value(formula)):
                raise Unknown("an integrand has an infinite part")
            return reals.arithmetic.to_arb(reals.ball(value))

        def sign(formula: Basic) -> int:
            return reals.signed(walker.value(formula))[1]

        if self.known.digits > DIGITS[1]:
            raise Unknown(f"an integral diverges, or {DIGITS[1]} digits of it do not settle the claim")
        integrand, bits = over_steps(node.function, variable, len(path.counts)), self.known.digits * 10 // 3
        try:
            name = (node, self.params.get("y"))
            return special.enclosed(reals, name, (), lambda: enclose(integrand, variable, low, high, sign, ball, bits))
        except Undefined as error:  # perhaps only at one point, which does not matter
            raise Unknown(f"an integrand cannot be resolved: {error}") from error


def walkers(
    problem: Problem, case: Case, arithmetic: Callable[[int], Arithmetic], ladder: Iterable[int] = DIGITS
) -> Iterator[Walker]:
    """A walker at each precision in turn. Use one inside its `known.arithmetic.working()`."""
    if missing := [variable.name for variable in problem.variables if variable.name not in case.params]:
        raise InputError(f"the case gives no value for {', '.join(missing)}")
    params = {name: mpq(value) for name, value in case.params.items()}
    # A number of many digits can cancel as many, and its square twice that.
    numbers = (case.path.m0, *case.params.values())
    longest = max(problem.digits, *(max(abs(x.numerator), x.denominator).bit_length() * 3 // 10 for x in numbers))
    for digits in ladder:
        extra = 100 * (longest // 50) * (longest > 110 or digits > DIGITS[0])
        yield Walker(problem, params, quantities(arithmetic, case.path, digits, extra))
