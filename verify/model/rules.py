"""General facts about best bets and mixtures, written as claims so that the search can test them."""

from collections.abc import Iterator

from sympy import Basic, Eq, Integral, Ne, exp, oo, pi, sqrt

from verify.model.claim import Claim
from verify.model.game import BestWealth, Mixture, V, W, df, f, hi, lam, lo
from verify.model.symbols import Variable

RULES = {
    "cases": "A condition is true or false.",
    "sum": "A bound on each observation sums over the path, and a sum is linear.",
    "integral": "A bound at almost every point integrates. Integrals are linear and additive, and allow an affine "
    "change of variable. The wealth times a prior has a positive integral over any part of the prior's support.",
    "gaussian": "The integral of exp(-x^2) over any interval is at most the root of pi.",
    "best bet": "The best bet is in its interval, is never ruined, beats every other bet, and meets the first-order "
    "condition. It is 0 when V = 0.",
    "concavity": "The log-wealth is concave in the bet.",
    "ruin": "A ruined bet has log-wealth minus infinity, which is below every bound.",
    "mean value": "A function does not fall along an interval on which its derivative is not negative.",
    "antiderivative": "An integral is the difference of an antiderivative's limits at its ends.",
    "tangent": "ln u <= u - 1.",
    "logarithm": "The logarithm increases, and turns products into sums.",
    "interval": "A formula is positive on an interval if Arb's enclosure is positive on each part of it.",
}

lam1, lam2 = (Variable(f"lam{i}", rf"\lambda_{i}", "a bet", rank=2 + i, bet=True) for i in (1, 2))
a, b, x = (Variable(letter, letter, "a real number", rank=rank) for letter, rank in (("a", 7), ("b", 8), ("x", 12)))


def of_game(suffix: str, best: BestWealth, mixture: Mixture) -> Iterator[Claim]:
    """The title of each is its rule."""
    bet, prior = best.bet, mixture.prior
    within = [bet.interval.lo <= lam, lam <= bet.interval.hi]
    yield Claim(f"rule/optimal-{suffix}", "best bet", f(lam) <= best, within)
    yield Claim(f"rule/first-order-{suffix}", "best bet", df(bet) * (lam - bet) <= 0, within)
    yield Claim(f"rule/idle-{suffix}", "best bet", V > 0, [Ne(bet, 0)])
    part = Integral(W(lam) * prior.pi(lam), (lam, a, b))
    yield Claim(f"rule/part-{suffix}", "integral", part <= exp(mixture), [prior.lo <= a, a <= b, b <= prior.hi])


def of_wealth() -> Iterator[Claim]:
    def area(start: Basic, end: Basic) -> Basic:
        return Integral(W(lam), (lam, start, end))

    yield Claim("rule/split", "integral", Eq(area(a, b), area(a, x) + area(x, b)), [lo <= a, a <= x, x <= b, b <= hi])
    yield Claim("rule/gaussian", "gaussian", Integral(exp(-(x**2)), (x, a, b)) <= sqrt(pi))
    between, given = lam1 * (1 - a) + lam2 * a, [a >= 0, a <= 1, f(lam1) > -oo, f(lam2) > -oo]
    yield Claim("rule/concave-finite", "concavity", f(between) > -oo, given)
    yield Claim("rule/concave-chord", "concavity", f(between) >= (1 - a) * f(lam1) + a * f(lam2), given)
