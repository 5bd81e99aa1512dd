"""The search where floats do not reach: on equations, at roots, past the range of float64, and towards infinity."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice, pairwise
from typing import Any

import mpmath
from numpy.random import Generator
from sympy import Basic, Gt, Lt, Ne, Rel, preorder_traversal

from verify.audit.evidence import Evidence, slack_of
from verify.decide import Case, Decision
from verify.language.conditions import conjuncts, positively
from verify.search import exact
from verify.search.equations import gap
from verify.search.hunt import Budget, hunt
from verify.search.lines import Line, axes
from verify.search.rays import Ray, levels_off, rays
from verify.search.surface import Surface
from verify.search.tally import FAILS, Tally
from verify.wealth import path as paths

EDGE = 140  # the power of ten from which a slack that falls is followed
PARABOLAS = 60  # each gains about ten digits


def go_beyond(evidence: Evidence, tally: Tally, seed: int, budget: Budget) -> None:
    space, most = evidence.space, budget.exact
    if not evidence.decided or space.fixed_V:
        _attempt(evidence, exact.built(space), most)
    if space.elusive and not evidence.refuted:
        _on_surface(evidence, tally.rng, seed, budget)
    _unscreened(evidence, tally, budget)
    tightest = [case for case in evidence.holding if not evidence.decisions[case].tie][: max(2, most // 10)]
    for case in (tightest or evidence.holding or list(evidence.decisions))[:2]:
        _at_roots(evidence, case, most)
    _attempt(evidence, chain.from_iterable(exact.snapped(space, case) for case in tightest), most // 3)
    for case in tightest[:1]:
        _descend(evidence, case)
    outermost = [space.case(lead.genes) for name in ("longest", "outermost") for lead in tally.shortlist(name)[:1]]
    for case in dict.fromkeys(
        [*tightest[:1], *outermost, *evidence.holding[:1]][: 1 if space.problem.integrates else None]
    ):
        for ray in rays(space, case) if evidence.attempt(case).status == "holds" else ():
            _follow(evidence, ray)


def _attempt(evidence: Evidence, cases: Iterable[Case], most: int) -> list[Decision]:
    return [evidence.attempt(case) for case in islice(cases, most) if not evidence.refuted]


def _on_surface(evidence: Evidence, rng: Generator, seed: int, budget: Budget) -> None:
    """Screen the claim on its equations, and solve them near the worst and the tightest cases."""
    surface = Surface(evidence.space, evidence.space.elusive, rng)
    tally = Tally(surface, rng, kept=budget.exact // 4)
    lighter = replace(budget, cases=budget.cases // 10, pool=budget.pool // 4, rounds=budget.rounds // 6 + 1)
    for _ in hunt(tally, seed, replace(lighter, generations=budget.generations // 3, recounts=0)):
        if tally.suspects:
            break
    found = len(evidence.decided) + len(evidence.inexact)
    for lead in tally.in_turn("plainest failures", "worst", "tightest", "plainest ties"):
        if not evidence.refuted and evidence.attempt(case := surface.case(lead.genes)).hypothesis != "met":
            evidence.solve(case, fails=lead.status == FAILS)
    if len(evidence.decided) + len(evidence.inexact) > found:
        evidence.counts = [sum(pair) for pair in zip(evidence.counts, tally.counts(), strict=True)]


def _unscreened(evidence: Evidence, tally: Tally, budget: Budget) -> None:
    """Where floats decide little, mpmath gets a sample of its own."""
    space, (cases, ties, undecided) = evidence.space, evidence.counts
    many = budget.exact * (2 if space.problem.mixes else 12)
    if not space.elusive and (cases < many or space.past_floats):
        _attempt(evidence, exact.drawn(space, tally.rng, many), many)
    if 2 * ties > cases:
        _attempt(evidence, (space.case(lead.genes) for lead in tally.shortlist("ties")), many // 4)
    if undecided > cases and not evidence.equations:
        sample = _attempt(evidence, (space.case(lead.genes) for lead in tally.shortlist("unscreened")), many)
        met = [decision for decision in sample if decision.hypothesis != "not met"]
        unclear = [decision for decision in met if decision.status in (None, "unknown")]
        if 2 * len(unclear) > len(met) and undecided * len(unclear) > cases * len(sample):
            evidence.suspect(None, f"Most cases stay undecided, in mpmath too: {unclear[0].why}.")


def _at_roots(evidence: Evidence, case: Case, most: int) -> None:
    """Along a variable, a rational condition changes only at roots: try those, and a point between each two."""
    problem = evidence.problem
    nodes = list(dict.fromkeys(node for tree in (problem.states, *problem.given) for node in preorder_traversal(tree)))
    relations = [node for node in nodes if isinstance(node, Rel)]
    poles = [node.base for node in nodes if node.is_Pow and node.exp.is_Rational and node.exp.p < 0]
    strict = [part for part in conjuncts(positively(problem.states)) if isinstance(part, Lt | Gt | Ne)]
    fatal, guards = [*map(gap, strict), *poles], [gap(part) for part in relations if part not in strict]
    for axis in (axis for axis in axes(evidence.space, case) if isinstance(axis, str)):
        line = Line(case, {axis: Fraction(1)})
        zeros = {formula: line.zeros(formula) for formula in (*map(gap, relations), *poles)}
        roots = sorted(set(chain.from_iterable(zeros.values())))
        between = [exact.between(low, high) for (low, _), (high, _) in pairwise(roots)]
        points = [*(t for t, rational in roots if rational), *between]
        _attempt(evidence, filter(None, map(line.at, points)), most)
        for t in (t for t, rational in roots if not rational and line.at(t)):
            if evidence.equations:
                evidence.solve(line.at(t) or case, fails=False)
            elif _breaks(t, zeros, fatal, guards) and evidence.attempt(near := line.at(t)).status == "holds":
                why = "Beside the case shown, at a number with no exact form, the sides meet or one has no value."
                evidence.suspect(near, why)


def _breaks(t: Fraction, zeros: dict[Basic, Any], fatal: Sequence[Basic], guards: Sequence[Basic]) -> bool:
    """Whether a root is one of a strict claim or of a denominator, and of no condition that could set it aside."""
    mine, others = ({root for formula in formulas for root, _ in zeros[formula]} for formulas in (fatal, guards))
    return t in mine and t not in others


def _descend(evidence: Evidence, case: Case) -> None:
    """Close in on a minimum inside the range, by parabolas, for as long as the slack falls fast towards 0."""
    negligible = Fraction(1, 10 ** (evidence.problem.digits + 30))
    for name, value in case.params.items():
        line, misses = Line(case, {name: Fraction(1)}), 0
        points: list[tuple[Fraction, Fraction]] = []  # the three least slacks, each with its place
        fresh = [-value / 1000, Fraction(0), value / 1000] if value and name != "y" else []
        for _ in range(PARABOLAS):
            slacks = [evidence.attempt(line.at(t)).slack for t in fresh]
            if not slacks or not all(slack and negligible / 10**9 < _exactly(slack) for slack in slacks):
                break
            misses += bool(points and _exactly(slacks[0]) > points[0][0] / 2)
            points = sorted([*points, *zip(map(_exactly, slacks), fresh, strict=True)])[:3]
            (low, a), (middle, b), (high, c) = points
            if misses > 2 or len({a, b, c}) < 3:
                break
            slope = (middle - low) / (b - a)
            if (bend := ((high - low) / (c - a) - slope) / (c - b)) <= 0:
                break
            vertex = (a + b - slope / bend) / 2
            fresh = [exact.between(*sorted(vertex + (vertex - a) * Fraction(side, 10**25) for side in (-1, 1)))]


def _exactly(slack: Any) -> Fraction:
    """A slack as a fraction; 0 if it is too large or too small to be one."""
    return paths.exact(slack) if abs(mpmath.mag(slack)) < 10_000 else Fraction(0)


def _follow(evidence: Evidence, ray: Ray) -> None:
    """Follow a slack that falls at the edge, until it crosses 0, levels off or can be followed no further."""

    def slack_at(power: int) -> Any:
        decision = evidence.attempt(ray.at(power))
        return decision if decision.status == "holds" and not decision.tie and decision.slack else None

    start = max(0, sum(power < (0 if evidence.problem.integrates else EDGE) for power in ray.powers) - 1)
    points: list[Decision] = []
    for power in ray.powers[start:]:
        if (decision := slack_at(power)) is None:
            if evidence.attempt(ray.at(power)).status != "unknown":
                return  # refuted, tied, or outside the hypothesis
            break
        if points and not _falls(points[-1], decision):
            return
        points.append(decision)
        if len(points) == 2:
            for earlier in map(slack_at, ray.powers[:start][::-1]):
                if earlier is None or not _falls(earlier, points[0]):
                    break
                points.insert(0, earlier)
        last = power
        if levels_off([point.slack for point in points], clearly=True):
            return
    if ray.squares and len(points) > 1 and not levels_off([point.slack for point in points], clearly=False):
        why = f"The slack still falls as {ray.way}, beyond the case shown, with no sign of a floor at or above 0."
        evidence.suspect(ray.at(last), why)


def _falls(before: Decision, after: Decision) -> bool:
    """By much more than the error of either slack."""
    blur = sum(decision.bounds[1] - decision.bounds[0] for decision in (before, after) if decision.bounds)
    return bool(slack_of(before) - slack_of(after) > 1000 * blur)
