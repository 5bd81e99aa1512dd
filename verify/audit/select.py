"""Which claims an audit covers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from proofs import paper
from proofs.claim import Claim
from verify.errors import InputError
from verify.language.own import OWN, read_claims
from verify.language.spelling import unknown

_TITLE = re.compile(r"^(lemma|lem|theorem|thm|proposition|prop|corollary)\.?-?")


@dataclass(frozen=True)
class Selection:
    labels: list[str]  # results, claim ids and OWN, as the paper spells them; empty for the whole paper
    claims: dict[str, Claim]  # by id, in the paper's order
    file: Path | None = None  # of the user's claims


def select(labels: Sequence[str] = (), claims_file: str | Path | None = None) -> Selection:
    """The labelled claims with their repairs. A file's claims are all added, unless labels pick among them."""
    printed = paper.claims()
    own = read_claims(claims_file, [*paper.RESULTS, *printed, OWN]) if claims_file is not None else []
    chosen = {resolve(label, own) for label in labels}
    if own and chosen.isdisjoint(claim.id for claim in own):
        chosen.add(OWN)
    everything = [*printed.values(), *own]
    named = {claim.id for claim in everything if covers(chosen, claim.id, claim.result)}
    return Selection(
        [label for label in (*paper.RESULTS, *(claim.id for claim in everything), OWN) if label in chosen],
        {claim.id: claim for claim in everything if claim.id in named or not named.isdisjoint(claim.mends)},
        None if claims_file is None else Path(claims_file),
    )


def covers(labels: Sequence[str] | set[str], claim: str, result: str) -> bool:
    return claim in labels or result in labels if labels else result != OWN


def resolve(label: str, own: Sequence[Claim] = ()) -> str:
    """A result's label or a claim's id, however it was typed.

    >>> resolve("lemma e.2")
    'E.2'
    """
    claims = {claim.id: claim for claim in own} | paper.claims()
    spellings = {_key(result.name): result.label for result in paper.RESULTS.values()}
    spellings |= {_key(name): name for name in (*claims, *paper.RESULTS)}
    found = label if label in claims else spellings.get(_key(label)) or spellings.get(_TITLE.sub("", _key(label)))
    if found is None:
        raise unknown("label", label, [*(claim.id for claim in own), *(claims if "/" in label else paper.RESULTS)])
    if found in claims and claims[found].void_by:
        raise InputError(f"{found} has no verdict: {claims[found].void_by} shows that its case is empty")
    return found


def _key(label: str) -> str:
    return "-".join(label.casefold().split())
