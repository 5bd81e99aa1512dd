"""The best value of one constant in a claim: refuted, holding and proved."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import pairwise, product
from math import e, exp, log, pi, sqrt
from typing import Literal

from msgspec import Struct
from sympy import Rational

from verify.audit.model import FAILING, Witness
from verify.audit.priors import check_priors
from verify.audit.run import Options
from verify.audit.threshold import Bracket, Trials, decimal, holds, narrow, rounded, simplest
from verify.audit.witness import to_case
from verify.language.text import hypothesis_text, text
from verify.language.unfold import Problem, Settings
from verify.model.claim import Claim
from verify.tactics.attempt import attempt, is_grounded
from verify.tactics.citations import library

_LADDER = [Fraction(value) for value in ("1", "0", "4", "1/4", "-1", "100", "1/100", "-100", "1e6", "-1e6", "1e-6")]
_HAIR = Fraction(1, 10**13)
_FAR = 10**4  # a witness's numbers beyond this, or nearer than its reciprocal to an open end, suggest a limit


class Sharpest(Struct, kw_only=True):
    """Each value is a decimal, or None if there is no such value."""

    format: int = 1
    name: str
    states: str
    given: str
    sharper: Literal["smaller", "larger"] | None = None
    refuted: str | None = None
    witness: Witness | None = None  # certified at `refuted`
    holds: str | None = None
    proved: str | None = None
    guess: str | None = None  # a simple closed form between `refuted` and `holds`
    limit: str | None = None  # the limit that the witness seems to be on the way to
    note: str = ""


def sharpest(name: str, claim: Claim, options: Options) -> Sharpest:
    theory, known = options.theory, library(options.theory)

    def settings(value: Fraction) -> Settings:
        return {**options.settings, name: Rational(value)}

    def problem(value: Fraction) -> Problem:
        check_priors(theory, settings(value))
        return Problem.of(claim, settings(value))

    def proved(value: Fraction) -> bool:
        return is_grounded(attempt(claim, settings(value), known, automatic=True), settings(value), known)

    trials = Trials(problem, options.seed)
    found = Sharpest(name=name, states=text(claim.states), given=hypothesis_text(claim.hypothesis))
    if (bracket := _bracket(trials)) is None:
        return _one_sided(found, trials)
    loosest, up = bracket.good, bracket.good > bracket.bad
    narrow(trials, bracket, 2e-4, polish=2)
    if bracket.refuted and not _limit(bracket.refuted[1]):
        narrow(trials, bracket, 4e-7)
    for _ in range(4):
        value = rounded(bracket.good, up)
        if holds(outcome := trials.search(value, options.effort)):
            bracket.learn(trials, outcome)
            found.holds = decimal(value)
            break
        if abs(loosest - value) < 1e-3:
            loosest = value + (1 + abs(value)) * (1 if up else -1)
        bracket.bad, bracket.good = value, loosest
        narrow(trials, bracket, 2e-4, options.effort, polish=1)

    found.sharper = "smaller" if up else "larger"
    if bracket.refuted:
        found.refuted, found.witness = decimal(bracket.refuted[0]), bracket.refuted[1]
        if (plain := trials.search(bracket.refuted[0])).verdict == "violated" and plain.witness:
            found.witness = plain.witness  # a search shrinks what it finds
        found.limit = _limit(found.witness)
        found.guess = found.holds and next(_guesses(*sorted((bracket.refuted[0], value))), None)
    if found.holds and (best := _proved_from(proved, value, up)) is not None:
        found.proved = decimal(best)
    beyond = (
        v for (v, _), seen in trials.done.items() if seen.verdict == "violated" and (v > value if up else v < value)
    )
    if (other := min(beyond, key=abs, default=None)) is not None:
        found.note = f"The claim fails on the other side too, at {name} = {decimal(other)}."
    elif trials.doubts and not (bracket.refuted and abs(bracket.refuted[0] - value) < 1e-3):
        found.note = "Short of the value that holds, the search was inconclusive."
    elif outcome.verdict == "untested":
        found.note = "At the value that holds, no case met the hypothesis."
    return found


def _bracket(trials: Trials) -> Bracket | None:
    """A value that holds and a neighbour that does not; one that is violated, if there is such a pair."""

    def pairs(*verdicts: str) -> Iterator[Bracket]:
        for a, b in pairwise(sorted(value for value, _ in trials.done)):
            for bad, good in ((a, b), (b, a)):
                if trials.search(bad).verdict in verdicts and holds(trials.search(good)):
                    yield Bracket(bad, good)

    for value in _LADDER:
        trials.search(value)
        if found := next(pairs("violated"), None):
            return found
    # The values that hold may lie between two that fail at different cases.
    for _ in range(10 * (not any(map(holds, trials.done.values())))):
        if (middle := next(_gaps(trials), None)) is None or holds(trials.search(middle)):
            break
    return next(pairs("violated"), None) or next(pairs("undefined", "inconclusive"), None)


def _gaps(trials: Trials) -> Iterator[Fraction]:
    failing = sorted(
        (value, seen.witness) for (value, _), seen in trials.done.items() if seen.verdict in FAILING and seen.witness
    )
    for (low, first), (high, second) in pairwise(failing):
        if not trials.fails(to_case(first), high) and not trials.fails(to_case(second), low):
            ends = trials.reach(first, low, high), trials.reach(second, high, low)
            if (
                ends[0]
                and ends[1]
                and ends[0][0] + _HAIR <= ends[1][0] - _HAIR
                and (middle := simplest(ends[0][0] + _HAIR, ends[1][0] - _HAIR), "quick") not in trials.done
            ):
                yield middle


def _one_sided(found: Sharpest, trials: Trials) -> Sharpest:
    seen = {value: outcome for (value, _), outcome in sorted(trials.done.items())}
    span = f"{len(seen)} values from {decimal(min(seen))} to {decimal(max(seen))}"
    if all(outcome.verdict == "untested" for outcome in seen.values()):
        found.note = f"No case met the hypothesis, at any of {span}."
    elif all(map(holds, seen.values())):
        found.note = f"Every value works: the claim holds at each of {span}."
    else:
        refuted = [value for value, outcome in seen.items() if outcome.verdict in FAILING]
        found.note = f"No value works: the claim holds at none of {span}."
        if open_ := [outcome.method for outcome in seen.values() if outcome.verdict == "inconclusive"]:
            found.note += f" {len(refuted)} are refuted, and the rest are inconclusive. {open_[-1]}"
        if refuted:
            found.refuted, found.witness = decimal(max(refuted)), seen[max(refuted)].witness
    return found


def _proved_from(proved: Callable[[Fraction], bool], value: Fraction, up: bool) -> Fraction | None:
    """The sharpest of a few values, since each failed search for a proof costs seconds."""
    if proved(value):
        return value
    best = None
    looser = [
        rounded(value + (1 if up else -1) * max(abs(value), Fraction(1)) * Fraction(1, 10**k), up, k + 2)
        for k in (0, 1, 3)
    ]
    for other in looser:
        if not proved(other):
            break
        best = other
    return best


def _guesses(low: Fraction, high: Fraction) -> Iterator[str]:
    """A form is offered only if few of its kind would fit so narrow a range by chance."""
    forms = {
        "{}": float,
        "{}*e": lambda q: q * e,
        "{}/e": lambda q: q / e,
        "{}*pi": lambda q: q * pi,
        "{}/pi": lambda q: q / pi,
    }
    forms |= {
        "sqrt({})": sqrt,
        "ln({})": log,
        "exp({})": exp,
        "{}*ln(2)": lambda q: q * log(2),
        "{}/ln(2)": lambda q: q / log(2),
    }
    width, slack = float(high - low) / max(1.0, abs(float(high))), 1e-7 * abs(high)
    plain = simplest(low - Fraction(slack), high + Fraction(slack))
    if plain.denominator**2 * float(high - low) < 0.02 and plain.denominator <= 100:
        yield str(plain)
    most = 12 if width < 1e-5 else 4 if width < 1e-3 else 0
    for top, bottom in sorted(product(range(1, most + 1), repeat=2), key=sum):
        for (form, value), sign in product(forms.items(), (1, -1)):
            if low - slack <= sign * value(q := Fraction(top, bottom)) <= high + slack:
                yield "-" * (sign < 0) + form.format(q).removeprefix("1*").replace("exp(1)", "e")


def _limit(witness: Witness) -> str | None:
    case, ways = to_case(witness), []
    if case.path.n:
        ways += ["n grows"] * (case.path.n > _FAR)
        ways += ["an observation tends to m0"] * any(
            0 < abs(x - case.path.m0) * _FAR < min(case.path.m0, 1 - case.path.m0) * 10 for x, _ in case.path.counts
        )
    ways += [f"m0 tends to {end}" for end in (0, 1) if abs(case.path.m0 - end) * _FAR < 10]
    for name, value in case.params.items():
        whole = round(value)
        ways += [f"{name} tends to {'-' * (value < 0)}infinity"] * (abs(value) * 10 > _FAR)
        ways += [f"{name} tends to {whole}"] * (abs(whole) <= 1 and 0 < abs(value - whole) * _FAR < 30)
    return " and ".join(ways) or None
