"""The figure of what rests on what."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from textwrap import fill

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path as Curve

from verify.audit.model import Report
from verify.model.theory import Theory
from verify.report.outline import MARKS, Outline, Section
from verify.report.phrases import anchor
from verify.wealth.batch_rough import Array

Edge = tuple[str, str]
Spot = tuple[int, int]  # column, row
_FILLS = {"proved": "#d3eedd", "holds": "#dbe8f8", "violated": "#f6c9c5", "undefined": "#f0d7f2"}
ACROSS = 5  # boxes in a row
BOX = (0.4, 0.26)  # half the width and height of one, in columns and rows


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


def layout(labels: Sequence[str], edges: Sequence[Edge]) -> dict[str, Spot]:
    """A column and a row for each result: under all that it cites, and placed to keep the arrows short."""
    linked = [label for label in labels if any(label in edge for edge in edges)]
    place: dict[str, Spot] = {}
    for waiting in (linked, [label for label in labels if label not in linked]):
        while waiting := [label for label in waiting if label not in place]:
            row = 1 + max((at for _, at in place.values()), default=-1)
            ready = [label for label in waiting if all(start in place for start, end in edges if end == label)]
            place |= {label: (column, row) for column, label in enumerate(ready[:ACROSS])}

    def cost(trial: Mapping[str, Spot]) -> int:
        return sum((trial[start][0] - trial[end][0]) ** 2 for start, end in edges)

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


def route(start: Spot, end: Spot, boxes: Sequence[Spot]) -> Array:
    """The control points of the straightest cubic that passes behind the fewest boxes."""
    first = np.add(start, (0, BOX[1]))
    last = np.add(end, (0.05 * (start[0] - end[0]), -BOX[1]))
    bends = np.array(sorted(product(np.linspace(-1.5, 1.5, 13), repeat=2), key=lambda pair: np.abs(pair).sum()))
    controls = np.repeat(np.linspace(first, last, 4)[None], len(bends), axis=0)
    controls[:, 1:3, 0] += bends
    t = np.linspace(0.03, 0.97, 40)[:, None]
    points = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ controls
    between = np.reshape([box for box in boxes if start[1] < box[1] < end[1]], (-1, 2))
    hidden = (np.abs(points[:, :, None] - between) < BOX).all(axis=3).sum(axis=(1, 2))
    outside = (np.abs(points[:, :, 0] - (ACROSS - 1) / 2) > ACROSS / 2).sum(axis=1)
    return controls[np.argmin(hidden + outside)]


def dependencies(_: object, report: Report, theory: Theory) -> Figure:
    sections = {section.label: section for section in Outline(report, theory).results if not section.ours}
    edges = direct_edges(
        {label: [used for used in section.uses if used in sections] for label, section in sections.items()}
    )
    place = layout(list(sections), edges)
    rows = 1 + max(row for _, row in place.values())
    figure = Figure((6.4, 0.72 * rows))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.55, ACROSS - 0.45), ylim=(rows - 0.5, -0.5))
    axes.set_axis_off()
    for start, end in edges:
        curve = Curve(route(place[start], place[end], list(place.values())), [Curve.MOVETO, *[Curve.CURVE4] * 3])
        axes.add_patch(FancyArrowPatch(path=curve, arrowstyle="-|>", mutation_scale=9, color="#566070", linewidth=0.8))
    for label, section in sections.items():
        text = f"{fill(section.name, 16)}\n{MARKS[section.status]} {section.status}"
        link = f"report.html#r-{anchor(label)}"
        axes.text(*place[label], text, ha="center", va="center", fontsize=8, bbox=_box(section), url=link)
    return figure


def _box(section: Section) -> dict[str, object]:
    return {
        "boxstyle": "round,pad=0.3",
        "facecolor": _FILLS.get(section.status, "#fff4d6"),
        "edgecolor": "#1c2026",
        "linewidth": 0.8,
        "linestyle": "--" if section.gaps else "-",
    }
