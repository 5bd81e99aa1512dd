"""What follows from the outcomes together: which claims are proved, and how much each finding matters."""

import dataclasses
from collections.abc import Mapping, Sequence
from functools import cache

from msgspec.structs import replace
from sympy import Lt

from proofs import paper
from proofs.claim import Claim
from verify.audit.asymptotic import unsupported
from verify.audit.model import FAILING, Outcome, Severity
from verify.language.unfold import Settings
from verify.prover.citations import library
from verify.prover.closure import Closure, Proof
from verify.prover.link import Attempt, attempt


@cache
def cited(id_: str) -> frozenset[str]:
    """The paper's claims under a claim's proof, at any depth."""
    return frozenset(paper.claims().keys() & _citations().proof(id_).cited)


@cache
def _citations() -> Closure:
    return Closure(library(), lambda _: Attempt(None))


def unreachable(claim: Claim, settings: Settings) -> bool:
    """Whether the claim that it names in `void_by` is proved, and contradicts its hypothesis."""
    if not claim.void_by:
        return False
    known = library()
    absurd = dataclasses.replace(claim, states=Lt(1, 0, evaluate=False), by=[claim.void_by])
    closure = Closure(known, lambda id_: attempt(known.claims[id_], settings))
    return not attempt(absurd, settings).gap and not any(closure.proof(id_).gap for id_ in known.uses(absurd))


def conclude(outcomes: Sequence[Outcome], settings: Settings, links: Mapping[str, Attempt] = {}) -> list[Outcome]:
    """A cited claim that is among neither the `outcomes` nor the `links` has its link checked here."""
    known, examined = library(), {outcome.id: outcome for outcome in outcomes}

    def link(id_: str) -> Attempt:
        if id_ not in examined:
            return links.get(id_) or attempt(known.claims[id_], settings)
        outcome = examined[id_]
        if outcome.verdict in FAILING:
            return Attempt(f"it is {outcome.verdict}")
        if "proof" in outcome.evidence:
            return Attempt(None, frozenset(outcome.rules))
        return Attempt(outcome.open_link or "no proof is offered")

    closure = Closure(known, link)
    concluded = []
    for outcome in outcomes:
        if claim := paper.claims().get(outcome.id):
            if claim.exists and outcome.verdict in FAILING and any(closure.proof(id_).gap for id_ in known.uses(claim)):
                outcome = replace(unsupported(claim), title=outcome.title, states=outcome.states, given=outcome.given)
            elif claim.by is not None and not claim.exists:
                outcome = _with_proof(outcome, closure.proof(outcome.id))
            if outcome.verdict in FAILING:
                repairs = known.repairs.get(claim.id, [])
                outcome = replace(
                    outcome, repairs=repairs, severity=_severity(claim, outcome), affects=_affects(claim, repairs)
                )
        concluded.append(outcome)
    return concluded


def _with_proof(outcome: Outcome, proof: Proof) -> Outcome:
    if proof.gap and proof.gap[0] == outcome.id and "proof" in outcome.evidence:
        method = "The proof closes, yet the case shown fails: a fault of this suite."
        return replace(outcome, verdict="inconclusive", method=method)
    if proof.gap:
        reason = None if outcome.verdict in FAILING else ": ".join(proof.gap)
        evidence = [kind for kind in outcome.evidence if kind != "proof"]
        return replace(outcome, evidence=evidence, rules=[], open_link=reason)
    through = [id_ for id_, claim in paper.claims().items() if claim.mends and id_ in proof.cited]
    outcome = replace(outcome, rules=sorted(proof.rules), through=through)
    if outcome.verdict != "holds":
        return outcome
    how = "" if "limit" in outcome.evidence else "Proved on its whole domain by exact algebra and intervals. "
    return replace(outcome, verdict="proved", method=how + outcome.method)


def _severity(claim: Claim, outcome: Outcome) -> Severity:
    """A step with a repair leaves its result standing; so does a slip in prose, or a gap in a formula's domain."""
    if claim.kind == "step" and claim.id in library().repairs:
        return "harmless"
    assumed = any(library().claims[id_].states == claim.states for id_ in library().repairs.get(claim.id, []))
    if claim.kind == "step" or outcome.verdict == "undefined" or assumed or paper.RESULTS[claim.result].prose:
        return "needs rewording"
    return "changes a result"


@cache
def _rests_on() -> dict[str, frozenset[str]]:
    """For each result, all that the proofs of its statements and their repairs cite."""
    return {
        label: frozenset().union(*(cited(claim.id) for claim in result.claims if claim.kind in ("statement", "repair")))
        for label, result in paper.RESULTS.items()
    }


def _affects(claim: Claim, repairs: list[str]) -> list[str]:
    return [label for label, under in _rests_on().items() if label != claim.result and under & {claim.id, *repairs}]
