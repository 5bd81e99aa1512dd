"""Claims that no single path decides: limits, and "there exist constants"."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

from msgspec import structs
from sympy import (
    Add,
    Atom,
    Basic,
    Dummy,
    Eq,
    Expr,
    Ge,
    Gt,
    Integer,
    Le,
    Limit,
    Mul,
    Rational,
    ceiling,
    evaluate,
    floor,
    limit,
    log,
    oo,
    preorder_traversal,
    sympify,
    true,
)

from verify.audit.families import case_at
from verify.audit.model import Outcome
from verify.audit.witness import in_digits, to_witness
from verify.decide import Case, certify, decide
from verify.decide.orders import certified_order
from verify.language.text import text
from verify.language.unfold import Problem, Settings, unfold
from verify.model.claim import Claim, Family
from verify.model.game import BestWealth, Mixture, Regret, S, V, m0, n, t
from verify.model.symbols import Notation, substitute, ville
from verify.tactics.attempt import attempt
from verify.tactics.citations import Library
from verify.wealth.path import Path


def _outcome(claim: Claim, method: str) -> Outcome:
    return Outcome(
        id=claim.id, result=claim.result, kind=claim.kind, verdict="inconclusive", evidence=["limit"], method=method
    )


def _along(expr: Basic, family: Family, settings: Settings) -> Basic:
    """In t, as far as there are closed forms. While V = 0 every factor is 1, so each log-wealth and regret is 0."""
    with evaluate(True):
        runs = [
            (sympify(value, strict=True).doit() - family.m0, sympify(count, strict=True).doit())
            for value, count in family.runs
        ]
        values = {name: sum((count * y**k for y, count in runs), Integer(0)) for k, name in enumerate((n, S, V))}
    plain = unfold(expr, settings)
    if values[V] == 0:
        values |= dict.fromkeys(plain.atoms(BestWealth, Mixture, Regret), Integer(0))
    return substitute(plain, values | {m0: family.m0, **family.params})


@cache
def _limit(expr: Expr, variable: Basic, point: Expr, side: str) -> Expr:
    """SymPy's, with every symbol taken to be positive."""
    with evaluate(True):
        dummies = {name: Dummy(name.name, positive=True) for name in sorted(expr.free_symbols | {variable}, key=str)}
        return limit(expr.xreplace(dummies).doit(), dummies[variable], point.doit(), side)


def check_limit(claim: Claim, settings: Settings, proved: bool = False) -> Outcome:
    """SymPy's limit, if the kernel confirms it. SymPy is slow, and is spared if the stated limit is `proved`."""
    if proved:
        return structs.replace(_outcome(claim, "The kernel finds the limit from the leading term."), verdict="holds")
    (expr, variable, point, side), stated, where = claim.states.lhs.args, claim.states.rhs, ""
    if isinstance(family := claim.on, Family):
        expr, variable, point, side = _along(expr, family, settings), t, family.towards, "-"
        where = " along a stated family of paths"
    found = _limit(expr := unfold(expr, settings), variable, point, str(side))
    with evaluate(False):
        same = Eq(Basic.__new__(Limit, expr, variable, point, claim.states.lhs.args[3]), found)
    if attempt(Claim("limit", "", same, () if family else claim.hypothesis, by=()), settings, Library([])).gap:
        return _outcome(claim, f"The kernel does not confirm SymPy's limit{where}.")
    if found == stated:
        return structs.replace(_outcome(claim, f"SymPy takes the limit{where}."), verdict="holds")
    outcome = structs.replace(
        _outcome(claim, f"SymPy finds that the limit{where} is {text(found)}."), verdict="violated"
    )
    if isinstance(family, Family):
        outcome.witness = structs.replace(
            to_witness(case_at(family, family.points[0])), left=text(found), right=text(stated)
        )
    return outcome


def _true(condition: Basic, settings: Settings) -> bool:
    """Of a condition on numbers alone."""
    problem = Problem.of(Claim("number", "", condition), settings)
    return decide(problem, Case(Path.of(Fraction(1, 2), {1: 1}), {})).status == "holds"


def _falls_without_bound(right: Expr, edge: Expr, claim: Claim, settings: Settings) -> bool:
    """Whether the side tends to -oo as V tends to the edge, whatever the constants are.

    Sums, products and logarithms are continuous in the extended reals wherever they have a value, so the limit is the
    value at the edge. A side that is affine in the constants needs only their signs.
    """
    if any(not isinstance(node, Add | Mul | log | Atom) for node in preorder_traversal(right)):
        return False
    terms = [right]
    for term in terms:
        factors = [part for part in Mul.make_args(term) if part.has(*claim.exists)]
        if term.is_Add:
            terms += term.args
        elif len(factors) > 1 or not set(factors) <= set(claim.exists):
            return False
    samples = ({V: edge} | {name: 1 if name.domain else sign for name in claim.exists} for sign in (1, -1))
    return all(_true(Le(substitute(right, sample), -oo, evaluate=False), settings) for sample in samples)


def unsupported(claim: Claim) -> Outcome:
    return _outcome(claim, "The left side is not proved to be non-negative.")


def refute_constants(claim: Claim, settings: Settings, known: Library) -> Outcome:
    """No constants serve if, as one observation t falls to its limit, the left side stays >= 0 and the right -> -oo.

    The left side's link is checked here. `conclude` withdraws the verdict unless all that it cites is proved.
    """
    family, states = claim.on, claim.states
    assert isinstance(family, Family) and family.towards is not None and isinstance(states, Le)
    signed = frozenset(constant for constant in claim.exists if not constant.domain)
    # The right side knows the path through V alone, a polynomial in t that must fall with it.
    right, spread = unfold(states.rhs, settings), _along(V, family, settings).doit()
    with evaluate(True):
        edge, slope = (form.subs(t, family.towards.doit()).expand() for form in (spread, spread.diff(t)))
    plain = right.free_symbols <= {V, *claim.exists} and not right.has(Notation) and spread.is_polynomial(t)
    if not (
        plain and _true(Gt(slope, 0, evaluate=False), settings) and _falls_without_bound(right, edge, claim, settings)
    ):
        return _outcome(claim, "The right side does not tend to minus infinity along the stated family.")
    floor_ = replace(claim, states=Ge(states.lhs, 0, evaluate=False), given=(), exists=())
    if attempt(floor_, settings, known).gap:
        return unsupported(claim)

    problem, target = Problem.of(claim, settings), family.towards.doit()

    def case(point: Expr) -> tuple[Case, list[tuple[str, str]]]:
        sample = {constant.name: Fraction(10 if constant in signed else 1) for constant in claim.exists}
        found = case_at(family, point)
        order = [(str(sympify(value, strict=True).subs(t, point)), str(count)) for value, count in family.runs]
        values = {**found.params, **sample}
        return Case(found.path, {variable.name: values[variable.name] for variable in problem.variables}), order

    # The wealth at every time is affine in one observation, so the Ville event at both ends holds between them.
    single = [run for run in family.runs if any(sympify(part, strict=True).has(t) for part in run)] == [(t, 1)]
    others = all(
        _along(part, family, settings).doit() is true for part in claim.hypothesis if not isinstance(part, ville)
    )
    ends = (Rational(floor(target * 100), 100), family.points[0])
    if not (single and others and all(certified_order(problem, *case(end)) for end in ends)):
        return _outcome(claim, "The stated family is not shown to meet the hypothesis.")
    for digits in range(1, 30):
        found, order = case(Rational(ceiling(target * 10**digits), 10**digits))
        decision = decide(problem, found)
        if decision.status == "fails" and (certificate := certify(problem, found, order)).verdict == "violated":
            method = (
                "Whatever the constants, the right side tends to minus infinity as the last "
                f"observation falls to {text(family.towards)}, while the left side is proved to be at least 0. "
                "Arb certifies the witness, for the sample constants shown."
            )
            witness, slack = to_witness(found, decision, certificate), in_digits(decision.slack)
            counted = structs.replace(_outcome(claim, method), cases=digits, decided=digits)
            return structs.replace(counted, verdict="violated", witness=witness, least_slack=slack)
    return _outcome(claim, "No path of the stated family is certified to fail.")
