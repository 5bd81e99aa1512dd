"""The measured quantities of one path at one precision, each computed once and shared by all claims."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from math import inf
from typing import Any

from gmpy2 import mpq
from sympy import Expr

from proofs.priors import OJ, PRIORS, UNIFORM, Prior
from verify.decide import closed_forms
from verify.decide.arithmetic import Arithmetic, Mpf, Undefined, Unknown
from verify.decide.forms import ONE, ZERO
from verify.decide.reals import Reals, finite
from verify.decide.terms import Term, Value
from verify.wealth.best import best
from verify.wealth.formula import support_ends
from verify.wealth.path import Path, exact

GUARD_DIGITS = 15


class Quantities:
    """Integrals are taken to `digits`. Whatever is cheap gets more, since n multiplies its error."""

    def __init__(
        self, arithmetic: Callable[[int], Arithmetic], path: Path, digits: int, scale: Expr, extra: int = 0
    ) -> None:
        self.path, self.digits = path, digits
        self.fine_digits = digits + extra + GUARD_DIGITS + path.n.bit_length() // 3
        self.arithmetic = arithmetic(self.fine_digits * 10 // 3 + 16)
        self.reals = Reals(self.arithmetic)
        self._measure = self.arithmetic.measure(path, digits, scale)
        self._fine = self.arithmetic.measure(path, self.fine_digits, scale)
        self._named: dict[str, Value] = {"m0": mpq(path.m0), "n": mpq(path.n)}
        self.f = lru_cache(maxsize=32)(self._f)
        self.aggregate_regret = lru_cache(maxsize=4)(self._aggregate_regret)
        self._log_integral = lru_cache(maxsize=32)(self._log_integral_between)

    def __getitem__(self, name: str) -> Value:
        if name not in self._named:
            self._named[name] = self._compute(name)
        return self._named[name]

    def _compute(self, name: str) -> Value:
        if not self.path.steps:
            return ZERO
        match name.split("_"):
            case ["S" | "V"]:
                return mpq(getattr(self.path, name))
            case ["lam", "star"]:
                return self._best_bet()
            case ["lam", "star", "oj"]:
                return mpq(best(self.path, OJ).sign) if self.on_boundary(OJ) else self["lam_star"]
            case ["lnW", "star", *rest]:
                return self.f(self["_".join(["lam", "star", *rest])])
            case ["lnW", prior]:  # by way of the regret, which is known after the point however large n is
                peak, regret = ("lnW_star_oj", "R_oj_restricted") if prior == "oj" else ("lnW_star", f"R_{prior}")
                ball = self.reals.ball(self[peak]) - self[regret].ball
                return self.reals.term("add", [self._log_wealth(PRIORS[prior])], ball)
            case ["R", "oj"]:
                return self.reals.add(self.reals.sub(self["lnW_star"], self["lnW_star_oj"]), self["R_oj_restricted"])
            case ["R", prior, *restricted]:
                ball = self.arithmetic.measured(self._measure.regret(PRIORS[prior]), self.digits)
                peak = self["lnW_star_oj" if restricted else "lnW_star"]
                return self.reals.term("add", (peak, Term("mul", (-ONE, self._log_wealth(PRIORS[prior])))), ball)
        raise KeyError(name)

    def on_boundary(self, prior: Prior) -> bool:
        return best(self.path, prior).on_boundary

    def _best_bet(self) -> Value:
        found = best(self.path, UNIFORM)
        # With many values, only a tie is worth asking whether the bet is rational.
        plain = found.on_boundary or not found.sign or len(self.path.steps) <= closed_forms.MAX_ROOT_VALUES
        if plain and found.exact is not None:
            return mpq(found.exact)
        ball = self.arithmetic.measured(self._fine.best_bet(UNIFORM), self.fine_digits, floor=0)
        return self.reals.term("opaque", (), ball, name="lam_star", closed_form=lambda: closed_forms.best_bet(found))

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
        elif bet.name == "lam_star":
            ball = self.arithmetic.measured(self._fine.best_log_wealth(UNIFORM), self.fine_digits)
        else:
            factors = [(1 - bet.ball * reals.ball(y), count) for y, count in steps]
            if not (factors[0][0] > 0 and factors[-1][0] > 0):
                raise Unknown("a factor of the wealth cannot be told from 0")
            ball = sum(count * self.arithmetic.log(factor) for factor, count in factors)
        return reals.term("opaque", [bet], ball, name="f", closed_form=lambda: closed_forms.f(reals, self.path, bet))

    def _log_wealth(self, prior: Prior) -> Term:
        """Without its ball."""

        def closed_form() -> Value:
            whole = closed_forms.integral(self.reals, self.path, prior, *support_ends(prior, self.path.m0))
            return Term("log", (whole,))

        return Term("opaque", (), name=f"lnW_{prior.name}", closed_form=closed_form)

    def _aggregate_regret(self, s0: Any) -> Value:
        """From the two regrets, which are small where the log-wealths are huge."""
        reals = self.reals
        if not self.path.steps:
            return ZERO
        ratio = reals.exp(reals.sub(self["R_uniform"], self["R_oj"]))
        return reals.sub(self["R_uniform"], reals.log(reals.add(s0, reals.mul(1 - s0, ratio))))

    def inside(self, prior: Prior, bet: Value) -> Value:
        """The bet, as a rational if it is an end of the prior's support."""
        for end, side in zip(support_ends(prior, self.path.m0), (1, -1), strict=True):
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
        if (start, end) == support_ends(prior, self.path.m0):
            return reals.exp(self[f"lnW_{prior.name}"])
        if not reals.ball(end) > reals.ball(start):
            raise Unknown("the ends of an integral cannot be told apart")
        # The integrand is not negative, so the narrowest and the widest reading of the ends enclose the integral.
        (outer_start, inner_start), (inner_end, outer_end) = (
            self.arithmetic.ends(bet.ball) if isinstance(bet, Term) else (exact(bet),) * 2 for bet in (start, end)
        )
        inner = self._log_integral(prior.name, inner_start, inner_end)
        ball = self.arithmetic.hull(inner, self._log_integral(prior.name, outer_start, outer_end))
        return reals.exp(
            reals.term(
                "opaque",
                (start, end),
                ball,
                name=f"ln_mixed_{prior.name}",
                closed_form=lambda: Term("log", (closed_forms.integral(reals, self.path, prior, start, end),)),
            )
        )

    def _log_integral_between(self, prior: str, *ends: Fraction | Mpf) -> Any:
        points = (end if isinstance(end, Fraction) else self.arithmetic.point(end) for end in ends)
        return self.arithmetic.measured(self._measure.log_integral(PRIORS[prior], *points), self.digits)


quantities = lru_cache(maxsize=1024)(Quantities)
