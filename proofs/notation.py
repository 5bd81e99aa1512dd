"""The paper's notation. `NAMES` and `FUNCTIONS` are the vocabulary of the claim language."""

from sympy import Basic, Eq, Integral, Max, Min, Or, Piecewise, evaluate, exp
from sympy import log as ln

from proofs.constants import CONSTANTS
from proofs.priors import OJ, PRIORS, ROBBINS, UNIFORM, Prior, hi, lam, lo, m0, t
from proofs.symbols import Name, Notation, substitute

# Variables. A claim is about every value in a variable's domain that meets its hypothesis.
y = Name("y", "(X_i - m_0)", "one observation of the path, less m0")
s0 = Name("s0", "s_0", "the aggregate's share of the uniform mixture", domain=lambda s0: (s0 > 0, s0 < 1))
alpha = Name("alpha", r"\alpha", "the level of the Ville event", domain=lambda alpha: (alpha > 0, alpha < 1))
rho = Name("rho", r"\rho_n", "the width of a window of bets", domain=lambda rho: (rho > 0,))
lam1, lam2 = Name("lam1", r"\lambda_1", "a bet"), Name("lam2", r"\lambda_2", "a bet")
a, b, p, q, x, z = (Name(letter, letter, "a real number") for letter in "abpqxz")
delta = Name("delta", r"\delta", "a real number")
K = Name("K", r"K_\alpha", "a constant that is said to exist")
C1, C2 = (Name(f"C{i}", f"C_{i}", "a constant that is said to exist", domain=lambda C: (C > 0,)) for i in (1, 2))


class OverPath(Notation):
    """One number from the values of an expression in `y` along the path."""


class total(OverPath):
    latex = r"\sum_{i=1}^{n} #1"


class highest(OverPath):
    latex = r"\max_{i \le n} #1"


class lowest(OverPath):
    latex = r"\min_{i \le n} #1"


class f(Notation):
    """The log-wealth of a fixed bet: -inf where the bet is ruined, undefined where a factor is negative."""

    latex = "f_n(#1)"

    def definition(self) -> Basic:
        return total(ln(1 - self.args[0] * y))


class df(Notation):
    latex = "f'_n(#1)"

    def definition(self) -> Basic:
        return -total(y / (1 - self.args[0] * y))


class ddf(Notation):
    latex = "f''_n(#1)"

    def definition(self) -> Basic:
        return -total(y**2 / (1 - self.args[0] * y) ** 2)


class W(Notation):
    latex = "W_n(#1)"

    def definition(self) -> Basic:
        return exp(f(self.args[0]))


class Density(Notation):
    prior: Prior

    def definition(self) -> Basic:
        return substitute(self.prior.density, {lam: self.args[0]})


class pi_uniform(Density):
    latex, prior = r"\pi^{\mathrm{unif}}(#1)", UNIFORM


class pi_robbins(Density):
    latex, prior = r"\pi(#1)", ROBBINS


class pi_oj(Density):
    latex, prior = r"\pi^{\mathrm{OJ}}(#1)", OJ


class Mixed(Notation):
    """Mixed(Symbol(prior), a, b) integrates W(lam) times that prior from a to b. Integrals unfold to it."""


class Mass(Notation):
    """Mass(Symbol(prior), a, b) integrates that prior from a to b."""

    def definition(self) -> Basic:
        name, start, end = self.args
        return PRIORS[name.name].mass_to(end) - PRIORS[name.name].mass_to(start)


def _mixture(density: type[Density], mark: str) -> Name:
    prior = density.prior
    wealth = Integral(W(lam) * density(lam), (lam, prior.lo, prior.hi))
    return Name(f"lnW_{prior.name}", rf"\ln W{mark}_n", f"log-wealth of the {prior.name} mixture", ln(wealth))


with evaluate(False):
    n = Name("n", "n", "the number of observations", total(1))
    S = Name("S", "S_n", "the sum of X - m0", total(y))
    V = Name("V", "V_n", "the sum of (X - m0)^2", total(y**2))
    beta_l = Name("beta_l", r"\beta_l", "min(m0, 1 - m0)", Min(m0, 1 - m0))
    beta_u = Name("beta_u", r"\beta_u", "max(m0, 1 - m0)", Max(m0, 1 - m0))

    lam_star = Name("lam_star", r"\lambda^*_n", "the best bet in I_m0; 0 when V = 0")
    lam_star_oj = Name("lam_star_oj", r"\lambda^{*,\mathrm{OJ}}_n", "the best bet in [-1, 1]; 0 when V = 0")
    on_boundary = Name(
        "on_boundary",
        r"\lambda^*_n \in \operatorname{Bd}(I_{m_0})",
        "lam_star is an end of I_m0",
        Or(Eq(lam_star, lo), Eq(lam_star, hi)),
    )
    on_boundary_oj = Name(
        "on_boundary_oj",
        r"|\lambda^{*,\mathrm{OJ}}_n| = 1",
        "lam_star_oj is -1 or 1",
        Or(Eq(lam_star_oj, -1), Eq(lam_star_oj, 1)),
    )
    # The paper leaves these undefined at lam_star = 0; B.5's proof treats 0 as positive.
    alpha_n = Name(
        "alpha_n", r"\alpha_n", "1 - m0 if lam_star >= 0, else m0", Piecewise((1 - m0, lam_star >= 0), (m0, True))
    )
    beta_n = Name("beta_n", r"\beta_n", "m0 if lam_star >= 0, else 1 - m0", 1 - alpha_n)

    lnW_star = Name("lnW_star", r"\ln W^*_n", "the best log-wealth in I_m0", f(lam_star))
    lnW_star_oj = Name("lnW_star_oj", r"\ln W^{*,\mathrm{OJ}}_n", "the best log-wealth in [-1, 1]", f(lam_star_oj))
    KL_inf = Name("KL_inf", r"\operatorname{KL_{inf}}(\hat{Q}_n, m_0)", "KL_inf in its dual form", lnW_star / n)

    lnW_uniform = _mixture(pi_uniform, r"^{\mathrm{unif}}")
    lnW_robbins = _mixture(pi_robbins, "")
    lnW_oj = _mixture(pi_oj, r"^{\mathrm{OJ}}")
    lnW_aggregate = Name(
        "lnW_aggregate",
        r"\ln W^{\mathrm{agg}}_n",
        "log-wealth of the aggregate",
        ln(s0 * exp(lnW_uniform) + (1 - s0) * exp(lnW_oj)),
    )

    R_uniform = Name("R_uniform", r"R^{\mathrm{unif}}_n", "regret of the uniform mixture", lnW_star - lnW_uniform)
    R_robbins = Name("R_robbins", "R_n", "regret of the modified Robbins mixture", lnW_star - lnW_robbins)
    R_oj = Name("R_oj", r"R^{(2)}_n", "regret of the Orabona-Jun mixture against I_m0", lnW_star - lnW_oj)
    R_aggregate = Name("R_aggregate", r"R^{\mathrm{agg}}_n", "regret of the aggregate", lnW_star - lnW_aggregate)
    R_oj_restricted = Name(
        "R_oj_restricted",
        r"R^{\mathrm{OJ}}_n",
        "regret of the Orabona-Jun mixture against [-1, 1]",
        lnW_star_oj - lnW_oj,
    )

NAMES = {value.name: value for value in list(globals().values()) if isinstance(value, Name)} | CONSTANTS
FUNCTIONS = {function.__name__: function for function in (total, f, df, ddf, W, pi_uniform, pi_robbins, pi_oj)}
CONDITIONS = frozenset({on_boundary, on_boundary_oj})  # the names that are true or false
VARIABLES = (s0, alpha, rho, lam1, lam2, lam, y, a, b, p, q, t, x, z, delta, K, C1, C2)
