"""The report's figures about the whole paper."""

from verify.model.figures import BoundChart, BranchMap, CitationGraph, GrowthChart, RegretChart, SlackChart

from .notation import R_aggregate, R_oj, R_robbins, R_uniform, lam_star_oj

_REGRETS = {"uniform": R_uniform, "modified Robbins": R_robbins, "Orabona-Jun": R_oj, "aggregate": R_aggregate}


def branches(label: str) -> list[str]:
    return [f"{label}/branch-{number}" for number in range(1, 5)]


FIGURES = {
    "regret": RegretChart(
        "Regret of the four strategies against n",
        "Both paths have m0 = 1/2, and ln n is a straight line on these axes. The typical path is a fair coin at the "
        "edge of the law of the iterated logarithm: the uniform mixture pays about half of ln n there, and the other "
        "three stay near ln ln n. On the path of all ones the Orabona-Jun regret is linear and leaves the frame, "
        "while the other three stay near ln n. The modified Robbins mixture and the aggregate do well on both.",
        _REGRETS,
    ),
    "sharper": BoundChart(
        "The modified Robbins mixture's regret, the paper's bound and ours",
        "The paths are coins whose S is 1.2 standard deviations from 0. The paper's bound grows like the inverse "
        "square of m0 as m0 falls. Ours, which is not in the paper, stays within a few nats of the regret.",
        R_robbins,
        {"Theorem 4.1": branches("4.1"), "our bound": ["sharper/regret"]},
    ),
    "slack": SlackChart(
        "Each branch's slack against V",
        "The least distance from the regret up to its bound, among some of the paths searched, grouped by V. "
        "It stays above 2 nats, so testing these bounds alone could not expose a constant that is wrong by a factor "
        "of 2; the proof steps can. Branch 4's slack grows with V and leaves the frame.",
        {f"Theorem {label}": branches(label) for label in ("4.1", "E.1")},
    ),
    "branches": BranchMap(
        "The four branches of Theorem 4.1, and some of the cases tested",
        "The scaling puts the two edges in the same place for every m0. Branches 1 and 2 lie under the shallow edge, "
        "and differ in whether the best bet is at an end. Branch 3 is the wedge between the edges, which opens only "
        "at a large V, so short random paths never reach it. Branch 4 lies above both.",
        branches("4.1"),
        "4.1/branch-3",
    ),
    "growth": GrowthChart(
        "Growth rate against KL_inf",
        "Each point is the log-wealth per round after a million Bernoulli observations with a fixed share "
        "of ones, for m0 = 1/2. Three strategies lie on the diagonal, which is the best possible rate. The Orabona-Jun "
        "mixture does too, until the best bet leaves [-1, 1] at the dotted line.",
        _REGRETS,
        lam_star_oj,
    ),
    "dependencies": CitationGraph(
        "What rests on what",
        "An arrow runs from a result to one whose proof cites one of its statements; arrows that follow from others "
        "are left out. Each box gives a result's verdict and leads to it. A dashed border marks a gap in the proof.",
    ),
}
