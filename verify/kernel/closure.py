"""A claim is proved when the kernel accepts its link, and all that the link cites is proved, with no circle."""

from collections.abc import Callable, Container
from dataclasses import dataclass

from verify.kernel.proof import Claims, Steps, check
from verify.kernel.terms import Open, Statement


@dataclass(frozen=True)
class Attempt:
    gap: str | None  # why the link is open; None if it is closed
    rules: frozenset[str] = frozenset()
    cited: tuple[str, ...] = ()
    steps: Steps = ()


def checked(statement: Statement, steps: Steps, claims: Claims | None) -> Attempt:
    try:
        used = check(statement, steps, claims)
    except Open as error:
        return Attempt(f"the kernel refuses the proof: {error.args[0]}")
    return Attempt(None, frozenset(used.rules), tuple(used.cited), steps)


@dataclass(frozen=True)
class Grounds:
    gap: tuple[str, str] | None  # the deepest open link, and why it is open
    rules: frozenset[str] = frozenset()
    cited: frozenset[str] = frozenset()  # at any depth


class Closure:
    def __init__(self, axioms: Container[str], attempt: Callable[[str], Attempt]) -> None:
        self.axioms, self.attempt = axioms, attempt
        self.found: dict[str, Grounds] = {}

    def proof(self, id_: str) -> Grounds:
        if id_ not in self.found:
            self.found[id_] = Grounds((id_, "its proof is circular"))  # what a citation sees until this one is settled
            own = Attempt(None) if id_ in self.axioms else self.attempt(id_)
            below = [self.proof(other) for other in own.cited]
            gaps = [proof.gap for proof in below if proof.gap] + ([(id_, own.gap)] if own.gap else [])
            self.found[id_] = Grounds(
                gaps[0] if gaps else None,
                own.rules.union(*(proof.rules for proof in below)),
                frozenset(own.cited).union(*(proof.cited for proof in below)),
            )
        return self.found[id_]
