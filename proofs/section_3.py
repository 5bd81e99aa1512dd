"""Theorem 3.1, with Appendix A."""

from collections.abc import Iterator

from sympy import Abs, Eq, Expr, Integral, Limit, exp, oo
from sympy import log as ln

from verify.model.claim import Claim, Part, aside, result, sharpening, step
from verify.model.reasons import Cases, Cite, Integrated, Summed

from .constants import bernstein_linear, bernstein_variance, uniform_offset
from .families import ville_checks
from .notation import R_uniform, S, V, W, a, b, delta, hi, lam, lnW_star, lnW_uniform, lo, m0, n, q, x, y
from .sharper import drift_bound, in_the_limit, path_wise, uniform_gain
from .shorthand import FULL, RATIO, SPREAD, Game


def cover(g: Game) -> Iterator[Claim]:
    """Cover's argument, for which the paper cites Agrawal et al. [2021, Lemma F.1]."""
    for side, end, (start, stop) in (("above", g.hi, (g.best, g.hi)), ("below", g.lo, (g.lo, g.best))):
        between, share = [start < lam, lam < stop], (end - lam) / (end - g.best)
        yield aside(
            f"cover-round-{side}",
            f"A bet {side} the best one holds a share of it",
            ln(1 - lam * y) >= ln(1 - g.best * y) + ln(share),
            [*between, n >= 0],
            by=[Cases(lam >= 0)],
        )
        yield aside(
            f"cover-wealth-{side}",
            "The same, over the path",
            W(lam) >= exp(g.lnW_star) * share**n,
            [*between, n >= 0],
            by=[Cases(lam >= 0), Summed(f"cover-round-{side}")],
        )
    yield aside(
        "cover",
        "The average bet is within a factor n + 1 of the best",
        Integral(W(lam), (lam, g.lo, g.hi)) >= exp(g.lnW_star) * (g.hi - g.lo) / (n + 1),
        [n >= 0],
        by=[
            Cases(Eq(g.best, g.lo)),
            Cases(Eq(g.best, g.hi)),
            Integrated("cover-wealth-below", over=(lam, g.lo, g.best)),
            Integrated("cover-wealth-above", over=(lam, g.best, g.hi)),
            Cite("rule/split", {a: g.lo, x: g.best, b: g.hi}),
        ],
    )


@result(
    "3.1",
    "Theorem 3.1",
    "The uniform mixture has regret at most ln(1 + n) + 1",
    part=Part(
        "the regret bound, and the path-wise strong law as a bound at every n and the limit of that bound",
        "that the strong law's event has measure one",
    ),
)
def theorem_3_1() -> Iterator[Claim]:
    bound = ln(1 + n) + uniform_offset
    yield Claim(
        "regret", "The regret bound", R_uniform <= bound, [n >= 0], by=["uniform-mixture/unit-wealth", "no-offset"]
    )
    yield Claim(
        "regret-as-printed",
        "The regret bound, with equation (3) as printed",
        lnW_star - ln(1 / (m0 * (1 - m0)) * Integral(W(lam), (lam, lo, hi))) <= bound,
        [n >= 0],
        by=["regret"],
    )

    yield Claim(
        "strong-law",
        "|S|/n tends to 0",
        in_the_limit(drift_bound(uniform_gain(), n) / n, n, 0),
        [q > 0],
        by=["sharper-drift/slln"],
        note=path_wise("sharper-drift/slln", "n, and q for beta_u"),
    )

    def witness(drift: Expr, count: Expr) -> Expr:
        return drift**2 / (bernstein_linear * drift + bernstein_variance * count) - ln(1 + count) - uniform_offset

    yield step(
        "slln",
        "If |S|/n stays above any delta > 0, the lower bound on the log-wealth diverges",
        Eq(Limit(witness(delta * x, x), x, oo), oo),
        [delta > 0],
        by=["sandwich", "regret", "variance"],
        note="Here x stands for n.",
    )
    yield from ville_checks(lnW_uniform, supplied=True)
    yield sharpening(
        "no-offset",
        "The regret bound without its +1, an equality on constant paths of 0 or 1",
        R_uniform <= ln(1 + n),
        [n >= 0],
        by=["cover", ln(exp(lnW_uniform)) >= ln(exp(lnW_star) / (n + 1))],
    )
    yield from cover(FULL)

    def ratio(u: Expr) -> Expr:
        return u / (bernstein_linear * u + bernstein_variance)

    lemma = ["B.9/restricted", "B.9/quadratic"]
    yield step("sandwich", "Lemma B.9", S**2 / SPREAD - lnW_uniform <= R_uniform, added=[V > 0], by=lemma)
    yield step("divided", "Divided by n", Eq(S**2 / SPREAD / n, ratio(RATIO) * (Abs(S) / n)), [n >= 1], added=[V > 0])
    yield step("vanishes", "The bound, divided by n, tends to 0", Eq(Limit((ln(1 + x) + uniform_offset) / x, x, oo), 0))
    yield step("increasing", "The paper's f is increasing, so positive past 0", ratio(a) < ratio(b), [a >= 0, a < b])
    yield step("quotient", "V/n is b_n/a_n", Eq(V / n, (Abs(S) / n) / RATIO), [n >= 1], added=[V > 0, Abs(S) > 0])
    yield step("variance", "V/n is at most 1", V / n <= 1, [n >= 1])
