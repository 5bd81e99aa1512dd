"""Lemmas B.5 and B.6: the regret when the drift is small."""

from collections.abc import Iterator

from sympy import Abs, And, Eq, Expr, Integral, Ne, Piecewise, exp, sqrt
from sympy import log as ln

from verify.model.claim import Claim, aside, chain, repair, result, sharpening, step
from verify.model.reasons import Antiderivative, Cases, Cite, Integrated, Opaque, Reason, Slope, Summed
from verify.model.symbols import Local, Name

from .constants import (
    density_factor,
    drift_threshold,
    envelope_scale,
    peak_factor,
    prior_scale,
    window_factor,
    window_offset,
)
from .notation import (
    R_robbins,
    S,
    V,
    W,
    a,
    alpha_n,
    b,
    beta_l,
    beta_u,
    f,
    lam,
    lam1,
    lam2,
    lam_star,
    lnW_robbins,
    lnW_star,
    m0,
    on_boundary,
    pi_robbins,
    total,
    x,
    y,
)
from .shorthand import FULL, HALF, LL, RATIO, SMALL_DRIFT, Game, L, envelope, envelope_rises, lnln, lnlnln


def near_zero(g: Game, rho: Name, reach: Expr, cost: Expr, factor: Expr, scale: Expr) -> Iterator[Claim]:
    """Step 2 of Lemma B.5, true of every path. |X - m0| <= `reach`, and bets near 0 lose at most `cost`."""
    start = Local("J_lo", r"\min J_n", "", Piecewise((rho / 2, S <= 0), (-rho, True)))
    end = Local("J_hi", r"\max J_n", "", Piecewise((rho, S <= 0), (-(rho / 2), True)))
    side = [Opaque(rho), Cases(S <= 0), "narrow"]
    agree = [*side, g.signs, g.lemma(3, "opposed"), *g.ends, g.rule("idle"), g.lemma(3, "bet-above")]
    small = [-lam * S >= 0, Abs(lam) <= rho]
    yield aside("narrow", "The window is inside the interval", rho <= 1, by=())
    by_bet = Piecewise((rho / 2, g.best >= 0), (-rho, True))
    yield step("sides", "The two descriptions of the window agree", Eq(start, by_bet), by=agree)
    yield step(
        "favourable", "Bets in the window are small and oppose S", And(*small), [start <= lam, lam <= end], by=side
    )
    yield from chain(
        "stake",
        small,
        Abs(lam * y),
        ("<=", rho * reach, "The largest stake"),
        ("<=", HALF, "The largest stake is at most 1/2"),
        by=[Abs(y) <= reach],
    )
    yield step(
        "round",
        "One round's log-wealth",
        ln(1 - lam * y) >= -lam * y - lam**2 * y**2,
        small,
        by=[Opaque(rho), "stake", Cite("B.5/logarithm", {x: lam * y})],
    )
    yield from chain(
        "floor",
        small,
        f(lam),
        (">=", -lam * S - lam**2 * V, "Summed over the path", Summed("round")),
        (">=", -(lam**2) * V, "The bet opposes S"),
        (">=", -(rho**2) * V, "The bet is small"),
        (">=", -(1 / (4 * reach**2)), "The choice of rho"),
        (">=", -cost, "A constant"),
        by=[Opaque(rho), "stake", "round"],
    )
    kept = exp(-cost)
    yield aside(
        "solvent",
        "The wealth of a small bet that opposes S",
        W(lam) * g.pi(lam) >= kept * g.pi(lam),
        [*small, Ne(lam, 0)],
        by=["narrow", "stake", "floor", f(lam) >= -cost],
    )
    outer = Piecewise((g.pi(rho), S <= 0), (g.pi(-rho), True))
    radial = [
        Cite(g.prior("radial-positive"), {lam1: lam, lam2: rho}),
        Cite(g.prior("radial-negative"), {lam1: lam, lam2: -rho}),
    ]
    yield aside(
        "outer", "The prior across the window", g.pi(lam) >= outer, [start < lam, lam < end], by=[*side, *radial]
    )
    u = prior_scale / (g.alpha * rho)
    least = kept * LL / (factor * ln(u) * lnln(u) ** 2)
    yield from chain(
        "origin",
        [],
        exp(g.lnW),
        (">=", g.mixed(start, end), "Part of the integral", Cite(g.rule("part"), {a: start, b: end})),
        (
            ">=",
            kept * Integral(g.pi(lam), (lam, start, end)),
            "The wealth across the window",
            Integrated("solvent", over=(lam, start, end)),
        ),
        (">=", kept * (rho / 2) * outer, "Radial monotonicity", Integrated("outer", over=(lam, start, end))),
        (">=", least, "The prior's formula", "sides", g.sign),
        by=side,
    )
    v = scale * sqrt(1 + V)
    yield step(
        "not-small",
        "The mixture's log-wealth is not too small",
        g.lnW >= -cost + ln(LL / factor) - lnln(v) - 2 * lnlnln(v),
        by=[*side, "origin", ln(exp(g.lnW)) >= ln(least), ln(reach) >= ln(g.alpha), envelope_rises(u, v)],
    )


def near_mass(g: Game, rho: Name, cost: Expr) -> Claim:
    """The whole of the prior's mass within rho of 0, in place of a rectangle under it."""
    left, right = (
        [Cite(g.rule("part"), {a: start, b: end}), Integrated("solvent", over=(lam, start, end))]
        for start, end in ((-rho, 0), (0, rho))
    )
    return aside(
        "mass",
        "The mixture keeps the prior's mass near 0",
        exp(g.lnW) >= exp(-cost) * LL / (2 * lnln(prior_scale / (g.alpha * rho))),
        by=[Antiderivative(g.pi.prior), g.sign, "narrow", "sides", Cases(S > 0, left, right)],
    )


def scale_is_large(share: Expr) -> list[Reason]:
    """Why the iterated logarithms in that bound have a value."""
    return [ln(1 + V) >= 0, ln(beta_u) >= ln(share)]


def small_drift_bound(share: Expr) -> Expr:
    """Lemma B.5's bound, with `share` for alpha_n."""
    u = envelope_scale * beta_u / share * sqrt(1 + V)
    return peak_factor / share**2 + window_offset + ln(window_factor / LL) + envelope(u)


def widening() -> list[Reason]:
    """Why that bound is no smaller with beta_l for alpha_n."""
    scales = (envelope_scale * beta_u / share * sqrt(1 + V) for share in (alpha_n, beta_l))
    peaks = peak_factor / alpha_n**2 <= peak_factor / beta_l**2
    return [*scale_is_large(alpha_n), *scale_is_large(beta_l), sqrt(1 + V) >= 1, peaks, envelope_rises(*scales)]


@result("B.5", "Lemma B.5", "Regret with small drift and an interior best bet")
def lemma_b5() -> Iterator[Claim]:
    given, size = [SMALL_DRIFT, FULL.inside], Abs(lam_star)
    yield Claim(
        "regret",
        "The regret bound",
        R_robbins <= small_drift_bound(alpha_n),
        given,
        by=[*scale_is_large(alpha_n), "best", "not-small"],
    )
    yield Claim(
        "uniformly",
        "The bound with beta_l for alpha_n is no smaller",
        small_drift_bound(alpha_n) <= small_drift_bound(beta_l),
        given,
        by=widening(),
    )

    yield step("tangent", "The logarithm is below its tangent", ln(1 - x) <= -x, [x < 1], by=())
    yield step("largest", "The largest factor", 1 + FULL.far <= 1 / alpha_n, by=[FULL.sign])
    yield from chain(
        "best",
        given,
        lnW_star,
        ("==", total(ln(1 - lam_star * y)), "Step 1: the best log-wealth"),
        ("<=", -lam_star * S, "The tangent, summed", Summed("tangent", {x: lam_star * y})),
        ("==", size * Abs(S), "The signs are opposite", FULL.signs, Cases(S >= 0), "B.3/sign"),
        ("<=", RATIO * (1 + FULL.far) ** 2 * Abs(S), "Lemma B.3", "B.3/upper"),
        ("<=", S**2 / (alpha_n**2 * V), "The largest factor", "largest"),
        ("==", peak_factor / alpha_n**2, "S^2/V equals 2 in the last line of Step 1"),
    )
    yield repair(
        "best-6", "The last line of Step 1, as an inequality", S**2 / (alpha_n**2 * V) < peak_factor / alpha_n**2, given
    )

    rho = Local("rho_n", r"\rho_n", "", 1 / (2 * beta_u * sqrt(1 + V)))
    yield step(
        "logarithm", "The logarithm is above a parabola", ln(1 - x) >= -x - x**2, [Abs(x) <= HALF], by=[Slope(x, 0)]
    )
    yield step("reciprocal", "The window's width", Eq(1 / (alpha_n * rho), 2 * beta_u / alpha_n * sqrt(1 + V)))
    yield from near_zero(FULL, rho, beta_u, window_offset, window_factor, envelope_scale * beta_u / alpha_n)

    u = prior_scale / (alpha_n * rho)
    mass = exp(-window_offset) * LL / (2 * lnln(u))
    yield near_mass(FULL, rho, window_offset)
    yield aside(
        "linear",
        "The best log-wealth is at most |lambda*| |S|",
        lnW_star <= size * Abs(S),
        by=[FULL.sign, Summed("tangent", {x: lam_star * y})],
    )
    yield sharpening(
        "triple-logarithm",
        "With small drift the regret is of order ln ln ln V, wherever the best bet lies",
        R_robbins <= peak_factor / alpha_n + window_offset + ln(2 / LL) + lnlnln(u),
        [SMALL_DRIFT],
        by=[
            "narrow",
            "linear",
            "largest",
            "B.3/bet-above",
            size * Abs(S) <= S**2 / (alpha_n * V),
            "mass",
            ln(exp(lnW_robbins)) >= ln(mass),
        ],
    )


def end_weight() -> Expr:
    """What Lemma B.6 takes |lambda| pi(lambda) to be at an end."""
    return LL / (density_factor * L * LL**2)


@result("B.6", "Lemma B.6", "Regret with small drift and the best bet at an end")
def lemma_b6() -> Iterator[Claim]:
    given, size = [SMALL_DRIFT, on_boundary], Abs(lam_star)
    bound = -ln(end_weight()) + 1 / alpha_n**2
    weight = ln(size * pi_robbins(lam_star))
    yield Claim("regret", "The regret bound", R_robbins <= bound, given, by=["half", "constant", "weight"])
    yield Claim(
        "uniformly",
        "The bound with beta_l for alpha_n is no smaller",
        bound <= -ln(end_weight()) + 1 / beta_l**2,
        given,
        by=(),
    )
    yield step(
        "half", "Lemma B.1", R_robbins <= HALF * lnW_star - ln(pi_robbins(lam_star) * size), given, by=["B.1/regret"]
    )
    yield from chain(
        "best",
        given,
        lnW_star,
        ("==", total(ln(1 - lam_star * y)), "The best log-wealth"),
        ("<=", -lam_star * S, "The tangent, summed", Summed("B.5/tangent", {x: lam_star * y})),
        ("<=", size * Abs(S), "In absolute values"),
    )
    yield from chain(
        "drift",
        given,
        V / size,
        ("<=", Abs(S), "Lemma B.4", "B.4/drift", "B.4/lower"),
        ("<=", sqrt(drift_threshold * V), "The hypothesis"),
    )
    yield step(
        "variance",
        "V is bounded",
        V <= drift_threshold * lam_star**2,
        given,
        by=["drift", (V / size) ** 2 <= Abs(S) ** 2],
    )
    yield from chain(
        "constant",
        given,
        HALF * lnW_star,
        (
            "<=",
            lam_star**2,
            "The best log-wealth is bounded",
            "best",
            "variance",
            Abs(S) ** 2 <= (2 * size) ** 2,
            size * Abs(S) <= 2 * size**2,
        ),
        ("<=", 1 / alpha_n**2, "The best bet is at an end"),
        ("==", Piecewise((1 / (1 - m0) ** 2, lam_star > 0), (1 / m0**2, True)), "The same, end by end"),
    )
    yield step("weight", "The prior's cost at an end has a factor 4", Eq(weight, ln(end_weight())), given)
    yield repair("weight", "The prior's cost at an end, as an inequality", weight >= ln(end_weight()), given)
    exactly = Eq(weight, ln(LL / (2 * L * LL**2)))
    yield Claim(
        "weight-exact",
        "The prior's cost at an end, with 2 for 4",
        exactly,
        given,
        by=(),
        kind="repair",
        mends=["weight"],
    )
