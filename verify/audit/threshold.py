"""The value of a constant at which a claim starts to fail, closed in on from both sides."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from math import ceil, floor, inf, sqrt

from verify.audit.judge import judge
from verify.audit.model import Effort, Outcome, Witness
from verify.audit.witness import to_case, to_witness
from verify.decide import Case, certify, decide
from verify.errors import InputError
from verify.language.unfold import Problem
from verify.search.hunt import Budget

DIGITS = 8
DOUBTS = 1  # inconclusive searches that are borne, for each is slow and gives no witness
SEARCHES = 26  # in one narrowing


def rounded(value: Fraction, up: bool, digits: int = DIGITS) -> Fraction:
    return Fraction(Context(digits, ROUND_CEILING if up else ROUND_FLOOR).divide(value.numerator, value.denominator))


def decimal(value: Fraction) -> str:
    return f"{Context(40).divide(value.numerator, value.denominator).normalize(Context(40)):f}"


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator from one to the other."""
    if ceil(low) <= high:
        return Fraction(min(max(0, ceil(low)), floor(high)))
    return floor(low) + 1 / simplest(1 / (high - floor(low)), 1 / (low - floor(low)))


@dataclass
class Trials:
    """One claim at many values. `problem` raises `InputError` at a value that leaves a prior without meaning."""

    problem: Callable[[Fraction], Problem]
    seed: int
    budget: Budget | None = None
    digits: int = DIGITS  # of a refuted value
    done: dict[tuple[Fraction, Effort], Outcome] = field(default_factory=dict)

    def search(self, value: Fraction, effort: Effort = "quick") -> Outcome:
        if (value, effort) not in self.done:
            try:
                self.done[value, effort] = judge(self.problem(value), self.seed, effort, self.budget)
            except InputError as error:
                self.done[value, effort] = Outcome(
                    id="", result="", kind="statement", verdict="inconclusive", method=str(error)
                )
        return self.done[value, effort]

    @property
    def doubts(self) -> int:
        return sum(outcome.verdict == "inconclusive" and bool(outcome.id) for outcome in self.done.values())

    def fails(self, case: Case, value: Fraction) -> bool:
        try:
            return decide(self.problem(value), case).failing
        except InputError:
            return False

    def reach(self, witness: Witness, bad: Fraction, good: Fraction) -> tuple[Fraction, Witness] | None:
        """The value nearest to `good` at which Arb certifies that this case fails, if it fails at `bad`."""
        case, up = to_case(witness), good > bad
        if not self.fails(case, bad):
            return None
        for _ in range(70):
            if not min(bad, good) < (middle := rounded(_middle(bad, good), up, self.digits)) < max(bad, good) or abs(
                good - bad
            ) < 10.0 ** (1 - 2 * self.digits):
                break
            bad, good = (middle, good) if self.fails(case, middle) else (bad, middle)
        certificate = certify(problem := self.problem(bad), case)
        return (bad, to_witness(case, decide(problem, case), certificate)) if certificate.verdict else None


@dataclass
class Bracket:
    """The claim holds at `good`, and does not at `bad`. Only `refuted`, which is no nearer, has a certified witness."""

    bad: Fraction
    good: Fraction
    refuted: tuple[Fraction, Witness] | None = None

    def learn(self, trials: Trials, outcome: Outcome) -> bool:
        """The tightest case at one value is often the worst at the next. It says whether `bad` has moved."""
        found = outcome.witness and trials.reach(outcome.witness, self.bad, self.good)
        if not found:
            return False
        moved, self.bad, self.refuted = found[0] != self.bad, found[0], found
        return moved


def holds(outcome: Outcome) -> bool:
    return outcome.verdict in ("holds", "untested")


def _middle(a: Fraction, b: Fraction) -> Fraction:
    """In scale, while the two are of different sizes."""
    small, large = sorted((abs(a), abs(b)))
    if a * b > 0 and large > 8 * small:
        return Fraction(sqrt(a * b)) * (1 if a > 0 else -1)
    return Fraction(sqrt(large)) * (1 if a + b > 0 else -1) if a * b <= 0 and small <= 1 and large > 16 else (a + b) / 2


def narrow(trials: Trials, bracket: Bracket, width: float, effort: Effort = "quick", polish: int = 0) -> None:
    """To within `width`, or that share of a value below 1. Then `polish` more tries go just beside the worst case."""
    up, beside = bracket.good > bracket.bad, set[Fraction]()
    way, stride = 1 if up else -1, inf  # in widths: how far beyond the worst case so far to look next
    bracket.learn(trials, trials.search(bracket.bad, effort))
    if holds(first := trials.search(loosest := bracket.good, effort)) and bracket.learn(trials, first):
        stride = 0.9
    for _ in range(SEARCHES):
        bad, good = bracket.bad, bracket.good
        gap, size = abs(good - bad), abs(good) or 1
        near = Fraction(max(width * min(1, size), 1e-7 * size))
        if (gap <= near and (polish := polish - 1) < 0) or trials.doubts > DOUBTS:
            return
        simple = simplest(*sorted((bad + (good - bad) / 10**6, good - (good - bad) / 10**6)))
        if gap <= near:
            value = rounded(bad + way * (abs(bad) or 1) / 10**DIGITS / 2, up)
        elif stride * near < gap / 2:
            value = rounded(bad + way * Fraction(stride) * near, up)
        elif good not in beside and (good == loosest or good.denominator**2 * gap < 0.5):
            beside.add(good)  # many constants are sharp at a simple value
            value = rounded(good - way * near / 2, not up)
        else:
            value = simple if simple.denominator**2 * gap < 0.5 else rounded(_middle(bad, good), up)
        if not min(bad, good) < value < max(bad, good):
            return
        if holds(outcome := trials.search(value, effort)):
            bracket.good = value
        else:
            bracket.bad = value
        stride = 0.9 if bracket.learn(trials, outcome) and holds(outcome) else 12 * stride
