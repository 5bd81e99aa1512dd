"""Appendix E.2: the Orabona-Jun mixture against the whole of I_m0."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Abs, Eq, Expr, Rational, exp, oo
from sympy import log as ln

from verify.model.claim import Claim, aside, chain, repair, result, step
from verify.model.reasons import Cases, Cite, Summed
from verify.model.symbols import ville

from .explicit import as_printed, mended
from .families import bernoulli
from .notation import (
    R_oj,
    R_oj_restricted,
    S,
    a,
    beta_l,
    f,
    hi,
    lam,
    lam1,
    lam2,
    lam_star,
    lam_star_oj,
    lnW_oj,
    lnW_star,
    lnW_star_oj,
    lo,
    m0,
    n,
    y,
)
from .shorthand import LEVEL, tangent
from .theorem_e1 import oj_bound


@result("E.2", "Lemma E.2", "No bet gains more than 1/beta_l times the best in [-1, 1]")
def lemma_e2() -> Iterator[Claim]:
    bound, finite = lnW_star_oj / beta_l, f(lam) > -oo
    gain = Cite("rule/optimal-oj", {lam: 0})
    yield Claim(
        "bound",
        "Any bet against the best in [-1, 1]",
        f(lam) <= 1 / beta_l * lnW_star_oj,
        [lo <= lam, lam <= hi, n >= 1],
        by=[Cases(lam < -1), Cases(lam > 1), "inner", "hence"],
    )
    yield step("inner", "The bets in [-1, 1]", f(lam) <= bound, [lam >= -1, lam <= 1], by=[gain, "rule/optimal-oj"])
    yield step(
        "convex",
        "Case 1: -1 as a convex combination",
        Eq(-1, 1 / Abs(lam) * lam + (1 - 1 / Abs(lam)) * 0),
        [lo <= lam, lam < -1],
    )
    for k, end, share, case, given in (
        (1, -1, m0, [lo <= lam, lam < -1], [lo <= lam, lam <= -1]),
        (2, 1, 1 - m0, [lam > 1, lam <= hi], [lam >= 1, lam <= hi]),
    ):
        concave = Cite("rule/concave", {lam1: 0, lam2: lam, a: 1 / Abs(lam)})
        gains = [finite, f(lam) >= 0]
        line = f(end) >= 1 / Abs(lam) * f(lam) + 0
        if k == 1:  # the paper displays these two links in Case 1 only
            smaller = 1 / Abs(lam) * f(lam) + 0 >= share * f(lam)
            yield step("concave-1", "Case 1: concavity", line, case, added=[finite], by=[concave])
            yield step("share-1", "Case 1: a smaller weight lowers f_n(lambda)", smaller, case)
            yield repair("share-1", "Case 1: the smaller weight, for a bet that gains", smaller, [*case, *gains])
        divided = f(lam) <= f(end) / share
        yield step(f"divided-{k}", f"Case {k}: the end of [-1, 1] bounds every bet beyond it", divided, given)
        title = f"Case {k}: a bet that gains against the end of [-1, 1]"
        yield repair(
            f"divided-{k}",
            title,
            divided,
            [*given, *gains],
            by=[Cases(Eq(lam, end)), *(["concave-1", "share-1"] if k == 1 else [concave])],
        )
        yield step(
            f"hence-{k}",
            f"Case {k}: the bet against the best in [-1, 1]",
            f(lam) <= bound,
            given,
            by=[Cases(f(lam) >= 0), gain, f"divided-{k}", Cite("rule/optimal-oj", {lam: end})],
        )


@result("E.3", "Corollary E.3", "The best log-wealth is at most 1/beta_l times the best in [-1, 1]")
def corollary_e3() -> Iterator[Claim]:
    by = [Cite("E.2/bound", {lam: lam_star})]
    yield Claim(
        "bound", "The best bet against the best in [-1, 1]", lnW_star <= 1 / beta_l * lnW_star_oj, [n >= 1], by=by
    )


def unrestricted(level: Expr) -> Expr:
    """The mended bound of Proposition E.4, with `level` for ln(1/alpha)."""
    return 1 / beta_l * oj_bound(level) + (1 / beta_l - 1) * level


@result("E.4", "Proposition E.4", "The Orabona-Jun mixture's regret against the whole of I_m0")
def proposition_e4() -> Iterator[Claim]:
    some, scaled = [n >= 1], 1 / beta_l * R_oj_restricted
    yield Claim("regret", "The regret bound", R_oj <= scaled + (1 / beta_l - 1) * lnW_oj, some, by=["split"])
    yield as_printed(R_oj, lnW_oj, "nonnegative")
    yield mended(R_oj <= unrestricted(LEVEL), lnW_oj, ["event", "E.1/ville"])
    yield from chain(
        "split",
        some,
        R_oj,
        ("==", lnW_star - lnW_oj, "The regret"),
        ("<=", 1 / beta_l * lnW_star_oj - lnW_oj, "Corollary E.3", "E.3/bound"),
        ("==", 1 / beta_l * (lnW_oj + R_oj_restricted) - lnW_oj, "The restricted regret"),
    )
    yield step(
        "event",
        "On the Ville event",
        R_oj <= scaled + (1 / beta_l - 1) * LEVEL,
        [ville(lnW_oj), *some],
        by=["regret", (1 / beta_l - 1) * lnW_oj <= (1 / beta_l - 1) * LEVEL],
    )
    yield aside(
        "nonnegative",
        "The mixture never beats the best bet",
        lnW_oj <= lnW_star,
        by=["oj-prior/below-best", "B.9/restricted"],
    )


@result("remark-5", "Remark 5", "The Orabona-Jun mixture's regret can be linear", prose=True)
def remark_5() -> Iterator[Claim]:
    ones, rate = [Eq(S, n * (1 - m0))], -ln(m0 * (2 - m0))
    yield Claim(
        "gap",
        "The regret is at least the gap between the two best bets",
        R_oj >= lnW_star - lnW_star_oj,
        by=["oj-prior/below-best"],
    )
    yield Claim("rate", "On a path of ones the gap grows at a positive rate", rate > 0, by=())
    round_, factor = ln(1 - lam * (1 - m0)), 1 - lam * y
    yield Claim(
        "linear",
        "On a path of ones the regret is linear, for every m0",
        R_oj >= -n * ln(m0 * (2 - m0)),
        ones,
        by=["gap", "best", "restricted"],
    )
    # The factor of the bet -1/m0 is 0 at X = 0, so we approach that bet from inside.
    chord = round_ + lam * (1 - m0 - y) / (1 + lam * m0)
    inside = [lo < lam, lam <= 0]
    yield aside(
        "round",
        "One round, against a one",
        ln(factor) >= chord,
        inside,
        by=[tangent((1 - lam * (1 - m0)) / factor), lam * (1 - m0 - y) / factor >= lam * (1 - m0 - y) / (1 + lam * m0)],
    )
    mean = (exp(lnW_star / n) + 1 / m0) / 2
    nearly = (1 - mean) / (1 - m0)
    better = [
        Cite("rule/optimal-robbins", {lam: 0}),
        ln(exp(lnW_star / n)) >= 0,
        ln(exp(lnW_star / n)) < ln(1 / m0),
        exp(lnW_star / n) >= 1,
        exp(lnW_star / n) < 1 / m0,
        ln(mean) > ln(exp(lnW_star / n)),
    ]
    better += [Summed("round", {lam: nearly}), Cite("rule/optimal-robbins", {lam: nearly})]
    yield step(
        "best", "The best log-wealth", lnW_star >= n * ln(1 / m0), ones, by=[Cases(lnW_star < n * ln(1 / m0), better)]
    )
    at_best = 1 - lam_star_oj * y
    below = ln(at_best) <= ln(2 - m0) + at_best / (2 - m0) - 1
    yield aside("restricted-round", "One round, against the bet -1", below, by=[tangent(at_best / (2 - m0))])
    yield step(
        "restricted",
        "The best in [-1, 1]",
        lnW_star_oj <= n * ln(2 - m0),
        ones,
        by=[
            Summed("restricted-round"),
            lnW_star_oj <= n * ln(2 - m0) + (n - lam_star_oj * S) / (2 - m0) - n,
            (n - lam_star_oj * S) / (2 - m0) <= n,
        ],
    )
    for name, null in (("half", Rational(1, 2)), ("small", Rational(1, 1000))):
        family, at = bernoulli(Rational(1), null), f"On paths of ones with m0 = {null}"
        yield Claim(
            f"linear-{name}",
            f"{at}, the regret is linear",
            R_oj >= -n * ln(m0 * (2 - m0)),
            ones,
            on=family,
            by=["linear"],
        )
        bet = replace(family, params={lam: Rational(-3, 2)})
        yield step(f"wealth-{name}", f"{at}: a bet's log-wealth", Eq(f(lam), n * round_), ones, on=bet, by=None)
        yield step(f"best-{name}", f"{at}: the best log-wealth", Eq(lnW_star, n * ln(1 / m0)), ones, on=family, by=None)
        yield step(
            f"restricted-{name}",
            f"{at}: the best in [-1, 1]",
            Eq(lnW_star_oj, n * ln(2 - m0)),
            ones,
            on=family,
            by=None,
        )
