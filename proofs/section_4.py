"""Theorems 4.1 and 4.2: the modified Robbins mixture."""

from collections.abc import Iterator

from sympy import Abs, And, Basic, E, Eq, Expr, Limit, Max, Or, Rational, exp, oo, sqrt
from sympy import log as ln

from verify.model.claim import Claim, Part, aside, result, step
from verify.model.reasons import Cases, Cite, Reason
from verify.model.symbols import Local, substitute, ville

from .constants import (
    bernstein_linear,
    bernstein_variance,
    bet_shrinkage,
    branch_ratio,
    density_factor,
    drift_factor,
    drift_offset,
    envelope_scale,
    peak_factor,
    window_factor,
    window_offset,
)
from .explicit import as_printed, growth, mended, shift, shift_lemma, shifted
from .families import ville_checks
from .lemma_b7 import drift_cost, drift_scale
from .lemmas_b5_b6 import end_weight, scale_is_large, small_drift_bound, widening
from .lemmas_b8_b10 import far_cost
from .notation import (
    R_robbins,
    S,
    V,
    a,
    alpha_n,
    b,
    beta_l,
    beta_u,
    delta,
    lnW_robbins,
    lnW_star,
    n,
    on_boundary,
    p,
    q,
    x,
)
from .sharper import drift_bound, in_the_limit, on_event, path_wise, robbins_gain
from .shorthand import (
    FULL,
    HALF,
    LARGE_DRIFT,
    LEVEL,
    LL,
    RATIO,
    SMALL_DRIFT,
    SPREAD,
    envelope_rises,
    lacks_variance,
    lnln,
    lnlnln,
    moderate_drift,
    tangent,
)


def branches() -> dict[int, list[Basic]]:
    return {
        1: [SMALL_DRIFT, FULL.inside],
        2: [SMALL_DRIFT, on_boundary],
        3: moderate_drift(),
        4: [LARGE_DRIFT, beta_l / branch_ratio * V < Abs(S)],
    }


def bounds() -> dict[int, Expr]:
    u = drift_scale(beta_l)
    return {
        1: small_drift_bound(beta_l),
        2: 1 / beta_l**2 - ln(end_weight()),
        3: drift_offset + ln(density_factor / LL) + lnln(u) + ln(drift_cost()) + 2 * lnlnln(u),
        4: HALF * lnW_star + far_cost(beta_u),
    }


def four_branches(
    regret: Expr, given: dict[int, list[Basic]], bound: dict[int, Expr], by: dict[int, list[Reason]]
) -> Iterator[Claim]:
    """The form that Theorems 4.1 and E.1 share."""
    titles = ("small drift, best bet inside", "small drift, best bet at an end", "moderate drift", "large drift")
    for k, title in enumerate(titles, 1):
        branch = Claim(f"branch-{k}", f"Branch {k}: {title}", regret <= bound[k], [n >= 1, *given[k]], by=by[k])
        yield from lacks_variance(branch) if k == 3 else [branch]
    every = Or(*(And(*conditions) for conditions in given.values()))
    yield Claim("exhaustive", "The branches cover every case", every, by=cases_of(given))


def cases_of(given: dict[int, list[Basic]]) -> list[Reason]:
    return [Cases(SMALL_DRIFT, then=[Cases(given[2][1])], otherwise=[Cases(given[3][1])])]


@result("4.1", "Theorem 4.1", "The modified Robbins mixture's regret, in four branches")
def theorem_4_1() -> Iterator[Claim]:
    given, bound = branches(), bounds()
    widen = envelope_rises(drift_scale(alpha_n), drift_scale(beta_l))
    reach = [bet_shrinkage * share + branch_ratio / beta_l for share in (alpha_n, beta_u)]
    by: dict[int, list[Reason]] = {
        1: [*scale_is_large(alpha_n), *scale_is_large(beta_l), "B.5/regret", "B.5/uniformly"],
        2: ["B.6/regret", "B.6/uniformly"],
        3: ["B.7/setting", "B.7/regret", widen],
        4: ["B.10/regret", ln(reach[0]) <= ln(reach[1])],
    }
    yield from four_branches(R_robbins, given, bound, by)
    yield as_printed(R_robbins, lnW_robbins, "robbins-prior/below-best")

    G, target = shift(beta_l), exp(E) + V
    small = peak_factor / beta_l**2 + window_offset + ln(window_factor / LL) + G
    moderate = LEVEL / 3 + Rational(4, 3) * (drift_offset + ln(drift_factor) + ln(density_factor / LL) + G)
    large = LEVEL + 2 * far_cost(beta_u)
    K = Local("K_alpha", r"K_\alpha", "", Max(small, moderate, large))
    ordered = [part + growth() <= K + growth() for part in (small, moderate, large)]
    inner = [
        *scale_is_large(beta_l),
        sqrt(1 + V) >= 1,
        sqrt(1 + V) <= sqrt(2 * target),
        *shifted(envelope_scale * beta_u / beta_l * sqrt(1 + V), beta_l, target),
        lnln(target) >= 1,
    ]
    large_drift = Cases(given[3][1], then=[Cases(V > 0), "explicit"], otherwise=["B.10/ville", by[4][1], *inner])
    small_drift = [Cases(on_boundary), "branch-1", "branch-2", *inner, 1 / beta_l**2 >= 4]
    yield mended(R_robbins <= K + growth(), lnW_robbins, [Cases(SMALL_DRIFT, small_drift, [large_drift]), *ordered])
    yield from ville_checks(lnW_robbins)

    yield from shift_lemma()
    event, title = [ville(lnW_robbins), n >= 1], "The mended bound in branch"
    yield aside(
        "explicit-3",
        f"{title} 3",
        R_robbins <= moderate + growth(),
        [*event, *given[3], V > 0],
        by=["B.8/ville", 1 + sqrt(V) <= sqrt(2 * target), *shifted(drift_scale(alpha_n), beta_l, target)],
    )
    yield aside(
        "explicit-0",
        "The mended bound while V = 0",
        R_robbins <= small + growth(),
        [*event, V <= 0],
        by=[FULL.signs, "rule/idle-robbins", *widening(), *inner, "B.5/not-small"],
    )


def limit(name: str, title: str, expr: Expr, drift: Expr, value: Expr, *by: str) -> Claim:
    """The limit of a formula as V grows, with |S| = `drift`."""
    along = substitute(expr, {S: drift, V: x, beta_l: p, beta_u: q})
    positive = [variable > 0 for variable in (delta, p, q) if along.has(variable)]
    note = "Here x stands for V, p for beta_l and q for beta_u."
    return step(name, title, Eq(Limit(along, x, oo), value), positive, by=by, note=note)


@result(
    "4.2",
    "Theorem 4.2",
    "The wealth witnesses the strong law and the iterated logarithm",
    part=Part(
        "its three path-wise conclusions, each as a bound at every n and the limit of that bound",
        "that their event has measure one",
    ),
)
def theorem_4_2() -> Iterator[Claim]:
    given, bound = branches(), bounds()
    per_variance = bernstein_linear * RATIO + bernstein_variance
    u, v = envelope_scale * beta_u / beta_l * sqrt(1 + V), drift_scale(beta_l)
    quadratic, score = S**2 / V / per_variance, Abs(S) / sqrt(V) / sqrt(per_variance)

    def far(first: Expr) -> Expr:
        return first - ln(density_factor) - LL - ln(LL) - 2 * ln(bet_shrinkage * beta_u + branch_ratio / beta_l)

    lower = {
        1: quadratic - ln(window_factor / LL) - lnln(u) - peak_factor / beta_l**2 - window_offset - 2 * lnlnln(u),
        2: quadratic - 1 / beta_l**2 + ln(end_weight()),
        3: (score - HALF) ** 2 - ln(drift_factor) - Rational(1, 4) - ln(density_factor / LL) - lnln(v) - 2 * lnlnln(v),
        4: far(V / 2 * (S**2 / V**2 / per_variance)),
    }
    linear = far(
        V / 2 * (beta_l**2 / (branch_ratio**2 * (bernstein_linear * beta_l / branch_ratio + bernstein_variance)))
    )
    upper = ln(density_factor / LL) + lnln(v) + drift_cost() + 2 * lnlnln(v)
    boundary = sqrt(2 * x * lnln(x))

    drift, shares = drift_bound(robbins_gain()), [p > 0, q > 0]
    for name, title, ratio, value, by in (
        ("regret", "The regret is at most ln ln V (1 + o(1))", on_event(FULL, LEVEL) / lnln(V), 1, "sharper/ville"),
        ("strong-law", "|S|/V tends to 0", drift / V, 0, "sharper-drift/lil"),
        (
            "iterated-logarithm",
            "|S|/sqrt(2 V ln ln V) has upper limit at most 1",
            drift / sqrt(2 * V * lnln(V)),
            1,
            "sharper-drift/lil",
        ),
    ):
        states = in_the_limit(ratio, V, value)
        yield Claim(
            name,
            title,
            states,
            shares[: 1 + states.has(q)],
            by=[by],
            note=path_wise(by, "V, p for beta_l and q for beta_u"),
        )

    yield limit("far", "In branch 4 the lower bound on the log-wealth diverges", linear, x, oo, "linear")
    yield limit(
        "slln",
        "In branch 3 the lower bound diverges if |S|/V stays at any delta > 0",
        lower[3],
        delta * x,
        oo,
        "lower-3",
    )
    yield limit(
        "lil",
        "In branch 3 the lower bound diverges at every factor above 1 of the iterated-logarithm boundary",
        lower[3],
        (1 + delta) * boundary,
        oo,
        "lower-3",
    )
    yield limit(
        "rate-1", "In branch 1 the regret bound is ln ln V (1 + o(1))", bound[1] / lnln(V), x, 1, "4.1/branch-1"
    )
    yield limit("rate-2", "In branch 2 the regret bound is o(ln ln V)", bound[2] / lnln(V), x, 0, "4.1/branch-2")
    yield limit(
        "rate-3",
        "In branch 3 the regret bound is ln ln V (1 + o(1)), at any multiple of the boundary",
        upper / lnln(V),
        delta * boundary,
        1,
        "upper-3",
    )

    yield step("tangent", "The logarithm is below its tangent", ln(x) <= x - 1, [x > 0], by=())
    lemma = [Abs(S) >= 0, "B.9/restricted", "B.9/quadratic"]
    reasons: dict[int, list[Reason]] = {
        1: scale_is_large(beta_l),
        2: [],
        3: ["B.7/setting", tangent(score), Eq((score - HALF) ** 2, S**2 / SPREAD - score + Rational(1, 4))],
        4: [Abs(S) > 0, "B.3/moved"],
    }
    for k in given:
        yield step(
            f"lower-{k}",
            f"The lower bound on the log-wealth in branch {k}",
            lnW_robbins >= lower[k],
            [n >= 1, *given[k]],
            added=[V > 0] if k == 3 else [],
            by=[*reasons[k], *lemma, f"4.1/branch-{k}"],
        )
    rising = [ratio**2 / (bernstein_linear * ratio + bernstein_variance) for ratio in (a, b)]
    yield step("rising", "The first term rises with |S|/V", rising[0] <= rising[1], [a >= 0, a <= b])
    yield step(
        "linear",
        "In branch 4 the log-wealth is linear in V",
        lnW_robbins >= linear,
        [n >= 1, *given[4]],
        by=[*reasons[4], "lower-4", Cite("rising", {a: beta_l / branch_ratio, b: RATIO})],
    )
    yield step(
        "upper-3",
        "The regret in branch 3, without its logarithm",
        R_robbins <= upper,
        [n >= 1, *given[3]],
        added=[V > 0],
        by=["B.7/setting", "4.1/branch-3", tangent(drift_cost())],
        note="Branches 1 and 2 of this display repeat those of Theorem 4.1.",
    )
