"""One work unit: all the evidence on one claim that does not depend on other claims' verdicts."""

import dataclasses

from msgspec.structs import replace
from sympy import Limit

from proofs.claim import Claim, Family, Trial
from verify.audit.asymptotic import check_limit, refute_constants
from verify.audit.budgets import BUDGETS
from verify.audit.families import check_family
from verify.audit.judge import judge
from verify.audit.model import Effort, Outcome
from verify.audit.trials import check_trial
from verify.language.own import OWN
from verify.language.text import hypothesis_text, text
from verify.language.unfold import Problem, Settings
from verify.prover.citations import library
from verify.prover.link import attempt
from verify.prover.rules import schemata


def _evidence(claim: Claim, settings: Settings, seed: int, effort: Effort, closed: bool) -> Outcome:
    if isinstance(claim.on, Trial):
        return check_trial(claim, settings, seed, effort)
    if claim.exists:
        return refute_constants(claim, settings)
    if claim.states.has(Limit):
        return check_limit(claim, settings, proved=closed and effort == "quick")
    problem = Problem.of(claim, settings)
    if isinstance(claim.on, Family):
        return check_family(problem)
    # Searching a step whose link is closed only guards the checker, unless a changed constant has broken what it cites.
    guard = closed and claim.kind == "step" and not settings
    if not closed and claim.kind != "step" and claim.result != OWN:
        return judge(problem, seed, effort, dataclasses.replace(BUDGETS["statement"][effort], exact=16))
    return judge(problem, seed, effort, BUDGETS["closed step"][effort] if guard else None)


def examine(claim: Claim, settings: Settings, seed: int, effort: Effort) -> Outcome:
    """A closed link is recorded as "proof" evidence. `conclude` decides whether that makes the claim proved."""
    link = attempt(claim, settings)
    outcome = _evidence(claim, settings, seed, effort, closed=not link.gap)
    outcome = replace(outcome, title=claim.title, states=text(claim.states), given=hypothesis_text(claim.hypothesis))
    if claim.by is None or claim.exists:
        return outcome
    return replace(
        outcome,
        evidence=outcome.evidence if link.gap else ["proof", *outcome.evidence],
        uses=[id_ for id_ in library().uses(claim) if id_ not in schemata()],
        rules=sorted(link.rules),
        open_link=link.gap,
    )
