"""Lemmas B.3 and B.4: the size of the best bet, inside the interval and at its ends."""

from collections.abc import Iterator

from sympy import Abs, And, Eq, Max, Min, Ne, Piecewise, evaluate
from sympy import log as ln

from verify.model.claim import Claim, aside, chain, result, sharpening, step
from verify.model.reasons import Cases, Cite, Summed

from .constants import bet_shrinkage
from .notation import S, V, alpha_n, ddf, df, hi, lam, lam_star, lo, m0, on_boundary, total, x, y, z
from .shorthand import FULL, RATIO, TAYLOR, Game, lacks_variance


def best_bet(g: Game) -> Iterator[Claim]:
    """The first-order condition, used exactly where the paper uses Taylor's theorem."""
    best, factor = g.best, 1 - g.best * y
    weights = total(y**2 / factor)
    at_zero = Cite(g.rule("first-order"), {lam: 0})
    yield aside("slope", "The derivative at the best bet", Eq(df(best), -S - best * weights))
    yield aside("weight-least", "The largest factor", y**2 / factor >= y**2 / (1 + g.far), by=[g.sign])
    yield aside("opposed", "The best bet opposes S", best * S <= 0, by=["slope", at_zero])
    yield sharpening(
        "bet-above",
        "The upper bound on the best bet without its square, at the ends too",
        Abs(best) <= RATIO * (1 + g.far),
        [V > 0],
        by=[g.signs, "slope", at_zero, Summed("weight-least")],
    )
    yield sharpening(
        "bet-below",
        "The lower bound on the best bet without its square",
        RATIO * (1 - g.near) <= Abs(best),
        [g.inside, V > 0],
        by=[g.signs, "slope", g.lemma(2, "stationary"), weights <= V / (1 - g.near)],
    )
    yield aside(
        "moved",
        "With any drift, V and the best bet are not 0",
        And(Abs(best) > 0, V > 0),
        [Abs(S) > 0],
        by=[g.signs, Cases(S >= 0), *g.ends, g.rule("idle")],
    )


@result("B.3", "Lemma B.3", "An interior best bet is close to |S|/V")
def lemma_b3() -> Iterator[Claim]:
    given, added, size = [FULL.inside], [V > 0], Abs(lam_star)
    floor = Abs(S) / (V + bet_shrinkage * alpha_n * Abs(S))
    by_side = Piecewise(
        (Abs(S) / (V + bet_shrinkage * (1 - m0) * Abs(S)), lam_star > 0),
        (Abs(S) / (V + bet_shrinkage * m0 * Abs(S)), True),
    )
    yield Claim("sign", "The best bet and S have opposite signs", lam_star * S <= 0, given, by=["opposed"])
    cases = [FULL.signs, "bet-below", "case"]
    yield from lacks_variance(
        Claim("lower", "The lower bound on the best bet", RATIO * (1 - FULL.near) ** 2 <= size, given, by=cases)
    )
    yield from lacks_variance(
        Claim("upper", "The upper bound on the best bet", size <= RATIO * (1 + FULL.far) ** 2, given, by=cases)
    )
    yield from lacks_variance(
        Claim("floor", "The lower bound, solved for the best bet", size >= floor, given, by=cases)
    )
    yield Claim("floor-sides", "The same, side by side", Eq(floor, by_side), given, [*added, Ne(lam_star, 0)], by=())
    yield sharpening(
        "bet-floor",
        "The solved lower bound with alpha_n for 2 alpha_n",
        size >= Abs(S) / (V + alpha_n * Abs(S)),
        [*given, *added],
        by=["bet-below"],
    )
    yield from best_bet(FULL)

    factor = 1 - lam_star * y
    most, least = y**2 / Min(1, factor) ** 2, y**2 / Max(1, factor) ** 2
    yield aside("between-most", "One term of Taylor's remainder", y**2 / factor <= most, by=())
    yield aside("between-least", "One term of Taylor's remainder", y**2 / factor >= least, by=())
    exact = [FULL.signs, Cases(S >= 0), "slope", "B.2/stationary", Summed("between")]
    yield step(
        "taylor-lower", "Taylor's theorem, lower half", size * total(least) <= Abs(S), given, by=exact, note=TAYLOR
    )
    yield step(
        "taylor-upper", "Taylor's theorem, upper half", Abs(S) <= size * total(most), given, by=exact, note=TAYLOR
    )
    yield step("expand", "A square is above its tangent", (1 - z) ** 2 >= 1 - bet_shrinkage * z)

    for k, size, side, drift, between, near, far in (
        (1, lam_star, lam_star > 0, S < 0, [lam >= 0, lam <= lam_star], 1 - m0, m0),
        (2, Abs(lam_star), lam_star < 0, S > 0, [lam_star <= lam, lam <= 0], m0, 1 - m0),
    ):
        case = [*given, side]
        yield step(
            f"drift{k}", f"Case {k}: the sign of S", drift, case, by=["opposed", "rule/idle-robbins", "bet-above"]
        )
        yield from chain(
            f"factors{k}",
            [*case, *between],
            0,
            ("<", 1 - near * size, f"Case {k}: the least factor is positive"),
            ("<=", 1 - lam * y, f"Case {k}: the least factor"),
            ("<=", 1 + size * far, f"Case {k}: the largest factor"),
        )
        yield from chain(
            f"case-{k}-squares",
            case,
            RATIO * (1 - near * size) ** 2,
            (
                "<=",
                size,
                f"Case {k}: the lower bound",
                "bet-below",
                RATIO * (1 - near * size) ** 2 <= RATIO * (1 - near * size),
            ),
            ("<=", RATIO * (1 + far * size) ** 2, f"Case {k}: the upper bound", "bet-above"),
            added=added,
        )
        yield step(
            f"case-{k}-linear",
            f"Case {k}: the square expanded",
            size >= RATIO * (1 - bet_shrinkage * near * size),
            case,
            added=added,
            by=[f"case-{k}-squares-1", Cite("expand", {z: near * size})],
        )
        solved = size >= Abs(S) / (V + bet_shrinkage * near * Abs(S))
        yield step(f"case-{k}-solved", f"Case {k}: solved", solved, case, added=added, by=[f"case-{k}-linear"])


@result("B.4", "Lemma B.4", "A best bet at an end needs a drift of order V")
def lemma_b4() -> Iterator[Claim]:
    given, added, size = [on_boundary], [V > 0], Abs(lam_star)
    yield Claim("sign", "The best bet and S have opposite signs", lam_star * S <= 0, given, by=["B.3/opposed"])
    yield Claim(
        "lower", "The lower bound on the best bet", V / Abs(S) <= size, given, by=["rule/idle-robbins", "drift"]
    )
    yield Claim("upper", "The upper bound on the best bet", size <= Max(1 / m0, 1 / (1 - m0)), given, by=())
    yield sharpening("variance", "At an end, V is at most |S|", V <= Abs(S), [*given, *added], by=["B.3/bet-above"])

    inner = [lo < lam, lam < hi]
    with evaluate(True):
        first, second = ln(1 - lam * x).diff(lam), ln(1 - lam * x).diff(lam, 2)
    derived = "The left side is SymPy's derivative of ln(1 - lambda x), where x is an observation less m0."
    yield step(
        "first", "The first derivative of one term", Eq(first, -(x / (1 - lam * x))), [lam * x < 1], note=derived
    )
    yield step(
        "second",
        "The second derivative of one term",
        Eq(second, -(x**2 / (1 - lam * x) ** 2)),
        [lam * x < 1],
        note=derived,
    )
    yield aside(
        "bends",
        "One term of the second derivative",
        y**2 / (1 - lam * y) ** 2 >= y**2 / (1 + Abs(lam)) ** 2,
        inner,
        by=[Cases(lam >= 0)],
    )
    yield step(
        "concave",
        "The second derivative is negative",
        ddf(lam) < 0,
        inner,
        added=added,
        by=[Cases(lam >= 0), Summed("bends")],
    )
    yield step("origin", "The derivative at 0", Eq(df(0), -S))

    factor = 1 - lam_star * y
    most, least = total(y**2 / Min(1, factor) ** 2), total(y**2 / Max(1, factor) ** 2)
    exact = ["B.3/slope", Summed("B.3/between")]
    for side, end, near, far, between, outward, drift in (
        ("right", hi, 1 - m0, m0, [lam >= 0, lam <= lam_star], df(lam_star) >= 0, S <= -least / (1 - m0)),
        ("left", lo, m0, 1 - m0, [lam_star <= lam, lam <= 0], df(lam_star) <= 0, S >= least / m0),
    ):
        case, at = [Eq(lam_star, end)], f"At the {side} end"
        yield step(
            f"outward-{side}",
            f"{at}, the derivative points outward",
            outward,
            case,
            by=[Cite("rule/first-order-robbins", {lam: 0})],
        )
        change = (df(0) - df(lam_star)) / end
        yield step(
            f"taylor-{side}",
            f"{at}: Taylor's theorem, both halves",
            And(least <= change, change <= most),
            case,
            by=exact,
            note=TAYLOR,
        )
        yield step(f"signed-{side}", f"{at}: the same for S", drift, case, by=[f"outward-{side}", f"taylor-{side}"])
        yield from chain(
            f"factors-{side}",
            [*case, *between],
            1 - lam * y,
            ("<=", 1 + far / near, f"{at}: the largest factor", Abs(lam) * far <= far / near),
            ("==", 1 / near, f"{at}: the same, simplified"),
        )
        yield from chain(
            f"drift-{side}",
            case,
            Abs(S),
            (">=", least / near, f"{at}: the same for |S|", f"signed-{side}"),
            (">=", V * near**2 / near, f"{at}: by the largest factor"),
            ("==", V * near, f"{at}: the same, simplified"),
        )
