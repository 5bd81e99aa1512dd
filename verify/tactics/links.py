"""A proof of one claim from its hypothesis and the reasons that it gives."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache

from sympy import Basic

from verify.kernel.proof import Steps
from verify.kernel.terms import Open, Statement, Term, allowed, denial, is_read, minus, names, substitute
from verify.kernel.values import Unsigned
from verify.language.statements import Statements, prior_of, term_of
from verify.language.unfold import settled
from verify.model.claim import OWN, Claim
from verify.model.game import Quantity
from verify.model.reasons import Antiderivative, Cases, Cite, Integrated, Opaque, Reason, Slope, Summed
from verify.tactics.algebra import Exhausted, Work
from verify.tactics.citations import Library, flattened
from verify.tactics.context import Context, prior_step
from verify.tactics.subterms import parts, subterms, with_head

CASES = 64  # the most that one link may split into
Finish = Callable[[Context, Term], None]  # proves a goal, or raises


class Link:
    def __init__(self, claim: Claim, known: Library, claims: Statements, work: Work, finish: Finish):
        self.claim, self.library, self.claims, self.work, self.finish = claim, known, claims, work, finish
        self.cases = 0
        self.case: list[Term] = []  # what was assumed beyond the hypothesis, where the proof last stood
        self.stuck: tuple[Term, Term | None] | None = None  # a goal that did not follow, and a term of unknown sign
        self.context: Context | None = None
        self.wholes = tuple(self.term(each.name) for each in flattened(claim.by or ()) if isinstance(each, Opaque))

    def term(self, expr: Basic) -> Term:
        return term_of(expr, self.claims.settings)

    def prove(self, statement: Statement) -> Steps:
        self.statement = statement
        return self.split(dict.fromkeys(parts(*statement.given), True), self.claim.by or ())

    def split(self, given: dict[Term, bool], reasons: Sequence[Reason]) -> Steps:
        """Into cases, before anything is assumed, so that each case settles the absolute values in the hypothesis."""
        for k, reason in enumerate(reasons):
            if isinstance(reason, Cases):
                on = self.term(reason.on)
                proofs = [
                    self.split(dict.fromkeys(parts(half), False) | given, [*reasons[:k], *extra, *reasons[k + 1 :]])
                    for half, extra in ((on, reason.then), (denial(on), reason.otherwise))
                ]
                return (("cases", on, *proofs),)
        either = next((condition for condition in given if condition[0] == "or" and is_read(condition)), None)
        if either is None:
            self.cases += 1
            if self.cases > CASES:
                raise Open("too many cases")
            context = _opening(tuple(given.items()), self.statement.states, self.wholes).branch()
            either = next(
                (c for c in context.loaded if c[0] == "!=" and len(context.possible(context.gap(c))) > 1), None
            )
            if either is None or context.absurd:
                self.case = [condition for condition in given if condition not in parts(*self.statement.given)]
                return self.close(context, reasons)
        options = either[1:] if either[0] == "or" else [(">", either[2], either[1]), (">", either[1], either[2])]
        rest = {condition: surely for condition, surely in given.items() if condition != either}
        proofs = [self.split(dict.fromkeys(parts(option), given[either]) | rest, reasons) for option in options]
        return (("either", either, tuple(proofs)),)

    def close(self, context: Context, reasons: Sequence[Reason]) -> Steps:
        context.used.claims, context.work, goal = self.claims, self.work, self.statement.states
        context.goal = goal
        try:
            if not context.absurd:
                ruin(context, goal)
                for reason in reasons:
                    self.follow(context, Cite(reason) if isinstance(reason, str) else reason, goal)
                context.apply("limit") if goal[0] == "limit" else self.show(context, goal)
        except Open:
            if not context.contradictory():
                raise
        return tuple(context.steps)

    def follow(self, context: Context, reason: Reason, goal: Term) -> None:
        if isinstance(reason, Cite):
            for other in self.library.cited(reason.name, self.claim):
                with suppress(Open):  # it may be meant for another case
                    if isinstance(reason, Integrated):
                        self.integrate(context, other.id, reason)
                    else:
                        at = {name.name: self.term(value) for name, value in reason.at.items()}
                        if self.claim.result == OWN and (at or other.step_of is None):
                            for part in self.claims.statement(other.id).given:
                                self.have(context, substitute(part, at))
                        states = cite(context, other.id, at)
                        if isinstance(reason, Summed) and states[0] in (">", ">=", "=="):
                            context.apply("sum", states)
                        context.absorb()
        elif isinstance(reason, Slope):
            self.slope(context, reason, goal)
        elif isinstance(reason, Antiderivative):
            prior = prior_of(settled(reason.prior, self.claims.settings))
            context.apply("prior", *prior_step(prior))
            context.apply("antiderivative", prior)
        elif not isinstance(reason, Opaque):
            self.have(context, self.term(reason))

    def show(self, context: Context, goal: Term) -> None:
        self.stuck, self.context = (goal, None), context
        try:
            self.finish(context, goal)
        except Unsigned as error:
            self.stuck = goal, context.as_term(error.args[0])
            raise
        except Open:
            with suppress(Open, ValueError, Exhausted):
                self.stuck = goal, context.as_term(context.gap(goal))
            raise
        self.stuck = None

    @property
    def spellings(self) -> dict[Term, str]:
        """The text's names for the quantities of a path."""
        found = {self.term(name): name.name for name in self.library.names[::-1] if isinstance(name, Quantity)}
        found |= {term[1]: f"exp({name})" for term, name in found.items() if term[0] == "ln"}
        values = self.context.values.items() if self.context else ()
        forms = {self.context.as_term(value): found[term] for term, value in values if term in found and self.context}
        return {("exp", 1): "e", ("pi",): "pi"} | {t: name for t, name in forms.items() if isinstance(t, tuple)} | found

    def have(self, context: Context, fact: Term) -> None:
        self.show(context, fact)
        context.conclude(fact, "have", fact, ())

    def integrate(self, context: Context, id_: str, reason: Integrated) -> None:
        name, start, end = map(self.term, reason.over)
        given, states = self.claims.statement(id_)
        whole = substitute(self.claims.integrated(id_, name), {"start'": start, "end'": end})
        context.require((">=", end, start))
        point = context.fresh(start, end, states, *given)
        inner = context.inside((">", point, start), (">", end, point), ("!=", point, 0))
        if inner.follows([substitute(part, {name: point}) for part in given]):
            context.conclude(whole, "integral", id_, name, point, start, end, tuple(inner.steps), surely=False)

    def slope(self, context: Context, reason: Slope, goal: Term) -> None:
        """The slack is least at the point given, on either side of it."""
        name, start = self.term(reason.variable), self.term(reason.at)
        if goal[0] not in (">", ">=") or name in names(start) or not isinstance(name, str):
            raise Open("the mean value rule needs one inequality, a real variable and a fixed point")
        slack = minus(*goal[1:])
        least = (">=", slack, substitute(slack, {name: start}))
        context.gap(least)

        def show(inner: Context, point: str, trend: Term) -> None:
            for fact in reason.by:
                self.have(inner, substitute(self.term(fact), {name: point}))
            self.show(inner, trend)

        proofs = []
        for half, term, ends in (
            ((">=", name, start), slack, (start, name)),
            ((">", start, name), ("*", -1, slack), (name, start)),
        ):
            inner = context.inside(half, surely=False)
            if not inner.contradictory():
                inner.mean_value(term, name, ends[0], ends[1], ">=", show)
                inner.require(least)
            proofs.append(tuple(inner.steps))
        context.conclude(least, "have", least, (("cases", (">=", name, start), *proofs),))


def cite(context: Context, id_: str, at: dict[str, Term]) -> Term:
    given, states = context.used.claims.statement(id_)
    for value in at.values():
        context.value(value)
    if not context.follows([substitute(part, at) for part in given]):
        raise Open(f"the hypothesis of {id_} does not follow")
    context.apply("cite", id_, tuple(at.items()))
    return substitute(states, at)


def ruin(context: Context, goal: Term) -> None:
    if goal[0] == ">=" and isinstance(goal[2], tuple) and goal[2][0] == "f":
        with suppress(Open):
            if not context.holds(("solvent", goal[2][1])) and context.holds(allowed(goal[2][1])):
                context.apply("ruin")
                context.absorb()


def _opening(given: tuple[tuple[Term, bool], ...], goal: Term, wholes: tuple[Term, ...]) -> Context:
    inside = (part[1] for part in with_head(("and", goal, *dict(given)), "abs"))
    return _opened(given, tuple(sorted(inside, key=str)), wholes)


@lru_cache(256)
def _opened(given: tuple[tuple[Term, bool], ...], magnitudes: tuple[Term, ...], wholes: tuple[Term, ...]) -> Context:
    """The hypothesis assumed. A chain's links share it."""
    context = Context()
    context.one_observation = "y" in names(("and", *dict(given)))
    for term in magnitudes:
        context.apply("magnitude", term)
    for stage in (False, True):
        for condition, surely in given:
            if stage == any(whole in subterms(condition) for whole in wholes):
                context.learn(condition, surely)
        context.absorb()
        for term in wholes * (not stage):
            context.apply("whole", term)
    context.contradictory()
    return context
