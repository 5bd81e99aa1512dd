"""A hypothesis as alternatives, each a conjunction that is searched by itself."""

from dataclasses import replace
from itertools import islice, product

from flint import fmpq_mpoly_ctx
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
    Pow,
    Rational,
    evaluate,
    oo,
    preorder_traversal,
)

from proofs.notation import y
from proofs.symbols import build, substitute
from verify.language.conditions import positively
from verify.language.unfold import Problem, free_names
from verify.search.polynomials import NotRational, Poly, Quotient, quotient
from verify.search.screen import is_constant, names_an_end

MOST = 64  # alternatives of one hypothesis
_RING = fmpq_mpoly_ctx.get(("v", 16), "lex")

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
    atoms: dict[Basic, int] = {}

    def atom(node: Basic) -> Quotient:
        if atoms.setdefault(node, len(atoms)) >= _RING.nvars():
            raise NotRational
        return _RING.gen(atoms[node]), _RING.constant(1)

    try:
        top, _ = quotient(equation.lhs - equation.rhs, _RING.constant(1), atom)
    except NotRational:
        return [(equation,)]
    zeros = [_solved(factor, list(atoms)) for factor, _ in top.factor()[1]]
    zeros = [zero for zero in zeros if not is_constant(zero)]
    plain = len(zeros) == 1 and any(side.is_Symbol for side in equation.args)
    if plain or not zeros or (len(zeros) == 1 and not zeros[0].lhs.is_Symbol and top.factor()[1][0][1] == 1):
        return [(equation,)]
    # Clearing denominators has lost that both sides have values.
    defined = tuple(side > -oo for side in equation.args if not side.is_polynomial())
    return [(zero, *defined) for zero in zeros]


def _solved(factor: Poly, atoms: list[Basic]) -> Basic:
    """That the factor is 0; as `atom == number`, if it can be so written."""
    terms = {tuple(map(int, powers)): Rational(int(c.p), int(c.q)) for powers, c in factor.terms()}
    constant = terms.pop((0,) * _RING.nvars(), Rational(0))
    opposite = Rational(-constant.p, constant.q)
    if len(terms) == 1 and factor.total_degree() == 1:
        ((powers, c),) = terms.items()
        return Eq(atoms[powers.index(1)], Rational(opposite.p * c.q, opposite.q * c.p))
    monomials = (
        Mul(c, *(atom if k == 1 else Pow(atom, k) for atom, k in zip(atoms, powers, strict=False) if k))
        for powers, c in terms.items()
    )
    return Eq(Add(*monomials), opposite)
