"""The figures plot the right numbers, and show what their captions say."""

import math

import numpy as np
import pytest

import verify
from verify.audit.model import Report
from verify.paper import paper
from verify.report import charts, graph
from verify.report.outline import Outline

PAPER = paper()
RUN = Report(seed=0, effort="quick", claims=[])


def curves(axes):
    return {line.get_label(): line.get_xydata() for line in axes.lines}


@pytest.mark.parametrize(("n", "ones"), [(100, 100), (10**20, 10**20 // 2 + 10**10)])
def test_the_regrets_plotted_are_mpmaths(n, ones):
    for strategy, (plotted,) in charts.regrets(PAPER.figures["regret"], [charts.coin(n, ones)]).items():
        expected = verify.regret(
            {0: n - ones, 1: ones}, "1/2", strategy=PAPER.figures["regret"].regrets[strategy].name.removeprefix("R_")
        )
        assert plotted == pytest.approx(float(expected), rel=1e-5)


def test_regret_is_logarithmic_iterated_or_linear():
    typical, adversarial = map(curves, charts.regret(PAPER.figures["regret"], RUN, PAPER).axes)
    ln_n = 30 * math.log(10)
    assert typical["uniform"][-1] == pytest.approx([30, ln_n / 2], abs=1)
    for name in ("modified Robbins", "Orabona-Jun", "aggregate"):
        assert typical[name][-1, 1] == pytest.approx(math.log(ln_n), abs=2)
    for name in ("uniform", "modified Robbins", "aggregate"):
        assert adversarial[name][-1, 1] == pytest.approx(ln_n, abs=2)
    assert adversarial["Orabona-Jun"][4] == pytest.approx([3, 1000 * math.log(4 / 3)], rel=0.05)


def test_only_the_orabona_jun_mixture_grows_slower_and_only_past_the_line():
    (axes,) = charts.growth(PAPER.figures["growth"], RUN, PAPER).axes
    lines, edge = curves(axes), axes.lines[-1].get_xdata()[0]
    assert edge == pytest.approx(0.75 * math.log(1.5) + 0.25 * math.log(0.5))
    for name in ("uniform", "modified Robbins", "aggregate", "Orabona-Jun"):
        divergence, rate = lines[name].T
        assert list(divergence - rate > 1e-4) == list((divergence > edge) & (name == "Orabona-Jun"))


def test_every_branch_has_more_than_two_nats_of_slack():
    for axes in charts.slack(PAPER.figures["slack"], RUN, PAPER).axes:
        assert [points[:, 1].min() > 2 for points in curves(axes).values()] == [True] * 4


def test_the_cases_lie_between_the_edges_of_their_branches():
    (axes,) = charts.plane(PAPER.figures["branches"], RUN, PAPER).axes
    shallow, steep = (line.get_xydata() for line in axes.lines[4:])
    assert shallow[:, 1] == pytest.approx(np.log10(np.sqrt(2 * 10 ** shallow[:, 0])))
    assert steep[:, 1] == pytest.approx(steep[:, 0] - 1)
    for line, sides in zip(axes.lines, [(-1, 0), (-1, 0), (1, -1), (1, 1)], strict=False):
        x, y = line.get_xydata().T
        for edge, side in zip((shallow, steep), sides, strict=True):
            assert (side * (y - np.polyval(np.polyfit(*edge.T, 1), x))).min() > -1e-9


def test_each_result_has_its_own_place_under_those_it_cites(whole):
    uses = {section.label: section.uses for section in Outline(whole, PAPER).results}
    edges = graph.direct_edges(uses)
    place = graph.layout(list(uses), edges)
    assert ("B.1", "B.6") in edges
    assert len(set(place.values())) == len(uses)
    assert all(place[start][1] < place[end][1] for start, end in edges)


def test_results_that_cite_each_other_still_get_a_place():
    edges = graph.direct_edges({"a": ["b"], "b": ["a"], "c": []})
    assert graph.layout(["a", "b", "c"], edges).keys() == {"a", "b", "c"}
