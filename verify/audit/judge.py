"""From the search to a verdict: the screen points, mpmath decides, and Arb certifies."""

import zlib
from collections.abc import Sequence
from itertools import chain, islice

from numpy.random import default_rng

from verify.audit.beyond import go_beyond
from verify.audit.budgets import BUDGETS
from verify.audit.evidence import Decided, Evidence, slack_of
from verify.audit.model import Effort, Outcome, Verdict
from verify.audit.witness import in_digits, to_witness
from verify.decide import Case
from verify.decide.walk import EQUAL_DIGITS
from verify.language.text import hypothesis_text
from verify.language.unfold import Problem
from verify.model.claim import OWN
from verify.search.alternatives import MOST, alternatives
from verify.search.hunt import Budget, hunt
from verify.search.shrink import size
from verify.search.space import NO_PATH, Space
from verify.search.tally import Tally
from verify.tactics.attempt import impossible
from verify.wealth.path import Path


def judge(problem: Problem, seed: int, effort: Effort, budget: Budget | None = None) -> Outcome:
    """Never "proved". Without a `budget`, a user's claim gets the most and a step of the paper's proofs the least."""
    claim = problem.claim
    budget = (
        budget or BUDGETS["own" if claim.result == OWN else "step" if claim.kind == "step" else "statement"][effort]
    )
    budget = budget.for_integrals() if problem.integrates else budget
    options = alternatives(problem)
    searched: list[Evidence] = []
    for option in options:
        if len(options) == 1 or not impossible(option):
            searched.append(_search(Evidence(Space(option, budget.region), problem), seed, budget.share(len(options))))
            if searched[-1].refuted:
                break
    if len(options) > MOST and searched:
        searched[0].suspect(None, f"The hypothesis has more than {MOST} alternatives, and the rest were not searched.")
    return _outcome(problem, searched)


def _search(evidence: Evidence, seed: int, budget: Budget) -> Evidence:
    space, problem = evidence.space, evidence.problem
    if not space.has_m0 and not space.variables:
        evidence.attempt(Case(NO_PATH))
        return evidence
    rng = default_rng([seed, zlib.crc32(problem.claim.id.encode())])
    tally = Tally(space, rng, kept=max(2 * budget.decisions, budget.ties, 6), spare=12 * budget.exact)
    for stage, _ in enumerate(hunt(tally, seed, budget)):
        if tally.suspects:
            evidence.follow(tally.in_turn("worst", "plainest failures"), 6)
        elif budget.thorough and not stage:
            evidence.follow(tally.shortlist("plainest ties"), 4)
        if evidence.refuted or (evidence.doubt and tally.suspects > 200):
            break
    evidence.counts = list(tally.counts())
    if not evidence.refuted:
        _decide_shortlists(evidence, tally, budget)
    # Where V = 0 most hypotheses are on their edge, which the screen cannot decide.
    for case in evidence.holding[: 4 * space.has_path * (problem.empty or budget.exact > 0)]:
        for counts in ({}, {case.path.m0: 1}):
            evidence.attempt(Case(Path.of(case.path.m0, counts), case.params))
    if budget.exact and not evidence.refuted:
        go_beyond(evidence, tally, seed, budget)
    for verdict in [verdict for verdict in ("violated", "undefined") if verdict in evidence.certified][:1]:
        plainest = tally.shortlist("plainest failures")[: 2 * evidence.refuted]
        evidence.simplify(verdict, (space.case(lead.genes) for lead in plainest), 20 + 3 * budget.decisions)
    return evidence


def _decide_shortlists(evidence: Evidence, tally: Tally, budget: Budget) -> None:
    evidence.follow(tally.in_turn("worst", "plainest failures", "doubtful failures"), 2 * budget.decisions)
    evidence.follow(tally.in_turn("plainest ties", "lowest ties", "ties"), budget.ties)
    evidence.follow(tally.shortlist("edge ties"), evidence.space.ties_matter * max(4, budget.ties // 4))
    evidence.follow(tally.shortlist("undefined"), budget.decisions, until="undefined")
    evidence.follow(tally.shortlist("undecided"), budget.decisions // 3)
    evidence.follow(tally.shortlist("tightest"), max(1, budget.decisions // 4))
    spare = chain(tally.in_turn("sample"), tally.in_turn("plainest ties", "ties", "tightest", "undecided"))
    for lead in islice(spare, 3 * budget.decisions + 6):
        if len(evidence.decided) >= budget.decisions:
            break
        evidence.follow([lead], 1)


def _cases(evidence: Evidence) -> int:
    met = sum(decision.hypothesis == "met" for decision in evidence.decisions.values()) + len(evidence.inexact)
    return max(evidence.counts[0], met) if met else 0


def _unexplored(evidence: Evidence) -> tuple[Decided | None, str] | None:
    """Why the cases of one alternative do not show that the claim holds."""
    cases, space = [*evidence.holding, *evidence.inexact], evidence.space
    if unclear := [pair for pair in evidence.decisions.items() if pair[1].hypothesis != "not met" and not cases]:
        return Decided(*unclear[0]), f"mpmath could decide no case: {unclear[0][1].why}."
    if not cases:
        return None, f"No case met this alternative of the hypothesis: {hypothesis_text(space.problem.given)}."
    if space.has_path and space.elusive and not space.region.still and not any(case.path.V for case in cases):
        return None, "Only paths on which every observation equals m0 met the hypothesis."
    return None


def _verdict(searched: Sequence[Evidence], cases: int, decided: int) -> tuple[Verdict, str, Decided | None]:
    certified = {verdict: found for evidence in searched[::-1] for verdict, found in evidence.certified.items()}
    doubts = [evidence.doubt for evidence in searched if evidence.doubt]
    if (found := certified.get("violated")) and found.certificate:
        how = "checked exactly" if found.certificate.exact else "certified by Arb"
        return "violated", f"A counterexample, {how}.", found
    if not doubts and (found := certified.get("undefined")) and found.certificate:
        return "undefined", f"A side has no real value at a certified case: {found.certificate.why}.", found
    if not doubts and not cases and all(d.hypothesis == "not met" for e in searched for d in e.decisions.values()):
        return "untested", "No case met the hypothesis.", None
    for shown, why in [*doubts, *filter(None, map(_unexplored, searched))]:
        return "inconclusive", why, shown
    holding = [Decided(case, evidence.decisions[case]) for evidence in searched for case in evidence.holding]
    shown = min(holding, key=lambda one: (slack_of(one.decision), not one.decision.tie, size(one.case)), default=None)
    method = f"No counterexample in {cases:,} cases, of which mpmath decided {decided}."
    if not searched[0].space.has_m0 and not searched[0].space.variables:
        method = "It has no variable, and mpmath decided it."
    if len(searched) > 1:
        method += f" The hypothesis's alternatives got {', '.join(f'{_cases(each):,}' for each in searched)} cases."
    if shown and shown.decision.slack == 0 and not all(d.tie for _, d, _ in holding if d.slack == 0):
        method += f" The sides agree to {EQUAL_DIGITS} digits."
    return "holds", method, shown


def _outcome(problem: Problem, searched: Sequence[Evidence]) -> Outcome:
    cases = sum(map(_cases, searched))
    decided = sum(len(evidence.decided) + len(evidence.inexact) for evidence in searched)
    verdict, method, shown = _verdict(searched, cases, decided)
    slack = shown.decision.slack if shown else None
    ties = any(evidence.decisions[case].tie for evidence in searched for case in evidence.holding)
    return Outcome(
        id=problem.claim.id,
        result=problem.claim.result,
        kind=problem.claim.kind,
        verdict=verdict,
        evidence=["search", "exact"] if shown and shown.certificate and shown.certificate.exact else ["search"],
        method=method,
        cases=cases,
        decided=decided,
        ties=sum(evidence.counts[1] for evidence in searched if _cases(evidence)),
        undecided=sum(evidence.counts[2] + evidence.counts[0] * (not _cases(evidence)) for evidence in searched),
        least_slack=None if slack is None else in_digits(slack),
        tight=ties and verdict == "holds",
        witness=to_witness(*shown) if shown else None,
    )
