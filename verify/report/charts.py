"""The figures that plot the paper's quantities. Their numbers are the float screen's, and no verdicts."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verify.audit.budgets import BUDGETS
from verify.audit.model import Report
from verify.language.unfold import Problem, unfold, variables_of
from verify.model.figures import BoundChart, BranchMap, GrowthChart, RegretChart, SlackChart
from verify.model.game import ALL_BETS, S, V, m0
from verify.model.theory import Theory
from verify.search.genes import decode
from verify.search.hunt import WIDTH as DISTINCT
from verify.search.hunt import pool
from verify.search.screen import Screen
from verify.wealth.batch import Batch, Paths
from verify.wealth.batch_rough import Array, Rough
from verify.wealth.path import Path

HALF = Fraction(1, 2)
WIDTH = 6.4  # inches
SHOWN = 3_000  # paths of the pool: every branch is tested on these at any effort

# Okabe and Ito's colours, each with a line and a marker of its own.
_LOOKS = [("#0072b2", "-", "o"), ("#d55e00", "--", "s"), ("#009e73", "-.", "^"), ("#222222", ":", "x")]
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def coin(n: int, ones: int) -> Path:
    return Path.of(HALF, {0: n - ones, 1: ones})


@np.errstate(all="ignore")
def regrets(chart: RegretChart, paths: Sequence[Path]) -> dict[str, Array]:
    """An aggregate gives each part half."""
    trees = {label: unfold(quantity, {}) for label, quantity in chart.regrets.items()}
    halves = {share.name: Rough(np.float64(0.5)) for share in variables_of(*trees.values())}
    screen = Screen(Batch(Paths.of(paths)), halves)
    return {label: screen.value(tree).mid for label, tree in trees.items()}


def regret(chart: RegretChart, *_: object) -> Figure:
    powers = np.arange(2, 61) / 2
    lengths = [int(10**power) for power in powers]
    # For a coin V = n/4, so this many ones put S at sqrt(2 V ln ln(e^e + V)).
    ones = [n // 2 + int(math.sqrt(n / 2 * math.log(math.log(math.e**math.e + n / 4)))) for n in lengths]
    panels = {
        "A typical path": map(coin, lengths, ones, strict=True),
        "An adversarial path: all ones": map(coin, lengths, lengths, strict=True),
    }
    figure = Figure((WIDTH, 3.3))
    figure.subplots_adjust(0.1, 0.16, 0.975, 0.91, wspace=0.12)
    for axes, (title, paths) in zip(figure.subplots(1, 2, sharey=True), panels.items(), strict=True):
        for (name, values), (colour, line, _marker) in zip(regrets(chart, list(paths)).items(), _LOOKS, strict=True):
            axes.plot(powers, np.minimum(values, 1000), color=colour, linestyle=line, label=name)
        axes.set(title=title, xlabel="n", xlim=(0, 31), ylim=(0, 75))
        _decades(axes, x=range(0, 31, 10))
    figure.axes[0].set_ylabel("regret, in nats")
    figure.axes[0].legend(loc="upper left")
    return figure


@np.errstate(all="ignore")
def bounds(chart: BoundChart, _: Report, theory: Theory) -> Figure:
    def path(n: int, mean: Fraction) -> Path:
        ones = round(n * mean + 1.2 * math.sqrt(n * mean * (1 - mean)))
        return Path.of(mean, {0: n - ones, 1: ones})

    lengths, means = np.arange(4, 61) / 2, np.linspace(-3, math.log10(0.5), 40)
    panels = (
        ("m₀ = 1/2", "n", lengths, [path(int(10**power), HALF) for power in lengths]),
        ("n = 10,000", "m₀", means, [path(10**4, Fraction(10**power).limit_denominator(10**5)) for power in means]),
    )
    figure = Figure((WIDTH, 3.3))
    figure.subplots_adjust(0.1, 0.16, 0.975, 0.91, wspace=0.12)
    for axes, (title, name, powers, paths) in zip(figure.subplots(1, 2, sharey=True), panels, strict=True):
        screen = Screen(Batch(Paths.of(paths)), {})
        curves = {"regret": screen.value(unfold(chart.regret, {})).mid}
        for label, ids in chart.bounds.items():
            problems = [Problem.of(theory.claims[id_], {}) for id_ in ids]
            applies = [
                np.all([np.ones(len(paths), bool), *(screen.truth(c).true for c in one.given)], axis=0)
                for one in problems
            ]
            curves[label] = np.select(applies, [screen.value(one.states.rhs).mid for one in problems], np.nan)
        for (label, values), (colour, line, _marker) in zip(curves.items(), _LOOKS, strict=False):
            axes.plot(powers, np.log10(values), color=colour, linestyle=line, label=label)
        axes.set(title=title, xlabel=name, ylim=(-0.5, 6.5))
        _decades(axes, x=range(0, 31, 10) if name == "n" else range(-3, 0), y=range(0, 7, 2))
    figure.axes[0].set_ylabel("nats")
    figure.axes[0].legend(loc="upper left")
    return figure


def growth(chart: GrowthChart, *_: object) -> Figure:
    n = 10**6
    paths = [coin(n, round(n * share)) for share in np.sqrt(np.linspace(0, 1, 41)) / 2 + 0.5]
    batch = Batch(Paths.of(paths))
    divergence = batch.best(ALL_BETS).mid / n
    figure = Figure((WIDTH, 3.3))
    figure.subplots_adjust(0.11, 0.17, 0.98, 0.97)
    axes = figure.subplots()
    axes.plot(divergence[[0, -1]], divergence[[0, -1]], color="#999999", linewidth=0.8, label="the best possible")
    for place, ((name, values), (colour, _line, marker)) in enumerate(
        zip(regrets(chart, paths).items(), _LOOKS, strict=True)
    ):
        # Strategies that coincide take turns.
        shown = slice(None) if values.max() > n / 100 else slice(place - (place > 2), None, 3)
        rate = divergence - values / n
        axes.plot(divergence[shown], rate[shown], marker, color=colour, fillstyle="none", label=name)
    inside = np.abs(batch.best_bet(ALL_BETS).mid - batch.best_bet(chart.restricted.interval).mid) <= 1e-9
    axes.axvline(divergence[inside].max(), color="#555555", linestyle=":")
    axes.set(xlabel="KL_inf(Q, 1/2), in nats", ylabel="log-wealth per round")
    axes.legend(loc="lower right")
    return figure


def branches(report: Report, theory: Theory, ids: Sequence[str]) -> tuple[Batch, dict[int, tuple[Array, Array]]]:
    """The first paths of the search's pool. For each branch of a theorem, the rows in it and the slack there."""
    budget = BUDGETS["statement"][report.effort]
    genes = pool(report.seed, budget.pool, DISTINCT, budget.region)[0]
    batch, found = Batch(decode(genes[:, :SHOWN], budget.region)), {}
    with np.errstate(all="ignore"):
        for number, id_ in enumerate(ids, 1):
            problem = Problem.of(theory.claims[id_], {})
            rows = np.flatnonzero(np.all([Screen(batch, {}).truth(part).true for part in problem.given], axis=0))
            truth = Screen(batch[rows], {}).truth(problem.states)
            found[number] = rows, np.where(truth.true | truth.false, truth.slack.mid, np.nan)
    return batch, found


def slack(chart: SlackChart, report: Report, theory: Theory) -> Figure:
    figure = Figure((WIDTH, 3.3))
    figure.subplots_adjust(0.1, 0.16, 0.975, 0.91, wspace=0.22)
    for axes, (title, ids) in zip(figure.subplots(1, 2, sharey=True), chart.branches.items(), strict=True):
        batch, found = branches(report, theory, ids)
        for (number, (rows, slacks)), (colour, _line, marker) in zip(found.items(), _LOOKS, strict=True):
            bins = 2 * np.round(np.log10(batch.V.mid[rows] + 1e-300) / 2)
            powers = [power for power in range(-10, 31, 2) if np.isfinite(slacks[bins == power]).any()]
            least = [np.nanmin(slacks[bins == power]) for power in powers]
            axes.plot(powers, least, marker, color=colour, markersize=5, fillstyle="none", label=f"branch {number}")
        axes.set(title=title, xlabel="V", xlim=(-11, 31), ylim=(0, 20), yticks=range(0, 21, 5))
        _decades(axes, x=range(-10, 31, 10))
    figure.axes[0].set_ylabel("least slack, in nats")
    figure.axes[1].legend(loc="upper center", ncols=2, columnspacing=0.2, handletextpad=0)
    return figure


def plane(chart: BranchMap, report: Report, theory: Theory) -> Figure:
    batch, found = branches(report, theory, chart.branches)
    # In these units the branches have the same edges for every m0 as for m0 = 1/2.
    unit = 2 * np.minimum(batch.paths.m0, batch.paths.rest)
    x, y = np.log10(unit**2 * batch.V.mid + 1e-300), np.log10(unit * np.abs(batch.S.mid) + 1e-300)
    figure = Figure((WIDTH, 4.2))
    figure.subplots_adjust(0.135, 0.13, 0.97, 0.97)
    axes = figure.subplots(subplot_kw={"xlim": (-10, 30), "ylim": (-10, 30)})
    for (number, (rows, _)), (colour, _line, marker) in zip(found.items(), _LOOKS, strict=True):
        rows = rows[(x[rows] > -10) & (y[rows] > -10)][:160]
        axes.plot(x[rows], y[rows], marker, color=colour, ms=3.5, mew=0.6, fillstyle="none", label=f"branch {number}")
    powers = np.array([-10.0, 30.0])
    for condition in theory.claims[chart.outlined].given:
        if condition.has(S):
            edge = unfold(condition.rhs if condition.lhs.has(S) else condition.lhs, {})
            heights = [math.log10(edge.subs({V: 10**power, m0: HALF}).doit()) for power in powers]
            axes.plot(powers, heights, color="#444444", linewidth=0.9)
    axes.set(xlabel="V, times (2β)², where β = min(m₀, 1 - m₀)", ylabel="|S|, times 2β")
    _decades(axes, x=range(-10, 31, 10), y=range(-10, 31, 10))
    axes.legend(loc="upper left", markerscale=1.6)
    return figure


def _decades(axes: Axes, **powers: range) -> None:
    """Label an axis that holds a base-10 logarithm."""
    for name, ticks in powers.items():
        labels = [f"10{str(tick).translate(_RAISED)}" if tick else "1" for tick in ticks]
        getattr(axes, f"{name}axis").set_ticks(list(ticks), labels)
