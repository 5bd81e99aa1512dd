"""The claim language to unevaluated SymPy. Python's parser reads the text, and nothing runs it."""

import ast
import re
import warnings
from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation
from itertools import pairwise
from typing import Any

import sympy
from sympy import Add, Basic, Mul, Pow, Rational

from verify.errors import InputError
from verify.language import sizes
from verify.language.spelling import in_ascii, latex_name, quoted, unknown
from verify.language.text import text
from verify.language.unfold import free_names, spelt_out
from verify.model.functions import SPECIAL, choice
from verify.model.game import Aggregate, Mixture, OfBet, highest, lowest, m0, y
from verify.model.symbols import Condition, Variable, build, ville

_NUMBERS = {"e": sympy.E, "pi": sympy.pi, "inf": sympy.oo}
_FUNCTIONS: dict[str, Any] = {
    "abs": sympy.Abs,
    "sqrt": lambda value: Pow(value, sympy.S.Half),
    "log": sympy.log,
    "ln": sympy.log,
    "exp": sympy.exp,
    **{function.__name__: function for function in SPECIAL},
}
_CALLS = (*_FUNCTIONS, "min", "max", "integral", "ville")
# A document may give its own meaning to the others, such as gamma.
BUILT_IN = frozenset({*_NUMBERS, *_CALLS, "limit"}) - {function.__name__ for function in SPECIAL}
_RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
# Habits from other notations, none of which can be part of a valid text.
_SLIPS = {
    r"\^": "write a power with **, not ^",
    r"=<|=>|<>": "write comparisons as <=, >= and !=",
    r"(?<![<>=!])=(?!=)": "write equality with ==, not =",
    r"&": "join conditions with 'and', not &",
    r"\|": "write abs(x) for |x|, and join conditions with 'or'",
    r"#": "a claim cannot hold a # comment",
    r"\blambda\b": "a bet is called lam, and the best one lam_star, not lambda",
}


def is_condition(expr: Basic) -> bool:
    return isinstance(expr, Condition) or not isinstance(expr, sympy.Expr)


def _negated(value: Basic) -> Basic:
    return Rational(-value.p, value.q) if value.is_Rational and value.p else Mul(-1, value)


def _quotient(above: Basic, below: Basic) -> Basic:
    if above.is_Integer and below.is_Integer and below.p > 1:
        fraction = Rational(above.p, below.p)
        if text(fraction) == f"{above}/{below}":  # 2/4 stays as typed
            return fraction
    return Pow(below, -1) if above == 1 else Mul(above, Pow(below, -1))


class Reader:
    """One text, in the names and functions of a theory."""

    def __init__(self, source: str, names: Mapping[str, Any], functions: Mapping[str, Any]) -> None:
        self.names, self.functions = names, functions
        self.bound: dict[str, Variable] = {}  # variables of integration that nothing declares
        if not isinstance(source, str):
            raise InputError(f"a formula is text, not {type(source).__name__}")
        if len(source) > sizes.LENGTH:
            raise InputError(f"the text has {len(source):,} characters; the limit is {sizes.LENGTH:,}")
        self.source = " ".join(in_ascii(source).split())
        if not self.source:
            raise InputError("the formula is empty")
        for pattern, advice in _SLIPS.items():
            if re.search(pattern, self.source):
                raise InputError(f"{advice}: {quoted(self.source)}")
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(self.source, mode="eval").body
        except RecursionError, MemoryError:
            raise sizes.too_deep() from None
        except SyntaxError as error:
            if "too many nested" in error.msg:
                raise sizes.too_deep() from None
            place = f" at character {error.offset}" if error.offset else ""
            advice = "; write a product with *" if re.search(r"[\d)] ?[A-Za-z(]", self.source) else ""
            raise InputError(f"cannot read {quoted(self.source)}{place}: {error.msg}{advice}") from None
        except ValueError as error:
            raise InputError(f"cannot read {quoted(self.source)}: {error}") from None

    def formula(self) -> Basic:
        """A number or a condition, exactly as typed."""
        with sympy.evaluate(False):
            return sizes.checked_whole(self.read(self.tree, 0))

    def conditions(self) -> list[Basic]:
        """The parts of a condition that `and` or a chain of comparisons joins, in the order typed."""
        with sympy.evaluate(False):
            return [sizes.checked_whole(part) for part in self.conjuncts(self.tree, 0)]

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
            case ast.Name(name):
                return self.name(name)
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
                return choice(self.number(then, depth), self.condition(when, depth), self.number(otherwise, depth))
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

    def name(self, name: str) -> Basic:
        for known in (self.bound, _NUMBERS, self.names):
            if name in known:
                return known[name]
        if name in self.functions or name in _CALLS:
            raise InputError(f"{name} is a function: write {name}(...)")
        advice = f"To make it a variable, declare it under [variables], or give --var {name[:40]}."
        raise InputError(f"{unknown('name', name, [*self.names, *_NUMBERS])} {advice}")

    def call(self, name: str, arguments: list[ast.expr], depth: int) -> Basic:
        if name == "limit":
            raise InputError("a limit cannot be searched: state the inequality at finite n that lies behind it")
        if name == "integral":
            return self.integral(arguments, depth)
        if name not in self.functions and name not in _CALLS:
            if name in self.names or name in _NUMBERS:
                raise InputError(f"{name} is not a function; write a product with *")
            raise unknown("function", name, [*_CALLS, *self.functions])
        values = [self.number(argument, depth) for argument in arguments]
        observed = any(y in free_names(spelt_out(value, y)) for value in values)
        if name in ("min", "max"):
            if not values:
                raise InputError(f"{name} needs arguments")
            if len(values) == 1 and observed:
                return (lowest if name == "min" else highest)(*values)
            return build(sympy.Min if name == "min" else sympy.Max, *values)
        if name == "ville":
            if len(values) != 1 or not isinstance(values[0], Mixture | Aggregate):
                raise InputError("ville takes one of the strategies' log-wealths, which are named lnW_...")
            return ville(*values)
        function = self.functions[name] if name in self.functions else _FUNCTIONS[name]
        if len(values) != (arity := getattr(function, "arity", 1)):
            raise InputError(
                f"{name} takes {'one argument' if arity == 1 else f'{arity} arguments'}, not {len(values)}"
            )
        if observed and isinstance(function, type) and issubclass(function, OfBet):
            raise InputError(f"the bet in {name}(...) cannot depend on y, which {name} itself sums over")
        return function(*values)

    def integral(self, arguments: list[ast.expr], depth: int) -> Basic:
        match arguments:
            case [integrand, ast.Name(name), start, end] if name not in BUILT_IN:
                variable = self.names[name] if name in self.names else Variable(name, latex_name(name), origin="bound")
                if isinstance(variable, Variable) and variable not in (y, m0):
                    limits = sympy.Tuple(variable, self.number(start, depth), self.number(end, depth))
                    outer, self.bound = self.bound, self.bound | {name: variable}
                    inside, self.bound = self.number(integrand, depth), outer
                    return build(sympy.Integral, inside, limits)
        raise InputError("write integral(expression, variable, start, end), with a variable such as lam")
