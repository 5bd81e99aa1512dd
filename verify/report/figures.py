"""The figures about the whole paper."""

from dataclasses import dataclass
from io import BytesIO

from verify.audit.model import Report


@dataclass(frozen=True)
class Caption:
    title: str
    caption: str


FIGURES = {
    "regret": Caption(
        "Regret of the four strategies against n",
        "Both paths have m0 = 1/2, and ln n is a straight line on these axes. The typical path is a fair coin at the "
        "edge of the law of the iterated logarithm: the uniform mixture pays about half of ln n there, and the other "
        "three stay near ln ln n. On the path of all ones the Orabona-Jun regret is linear and leaves the frame, "
        "while the other three stay near ln n. The modified Robbins mixture and the aggregate do well on both.",
    ),
    "slack": Caption(
        "Each branch's slack against V",
        "The least distance from the regret up to its bound, among some of the paths searched, grouped by V. "
        "It stays above 2 nats, so testing these bounds alone could not expose a constant that is wrong by a factor "
        "of 2; the proof steps can. Branch 4's slack grows with V and leaves the frame.",
    ),
    "branches": Caption(
        "The four branches of Theorem 4.1, and some of the cases tested",
        "The scaling puts the two edges in the same place for every m0. Branches 1 and 2 lie under the shallow edge, "
        "and differ in whether the best bet is at an end. Branch 3 is the wedge between the edges, which opens only "
        "at a large V, so short random paths never reach it. Branch 4 lies above both.",
    ),
    "growth": Caption(
        "Growth rate against KL_inf",
        "Each point is the log-wealth per round after a million Bernoulli observations with a fixed share "
        "of ones, for m0 = 1/2. Three strategies lie on the diagonal, which is the best possible rate. The Orabona-Jun "
        "mixture does too, until the best bet leaves [-1, 1] at the dotted line.",
    ),
    "dependencies": Caption(
        "What rests on what",
        "An arrow runs from a result to one whose proof cites one of its statements; arrows that follow from others "
        "are left out. The mark and the colour give each result's verdict. A heavy border means that a statement "
        "fails as printed, and a dashed one that only a step of the proof does.",
    ),
}

_STYLE = {
    "svg.hashsalt": "verify",  # the ids in the file are otherwise random
    "svg.fonttype": "none",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 11,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 10.5,
}


def draw(name: str, report: Report) -> bytes:
    """One of FIGURES, as SVG."""
    # A report without figures need not wait for Matplotlib.
    import matplotlib.style

    from verify.report import charts, graph

    painters = {
        "regret": charts.regret,
        "slack": charts.slack,
        "branches": charts.plane,
        "growth": charts.growth,
        "dependencies": graph.dependencies,
    }
    with matplotlib.style.context(["default", _STYLE]):
        image = BytesIO()
        painters[name](report).savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return image.getvalue()
