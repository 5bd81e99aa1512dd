"""A theory's figures, as SVG."""

from io import BytesIO
from typing import Any

from verify.audit.model import Report
from verify.model import figures
from verify.model.theory import Theory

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


def draw(name: str, report: Report, theory: Theory) -> bytes:
    """One of the theory's figures, as SVG."""
    # A report without figures need not wait for Matplotlib.
    import matplotlib.style

    from verify.report import charts, graph

    painters: dict[type, Any] = {
        figures.RegretChart: charts.regret,
        figures.BoundChart: charts.bounds,
        figures.SlackChart: charts.slack,
        figures.BranchMap: charts.plane,
        figures.GrowthChart: charts.growth,
        figures.CitationGraph: graph.dependencies,
    }
    figure = theory.figures[name]
    with matplotlib.style.context(["default", _STYLE]):
        image = BytesIO()
        painters[type(figure)](figure, report, theory).savefig(
            image, format="svg", metadata={"Date": None, "Creator": None}
        )
    return image.getvalue()
