"""Inequalities in real variables, with no hints. Each method turns a statement into simpler ones."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import combinations, permutations, repeat, takewhile

from verify.kernel.proof import Steps
from verify.kernel.ratio import RING, Poly, atoms_of, factored, monomial, terms_of
from verify.kernel.terms import Open, Statement, Term, denial, minus, names, over
from verify.kernel.values import Unsigned
from verify.tactics.algebra import Work
from verify.tactics.context import Context
from verify.tactics.samples import Point, refutes, sample, sign_at
from verify.tactics.subterms import parts, replaced, subterms, with_head

_CORNERS = ("abs", "min", "max", "if")
DEPTH = 12  # of methods inside one another


class Goal:
    """Its steps are for a context in which `given` is known and nothing is yet in use."""

    def __init__(self, given: Sequence[Term], states: Term, work: Work, depth: int = 0) -> None:
        self.given, self.states, self.work, self.depth = tuple(dict.fromkeys(parts(*given))), states, work, depth
        self.turned = False  # logarithms or exponentials were taken, and are not to be taken back
        self.variables = sorted(names(("and", states, *given)))

    def under(self, *more: Term, states: Term = None, turned: bool = False) -> Goal:
        goal = Goal([*self.given, *more], states or self.states, self.work, self.depth + 1)
        goal.turned = turned or self.turned
        return goal

    @cached_property
    def _opened(self) -> Context:
        self.work.spend(4)
        context = Context(None, self.work)
        context.thorough = True
        return context.inside(*self.given)

    def context(self) -> Context:
        return self._opened.branch()

    @cached_property
    def points(self) -> list[Point]:
        self.work.spend(4 + len(subterms(("and", self.states, *self.given))) // 2)
        return sample(self._opened, self.given, self.variables)

    def signs(self, term: Term) -> set[float]:
        self.work.spend(len(self.points) * len(subterms(term)) // 100)
        return {sign for point in self.points if (sign := sign_at(term, point)) in (-1, 0, 1)}

    def oriented(self, term: Term, strict: bool) -> Term | None:
        """The sign that the term has at every point, as a condition."""
        signs = self.signs(term)
        if {-1, 1} <= signs or not self.points:
            return None
        relation = ">" if strict and 0 not in signs else ">="
        return (relation, 0, term) if -1 in signs else (relation, term, 0)

    def by_algebra(self, hard: bool = True) -> Steps | None:
        context = self.context()
        with suppress(Open):
            if context.holds(self.states, hard):
                return tuple(context.steps)
        return tuple(context.steps) if context.contradictory() else None

    def by_cases(self, condition: Term) -> Steps | None:
        if condition in self.given or denial(condition) in self.given:
            return None
        # What a case supposes is known only once it is used, so each goes to a lemma of its own.
        proofs = []
        for half in (condition, denial(condition)):
            context, goal = Context(None, self.work), self.under(half)
            context.learn(("and", *self.given))
            context = context.inside(half, surely=False)
            if not context.absurd:
                if (steps := prove(goal)) is None:
                    return None
                context.lemma(Statement(goal.given, goal.states), steps, {})
            proofs.append(tuple(context.steps))
        return (("cases", condition, *proofs),)

    def from_facts(self, facts: Sequence[Term], again: bool = False) -> Steps | None:
        """Prove the facts, and the goal from them: by algebra or, `again`, by any method."""
        rest = self.under(*facts)
        if not again and (last := rest.by_algebra()) is None:
            return None
        found: list[tuple[Term, ...]] = []
        for k, fact in enumerate(facts):
            if (steps := prove(self.under(*facts[: k * again], states=fact))) is None:
                return None
            found.append(("have", fact, steps))
        last = prove(rest) if again else last
        return None if last is None else (*found, *last)


def prove(goal: Goal) -> Steps | None:
    """No part may take all the work that is left, so that a wrong turn is not the end."""
    if goal.depth <= DEPTH:
        with suppress(Open), goal.work.at_most(goal.work.left * (0.75 if goal.depth else 1)):
            return next((steps for steps in _attempts(goal) if steps is not None), None)
    return None


def _attempts(goal: Goal) -> Iterator[Steps | None]:
    from verify.tactics.calculus import by_calculus  # the two call each other

    kind, *operands = goal.states
    if goal.states in goal.given:
        yield ()
    if kind == "and":
        proofs = list(takewhile(lambda steps: steps is not None, (prove(goal.under(states=part)) for part in operands)))
        yield tuple(zip(repeat("have"), operands, proofs)) if len(proofs) == len(operands) else None
        return
    if either := next((condition for condition in goal.given if condition[0] == "or"), None):
        rest = [condition for condition in goal.given if condition != either]
        proofs = [prove(Goal([*rest, option], goal.states, goal.work, goal.depth)) for option in either[1:]]
        yield None if None in proofs else (("either", either, tuple(proofs)),)
        return
    yield goal.by_algebra(hard=False)
    if any(refutes(point, goal.states) for point in goal.points):
        return
    if not goal.points and goal.depth and goal.given and goal.given[-1][0] in (">", ">="):  # the last case seems empty
        absurd = denial(goal.given[-1])
        if (steps := prove(Goal(goal.given[:-1], absurd, goal.work, goal.depth + 2))) is not None:
            yield None if (last := goal.under(absurd).by_algebra()) is None else (("have", absurd, steps), *last)
    yield _by_naming(goal)
    if switch := next(_switches(goal), None):
        yield goal.by_algebra()
        yield goal.by_cases(switch)
        return
    if kind == "or":
        first = parts(operands[0])
        open_ = [part for part in first if part not in goal.given and denial(part) not in goal.given]
        yield (
            goal.by_cases(open_[0])
            if open_
            else goal.from_facts([(kind, *operands[1:]) if operands[2:] else operands[1]])
        )
        return
    context = goal.context()
    try:
        for condition in (goal.states, *goal.given):
            with suppress(*[Open] * (condition != goal.states)):
                gap = context.gap(condition)
    except Unsigned as error:
        yield _by_sign(goal, context.as_term(error.args[0]))
        return
    gap = context.gap(goal.states)
    algebraic = not any(atom in context.logs or atom in context.exponents for atom in _varying(context, gap))
    if algebraic or goal.depth < 3:
        yield goal.by_algebra()
    if kind in ("==", "!="):
        slack = context.as_term(gap)
        facts = [(">=", slack, 0), (">=", 0, slack)] if kind == "==" else [goal.oriented(slack, True)]
        yield goal.from_facts(facts) if facts[0] else goal.by_cases((">", slack, 0))
        return
    if with_head(goal.states, *_CORNERS) and not with_head(slack := context.as_term(gap), *_CORNERS):
        yield goal.from_facts([(kind, slack, 0)])
        return
    if len(factors := [factor for factor, _ in factored(gap)[1]]) > 1:
        facts = [
            goal.oriented(context.as_term(factor), kind == ">")
            for factor in factors
            if len(context.sign(factor, False)) > 1
        ]
        yield goal.from_facts(facts) if facts and None not in facts else None
    if (context.logs or context.exponents) and (goal.depth < 3 or len(goal.variables) > 1):
        yield from _by_tangents(goal, context)
    if not algebraic and not goal.turned:
        turned = None
        with suppress(Open), goal.work.at_most(goal.work.left / 3):
            turned = _by_monotony(goal, context, gap)
        yield turned
    yield from by_calculus(goal, context, gap)
    for condition in goal.given:
        if condition[0] == "!=":
            yield goal.by_cases((">", *condition[1:]))
    used = sorted(names(context.as_term(gap)))
    orders = [*((name, 0) for name in used), *(combinations(used, 2) if algebraic and len(used) <= 3 else ())]
    for order in ((">=", *pair) for pair in orders * (len(used) > 1)):
        if {-1, 1} <= goal.signs(minus(*order[1:])):
            yield goal.by_cases(order)
            break


def _by_monotony(goal: Goal, context: Context, gap: Poly) -> Steps | None:
    """Take logarithms of two products with exponentials in them, or the exponential of a sum of logarithms."""
    kind, varying = goal.states[0], _varying(context, gap)
    terms = [(c, powers, context.as_term(c * monomial(powers))) for c, powers in terms_of(gap)]
    logs = [(c, atom) for c, powers, _ in terms for atom, _ in powers if atom in context.logs and atom in varying]
    if not logs or (any(atom in context.exponents for atom in varying) and not all(abs(c) == 1 for c, _ in logs)):
        larger, smaller = (("+", *(("*", way, term) for c, _, term in terms if c * way > 0)) for way in (1, -1))
        if (
            sum(len(side) == 2 for side in (larger, smaller)) < 1 + (len(terms) > 4)
            or min(len(larger), len(smaller)) < 2
        ):
            return None
        fact: Term = (kind, ("ln", larger), ("ln", smaller))
    else:
        rest = gap - sum(c * RING.gen(atom) for c, atom in logs)
        if any(atom in context.logs for atom in _varying(context, rest)) or any(c.q > 1 or abs(c) > 4 for c, _ in logs):
            return None
        larger = ("*", *(("^", context.as_term(context.logs[atom]), int(c)) for c, atom in logs))
        fact = (kind, larger, smaller := ("exp", context.as_term(-rest)))
        if _varying(context, rest) and not any(
            atom in context.exponents for _, a in logs for atom in _varying(context, context.logs[a])
        ):
            return None
    if goal.signs(smaller) != {1}:
        return None
    after = goal.under(fact).context()
    after.compare(larger, smaller)
    if not after.holds(goal.states) or (steps := prove(goal.under(states=fact, turned=True))) is None:
        return None
    return (("have", fact, steps), *after.steps)


def through(goal: Goal, lemma: Goal, at: dict[str, Term]) -> Steps | None:
    """The goal as an instance of a lemma."""
    context = goal.context()
    with suppress(Open):
        context.instance(statement := Statement(lemma.given, lemma.states), at)
        if (steps := prove(lemma)) is not None:
            context.lemma(statement, steps, at)
            context.require(goal.states)
            return tuple(context.steps)
    return None


def _by_naming(goal: Goal) -> Steps | None:
    """If several variables enter through one term alone, that term is a variable."""
    name = f"w{goal.depth}'"
    for term in subterms(goal.states)[-2::-1]:
        inner = names(term)
        if (
            len(inner) > 1
            and term[0] in ("+", "*")
            and names(states := replaced(goal.states, term, name)).isdisjoint(inner)
        ):
            known = [replaced(each, term, name) for each in (*goal.given, goal.oriented(term, True)) if each]
            lemma = Goal([each for each in known if names(each).isdisjoint(inner)], states, goal.work, goal.depth + 1)
            return through(goal, lemma, {name: term})
    return None


def _varying(context: Context, poly: Poly) -> list[int]:
    return [atom for atom in atoms_of(poly) if atom not in context.balls]


def _switches(goal: Goal) -> Iterator[Term]:
    """The conditions on which an abs, a min, a max or an `if` turns, the innermost first."""
    for part in with_head(("and", goal.states, *goal.given), *_CORNERS):
        options = [(">=", part[1], part[2] if part[0] != "abs" else 0)]
        if part[0] == "if":
            options = with_head(part[1], ">", ">=", "==", "!=")
        for option in options:
            context = goal.context()
            with suppress(Open):
                weak = denial(option) if part[0] == "if" else (">=", *option[:0:-1])
                if not context.holds(option, False) and not context.holds(weak, False):
                    yield option


def _by_sign(goal: Goal, term: Term) -> Steps | None:
    """Of a factor that the goal needs in order to have a value."""
    fact = goal.oriented(term, True)
    if fact is None:
        return goal.by_cases((">", term, 0))
    return goal.by_cases(("==", term, 0)) if fact in goal.given else goal.from_facts([fact], again=True)


def _by_tangents(goal: Goal, context: Context) -> Iterator[Steps | None]:
    """ln and exp increase, and lie on one side of their tangents."""
    written = [
        part[1] if part[0] == "ln" else part for part in with_head(("and", goal.states, *goal.given), "ln", "exp")
    ]
    atoms = [context.as_term(poly) for poly in context.logs.values()]
    atoms += [("exp", context.as_term(ratio)) for ratio in context.exponents.values()]
    bases = sorted(
        dict.fromkeys(term for term in (*written, *atoms) if names(term)), key=lambda term: len(subterms(term))
    )[:6]
    for a, b in [*((term, 1) for term in bases), *combinations(bases, 2)]:
        with suppress(Open):
            context.compare(a, b)
    for fact in list(context.facts.values()):
        if (factors := context.exponentiated(fact.poly)) is not None and _varying(context, fact.poly):
            context.by_logarithm(factors)
            context.adopt(context.logarithm(factors)[1])
    plain = [term for term in goal.variables if context.holds((">", term, 0), False)]
    rounds = [
        [],
        [point for term in bases for point in (term, over(1, term))],
        [over(a, ("*", k, b)) for a, b in permutations([*dict.fromkeys((*bases, *plain))][:3], 2) for k in (1, 2)],
    ]
    for points in rounds[: 3 if goal.depth < 2 else 2]:
        for point in points:
            context.apply("tangent", point)
        context.absorb()
        if (twin := context.branch()).holds(goal.states):
            yield tuple(twin.steps)
