"""A claim is proved when its link is closed and all that it cites is proved."""

from collections.abc import Callable
from dataclasses import dataclass

from verify.prover.citations import Library
from verify.prover.link import Attempt


@dataclass(frozen=True)
class Proof:
    gap: tuple[str, str] | None  # the deepest open link, and why it is open
    rules: frozenset[str] = frozenset()
    cited: frozenset[str] = frozenset()  # at any depth


class Closure:
    def __init__(self, known: Library, attempt: Callable[[str], Attempt]) -> None:
        self.library, self.attempt = known, attempt
        self.proofs: dict[str, Proof] = {id_: Proof(None, frozenset({rule.title})) for id_, rule in known.rules.items()}

    def proof(self, id_: str) -> Proof:
        if id_ not in self.proofs:
            self.proofs[id_] = Proof((id_, "its proof is circular"))  # what a citation sees until this one is settled
            uses = self.library.uses(self.library.claims[id_])
            below, own = [self.proof(other) for other in uses], self.attempt(id_)
            gaps = [proof.gap for proof in below if proof.gap] + ([(id_, own.gap)] if own.gap else [])
            self.proofs[id_] = Proof(
                gaps[0] if gaps else None,
                own.rules.union(*(proof.rules for proof in below)),
                frozenset(uses).union(*(proof.cited for proof in below)),
            )
        return self.proofs[id_]
