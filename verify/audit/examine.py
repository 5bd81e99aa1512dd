"""One work unit: all the evidence on one claim that does not depend on other claims' verdicts."""

import dataclasses

from msgspec.structs import replace
from sympy import Limit

from verify.audit.asymptotic import check_limit, refute_constants
from verify.audit.budgets import BUDGETS
from verify.audit.definitions import definitions
from verify.audit.families import check_family
from verify.audit.judge import judge
from verify.audit.model import Effort, Outcome
from verify.audit.plays import check_play
from verify.language.text import hypothesis_text, text
from verify.language.unfold import Problem, Settings
from verify.model.claim import OWN, Claim, Family, Play
from verify.model.theory import Theory
from verify.tactics.attempt import attempt, is_grounded, link_of
from verify.tactics.citations import library


def _evidence(theory: Theory, claim: Claim, settings: Settings, seed: int, effort: Effort, closed: bool) -> Outcome:
    if isinstance(claim.on, Play):
        return check_play(claim, settings, seed, effort)
    if claim.exists:
        return refute_constants(claim, settings, library(theory))
    if claim.states.has(Limit):
        return check_limit(claim, settings, proved=closed and effort == "quick")
    problem = Problem.of(claim, settings)
    if isinstance(claim.on, Family):
        return check_family(problem)
    # A user's claim that is proved gets a light search, unless that cannot meet its hypothesis.
    if closed and claim.result == OWN and (light := judge(problem, seed, effort, BUDGETS["statement"]["quick"])).cases:
        return light
    # Searching a step whose link is closed only guards the kernel, unless a changed constant has broken what it cites.
    guard = closed and claim.kind == "step" and claim.result != OWN and not settings
    if not closed and claim.kind != "step" and claim.result != OWN:
        return judge(problem, seed, effort, dataclasses.replace(BUDGETS["statement"][effort], exact=16))
    return judge(problem, seed, effort, BUDGETS["closed step"][effort] if guard else None)


def examine(theory: Theory, claim: Claim, settings: Settings, seed: int, effort: Effort) -> Outcome:
    """A closed link is recorded as "proof" evidence. `conclude` decides whether that makes the claim proved."""
    known = library(theory)
    link = (
        link_of(claim.id, settings, known) if known.claims.get(claim.id) is claim else attempt(claim, settings, known)
    )
    closed = is_grounded(link, settings, known) if claim.result == OWN else not link.gap
    outcome = _evidence(theory, claim, settings, seed, effort, closed)
    outcome = replace(outcome, title=claim.title, states=text(claim.states), given=hypothesis_text(claim.hypothesis))
    if (
        theory.declared
        and claim.result == OWN
        and (needed := theory.declared.needed_by(outcome.states, outcome.given, *settings)).names
    ):
        meanings = definitions(theory, settings)
        outcome = replace(
            outcome, document=needed, meanings={name: meanings.get(name, "") for name in sorted(needed.names)}
        )
    if claim.by is None or claim.exists:
        return outcome
    return replace(
        outcome,
        evidence=outcome.evidence if link.gap else ["proof", *outcome.evidence],
        uses=[id_ for id_ in link.cited if id_ in theory.claims],
        rules=sorted(link.rules),
        open_link=link.gap,
    )
