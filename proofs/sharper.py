"""Results of ours, which are not in the paper: one regret bound for every path, and what follows from it."""

from collections.abc import Iterator

from sympy import Abs, E, Eq, Expr, Integer, Limit, Rational, exp, oo, sqrt
from sympy import log as ln

from verify.model.claim import Claim, aside, result, sharpening
from verify.model.reasons import Cases, Cite, Reason, Summed
from verify.model.symbols import Local, Name, substitute, ville

from .constants import prior_scale, uniform_offset, window_offset
from .notation import (
    R_aggregate,
    R_oj,
    S,
    V,
    a,
    alpha,
    b,
    beta_l,
    beta_u,
    lam,
    lam1,
    lam2,
    lnW_aggregate,
    lnW_oj,
    lnW_robbins,
    lnW_star,
    lnW_star_oj,
    lnW_uniform,
    n,
    p,
    q,
    s0,
    x,
    y,
    z,
)
from .shorthand import FULL, HALF, LEVEL, LL, RATIO, RESTRICTED, Game, envelope, envelope_rises, lnln, lnlnln, tangent


def scale(g: Game) -> Name:
    whole = 2 * prior_scale * (1 + sqrt(V))
    return Local("M", "M", "", whole / beta_l) if g is FULL else Local("M_oj", r"M^{\mathrm{OJ}}", "", whole)


def cost(g: Game) -> Name:
    name = ("B", "B") if g is FULL else ("B_oj", r"B^{\mathrm{OJ}}")
    return Local(*name, "", ln(2 / LL) + envelope(scale(g)))


def on_event(g: Game, level: Expr) -> Expr:
    return cost(g) + ln(1 + level + cost(g)) + HALF


def cost_is_large(g: Game) -> list[Reason]:
    return [scale(g) >= 2 * prior_scale, envelope_rises(2 * prior_scale, scale(g)), cost(g) >= 1]


def one_line(g: Game, suffix: str, who: str) -> Iterator[Claim]:
    size, gain, M, small_drift = Abs(g.best), g.lnW_star, scale(g), "B.5" if g is FULL else "E.1"
    large = size >= 1 / (2 * (1 + sqrt(V)))
    bound = g.R <= ln(1 + gain) + cost(g)
    by = [Cases(large, [f"large{suffix}"], [f"small{suffix}"])]
    yield sharpening(f"regret{suffix}", f"{who}: one regret bound for every path", bound, by=by)
    yield sharpening(
        f"ville{suffix}",
        f"{who}: the regret on the Ville event",
        g.R <= on_event(g, LEVEL),
        [ville(g.lnW)],
        by=[
            Cite(g.rule("optimal"), {lam: 0}),
            *cost_is_large(g),
            f"regret{suffix}",
            Cite("solved", {x: gain, z: g.R, b: cost(g), a: LEVEL}),
        ],
    )

    weight = g.pi(g.best) * size
    yield aside(
        f"large{suffix}",
        "A large best bet: Lemma B.1's proof, stopped before its last step",
        bound,
        [large],
        by=[
            g.sign,
            g.lemma(1, "gain"),
            Cite(g.lemma(1, "mean"), {lam1: 0, lam2: g.best}),
            Cite(g.rule("part"), {a: g.best, b: 0}),
            exp(gain) > 1,
            Cite("mean", {x: gain}),
            ln(exp(g.lnW)) >= ln(weight * ((exp(gain) - 1) / gain)),
            envelope_rises(prior_scale / g.near, M),
        ],
    )
    moving = [
        g.rule("idle"),
        size < HALF,
        g.near <= HALF,
        g.lemma(3, "bet-below"),
        RATIO <= 2 * size,
        Summed("B.5/tangent", {x: g.best * y}),
        gain <= size * Abs(S),
        size * Abs(S) <= 2 * size**2 * V,
        size * sqrt(V) <= HALF,
        (size * sqrt(V)) ** 2 <= HALF**2,
    ]
    yield aside(
        f"gain{suffix}",
        "A small best bet gains at most 1/2",
        gain <= HALF,
        [~large],
        by=[Cases(Eq(g.best, 0), otherwise=moving)],
    )
    reach, loss = (beta_u, window_offset) if g is FULL else (Integer(1), Rational(1, 4))
    u = prior_scale / (g.alpha * (1 / (2 * reach * sqrt(1 + V))))
    yield aside(
        f"small{suffix}",
        "A small best bet: the prior's mass near 0",
        bound,
        [~large],
        by=[
            f"gain{suffix}",
            Cite(g.rule("optimal"), {lam: 0}),
            ln(u) >= ln(2 * prior_scale),
            lnln(u) >= lnln(2 * prior_scale),
            lnlnln(u) >= lnlnln(2 * prior_scale),
            envelope_rises(u, M),
            f"{small_drift}/mass",
            ln(exp(g.lnW)) >= ln(exp(-loss) * LL / (2 * lnln(u))),
        ],
    )


@result("sharper", "Our regret bound", "One regret bound for every path, and for the Ville event", ours=True)
def sharper_regret() -> Iterator[Claim]:
    yield from one_line(FULL, "", "The modified Robbins mixture")
    yield from one_line(RESTRICTED, "-oj", "The Orabona-Jun mixture against [-1, 1]")

    unproved = "The search supports it, and we have no proof."
    gain = ln(1 + lnW_star)
    yield sharpening("least-constant", "The same bound, less 1", FULL.R <= gain + cost(FULL) - 1, note=unproved)
    moderate = [Abs(S) <= beta_l * V / 5]
    yield sharpening(
        "half", "Half the first term, away from the ends", FULL.R <= gain / 2 + cost(FULL), moderate, note=unproved
    )

    def widened(restricted: Expr, wealth: Expr) -> Expr:
        return restricted / beta_l + (1 / beta_l - 1) * wealth

    g, level, price = RESTRICTED, ln(1 / ((1 - s0) * alpha)), ln(1 / (1 - s0))
    gains = Cite("rule/optimal-oj", {lam: 0})
    yield sharpening(
        "regret-aggregate",
        "The aggregate: one regret bound for every path",
        R_aggregate <= widened(ln(1 + lnW_star_oj) + cost(g), lnW_oj) + price,
        by=[gains, *cost_is_large(g), "regret-oj", "E.4/regret", "5.1/second"],
    )
    yield sharpening(
        "ville-unrestricted",
        "The Orabona-Jun mixture against I_m0: the regret on the Ville event",
        R_oj <= widened(on_event(g, LEVEL), LEVEL),
        [ville(lnW_oj)],
        by=[*cost_is_large(g), LEVEL >= 0, "ville-oj", "E.4/event"],
    )
    yield sharpening(
        "ville-aggregate",
        "The aggregate: the regret on the Ville event",
        R_aggregate <= widened(on_event(g, level), level) + price,
        [ville(lnW_aggregate)],
        by=[
            *cost_is_large(g),
            level >= 0,
            "5.1/event",
            Cite("ville-unrestricted", {alpha: (1 - s0) * alpha}),
            "5.1/second",
        ],
    )

    yield aside(
        "mean",
        "The logarithmic mean, from below",
        ln((exp(x) - 1) / x) >= x - ln(1 + x),
        [x > 0],
        by=[tangent(exp(x)), ln((exp(x) - 1) / x) >= ln(exp(x) / (1 + x))],
    )
    yield aside(
        "solved",
        "Solving for a regret z that stands on both sides",
        z <= b + ln(1 + a + b) + HALF,
        [x >= 0, a >= 0, b >= 0, z <= ln(1 + x) + b, x <= a + z],
        by=[tangent((1 + x) / E), ln(1 + x) <= ln((1 + a + b) * (E / (E - 1)))],
    )


def drift_bound(gain: Expr, variance: Expr = V, reach: Expr = beta_u) -> Expr:
    return sqrt(2 * variance * gain) + Rational(4, 3) * reach * gain


def robbins_gain() -> Expr:
    """A bound on the best log-wealth, on the Ville event."""
    return Local("A", "A", "", LEVEL + on_event(FULL, LEVEL))


def uniform_gain() -> Expr:
    return LEVEL + ln(1 + n) + uniform_offset


def in_the_limit(ratio: Expr, clock: Expr, value: int) -> Expr:
    """With x for the clock, p for beta_l and q for beta_u."""

    def renamed(expr: Expr) -> Expr:
        inner = {name: Local(name.name, name.latex, "", renamed(name.definition)) for name in expr.atoms(Local)}
        return substitute(expr, {clock: x, beta_l: p, beta_u: q, **inner})

    return Eq(Limit(renamed(ratio), x, oo), value)


def path_wise(bound: str, names: str) -> str:
    return (
        f"A path whose wealth stays bounded is in the Ville event of some alpha, so {bound} holds at every n along it. "
        f"This is the limit of that bound. Here x stands for {names}."
    )


@result(
    "sharper-drift",
    "Our bounds on the drift",
    "A sharper bound on ln W*, and the iterated logarithm at each n",
    ours=True,
)
def sharper_drift() -> Iterator[Claim]:
    ratio, spread = beta_u * Abs(S) / V, 2 * V + Rational(4, 3) * beta_u * Abs(S)
    bet = -S / (V + beta_u * Abs(S))
    yield sharpening(
        "quadratic",
        "Lemma B.9's bound on ln W*, with beta_u in front of |S|",
        lnW_star >= S**2 / spread,
        [V > 0],
        by=[
            Cases(S >= 0),
            Summed("B.9/round", {lam: beta_u * bet, x: y / beta_u}),
            Cite("rule/optimal-robbins", {lam: bet}),
            Cite("B.9/pade", {x: ratio}),
            V / beta_u**2 * (ratio - ln(1 + ratio)) >= S**2 / spread,
        ],
    )
    root = Cite("root", {z: Abs(S), a: sqrt(2 * V * lnW_star), b: Rational(4, 3) * beta_u * lnW_star})
    moving, still = ["quadratic", S**2 <= lnW_star * spread, root], [Cases(Abs(S) > 0), "B.3/moved"]
    gains = Cite("rule/optimal-robbins", {lam: 0})
    yield sharpening(
        "gain",
        "The drift is bounded by the best log-wealth",
        Abs(S) <= drift_bound(lnW_star),
        by=[gains, Cases(V > 0, moving, still)],
    )

    def within(gain: Expr, variance: Expr) -> list[Reason]:
        return [gains, lnW_star <= gain, "gain", Cite("rising", {a: V, b: variance, x: lnW_star, z: gain, q: beta_u})]

    yield sharpening(
        "lil",
        "The iterated logarithm at each n, on the Ville event",
        Abs(S) <= drift_bound(robbins_gain()),
        [ville(lnW_robbins)],
        by=[*cost_is_large(FULL), LEVEL >= 0, "sharper/ville", *within(robbins_gain(), V)],
    )
    yield sharpening(
        "slln",
        "The strong law at each n, on the uniform mixture's Ville event",
        Abs(S) <= drift_bound(uniform_gain(), n),
        [ville(lnW_uniform)],
        by=["3.1/regret", "3.1/variance", *within(uniform_gain(), n)],
    )
    yield aside("root", "A quadratic's root", z <= a + b, [a >= 0, b >= 0, z**2 <= a**2 + b * z])
    ordered = [a >= 0, a <= b, x >= 0, x <= z, q >= 0]
    rising = drift_bound(x, a, q) <= drift_bound(z, b, q)
    yield aside("rising", "That bound rises", rising, ordered, by=[sqrt(2 * a * x) <= sqrt(2 * b * z)])
