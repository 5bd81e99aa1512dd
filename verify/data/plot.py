"""The interval over time; and for a test, wealth against 1/alpha, and each strategy's regret against its bounds."""

import io
import math
from fractions import Fraction
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sympy import Ge

from verify.data.analysis import Analysis, Estimate, Prefix, Run
from verify.data.steps import Floats
from verify.data.view import source
from verify.language.unfold import Problem
from verify.model.claim import Claim
from verify.model.game import Regret

STYLES = [
    ("#0072b2", "--"),
    ("#000000", "-"),
    ("#d55e00", "-."),
    ("#009e73", ":"),
    ("#e69f00", "--"),
    ("#56b4e9", "-."),
]
MARKERS = "ov^sDPX<>"
UNDATED: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def draw(
    found: Estimate, ends: tuple[Floats, Floats], test: tuple[Run, list[Prefix]] | None, suffix: str, maker: str
) -> bytes:
    # The title holds a column's name, which is no formula.
    with rc_context({"svg.hashsalt": "verify", "svg.fonttype": "none", "text.usetex": False}):
        figure = Figure(figsize=(11, 14 if test else 4.5), layout="constrained")
        mean = f"m0 = {found.m0}" if isinstance(found, Analysis) else "The mean"
        figure.suptitle(f"{mean} on {source(found)}", parse_math=False)
        wide: list[Any] = [["interval"] * 2]
        if test:
            run, prefixes = test
            regrets = run.theory.named(Regret)
            chosen = next(
                name for name, one in regrets.items() if one.strategy == run.theory.strategies[found.strategy]
            )
            others = [name for name in regrets if name != chosen][:4]
            wide += [["wealth"] * 2, [chosen] * 2]
        panels: list[Any] = [*wide, others[:2], others[2:]] if test else wide
        axes = figure.subplot_mosaic(panels, sharex=True)
        _interval(axes["interval"], found, *ends)
        if test:
            axes["interval"].axhline(float(run.null.mean), color="#cc79a7", label="m0")
            _wealth(axes["wealth"], run, found)
            for name in (chosen, *others):
                _regret(axes[name], prefixes, regrets[name], run.s0)
        for name, panel in axes.items():
            panel.set(xscale="log", xlabel="n", xlim=(0.9, max(1.1 * found.n, 10)))
            panel.tick_params(labelbottom=True)
            if [name, name] in wide:
                panel.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))
            else:
                panel.legend(fontsize="small")
            panel.grid(alpha=0.2)
        content = io.BytesIO()
        figure.savefig(content, format=suffix, metadata={"Creator": maker, **UNDATED[suffix]})
    return content.getvalue()


def _interval(panel: Axes, found: Estimate, lower: Floats, upper: Floats) -> None:
    times = np.unique(np.geomspace(1, (found.empty_from or found.n + 1) - 1 or 1, 2000).round().astype(int))
    edges, places = np.append(times, times[-1] + 1), np.append(times, times[-1]) - 1
    label = f"{found.strategy}, alpha = {found.alpha:g}"
    panel.fill_between(edges, lower[places], upper[places], step="post", color="#0072b2", alpha=0.4, label=label)
    if found.empty_from:
        panel.axvline(found.empty_from, color="#d55e00", linestyle="--", label="empty from here")
    panel.set(title="The means that were never rejected", ylabel="mean")


def _outline(logs: Floats) -> list[int]:
    """A few thousand places that keep every high and low, so that no crossing is lost."""
    cuts = np.unique(np.geomspace(1, len(logs) + 1, 2000).round().astype(int)) - 1
    pieces = zip(cuts[:-1].tolist(), np.split(logs, cuts[1:-1]), strict=True)
    return sorted({start + int(place) for start, piece in pieces for place in (piece.argmin(), piece.argmax())})


def _wealth(panel: Axes, run: Run, analysis: Estimate) -> None:
    for (strategy, logs), (colour, dashes) in zip(run.log_wealth.items(), cycle(STYLES)):
        places = np.array(_outline(logs))
        label = strategy + " (decides)" * (strategy == analysis.strategy)
        panel.plot(places + 1, logs[places], dashes, color=colour, label=label, marker="." if len(logs) < 20 else "")
    threshold = -math.log(analysis.alpha)
    panel.axhline(threshold, color="#cc79a7", label=f"ln(1/alpha), alpha = {analysis.alpha:g}")
    if max(logs.max() for logs in run.log_wealth.values()) > 10 * max(threshold, 3):
        panel.set_yscale("symlog", linthresh=10)
    panel.set(title="Wealth against 1/alpha", ylabel="ln W")


def _regret(panel: Axes, prefixes: list[Prefix], quantity: Regret, s0: Fraction) -> None:
    problem = Problem.of(Claim("", "", Ge(quantity, 0, evaluate=False)), {})
    values = (
        prefix.figures.reals.middle(prefix.figures.walker(problem, s0).value(problem.states.lhs)) for prefix in prefixes
    )
    regrets = [max(float(value), 0.0) for value in values]
    panel.plot([prefix.n for prefix in prefixes], regrets, ".-", color="black", label="regret")
    limits: dict[str, dict[int, float]] = {}
    for prefix, regret in zip(prefixes, regrets, strict=True):
        for bound in prefix.bounds:
            if bound.limits == quantity.name and bound.slack is not None:
                limits.setdefault(bound.id, {})[prefix.n] = regret + bound.slack
    for index, (name, points) in enumerate(sorted(limits.items())):
        # A bound applies only at some times, so its line has gaps.
        heights = [points.get(prefix.n, math.nan) for prefix in prefixes]
        marker = MARKERS[index % len(MARKERS)]
        panel.plot([prefix.n for prefix in prefixes], heights, marker=marker, fillstyle="none", lw=0.7, label=name)
    if max([*regrets, *(value for points in limits.values() for value in points.values())]) > 50:
        panel.set_yscale("symlog", linthresh=10)
    panel.set(title=f"{quantity.name} and its bounds", ylabel="nats", ylim=(0, None))
