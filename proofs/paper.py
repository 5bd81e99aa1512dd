"""The paper's results, in its order."""

from dataclasses import dataclass
from functools import cache

from proofs import appendix_e
from proofs.claim import Claim, Result

RESULTS: dict[str, Result] = {result.label: result for result in (appendix_e.lemma_e2,)}


@cache
def claims() -> dict[str, Claim]:
    return {claim.id: claim for result in RESULTS.values() for claim in result.claims}


@dataclass(frozen=True)
class Note:
    place: str
    text: str


NOT_CHECKED: tuple[Note, ...] = ()  # each says why
EDITORIAL: tuple[Note, ...] = ()  # slips that no computation decides
