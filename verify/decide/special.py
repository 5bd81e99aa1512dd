"""Pi, the gamma function and general integrals. Arb encloses them for both arithmetics."""

from collections.abc import Callable, Hashable, Sequence
from math import factorial, inf
from typing import Any

from flint import arb
from gmpy2 import mpq

from verify.calculus.precision import arb_precision
from verify.decide.arithmetic import Undefined, Unknown
from verify.decide.normal_form import ZERO
from verify.decide.reals import Reals, finite
from verify.decide.terms import Term, Value

MAX_FACTORIAL = 2000  # that is written out, to settle a tie


def enclosed(reals: Reals, name: Hashable, args: Sequence[Value], compute: Callable[..., Any], **rest: Any) -> Term:
    arithmetic = reals.arithmetic
    with arb_precision(arithmetic.bits):
        value = compute(*(arithmetic.to_arb(reals.ball(arg)) for arg in args))
        if not value.is_finite():
            raise Unknown("Arb gave no finite enclosure")
        return reals.term("opaque", args, arithmetic.from_arb(value), name=name, **rest)


def pi(reals: Reals) -> Value:
    return enclosed(reals, "pi", (), arb.pi)


def _is_pole(x: Value) -> bool:
    return not isinstance(x, Term) and x <= 0 and x.denominator == 1


def lgamma(reals: Reals, x: Value) -> Value:
    if x == -inf:
        raise Undefined("the gamma function at -inf")
    if not finite(x) or _is_pole(x := reals.settle(x)):
        return inf
    if not isinstance(x, Term) and x.denominator <= 2 and 0 < x < MAX_FACTORIAL:
        k = int(x)
        if x == k:
            return reals.log(mpq(factorial(k - 1)))
        return reals.add(
            reals.log(mpq(factorial(2 * k), 4**k * factorial(k))), reals.mul(mpq(1, 2), reals.log(pi(reals)))
        )
    return enclosed(reals, "lgamma", [x], lambda ball: ball.lgamma() if ball > 0 else -abs(ball.rgamma()).log())


def rgamma(reals: Reals, x: Value) -> Value:
    if not finite(x) or reals.signed(x)[1] > 0:
        return reals.exp(reals.neg(lgamma(reals, x)))
    return ZERO if _is_pole(x := reals.settle(x)) else enclosed(reals, "rgamma", [x], arb.rgamma)
