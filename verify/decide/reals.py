"""Arithmetic on the extended reals: exact while it can be, then on balls, and exact again on a tie."""

from functools import reduce
from math import inf, prod
from operator import add, mul
from typing import Any

import mpmath
from gmpy2 import iroot, mpq
from mpmath import libmp

from verify.decide.arithmetic import Arithmetic, Ball, Mpf, Undefined, Unknown
from verify.decide.normal_form import MAX_BITS, MAX_DEGREE, ONE, ZERO, rational_value
from verify.decide.terms import Term, Value

MAX_EXPONENT = 10**400  # of e; beyond it, even the size of a number is too long to hold


def finite(value: Value) -> bool:
    return not isinstance(value, float)


def _check_exponent(ball: Ball) -> None:
    if not abs(ball) < MAX_EXPONENT:
        raise Unknown("an exponent is beyond 1e400")


class Reals:
    """Operations raise Undefined where there is certainly no value, and Unknown where the balls cannot tell."""

    def __init__(self, arithmetic: Arithmetic) -> None:
        self.arithmetic = arithmetic

    def ball(self, value: Value) -> Ball:
        return value.ball if isinstance(value, Term) else self.arithmetic.rational(value)

    def term(self, op: Any, args: Any, ball: Ball, **rest: Any) -> Term:
        return Term(op, tuple(args), ball, 1 if ball > 0 else -1 if ball < 0 else None, **rest)

    def settle(self, value: Value) -> Value:
        """The same number, as a rational if its ball holds 0 and it can be shown to be one."""
        if isinstance(value, Term) and value.sign is None and (exact := rational_value(value)) is not None:
            return exact
        return value

    def signed(self, value: Value) -> tuple[Value, int]:
        value = self.settle(value)
        if not isinstance(value, Term):
            return value, (value > 0) - (value < 0)
        if value.sign is None:
            raise Unknown("a difference cannot be told from 0")
        return value, value.sign

    def middle(self, value: Value) -> Mpf:
        if isinstance(value, Term):
            low, high = self.arithmetic.ends(value.ball)
            raw = libmp.mpf_shift(libmp.mpf_add(low._mpf_, high._mpf_, self.arithmetic.bits, "n"), -1)
        elif finite(value):
            raw = libmp.from_rational(value.numerator, value.denominator, self.arithmetic.bits, "n")
        else:
            raw = libmp.from_float(value)
        return mpmath.mp.make_mpf(raw)

    def known_to(self, value: Value, digits: int) -> bool:
        """Whether so many significant digits are certain."""
        if not isinstance(value, Term):
            return True
        return bool(value.sign and abs(value.ball / value.ball - 1) * 10**digits < 1)

    def add(self, *values: Value) -> Value:
        if infinities := {value for value in values if not finite(value)}:
            if len(infinities) > 1:
                raise Undefined("inf - inf")
            return infinities.pop()
        terms = [value for value in values if isinstance(value, Term)]
        rational = sum((value for value in values if not isinstance(value, Term)), ZERO)
        return self._combine("add", add, terms, rational, ZERO)

    def mul(self, *values: Value) -> Value:
        if not all(map(finite, values)):
            if sign := prod(self.signed(value)[1] for value in values):
                return sign * inf
            raise Undefined("0 * inf")
        terms = [value for value in values if isinstance(value, Term)]
        rational = prod((value for value in values if not isinstance(value, Term)), start=ONE)
        return self._combine("mul", mul, terms, rational, ONE) if rational else ZERO

    def _combine(self, op: str, operation: Any, terms: list[Term], rational: Any, neutral: Any) -> Value:
        parts = terms if terms and rational == neutral else [*terms, rational]
        return parts[0] if len(parts) == 1 else self.term(op, parts, reduce(operation, map(self.ball, parts)))

    def neg(self, value: Value) -> Value:
        return self.mul(-ONE, value)

    def sub(self, first: Value, second: Value) -> Value:
        return ZERO if first is second and finite(first) else self.add(first, self.neg(second))

    def max(self, first: Value, second: Value) -> Value:
        if not finite(first) or not finite(second):
            return first if first == inf or second == -inf else second
        try:
            return first if self.signed(self.sub(first, second))[1] >= 0 else second
        except Unknown:
            return self.term(
                "opaque", (first, second), self.arithmetic.hull(*map(self.ball, (first, second))), name="max"
            )

    def min(self, first: Value, second: Value) -> Value:
        return self.neg(self.max(self.neg(first), self.neg(second)))

    def abs(self, value: Value) -> Value:
        return self.max(value, self.neg(value))

    def log(self, value: Value) -> Value:
        if isinstance(value, Term) and value.op == "exp":
            return value.args[0]
        value, sign = self.signed(value)
        if sign < 0:
            raise Undefined(f"the logarithm of a negative number, {mpmath.nstr(self.middle(value), 6)}")
        if sign == 0 or not finite(value):
            return inf if sign else -inf
        return ZERO if value == 1 else self.term("log", [value], self.arithmetic.log(self.ball(value)))

    def exp(self, value: Value) -> Value:
        if not finite(value):
            return inf if value > 0 else ZERO
        return ONE if value == 0 else self.term("exp", [value], self._exp(self.ball(value)))

    def _exp(self, ball: Ball) -> Ball:
        _check_exponent(ball)
        return self.arithmetic.exp(ball)

    def power(self, base: Value, exponent: Value) -> Value:
        exponent = self.settle(exponent)
        if exponent == 0:
            return ONE
        rational = finite(exponent) and not isinstance(exponent, Term)
        if rational and exponent.denominator == 1 and 0 < exponent <= MAX_DEGREE:
            return self.mul(*[base] * int(exponent)) if isinstance(base, Term) else self._power(base, exponent)
        return self._power(base, exponent)

    def _power(self, base: Value, exponent: Value) -> Value:
        base, sign = self.signed(base)
        if sign == 0:
            if self.signed(exponent)[1] < 0:
                raise Undefined("a division by 0")
            return ZERO
        if sign < 0:
            return self.mul(mpq(-1 if self._whole(exponent) % 2 else 1), self._power(self.neg(base), exponent))
        if not finite(base) or not finite(exponent):
            return self.exp(self.mul(exponent, self.log(base)))
        if base == 1:
            return ONE
        if not isinstance(base, Term) and not isinstance(exponent, Term):
            bits = max(base.numerator.bit_length(), base.denominator.bit_length())
            if exponent.denominator <= bits and (abs(exponent) <= 1 or abs(exponent) * bits <= MAX_BITS):
                roots = [iroot(part, exponent.denominator) for part in (base.numerator, base.denominator)]
                if roots[0][1] and roots[1][1]:
                    return mpq(roots[0][0], roots[1][0]) ** exponent.numerator
        if exponent == -1:
            return self.term("pow", (base, exponent), 1 / base.ball)
        return self.term("pow", (base, exponent), self._exp(self.ball(exponent) * self.arithmetic.log(self.ball(base))))

    def _whole(self, exponent: Value) -> int:
        """The exponent of a negative number, which has to be an integer."""
        if finite(exponent):
            _check_exponent(self.ball(exponent))
            below = int(self.middle(exponent)) if isinstance(exponent, Term) else int(exponent)
            for whole in (below - 1, below, below + 1):
                if self.signed(self.sub(exponent, mpq(whole)))[1] == 0:
                    return whole
        raise Undefined("a root of a negative number")
