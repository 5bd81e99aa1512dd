"""The paper's numeric constants, each defined once: name, meaning, printed value, and the end of the range tried."""

from sympy import E, Integer, Rational, evaluate

from verify.model.symbols import Constant


def _whole(name: str, meaning: str, printed: int, limit: int = 0) -> Constant:
    return Constant(name, str(printed), meaning, Integer(printed), Integer(limit))


with evaluate(False):
    prior_scale = Constant("prior_scale", "6.6e", "scale in both Robbins priors", Rational(33, 5) * E, 2 * E)
    envelope_scale = Constant("envelope_scale", "14e", "scale in the iterated logarithms", 14 * E, 2 * E)

uniform_offset = _whole("uniform_offset", "the +1 of Theorem 3.1", 1, -1)
bet_shrinkage = _whole("bet_shrinkage", "the 2 in B.3's lower bound on the best bet", 2)
drift_threshold = _whole("drift_threshold", "the 2 in sqrt(2V), which separates the branches", 2, 16)
branch_ratio = _whole("branch_ratio", "the 5 in beta_l V/5, which separates branches 3 and 4 of Theorem 4.1", 5, 1)
peak_factor = _whole("peak_factor", "the 2 in B.5's 2/alpha_n^2", 2)
window_offset = _whole("window_offset", "the +1 of B.5", 1, -1)
window_factor = _whole("window_factor", "the 8 of B.5", 8)
density_factor = _whole("density_factor", "the 4 of B.6, B.7 and B.10", 4)
bet_curvature = _whole("bet_curvature", "the 5 in B.7's upper bound on the best bet", 5)
drift_offset = _whole("drift_offset", "the +1 of B.7", 1, -1)
drift_factor = Constant("drift_factor", r"\frac{20}{3}", "the 20/3 of B.7", Rational(20, 3), Integer(0))
bernstein_linear = Constant("bernstein_linear", r"\frac{4}{3}", "the 4/3 of B.9", Rational(4, 3), Integer(0))
bernstein_variance = _whole("bernstein_variance", "the 2 of B.9", 2)
oj_branch_ratio = _whole("oj_branch_ratio", "the 5 in V/5, which separates branches 3 and 4 of Theorem E.1", 5, 1)
oj_density_factor = _whole("oj_density_factor", "the 2 in E.1's ln(2/ln ln(6.6e))", 2)
oj_inner_offset = _whole("oj_inner_offset", "the 6 in branch 1 of Theorem E.1", 6)
oj_edge_offset = _whole("oj_edge_offset", "the 2 in branch 2 of Theorem E.1", 2)
oj_drift_factor = Constant(
    "oj_drift_factor", r"\frac{20}{3}", "the 20/3 in branch 3 of Theorem E.1", Rational(20, 3), Integer(0)
)
oj_far_factor = _whole("oj_far_factor", "the 7 in branch 4 of Theorem E.1", 7)

CONSTANTS = {value.name: value for value in list(globals().values()) if isinstance(value, Constant)}
