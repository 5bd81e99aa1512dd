"""A hypothesis as alternatives, each a conjunction that is searched by itself."""

from dataclasses import replace
from itertools import islice, product

from sympy import (
    Abs,
    Add,
    And,
    Basic,
    Eq,
    Ge,
    Le,
    Max,
    Min,
    Mul,
    Or,
    Piecewise,
    Rational,
    evaluate,
    oo,
    preorder_traversal,
)

from verify.calculus.polynomials import NotRational, factored
from verify.language.conditions import positively
from verify.language.unfold import Problem, free_names
from verify.model.game import y
from verify.model.symbols import build, substitute
from verify.search.screen import is_constant, names_an_end

MOST = 64  # alternatives of one hypothesis

Conjunction = tuple[Basic, ...]


def alternatives(problem: Problem) -> list[Problem]:
    """Together they have the problem's cases. A list longer than MOST is not complete."""
    with evaluate(False):
        found = _all_of(problem.given)
    return [problem if given == problem.given else replace(problem, given=given) for given in found]


def _all_of(conditions: Conjunction) -> list[Conjunction]:
    choices = islice(product(*map(_split, conditions)), MOST + 1)
    return [tuple(dict.fromkeys(part for option in choice for part in option)) for choice in choices]


def _split(condition: Basic) -> list[Conjunction]:
    condition = positively(condition)
    if isinstance(condition, Or):
        return [option for part in condition.args for option in _split(part)]
    if isinstance(condition, And):
        return _all_of(condition.args)
    if isinstance(condition, Eq) and not names_an_end(condition):
        return _by_cases(condition) or _by_factors(condition)
    return [(condition,)]


def _by_cases(equation: Basic) -> list[Conjunction]:
    """An equation with each value that its first abs, min, max or `if` can take."""
    for node in preorder_traversal(equation):
        if not isinstance(node, Abs | Min | Max | Piecewise) or y in free_names(node):
            continue
        if isinstance(node, Piecewise):
            (first, when), (second, _) = (pair.args for pair in node.args[:2])
            second = second if len(node.args) == 2 else build(Piecewise, *node.args[1:])
            cases = [(first, when), (second, positively(when, False))]
        elif isinstance(node, Abs):
            cases = [(node.args[0], Ge(node.args[0], 0)), (-node.args[0], Le(node.args[0], 0))]
        else:
            order, values = Le if isinstance(node, Min) else Ge, node.args
            cases = [
                (v, build(And, *(order(v, w) for w in values[:k] + values[k + 1 :]))) for k, v in enumerate(values)
            ]
        return [option for v, when in cases for option in _all_of((when, substitute(equation, {node: v})))]
    return []


def _by_factors(equation: Basic) -> list[Conjunction]:
    """A product is 0 where one of its factors is."""
    try:
        factors = [
            pair for pair in factored(equation.lhs - equation.rhs)[1] if pair[1] > 0 and not is_constant(pair[0])
        ]
    except NotRational:
        return [(equation,)]
    zeros = [_solved(factor) for factor, _ in factors]
    solved = len(zeros) == 1 and (factors[0][1] > 1 or zeros[0].lhs.is_Symbol)
    if len(zeros) < 2 and (not solved or any(side.is_Symbol for side in equation.args)):
        return [(equation,)]
    # Clearing denominators has lost that both sides have values.
    defined = tuple(side > -oo for side in equation.args if not side.is_polynomial())
    return [(zero, *defined) for zero in zeros]


def _solved(factor: Basic) -> Basic:
    """That the factor is 0, with its number on the right: `x == 3/2` for 2*x - 3."""
    if not (factor.is_Add and factor.args[-1].is_Rational):
        return Eq(factor, 0)
    *terms, constant = factor.args
    if len(terms) == 1 and terms[0].is_Mul and terms[0].args[0].is_Rational:
        return Eq(Mul(*terms[0].args[1:]), Rational(-constant.p, terms[0].args[0].p))
    return Eq(Add(*terms), Rational(-constant.p))
