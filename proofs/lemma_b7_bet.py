"""The second half of Lemma B.7's proof: the upper bound on the best bet."""

from collections.abc import Iterator

from sympy import Abs, Expr, sqrt

from verify.model.claim import Claim, aside, chain, repair, step
from verify.model.reasons import Cite, Slope

from .constants import bet_curvature, branch_ratio
from .notation import S, V, a, alpha_n, b, beta_l, beta_n, m0, x, z
from .shorthand import FULL, HALF, moderate_drift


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
    )
    apart = [
        "setting",
        inverse >= V / Abs(S),
        inverse >= branch_ratio / beta_l,
        branch_ratio / beta_l >= branch_ratio / alpha_n,
        inverse > 4,
    ]
    yield step(
        "larger-root",
        "The larger root is out of range",
        (inverse / 2 - 1 + HALF * radical) / beta_n > 1 / (1 - m0),
        given,
        added=added,
        by=apart,
    )
    yield aside(
        "out-of-range",
        "The larger root is out of range for a negative best bet too",
        (inverse / 2 - 1 + HALF * radical) / beta_n > 1 / alpha_n,
        [*given, *added],
        by=apart,
    )
    yield aside(
        "quadratic",
        "Solving the quadratic",
        z <= x / 2 - 1 - HALF * sqrt(x**2 - 4 * x),
        [x >= 4, z <= (1 + z) ** 2 / x, z <= x / 2 - 1],
    )
    yield step(
        "falling", "The cubic is non-increasing", cubic(b) <= cubic(a), [branch_ratio <= a, a <= b], by=[Slope(b, a)]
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
            Cite("quadratic", {x: inverse, z: FULL.far}),
        ),
        ("==", scaled + scaled**2 * expanded, "The same, expanded"),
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
