"""A limit at infinity, from the leading term, as the kernel finds it."""

from operator import add
from typing import NamedTuple

from verify.kernel.limits import CONSTANT, Growth, unit
from verify.kernel.terms import Term, names
from verify.rocq.calculus import halves
from verify.rocq.formulas import Unsupported
from verify.rocq.nodes import Node, apply, node
from verify.rocq.values import Valued

_COMPUTED = node("eq_refl")


class _Leading(NamedTuple):
    size: Term
    order: Growth
    proof: Node


def limit(at: Valued, term: Term, name: str, value: Term) -> Node:
    size, order, proof = _leading(at, term, name)
    if order > CONSTANT:
        return apply("limit_infinite", proof, _COMPUTED, at.shown((">", size, 0)))
    if order == CONSTANT:
        return apply("limit_level", proof, _COMPUTED, at.shown(("==", size, value)))
    return apply("limit_zero", proof, _COMPUTED, at.is_real(size))


def _leading(at: Valued, term: Term, name: str) -> _Leading:
    if name not in names(term):
        return _Leading(term, CONSTANT, apply("@l_constant", at.formula(term)))
    if term == name:
        return _Leading(1, unit(0), node("l_id"))
    if term[0] in ("+", "*") and len(term) > 2:
        return _joined(term[0], *(_leading(at, half, name) for half in halves(term)))
    size, order, proof = inner = _leading(at, term[1], name)
    match term:
        case ("+" | "*", _):
            return inner
        case ("abs", _):
            return _Leading(("abs", size), order, apply("l_abs", proof))
        case ("^", _, k):
            if k.denominator == 1:
                proof = apply(f"@l_pow _ _ _ ({k})", proof)
            else:
                proof = apply(f"@l_power _ _ _ ({k.numerator}) {k.denominator}", proof, at.shown((">", size, 0)))
            return _Leading(("^", size, k), tuple(power * k for power in order), proof)
        case ("ln", _) if order == CONSTANT:
            return _Leading(("ln", size), CONSTANT, apply("l_ln", proof, _COMPUTED))
        case ("ln", _):
            place, power = next((place, power) for place, power in enumerate(order) if power)
            top, bottom = int(power.numerator), int(power.denominator)
            proof = apply(f"@l_log _ _ _ _ _ ({top}) {bottom}", proof, at.shown((">", size, 0)), _COMPUTED, _COMPUTED)
            return _Leading(("*", top, ("^", bottom, -1)), unit(place + 1), proof)
    raise Unsupported("a limit is of a kind that the prelude lacks")


def _joined(kind: str, a: _Leading, b: _Leading) -> _Leading:
    if kind == "*":
        return _Leading(
            ("*", a.size, b.size), tuple(map(add, a.order, b.order, strict=True)), apply("l_mul", a.proof, b.proof)
        )
    if a.order == b.order:
        return _Leading(("+", a.size, b.size), a.order, apply("l_add", a.proof, b.proof, _COMPUTED))
    rule, larger, smaller = ("l_first", a, b) if a.order > b.order else ("l_second", b, a)
    return _Leading(("+", larger.size, ("*", smaller.size, 0)), larger.order, apply(rule, a.proof, b.proof, _COMPUTED))
