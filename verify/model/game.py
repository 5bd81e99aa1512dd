"""The betting game on [0, 1], and the kinds of quantity that a text can name in it.

An observation X multiplies the wealth of a bet lam by 1 - lam (X - m0). What a quantity means is in its type and
its fields, never in its name.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self

from sympy import Abs, Basic, Eq, Expr, Integer, Integral, Max, Or, evaluate, exp
from sympy import log as ln

from verify.model.symbols import Condition, Definition, Name, Notation, Variable, function

m0 = Variable("m0", "m_0", "the mean under the null", lambda m0: (m0 > 0, m0 < 1))
y = Variable("y", "(X_i - m_0)", "one observation of the path, less m0", rank=6)
alpha = Variable("alpha", r"\alpha", "the level of the Ville event", lambda a: (a > 0, a < 1), rank=1)
lam = Variable("lam", r"\lambda", "a bet", rank=5, bet=True)
t = Variable("t", "t", "a real number", rank=11)  # it also indexes a family of paths


class OverPath(Notation):
    """One number from the values of an expression in `y` along the path."""


class total(OverPath):
    latex = r"\sum_{i=1}^{n} #1"


class highest(OverPath):
    latex = r"\max_{i \le n} #1"


class lowest(OverPath):
    latex = r"\min_{i \le n} #1"


class OfBet(Notation):
    """A function of a fixed bet, which sums over the path."""


class f(OfBet):
    """The log-wealth: -inf where the bet is ruined, undefined where a factor is negative."""

    latex = "f_n(#1)"

    def definition(self) -> Basic:
        return total(ln(1 - self.args[0] * y))


class df(OfBet):
    latex = "f'_n(#1)"

    def definition(self) -> Basic:
        return -total(y / (1 - self.args[0] * y))


class ddf(OfBet):
    latex = "f''_n(#1)"

    def definition(self) -> Basic:
        return -total(y**2 / (1 - self.args[0] * y) ** 2)


class W(OfBet):
    latex = "W_n(#1)"

    def definition(self) -> Basic:
        return exp(f(self.args[0]))


@dataclass(frozen=True)
class Interval:
    """Bets from `lo` to `hi`, which are formulas in m0."""

    lo: Expr
    hi: Expr


@dataclass(frozen=True)
class Prior(Interval):
    """A density in `lam` on [lo, hi]. A proof may appeal to `mass_to`, its integral from 0 to lam, once checked."""

    density: Expr
    name: str = field(compare=False)
    latex: str = field(default=r"\pi", compare=False)
    mass_to: Expr | None = field(default=None, compare=False)

    @cached_property
    def pi(self) -> type[Density]:
        density: type[Density] = function(f"pi_{self.name}", f"{self.latex}(#1)", [lam], self.density, Density)
        density.prior = self
        return density


class Density(Notation):
    prior: ClassVar[Prior]


class Weight(Name):
    """A prior, as an argument of `Mixed` or `Mass`."""

    def __new__(cls, prior: Prior) -> Self:
        self = super().__new__(cls, "prior", "")
        self.prior, self.identity = prior, (prior.lo, prior.hi, prior.density)
        return self


class Mixed(Notation):
    """Mixed(Weight(prior), a, b) integrates W(lam) times that prior from a to b."""


class Mass(Notation):
    """Mass(Weight(prior), a, b) integrates that prior from a to b."""


class Quantity(Definition):
    """Each arithmetic computes it directly, since its definition would lose digits or time."""


class Statistic(Quantity):
    """The sum of a power of y."""

    def __new__(cls, name: str, latex: str, meaning: str, power: int) -> Self:
        self = super().__new__(cls, name, latex, meaning, total([Integer(1), y, y**2][power]))
        self.power = power
        return self


class BestBet(Quantity):
    """The bet of greatest wealth in an interval that holds 0 inside it; 0 when V = 0."""

    def __new__(cls, name: str, latex: str, meaning: str, interval: Interval) -> Self:
        self = super().__new__(cls, name, latex, meaning)
        self.interval, self.identity = interval, (interval.lo, interval.hi)
        return self


class OnBoundary(Condition, Quantity):
    def __new__(cls, name: str, latex: str, denial: str, meaning: str, bet: BestBet) -> Self:
        self = super().__new__(cls, name, latex, meaning, Or(Eq(bet, bet.interval.lo), Eq(bet, bet.interval.hi)))
        self.bet, self.denial = bet, denial
        return self


class Binary(Condition, Quantity):
    """Every observation is 0 or 1."""


class BestWealth(Quantity):
    """The log-wealth of a best bet."""

    def __new__(cls, name: str, latex: str, meaning: str, bet: BestBet) -> Self:
        self = super().__new__(cls, name, latex, meaning, f(bet))
        self.bet = bet
        return self


class Mixture(Quantity):
    """The log-wealth of a prior's mixture of bets."""

    def __new__(cls, name: str, latex: str, meaning: str, prior: Prior) -> Self:
        self = super().__new__(
            cls, name, latex, meaning, ln(Integral(W(lam) * prior.pi(lam), (lam, prior.lo, prior.hi)))
        )
        self.prior, self.identity = prior, (prior.lo, prior.hi, prior.density)
        self.parts = ((Integer(1), self),)
        return self


class Aggregate(Definition):
    """The log-wealth of two mixtures, the first of which starts with `share` of the wealth."""

    def __new__(cls, name: str, latex: str, meaning: str, share: Variable, first: Mixture, second: Mixture) -> Self:
        parts = (share, first), (1 - share, second)
        wealths = [weight * exp(mixture) for weight, mixture in parts]
        self = super().__new__(cls, name, latex, meaning, ln(wealths[0] + wealths[1]))
        self.parts = parts
        return self

    def combined(self, logs: list[Expr]) -> Expr:
        """ln of the parts' weighted sum, from the logarithm of each, in a form that cannot overflow."""
        first, second = (ln(weight) + log for (weight, _), log in zip(self.parts, logs, strict=True))
        return Max(first, second) + ln(1 + exp(-Abs(first - second)))


Strategy = Mixture | Aggregate


class Regret(Quantity):
    def __new__(cls, name: str, latex: str, meaning: str, best: BestWealth, strategy: Any) -> Self:
        self = super().__new__(cls, name, latex, meaning, best - strategy)
        self.best, self.strategy = best, strategy
        return self


with evaluate(False):
    X = Definition("X", "X_i", "one observation of the path", y + m0)
    n = Statistic("n", "n", "the number of observations", 0)
    S = Statistic("S", "S_n", "the sum of X - m0", 1)
    V = Statistic("V", "V_n", "the sum of (X - m0)^2", 2)
    binary = Binary("binary", r"X_i \in \{0, 1\}", "every observation is 0 or 1", Eq(total(X * (1 - X)), 0))

    lo, hi = -(1 / m0), 1 / (1 - m0)
    ALL_BETS = Interval(lo, hi)  # I_m0: those that no observation takes below 0
    FLAT = Prior(lo, hi, m0 * (1 - m0), "flat", mass_to=m0 * (1 - m0) * lam)
    lam_star = BestBet("lam_star", r"\lambda^*_n", "the best bet in I_m0; 0 when V = 0", ALL_BETS)
    lnW_star = BestWealth("lnW_star", r"\ln W^*_n", "the best log-wealth in I_m0", lam_star)
