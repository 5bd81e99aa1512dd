"""The figure of what rests on what."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from verify.audit.model import FAILING, Report
from verify.report.story import MARKS, Section, Story

Edge = tuple[str, str]
_FILLS = {"proved": "#d3eedd", "holds": "#dbe8f8", "violated": "#f6c9c5", "undefined": "#f0d7f2"}
ACROSS = 5  # boxes in a row


def direct_edges(uses: Mapping[str, Sequence[str]]) -> list[Edge]:
    """The citations that do not follow from others. Of two results that cite each other, the first met goes below.

    >>> direct_edges({"c": ["a", "b"], "b": ["a"], "a": []})
    [('b', 'c'), ('a', 'b')]
    """
    below: dict[str, set[str]] = {}
    kept: dict[str, list[str]] = {}

    def visit(label: str, trail: tuple[str, ...]) -> set[str]:
        if label not in below:
            kept[label] = [used for used in uses[label] if used not in trail]
            below[label] = set(kept[label]).union(*(visit(used, (*trail, label)) for used in kept[label]))
        return below[label]

    for label in uses:
        visit(label, ())
    return [(used, label) for label in uses for used in kept[label] if not any(used in below[o] for o in kept[label])]


def layout(labels: Sequence[str], edges: Sequence[Edge]) -> dict[str, tuple[int, int]]:
    """A column and a row for each result: under all that it cites, and placed to keep the arrows short and clear."""
    linked = [label for label in labels if any(label in edge for edge in edges)]
    place: dict[str, tuple[int, int]] = {}
    for waiting in (linked, [label for label in labels if label not in linked]):
        while waiting := [label for label in waiting if label not in place]:
            row = 1 + max((at for _, at in place.values()), default=-1)
            ready = [label for label in waiting if all(start in place for start, end in edges if end == label)]
            place |= {label: (column, row) for column, label in enumerate(ready[:ACROSS])}

    def cost(trial: Mapping[str, tuple[int, int]]) -> float:
        taken, total = set(trial.values()), 0.0
        for start, end in edges:
            (x0, y0), (x1, y1) = trial[start], trial[end]
            passes = ((x0 + (x1 - x0) * (y - y0) / (y1 - y0), y) for y in range(y0 + 1, y1))
            total += (x1 - x0) ** 2 + 12 * sum((round(x), y) in taken and abs(x - round(x)) < 0.45 for x, y in passes)
        return total

    best, improved = cost(place), True
    while improved:
        improved = False
        for row in sorted({place[label][1] for label in linked}):
            for one, other in combinations(range(ACROSS), 2):
                swap = {(one, row): (other, row), (other, row): (one, row)}
                trial = {label: swap.get(at, at) for label, at in place.items()}
                if (score := cost(trial)) < best:
                    place, best, improved = trial, score, True
    return place


def dependencies(report: Report) -> Figure:
    sections = {section.label: section for section in Story(report, {}).results}
    edges = direct_edges({label: section.uses for label, section in sections.items()})
    place = layout(list(sections), edges)
    rows = 1 + max(row for _, row in place.values())
    figure = Figure((6.4, 0.62 * rows))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.55, ACROSS - 0.45), ylim=(rows - 0.5, -0.5))
    axes.set_axis_off()
    for start, end in edges:
        (x0, y0), (x1, y1) = place[start], place[end]
        ends = (x0, y0 + 0.3), (x1 + (x0 - x1) * 0.05, y1 - 0.3)
        axes.add_artist(
            FancyArrowPatch(
                *ends, arrowstyle="-|>", mutation_scale=9, color="#566070", linewidth=0.8, shrinkA=0, shrinkB=0
            )
        )
    for label, section in sections.items():
        text = f"{label}\n{MARKS[section.verdict]} {section.verdict}"
        axes.text(*place[label], text, ha="center", va="center", fontsize=8.5, bbox=_box(section))
    return figure


def _box(section: Section) -> dict[str, object]:
    return {
        "boxstyle": "round,pad=0.3",
        "facecolor": _FILLS.get(section.verdict, "#fff4d6"),
        "edgecolor": "#1c2026",
        "linewidth": 1.8 if section.verdict in FAILING else 0.8,
        "linestyle": "--" if section.gaps else "-",
    }
