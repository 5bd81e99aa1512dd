"""The figures that plot the paper's quantities. Their numbers are the float screen's, and no verdicts."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from proofs.constants import prior_scale
from verify.audit.model import Report
from verify.wealth.batch import Batch, Paths
from verify.wealth.batch_rough import Array, Rough
from verify.wealth.path import Path

HALF = Fraction(1, 2)
WIDTH = 6.4  # inches

# Okabe and Ito's colours, each with a line and a marker of its own.
_LOOKS = [("#0072b2", "-", "o"), ("#d55e00", "--", "s"), ("#009e73", "-.", "^"), ("#222222", ":", "x")]
_STRATEGIES = {"uniform": "uniform", "robbins": "modified Robbins", "oj": "Orabona-Jun", "aggregate": "aggregate"}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def coin(n: int, ones: int) -> Path:
    return Path.of(HALF, {0: n - ones, 1: ones})


def regrets(paths: Sequence[Path]) -> dict[str, Array]:
    """Of each strategy against the best bet in I_m0, with s0 = 1/2."""
    batch = _batch(paths)
    aggregate = -batch.aggregate(Rough(np.float64(0.5)), lambda prior: -batch.full_regret(prior))
    return {name: (aggregate if name == "aggregate" else batch.full_regret(name)).mid for name in _STRATEGIES}


def regret(_: Report) -> Figure:
    powers = np.arange(2, 61) / 2
    lengths = [int(10**power) for power in powers]
    # For a coin V = n/4, so this many ones put S at sqrt(2 V ln ln(e^e + V)).
    ones = [n // 2 + int(math.sqrt(n / 2 * math.log(math.log(math.e**math.e + n / 4)))) for n in lengths]
    panels = {"A typical path": map(coin, lengths, ones), "An adversarial path: all ones": map(coin, lengths, lengths)}
    figure = Figure((WIDTH, 3.3))
    figure.subplots_adjust(0.085, 0.14, 0.98, 0.91, wspace=0.1)
    for axes, (title, paths) in zip(figure.subplots(1, 2, sharey=True), panels.items(), strict=True):
        for (name, values), (colour, line, _marker) in zip(regrets(list(paths)).items(), _LOOKS, strict=True):
            axes.plot(powers, np.minimum(values, 1000), color=colour, linestyle=line, label=_STRATEGIES[name])
        axes.set(title=title, xlabel="n", xlim=(0, 31), ylim=(0, 75))
        _decades(axes, x=range(0, 31, 10))
    figure.axes[0].set_ylabel("regret, in nats")
    figure.axes[0].legend(loc="upper left")
    return figure


def growth(_: Report) -> Figure:
    n = 10**6
    paths = [coin(n, round(n * share)) for share in np.sqrt(np.linspace(0, 1, 41)) / 2 + 0.5]
    batch = _batch(paths)
    divergence = batch.best("uniform").mid / n
    figure = Figure((WIDTH, 3.3))
    figure.subplots_adjust(0.1, 0.15, 0.98, 0.97)
    axes = figure.subplots()
    axes.plot(divergence[[0, -1]], divergence[[0, -1]], color="#999999", linewidth=0.8, label="the best possible")
    for place, ((name, values), (colour, _line, marker)) in enumerate(zip(regrets(paths).items(), _LOOKS, strict=True)):
        shown = slice(None) if name == "oj" else slice(place - (place > 2), None, 3)
        rate = divergence - values / n
        axes.plot(divergence[shown], rate[shown], marker, color=colour, fillstyle="none", label=_STRATEGIES[name])
    axes.axvline(divergence[np.abs(batch.best_bet("uniform").mid) <= 1 + 1e-9].max(), color="#555555", linestyle=":")
    axes.set(xlabel="KL_inf(Q, 1/2), in nats", ylabel="log-wealth per round")
    axes.legend(loc="lower right")
    return figure


def _batch(paths: Sequence[Path]) -> Batch:
    return Batch(Paths.of(paths), prior_scale.definition)


def _decades(axes: Axes, **powers: range) -> None:
    """Label an axis that holds a base-10 logarithm."""
    for name, ticks in powers.items():
        labels = [f"10{str(tick).translate(_RAISED)}" if tick else "1" for tick in ticks]
        getattr(axes, f"{name}axis").set_ticks(list(ticks), labels)
