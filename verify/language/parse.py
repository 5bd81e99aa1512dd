"""The claim language to unevaluated SymPy. Python's parser reads the text, and nothing runs it."""

import ast
import re
import warnings
from collections.abc import Callable, Iterator
from decimal import Decimal, InvalidOperation
from itertools import pairwise

import sympy
from sympy import Add, Basic, Mul, Pow, Rational
from sympy.functions.elementary.piecewise import ExprCondPair

from proofs.notation import CONDITIONS, FUNCTIONS, NAMES, highest, lowest, y
from proofs.symbols import build, ville
from verify.errors import InputError
from verify.language import sizes
from verify.language.spelling import quoted, unknown
from verify.language.text import text
from verify.language.unfold import INTEGRABLE, free_names

_VALUES = NAMES | {"e": sympy.E, "inf": sympy.oo}
_UNARY: dict[str, Callable[[Basic], Basic]] = {
    "abs": sympy.Abs,
    "sqrt": lambda value: Pow(value, sympy.S.Half),
    "log": sympy.log,
    "ln": sympy.log,
    "exp": sympy.exp,
    **FUNCTIONS,
}
_CALLS = (*_UNARY, "min", "max", "integral", "ville")
_RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_WEALTHS = ("lnW_uniform", "lnW_robbins", "lnW_oj", "lnW_aggregate")
# Habits from other notations, none of which can be part of a valid text.
_SLIPS = {
    r"\^": "write a power with **, not ^",
    r"=<|=>|[\u2264\u2265\u2260]|<>": "write comparisons as <=, >= and !=",
    r"(?<![<>=!])=(?!=)": "write equality with ==, not =",
    r"&": "join conditions with 'and', not &",
    r"\|": "write abs(x) for |x|, and join conditions with 'or'",
    r"#": "a claim cannot hold a # comment",
    r"\blambda\b": "a bet is called lam, and the best one lam_star, not lambda",
}


def parse(source: str) -> Basic:
    """A number or a condition, exactly as typed.

    >>> text(parse("V/V + 0.10 <= log(1e-9*n)"))
    'V/V + 0.1 <= ln(1e-9*n)'
    """
    reader = _Reader(source)
    with sympy.evaluate(False):
        return sizes.checked(reader.read(reader.tree, 0))


def parse_conditions(source: str) -> list[Basic]:
    """The parts of a condition that `and` or a chain of comparisons joins, in the order typed."""
    reader = _Reader(source)
    with sympy.evaluate(False):
        return [sizes.checked(part) for part in reader.conjuncts(reader.tree, 0)]


def is_condition(expr: Basic) -> bool:
    return expr in CONDITIONS or not isinstance(expr, sympy.Expr)


def _negated(value: Basic) -> Basic:
    return Rational(-value.p, value.q) if value.is_Rational and value.p else Mul(-1, value)


def _quotient(above: Basic, below: Basic) -> Basic:
    if above.is_Integer and below.is_Integer and below.p > 1:
        fraction = Rational(above.p, below.p)
        if text(fraction) == f"{above}/{below}":  # 2/4 stays as typed
            return fraction
    return Pow(below, -1) if above == 1 else Mul(above, Pow(below, -1))


class _Reader:
    def __init__(self, source: str) -> None:
        if not isinstance(source, str):
            raise InputError(f"a formula is text, not {type(source).__name__}")
        if len(source) > sizes.LENGTH:
            raise InputError(f"the text has {len(source):,} characters; the limit is {sizes.LENGTH:,}")
        self.source = " ".join(source.split())
        if not self.source:
            raise InputError("the formula is empty")
        for pattern, advice in _SLIPS.items():
            if re.search(pattern, self.source):
                raise InputError(f"{advice}: {quoted(self.source)}")
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(self.source, mode="eval").body
        except (RecursionError, MemoryError):
            raise sizes.too_deep() from None
        except SyntaxError as error:
            if "too many nested" in error.msg:
                raise sizes.too_deep() from None
            place = f" at character {error.offset}" if error.offset else ""
            advice = "; write a product with *" if re.search(r"[\d)] ?[A-Za-z(]", self.source) else ""
            raise InputError(f"cannot read {quoted(self.source)}{place}: {error.msg}{advice}") from None
        except ValueError as error:
            raise InputError(f"cannot read {quoted(self.source)}: {error}") from None

    def typed(self, node: ast.expr) -> str:
        return ast.get_source_segment(self.source, node) or ""

    def number(self, node: ast.expr, depth: int) -> Basic:
        if is_condition(value := self.read(node, depth + 1)):
            raise InputError(f"{quoted(self.typed(node))} is a condition, where a number is needed")
        return value

    def condition(self, node: ast.expr, depth: int) -> Basic:
        if not is_condition(value := self.read(node, depth + 1)):
            raise InputError(f"{quoted(self.typed(node))} is a number, where a condition such as 'V > 0' is needed")
        return value

    def conjuncts(self, node: ast.expr, depth: int) -> Iterator[Basic]:
        if depth > sizes.NESTING:
            raise sizes.too_deep()
        match node:
            case ast.BoolOp(ast.And(), parts):
                for part in parts:
                    yield from self.conjuncts(part, depth + 1)
            case ast.Compare(first, signs, rest):
                if any(type(sign) not in _RELATIONS for sign in signs):
                    raise InputError(f"compare with < <= > >= == or !=: {quoted(self.typed(node))}")
                sides = [self.number(side, depth) for side in (first, *rest)]
                for sign, (left, right) in zip(signs, pairwise(sides), strict=True):
                    yield sympy.Rel(left, right, _RELATIONS[type(sign)])
            case _:
                yield self.condition(node, depth)

    def read(self, node: ast.expr, depth: int) -> Basic:
        if depth > sizes.NESTING:
            raise sizes.too_deep()
        match node:
            case ast.Constant(bool()):
                raise InputError(f"a bare {self.typed(node)} says nothing; write a condition such as 'V > 0'")
            case ast.Constant(int(value)):
                return sizes.literal(Decimal(value))
            case ast.Constant(float()):
                try:
                    return sizes.literal(Decimal(self.typed(node)))
                except InvalidOperation:
                    raise sizes.too_large(self.typed(node)) from None
            case ast.Name(name) if name in _VALUES:
                return _VALUES[name]
            case ast.Name(name) if name in _CALLS:
                raise InputError(f"{name} is a function: write {name}(...)")
            case ast.Name(name):
                raise unknown("name", name, _VALUES)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.number(operand, depth)
            case ast.UnaryOp(ast.USub(), operand):
                return _negated(self.number(operand, depth))
            case ast.UnaryOp(ast.Not(), operand):
                return sympy.Not(self.condition(operand, depth))
            case ast.BinOp(_, ast.Add() | ast.Sub(), _):
                return self.sum(node, depth)
            case ast.BinOp(left, ast.Mult(), right):
                return Mul(self.number(left, depth), self.number(right, depth))
            case ast.BinOp(left, ast.Div(), right):
                return _quotient(self.number(left, depth), self.number(right, depth))
            case ast.BinOp(left, ast.Pow(), right):
                return sizes.checked(Pow(self.number(left, depth), self.number(right, depth)))
            case ast.Compare() | ast.BoolOp(ast.And()):
                return build(sympy.And, *self.conjuncts(node, depth))
            case ast.BoolOp(ast.Or(), parts):
                return build(sympy.Or, *(self.condition(part, depth) for part in parts))
            case ast.IfExp(when, then, otherwise):
                if any(isinstance(part, ast.IfExp) for part in ast.walk(when)):
                    raise InputError("the condition of 'A if C else B' cannot hold another 'if'")
                first = build(ExprCondPair, self.number(then, depth), self.condition(when, depth))
                return build(sympy.Piecewise, first, build(ExprCondPair, self.number(otherwise, depth), sympy.true))
            case ast.Call(ast.Name(name), arguments, []):
                return sizes.checked(self.call(name, arguments, depth))
        raise InputError(f"{quoted(self.typed(node))} is not in the claim language")

    def sum(self, node: ast.expr, depth: int) -> Basic:
        """A long sum is wide, not deep."""
        terms = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            term = self.number(node.right, depth)
            terms.append(term if isinstance(node.op, ast.Add) else _negated(term))
            node = node.left
        return Add(self.number(node, depth), *reversed(terms))

    def call(self, name: str, arguments: list[ast.expr], depth: int) -> Basic:
        if name == "limit":
            raise InputError("a limit cannot be searched: state the inequality at finite n that lies behind it")
        if name in _VALUES:
            raise InputError(f"{name} is not a function; write a product with *")
        if name not in _CALLS:
            raise unknown("function", name, _CALLS)
        match name, [self.number(argument, depth) for argument in arguments]:
            case "min" | "max", [term] if y in free_names(term):
                return lowest(term) if name == "min" else highest(term)
            case "min" | "max", [_, *_] as values:
                return build(sympy.Min if name == "min" else sympy.Max, *values)
            case "min" | "max", _:
                raise InputError(f"{name} needs arguments")
            case "integral", [integrand, variable, start, end] if variable in INTEGRABLE:
                return build(sympy.Integral, integrand, sympy.Tuple(variable, start, end))
            case "integral", _:
                raise InputError("write integral(expression, variable, start, end), with a variable such as lam")
            case "ville", [wealth] if text(wealth) in _WEALTHS:
                return ville(wealth)
            case "ville", _:
                raise InputError(f"ville takes one of {', '.join(_WEALTHS)}")
            case "f" | "df" | "ddf" | "W", [bet] if y in free_names(bet):
                raise InputError(f"the bet in {name}(...) cannot depend on y, which {name} itself sums over")
            case _, [value]:
                return _UNARY[name](value)
        raise InputError(f"{name} takes one argument, not {len(arguments)}")
