"""Witnesses: a case as text, the file that holds one with its claim, and evaluating it afresh."""

import os
from collections.abc import Mapping
from typing import Literal

import mpmath
from msgspec import Struct

from proofs import notation
from proofs.constants import CONSTANTS
from verify.audit.files import read
from verify.audit.model import FORMAT, PAPER, Outcome, Witness
from verify.decide import Case, Certificate, Decision, certify, decide
from verify.decide.arithmetic import Mpf
from verify.decide.decision import SHOWN_DIGITS, value_of
from verify.errors import InputError
from verify.language.own import own_claim, read_settings
from verify.language.spelling import unknown
from verify.language.unfold import Problem, free_names, unfold
from verify.wealth.path import Path, exact

MAX_N = 10**3900


class WitnessFile(Struct, kw_only=True):
    """All that is needed to see a result again."""

    format: int = FORMAT
    paper: str = PAPER
    id: str = "claim"
    states: str
    given: str = ""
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
    names = [variable.name for variable in notation.VARIABLES]
    for name in sorted(witness.params.keys() - set(names)):
        raise unknown("variable", name, names)
    path = Path.of(witness.m0, witness.path)
    if path.n > MAX_N:
        raise InputError("a witness has at most 1e3900 observations")
    return Case(path, {name: exact(value, name) for name, value in witness.params.items()})


def witness_file(outcome: Outcome, settings: Mapping[str, str]) -> WitnessFile:
    if outcome.witness is None:
        raise InputError(f"{outcome.id} has no witness")
    return WitnessFile(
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


def replay(file: str | os.PathLike[str] | WitnessFile) -> Replay:
    """Nothing is taken from the file but the claim, the case and the order."""
    saved = file if isinstance(file, WitnessFile) else read(os.fspath(file), WitnessFile, "witness")
    problem = Problem.of(own_claim(saved.states, saved.given, id=saved.id), read_settings(saved.settings))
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
        quantities=_quantities(problem, case),
        why=(certificate and certificate.why) or decision.why,
    )


def _quantities(problem: Problem, case: Case) -> dict[str, str]:
    """Every name of the claim language that has a value here. A claim in real variables has no path to describe."""
    if not case.path.n and all(free_names(part) <= set(problem.variables) for part in (problem.states, *problem.given)):
        return {}
    values = {}
    for name, symbol in notation.NAMES.items():
        if symbol in notation.VARIABLES or name in CONSTANTS:
            continue
        if not name.endswith("_aggregate") or 0 < case.params.get("s0", 0) < 1:
            value = value_of(unfold(symbol, problem.settings), problem, case)
            values[name] = str(value).lower() if isinstance(value, bool | str) else in_digits(value)
    return values | {"n": str(case.path.n)}
