"""Lemma B.7: the regret when the drift is moderate."""

from collections.abc import Iterator

from sympy import Abs, And, Basic, Eq, Expr, Min, Piecewise, Rational, sqrt
from sympy import log as ln

from proofs.claim import Claim, aside, chain, repair, result, sharpening, step
from proofs.constants import (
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
from proofs.notation import (
    R_robbins,
    S,
    V,
    a,
    alpha_n,
    b,
    beta_l,
    beta_n,
    lam_star,
    m0,
    on_boundary,
    pi_robbins,
    rho,
    x,
    z,
)
from proofs.reasons import Cases, Cite, Slope
from proofs.shorthand import FULL, HALF, LARGE_DRIFT, LL, RATIO, SPREAD, envelope, envelope_rises
from proofs.symbols import Name


def moderate_drift() -> list[Basic]:
    return [LARGE_DRIFT, Abs(S) <= beta_l / branch_ratio * V]


def drift_scale(share: Expr) -> Expr:
    return envelope_scale / share * (1 + sqrt(V))


def drift_cost() -> Expr:
    return drift_factor * Abs(S) / sqrt(SPREAD)


@result("B.7", "Lemma B.7", "Regret with moderate drift")
def lemma_b7() -> Iterator[Claim]:
    given, added, size = moderate_drift(), [V > 0], Abs(lam_star)
    prior_cost, tail = ln(density_factor / LL), envelope(drift_scale(alpha_n))
    bound = drift_offset + ln(drift_cost()) + prior_cost + tail
    yield Claim(
        "interior", "The best bet is in the interior", FULL.inside, given, added, by=[Cases(on_boundary), "boundary"]
    )
    yield Claim(
        "bet",
        "The upper bound on the best bet",
        size <= RATIO + bet_curvature * beta_n * RATIO**2,
        given,
        added,
        by=["setting", "root", FULL.far <= beta_n * RATIO + bet_curvature * (beta_n * RATIO) ** 2],
    )
    yield Claim(
        "regret", "The regret bound", R_robbins <= bound, given, added, by=["setting", "case-1-empty", "case-2"]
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
            beta_n * beta_l <= Rational(1, 4),
            beta_n * RATIO <= beta_n * beta_l / branch_ratio,
            beta_n * RATIO <= Rational(1, 20),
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
        by=[
            "interior",
            "B.3/margin",
            "B.3/moved",
            Abs(S) <= V / (2 * branch_ratio),
            Abs(S) ** 2 <= (V / (2 * branch_ratio)) ** 2,
            drift_threshold * V <= (V / (2 * branch_ratio)) ** 2,
        ],
    )
    yield from regret_proof(bound, prior_cost, tail)
    yield from bet_proof()


def regret_proof(bound: Expr, prior_cost: Expr, tail: Expr) -> Iterator[Claim]:
    given, added, size = moderate_drift(), [V > 0], Abs(lam_star)
    margin, root = 1 - FULL.near, sqrt(1 + V)
    rho_n = Name("rho_n", r"\rho_n", "", Min(size, margin / root))
    case_1, case_2 = size < 1 / (alpha_n + root), size >= 1 / (alpha_n + root)
    by_case = Piecewise((size, case_1), (margin / root, True))
    yield step("width", "The window's width, case by case", Eq(rho_n, by_case), given, added=added, by=[Cases(case_1)])
    yield from chain(
        "scaled",
        given,
        FULL.near,
        (">=", alpha_n / (bet_shrinkage * alpha_n + V / Abs(S)), "Lemma B.3", "interior", "B.3/floor"),
        (
            ">=",
            alpha_n / (bet_shrinkage * alpha_n + sqrt(V / drift_threshold)),
            "The drift is large",
            V / Abs(S) <= sqrt(V / drift_threshold),
        ),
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
            FULL.near >= alpha_n / (2 * (1 + sqrt(V))),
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
        (
            "<=",
            2 * Abs(S) / V,
            "The bound on the best bet",
            "bet",
            bet_curvature * beta_n * RATIO <= 1,
            bet_curvature * beta_n * RATIO**2 <= RATIO,
        ),
        ("<=", 2 * fifth, "The drift is moderate"),
        added=added,
        by=["setting", "ratio"],
    )
    yield from chain(
        "odds",
        given,
        size / margin,
        (
            "<=",
            2 * Abs(S) / (V * (1 - 2 * fifth)),
            "The margin is at least 3/5",
            "twice",
            FULL.near <= 2 * fifth,
            size / margin <= size / (1 - 2 * fifth),
        ),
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


def bet_proof() -> Iterator[Claim]:
    given, added = moderate_drift(), [V > 0]
    scaled, inverse = beta_n * Abs(S) / V, V / (beta_n * Abs(S))
    radical = sqrt(V**2 / (beta_n**2 * Abs(S**2)) - 4 * V / (beta_n * Abs(S)))

    cube, square = beta_n**3 * Abs(S**3), beta_n**2 * Abs(S**2)
    expanded = V**3 / (2 * cube) - V**2 / square - V**2 / (2 * square) * radical - inverse

    def cubic(u: Expr) -> Expr:
        return u**3 / 2 - u**2 - u**2 / 2 * sqrt(u**2 - 4 * u) - u

    yield from chain(
        "far",
        given,
        alpha_n * V / Abs(S),
        (">=", beta_l * V / Abs(S), "The smaller share"),
        (">", branch_ratio, "The hypothesis makes beta_l V/|S| exceed 5"),
        added=added,
        by=["setting"],
    )
    yield repair(
        "far-2",
        "The hypothesis, restated without strictness",
        beta_l * V / Abs(S) >= branch_ratio,
        [*given, *added],
        by=["setting"],
        note="The lemma allows |S| = beta_l V/5, so the inequality should not be strict. The proof needs no more.",
    )
    yield aside(
        "inverse",
        "The quadratic's roots are real and far apart",
        And(inverse >= branch_ratio / alpha_n, inverse >= branch_ratio / beta_l),
        [*given, *added],
        by=[
            "setting",
            "far",
            V / Abs(S) >= branch_ratio / beta_l,
            inverse >= V / Abs(S),
            branch_ratio / beta_l >= branch_ratio / alpha_n,
        ],
    )
    apart = ["setting", "inverse", branch_ratio / beta_l >= 2 * branch_ratio, inverse > 4]
    yield step(
        "larger-root",
        "The larger root is out of range",
        (inverse / 2 - 1 + HALF * radical) / beta_n > 1 / (1 - m0),
        given,
        added=added,
        by=[
            *apart,
            1 / beta_l >= 1 / (1 - m0),
            1 / (1 - m0) >= 1,
            inverse / 2 - 1 > 1 / (1 - m0),
            (inverse / 2 - 1 + HALF * radical) / beta_n >= inverse / 2 - 1,
        ],
    )
    yield aside(
        "out-of-range",
        "The larger root is out of range for a negative best bet too",
        (inverse / 2 - 1 + HALF * radical) / beta_n > 1 / alpha_n,
        [*given, *added],
        by=[
            *apart,
            1 / alpha_n >= 1,
            inverse / 2 - 1 > 1 / alpha_n,
            (inverse / 2 - 1 + HALF * radical) / beta_n >= inverse / 2 - 1,
        ],
    )
    yield aside(
        "quadratic",
        "Solving the quadratic",
        z <= x / 2 - 1 - HALF * sqrt(x**2 - 4 * x),
        [x >= 4, z <= (1 + z) ** 2 / x, z <= x / 2 - 1],
    )
    yield step(
        "falling", "The cubic is non-increasing", cubic(b) <= cubic(a), [a >= branch_ratio, a <= b], by=[Slope(b, a)]
    )
    yield step("value", "The cubic's value at 5", cubic(branch_ratio) <= bet_curvature)
    yield from chain(
        "root",
        given,
        FULL.far,
        (
            "<=",
            V / (2 * beta_n * Abs(S)) - 1 - HALF * radical,
            "The smaller root",
            "interior",
            "B.3/upper",
            "B.5/largest",
            1 / alpha_n > 0,
            Cite("quadratic", {x: inverse, z: FULL.far}),
        ),
        (
            "==",
            scaled + scaled**2 * expanded,
            "The same, expanded",
        ),
        (
            "<=",
            scaled + bet_curvature * scaled**2,
            "The cubic is at most 5",
            Cite("falling", {a: branch_ratio, b: inverse}),
            "value",
            cubic(inverse) <= bet_curvature,
        ),
        added=added,
        by=apart,
    )
