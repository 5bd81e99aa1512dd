"""One claim from its text, by default in the paper's notation."""

from verify.language.claims import read_claim
from verify.model.claim import Claim
from verify.model.theory import Theory
from verify.paper import notation


def own_claim(states: str, *given: str, id: str = "claim", title: str = "", theory: Theory | None = None) -> Claim:
    return read_claim(theory or notation(), states, *given, id=id, title=title)
