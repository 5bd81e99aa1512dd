"""What follows from the outcomes together: which claims are proved, and how much each finding matters."""

import dataclasses
from collections.abc import Mapping, Sequence
from functools import cache

from msgspec.structs import replace
from sympy import Lt

from verify.audit.asymptotic import unsupported
from verify.audit.model import FAILING, Outcome, Severity
from verify.language.unfold import Settings
from verify.model.claim import Claim
from verify.model.theory import Theory
from verify.prover.citations import library
from verify.prover.closure import Closure, Proof
from verify.prover.link import Attempt, attempt


@cache
def cited(theory: Theory, id_: str) -> frozenset[str]:
    """The paper's claims under a claim's proof, at any depth."""
    return frozenset(theory.claims.keys() & _citations(theory).proof(id_).cited)


@cache
def _citations(theory: Theory) -> Closure:
    return Closure(library(theory), lambda _: Attempt(None))


def unreachable(theory: Theory, claim: Claim, settings: Settings) -> bool:
    """Whether the claim that it names in `void_by` is proved, and contradicts its hypothesis."""
    if not claim.void_by:
        return False
    known = library(theory)
    absurd = dataclasses.replace(claim, states=Lt(1, 0, evaluate=False), by=[claim.void_by])
    closure = Closure(known, lambda id_: attempt(known.claims[id_], settings, known))
    return not attempt(absurd, settings, known).gap and not any(closure.proof(id_).gap for id_ in known.uses(absurd))


def conclude(
    theory: Theory, outcomes: Sequence[Outcome], settings: Settings, links: Mapping[str, Attempt] = {}
) -> list[Outcome]:
    """A cited claim that is among neither the `outcomes` nor the `links` has its link checked here."""
    known, examined = library(theory), {outcome.id: outcome for outcome in outcomes}

    def link(id_: str) -> Attempt:
        if id_ not in examined:
            return links.get(id_) or attempt(known.claims[id_], settings, known)
        outcome = examined[id_]
        if outcome.verdict in FAILING:
            return Attempt(f"it is {outcome.verdict}")
        if "proof" in outcome.evidence:
            return Attempt(None, frozenset(outcome.rules))
        return Attempt(outcome.open_link or "no proof is offered")

    closure = Closure(known, link)
    concluded = []
    for outcome in outcomes:
        if claim := theory.claims.get(outcome.id):
            if claim.exists and outcome.verdict in FAILING and any(closure.proof(id_).gap for id_ in known.uses(claim)):
                outcome = replace(unsupported(claim), title=outcome.title, states=outcome.states, given=outcome.given)
            elif claim.by is not None and not claim.exists:
                outcome = _with_proof(theory, outcome, closure.proof(outcome.id))
            if outcome.verdict in FAILING and claim.result in theory.results:
                repairs = known.repairs.get(claim.id, [])
                outcome = replace(
                    outcome,
                    repairs=repairs,
                    severity=_severity(theory, claim, outcome),
                    affects=_affects(theory, claim, repairs),
                )
        concluded.append(outcome)
    return concluded


def _with_proof(theory: Theory, outcome: Outcome, proof: Proof) -> Outcome:
    if proof.gap and proof.gap[0] == outcome.id and "proof" in outcome.evidence:
        method = "The proof closes, yet the case shown fails: a fault of this suite."
        return replace(outcome, verdict="inconclusive", method=method)
    if proof.gap:
        reason = None if outcome.verdict in FAILING else ": ".join(proof.gap)
        evidence = [kind for kind in outcome.evidence if kind != "proof"]
        return replace(outcome, evidence=evidence, rules=[], open_link=reason)
    through = [id_ for id_, claim in theory.claims.items() if claim.mends and id_ in proof.cited]
    outcome = replace(outcome, rules=sorted(proof.rules), through=through)
    if outcome.verdict != "holds":
        return outcome
    how = "" if "limit" in outcome.evidence else "Proved on its whole domain by exact algebra and intervals. "
    return replace(outcome, verdict="proved", method=how + outcome.method)


def _severity(theory: Theory, claim: Claim, outcome: Outcome) -> Severity:
    """A step with a repair leaves its result standing; so does a slip in prose, or a gap in a formula's domain."""
    if claim.kind == "step" and claim.id in library(theory).repairs:
        return "harmless"
    assumed = any(
        library(theory).claims[id_].states == claim.states for id_ in library(theory).repairs.get(claim.id, [])
    )
    if claim.kind == "step" or outcome.verdict == "undefined" or assumed or theory.results[claim.result].prose:
        return "needs rewording"
    return "changes a result"


@cache
def _rests_on(theory: Theory) -> dict[str, frozenset[str]]:
    """For each result, all that the proofs of its statements and their repairs cite."""
    return {
        label: frozenset().union(
            *(cited(theory, claim.id) for claim in result.claims if claim.kind in ("statement", "repair"))
        )
        for label, result in theory.results.items()
    }


def _affects(theory: Theory, claim: Claim, repairs: list[str]) -> list[str]:
    return [
        label for label, under in _rests_on(theory).items() if label != claim.result and under & {claim.id, *repairs}
    ]
