"""The priors on bets: equation (3), Section 4 and Appendix E."""

from dataclasses import dataclass

from sympy import Abs, Expr, Integer, Piecewise, Rational, evaluate
from sympy import log as ln

from proofs.constants import prior_scale
from proofs.symbols import Name, substitute

m0 = Name("m0", "m_0", "the mean under the null", domain=lambda m0: (m0 > 0, m0 < 1))
lam = Name("lam", r"\lambda", "a bet")
t = Name("t", "t", "a real number")


@dataclass(frozen=True)
class Prior:
    """A density in `lam` on [lo, hi], as printed, and the form in which the integrators use it.

    With t = |lam| over that side's end, the mass between 0 and lam is the side's share times `radial`.
    The prover checks this against `density`.
    """

    name: str
    lo: Expr
    hi: Expr
    density: Expr
    shares: tuple[Expr, Expr]  # of the negative side, of the positive side
    radial: Expr

    def mass_to(self, bet: Expr) -> Expr:
        """The integral of the density from 0 to `bet`."""
        return substitute(
            Piecewise(
                (self.shares[1] * substitute(self.radial, {t: lam / self.hi}), lam > 0),
                (-self.shares[0] * substitute(self.radial, {t: lam / self.lo}), lam < 0),
                (0, True),
            ),
            {lam: bet},
        )


def _robbins(size: Expr, scaled: Expr) -> Expr:
    return ln(ln(prior_scale)) / (2 * size * ln(prior_scale / scaled) * ln(ln(prior_scale / scaled)) ** 2)


with evaluate(False):
    lo, hi = -(1 / m0), 1 / (1 - m0)  # the ends of I_m0
    _halves = (Rational(1, 2), Rational(1, 2))
    _heavy_near_zero = ln(ln(prior_scale)) / ln(ln(prior_scale / t))

    # Equation (3) prints the reciprocal of this density: see "uniform-mixture".
    UNIFORM = Prior("uniform", lo, hi, m0 * (1 - m0), (1 - m0, m0), t)
    ROBBINS = Prior(
        "robbins",
        lo,
        hi,
        Piecewise((_robbins(lam, (1 - m0) * lam), lam > 0), (_robbins(Abs(lam), m0 * Abs(lam)), True)),
        _halves,
        _heavy_near_zero,
    )
    OJ = Prior("oj", Integer(-1), Integer(1), _robbins(Abs(lam), Abs(lam)), _halves, _heavy_near_zero)

PRIORS = {prior.name: prior for prior in (UNIFORM, ROBBINS, OJ)}
