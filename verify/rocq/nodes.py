"""A Rocq term as a graph. Only what the conclusion needs is printed, and each shared part once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count


@dataclass(eq=False)
class Node:
    """`text` has a {} for each part. A lambda has `binds`, and its body as its one part."""

    text: str
    parts: tuple["Node", ...]
    free: frozenset["Node"]  # the variables and hypotheses that it depends on
    binds: tuple["Node", ...] = ()
    named: bool = False  # even if it is used once


@lru_cache(200_000)
def node(text: str, *parts: Node, named: bool = False) -> Node:
    return Node(text, parts, frozenset().union(*(part.free for part in parts)), named=named)


def apply(head: str | Node, *arguments: Node) -> Node:
    if isinstance(head, Node):
        return apply("{}", head, *arguments) if arguments else head
    parts = len(arguments) - head.count("{}")
    return node(f"({head}{' {}' * parts})", *arguments)


def binder(kind: Node, name: str = "") -> Node:
    """A variable or a hypothesis of this type. Without a name it gets one when printed."""
    found = Node(name, (kind,), frozenset())
    found.free = kind.free | {found}
    return found


def function(binders: Sequence[Node], body: Node) -> Node:
    """It may bind what an outer function binds. All that depends on that is then printed again inside it."""
    if not binders:
        return body
    return Node("", (body,), body.free.union(*(each.free for each in binders)) - set(binders), tuple(binders))


def printed(root: Node) -> str:
    uses, pending, numbers = Counter([root]), [root], count()
    while pending:
        for part in (*(one := pending.pop()).parts, *one.binds):
            uses[part] += 1
            pending += [part] * (uses[part] == 1)
    Scope = tuple[tuple[Node, ...], dict[Node, str], list[str]]  # its binders, its names and its lets

    def reference(one: Node, scopes: list[Scope]) -> str:
        depth = max((k for k, scope in enumerate(scopes) if not one.free.isdisjoint(scope[0])), default=0)
        _, known, lets = scopes[depth]
        if one in known:
            return known[one]
        text = written(one, scopes[: depth + 1])
        if one.named or (uses[one] > 1 and len(text) > 12):
            known[one] = f"h{next(numbers)}"
            lets.append(f"let {known[one]} := {text} in\n")
        return known.get(one, text)

    def written(one: Node, scopes: list[Scope]) -> str:
        if not one.binds:
            return one.text.format(*(reference(part, scopes) for part in one.parts))
        inner: Scope = (one.binds, {each: each.text or f"h{next(numbers)}" for each in one.binds}, [])
        types = (f"({inner[1][each]} : {written(each.parts[0], [*scopes, inner])})" for each in one.binds)
        head, body = " ".join(types), reference(one.parts[0], [*scopes, inner])
        return f"(fun {head} =>\n{''.join(inner[2])}{body})"

    outer: Scope = ((), {}, [])
    body = reference(root, [outer])
    return "".join(outer[2]) + body
