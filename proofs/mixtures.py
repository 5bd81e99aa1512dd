"""The three priors are densities that fall away from 0: equation (3), Section 4 and Appendix E."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import E, Eq, Expr, Integral, Ne, Piecewise, exp
from sympy import log as ln

from verify.model.claim import Claim, aside, repair, result
from verify.model.game import Density
from verify.model.reasons import Antiderivative, Cases, Cite, Integrated, Slope

from .constants import prior_scale
from .notation import W, a, b, hi, lam, lam1, lam2, lnW_uniform, lo, m0, pi_uniform
from .shorthand import FULL, LL, RESTRICTED, Game, L, envelope, lnln


def density(pi: type[Density], shape: bool) -> Iterator[Claim]:
    prior = pi.prior
    yield Claim(
        "mass", "The prior has mass 1", Eq(Integral(pi(lam), (lam, prior.lo, prior.hi)), 1), by=[Antiderivative(prior)]
    )
    for side, end, given in (
        ("positive", prior.hi, [lam1 > 0, lam1 <= lam2, lam2 <= prior.hi]),
        ("negative", prior.lo, [prior.lo <= lam2, lam2 <= lam1, lam1 < 0]),
    ):
        by = [Cite("robbins-prior/shape", {a: lam1 / end, b: lam2 / end})] if shape else []
        yield Claim(
            f"radial-{side}",
            f"The prior does not rise away from 0 on the {side} side",
            pi(lam1) >= pi(lam2),
            given,
            by=by,
        )


def below_the_best(g: Game, pi: type[Density], lnW: Expr) -> Iterator[Claim]:
    yield aside(
        "weighted",
        "No bet beats the best one",
        W(lam) * pi(lam) <= exp(g.lnW_star) * pi(lam),
        [g.lo < lam, lam < g.hi, Ne(lam, 0)],
        by=[g.rule("optimal")],
    )
    yield aside(
        "below-best",
        "A mixture never beats the best bet",
        lnW <= g.lnW_star,
        by=["mass", Integrated("weighted", over=(lam, g.lo, g.hi)), ln(exp(lnW)) <= ln(exp(g.lnW_star))],
    )


def robbins(g: Game) -> Iterator[Claim]:
    yield from density(g.pi, shape=True)
    by = [
        Cases(lam > 0),
        *(Cite(f"radial-{side}", {lam1: lam, lam2: end}) for side, end in (("positive", g.hi), ("negative", g.lo))),
    ]
    least = g.pi(lam) >= Piecewise((g.pi(g.hi), lam > 0), (g.pi(g.lo), True))
    yield aside("least", "The prior is least at the end", least, [g.lo <= lam, lam <= g.hi, Ne(lam, 0)], by=by)
    yield from below_the_best(g, g.pi, g.lnW)


@result("uniform-mixture", "Equation (3)", "The uniform mixture")
def uniform_mixture() -> Iterator[Claim]:
    yield Claim(
        "unit-wealth",
        "The uniform mixture starts from unit wealth",
        Eq(Integral(1 / (m0 * (1 - m0)), (lam, lo, hi)), 1),
        by=(),
        note="The left side is W_0 by equation (3), which equation (1) sets to 1.",
    )
    yield repair(
        "unit-wealth",
        "With the factor m0(1 - m0), the uniform mixture starts from unit wealth",
        Eq(Integral(pi_uniform.prior.density, (lam, lo, hi)), 1),
    )
    yield from (replace(claim, supplied=True) for claim in density(pi_uniform, shape=False))
    yield from below_the_best(FULL, pi_uniform, lnW_uniform)


@result("robbins-prior", "Section 4's prior", "The modified Robbins prior")
def robbins_prior() -> Iterator[Claim]:
    def reciprocal(u: Expr) -> Expr:
        return u * ln(prior_scale / u) * lnln(prior_scale / u) ** 2

    yield Claim(
        "scale",
        "The scale is large enough for the prior to fall all the way to its ends",
        (L - 1) * LL >= 2,
        by=(),
        supplied=True,
        note="This is the sign of the prior's derivative at an end of its support.",
    )
    log = ln(prior_scale / b)
    yield aside(
        "shape",
        "The reciprocal of the prior rises with the size of the bet",
        reciprocal(a) <= reciprocal(b),
        [a > 0, a <= b, b <= 1],
        by=["scale", Slope(b, a, [log >= L, ln(log) >= LL, (L - 1) * (ln(log) - LL) >= 0, (log - 1) * ln(log) >= 2])],
    )
    yield aside(
        "envelope", "The iterated logarithms rise", envelope(a) <= envelope(b), [a > E, a <= b], by=[ln(a) <= ln(b)]
    )
    yield from robbins(FULL)


@result("oj-prior", "Appendix E's prior", "The Orabona-Jun prior")
def oj_prior() -> Iterator[Claim]:
    yield from robbins(RESTRICTED)
