"""Arb's confirmation that a case meets a claim's hypothesis and breaks the claim."""

from dataclasses import dataclass
from typing import Literal

from flint import arb

from verify.decide.arithmetic import Arb
from verify.decide.case import Case
from verify.decide.decision import Decision, evaluate
from verify.decide.orders import Order, certified_order
from verify.decide.walk import DIGITS
from verify.language.unfold import Problem


@dataclass(frozen=True)
class Certificate:
    verdict: Literal["violated", "undefined"] | None  # None: nothing is certified, and `why` says why
    exact: bool = False  # an exact disproof
    enclosure: str | None = None  # of the slack
    order: Order | None = None  # on a Ville event
    why: str = ""


def certify(problem: Problem, case: Case, order: Order | None = None) -> Certificate:
    """On a Ville event, every prefix of `order` is certified too. Without one, an order is looked for."""
    decision = evaluate(problem, case, Arb, (20, *DIGITS))
    if decision.hypothesis != "met":
        return Certificate(None, why=f"in Arb, the hypothesis is {decision.hypothesis}")
    if decision.status == "unknown":
        return Certificate(None, why=f"Arb cannot tell at {decision.digits} digits: {decision.why}")
    if not decision.failing:
        return Certificate(None, enclosure=_enclosure(decision), why="in Arb, the claim holds")
    order = certified_order(problem, case, order) if problem.villes else None
    if problem.villes and order is None:
        return Certificate(None, why="no order of the path was certified to stay on the Ville event")
    if decision.status == "undefined":
        return Certificate("undefined", order=order, why=decision.why)
    return Certificate("violated", decision.exact, _enclosure(decision), order)


def _enclosure(decision: Decision) -> str | None:
    if decision.slack is None:
        return None
    if decision.slack in (float("inf"), float("-inf")):
        return str(float(decision.slack))
    balls = Arb(128)
    with balls.working():
        if decision.bounds:
            ball = arb.union(*map(balls.point, decision.bounds))
        else:  # an exact slack, rounded once
            ball = balls.point(decision.slack) * arb(1, 2.0**-100) if decision.slack else arb(0)
        return str(ball.str(15))
