"""Rigorous bounds on a formula for every t in (0, t0], and so on its integral there."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb, fmpq
from sympy import Basic

from verify.calculus.factors import T, U
from verify.calculus.formula import REAL_BALLS, Operations, function
from verify.calculus.pieces import Shape
from verify.calculus.precision import ball
from verify.errors import ConvergenceError

NAN = arb("nan")
STEEPEST = 1000  # the power of t that stands in for an exponential decay


@dataclass(frozen=True)
class Germ:
    """Its value lies in t**power times `size`, times exp(`level`) if it has one. A logarithm keeps its `least` size."""

    power: Fraction
    size: Any
    level: Germ | None = None
    least: Any = None


class _Near:
    """The arithmetic of germs, for ln t <= `edge`, which is negative."""

    def __init__(self, edge: Any) -> None:
        self.edge = edge

    def up_to(self, power: Fraction) -> Any:
        """The range of t**power, for a power that is not negative."""
        return arb(0).union((ball(power) * self.edge).exp()) if power else arb(1)

    def plain(self, x: Germ) -> Germ:
        """Without a level: exp(-b / t**k) is below any power of t."""
        if (level := x.level) is None:
            return x
        if level.power >= 0:
            return Germ(x.power, x.size * (level.size * self.up_to(level.power)).exp())
        fall = (-level.size * (ball(level.power) * self.edge).exp()).lower()
        if not fall * ball(-level.power) > 1:
            return Germ(x.power, NAN)
        power = int(min(arb(STEEPEST), (fall * ball(-level.power)).lower()).floor().unique_fmpz())
        return Germ(x.power + power, x.size * arb(0).union((-fall - power * self.edge).exp()))

    def add(self, x: Germ, y: Germ) -> Germ:
        for lead, other in ((x, y), (y, x)):
            if lead.level and lead.level.power < 0 and not lead.level.size < 0:
                unit = Germ(Fraction(0), arb(1), lead.level)
                if (rest := self.plain(self.div(other, unit))).size.is_finite():
                    return self.mul(self.add(Germ(lead.power, lead.size), rest), unit)
        low, high = sorted(map(self.plain, (x, y)), key=lambda germ: germ.power)
        least = low.least + high.size if low.least is not None and not high.power else None
        outward = least is not None and least * low.least > 0
        return Germ(
            low.power, low.size + high.size * self.up_to(high.power - low.power), least=least if outward else None
        )

    def mul(self, x: Germ, y: Germ) -> Germ:
        level = self.add(x.level, y.level) if x.level and y.level else x.level or y.level
        least = [a.least * b.size for a, b in ((x, y), (y, x)) if a.least is not None and not b.power and not level]
        return Germ(x.power + y.power, x.size * y.size, level, least[0] if least else None)

    def div(self, x: Germ, y: Germ) -> Germ:
        if y.least is not None:
            return self.mul(x, Germ(Fraction(0), arb(0).union(1 / y.least)))
        return self.mul(x, Germ(-y.power, 1 / y.size, y.level and Germ(y.level.power, -y.level.size)))

    def log(self, x: Germ) -> Germ:
        total = constant(x.size.log())
        if x.power:
            # |ln t| t**slight rises with t, up to the edge.
            slight = Fraction(1, int((-self.edge).lower().min(arb(2**20)).floor().unique_fmpz()))
            outward = Germ(-slight, self.edge * self.up_to(slight), least=self.edge)
            total = self.add(self.mul(constant(ball(x.power)), outward), total)
        return self.add(total, x.level) if x.level else total

    def exp(self, x: Germ) -> Germ:
        whole = Germ(Fraction(0), arb(1), level := self.plain(x))
        return self.plain(whole) if level.power >= 0 else whole

    def power(self, x: Germ, exponent: Germ) -> Germ:
        if exponent.power or exponent.level:
            return self.exp(self.mul(exponent, self.log(x)))
        power, level = ball(x.power) * exponent.size, x.level and self.mul(x.level, exponent)
        if not power.is_finite():
            return constant(NAN)
        mantissa, shift = map(int, power.lower().man_exp())
        spread = arb(1) if power.is_exact() else arb(0).union(arb(1))
        return Germ(mantissa * Fraction(2) ** shift, (exponent.size * x.size.log()).exp() * spread, level)

    def choose(self, sign: Germ, above: Germ, below: Germ) -> Germ:
        size = self.plain(sign).size
        return above if size > 0 else below if size < 0 else constant(NAN)

    def smooth(self, operation: Any) -> Any:
        def apply(*germs: Germ) -> Germ:
            parts = map(self.plain, germs)
            return constant(operation(*(x.size * self.up_to(x.power) if x.power >= 0 else NAN for x in parts)))

        return apply


def constant(size: Any) -> Germ:
    return Germ(Fraction(0), size)


def tail(shape: Shape, edge: Any, values: Mapping[Basic, Any]) -> Any:
    """A ball around the shape's integral over ln t <= edge <= -2. It is NaN if that is not shown to be finite."""
    near = _Near(edge)
    germs = Operations(
        lambda p, q: constant(arb(fmpq(p, q))),
        near.log,
        near.exp,
        lambda x: near.power(x, constant(arb(0.5))),
        lambda: constant(arb.pi()),
        maximum=near.smooth(arb.max),
        lgamma=near.smooth(arb.lgamma),
        rgamma=near.smooth(arb.rgamma),
        choose=near.choose,
        power=near.power,
        add=near.add,
        mul=near.mul,
        div=near.div,
    )
    t, known = Germ(Fraction(1), arb(1)), {name: constant(value) for name, value in values.items()}
    try:
        if shape.heavy:
            _, rest, mass = shape.heavy
            factor = near.smooth(lambda size: size)(function(rest, germs, [T], known)(t)).size
            return factor * function(mass, REAL_BALLS, [U], values)(edge)
        whole = near.plain(function(shape.rest, germs, [T, U], known)(t, near.log(t)))
    except ConvergenceError:
        return NAN
    power = ball(whole.power + shape.power)
    return whole.size * (power * edge).exp() / power if power > 0 else NAN
