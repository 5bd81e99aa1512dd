"""What follows from the outcomes together: which claims are proved, and how much each finding matters."""

import dataclasses
from collections.abc import Mapping, Sequence
from functools import cache

from msgspec.structs import replace
from sympy import Lt

from verify.audit.asymptotic import unsupported
from verify.audit.model import FAILING, Outcome, Severity
from verify.kernel.closure import Attempt, Closure, Grounds
from verify.language.unfold import Settings
from verify.model.claim import OWN, Claim
from verify.model.theory import Theory
from verify.tactics.attempt import attempt, is_grounded, link_of
from verify.tactics.citations import library


@cache
def cited(theory: Theory, id_: str) -> frozenset[str]:
    """The paper's claims under a claim's proof, at any depth."""
    return frozenset(theory.claims.keys() & _citations(theory).proof(id_).cited)


@cache
def _citations(theory: Theory) -> Closure:
    known = library(theory)
    return Closure(known.rules, lambda id_: Attempt(None, cited=tuple(known.uses(known.claims[id_]))))


def unreachable(theory: Theory, claim: Claim, settings: Settings) -> bool:
    """Whether the claim that it names in `void_by` is proved, and contradicts its hypothesis."""
    if not claim.void_by:
        return False
    known = library(theory)
    absurd = dataclasses.replace(claim, states=Lt(1, 0, evaluate=False), by=[claim.void_by])
    return is_grounded(attempt(absurd, settings, known), settings, known)


def conclude(
    theory: Theory, outcomes: Sequence[Outcome], settings: Settings, links: Mapping[str, Attempt] = {}
) -> list[Outcome]:
    """A cited claim that is among neither the `outcomes` nor the `links` has its link checked here."""
    known, examined = library(theory), {outcome.id: outcome for outcome in outcomes}

    def link(id_: str) -> Attempt:
        if id_ not in examined:
            return links.get(id_) or link_of(id_, settings, known)
        outcome = examined[id_]
        if outcome.verdict in FAILING:
            return Attempt(f"it is {outcome.verdict}", cited=tuple(outcome.uses))
        if "proof" in outcome.evidence:
            return Attempt(None, frozenset(outcome.rules), tuple(outcome.uses))
        return Attempt(outcome.open_link or "no proof is offered", cited=tuple(outcome.uses))

    grounds = Closure(known.rules, link)
    concluded = []
    for outcome in outcomes:
        if claim := theory.claims.get(outcome.id):
            if claim.exists and outcome.verdict in FAILING and any(grounds.proof(id_).gap for id_ in known.uses(claim)):
                outcome = replace(unsupported(claim), title=outcome.title, states=outcome.states, given=outcome.given)
            elif claim.by is not None and not claim.exists:
                outcome = _with_proof(theory, outcome, grounds.proof(outcome.id))
            if outcome.verdict in FAILING and claim.result in theory.results:
                repairs = known.repairs.get(claim.id, [])
                outcome = replace(
                    outcome,
                    repairs=repairs,
                    severity=_severity(theory, claim),
                    grade=defect.grade if (defect := theory.defect_of(claim.id)) else None,
                    affects=_affects(theory, claim, repairs),
                )
        concluded.append(outcome)
    return concluded


def _with_proof(theory: Theory, outcome: Outcome, proof: Grounds) -> Outcome:
    if proof.gap and outcome.verdict in FAILING and proof.gap[0] == outcome.id and "proof" in outcome.evidence:
        method = "The proof closes, yet the case shown fails: a fault of this suite."
        return replace(outcome, verdict="inconclusive", method=method)
    if proof.gap:
        reason = None if outcome.verdict in FAILING else ": ".join(proof.gap)
        evidence = [kind for kind in outcome.evidence if kind != "proof"]
        return replace(outcome, evidence=evidence, rules=[], open_link=reason)
    through = [id_ for id_, claim in theory.claims.items() if claim.mends and id_ in proof.cited]
    outcome = replace(outcome, rules=sorted(proof.rules), through=through)
    # A search that could not make up its mind adds nothing to a proof; one that saw a failure does.
    if (
        outcome.verdict == "inconclusive"
        and outcome.result == OWN
        and outcome.cases
        and not (outcome.least_slack or "").startswith("-")
    ):
        outcome = replace(outcome, verdict="holds", method="")
    if outcome.verdict != "holds":
        return outcome
    how = "" if "limit" in outcome.evidence else "The kernel has checked a proof for its whole domain. "
    return replace(outcome, verdict="proved", method=(how + outcome.method).strip())


def _severity(theory: Theory, claim: Claim) -> Severity:
    """The coarse form of a grade. A failure that has none, as in a what-if run, is rated by where it stands."""
    if defect := theory.defect_of(claim.id):
        return "harmless" if defect.grade == "misprint" else "needs rewording"
    return "needs rewording" if claim.kind == "step" or theory.results[claim.result].prose else "changes a result"


@cache
def _rests_on(theory: Theory) -> dict[str, frozenset[str]]:
    """For each result, all that the proofs of its statements and their repairs cite."""
    return {
        label: frozenset(result.uses).union(
            *(cited(theory, claim.id) for claim in result.claims if claim.kind in ("statement", "repair"))
        )
        for label, result in theory.results.items()
    }


def _affects(theory: Theory, claim: Claim, repairs: list[str]) -> list[str]:
    return [
        label for label, under in _rests_on(theory).items() if label != claim.result and under & {claim.id, *repairs}
    ]
