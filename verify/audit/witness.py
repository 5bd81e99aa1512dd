"""Witnesses: a case as text, the file that holds one with its claim, and evaluating it afresh."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import mpmath
from msgspec import Struct

from verify.audit.files import read
from verify.audit.model import FORMAT, Outcome, Witness
from verify.audit.priors import check_priors
from verify.decide import Case, Certificate, Decision, certify, decide
from verify.decide.arithmetic import Mpf
from verify.decide.decision import SHOWN_DIGITS, value_of
from verify.errors import InputError
from verify.language.claims import read_claim, read_settings
from verify.language.declarations import Declarations, extended
from verify.language.spelling import unknown
from verify.language.unfold import Problem, free_names, reads_path, unfold, variables_of
from verify.model.game import m0
from verify.model.symbols import Definition, Variable
from verify.model.theory import Theory
from verify.wealth.path import Path, exact

MAX_N = 10**3900


class WitnessFile(Struct, kw_only=True):
    """All that is needed to see a result again."""

    format: int = 1
    paper: str = ""
    id: str = "claim"
    states: str
    given: str = ""
    document: Declarations | None = None
    settings: dict[str, str] = {}  # the run's --set values
    verdict: str | None = None  # when it was saved; replaying does not read it
    witness: Witness


class Replay(Struct, kw_only=True):
    """A witness, evaluated afresh."""

    id: str
    states: str
    given: str
    settings: dict[str, str]
    witness: Witness  # with fresh sides, order and enclosure
    hypothesis: str  # as in Decision
    status: str | None
    tie: bool
    slack: str | None
    verdict: Literal["violated", "undefined"] | None  # what Arb certifies
    quantities: dict[str, str]
    why: str


def in_digits(number: Mpf, digits: int = SHOWN_DIGITS) -> str:
    return str(mpmath.nstr(number, digits)).removeprefix("+").removesuffix(".0")


def _sides(decision: Decision) -> tuple[str | None, str | None]:
    """With more digits where only those tell the sides apart."""
    left, right, slack = decision.left, decision.right, decision.slack
    if left is None or right is None:
        return None, None
    digits = SHOWN_DIGITS
    if slack and mpmath.isfinite(slack):
        apart = (mpmath.mag(left or slack) - mpmath.mag(slack)) * 30103 // 10**5 + 4
        # An exact slack says nothing of how well the sides are known.
        digits = max(digits, min(apart, decision.digits - 2) if decision.exact else apart)
    return in_digits(left, digits), in_digits(right, digits)


def to_witness(case: Case, decision: Decision | None = None, certificate: Certificate | None = None) -> Witness:
    left, right = _sides(decision) if decision else (None, None)
    return Witness(
        m0=str(case.path.m0),
        path={str(value): str(count) for value, count in case.path.counts},
        params={name: str(value) for name, value in sorted(case.params.items())},
        order=certificate.order if certificate else None,
        left=left,
        right=right,
        enclosure=certificate.enclosure if certificate else None,
    )


def to_case(witness: Witness) -> Case:
    path = Path.of(witness.m0, witness.path)
    if path.n > MAX_N:
        raise InputError("a witness has at most 1e3900 observations")
    return Case(path, {name: exact(value, name) for name, value in witness.params.items()})


def witness_file(outcome: Outcome, paper: str, settings: Mapping[str, str]) -> WitnessFile:
    if outcome.witness is None:
        raise InputError(f"{outcome.id} has no witness")
    return WitnessFile(
        format=FORMAT if outcome.document else 1,
        paper=paper,
        document=outcome.document,
        id=outcome.id,
        states=outcome.states,
        given=outcome.given,
        settings=dict(settings),
        verdict=outcome.verdict,
        witness=outcome.witness,
    )


def reproduces(problem: Problem, witness: Witness) -> Literal["violated", "undefined"] | None:
    """What Arb certifies at a stored witness, with its stored order."""
    case = to_case(witness)
    if any(variable.name not in case.params for variable in problem.variables):
        return None
    return certify(problem, case, witness.order).verdict


def replay(base: Theory, file: str | os.PathLike[str] | WitnessFile) -> Replay:
    """Nothing is taken from the file but the claim, the case and the order."""
    saved = file if isinstance(file, WitnessFile) else read(os.fspath(file), WitnessFile, "witness")
    theory = extended(base, saved.document) if saved.document else base
    settings = read_settings(theory, saved.settings)
    check_priors(theory, settings)
    problem = Problem.of(read_claim(theory, saved.states, saved.given, id=saved.id), settings)
    for name in sorted(saved.witness.params.keys() - theory.named(Variable).keys()):
        raise unknown("variable", name, theory.named(Variable))
    case = to_case(saved.witness)
    decision = decide(problem, case)
    certificate = certify(problem, case, saved.witness.order) if decision.failing else None
    return Replay(
        id=saved.id,
        states=saved.states,
        given=saved.given,
        settings=saved.settings,
        witness=to_witness(case, decision, certificate),
        hypothesis=decision.hypothesis,
        status=decision.status,
        tie=decision.tie,
        slack=None if decision.slack is None else in_digits(decision.slack),
        verdict=certificate.verdict if certificate else None,
        quantities=_quantities(theory, problem, case),
        why=(certificate and certificate.why) or decision.why,
    )


def _quantities(theory: Theory, problem: Problem, case: Case) -> dict[str, str]:
    """Every name of the claim language that has a value here. A claim in real variables has no path to describe."""
    values = {"n": str(case.path.n)} if problem.reads_path else {}
    for name, symbol in theory.named(Definition).items():
        tree = unfold(symbol, problem.settings)
        known = all(variable.name in case.params for variable in variables_of(tree))
        off_path = reads_path(tree) or m0 in free_names(tree)
        if name not in values and known and (problem.reads_path or case.path.n or not off_path):
            value = value_of(tree, replace(problem, variables=()), case)
            values[name] = str(value).lower() if isinstance(value, bool | str) else in_digits(value)
    return values
