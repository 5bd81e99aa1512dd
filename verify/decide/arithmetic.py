"""mpmath's intervals and Arb's balls behind one interface. Both are called balls here."""

from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any

import mpmath
from flint import arb
from mpmath import libmp
from mpmath.ctx_iv import MPIntervalContext

from verify.calculus.precision import arb_precision, ball
from verify.wealth import balls
from verify.wealth.precise import LOCK, Precise

Ball = Any  # has + - * /, integer powers, and comparisons that are true only when certain
Mpf = Any


class Undefined(Exception):
    """An expression certainly has no real value."""


class Unknown(Exception):
    """This precision cannot tell."""


class Intervals:
    """mpmath, rounding outwards. A measured value is widened by the error that `Precise` promises."""

    measure = Precise

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self._context = _interval_context(bits)
        # mpmath rounds these outwards from a value that is itself a little off.
        self._blur = 1 + self._context.ldexp(self._context.mpf([-1, 1]), 1 - bits)

    def log(self, ball: Ball) -> Ball:
        return self._context.ln(ball) * self._blur

    def exp(self, ball: Ball) -> Ball:
        return self._context.exp(ball) * self._blur

    def working(self) -> AbstractContextManager[Any]:
        return LOCK  # mpmath's store of constants is shared by all its contexts

    def rational(self, number: Any) -> Ball:
        ends = (libmp.from_rational(number.numerator, number.denominator, self.bits, way) for way in "fc")
        return self._context.make_mpf(tuple(ends))

    def measured(self, value: Mpf, digits: int, relative: bool = False) -> Ball:
        if value is None or not mpmath.isfinite(value):
            raise Unknown("mpmath gave no finite value")
        centre = self._context.make_mpf((value._mpf_, value._mpf_))
        return centre + (abs(centre) if relative else 1) * self._context.mpf([-1, 1]) / 10**digits

    def ends(self, ball: Ball) -> tuple[Mpf, Mpf]:
        low, high = map(mpmath.mp.make_mpf, ball._mpi_)
        return low, high

    def hull(self, first: Ball, second: Ball) -> Ball:
        ends = (*self.ends(first), *self.ends(second))
        return self._context.make_mpf((min(ends)._mpf_, max(ends)._mpf_))

    def point(self, number: Mpf) -> Any:
        """An mpf in the form that `measure` takes."""
        return number

    def to_arb(self, value: Ball) -> Any:
        """What mpmath's intervals cannot enclose rigorously is left to Arb."""
        return arb.union(*map(Arb.point, self.ends(value)))

    def from_arb(self, value: Any) -> Ball:
        return self._context.make_mpf(tuple(end._mpf_ for end in Arb.ends(value)))


class Arb:
    """Arb, whose integrals carry their own rigorous bounds."""

    measure = balls.Balls
    log, exp, hull = staticmethod(arb.log), staticmethod(arb.exp), staticmethod(arb.union)

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def working(self) -> AbstractContextManager[Any]:
        return arb_precision(self.bits)

    def rational(self, number: Any) -> Ball:
        return ball(number)

    def measured(self, value: Ball, digits: int, relative: bool = False) -> Ball:
        if value is None or not value.is_finite():
            raise Unknown("Arb gave no finite enclosure")
        return value

    def to_arb(self, value: Ball) -> Any:
        return value

    from_arb = to_arb

    @staticmethod
    def ends(ball: Ball) -> tuple[Mpf, Mpf]:
        if not ball.is_finite():
            raise Unknown("Arb gave no finite enclosure")
        low, high = (libmp.from_man_exp(*map(int, end.man_exp())) for end in (ball.lower(), ball.upper()))
        return mpmath.mp.make_mpf(low), mpmath.mp.make_mpf(high)

    @staticmethod
    def point(number: Mpf) -> Any:
        sign, mantissa, exponent, _ = number._mpf_
        return arb(((-1) ** sign * int(mantissa), int(exponent)))


Arithmetic = Intervals | Arb


@lru_cache(maxsize=256)
def _interval_context(bits: int) -> Any:
    """Its precision never changes, so threads may share it."""
    context = MPIntervalContext()
    context.prec = bits
    return context
