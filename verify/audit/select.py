"""Which claims an audit covers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from verify.errors import InputError
from verify.language.spelling import unknown
from verify.model.claim import OWN, Claim
from verify.model.theory import Theory

_TITLE = re.compile(r"^(lemma|lem|theorem|thm|proposition|prop|corollary)\.?-?")


@dataclass(frozen=True)
class Selection:
    labels: list[str]  # results, claim ids and OWN, as the paper spells them; empty for the whole paper
    claims: dict[str, Claim]  # by id, in the paper's order


def select(theory: Theory, labels: Sequence[str] = ()) -> Selection:
    """The labelled claims with their repairs. A document's claims are all added, unless labels pick among them."""
    if theory.title and not theory.own and not labels:
        raise InputError(f"{theory.title} has no claims; each starts with a line [[claim]]")
    chosen = {resolve(theory, label) for label in labels}
    if theory.own and not any(theory.claims[label].result == OWN for label in chosen & theory.claims.keys()):
        chosen.add(OWN)
    everything = theory.claims.values()
    named = {claim.id for claim in everything if covers(chosen, claim.id, claim.result) or claim.step_of in chosen}
    return Selection(
        [label for label in (*theory.results, *theory.claims, OWN) if label in chosen],
        {claim.id: claim for claim in everything if claim.id in named or not named.isdisjoint(claim.mends)},
    )


def covers(labels: Sequence[str] | set[str], claim: str, result: str) -> bool:
    return claim in labels or result in labels if labels else result != OWN


def resolve(theory: Theory, label: str) -> str:
    """A result's label or a claim's id, however it was typed, as in "lemma e.2"."""
    claims = theory.claims
    spellings = {_key(result.name): result.label for result in theory.results.values()}
    spellings |= {_key(name): name for name in (*claims, *theory.results)}
    found = label if label in claims else spellings.get(_key(label)) or spellings.get(_TITLE.sub("", _key(label)))
    if found is None:
        raise unknown("label", label, [*(one.id for one in theory.own), *(claims if "/" in label else theory.results)])
    if found in claims and claims[found].void_by:
        raise InputError(f"{found} has no verdict: {claims[found].void_by} shows that its case is empty")
    return found


def _key(label: str) -> str:
    return "-".join(label.casefold().split())
