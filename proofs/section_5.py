"""KL_inf, the growth rates of Section 5, and Remark 2.

A law Q enters through its empirical form: KL_inf(Q, m0) is ln W*/n, and Var(Q) + (m - m0)^2 is V/n.
"""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Abs, And, Eq, Expr, Integral, Limit, Min, Ne, Piecewise, exp, oo, sqrt
from sympy import log as ln

from verify.model.claim import Claim, Family, Part, aside, repair, result, sharpening, step
from verify.model.reasons import Cases, Cite, Integrated
from verify.model.symbols import Local, Name

from .constants import branch_ratio, uniform_offset
from .families import LENGTHS
from .lemmas_b8_b10 import far_cost
from .notation import (
    KL_inf,
    R_robbins,
    R_uniform,
    S,
    V,
    W,
    beta_u,
    delta,
    hi,
    lam,
    lam_star,
    lam_star_oj,
    lnW_robbins,
    lnW_star,
    lnW_star_oj,
    lnW_uniform,
    lo,
    m0,
    n,
    p,
    pi_robbins,
    q,
    t,
    total,
    x,
    y,
    z,
)
from .section_4 import bounds, branches, limit
from .shorthand import FULL, HALF, RATIO, lnln, tangent


def least_density() -> Name:
    return Local("c", "c", "", Min(pi_robbins(lo), pi_robbins(hi)))


def robbins_worst_case() -> Expr:
    return ln(1 + n) + uniform_offset - ln(least_density() * m0 * (1 - m0))


def duality() -> Iterator[Claim]:
    """Equation (2). The law P* gives an observation the mass 1/(n factor), and what is left to 0 or 1."""
    factor, some = 1 - lam_star * y, [n >= 1]
    left = 1 - total(1 / factor) / n
    end = Piecewise((1 - m0, lam_star >= 0), (-m0, True))
    yield Claim(
        "dual-weak",
        "No law with mean m0 is closer to Q than the dual form, atom by atom",
        q * ln(q / p) >= q * ln(z) + q - p * z,
        [p > 0, q > 0, z > 0],
        by=[tangent(p * z / q)],
        note="Q has mass q where P has mass p, and z is 1 - lambda(x - m0) there. "
        "Over the atoms, q - pz sums to at least 0.",
    )
    optimal = [
        FULL.signs,
        Cases(FULL.on_boundary),
        Eq(total(1 / factor), n + lam_star * total(y / factor)),
        Cite("rule/first-order-robbins", {lam: 0}),
        "B.2/stationary",
    ]
    yield Claim(
        "dual-law", "The law P* that the best bet defines has mass at most 1 on the path", left >= 0, some, by=optimal
    )
    yield Claim(
        "dual-mean",
        "With the rest at an end of [0, 1], P* has mean m0",
        Eq(total(y / factor) / n + left * end, 0),
        some,
        by=optimal,
    )
    yield Claim("dual-attained", "KL(Q, P*) is the dual form", Eq(total(ln(1 / (1 / factor))) / n, KL_inf), some, by=())
    yield Claim(
        "dual-null",
        "KL_inf is 0 when the mean is m0",
        Eq(KL_inf, 0),
        [*some, Eq(S, 0)],
        by=["B.5/linear", Cite("rule/optimal-robbins", {lam: 0})],
    )


@result(
    "section-5",
    "Section 5",
    "The growth rates, and KL_inf from Section 2.1",
    prose=True,
    part=Part(
        "the bounds at each n, for a path's empirical law",
        "the almost-sure limits, which need the strong law and the continuity of KL_inf",
    ),
)
def section_5() -> Iterator[Claim]:
    yield from (replace(claim, supplied=claim.id != "dual-null") for claim in duality())
    some, price = [n >= 1], ln(1 + n) + uniform_offset
    yield Claim(
        "moments",
        "V/n is the variance plus the squared bias",
        Eq(V / n, total((y - S / n) ** 2) / n + (S / n) ** 2),
        some,
        by=(),
    )
    uniform, robbins = lnW_uniform / n >= KL_inf - price / n, lnW_robbins / n >= KL_inf - robbins_worst_case() / n
    yield Claim("growth-uniform", "The uniform mixture grows at the rate KL_inf", uniform, some, by=["3.1/regret"])
    yield Claim(
        "growth-normalised",
        "Its self-normalised rate, equation (8)",
        lnW_uniform / V >= n / V * KL_inf - price / V,
        some,
        [V > 0],
        by=["3.1/regret"],
    )
    far = [*some, *branches()[4]]
    half = lnW_robbins / n >= HALF * KL_inf - far_cost(beta_u) / n
    yield Claim("growth-half", "Theorem 4.1 gives the Robbins mixture half that rate", half, far, by=["4.1/branch-4"])
    yield Claim("growth-robbins", "Remark 2 gives it the whole rate", robbins, some, by=["remark-2/regret"])
    yield Claim(
        "remainder",
        "What these bounds subtract tends to 0",
        Eq(Limit((ln(1 + x) + p) / x, x, oo), 0),
        [p > 0],
        by=(),
        supplied=True,
        note="Here x stands for n, and p for any constant.",
    )
    for k in (1, 2, 3):
        title = f"In branch {k} the regret over V tends to 0"
        yield limit(f"sublinear-{k}", title, bounds()[k] / V, delta * x, 0, f"4.1/branch-{k}")
    moved = [Abs(S) > 0, "B.3/moved", "4.1/branch-4"]
    over_V = R_robbins / V <= HALF * (lnW_star / V) + far_cost(beta_u) / V
    yield Claim("sublinear-4", "In branch 4 the regret over V is at most half the best rate", over_V, far, by=moved)
    half = lnW_robbins / V >= n * KL_inf / V - n * KL_inf / (2 * V) - far_cost(beta_u) / V
    yield Claim("growth-half-normalised", "Theorem 4.1 gives half the self-normalised rate", half, far, by=moved)
    yield Claim(
        "vacuous",
        "Away from the null, |S|/sqrt(V) diverges",
        Eq(Limit(delta * x / sqrt(p * x), x, oo), oo),
        [delta > 0, p > 0],
        by=(),
        note="Here x stands for n, delta for |m - m0| and p for V/n.",
    )
    threshold = Min(m0 / branch_ratio, (1 - m0) / branch_ratio)
    yield Claim("point-mass", "The point mass at 1 meets the condition", threshold < Abs(1 - m0) / (1 - m0) ** 2, by=())

    yield Claim(
        "no-path",
        "The uniform mixture has regret of order ln ln n on no path",
        Eq(Limit(R_uniform / lnln(n), n, oo), oo),
        on=Family(HALF, [(HALF, t)], LENGTHS, towards=oo),
        note='This is in Section 5.1. We read "any path" literally. '
        "The witness is not among the laws with m other than m0 that the section otherwise assumes.",
    )
    yield repair(
        "no-path",
        "The uniform mixture's regret is at least of order ln V",
        R_uniform >= HALF * ln(V) - 1,
        [V > 0],
        by=["least-regret/gaussian", ln(beta_u) <= 0],
    )

    yield Claim(
        "suboptimal",
        "The Orabona-Jun mixture's growth is suboptimal under the condition of Section 5.1",
        lnW_star_oj / n < KL_inf,
        [*some, threshold < RATIO],
        [V > 0],
        note="This is in Section 5.2. That mixture grows at the rate of the best bet in [-1, 1].",
    )
    yield repair(
        "suboptimal",
        "The Orabona-Jun growth is suboptimal when |lambda*| > 1",
        lnW_star_oj / n < KL_inf,
        [*some, Abs(lam_star) > 1],
        by=[
            "rule/idle-robbins",
            Cite("least-regret/parabola", {lam: lam_star_oj}),
            Cases(lam_star > 0),
            V * (lam_star_oj - lam_star) ** 2 > 0,
        ],
    )
    yield Claim(
        "optimal",
        "The Orabona-Jun growth is optimal when |lambda*| <= 1",
        Eq(lnW_star_oj / n, KL_inf),
        [*some, Abs(lam_star) <= 1],
        kind="repair",
        mends=["suboptimal"],
        by=["B.9/restricted", Cite("rule/optimal-oj", {lam: lam_star})],
    )


@result("remark-2", "Remark 2", "The modified Robbins mixture's regret is at most of order ln n", prose=True)
def remark_2() -> Iterator[Claim]:
    c, area = least_density(), Integral(W(lam), (lam, lo, hi))
    ends, scaled = [Cases(m0 <= HALF)], ["wealth", ln(exp(lnW_robbins)) >= ln(c * area)]
    yield Claim(
        "regret",
        "The regret bound",
        R_robbins <= robbins_worst_case(),
        by=["uniform-mixture/unit-wealth", "3.1/regret", *scaled],
    )
    yield sharpening(
        "sharper",
        "The bound with equation (3) mended",
        R_robbins <= ln(1 + n) - ln(c / (m0 * (1 - m0))),
        by=["3.1/no-offset", *scaled],
    )
    yield step("constant", "The constant is between 0 and 1", And(c > 0, c < 1), by=ends)
    within = [lo <= lam, lam <= hi]
    yield step(
        "least",
        "The prior is least at an end",
        pi_robbins(lam) >= c,
        within,
        added=[Ne(lam, 0)],
        by=["robbins-prior/least", pi_robbins(hi) >= c],
    )
    yield aside(
        "weighted",
        "The same, times the wealth",
        W(lam) * pi_robbins(lam) >= c * W(lam),
        [lo < lam, lam < hi, Ne(lam, 0)],
        by=["least"],
    )
    yield step(
        "wealth",
        "The mixture is at least a scaled uniform one",
        exp(lnW_robbins) >= c * area,
        by=[Integrated("weighted", over=(lam, lo, hi))],
    )
