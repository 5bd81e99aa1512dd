"""A claim's tree on a batch of cases, in floats with error bounds. Callers silence NumPy's warnings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, reduce

import numpy as np
import sympy
from sympy import Basic

from verify.calculus.polynomials import same_function
from verify.errors import InputError
from verify.language.unfold import free_names
from verify.model import functions, game
from verify.model.game import BestBet, Interval, m0
from verify.model.symbols import Notation, Variable
from verify.search.integrals import enclosures
from verify.search.magnitudes import magnitude, plus
from verify.wealth.batch import Batch
from verify.wealth.batch_rough import EPS, TINY, Array, Rough, settle

NUDGE = 1e-4  # the relative change in one part of a claim that shows how much the slack depends on it


@dataclass(frozen=True)
class Screened:
    """Where a condition is surely true, surely false or surely undefined. Elsewhere the screen cannot tell."""

    true: Array
    false: Array
    slack: Rough  # of the deciding relation, positive inside the condition
    size: Array  # of that relation's sides
    depth: Array  # the slack on a logarithmic scale, which leads a search to a hypothesis from afar

    def __invert__(self) -> Screened:
        return Screened(self.false, self.true, -self.slack, self.size, -self.depth)

    def __and__(self, other: Screened) -> Screened:
        false = self.false | other.false
        mine = ~self.slack.undefined & ~(other.slack.mid < self.slack.mid)
        least = self.slack.least(other.slack)
        alone = self.slack.where(mine, other.slack)
        slack = alone.where(false & ~np.isfinite(least.rad), least)
        size, depth = np.where(mine, self.size, other.size), np.fmin(self.depth, other.depth)
        # A part that the screen cannot tell may yet be false.
        told = (self.true | self.slack.undefined) & (other.true | other.slack.undefined)
        return Screened(self.true & other.true, false, replace(slack, undefined=least.undefined & told), size, depth)


def number(value: Fraction | int) -> Rough:
    try:
        mid = np.float64(value)
    except OverflowError:
        return Rough(np.float64(np.inf if value > 0 else -np.inf), np.inf)
    return Rough(mid, 0.0 if Fraction(float(mid)) == value else EPS * abs(mid) + TINY)


@lru_cache(maxsize=100_000)
def contains(node: Basic, part: Basic) -> bool:
    return node == part or any(contains(arg, part) for arg in node.args)


@lru_cache(maxsize=100_000)
def is_constant(node: Basic) -> bool:
    return not isinstance(node, sympy.Symbol | game.OverPath | game.OfBet) and all(map(is_constant, node.args))


@lru_cache(maxsize=10_000)
def constant(node: Basic) -> Rough:
    return Screen(None, {}).compute(node)


def _is_rest(node: Basic) -> bool:
    """Whether this is 1 - m0, which a batch knows better than the subtraction would."""
    return len(node.args) == 2 and any(
        one == 1 and other.is_Mul and other.args in ((-1, m0), (m0, -1)) for one, other in (node.args, node.args[::-1])
    )


@lru_cache(maxsize=10_000)
def _end_named(bet: Basic, other: Basic) -> tuple[Interval, int] | None:
    """If a best bet is compared with an end of its interval: that, and that end's sign (0 for abs(bet))."""
    inner = bet.args[0] if isinstance(bet, sympy.Abs) else bet
    if not isinstance(inner, BestBet) or not other.free_symbols <= {m0} or other.has(Notation):
        return None
    interval = inner.interval
    low, high = (same_function(other, end, m0) for end in (interval.lo, interval.hi))
    if inner is not bet:
        return (interval, 0) if high and interval.hi.is_Rational and interval.lo == -interval.hi else None
    return (interval, 1 if high else -1) if low or high else None


def names_an_end(relation: Basic) -> bool:
    return bool(_end_named(*relation.args) or _end_named(*relation.args[::-1]))


class Screen:
    def __init__(self, batch: Batch | None, params: Mapping[str, Rough]) -> None:
        self._batch, self.params = batch, params
        self._values: dict[Basic, Rough] = {}
        self._base: tuple[Screen, Basic] | None = None  # agrees with this one on all that is free of the part

    @property
    def batch(self) -> Batch:
        assert self._batch is not None
        return self._batch

    def changed(self, part: Basic, value: Rough) -> Screen:
        other = Screen(self._batch, self.params)
        other._base, other._values[part] = (self, part), value
        return other

    def nudged(self, part: Basic) -> Screen:
        return self.changed(part, self.value(part) * Rough(np.float64(1 + NUDGE)))

    def value(self, node: Basic) -> Rough:
        if (known := self._values.get(node)) is None:
            if self._base and not contains(node, self._base[1]):
                return self._base[0].value(node)
            known = self._values[node] = constant(node) if is_constant(node) and not self._base else self.compute(node)
        return known

    def compute(self, node: Basic) -> Rough:
        args = node.args
        match node:
            case sympy.Add():
                return self.batch.rest if _is_rest(node) else reduce(Rough.__add__, map(self.value, args))
            case sympy.Mul():
                if args[0] is sympy.S.NegativeOne:
                    return -reduce(Rough.__mul__, map(self.value, args[1:]))
                return reduce(Rough.__mul__, map(self.value, args))
            case sympy.Symbol():
                return self._name(node)
            case sympy.exp():
                return self.value(args[-1]).exp()
            case sympy.Pow():
                return self._power(*args)
            case sympy.log():
                return self._log(args[0])
            case sympy.Abs():
                return abs(self.value(args[0]))
            case sympy.Min():
                return reduce(Rough.least, map(self.value, args))
            case sympy.Max():
                return -reduce(Rough.least, (-self.value(arg) for arg in args))
            case sympy.Piecewise():
                return self._piecewise(args)
            case game.total():
                return self._along(args[0]).total(self.batch.paths.counts)
            case game.highest():
                return self._along(args[0]).highest(self.batch.paths.counts)
            case game.lowest():
                return -(-self._along(args[0])).highest(self.batch.paths.counts)
            case game.f():
                if isinstance(args[0], BestBet):
                    return self.batch.best(args[0].interval)
                return self.batch.f(self.value(args[0]))
            case game.Mixed() | game.Mass():
                backwards, level = self._mixed(node)
                return (-level.exp()).where(backwards, level.exp())
            case sympy.Integral():
                return enclosures(node, self.batch, self._with)
            case functions.lgamma() | functions.rgamma():
                return self.value(args[0]).gamma(logarithm=isinstance(node, functions.lgamma))
            case sympy.pi:
                return Rough(np.float64(np.pi), 4 * EPS)
            case sympy.Rational():
                return number(Fraction(int(node.p), int(node.q)))
            case sympy.E:
                return Rough(np.float64(1)).exp()
            case sympy.oo | sympy.S.NegativeInfinity:
                return Rough(np.float64(float(node)))
        raise InputError(f"cannot evaluate {node}")

    def _along(self, term: Basic) -> Rough:
        """A row for each of the path's values. An integral or a bet's wealth takes one row at a time."""
        steps = self.batch.y
        if not any(game.y in free_names(part) for part in term.atoms(game.Mixed, game.Mass, game.f, sympy.Integral)):
            return self.changed(game.y, steps).value(term)
        rows = [self.changed(game.y, Rough(*step)).value(term) for step in zip(steps.mid, steps.rad, strict=True)]
        parts = ([row.mid for row in rows], [row.rad for row in rows], [row.undefined for row in rows])
        return Rough(*(np.array([np.broadcast_to(row, self.batch.size) for row in part]) for part in parts))

    def _with(self, params: Mapping[str, Rough]) -> Callable[[Basic], Rough]:
        other = Screen(self._batch, {**self.params, **params})
        other._values = {part: self._values[part] for part in (game.y,) if part in self._values}
        return other.value

    def _name(self, node: Basic) -> Rough:
        match node:
            case Variable():
                return self.batch.m0 if node == m0 else self.params[node.name]
            case game.Statistic():
                return getattr(self.batch, "nSV"[node.power])  # type: ignore[no-any-return]
            case BestBet():
                return self.batch.best_bet(node.interval)
            case game.BestWealth():
                return self.batch.best(node.bet.interval)
            case game.Mixture():
                return self.batch.log_wealth(node.prior)
            case game.Regret():
                return self.batch.regret(node.strategy.prior, node.best.bet.interval)
        raise InputError(f"cannot evaluate {node}")

    def _power(self, base: Basic, exponent: Basic) -> Rough:
        value = self.value(base)
        power = constant(exponent) if is_constant(exponent) else self.value(exponent)
        if exponent is sympy.S.Half:
            return value.sqrt()
        if exponent.is_Integer and 0 < abs(exponent.p) <= 4:
            product = reduce(Rough.__mul__, [value] * abs(int(exponent.p)))
            return product if exponent.p > 0 else product.inverse()
        return value.power(power)

    def _log(self, argument: Basic) -> Rough:
        """The log of a wealth is taken without forming the wealth, which may overflow."""
        if isinstance(argument, sympy.exp):
            return self.value(argument.args[-1])
        if isinstance(argument, sympy.Integral):
            return enclosures(argument, self.batch, self._with, logarithm=True)
        if isinstance(argument, game.Mixed):
            backwards, level = self._mixed(argument)
            return settle(level.mid, level.rad, level.undefined | (backwards & np.isfinite(level.rad)))
        return self.value(argument).log()

    def _mixed(self, node: Basic) -> tuple[Array, Rough]:
        batch, (start, end) = (
            self.batch.idle() if isinstance(node, game.Mass) else self.batch,
            map(self.value, node.args[1:]),
        )
        backwards = start.mid > end.mid
        return backwards, batch.log_mixed(node.args[0].prior, end.where(backwards, start), start.where(backwards, end))

    def _piecewise(self, pieces: tuple[Basic, ...]) -> Rough:
        """A branch counts only where it is chosen. Where the choice is in doubt, the value is unknown."""
        result = Rough(np.float64(np.nan), np.inf, np.True_)
        for branch, condition in reversed([piece.args for piece in pieces]):
            truth, value = self.truth(condition), self.value(branch)
            doubt = Rough(value.mid, np.inf, truth.slack.undefined)
            result = value.where(truth.true, result.where(truth.false, doubt))
        return result

    def truth(self, node: Basic) -> Screened:
        match node:
            case sympy.Rel():
                return self._relation(node.rel_op, *node.args)
            case sympy.And():
                return reduce(Screened.__and__, map(self.truth, node.args))
            case sympy.Or():
                return ~reduce(Screened.__and__, (~self.truth(arg) for arg in node.args))
            case sympy.Not():
                return ~self.truth(node.args[0])
            case sympy.true | sympy.false:
                sure = Screened(np.True_, np.False_, Rough(np.float64(np.inf)), 1.0, np.inf)
                return sure if node else ~sure
            case game.Binary():
                gap = self.batch.binary
                return Screened(gap == 0, gap > 0, Rough(np.where(gap > 0, -gap, 1.0)), 1.0, -gap)
            case game.OnBoundary():
                out = self.batch.outward(node.bet.interval)
                return Screened(out.mid >= out.rad, out.mid < -out.rad, out, 1.0, out.mid)
        raise InputError(f"{node} is not a condition")

    def _relation(self, sign: str, first: Basic, second: Basic) -> Screened:
        if sign in (">", ">="):
            sign, first, second = sign.replace(">", "<"), second, first
        if sign == "!=":
            return ~self._relation("==", first, second)
        left, right = self.value(first), self.value(second)
        mid, rad = np.where(left.mid == right.mid, 0, right.mid - left.mid), (left.rad + right.rad) * (1 + 2 * EPS)
        above, below = mid > rad, mid < -rad
        equal = (mid == 0) & (rad == 0)
        unit = np.fmin(np.abs(left.mid), np.abs(right.mid))
        depth = np.arcsinh(mid / np.where(unit > 0, unit, 1e-6))
        for bet, other, way in ((first, second, 1), (second, first, -1)):
            # Floats cannot tell a best bet at the end from one beside it, but the slope at the end can.
            if end := _end_named(bet, other):
                out, value = self.batch.outward(end[0]), self.value(bet)
                equal = (out.mid >= out.rad) & (value.mid * (end[1] or 1) > value.rad)
                inside = (out.mid < -out.rad) | above | below
                above, below = (inside, np.False_) if way * (end[1] or 1) > 0 else (np.False_, inside)
        slack = settle(np.where(equal, 0, mid), rad, left.undefined | right.undefined, equal)
        size = np.abs(left.mid) + np.abs(right.mid)
        if np.any(lost := ~(above | below | equal | slack.undefined) & ~((size > 1e-280) & (size < 1e300))):
            (sign_l, low), (sign_r, high) = magnitude(first, self.value), magnitude(second, self.value)
            way, apart = plus((sign_r, high), (-sign_l, low))
            lost = lost & (apart.rad < np.inf) & (apart.mid > -np.inf)
            above, below = above | (lost & (way > 0)), below | (lost & (way < 0))
            depth = np.where(lost, way * np.where(sign_l == sign_r, np.abs(high.mid - low.mid), 1e3), depth)
        if sign == "==":
            return Screened(equal, above | below, -abs(slack), size, -np.abs(depth))
        if sign == "<":
            return Screened(above, below | equal, slack, size, depth)
        return Screened(above | equal, below, slack, size, depth)
