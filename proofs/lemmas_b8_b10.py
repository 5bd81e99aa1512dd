"""Corollary B.8 and Lemmas B.9 and B.10: the Ville event, the best wealth from below, and large drift."""

from collections.abc import Iterator

from sympy import Abs, Basic, Expr, Rational, sqrt
from sympy import log as ln

from verify.model.claim import Claim, chain, result, step
from verify.model.reasons import Cases, Cite, Summed
from verify.model.symbols import Local, ville

from .constants import bet_shrinkage, branch_ratio, density_factor, drift_factor, drift_offset, envelope_scale
from .explicit import shift, shifted
from .lemma_b7 import drift_scale
from .lemmas_b5_b6 import scale_is_large
from .notation import (
    R_robbins,
    S,
    V,
    alpha_n,
    beta_l,
    beta_u,
    f,
    lam,
    lam_star,
    lam_star_oj,
    lnW_robbins,
    lnW_star,
    lnW_star_oj,
    on_boundary,
    pi_robbins,
    total,
    x,
    y,
)
from .shorthand import (
    FULL,
    HALF,
    LARGE_DRIFT,
    LEVEL,
    LL,
    RATIO,
    SPREAD,
    L,
    envelope,
    envelope_rises,
    lacks_variance,
    lnln,
    lnlnln,
    moderate_drift,
    tangent,
)


@result("B.8", "Corollary B.8", "On the Ville event, regret with moderate drift is of order ln ln V")
def corollary_b8() -> Iterator[Claim]:
    given, added = [ville(lnW_robbins), *moderate_drift()], [V > 0]
    third, u, prior_cost = Rational(1, 3), drift_scale(alpha_n), ln(density_factor / LL)
    more = Rational(4, 3)

    def amplified(share: Expr) -> Expr:
        constants = share * LEVEL + more * drift_offset + more * ln(drift_factor) + more * prior_cost
        return constants + more * lnln(u) + Rational(8, 3) * lnlnln(u)

    title = "The bound, with the constants that its proof derives"
    idle = [FULL.signs, "rule/idle-robbins", *scale_is_large(alpha_n), "B.5/not-small"]
    idle += [LEVEL >= 0, u >= envelope_scale, lnln(u) >= 1, lnlnln(u) >= 0]
    idle += [envelope_rises(envelope_scale * beta_u / alpha_n * sqrt(1 + V), u)]
    by = [Cases(V > 0, ["B.7/setting", "regret"], idle)]
    yield Claim("ville", title, R_robbins <= amplified(third), given, by=by)
    K = Local(
        "K_alpha",
        r"K_\alpha",
        "",
        third * LEVEL + more * (drift_offset + ln(drift_factor) + prior_cost + shift(beta_l)),
    )
    yield from lacks_variance(
        Claim(
            "form",
            "The bound in its stated form, with C = 4",
            R_robbins <= K + 4 * lnln(1 + V),
            given,
            by=[
                "B.7/setting",
                "ville",
                1 + sqrt(V) <= sqrt(2 * (1 + V)),
                *shifted(u, beta_l, 1 + V),
                tangent(lnln(1 + V)),
            ],
            note="The corollary says only that constants exist. These follow from its proof.",
        )
    )

    score, quarter = Abs(S) / sqrt(SPREAD), Rational(1, 4) * (S**2 / SPREAD)
    parabola = Cite("parabola", {x: score})
    yield step("parabola", "The logarithm is below a parabola", ln(x) <= x**2 / 4, [x > 0], by=())
    head = LEVEL + drift_offset + ln(drift_factor)
    yield from chain(
        "best",
        given,
        S**2 / SPREAD,
        ("<=", lnW_star, "Lemma B.9", "B.9/restricted", "B.9/quadratic"),
        ("<=", head + ln(score) + prior_cost + envelope(u), "Lemma B.7 on the Ville event", "B.7/regret"),
        ("<=", head + quarter + prior_cost + envelope(u), "The parabola", parabola),
        added=added,
        by=["B.7/setting"],
    )
    yield step(
        "rearranged", "Rearranged", S**2 / SPREAD <= amplified(more), given, added=added, by=["B.7/setting", "best"]
    )
    yield from chain(
        "regret",
        given,
        R_robbins,
        (
            "<=",
            drift_offset + ln(drift_factor) + quarter + prior_cost + envelope(u),
            "Lemma B.7 and the parabola",
            "B.7/regret",
            parabola,
        ),
        ("<=", amplified(third), "The rearranged bound", "rearranged"),
        added=added,
        by=["B.7/setting"],
    )


@result("B.9", "Lemma B.9", "The best log-wealth is at least a quadratic in S")
def lemma_b9() -> Iterator[Claim]:
    added = [V > 0]
    optimal = Cite("rule/optimal-robbins", {lam: lam_star_oj})
    yield Claim("restricted", "The best bet is at least the best in [-1, 1]", lnW_star >= lnW_star_oj, by=[optimal])
    yield from lacks_variance(
        Claim("quadratic", "The best in [-1, 1] is at least the quadratic", lnW_star_oj >= S**2 / SPREAD, by=["best"])
    )

    def penalty(size: Expr) -> Expr:
        return ln(1 - size) + size

    def objective(bet: Expr) -> Expr:
        return -bet * S / V + penalty(Abs(bet))

    small, unit = [Abs(lam) < 1], [x >= -1, x <= 1]
    yield step(
        "round",
        "One round's log-wealth",
        ln(1 - lam * x) >= -lam * x + x**2 * penalty(Abs(lam)),
        small,
        added=unit,
        by=[Cases(lam >= 0)],
    )
    yield from chain(
        "summed",
        small,
        f(lam),
        ("==", total(ln(1 - lam * y)), "The log-wealth"),
        (">=", -lam * S + V * penalty(Abs(lam)), "Summed over the path", Summed("round", {x: y})),
        by=[Cases(lam >= 0)],
    )
    yield step(
        "supremum",
        "The best bet beats every bet",
        lnW_star_oj >= V * objective(lam),
        small,
        added=added,
        by=[Cases(lam >= 0), "summed", "rule/optimal-oj"],
    )
    tilde = Local("lam_tilde", r"\tilde{\lambda}_n", "", -S / (V + Abs(S)))
    yield step(
        "maximiser",
        "The maximiser of the right side",
        objective(lam) <= objective(tilde),
        small,
        added=added,
        by=[Cases(lam >= 0), tangent((1 - Abs(lam)) / (1 - Abs(tilde)))],
    )

    def pade(size: Expr) -> Expr:
        return size * ((6 + size) / (6 + 4 * size))

    yield step("pade", "The Pade bound on the logarithm", ln(1 + Abs(x)) <= pade(Abs(x)))
    yield from chain(
        "best",
        [],
        lnW_star_oj,
        (
            ">=",
            -tilde * S + V * ln(1 - Abs(tilde)) + V * Abs(tilde),
            "At the maximiser",
            Cite("supremum", {lam: tilde}),
        ),
        ("==", Abs(S) - V * ln(1 + RATIO), "The same, simplified"),
        (">=", S**2 / SPREAD, "The Pade bound", Cite("pade", {x: RATIO})),
        added=added,
    )


def large_drift() -> list[Basic]:
    return [LARGE_DRIFT, beta_l * V < branch_ratio * Abs(S)]


def far_cost(share: Expr) -> Expr:
    """The constant of Lemma B.10, with `share` for alpha_n."""
    return ln(density_factor) + LL + ln(LL) + 2 * ln(bet_shrinkage * share + branch_ratio / beta_l)


@result("B.10", "Lemma B.10", "Regret with large drift")
def lemma_b10() -> Iterator[Claim]:
    given, size, half, cost = large_drift(), Abs(lam_star), HALF * lnW_star, far_cost(alpha_n)
    reach = bet_shrinkage * alpha_n + branch_ratio / beta_l
    event, moved = [ville(lnW_robbins), *given], [Abs(S) > 0, "B.3/moved"]
    yield Claim(
        "regret",
        "The regret bound, equation (22)",
        R_robbins <= half + cost,
        given,
        by=[Cases(on_boundary), FULL.sign, *moved, "boundary", "interior", ln(reach) >= 0],
    )
    yield Claim("ville", "The bound on the Ville event", R_robbins <= LEVEL + 2 * cost, event, by=["event"])

    yield step(
        "half",
        "Lemma B.1, equation (23)",
        R_robbins <= half - ln(pi_robbins(lam_star) * size),
        given,
        by=[FULL.sign, *moved, "B.1/regret"],
    )
    yield step(
        "boundary",
        "Case 1: at an end",
        R_robbins <= half + ln(density_factor / LL) + LL + 2 * ln(LL),
        [*given, on_boundary],
        by=["half"],
    )
    inside = [*given, FULL.inside]
    yield from chain(
        "bet",
        inside,
        size,
        (">=", 1 / (bet_shrinkage * alpha_n + V / Abs(S)), "Case 2: Lemma B.3", "B.3/floor"),
        (">=", 1 / reach, "Case 2: the drift is large"),
        by=moved,
    )
    yield from chain(
        "interior",
        inside,
        R_robbins,
        (
            "<=",
            half - ln(pi_robbins(lam_star) / reach),
            "Case 2: the bound on the best bet",
            "half",
            "bet",
            ln(size) >= ln(1 / reach),
        ),
        (
            "<=",
            half + ln(density_factor) + LL + ln(LL) + ln(1 / beta_l) + ln(reach),
            "Case 2: radial monotonicity",
            Cite("robbins-prior/least", {lam: lam_star}),
            ln(pi_robbins(lam_star)) >= ln(alpha_n / (2 * L * LL)),
            ln(alpha_n) >= ln(beta_l),
        ),
        ("<=", half + cost, "Case 2: rounded"),
        by=[FULL.sign, *moved],
    )
    yield step("rearranged", "Equation (22), rearranged", half <= lnW_robbins + cost, given, by=["regret"])
    yield from chain(
        "event",
        event,
        R_robbins,
        ("<=", lnW_robbins + 2 * cost, "Twice the rearranged bound", "rearranged"),
        ("<=", LEVEL + 2 * cost, "The Ville event"),
    )
