"""Appendices D and F, and Remark 4: the betting game, and a supermartingale that is no martingale."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Abs, And, Eq, Expr, Max, Ne, Piecewise
from sympy import log as ln

from verify.model.claim import Claim, Part, Play, repair, result, step
from verify.model.reasons import Cases
from verify.model.symbols import Local

from .notation import NAMES, S, W, a, b, delta, hi, lam, lam1, lam2, lam_star, lo, m0, n, p, q, total, x, y, z


@result("appendix-D", "Appendix D", "The bounded betting game", prose=True, uses=["uniform-mixture/unit-wealth"])
def appendix_d() -> Iterator[Claim]:
    yield Claim(
        "regret",
        "The two forms of the regret agree",
        Eq(ln(W(lam_star)), Max(total(1 - lo * y), total(1 - hi * y))),
        note="The term ln W_n is left off both sides. The sum is affine in lambda, so its maximum is at an end.",
    )
    yield repair(
        "regret",
        "The two forms of the regret agree, with the logarithm restored",
        Eq(ln(W(lam_star)), total(ln(1 - lam_star * y))),
    )
    fair = Eq(total(1 - lam * y) / n, 1 - lam * (S / n))
    yield Claim(
        "fair", "Under a path's empirical law, a bet pays 1 on average if the mean is m0", fair, [n >= 1], by=()
    )
    yield Claim("solvent", "No bet on offer loses more than its stake", 1 - lam * y >= 0, [lo <= lam, lam <= hi], by=())
    played = Local(
        "played",
        r"\sum_{i=1}^{n} \ln \int \pi_i(\lambda)(1 - \lambda(X_i - m_0)) \, d\lambda",
        "the log-wealth in the game",
    )
    for strategy, name in (
        ("uniform", "uniform mixture"),
        ("robbins", "modified Robbins mixture"),
        ("oj", "Orabona-Jun mixture"),
        ("aggregate", "aggregate"),
    ):
        lnW = NAMES[f"lnW_{strategy}"]
        title = f"Played round by round with the posterior as pi_i, the game gives the wealth of the {name}"
        yield Claim(f"game-{strategy}", title, Eq(played, lnW), on=Play("game", lnW))


@result("remark-4", "Remark 4", "Data in [-a, b] is no more general", prose=True)
def remark_4() -> Iterator[Claim]:
    letters = "Here z is the mean under the null, and x an observation."
    yield from (replace(claim, note=letters) for claim in _other_bounds())


def _other_bounds() -> Iterator[Claim]:
    given, least, most = [a > 0, b > 0, -a < z, z < b], -(1 / (a + z)), 1 / (b - z)
    yield Claim(
        "solvent",
        "With mean z, the bets on offer keep the wealth non-negative",
        1 - lam * (x - z) >= 0,
        [*given, -a <= x, x <= b, least <= lam, lam <= most],
        by=(),
    )
    yield Claim(
        "above", "A larger bet can lose more than its stake", 1 - lam * (b - z) < 0, [*given, lam > most], by=()
    )
    yield Claim(
        "below", "A smaller bet can lose more than its stake", 1 - lam * (-a - z) < 0, [*given, lam < least], by=()
    )
    unit = (z + a) / (a + b)
    yield Claim(
        "rescaled",
        "Rescaled to [0, 1], the payoff and the bets on offer are those of I_m0",
        And(
            Eq(lam * (x - z), lam * (a + b) * ((x + a) / (a + b) - unit)),
            Eq(least * (a + b), -(1 / unit)),
            Eq(most * (a + b), 1 / (1 - unit)),
        ),
        given,
        by=(),
        supplied=True,
    )


@result(
    "appendix-F",
    "Appendix F",
    "A supermartingale that is no martingale",
    prose=True,
    part=Part(
        "the case of outcomes in {0, 1} and two bets",
        "other outcomes in [0, 1], and the extension to continuous mixtures, which has no formula",
    ),
)
def appendix_f() -> Iterator[Claim]:
    letters = "Here p is the paper's weight pi, and a and b are the two bets' wealths at time n - 1."
    yield from (replace(claim, added=[a > 0, b > 0], note=letters) for claim in _tilted_law())


def _tilted_law() -> Iterator[Claim]:
    given = [p > 0, p < 1, lam1 > 0, lam2 < 0]
    tilted = [*given, delta > 0, delta < m0, delta < 1 - m0]
    wealth = Local("W_before", "W_{n-1}", "", p * a + (1 - p) * b)
    A = Local("A", "A_{n-1}", "", p * a * lam1 + (1 - p) * b * lam2)
    chance = Local(
        "chance",
        r"\mathbf{P}_\delta(X_n = 1 \mid \mathcal{F}_{n-1})",
        "",
        m0 + delta * Piecewise((1, A > 0), (-1, A < 0), (0, True)),
    )
    signs = [Cases(Eq(A, 0))]

    def after(outcome: int) -> tuple[Expr, Expr]:
        return p * a * (1 - lam1 * (outcome - m0)), (1 - p) * b * (1 - lam2 * (outcome - m0))

    def expected(one: Expr) -> Expr:
        return one * (after(1)[0] + after(1)[1]) + (1 - one) * (after(0)[0] + after(0)[1])

    yield Claim(
        "supermartingale",
        "Under the tilted law the wealth is a supermartingale",
        expected(chance) <= wealth,
        tilted,
        by=[*signs, "tilt"],
    )
    yield Claim(
        "strict",
        "It loses in expectation whenever A is not 0",
        expected(chance) < wealth,
        [*tilted, Ne(A, 0)],
        by=["tilt"],
    )
    yield Claim(
        "moves",
        "Observing a 1 lowers A, so A is not always 0",
        after(1)[0] * lam1 + after(1)[1] * lam2 < A,
        given,
        by=(),
        supplied=True,
    )
    yield step(
        "condition",
        "The expected wealth when a 1 has chance q, behind equation (32)",
        Eq(expected(q), wealth - A * (q - m0)),
        [*given, q >= 0, q <= 1],
    )
    yield step("law", "The tilted law is a law", And(chance > 0, chance < 1), tilted, by=signs)
    yield step("tilt", "The tilt meets condition (32)", Eq(A * (chance - m0), delta * Abs(A)), tilted, by=signs)
