"""A result of ours, which is not in the paper: the uniform mixture's regret from below."""

from collections.abc import Iterator

from sympy import Integral, Max, Min, Rational, exp, oo, pi, sqrt
from sympy import log as ln

from verify.model.claim import Claim, aside, result, sharpening
from verify.model.reasons import Cases, Cite, Integrated, Summed

from .notation import (
    R_uniform,
    V,
    W,
    a,
    b,
    beta_l,
    beta_u,
    f,
    hi,
    lam,
    lam_star,
    lnW_star,
    lnW_uniform,
    lo,
    m0,
    p,
    x,
    y,
)
from .shorthand import HALF


@result(
    "least-regret",
    "Our lower bound on regret",
    "The uniform mixture's regret is at least half of ln V, less 1",
    ours=True,
)
def least_regret() -> Iterator[Claim]:
    rate, best = beta_l * sqrt(V), exp(lnW_star)
    sides = {"above": (1, hi), "below": (-1, lo)}
    # Two tangents of exp(-u^2/2), at 1/2 and 3/2, which meet at u = 1. This is the area under them.
    area = 2 * exp(Rational(1, 8)) - Rational(4, 3) * exp(Rational(-3, 8))
    yield sharpening(
        "gaussian",
        "The lower bound, with the Gaussian integral's constant",
        R_uniform >= HALF * ln(V / (2 * pi)) - ln(beta_u),
        [V > 0],
        note="No rule of the kernel gives the Gaussian integral.",
    )
    yield sharpening(
        "proved",
        "The lower bound, with 1 for ln(2 pi)/2",
        R_uniform >= HALF * ln(V) - 1 - ln(beta_u),
        [V > 0],
        by=[
            Cases(m0 <= HALF),
            "area",
            Cite("rule/split", {a: lo, x: lam_star, b: hi}),
            ln(exp(lnW_uniform)) <= ln(best * (beta_u * (2 * area) / sqrt(V))),
        ],
    )
    here, there = 1 - lam * y, 1 - lam_star * y
    yield aside(
        "parabola",
        "The log-wealth lies below a parabola",
        f(lam) <= lnW_star - beta_l**2 * V * (lam - lam_star) ** 2 / 2,
        [lo <= lam, lam <= hi, f(lam) > -oo],
        by=[
            Cases(m0 <= HALF),
            Cases(lam >= 0),
            Cases(lam_star >= 0),
            here <= 1 / beta_l,
            there <= 1 / beta_l,
            "rule/first-order-robbins",
            Summed("B.2/logarithm-upper", {a: there, b: here, p: 1 / beta_l}),
        ],
    )
    for side, (way, end) in sides.items():
        u = way * rate * (lam - lam_star)
        knee = (Min if way > 0 else Max)(lam_star + way / rate, end)
        pieces = [(slope, *ends[::way]) for slope, ends in ((HALF, (lam_star, knee)), (3 * HALF, (knee, end)))]
        for k, (slope, _, _) in enumerate(pieces, 1):
            yield aside(
                f"tangent-{side}-{k}",
                "The wealth lies below a tangent of that parabola",
                W(lam) <= best * exp(slope**2 / 2 - slope * u),
                [V > 0, lo < lam, lam < hi],
                by=[
                    Cases(lam >= 0),
                    "parabola",
                    (u - slope) ** 2 >= 0,
                ],
            )
        (start, stop), far = (lam_star, end)[::way], way * rate * (end - lam_star)
        near, rest = (Integral(W(lam), (lam, *ends)) for _, *ends in pieces)
        first, second = (exp(slope**2 / 2 - slope * far) for slope, _, _ in pieces)
        top, at_knee, unit = exp(Rational(1, 8)), exp(Rational(-3, 8)), best / rate
        beyond = [rest <= 2 * unit * at_knee / 3 - 2 * unit * second / 3, near <= 2 * unit * top - 2 * unit * at_knee]
        within = [
            near <= 2 * unit * top - 2 * unit * first,
            ln(first) >= ln(at_knee),
            first >= at_knee,
            unit * first >= unit * at_knee,
        ]
        yield aside(
            f"area-{side}",
            f"The area {side} the best bet",
            Integral(W(lam), (lam, start, stop)) <= 2 * unit * top - 4 * unit * at_knee / 3,
            [V > 0],
            by=[
                start <= knee,
                knee <= stop,
                Cite("rule/split", {a: start, x: knee, b: stop}),
                *(Integrated(f"tangent-{side}-{k}", over=(lam, *ends)) for k, (_, *ends) in enumerate(pieces, 1)),
                Cases(far > 1, beyond, within),
            ],
        )
