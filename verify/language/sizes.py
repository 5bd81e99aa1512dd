"""The claim language's limits, which keep a formula from asking for more than can be computed."""

from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import sympy
from mpmath import MPContext
from sympy import Basic, Rational

from verify.errors import InputError
from verify.language.spelling import quoted
from verify.language.text import text
from verify.model.game import Density, OfBet, OverPath, Quantity
from verify.model.symbols import Constant, Name, Notation

LENGTH = 4000  # characters
NESTING = 50  # operations inside one another
PAPER_NESTING = 3  # total, f, W, densities and integrals inside one another
NODES = 20_000  # of a formula with its definitions written out
DIGITS = 1000  # a number other than 0 is between 10**-DIGITS and 10**DIGITS in size
EXPONENT = 1000  # constant exponents, multiplied along a power of a power

_mp = MPContext()
_mp.dps = 2 * DIGITS + 50  # so that no cancellation hides a size
_OPERATIONS = {
    sympy.Add: lambda *terms: sum(terms),
    sympy.Mul: lambda *factors: prod(factors),
    sympy.Pow: _mp.power,
    sympy.exp: _mp.exp,
    sympy.log: _mp.log,
    sympy.Abs: abs,
    sympy.Min: lambda *values: min(values),
    sympy.Max: lambda *values: max(values),
}
_LARGEST = _mp.mpf(10) ** DIGITS * 1.000001


class _Size(NamedTuple):
    value: Any  # None unless the expression is a finite real constant
    exponent: float
    paper_nesting: int


def too_deep() -> InputError:
    return InputError(f"the formula is nested too deeply; the limit is {NESTING} levels")


def too_large(typed: str) -> InputError:
    return InputError(f"{quoted(typed)} is past the limit: numbers run from 1e-{DIGITS} to 1e{DIGITS} in size")


def literal(number: Decimal) -> Rational:
    if not number:
        return Rational(0)
    if abs(number.adjusted()) > DIGITS or len(number.as_tuple().digits) > DIGITS + 1:
        raise too_large(str(number))
    return Rational(*number.as_integer_ratio())


def checked(expr: Basic) -> Basic:
    _size(expr)
    return expr


def checked_whole(expr: Basic) -> Basic:
    """Also of a size that can be worked with once its definitions are written out."""
    if _written_out(expr) > NODES:
        raise InputError(f"with its definitions written out, the formula has more than {NODES:,} parts")
    return checked(expr)


@lru_cache(4096)
def _written_out(node: Basic) -> int:
    if isinstance(node, Name) and node.definition is not None and not isinstance(node, Quantity):
        return _written_out(node.definition)
    if isinstance(node, Notation) and node.parameters:
        with sympy.evaluate(False):
            return _written_out(node.definition())
    return 1 + sum(map(_written_out, node.args))


def constant_value(expr: Basic) -> Any:
    """The value, to many digits, of an expression without names; None if it is not a finite real number."""
    return _size(expr).value


def value_at(expr: Basic, values: Mapping[Basic, int]) -> Any:
    """The same, with whole numbers for some names."""
    return _mp.mpf(values[expr]) if expr in values else _value(expr, [value_at(part, values) for part in expr.args])


def _size(node: Basic) -> _Size:
    if isinstance(node, Name) and node.definition is not None and not isinstance(node, Quantity):
        return _size(node.definition)._replace(value=None) if not isinstance(node, Constant) else _Size(None, 1, 0)
    parts = [_size(part) for part in node.args]
    exponent = max((part.exponent for part in parts), default=1)
    nesting = max((part.paper_nesting for part in parts), default=0) + isinstance(
        node, OverPath | OfBet | Density | sympy.Integral
    )
    if nesting > PAPER_NESTING:
        raise InputError(f"sums, integrals and the paper's functions nest at most {PAPER_NESTING} deep")
    if node.is_Pow and parts[1].value is not None:
        exponent = parts[0].exponent * max(1, float(abs(parts[1].value)))
        if exponent > EXPONENT:
            raise InputError(f"the exponent in {quoted(text(node))} is past the limit of {EXPONENT}")
    value = _value(node, [part.value for part in parts])
    if value and (abs(value) > _LARGEST or (abs(value) < 1 / _LARGEST and _shrinks(node))):
        raise too_large(text(node))
    return _Size(value, exponent, nesting)


def _shrinks(node: Basic) -> bool:
    """A difference or a logarithm that is nearly 0 is only rounding, and costs nothing."""
    return isinstance(node, sympy.Pow | sympy.exp)


def _value(node: Basic, values: list[Any]) -> Any:
    if node.is_Rational:
        return _mp.mpf(node.p) / node.q
    if node in (sympy.E, sympy.pi):
        return +(_mp.e if node == sympy.E else _mp.pi)
    if type(node) not in _OPERATIONS or any(value is None for value in values):
        return None
    try:
        value = _OPERATIONS[type(node)](*values)
    except ZeroDivisionError:
        return None
    return value if isinstance(value, _mp.mpf) and _mp.isfinite(value) else None
