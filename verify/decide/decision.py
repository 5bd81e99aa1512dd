"""What a claim comes to at one case, at the least precision that tells."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from sympy import Basic, Expr

from verify.decide.arithmetic import Arithmetic, Intervals, Mpf, Undefined, Unknown
from verify.decide.case import Case
from verify.decide.terms import Term
from verify.decide.walk import DIGITS, Truth, Walker, walkers
from verify.language.unfold import Problem
from verify.model.game import y
from verify.model.symbols import Condition

SHOWN_DIGITS = 12  # of both sides and the slack, which are certain unless the top precision falls short


@dataclass(frozen=True)
class Decision:
    """An exact `tie` holds under <= and fails under <. An `unknown` status is no evidence either way."""

    hypothesis: Literal["met", "not met", "undecided"]
    status: Literal["holds", "fails", "undefined", "unknown"] | None = None  # None unless the hypothesis is met
    tie: bool = False
    left: Mpf | None = None
    right: Mpf | None = None
    slack: Mpf | None = None  # positive inside the claim; of the deciding relation in a compound one
    digits: int = 0
    why: str = ""
    exact: bool = False  # the status needed no rounding
    bounds: tuple[Mpf, Mpf] | None = None  # of a slack that is not exact

    @property
    def failing(self) -> bool:
        return self.status in ("fails", "undefined")


def decide(problem: Problem, case: Case) -> Decision:
    """Decide in mpmath. A Ville event is read as its consequence, ln W_n <= ln(1/alpha)."""
    return evaluate(problem, case, Intervals)


def evaluate(
    problem: Problem, case: Case, arithmetic: Callable[[int], Arithmetic], ladder: Iterable[int] = DIGITS
) -> Decision:
    if not case.path.n and problem.reads_path and not problem.empty:
        return Decision("not met", why="a path has n >= 1, unless the hypothesis allows n = 0")
    decision = Decision("undecided")
    for walker in walkers(problem, case, arithmetic, ladder):
        digits = walker.known.digits
        if y in problem.variables and case.params["y"] + case.path.m0 not in dict(case.path.counts):
            return Decision("not met", digits=digits, why="y + m0 is not an observation of the path")
        with walker.known.arithmetic.working():
            try:
                if decision.hypothesis != "met":
                    if not walker.meets_hypothesis():
                        return Decision("not met", digits=digits)
                    decision = Decision("met", "unknown")
                decision, sharp = _read(walker, walker.truth(problem.states, wanted=True))
                if sharp:
                    break
            except Undefined as error:
                return Decision("met", "undefined", digits=digits, why=str(error))
            except Unknown as error:
                if decision.status in (None, "unknown"):
                    decision = replace(decision, digits=digits, why=str(error))
    return decision


def value_of(expr: Basic, problem: Problem, case: Case) -> Mpf | bool | Literal["undefined", "unknown"]:
    """An unfolded expression, to SHOWN_DIGITS."""
    for walker in walkers(problem, case, Intervals):
        try:
            with walker.known.arithmetic.working():
                if isinstance(expr, Condition) or not isinstance(expr, Expr):
                    return walker.truth(expr).value
                if walker.reals.known_to(value := walker.reals.settle(walker.value(expr)), SHOWN_DIGITS + 1):
                    return walker.reals.middle(value)
        except Undefined:
            return "undefined"
        except Unknown:
            continue
    return "unknown"


def _read(walker: Walker, truth: Truth) -> tuple[Decision, bool]:
    """The decision, and whether its figures are sharp enough to show."""
    reals = walker.reals
    values = [reals.settle(value) for value in (truth.left, truth.right, truth.slack)]
    left, right, slack = (None if value is None else reals.middle(value) for value in values)
    rounded = isinstance(truth.slack, Term)
    decision = Decision(
        "met",
        "holds" if truth.value else "fails",
        truth.tie,
        left,
        right,
        slack,
        walker.known.digits,
        exact=not rounded and (truth.tie or slack != 0),
        bounds=reals.arithmetic.ends(truth.slack.ball) if rounded else None,
    )
    return decision, all(reals.known_to(value, SHOWN_DIGITS + 1) for value in values)
