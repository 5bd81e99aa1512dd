"""What a proof cites."""

from collections.abc import Iterator, Sequence
from functools import cache

from verify.model.claim import OWN, Claim
from verify.model.reasons import Cases, Cite, Reason
from verify.model.symbols import Name
from verify.model.theory import Theory


class Library:
    """The claims that may be cited."""

    def __init__(self, claims: Sequence[Claim], rules: Sequence[Claim] = (), names: Sequence[Name] = ()) -> None:
        self.names = names
        self.rules = {rule.id: rule for rule in rules}
        self.claims = {claim.id: claim for claim in claims} | self.rules
        printed = {claim.id: claim for claim in claims if claim.result != OWN}
        self._printed = printed | self.rules
        self.repairs: dict[str, list[str]] = {}
        for claim in claims:
            for id_ in claim.mends:
                self.repairs.setdefault(id_, []).append(claim.id)
        # For tactics to cite. Our own steps are left out, since their results say more.
        self.results = [
            id_
            for id_, claim in printed.items()
            if claim.by is not None
            and not (id_ in self.repairs or claim.on or claim.void_by or (claim.supplied and claim.given))
        ]

    def cited(self, name: str, by: Claim) -> list[Claim]:
        """The claim of that name, or else the chain; each replaced by its repair, if it has one."""
        seen = self.claims if by.result == OWN else self._printed  # a user's id never changes what the paper cites
        name = name if "/" in name or name in seen else f"{by.result}/{name}"
        chain = (id_ for id_, claim in seen.items() if id_.startswith(f"{name}-") and not claim.mends)
        ids = [name] if name in seen else list(chain)
        if not ids:
            raise KeyError(f"{by.id} cites {name}, which does not exist")
        return [claim for id_ in ids for claim in self.mended(id_)]

    def mended(self, id_: str) -> list[Claim]:
        return [self.claims[mended] for mended in self.repairs.get(id_, [id_])]

    def uses(self, claim: Claim) -> list[str]:
        """The ids of all that the claim's proof cites, rules included."""
        names = (reason.name for reason in flattened(claim.by or ()) if isinstance(reason, Cite))
        return list(dict.fromkeys(other.id for name in names for other in self.cited(name, claim)))


def flattened(reasons: Sequence[Reason]) -> Iterator[Reason]:
    for reason in reasons:
        yield Cite(reason) if isinstance(reason, str) else reason
        if isinstance(reason, Cases):
            yield from flattened([*reason.then, *reason.otherwise])


@cache
def library(theory: Theory) -> Library:
    return Library(list(theory.claims.values()), theory.rules, list(theory.names.values()))
