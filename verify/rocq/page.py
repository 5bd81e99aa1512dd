"""What the proofs of one link share: its variables, its premises, and the facts that Rocq's tactics close."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from verify.kernel.facts import RELATIONS
from verify.kernel.terms import Term
from verify.rocq.formulas import Printer, free_names, identifier
from verify.rocq.nodes import Node, apply, binder, function, node

Y = binder(node("R"), "y")
OBSERVED = binder(apply("observed", Y))


@dataclass
class Page:
    printer: Printer
    premise: Callable[[Any], Node]  # for a claim's id, or a prior
    lemmas: dict[tuple[str, str], str] = field(default_factory=dict)
    variables: dict[str, tuple[Node, Node]] = field(default_factory=dict)

    def lemma(self, states: str, tactic: str, *arguments: Node) -> Node:
        """A fact that one tactic of Rocq's closes, applied."""
        return apply(self.lemmas.setdefault((states, tactic), f"fact{len(self.lemmas)}"), *arguments)

    def variable(self, name: str) -> tuple[Node, Node]:
        """It, and that it has a value."""
        if name not in self.variables:
            self.variables[name] = (one := binder(node("X"), identifier(name))), binder(apply("real", one))
        return self.variables[name]

    def formula(self, term: Term, bound: str = "") -> Node:
        """With `bound`, the function of that name."""
        head = "" if not bound else "fun y : R => " if bound == "y" else f"fun {identifier(bound)} : X => "
        text = self.printer(term, 100)
        text = (
            f"({head}({text})%X)" if isinstance(term, tuple) and term[0] in _CONDITIONS else f"({head}(({text})%X : X))"
        )
        free = (Y if name == "y" else self.variable(name)[0] for name in free_names(term) - {"m0", bound})
        return Node(text, (), frozenset(free))


_CONDITIONS = (*RELATIONS, "and", "or", "solvent", "limit")


def every(proof: Node) -> Node:
    """For each observation, and not only the one at hand."""
    return function([Y, OBSERVED], proof)
