"""Lemmas B.1 and B.2: two lower bounds on a mixture, from the bets near the best one."""

from collections.abc import Iterator

from sympy import Abs, And, Eq, Expr, Integral, Max, Min, Ne, Piecewise, exp, oo, sqrt
from sympy import log as ln

from verify.model.claim import Claim, aside, chain, ours, result, step
from verify.model.reasons import Cases, Cite, Integrated, Slope, Summed
from verify.model.symbols import Local

from .notation import S, V, W, a, b, df, f, lam, lam1, lam2, p, rho, total, x, y
from .shorthand import FULL, HALF, SPREAD, TAYLOR, Game


def half_regret(g: Game, name: str) -> Iterator[Claim]:
    """Lemma B.1."""
    moving = [Ne(g.best, 0)]
    weight = g.pi(g.best) * Abs(g.best)
    W_n, W_star = exp(g.lnW), exp(g.lnW_star)
    yield Claim(
        name,
        "The regret is at most half the best log-wealth, plus the prior's cost",
        g.R <= HALF * g.lnW_star - ln(weight),
        added=moving,
        by=[g.lemma(1, "gain"), "root", ln(W_n) >= ln(weight * sqrt(W_star))],
    )

    # The logarithmic mean of W(lam1) and W(lam2) needs them positive and different.
    finite = [f(lam1) > -oo, f(lam2) > -oo]
    different = [*finite, Ne(f(lam1), f(lam2))]
    mixed, geometric = W(lam1 * (1 - a) + lam2 * a), W(lam1) ** (1 - a) * W(lam2) ** a
    for side, given, start, end in (
        ("positive", [lam1 >= 0, lam1 < lam2, lam2 <= g.hi], lam1, lam2),
        ("negative", [g.lo <= lam2, lam2 < lam1, lam1 <= 0], lam2, lam1),
    ):
        scale = (end - start) * g.pi(lam2)
        yield aside(
            f"falling-{side}",
            "Between the two bets, the prior is least at the larger",
            W(lam) * g.pi(lam) >= g.pi(lam2) * W(lam),
            [*given, start < lam, lam < end],
            by=[Cite(g.prior(f"radial-{side}"), {lam1: lam})],
        )
        part, flat = g.mixed(start, end), scale * Integral(mixed, (a, 0, 1))
        mean = g.pi(lam2) * (end - start) * ((W(lam2) - W(lam1)) / ln(W(lam2) / W(lam1)))
        radial = Integrated(f"falling-{side}", over=(lam, start, end))
        lines = [
            *chain(
                f"mean-{side}",
                given,
                W_n,
                (">=", part, "Part of the integral", Cite(g.rule("part"), {a: start, b: end})),
                (">=", g.pi(lam2) * Integral(W(lam), (lam, start, end)), "Radial monotonicity", radial),
                ("==", flat, "A change of variable"),
            ),
            *chain(
                f"mean-{side}-closed",
                given,
                flat,
                (
                    ">=",
                    scale * Integral(geometric, (a, 0, 1)),
                    "Log-concavity",
                    Integrated("B.1/log-concave", over=(a, 0, 1)),
                ),
                ("==", mean, "The integral in closed form"),
                added=different,
            ),
        ]
        yield from lines if side == "positive" else ours(lines[1:])  # the paper displays only the two links below
    yield from chain(
        "similarly",
        [g.lo <= lam2, lam2 < lam1, lam1 < 0],
        W_n,
        (">=", part, "For negative bets: part of the integral"),
        (">=", mean, "For negative bets: the logarithmic mean"),
        added=different,
        by=[Cite(g.rule("part"), {a: lam2, b: lam1}), "mean-negative", "mean-negative-closed"],
    )

    yield aside(
        "gain",
        "A best bet other than 0 gains",
        g.lnW_star > 0,
        moving,
        by=[g.rule("idle"), g.lemma(3, "bet-above"), Abs(S) > 0, "B.9/quadratic", S**2 / SPREAD > 0, "B.9/restricted"],
    )
    yield from chain(
        "root",
        [],
        W_n,
        (
            ">=",
            weight * ((W_star - W(0)) / ln(W_star / W(0))),
            "Equation (14) from 0 to the best bet",
            Cite("mean", {lam1: 0, lam2: g.best}),
            Cite(g.rule("part"), {a: g.best, b: 0}),
        ),
        ("==", weight * ((W_star - 1) / ln(W_star)), "The bet 0 keeps unit wealth"),
        (">=", weight * sqrt(W_star), "The logarithmic mean", Cite("B.1/logarithmic", {x: W_star})),
        added=moving,
        by=["gain"],
    )


@result("B.1", "Lemma B.1", "Regret is at most half the best log-wealth, plus the prior's cost")
def lemma_b1() -> Iterator[Claim]:
    yield from half_regret(FULL, "regret")
    yield step(
        "logarithmic",
        "The logarithmic mean is at least the geometric mean",
        (x - 1) / ln(x) >= sqrt(x),
        added=[x > 0, Ne(x, 1)],
    )
    concave = [a > 0, a < 1, f(lam1) > -oo, f(lam2) > -oo]
    states = W(lam1 * (1 - a) + lam2 * a) >= W(lam1) ** (1 - a) * W(lam2) ** a
    yield aside("log-concave", "The wealth is log-concave", states, concave, by=["rule/concave"])


def window_regret(g: Game, name: str) -> Iterator[Claim]:
    """Lemma B.2."""
    best, margin = g.best, 1 - g.near
    given, moving = [g.inside], [Ne(best, 0)]
    loss = rho**2 * V / (2 * margin**2)
    width = Min(rho, Abs(best))
    cases = [Cases(rho < Abs(best))]
    W_n, kept = exp(g.lnW), exp(-loss)
    yield Claim(
        name,
        "The regret from a window of any width beside the best bet",
        g.R <= loss - ln(width * g.pi(best)),
        given,
        moving,
        by=[*cases, "peak", ln(W_n) >= ln(exp(g.lnW_star) * kept * g.pi(best) * width)],
    )

    start = Local("I_lo", r"\min I_n", "", Piecewise((best - rho, rho < best), (0, best > 0), (best, True)))
    end = Local("I_hi", r"\max I_n", "", Piecewise((best, best > 0), (0, -rho <= best), (best + rho, True)))
    within = [*given, start <= lam, lam <= end]
    yield step("window", "The window is in the interior", And(g.lo < start, end < g.hi), given, added=moving, by=cases)
    yield step("stationary", "The derivative vanishes at an interior best bet", Eq(df(best), 0), given, by=g.ends)
    yield step(
        "closer",
        "Bets in the window have the best bet's sign, are no larger, and are within rho of it",
        And(lam * best >= 0, Abs(lam) <= Abs(best), Abs(lam - best) <= rho),
        within,
        added=moving,
        by=cases,
    )

    here, there = 1 - lam * y, 1 - best * y
    gap = (lam - best) ** 2 / 2

    def taylor(half: str, factor: Expr) -> list[object]:
        return ["stationary", Summed(f"B.2/logarithm-{half}", {a: there, b: here, p: factor})]

    yield aside(
        "factor",
        "Each factor in the window is at least the margin",
        y**2 / Min(here, there) ** 2 <= y**2 / margin**2,
        [*within, *moving],
        by=[*cases, Cases(here <= there)],
    )
    yield step(
        "taylor",
        "Taylor's theorem, upper half",
        f(lam) <= f(best) - gap * total(y**2 / Max(here, there) ** 2),
        within,
        added=moving,
        by=[*cases, *taylor("upper", Max(here, there))],
        note=TAYLOR,
    )
    yield from chain(
        "height",
        within,
        f(lam),
        (
            ">=",
            f(best) - gap * total(y**2 / Min(here, there) ** 2),
            "Taylor's theorem, lower half",
            *taylor("lower", Min(here, there)),
        ),
        (">=", f(best) - gap * total(y**2 / margin**2), "The least factor", Summed("factor")),
        ("==", f(best) - gap * (V / margin**2), "The definition of V"),
        (">=", f(best) - loss, "The window's width"),
        added=moving,
        by=cases,
    )
    strictly = [*given, *moving, start < lam, lam < end]
    yield aside(
        "tall",
        "The wealth across the window",
        W(lam) * g.pi(lam) >= exp(f(best)) * kept * g.pi(lam),
        strictly,
        by=[*cases, "height", f(lam) >= f(best) - loss],
    )
    radial = Cite(g.prior("radial"), {lam1: lam, lam2: best})
    yield aside("heavy", "The prior across the window", g.pi(lam) >= g.pi(best), strictly, by=[*cases, radial])
    yield from chain(
        "peak",
        given,
        W_n,
        (">=", g.mixed(start, end), "Part of the integral", Cite(g.rule("part"), {a: start, b: end})),
        (
            ">=",
            exp(f(best)) * kept * Integral(g.pi(lam), (lam, start, end)),
            "The wealth across the window",
            Integrated("tall", over=(lam, start, end)),
        ),
        (
            ">=",
            exp(g.lnW_star) * kept * g.pi(best) * width,
            "Radial monotonicity",
            Integrated("heavy", over=(lam, start, end)),
        ),
        added=moving,
        by=cases,
    )


@result("B.2", "Lemma B.2", "Regret from a window beside an interior best bet")
def lemma_b2() -> Iterator[Claim]:
    yield from window_regret(FULL, "regret")
    quadratic = ln(a) + (b - a) / a - (b - a) ** 2 / (2 * p**2)
    title = "Taylor's bound for the logarithm"
    yield aside("logarithm-lower", title, ln(b) >= quadratic, [p > 0, a >= p, b >= p], by=[Slope(b, a)])
    yield aside("logarithm-upper", title, ln(b) <= quadratic, [a > 0, b > 0, a <= p, b <= p], by=[Slope(b, a)])
