"""Theorem E.1, and the proof that the paper omits: that of Theorem 4.1, with the sharper form of Lemma B.3."""

from collections.abc import Iterator

from sympy import Abs, And, Basic, E, Expr, Integer, Integral, Max, Ne, Rational, exp, sqrt
from sympy import log as ln

from verify.model.claim import Claim, aside, ours, result, sharpening
from verify.model.reasons import Cases, Cite, Integrated, Reason, Slope, Summed
from verify.model.symbols import Local, ville

from .constants import (
    bernstein_linear,
    bernstein_variance,
    envelope_scale,
    oj_branch_ratio,
    oj_density_factor,
    oj_drift_factor,
    oj_edge_offset,
    oj_far_factor,
    oj_inner_offset,
    prior_scale,
)
from .explicit import as_printed, growth, mended, shift, shifted
from .families import ville_checks
from .lemmas_b1_b2 import half_regret, window_regret
from .lemmas_b3_b4 import best_bet
from .lemmas_b5_b6 import near_mass, near_zero
from .notation import (
    R_oj_restricted,
    S,
    V,
    W,
    lam,
    lam_star_oj,
    lnW_oj,
    lnW_star_oj,
    n,
    on_boundary_oj,
    pi_oj,
    rho,
    x,
    y,
    z,
)
from .section_3 import cover
from .section_4 import cases_of, four_branches
from .shorthand import (
    HALF,
    LARGE_DRIFT,
    LEVEL,
    LL,
    RATIO,
    RESTRICTED,
    SMALL_DRIFT,
    SPREAD,
    envelope,
    envelope_rises,
    lnln,
    lnlnln,
)


def oj_constants(level: Expr) -> tuple[Expr, Expr, Expr]:
    """The constant of the mended Ville-event bound with small, moderate and large drift."""
    prior_cost, G = ln(oj_density_factor / LL), shift(Integer(1))
    return (
        oj_inner_offset + prior_cost + G,
        level / 3 + Rational(4, 3) * (ln(oj_drift_factor * sqrt(E)) + prior_cost + G),
        level - 2 * ln(pi_oj(1) / oj_far_factor),
    )


def oj_bound(level: Expr) -> Expr:
    return Local("K_oj", r"K^{\mathrm{OJ}}", "", Max(*oj_constants(level))) + growth()


@result("E.1", "Theorem E.1", "The Orabona-Jun mixture's regret against [-1, 1], in four branches")
def theorem_e1() -> Iterator[Claim]:
    R, size = R_oj_restricted, Abs(lam_star_oj)
    u, v = envelope_scale * sqrt(1 + V), envelope_scale * (1 + sqrt(V))
    prior_cost, score = ln(oj_density_factor / LL), Abs(S) / sqrt(SPREAD)
    given = {
        1: [SMALL_DRIFT, RESTRICTED.inside],
        2: [SMALL_DRIFT, on_boundary_oj],
        3: [LARGE_DRIFT, Abs(S) <= V / oj_branch_ratio],
        4: [LARGE_DRIFT, V / oj_branch_ratio < Abs(S)],
    }
    bound = {
        1: oj_inner_offset + prior_cost + envelope(u),
        2: oj_edge_offset + ln(1 / pi_oj(1)),
        3: ln(oj_drift_factor * sqrt(E)) + prior_cost + lnln(v) + ln(score) + 2 * lnlnln(v),
        4: HALF * lnW_star_oj - ln(pi_oj(1) / oj_far_factor),
    }
    moved: list[Reason] = [Abs(S) > 0, "moved"]
    by: dict[int, list[Reason]] = {
        1: ["inner", "not-small"],
        2: ["edge", "half"],
        3: [
            *moved,
            "moderate",
            "rounding",
            1 / sqrt(V) <= RATIO,
            size >= 1 / (1 + sqrt(V)),
            size * sqrt(V) / (1 - size) <= RATIO / (1 - 2 / oj_branch_ratio) * sqrt(V),
            ln(size * sqrt(V) / (1 - size)) <= ln(oj_density_factor / 2 * oj_drift_factor * score),
            envelope_rises(prior_scale / size, v),
        ],
        4: [
            RESTRICTED.sign,
            *moved,
            "half",
            Cases(on_boundary_oj),
            "bet-below",
            size >= 1 / (1 + oj_branch_ratio),
            Cite("oj-prior/least", {lam: lam_star_oj}),
            ln(pi_oj(lam_star_oj)) >= ln(pi_oj(1)),
            ln(size) >= ln(1 / oj_far_factor),
        ],
    }
    yield from four_branches(R, given, bound, by)
    yield as_printed(R, lnW_oj, "oj-prior/below-best")
    constants, target = oj_constants(LEVEL), exp(E) + V
    inner = [sqrt(1 + V) >= 1, *shifted(u, Integer(1), target), lnln(target) >= 1]
    by_branch = [*cases_of(given), Cases(V > 0), "branch-1", "branch-2", "branch-4", "explicit", *inner]
    yield mended(R <= oj_bound(LEVEL), lnW_oj, by_branch)
    yield from ville_checks(lnW_oj)
    area = Integral(W(lam), (lam, -1, 1))
    yield sharpening(
        "logarithmic",
        "Against [-1, 1] the regret is at most of order ln n on every path",
        R <= ln(1 + n) - ln(2 * pi_oj(1)),
        by=[
            "cover",
            Integrated("weighted", over=(lam, -1, 1)),
            ln(exp(lnW_oj)) >= ln(pi_oj(1) * area),
            ln(area) >= ln(exp(lnW_star_oj) * 2 / (n + 1)),
        ],
    )

    yield from ours(half_regret(RESTRICTED, "half"), without=["similarly"])
    yield from ours(window_regret(RESTRICTED, "near"), without=["window", "closer", "taylor"])
    yield from ours(best_bet(RESTRICTED))
    width = Local("rho_n", r"\rho_n", "", 1 / (2 * sqrt(1 + V)))
    yield from ours(
        near_zero(RESTRICTED, width, Integer(1), Rational(1, 4), Integer(4), envelope_scale), ["favourable"]
    )
    yield near_mass(RESTRICTED, width, Rational(1, 4))
    yield from branch_proofs(given)
    yield from cover(RESTRICTED)
    yield aside(
        "weighted",
        "The prior is least at the ends",
        W(lam) * pi_oj(lam) >= pi_oj(1) * W(lam),
        [lam > -1, lam < 1, Ne(lam, 0)],
        by=["oj-prior/least"],
    )

    event, title = [ville(lnW_oj), n >= 1], "The mended bound in branch"
    small, moderate, _ = (R <= constant + growth() for constant in constants)
    yield aside(
        "explicit-3",
        f"{title} 3",
        moderate,
        [*event, *given[3], V > 0],
        by=[*moved, "branch-3", "B.9/quadratic", Cite("B.8/parabola", {x: score}), *shifted(v, Integer(1), target)],
    )
    yield aside(
        "explicit-0",
        "The mended bound while V = 0",
        small,
        [*event, V <= 0],
        by=[RESTRICTED.signs, "rule/idle-oj", "not-small", *inner],
    )


def branch_proofs(given: dict[int, list[Basic]]) -> Iterator[Claim]:
    best, size, curve = lam_star_oj, Abs(lam_star_oj), 1 - ln(2)
    yield aside(
        "inner",
        "Branch 1: the best log-wealth is bounded",
        lnW_star_oj <= 4,
        given[1],
        by=[
            RESTRICTED.sign,
            Summed("B.5/tangent", {x: best * y}),
            "bet-above",
            size * Abs(S) <= 2 * S**2 / V,
            2 * S**2 / V <= 4,
            lnW_star_oj <= size * Abs(S),
        ],
    )
    yield aside(
        "curve",
        "The logarithm is below the parabola through its value at 2",
        ln(1 + z) <= z - curve * z**2,
        [z > -1, z <= 1],
        by=[Cases(1 + z <= 1 / (2 * curve), then=[Slope(z, 0)], otherwise=[1 / (2 * curve) > 1, z > 0, Slope(z, 1)])],
    )
    yield aside(
        "edge",
        "Branch 2: the best log-wealth is bounded",
        lnW_star_oj <= 1 / (2 * curve),
        given[2],
        by=[
            Summed("curve", {z: -best * y}),
            (1 - curve * Abs(S)) ** 2 >= 0,
            curve**2 * (2 * V - S**2) >= 0,
            lnW_star_oj <= Abs(S) - curve * V,
            Abs(S) - curve * V <= 1 / (2 * curve),
        ],
    )
    moderate = [*given[3], V > 0]
    yield aside(
        "moderate-bet",
        "Branch 3: the best bet is small and not too small",
        And(size < 1, size / (1 - size) <= RATIO / (1 - 2 / oj_branch_ratio), RATIO <= size / (1 - size)),
        moderate,
        by=["bet-above", size <= 1 / (oj_branch_ratio - 1), "bet-below"],
    )
    width = (1 - size) / sqrt(V)
    yield aside(
        "moderate-window",
        "Branch 3: Lemma B.2",
        R_oj_restricted <= HALF + ln(size * sqrt(V) / (1 - size)) + ln(2 / LL) + envelope(prior_scale / size),
        moderate,
        by=[RESTRICTED.sign, "moved", "moderate-bet", 1 / sqrt(V) <= size / (1 - size), Cite("near", {rho: width})],
    )
    allowed = oj_density_factor / 2 * oj_drift_factor * (1 - 2 / oj_branch_ratio)
    yield aside(
        "rounding", "Branch 3: the constant", sqrt(bernstein_linear / oj_branch_ratio + bernstein_variance) <= allowed
    )
