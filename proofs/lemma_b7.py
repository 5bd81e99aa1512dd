"""Lemma B.7: the regret when the drift is moderate."""

from collections.abc import Iterator

from sympy import Abs, And, Eq, Expr, Min, Piecewise, Rational, sqrt
from sympy import log as ln

from verify.model.claim import Claim, aside, chain, result, sharpening, step
from verify.model.reasons import Cases, Cite
from verify.model.symbols import Local

from .constants import (
    bernstein_linear,
    bernstein_variance,
    bet_curvature,
    bet_shrinkage,
    branch_ratio,
    density_factor,
    drift_factor,
    drift_offset,
    drift_threshold,
    envelope_scale,
    prior_scale,
)
from .lemma_b7_bet import bet_proof
from .notation import R_robbins, S, V, alpha_n, beta_l, beta_n, lam_star, on_boundary, pi_robbins, rho
from .shorthand import FULL, HALF, LL, RATIO, SPREAD, envelope, envelope_rises, lacks_variance, moderate_drift


def drift_scale(share: Expr) -> Expr:
    return envelope_scale / share * (1 + sqrt(V))


def drift_cost() -> Expr:
    return drift_factor * Abs(S) / sqrt(SPREAD)


@result("B.7", "Lemma B.7", "Regret with moderate drift")
def lemma_b7() -> Iterator[Claim]:
    given, added, size = moderate_drift(), [V > 0], Abs(lam_star)
    prior_cost, tail = ln(density_factor / LL), envelope(drift_scale(alpha_n))
    bound = drift_offset + ln(drift_cost()) + prior_cost + tail
    inside = [Cases(on_boundary), "rule/idle-robbins", "boundary"]
    yield Claim("interior", "The best bet is in the interior", FULL.inside, given, by=inside)
    yield from lacks_variance(
        Claim(
            "bet",
            "The upper bound on the best bet",
            size <= RATIO + bet_curvature * beta_n * RATIO**2,
            given,
            by=["setting", "root", FULL.far <= beta_n * RATIO + bet_curvature * (beta_n * RATIO) ** 2],
        )
    )
    yield from lacks_variance(
        Claim("regret", "The regret bound", R_robbins <= bound, given, by=["setting", "case-1-empty", "case-2"])
    )
    yield sharpening(
        "bet-sharp",
        "The upper bound on the best bet with 20/19 for 5",
        size <= RATIO + Rational(20, 19) * beta_n * RATIO**2,
        [*given, *added],
        by=[
            "setting",
            "B.3/bet-above",
            (1 - 2 * beta_l) ** 2 >= 0,
            size <= RATIO / (1 - beta_n * RATIO),
            RATIO / (1 - beta_n * RATIO) <= RATIO + Rational(20, 19) * beta_n * RATIO**2,
        ],
    )

    yield from chain(
        "boundary",
        [on_boundary],
        Abs(S),
        (">=", V / size, "At an end, by Lemma B.4", "B.4/drift", "B.4/lower"),
        (">=", alpha_n * V, "The size of an end"),
        (">=", beta_l * V, "The smaller share"),
        added=added,
    )
    yield aside(
        "setting",
        "What the hypothesis implies",
        And(Abs(S) > 0, size > 0, FULL.near < 1, V >= 4 * drift_threshold * branch_ratio**2),
        [*given, *added],
        by=["interior", "B.3/moved", Abs(S) <= V / (2 * branch_ratio)],
    )
    yield from regret_proof(bound, prior_cost, tail)
    yield from bet_proof()


def regret_proof(bound: Expr, prior_cost: Expr, tail: Expr) -> Iterator[Claim]:
    given, added, size = moderate_drift(), [V > 0], Abs(lam_star)
    margin, root = 1 - FULL.near, sqrt(1 + V)
    rho_n = Local("rho_n", r"\rho_n", "", Min(size, margin / root))
    case_1, case_2 = size < 1 / (alpha_n + root), size >= 1 / (alpha_n + root)
    by_case = Piecewise((size, case_1), (margin / root, True))
    yield step("width", "The window's width, case by case", Eq(rho_n, by_case), given, added=added, by=[Cases(case_1)])
    yield from chain(
        "scaled",
        given,
        FULL.near,
        (">=", alpha_n / (bet_shrinkage * alpha_n + V / Abs(S)), "Lemma B.3", "interior", "B.3/floor"),
        (">=", alpha_n / (bet_shrinkage * alpha_n + sqrt(V / drift_threshold)), "The drift is large"),
        (">=", alpha_n / (2 * (1 + sqrt(V))), "Rounded"),
        added=added,
        by=["setting"],
    )
    u = prior_scale / FULL.near
    yield from chain(
        "window",
        given,
        R_robbins,
        (
            "<=",
            HALF - ln(rho_n * pi_robbins(lam_star)),
            "Lemma B.2",
            FULL.sign,
            "interior",
            Cite("B.2/regret", {rho: rho_n}),
            rho_n**2 * V / (2 * margin**2) <= HALF,
        ),
        ("<=", HALF + ln(size / rho_n) + prior_cost + envelope(u), "Equation (19)", FULL.sign),
        (
            "<=",
            HALF + ln(size / rho_n) + prior_cost + tail,
            "Equation (20)",
            "scaled",
            envelope_rises(u, drift_scale(alpha_n)),
        ),
        added=added,
        by=["setting"],
    )
    yield aside(
        "case-1-empty",
        "Case 1 never occurs",
        case_2,
        [*given, *added],
        by=[
            "setting",
            "scaled-1",
            "scaled-2",
            1 + sqrt(V / drift_threshold) <= root,
            alpha_n / (bet_shrinkage * alpha_n + sqrt(V / drift_threshold)) >= alpha_n / (alpha_n + root),
            FULL.near >= alpha_n / (alpha_n + root),
        ],
    )
    yield step(
        "case-1",
        "Case 1",
        R_robbins <= HALF + prior_cost + tail,
        [*given, case_1],
        added=added,
        void_by="case-1-empty",
        by=None,
    )

    fifth = Rational(1, 5)
    yield from chain(
        "ratio", given, RATIO, ("<=", beta_l / branch_ratio, "The hypothesis"), ("<=", fifth, "Rounded"), added=added
    )
    yield from chain(
        "twice",
        given,
        size,
        ("<=", 2 * Abs(S) / V, "The bound on the best bet", "bet"),
        ("<=", 2 * fifth, "The drift is moderate"),
        added=added,
        by=["setting", "ratio"],
    )
    yield from chain(
        "odds",
        given,
        size / margin,
        ("<=", 2 * Abs(S) / (V * (1 - 2 * fifth)), "The margin is at least 3/5", "twice"),
        ("==", 10 * Abs(S) / (3 * V), "The same, simplified"),
        added=added,
        by=["setting"],
    )
    yield aside(
        "rounding",
        "The constant in the last line of Case 2",
        Rational(10, 3) ** 2 * (bernstein_linear / (2 * branch_ratio) + bernstein_variance) <= drift_factor**2,
    )
    split = 10 * Abs(S) / (3 * sqrt(SPREAD)) * (sqrt(SPREAD) / sqrt(V))
    yield from chain(
        "case-2",
        [*given, case_2],
        R_robbins,
        ("<=", HALF + ln(size * root / margin) + prior_cost + tail, "Case 2: equation (21)", FULL.sign, "window"),
        (
            "<=",
            drift_offset + ln(split) + prior_cost + tail,
            "Case 2: the bound on the best bet",
            "odds",
            ln(size / margin) <= ln(10 * Abs(S) / (3 * V)),
            ln(1 + V) <= ln(V) + 2 * drift_offset - 1,
        ),
        (
            "<=",
            bound,
            "Case 2: the drift is moderate",
            "rounding",
            Abs(S) <= V / (2 * branch_ratio),
            ln(split) <= ln(drift_cost()),
        ),
        added=added,
        by=["setting"],
    )
