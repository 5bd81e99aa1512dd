"""SymPy to the claim language. Terms keep their order, and nothing is cancelled."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import pairwise

import sympy
from sympy import Basic, Rational

from verify.model.game import highest, lowest
from verify.model.symbols import Local

# Python's precedences, loosest first.
CHOICE, OR, AND, NOT, RELATION, SUM, PRODUCT, POWER, ATOM = range(9)
_CALLS = {
    sympy.Abs: "abs",
    sympy.log: "ln",
    sympy.Min: "min",
    sympy.Max: "max",
    highest: "max",
    lowest: "min",
    sympy.Integral: "integral",
    sympy.Limit: "limit",
}
_ATOMS = {sympy.E: "e", sympy.oo: "inf"}


def text(expr: Basic) -> str:
    """`expr` as `parse` reads it. The abbreviations of a single proof are written out.

    >>> from verify.model.game import S, V
    >>> with sympy.evaluate(False):
    ...     text(S**2 / (Rational(4, 3) * abs(S) + 2 * V) <= sympy.log(sympy.pi))
    'S**2/(4/3*abs(S) + 2*V) <= ln(pi)'
    """
    return _write(expr)[0]


def hypothesis_text(conditions: Iterable[Basic]) -> str:
    """All of `conditions`, in their order; empty if there are none."""
    parts = [part for condition in conditions for part in _flat(condition, sympy.And)]
    if len(parts) < 2:
        return "".join(map(text, parts))
    line = _at(parts[0], AND)
    for before, part in pairwise(parts):
        if before.is_Relational and part.is_Relational and _chains(before, part):
            line += f" {part.rel_op} {_at(part.rhs, SUM)}"
        else:
            line += f" and {_at(part, AND)}"
    return line


def _chains(first: Basic, second: Basic) -> bool:
    return bool(first.rel_op[0] == second.rel_op[0] != "!") and text(first.rhs) == text(second.lhs)


def _bound(written: tuple[str, int], level: int) -> str:
    return written[0] if written[1] >= level else f"({written[0]})"


def _at(node: Basic, level: int) -> str:
    return _bound(_write(node), level)


def is_abbreviation(node: Basic) -> bool:
    """Whether this is a name that a single proof defines, and the claim language lacks."""
    return isinstance(node, Local) and node.definition is not None


def _spelt_out(node: Basic) -> Basic:
    return _spelt_out(node.definition) if is_abbreviation(node) else node


def _flat(node: Basic, kind: type[Basic]) -> list[Basic]:
    node = _spelt_out(node)
    return [part for arg in node.args for part in _flat(arg, kind)] if isinstance(node, kind) else [node]


def _write(node: Basic) -> tuple[str, int]:
    node = _spelt_out(node)
    if node.is_Add:
        terms = [_at(term, SUM) for term in _flat(node, sympy.Add)]
        return terms[0] + "".join(f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in terms[1:]), SUM
    if node.is_Mul or node.is_Rational or node == -sympy.oo or (node.is_Pow and node.exp == -1):
        return _product(node)
    if node.is_Pow:
        exponent = _at(node.exp, ATOM)
        if exponent == "(1/2)":
            return f"sqrt({text(node.base)})", ATOM
        return f"{_at(node.base, ATOM)}**{exponent}", POWER
    if node.is_Relational:
        return f"{_at(node.lhs, SUM)} {node.rel_op} {_at(node.rhs, SUM)}", RELATION
    if isinstance(node, sympy.And):
        return hypothesis_text(node.args), AND
    if isinstance(node, sympy.Or):
        return " or ".join(_at(part, OR) for part in node.args), OR
    if isinstance(node, sympy.Not):
        return f"not {_at(node.args[0], NOT)}", NOT
    if isinstance(node, sympy.Piecewise):
        *branches, (otherwise, _) = (pair.args for pair in node.args)
        choices = "".join(f"{_at(value, OR)} if {_at(when, OR)} else " for value, when in branches)
        return choices + text(otherwise), CHOICE
    if not node.args:
        return _ATOMS.get(node) or str(node), ATOM
    return f"{_CALLS.get(type(node), type(node).__name__)}({', '.join(_arguments(node))})", ATOM


def _arguments(node: Basic) -> list[str]:
    if isinstance(node, sympy.Min | sympy.Max):
        return [text(part) for part in _flat(node, type(node))]
    if isinstance(node, sympy.Integral):
        return [text(part) for part in (node.function, *node.limits[0])]
    return [text(part) for part in (node.args[:3] if isinstance(node, sympy.Limit) else node.args)]


def _product(node: Basic) -> tuple[str, int]:
    negative = False
    factors: list[tuple[str, tuple[str, int]]] = []
    for factor in _flat(node, sympy.Mul):
        if (factor.is_Rational and factor.p < 0) or factor == -sympy.oo:
            negative, factor = not negative, Rational(-factor.p, factor.q) if factor.is_Rational else sympy.oo
        if factor.is_Rational:
            above, _, below = _number(factor).partition("/")
            factors += [("*", (above, ATOM))] * (above != "1") + [("/", (below, ATOM))] * bool(below)
        elif factor.is_Pow and factor.exp == -1:
            factors.append(("/", _write(factor.base)))
        else:
            factors.append(("*", _write(factor)))
    if not factors or factors[0][0] == "/":
        factors.insert(0, ("*", ("1", ATOM)))
    if len(factors) == 1 and not negative:
        return factors[0][1]
    return "-" * negative + "".join(sign + _bound(part, POWER) for sign, part in factors)[1:], PRODUCT


def _number(value: Rational) -> str:
    """The shortest of 20/3, 6.6 and 1e-9, for a number that is not negative."""
    plain = str(value)
    places = value.q.bit_length()
    scaled, rest = divmod(value.p * 10**places, value.q)
    if rest or not scaled:
        return plain
    digits = str(scaled).rstrip("0")
    power = len(str(scaled)) - len(digits) - places
    decimal = format(Decimal(f"{digits}e{power}"), "f")
    forms = (plain, f"{digits}e{power}" if len(decimal) > len(digits) + 5 else decimal)
    return min(forms if value.p < 10 else forms[::-1], key=len)  # at equal length: 1/2, but 13.2
