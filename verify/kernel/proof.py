"""The rules. A proof is a list of steps, each a rule's name and its arguments, after which the goal must be known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any, Protocol

from flint import arb

from verify.kernel.facts import ANY, RELATIONS
from verify.kernel.limits import limit_condition
from verify.kernel.terms import (
    Open,
    Statement,
    Term,
    allowed,
    denial,
    derivative,
    enclosure,
    exactly,
    factor,
    is_read,
    minus,
    names,
    over,
    substitute,
)
from verify.kernel.values import Values

BITS = 192  # the precision of Arb that certificates count on
Steps = Sequence[tuple[Any, ...]]
At = Sequence[tuple[str, Term]]


class Claims(Protocol):
    def statement(self, id_: str) -> Statement: ...

    def integrated(self, id_: str, name: str) -> Term:
        """Its weak inequality, with each side integrated over that name from "start'" to "end'"."""


@dataclass
class Used:
    """What a proof rests on."""

    claims: Any
    cited: dict[str, None] = field(default_factory=dict)
    rules: set[str] = field(default_factory=set)


def check(statement: Statement, steps: Steps, claims: Claims | None) -> Used:
    """Raises `Open` unless the statement follows from the claims that it cites. Arb's precision is the caller's."""
    try:
        Proof(used := Used(claims)).prove(statement.states, steps, *statement.given)
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise Open("a step is malformed") from error
    return used


def range_of(term: Term) -> list[Term]:
    if term in ("m0", "y"):
        return (
            [(">", "m0", 0), (">", 1, "m0")]
            if term == "m0"
            else [(">=", "y", minus(0, "m0")), (">=", minus(1, "m0"), "y")]
        )
    return [(">=", term, term[1]), (">=", term[2], term), ("solvent", term)]


def about_prior(prior: Term, forms: Sequence[Term]) -> list[Statement]:
    """That a prior is positive and has a finite mass, from a form on each side of 0.

    With an antiderivative, the forms are its smooth pieces. Without one, they bound the density's square times the
    distances to 0 and to the ends, and have values up to those points. So they are bounded, and the mass is finite.
    """
    kind, lo, hi, density, mass = prior
    if (
        kind != "prior"
        or not names(("+", lo, hi)) <= {"m0"}
        or not names(("+", density, mass, *forms)) <= {"m0", "lam"}
    ):
        raise Open("a prior may depend on m0 alone")
    halves = [(half, (">", "lam", lo), (">", hi, "lam")) for half in ((">", 0, "lam"), (">", "lam", 0))]
    found = [Statement(half, (">", density, 0)) for half in halves] + [Statement((), ("and", allowed(lo), allowed(hi)))]
    found += [Statement((), ("and", (">", 0, lo), (">", hi, 0), ("==", substitute(mass, {"lam": 0}), 0)))] * (mass != 0)
    for half, end, form in zip(halves, (lo, hi), forms, strict=True):
        closed = tuple((">=", *condition[1:]) for condition in half)
        if mass == 0:
            found += [Statement(half, (">=", form, tamed(prior))), Statement(closed, ("==", form, form))]
        else:
            same = ("and", ("==", mass, form), ("==", derivative(form, "lam"), density))
            found.append(Statement((half[0], *closed[1:]), same))
            found.append(Statement((), ("limit", substitute(form, {"lam": over(end, "t")}), "t", 0)))
    return found


def tamed(prior: Term) -> Term:
    return ("*", ("^", prior[3], 2), ("abs", "lam"), minus("lam", prior[1]), minus(prior[2], "lam"))


_check_once = lru_cache(256)(check)


class Proof(Values):
    def __init__(self, used: Used) -> None:
        super().__init__()
        self.used = used
        self.goal: Term = ("unknown",)
        self.conditions: dict[Term, bool] = {}  # each is true; or, if marked False, true should it have a value

    def prove(self, goal: Term, steps: Steps, *given: Term, surely: bool = True) -> None:
        inner = self.supposing(*given, surely=surely)
        inner.goal = goal
        for rule, *arguments in steps:
            if inner.absurd:
                break
            getattr(inner, "rule_" + rule.replace(" ", "_"))(*arguments)
            self.used.rules.add(rule)
        if not inner.absurd:
            inner.require(goal)

    def supposing(self, *given: Term, surely: bool = True) -> Any:
        inner = self.branch()
        inner.one_observation |= "y" in names(("and", *given))
        inner.learn(("and", *given), surely)
        return inner

    def learn(self, condition: Term, surely: bool = True) -> None:
        if condition[0] == "and":
            for part in condition[1:]:
                self.learn(part, surely)
        elif isinstance(condition, tuple) and is_read(condition):
            self.conditions[condition] = surely or self.conditions.get(condition, False)

    def holds(self, condition: Term, needed: bool = True) -> bool:
        """Raises `Open` where it would say False of a condition that may have no value."""
        match condition:
            case _ if self.conditions.get(condition):
                return True
            case ("and", *parts):
                return all([self.holds(part, needed) for part in parts])  # noqa: C419
            case ("or", *parts):
                return any(map(self.conditions.get, parts)) or any(self.holds(part, False) for part in parts)
            case ("solvent", bet):
                return self.holds((">", factor(bet), 0), needed) and not self.one_observation
            case (relation, a, b) if relation in RELATIONS:
                return self.shows((self.value(a) - self.value(b)).top, relation, needed)
        raise Open("a condition is of a kind that no rule covers")

    def require(self, *conditions: Term) -> None:
        for condition in conditions:
            if not self.holds(condition):
                raise Open("a condition does not follow", condition)

    def is_fresh(self, name: str, *terms: Term) -> bool:
        taken = names(("and", "y", "m0", *terms, *self.conditions))
        return isinstance(name, str) and name not in taken and name not in self.values

    def rule_term(self, term: Term) -> None:
        self.value(term)

    def rule_magnitude(self, term: Term) -> None:
        self.magnitudes.add(term)

    def rule_whole(self, term: Term) -> None:
        """From here on the term is one unknown, which equals what it was."""
        positive, whole = self.shows((meaning := self.value(term)).top, ">"), self.unknown("whole", meaning)
        self.record((whole - meaning).top, RELATIONS["=="])
        self.record(whole.top, RELATIONS[">"] if positive else ANY)
        self.values[term] = whole

    def rule_use(self, condition: Term) -> None:
        """A condition enters the algebra. An equation for an unknown that is not yet in use replaces it."""
        if condition not in self.conditions:
            raise Open("a condition is used before it is known")
        relation, a, b = (">", factor(condition[1]), 0) if condition[0] == "solvent" else condition
        unknown = a != "y" if isinstance(a, str) else isinstance(a, tuple) and a[0] == "best"
        if relation == "==" and unknown:
            value = self.value(b)
            self.values.setdefault(a, value)
        self.record((self.value(a) - self.value(b)).top, RELATIONS[relation])
        self.learn(condition)

    def rule_range(self, term: Term) -> None:
        if term not in ("m0", "y"):
            kind, lo, hi = term
            if kind != "best" or not names(term) <= {"m0"}:
                raise Open("only m0, y and a best bet have a range")
            self.require((">", 0, lo), (">", hi, 0), allowed(lo), allowed(hi))
        self.learn(("and", *range_of(term)))

    def rule_have(self, condition: Term, steps: Steps) -> None:
        self.prove(condition, steps)
        self.learn(condition)

    def rule_cases(self, condition: Term, then: Steps, otherwise: Steps) -> None:
        self.prove(self.goal, then, condition, surely=False)
        self.prove(self.goal, otherwise, denial(condition), surely=False)
        self.learn(self.goal)

    def rule_either(self, condition: Term, proofs: Sequence[Steps]) -> None:
        if condition not in self.conditions or condition[0] not in ("or", "!="):
            raise Open("no such alternatives are known")
        options = condition[1:] if condition[0] == "or" else [(">", *condition[:0:-1]), (">", *condition[1:])]
        for option, steps in zip(options, proofs, strict=True):
            self.prove(self.goal, steps, option, surely=self.conditions[condition])
        self.learn(self.goal)

    def rule_cite(self, id_: str, at: At) -> None:
        self.instance(self.used.claims.statement(id_), dict(at))
        self.used.cited[id_] = None

    def rule_lemma(self, given: Sequence[Term], states: Term, steps: Steps, at: At) -> None:
        Proof(self.used).prove(states, steps, *given)
        self.instance(Statement(tuple(given), states), dict(at))

    def instance(self, statement: Statement, at: Mapping[str, Term]) -> None:
        for value in at.values():
            self.value(value)
        self.require(*(substitute(part, at) for part in statement.given))
        self.learn(substitute(statement.states, at))

    def rule_sum(self, condition: Term) -> None:
        relation, a, b = condition
        if self.one_observation:
            raise Open("a sum stands under an assumption about one observation")
        self.value(minus(a, b))
        self.require(condition)
        self.learn(({">": ">=", ">=": ">=", "==": "=="}[relation], ("sum", a), ("sum", b)), surely=False)

    def rule_integral(self, id_: str, name: str, point: str, start: Term, end: Term, steps: Steps) -> None:
        """A claim that holds at every `point` between the ends, but perhaps at 0, may be integrated."""
        given, states = self.used.claims.statement(id_)
        whole = substitute(self.used.claims.integrated(id_, name), {"start'": start, "end'": end})
        if not self.is_fresh(point, start, end, states, *given) or "y" in names(("and", whole, start, end, *given)):
            raise Open("an integral needs a new variable, and cannot depend on one observation")
        self.require((">=", end, start))
        goal = substitute(("and", *given), {name: point})
        self.prove(goal, steps, (">", point, start), (">", end, point), ("!=", point, 0))
        self.learn(whole, surely=False)
        self.used.cited[id_] = None

    def rule_mean_value(self, term: Term, point: str, start: Term, end: Term, relation: str, steps: Steps) -> None:
        """A smooth term is continuous wherever it has a value, and must have one at both ends and between them."""
        if not self.is_fresh(point, start, end) or relation not in (">", ">="):
            raise Open("the mean value rule needs a new variable")
        first, last = (substitute(term, {point: at}) for at in (start, end))
        self.value(minus(last, first))
        self.require((relation, end, start))
        goal = ("and", ("==", term, term), (relation, derivative(term, point), 0))
        self.prove(goal, steps, (">", point, start), (">", end, point))
        self.learn((relation, last, first))

    def rule_interval(self, condition: Term, name: str, cuts: Sequence[Any]) -> None:
        relation, a, b = condition
        self.require((">=", name, cuts[0]), (">=", cuts[-1], name))
        cells = [arb(exactly(left)).union(arb(exactly(right))) for left, right in pairwise([cuts[0], *cuts])]
        gaps = (enclosure(minus(a, b), {name: cell}) for cell in cells)
        if relation not in (">", ">=") or not all(gap.is_finite() and gap > 0 for gap in gaps):
            raise Open("an enclosure is not positive")
        self.learn(condition)

    def rule_tangent(self, term: Term) -> None:
        self.learn((">=", minus(term, 1), ("ln", term)), surely=False)

    def rule_ruin(self) -> None:
        """To bound f(bet) from above, for a bet in I_m0, one may suppose that the bet is not ruined."""
        match self.goal:
            case (">=", bound, ("f", bet)):
                self.value(("+", bound, factor(bet)))
                self.require(allowed(bet))
                self.learn(("solvent", bet))

    def rule_prior(self, prior: Term, forms: Sequence[Term], proofs: Sequence[Steps]) -> None:
        """With no cases, so that a form which has a value throughout is continuous or a choice of such."""
        for statement, steps in zip(about_prior(prior, forms), proofs, strict=True):
            if not _check_once(statement, steps, None).rules <= {
                "term",
                "range",
                "use",
                "combination",
                "logarithm",
                "limit",
            }:
                raise Open("a prior is checked by algebra alone")
        self.priors.setdefault(prior, False)

    def rule_antiderivative(self, prior: Term) -> None:
        self.priors[prior] |= prior[4] != 0

    def rule_limit(self) -> None:
        kind, term, name, value = self.goal
        if kind != "limit" or name in ("y", "m0"):
            raise Open("the goal is no limit")
        self.require(limit_condition(term, name, value, self.holds))
        self.learn(self.goal)
