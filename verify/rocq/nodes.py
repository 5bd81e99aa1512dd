"""A Rocq term as a graph. Only what the conclusion needs is printed, and each shared part once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import NamedTuple


@dataclass(eq=False)
class Node:
    """`text` has a {} for each part. A lambda has `binds`, and its body as its one part."""

    text: str
    parts: tuple[Node, ...]
    free: frozenset[Node]  # the variables and hypotheses that it depends on
    binds: tuple[Node, ...] = ()
    named: bool = False  # even if it is used once
    case: bool = False  # a lambda that nothing is lifted out of: Rocq's time is quadratic in the names in scope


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


def function(binders: Sequence[Node], body: Node, case: bool = False) -> Node:
    """It may bind what an outer function binds. All that depends on that is then printed again inside it."""
    if not binders:
        return body
    return Node(
        "", (body,), body.free.union(*(each.free for each in binders)) - set(binders), tuple(binders), case=case
    )


class _Scope(NamedTuple):
    binds: tuple[Node, ...]
    case: bool
    names: dict[Node, str]
    lets: list[str]


def printed(root: Node) -> str:
    uses, pending, numbers = Counter([root]), [root], count()
    while pending:
        for part in (*(one := pending.pop()).parts, *one.binds):
            uses[part] += 1
            pending += [part] * (uses[part] == 1)

    def reference(one: Node, scopes: list[_Scope]) -> str:
        first = max((k for k, scope in enumerate(scopes) if not one.free.isdisjoint(scope.binds)), default=0)
        for scope in scopes[first:]:
            if one in scope.names:
                return scope.names[one]
        scopes = scopes[: 1 + max(first, *(k for k, scope in enumerate(scopes) if scope.case))]
        text = written(one, scopes)
        if one.named or (uses[one] > 1 and len(text) > 12):
            scopes[-1].names[one] = name = f"h{next(numbers)}"
            scopes[-1].lets.append(f"let {name} := {text} in\n")
        return scopes[-1].names.get(one, text)

    def written(one: Node, scopes: list[_Scope]) -> str:
        if not one.binds:
            return one.text.format(*(reference(part, scopes) for part in one.parts))
        inner = _Scope(one.binds, one.case, {each: each.text or f"h{next(numbers)}" for each in one.binds}, [])
        types = " ".join(f"({inner.names[each]} : {bare(each.parts[0], [*scopes, inner])})" for each in one.binds)
        body = reference(one.parts[0], [*scopes, inner])
        return f"(fun {types} =>\n{''.join(inner.lets)}{body})"

    def bare(kind: Node, scopes: list[_Scope]) -> str:
        """A binder's type stands before the lets of its own lambda."""
        return kind.text.format(
            *(reference(p, scopes) if p.named or p in p.free else bare(p, scopes) for p in kind.parts)
        )

    outer = _Scope((), True, {}, [])
    body = reference(root, [outer])
    return "".join(outer.lets) + body
