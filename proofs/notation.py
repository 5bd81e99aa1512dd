"""The paper's notation. `NAMES` and `FUNCTIONS` are what it adds to the claim language."""

from sympy import Max, Min, Piecewise, evaluate

from verify.model.game import (
    Aggregate,
    BestBet,
    BestWealth,
    Interval,
    Mixture,
    OnBoundary,
    Regret,
    S,
    V,
    W,
    X,
    alpha,
    binary,
    ddf,
    df,
    f,
    hi,
    lam,
    lam_star,
    lnW_star,
    lo,
    m0,
    n,
    t,
    total,
    y,
)
from verify.model.rules import a, b, lam1, lam2, x
from verify.model.symbols import Definition, Name, Variable

from .constants import CONSTANTS
from .priors import OJ, ROBBINS, UNIFORM

# A claim is about every value in a variable's domain that meets its hypothesis.
s0 = Variable("s0", "s_0", "the aggregate's share of the uniform mixture", lambda s0: (s0 > 0, s0 < 1))
rho = Variable("rho", r"\rho_n", "the width of a window of bets", lambda rho: (rho > 0,), rank=2)
p, q, z = (Variable(letter, letter, "a real number", rank=rank) for letter, rank in (("p", 9), ("q", 10), ("z", 13)))
delta = Variable("delta", r"\delta", "a real number", rank=14)
_EXISTS = "a constant that is said to exist"
K = Variable("K", r"K_\alpha", _EXISTS, rank=15)
C1, C2 = (Variable(f"C{i}", f"C_{i}", _EXISTS, lambda C: (C > 0,), rank=15 + i) for i in (1, 2))

pi_uniform, pi_robbins, pi_oj = UNIFORM.pi, ROBBINS.pi, OJ.pi

with evaluate(False):
    beta_l = Definition("beta_l", r"\beta_l", "min(m0, 1 - m0)", Min(m0, 1 - m0))
    beta_u = Definition("beta_u", r"\beta_u", "max(m0, 1 - m0)", Max(m0, 1 - m0))

    _OJ_BET = r"\lambda^{*,\mathrm{OJ}}_n"
    lam_star_oj = BestBet("lam_star_oj", _OJ_BET, "the best bet in [-1, 1]; 0 when V = 0", Interval(OJ.lo, OJ.hi))
    on_boundary = OnBoundary(
        "on_boundary",
        r"\lambda^*_n \in \operatorname{Bd}(I_{m_0})",
        r"\lambda^*_n \in I^\circ_{m_0}",
        "lam_star is an end of I_m0",
        lam_star,
    )
    on_boundary_oj = OnBoundary(
        "on_boundary_oj", f"|{_OJ_BET}| = 1", f"|{_OJ_BET}| < 1", "lam_star_oj is -1 or 1", lam_star_oj
    )
    # The paper leaves these undefined at lam_star = 0; B.5's proof treats 0 as positive.
    alpha_n = Definition(
        "alpha_n", r"\alpha_n", "1 - m0 if lam_star >= 0, else m0", Piecewise((1 - m0, lam_star >= 0), (m0, True))
    )
    beta_n = Definition("beta_n", r"\beta_n", "m0 if lam_star >= 0, else 1 - m0", 1 - alpha_n)

    lnW_star_oj = BestWealth("lnW_star_oj", r"\ln W^{*,\mathrm{OJ}}_n", "the best log-wealth in [-1, 1]", lam_star_oj)
    KL_inf = Definition("KL_inf", r"\operatorname{KL_{inf}}(\hat{Q}_n, m_0)", "KL_inf in its dual form", lnW_star / n)

    lnW_uniform = Mixture("lnW_uniform", r"\ln W^{\mathrm{unif}}_n", "log-wealth of the uniform mixture", UNIFORM)
    lnW_robbins = Mixture("lnW_robbins", r"\ln W_n", "log-wealth of the modified Robbins mixture", ROBBINS)
    lnW_oj = Mixture("lnW_oj", r"\ln W^{\mathrm{OJ}}_n", "log-wealth of the Orabona-Jun mixture", OJ)
    lnW_aggregate = Aggregate(
        "lnW_aggregate", r"\ln W^{\mathrm{agg}}_n", "log-wealth of the aggregate", s0, lnW_uniform, lnW_oj
    )

    R_uniform = Regret("R_uniform", r"R^{\mathrm{unif}}_n", "regret of the uniform mixture", lnW_star, lnW_uniform)
    R_robbins = Regret("R_robbins", "R_n", "regret of the modified Robbins mixture", lnW_star, lnW_robbins)
    R_oj = Regret("R_oj", r"R^{(2)}_n", "regret of the Orabona-Jun mixture against I_m0", lnW_star, lnW_oj)
    R_aggregate = Regret("R_aggregate", r"R^{\mathrm{agg}}_n", "regret of the aggregate", lnW_star, lnW_aggregate)
    R_oj_restricted = Regret(
        "R_oj_restricted",
        r"R^{\mathrm{OJ}}_n",
        "regret of the Orabona-Jun mixture against [-1, 1]",
        lnW_star_oj,
        lnW_oj,
    )

NAMES = {value.name: value for value in list(globals().values()) if isinstance(value, Name)} | CONSTANTS
FUNCTIONS = {function.__name__: function for function in (total, f, df, ddf, W, pi_uniform, pi_robbins, pi_oj)}
