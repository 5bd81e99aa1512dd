"""Claims that are checked along a stated family of paths."""

from fractions import Fraction
from typing import Any

import sympy
from msgspec.structs import replace

from verify.audit.model import Outcome
from verify.audit.witness import in_digits, to_witness
from verify.decide import Case, Certificate, Decision, certify, decide, lower_alpha
from verify.errors import InputError
from verify.language.unfold import Problem
from verify.model.claim import Family
from verify.model.game import m0, t
from verify.wealth.path import Path


def case_at(family: Family, point: Any) -> Case:
    """The family's case at t = point. Counts are rounded down; the rest must be rational there."""
    values = {t: sympy.sympify(point, strict=True).doit()}

    def at(expr: Any) -> sympy.Expr:
        expr = sympy.sympify(expr, strict=True).replace(sympy.floor, lambda arg: _floor(arg.subs(values).doit()))
        return expr.subs(values).doit()

    def rational(expr: Any) -> Fraction:
        if not (value := at(expr)).is_Rational:
            raise InputError(f"a family needs a rational for {expr} at t = {point}")
        return Fraction(value.p, value.q)

    values[m0] = at(family.m0)
    path = Path.of(rational(family.m0), [(rational(value), int(_floor(at(count)))) for value, count in family.runs])
    return Case(path, {str(name): rational(value) for name, value in family.params.items()})


def _floor(number: sympy.Expr) -> sympy.Integer:
    """SymPy's own floor gives up near 100 digits."""
    if number.is_Rational:
        return number.floor()
    if not (rough := number.evalf(5)).is_real:
        raise InputError(f"a family's count, {number}, is no real number")
    digits = len(str(int(rough))) + 30
    nearest = sympy.Integer(int(number.evalf(digits) + sympy.S.Half))
    try:
        return nearest - int(bool((number - nearest).evalf(5, maxn=4 * digits, strict=True) < 0))
    except sympy.PrecisionExhausted:
        if sympy.simplify(number - nearest) != 0:
            raise InputError(f"a family's count, {number}, cannot be told from a whole number") from None
        return nearest


def check_family(problem: Problem) -> Outcome:
    claim, family = problem.claim, problem.claim.on
    assert isinstance(family, Family)
    points = [(case, decide(problem, case)) for case in (case_at(family, point) for point in family.points)]
    met = [(case, decision) for case, decision in points if decision.hypothesis == "met"]
    holding = [(case, decision) for case, decision in met if decision.status == "holds"]
    outcome = Outcome(
        id=claim.id,
        result=claim.result,
        kind=claim.kind,
        verdict="inconclusive",
        evidence=["family"],
        cases=len(met),
        decided=len(points),
        ties=sum(decision.tie or decision.status == "unknown" for _, decision in met),
        undecided=sum(decision.hypothesis == "undecided" for _, decision in points),
        tight=any(decision.tie for _, decision in holding),
    )
    if failing := [(case, decision) for case, decision in met if decision.failing]:
        return _refute(problem, outcome, failing)
    if holding:
        case, decision = min(holding, key=lambda pair: (pair[1].slack is None, pair[1].slack or 0))
        longest = max(case.path.n for case, _ in holding)
        method = (
            f"mpmath confirms it at {len(holding)} of {len(points)} paths of a stated family,"
            f" up to n = {longest if longest < 10**6 else f'{longest:.3g}'.replace('+', '')}."
        )
        return replace(_at(outcome, case, decision), verdict="holds", method=method)
    if met or outcome.undecided:
        return replace(outcome, method="The top precision decides it at no path of the stated family.")
    return replace(outcome, verdict="untested", method="No path of the stated family meets the hypothesis.")


def _at(outcome: Outcome, case: Case, decision: Decision, certificate: Certificate | None = None) -> Outcome:
    slack = None if decision.slack is None else in_digits(decision.slack)
    return replace(outcome, least_slack=slack, witness=to_witness(case, decision, certificate))


def _refute(problem: Problem, outcome: Outcome, failing: list[tuple[Case, Decision]]) -> Outcome:
    """The shortest certified path. A violation comes before an undefined side."""
    failing = sorted(failing, key=lambda pair: (pair[1].status == "undefined", pair[0].path.n))
    for found, _ in failing:
        case = lower_alpha(problem, found) or found
        decision, certificate = decide(problem, case), certify(problem, case)
        if certificate.verdict and decision.failing:
            how = "Exact arithmetic shows" if certificate.exact else "Arb certifies"
            what = "the failure" if certificate.verdict == "violated" else f"an undefined side ({certificate.why})"
            method = f"{how} {what} at a path of a stated family."
            return replace(_at(outcome, case, decision, certificate), verdict=certificate.verdict, method=method)
    method = f"It fails in mpmath at a path of a stated family, but {certificate.why}."
    return replace(_at(outcome, *failing[-1]), method=method)
