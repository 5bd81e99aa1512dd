"""Check one link: that a claim follows from its hypothesis and from what it cites."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from sympy import (
    Abs,
    And,
    Basic,
    Eq,
    Expr,
    Ge,
    Gt,
    Integral,
    Le,
    Limit,
    Lt,
    Max,
    Min,
    Ne,
    Or,
    Piecewise,
    evaluate,
    oo,
    preorder_traversal,
    sympify,
)

from verify.calculus.derivative import derivative
from verify.calculus.precision import arb_precision
from verify.errors import InputError
from verify.language.conditions import allows_empty, conjuncts, positively
from verify.language.unfold import (
    Problem,
    Settings,
    check_villes,
    free_names,
    reads_path,
    settled,
    unfold,
    variables_of,
)
from verify.model.claim import Claim, Play
from verify.model.game import Prior, f, hi, lam, lo, m0, n, t, total, y
from verify.model.reasons import Antiderivative, Cases, Cite, Integrated, Opaque, Reason, Slope, Summed
from verify.model.symbols import Name, Notation, Variable, build, substitute
from verify.prover.citations import Library, flattened
from verify.prover.limits import leading_limit, limit_at_infinity, stated_limit
from verify.prover.logic import Logic, ordered
from verify.prover.ratio import Open

CASES = 64  # the most that one link may split into
_RULE_OF = {
    Cases: "cases",
    Summed: "sum",
    Integrated: "integral",
    Slope: "mean value",
    Antiderivative: "antiderivative",
}


@dataclass(frozen=True)
class Attempt:
    gap: str | None  # why the link is open; None if it is closed
    rules: frozenset[str] = frozenset()


class Split(Exception):
    """The hypothesis `a != b`, which is needed as two cases."""


def attempt(claim: Claim, settings: Settings, known: Library) -> Attempt:
    if claim.by is None or claim.exists or isinstance(claim.on, Play):
        return Attempt("no proof is offered")
    try:
        check_villes(claim)
    except InputError:
        return Attempt("a Ville event can only be assumed")
    link = Link(claim, settings, known)
    try:
        if claim.states.has(Limit):
            if leading_limit(claim, settings) != stated_limit(claim, settings)[1]:
                raise Open("the leading term has another limit")
        else:
            with arb_precision(192), evaluate(False):
                link.close(link.hypothesis(claim), claim.by)
    except Open as gap:
        return Attempt(str(gap))
    link.rules.update(_RULE_OF[type(reason)] for reason in flattened(claim.by) if type(reason) in _RULE_OF)
    return Attempt(None, frozenset(link.rules))


def impossible(problem: Problem) -> bool:
    """Whether the checker shows that no case meets the problem's hypothesis."""
    with evaluate(False):
        given = [*problem.given, *[n >= 0] * problem.empty]
        return not attempt(Claim("", "", Lt(1, 0), given, by=()), problem.settings, Library([])).gap


class Link:
    def __init__(self, claim: Claim, settings: Settings, known: Library) -> None:
        self.claim, self.settings, self.library = claim, settings, known
        self.rules: set[str] = set()
        self.cases = 0
        opaque = [reason.name for reason in flattened(claim.by or ()) if isinstance(reason, Opaque)]
        self.folded = frozenset({f, *opaque})

    def plain(self, expr: Basic) -> Basic:
        return unfold(expr, self.settings, self.folded)

    def condition(self, condition: Basic) -> Basic:
        return positively(self.plain(condition))

    def hypothesis(self, claim: Claim) -> list[Basic]:
        given = [self.condition(part) for part in claim.hypothesis]
        trees = self.plain(claim.states), *given
        # Paths have n >= 1. A claim that has no n does without the fact, and so does a citation that shares it.
        empty, inherited = (any(map(allows_empty, each.hypothesis)) for each in (claim, self.claim))
        needed = any(tree.has(total(1)) for tree in trees) if claim is self.claim else inherited and reads_path(*trees)
        if needed and not empty and claim.id not in self.library.rules:
            given.append(self.condition(n >= 1))
        return [*given, *(part for name in variables_of(*trees) for part in name.domain)]

    def close(self, given: Sequence[Basic], reasons: Sequence[Reason]) -> None:
        """Split into cases, each into its two halves, so that they are exhaustive; then close each case."""
        given = [part for condition in given for part in conjuncts(condition)]
        for k, reason in enumerate(reasons):
            if isinstance(reason, Cases):
                for truth, extra in ((True, reason.then), (False, reason.otherwise)):
                    self.close(
                        [*given, positively(self.plain(reason.on), truth)], [*reasons[:k], *extra, *reasons[k + 1 :]]
                    )
                return
        either = next((condition for condition in given if isinstance(condition, Or)), None)
        try:
            if either is None:
                self.case(given, reasons)
                return
            options = either.args
        except Split as split:
            (either,) = split.args
            options = Lt(*either.args), Gt(*either.args)
        for option in options:
            self.close([option, *(condition for condition in given if condition != either)], reasons)

    def case(self, given: Sequence[Basic], reasons: Sequence[Reason]) -> None:
        self.cases += 1
        if self.cases > CASES:
            raise Open("too many cases")
        goal = self.condition(self.claim.states)
        magnitudes = _magnitudes(goal).union(*map(_magnitudes, given))
        shared, waiting, impossible = _opening(tuple(given), magnitudes, frozenset(self.settings.items()))
        logic = shared.branch()
        try:
            if not impossible:
                self.ruin(logic, goal)
                for reason in reasons:
                    waiting = _take(logic, waiting)
                    self.apply(logic, reason, goal)
                _take(logic, waiting)
                if not logic.proves(goal):
                    raise Open("the algebra does not close")
        except Open:
            if not logic.contradictory():
                raise
        self.rules.update(logic.rules())

    def ruin(self, logic: Logic, goal: Basic) -> None:
        """To bound f(bet) from above, for a bet in I_m0, one may suppose that the bet is not ruined."""
        if isinstance(goal, Le) and isinstance(goal.lhs, f) and y not in free_names(goal):
            bet = goal.lhs.args[0]
            with suppress(Open):
                logic.value(goal.rhs)
                if not logic.proves(f(bet) > -oo) and logic.proves(build(And, lo <= bet, bet <= hi)):
                    logic.assume(f(bet) > -oo)
                    self.rules.add("ruin")

    def apply(self, logic: Logic, reason: Reason, goal: Basic) -> None:
        reason = Cite(reason) if isinstance(reason, str) else reason
        if isinstance(reason, Cite):
            for other in self.library.cited(reason.name, self.claim):
                with suppress(Open):  # it may be meant for another case
                    (self.integrate if isinstance(reason, Integrated) else self.cite)(logic, other, reason)
        elif isinstance(reason, Slope):
            self.slope(logic, reason, goal)
        elif isinstance(reason, Antiderivative):
            if not _has_antiderivative(prior := settled(reason.prior, self.settings)):
                raise Open("the prior's mass_to is not its antiderivative")
            logic.integrable.add(prior)
        elif not isinstance(reason, Opaque):
            self.have(logic, self.condition(reason))

    def have(self, logic: Logic, fact: Basic) -> None:
        if not logic.proves(fact):
            raise Open("an intermediate fact does not follow")
        logic.assume(fact)

    def follows(self, logic: Logic, conditions: Sequence[Basic]) -> bool:
        def refuted(part: Basic) -> bool:
            return not part.has(-oo) and logic.proves(positively(part, False), hard=False)

        if any(positively(part, False) in logic.assumed for part in conditions):
            return False
        return all(logic.proves(part, hard=False) or (not refuted(part) and logic.proves(part)) for part in conditions)

    def cite(self, logic: Logic, other: Claim, reason: Cite) -> None:
        parts = [self.condition(other.states), *self.hypothesis(other)]
        at = {name: self.plain(sympify(value, strict=True)) for name, value in reason.at.items()}
        captured = any(y in free_names(value) for value in at.values()) and any(part.has(f, total) for part in parts)
        if captured or not all(map(_is_real, at)):
            raise Open(f"{other.id} cannot take these values")
        for value in at.values():
            logic.value(value)
        states, *given = (substitute(part, at) for part in parts)
        if self.follows(logic, given):
            if isinstance(reason, Summed):
                if not isinstance(states, Eq | Ge | Gt | Le | Lt):
                    raise Open("only an equation or an inequality can be summed")
                larger, smaller, _ = ordered(states)
                states = (Eq if isinstance(states, Eq) else Ge)(total(larger), total(smaller))
            logic.assume(states)

    def integrate(self, logic: Logic, other: Claim, reason: Cite) -> None:
        assert isinstance(reason, Integrated)
        variable, start, end = reason.over
        if not isinstance(other.states, Ge | Le) or not _is_real(variable) or variable in logic.values or reason.at:
            raise Open("only a weak inequality can be integrated, over a variable that is not in use")
        whole = self.plain(other.states.func(*(Integral(side, reason.over) for side in other.states.args)))
        if free_names(whole) & {variable, y}:
            raise Open("an integral depends on its own variable, or on one observation")
        inside = logic.branch()
        inside.assume(self.plain(build(And, Lt(start, variable), Lt(variable, end))))
        # One point has no weight in an integral.
        given = [part for part in self.hypothesis(other) if part != Ne(variable, 0)]
        if logic.proves(self.plain(Le(start, end))) and self.follows(inside, given):
            logic.assume(whole)

    def slope(self, logic: Logic, reason: Slope, goal: Basic) -> None:
        """The slack is continuous wherever it has a real value, and it has one at both ends and between them."""
        variable, start = reason.variable, self.plain(sympify(reason.at, strict=True))
        if not _is_real(variable) or free_names(start) & {variable, y} or isinstance(goal, And | Or):
            raise Open("the mean value theorem needs one inequality, a real variable and a fixed point")
        larger, smaller, _ = ordered(goal)
        slack = larger - smaller
        if any(part.has(variable) for part in slack.atoms(Abs, Min, Max, Piecewise, Notation)):
            raise Open(f"the claim is not known to be smooth in {variable}")
        # No claim can share the point between: its name is longer than any in use.
        used = {*logic.values, *slack.free_symbols, *start.free_symbols}.union(
            *(fact.free_symbols for fact in reason.by)
        )
        point = Name("t" * (1 + max(len(name.name) for name in (variable, *used) if name.is_Symbol)), r"\tau")
        between = {variable: point}
        logic.value(slack)
        rate = substitute(derivative(slack, variable), between)
        for first, last, trend in ((start, variable, Ge(rate, 0)), (variable, start, Le(rate, 0))):
            inside = logic.branch()
            inside.assume(first < point)
            inside.assume(last > point)
            if not inside.contradictory():
                inside.value(substitute(slack, between))
                for fact in reason.by:
                    self.have(inside, substitute(self.condition(fact), between))
                self.have(inside, trend)
        logic.assume(Ge(slack, substitute(slack, {variable: start})))


def _is_real(name: Basic) -> bool:
    return isinstance(name, Variable) and name not in (y, m0)  # y takes only the values of the path


def _take(logic: Logic, conditions: Sequence[Basic]) -> list[Basic]:
    """Assume those conditions that are known to have a real value, and return the others."""
    waiting = []
    for condition in conditions:
        try:
            logic.assume(condition)
            if isinstance(condition, Ne) and not logic.proves(condition, hard=False):
                raise Split(condition)
        except Open:
            waiting.append(condition)
    return waiting if len(waiting) == len(conditions) else _take(logic, waiting)


@lru_cache(256)
def _opening(
    given: tuple[Basic, ...], magnitudes: frozenset[Basic], settings: frozenset[tuple[str, Expr]]
) -> tuple[Logic, list[Basic], bool]:
    """The hypothesis assumed, its parts that must wait, and whether it is impossible. A chain's links share it."""
    logic = Logic(dict(settings))
    logic.one_observation, logic.magnitudes = any(y in free_names(condition) for condition in given), magnitudes
    # Simple conditions go first: they settle the absolute values and the cases inside the others.
    waiting = _take(logic, sorted(given, key=lambda part: (not isinstance(part, Eq), len([*preorder_traversal(part)]))))
    return logic, waiting, logic.contradictory()


@lru_cache(20_000)
def _magnitudes(expr: Basic) -> frozenset[Basic]:
    """All that stands inside an absolute value."""
    return frozenset(expr.args if isinstance(expr, Abs) else ()).union(*map(_magnitudes, expr.args))


@lru_cache(64)
def _has_antiderivative(prior: Prior) -> bool:
    """Whether `mass_to` has the density as its derivative on each side, and tends to 0 at 0."""
    if prior.mass_to is None:
        return False
    for end, side in ((prior.lo, lam < 0), (prior.hi, lam > 0)):
        logic = Logic({})
        logic.assume(build(And, side, prior.lo <= lam, lam <= prior.hi))
        mass = prior.mass_to
        if isinstance(mass, Piecewise):
            mass = next(value for value, when in mass.args if logic.decide(when) is not False)
        if not logic.proves(Eq(mass, prior.mass_to)) or not logic.proves(Eq(derivative(mass, lam), prior.density)):
            return False
        if limit_at_infinity(substitute(mass, {lam: end / t}), t, Logic({})) != 0:
            return False
    return True
