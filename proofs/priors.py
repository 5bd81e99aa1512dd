"""The priors on bets: equation (3), Section 4 and Appendix E."""

from sympy import Abs, Expr, Integer, Piecewise, evaluate
from sympy import log as ln

from verify.model.game import Prior, hi, lam, lo, m0

from .constants import prior_scale


def _robbins(size: Expr, scaled: Expr) -> Expr:
    return ln(ln(prior_scale)) / (2 * size * ln(prior_scale / scaled) * ln(ln(prior_scale / scaled)) ** 2)


def _robbins_mass(least: Expr, most: Expr) -> Expr:
    def side(end: Expr) -> Expr:
        return ln(ln(prior_scale)) / (2 * ln(ln(prior_scale / (lam / end))))

    return Piecewise((side(most), lam > 0), (-side(least), lam < 0), (0, True))


with evaluate(False):
    # Equation (3) prints the reciprocal of this density: see "uniform-mixture".
    UNIFORM = Prior(lo, hi, m0 * (1 - m0), "uniform", r"\pi^{\mathrm{unif}}", m0 * (1 - m0) * lam)

    _modified = Piecewise((_robbins(lam, (1 - m0) * lam), lam > 0), (_robbins(Abs(lam), m0 * Abs(lam)), True))
    ROBBINS = Prior(lo, hi, _modified, "robbins", r"\pi", _robbins_mass(lo, hi))

    _unit = Integer(-1), Integer(1)
    OJ = Prior(*_unit, _robbins(Abs(lam), Abs(lam)), "oj", r"\pi^{\mathrm{OJ}}", _robbins_mass(*_unit))
