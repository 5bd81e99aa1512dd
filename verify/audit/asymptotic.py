"""Claims that no single path decides: limits, and "there exist constants"."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from msgspec import structs
from sympy import Basic, Expr, Ge, Integer, Le, Rational, ceiling, evaluate, floor, oo, sympify, true

from proofs.claim import Claim, Family
from proofs.notation import NAMES, S, V, m0, n, t
from proofs.symbols import Notation, substitute, ville
from verify.audit.families import case_at
from verify.audit.model import Outcome
from verify.audit.witness import in_digits, to_witness
from verify.decide import Case, certify, decide
from verify.decide.orders import certified_order
from verify.language.text import text
from verify.language.unfold import Problem, Settings, unfold
from verify.prover.limits import leading_limit, limit_of, stated_limit
from verify.prover.link import attempt
from verify.prover.ratio import Open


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
    if values[V] == 0:
        values |= {symbol: Integer(0) for name, symbol in NAMES.items() if name.startswith(("lnW_", "R_"))}
    return substitute(unfold(expr, settings), values | {m0: family.m0, **family.params})


def check_limit(claim: Claim, settings: Settings, proved: bool = False) -> Outcome:
    """SymPy's limit, which is slow; unless the checker's is taken as `proved`."""
    if proved:
        return structs.replace(_outcome(claim, "The checker finds the limit from the leading term."), verdict="holds")
    if isinstance(family := claim.on, Family):
        found = limit_of(_along(claim.states.lhs.args[0], family, settings), t, family.towards, "-")
        stated, where = claim.states.rhs, " along a stated family of paths"
    else:
        (left, stated), where = stated_limit(claim, settings), ""
        found = limit_of(*left.args[:3], str(left.args[3]))
        with suppress(Open):
            if leading_limit(claim, settings) != found:
                return _outcome(claim, "SymPy and the checker find different limits.")
    if found == stated:
        return structs.replace(_outcome(claim, f"SymPy takes the limit{where}."), verdict="holds")
    if not (found.is_number and found.is_extended_real and found.is_comparable):
        return _outcome(claim, f"SymPy finds no definite limit{where}.")
    outcome = structs.replace(
        _outcome(claim, f"SymPy finds that the limit{where} is {text(found)}."), verdict="violated"
    )
    if isinstance(family, Family):
        outcome.witness = structs.replace(
            to_witness(case_at(family, family.points[0])), left=text(found), right=text(stated)
        )
    return outcome


def unsupported(claim: Claim) -> Outcome:
    return _outcome(claim, "The left side is not proved to be non-negative.")


def refute_constants(claim: Claim, settings: Settings) -> Outcome:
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
    if not (plain and slope.is_positive and limit_of(right, V, edge, "+", signed) == -oo):
        return _outcome(claim, "The right side does not tend to minus infinity along the stated family.")
    floor_ = replace(claim, states=Ge(states.lhs, 0, evaluate=False), given=(), exists=())
    if attempt(floor_, settings).gap:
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
                "SymPy shows that, whatever the constants, the right side tends to minus infinity as the last "
                f"observation falls to {text(family.towards)}, while the left side is proved to be at least 0. "
                "Arb certifies the witness, for the sample constants shown."
            )
            witness, slack = to_witness(found, decision, certificate), in_digits(decision.slack)
            counted = structs.replace(_outcome(claim, method), cases=digits, decided=digits)
            return structs.replace(counted, verdict="violated", witness=witness, least_slack=slack)
    return _outcome(claim, "No path of the stated family is certified to fail.")
