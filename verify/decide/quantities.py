"""The measured quantities of one path at one precision, each computed once and shared by all claims."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from math import inf
from typing import Any

from gmpy2 import mpq

from verify.decide import closed_forms
from verify.decide.arithmetic import Arithmetic, Mpf, Undefined, Unknown
from verify.decide.normal_form import ONE, ZERO
from verify.decide.reals import Reals, finite
from verify.decide.terms import Term, Value
from verify.model.game import ALL_BETS, Interval, Prior
from verify.wealth.best import best
from verify.wealth.path import Path, exact
from verify.wealth.spans import spans, support, within

GUARD_DIGITS = 15


class Quantities:
    """Integrals are taken to `digits`. Whatever is cheap gets more, since n multiplies its error."""

    def __init__(self, arithmetic: Callable[[int], Arithmetic], path: Path, digits: int, extra: int = 0) -> None:
        self.path, self.digits = path, digits
        self.fine_digits = digits + extra + GUARD_DIGITS + path.n.bit_length() // 3
        self.arithmetic = arithmetic(self.fine_digits * 10 // 3 + 16)
        self.reals = Reals(self.arithmetic)
        self._measure = self.arithmetic.measure(path, digits)
        self._fine = self.arithmetic.measure(path, self.fine_digits)
        self.idle = cache(lambda: Quantities(arithmetic, Path(path.m0, ()), digits, extra))
        self.f = lru_cache(maxsize=32)(self._f)
        self._best_bet, self._log_wealth = cache(self._find_best_bet), cache(self._find_log_wealth)
        self._log_integral = lru_cache(maxsize=32)(self._log_integral_between)

    def statistic(self, power: int) -> Value:
        return mpq(self.path.n if not power else self.path.S if power == 1 else self.path.V)

    def on_boundary(self, interval: Interval) -> bool:
        return best(self.path, interval).on_boundary

    def best_bet(self, interval: Interval) -> Value:
        return best(self.path, interval).end if self.on_boundary(interval) else self._best_bet()

    def best_log_wealth(self, interval: Interval) -> Value:
        return self.f(self.best_bet(interval))

    def log_wealth(self, prior: Prior) -> Value:
        return self._log_wealth(prior) if self.path.steps else ZERO

    def _find_best_bet(self) -> Value:
        found = best(self.path, ALL_BETS)
        # With many values, only a tie is worth asking whether the bet is rational.
        plain = found.on_boundary or not found.sign or len(self.path.steps) <= closed_forms.MAX_ROOT_VALUES
        if plain and found.exact is not None:
            return mpq(found.exact)
        ball = self.arithmetic.measured(self._fine.best_bet(ALL_BETS), self.fine_digits, relative=True)
        return self.reals.term("opaque", (), ball, name="best bet", closed_form=lambda: closed_forms.best_bet(found))

    def _f(self, bet: Value) -> Value:
        """The log-wealth of a fixed bet."""
        reals, steps = self.reals, self.path.steps
        if not finite(bet):
            raise Undefined("an infinite bet")
        if not steps or (bet := reals.settle(bet)) == 0:
            return ZERO
        least = min(reals.signed(reals.sub(ONE, reals.mul(bet, y)))[1] for y, _ in (steps[0], steps[-1]))
        if least < 0:
            raise Undefined("a bet makes a factor of the wealth negative")
        if least == 0:
            return -inf
        if not isinstance(bet, Term):
            ball = self.arithmetic.measured(self._fine.f(exact(bet)), self.fine_digits)
        elif bet.name == "best bet":
            ball = self.arithmetic.measured(self._fine.best_log_wealth(ALL_BETS), self.fine_digits)
        else:
            factors = [(1 - bet.ball * reals.ball(y), count) for y, count in steps]
            if not (factors[0][0] > 0 and factors[-1][0] > 0):
                raise Unknown("a factor of the wealth cannot be told from 0")
            ball = sum(count * self.arithmetic.log(factor) for factor, count in factors)
        return reals.term("opaque", [bet], ball, name="f", closed_form=lambda: closed_forms.f(reals, self.path, bet))

    def _find_log_wealth(self, prior: Prior) -> Term:
        def closed_form() -> Value:
            return Term("log", (closed_forms.integral(self.reals, self.path, prior, *support(prior, self.path.m0)),))

        ball = self.arithmetic.measured(self._measure.log_wealth(prior), self.digits)
        return self.reals.term("opaque", (), ball, name=prior, closed_form=closed_form)

    def inside(self, prior: Prior, bet: Value) -> Value:
        """The bet, as a rational if it is an end of the prior's support."""
        for end, side in zip(support(prior, self.path.m0), (1, -1), strict=True):
            sign = side * self.reals.signed(self.reals.sub(bet, end))[1]
            if sign < 0:
                raise Undefined(f"an integral runs outside the support of the {prior.name} prior")
            if sign == 0:
                return end
        return self.reals.settle(bet)

    def mixed(self, prior: Prior, start: Value, end: Value) -> Value:
        """The integral of W times the prior, between two bets that are `inside`."""
        reals = self.reals
        if (sign := reals.signed(reals.sub(end, start))[1]) <= 0:
            return reals.neg(self.mixed(prior, end, start)) if sign else ZERO
        if (start, end) == support(prior, self.path.m0) and self.path.steps:
            return reals.exp(self.log_wealth(prior))
        if (
            not isinstance(start, Term)
            and not isinstance(end, Term)
            and not within(spans(prior, self.path.m0), start, end)
        ):
            return ZERO
        if not reals.ball(end) > reals.ball(start):
            raise Unknown("the ends of an integral cannot be told apart")
        # The integrand is not negative, so the narrowest and the widest reading of the ends enclose the integral.
        (outer_start, inner_start), (inner_end, outer_end) = (
            self.arithmetic.ends(bet.ball) if isinstance(bet, Term) else (exact(bet),) * 2 for bet in (start, end)
        )
        inner = self._log_integral(prior, inner_start, inner_end)
        ball = self.arithmetic.hull(inner, self._log_integral(prior, outer_start, outer_end))
        return reals.exp(
            reals.term(
                "opaque",
                (start, end),
                ball,
                name=("mixed", prior),
                closed_form=lambda: Term("log", (closed_forms.integral(reals, self.path, prior, start, end),)),
            )
        )

    def _log_integral_between(self, prior: Prior, *ends: Fraction | Mpf) -> Any:
        points = (end if isinstance(end, Fraction) else self.arithmetic.point(end) for end in ends)
        return self.arithmetic.measured(self._measure.log_integral(prior, *points), self.digits)


quantities = lru_cache(maxsize=1024)(Quantities)
