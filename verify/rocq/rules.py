"""The kernel's rules, each with the Rocq term that justifies it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

from verify.kernel.facts import RELATIONS, ZERO
from verify.kernel.proof import At, Steps, Used, range_of
from verify.kernel.terms import Open, Statement, Term, allowed, denial, derivative, factor, is_read, substitute
from verify.rocq import calculus
from verify.rocq.formulas import Printer, Unsupported, has_observation, variables
from verify.rocq.limits import limit
from verify.rocq.nodes import Node, apply, binder, function, node
from verify.rocq.page import OBSERVED, Page, Y, every
from verify.rocq.signs import real_of
from verify.rocq.values import Value, Valued
from verify.tactics.subterms import replaced

_RULE = {">": "lt", ">=": "le", "==": "eq", "!=": "ne"}


def parts_of(conjunction: Node, count: int) -> list[Node]:
    return (
        [conjunction][:count]
        if count < 2
        else [apply("proj1", conjunction), *parts_of(apply("proj2", conjunction), count - 1)]
    )


class Replay(Valued):
    """A condition that is only "true should it have a value" is held as the falsity of its denial."""

    def __init__(self, used: Used, page: Page) -> None:
        super().__init__(used, page)
        self.reasons: dict[Term, tuple[Node, bool]] = {}
        self.integrals: dict[Term, Term] = {}  # an integrated inequality, and the form that is proved of it
        self.inner: list[Node] = []  # the proofs inside the step at hand
        self.solvent: Node | None = None

    def theorem(self, statement: Statement, steps: Steps) -> Node:
        """For every value of its variables."""
        self.prove(statement.states, steps, *statement.given)
        pairs = [self.page.variable(name) for name in variables(statement)]
        binders = [*(one for one, _ in pairs), *(real for _, real in pairs)]
        return function(binders + [Y, OBSERVED] * has_observation(statement), self.inner.pop())

    def supposition(self, condition: Term, surely: bool) -> Node:
        if surely:
            return self.formula(condition)
        if condition[0] in ("and", "or") and condition[1:]:
            parts = [self.supposition(part, False) for part in condition[1:]]
            return node("(" + (" /\\ " if condition[0] == "and" else " \\/ ").join(["{}"] * len(parts)) + ")", *parts)
        return node("(~ {})", self.formula(denial(condition)))

    def exclusive(self, condition: Term) -> Node:
        """That the condition or its denial is true, should it have a value."""
        match condition:
            case ("and" | "or", only):
                return self.exclusive(only)
            case ("and" | "or" as junction, first, *rest):
                rule = "both_or" if junction == "and" else "or_both"
                return apply(rule, self.exclusive(first), self.exclusive((junction, *rest)))
        form = f"(@opposite {{}} {{}} (@{_RULE[condition[0]]}_weak _ _))"
        return node(form, self.formula(condition), self.formula(denial(condition)))

    def prove(self, goal: Term, steps: Steps, *given: Term, surely: bool = True) -> None:
        inner, supposed = self.supposing(*given, surely=surely), [binder(self.supposition(c, surely)) for c in given]
        inner.goal, inner.solvent = goal, None
        for condition, proof in zip(given, supposed, strict=True):
            inner.because(condition, proof, surely)
        for rule, *arguments in steps:
            try:
                if not inner.false:
                    getattr(inner, "rule_" + rule.replace(" ", "_"))(*arguments)
            except Open:
                if not inner.false:
                    raise
        proof = node(
            "(False_ind _ {} : {})" if inner.false else "({} : {})",
            inner.false or inner.shown(goal),
            self.formula(goal),
        )
        if inner.solvent:
            bet = goal[2][1]
            premises = inner.is_real(bet), inner.is_real(goal[1]), inner.shown(allowed(bet))
            proof = apply("ruin", *premises, function([inner.solvent], proof))
        self.inner.append(function(supposed, proof, case=True))

    def because(self, condition: Term, proof: Node, surely: bool = True) -> None:
        if condition[0] == "and":
            for part, each in zip(condition[1:], parts_of(proof, len(condition) - 1), strict=True):
                self.because(part, each, surely)
        elif is_read(condition) and (condition not in self.reasons or surely > self.reasons[condition][1]):
            self.reasons[condition] = proof, surely

    def shown(self, condition: Term) -> Node:
        if self.reasons.get(condition, (None, False))[1]:
            return self.reasons[condition][0]
        match condition:
            case ("and", *parts):
                rest = self.shown(("and", *parts[1:])) if parts[1:] else None
                head = self.shown(parts[0]) if parts else node("Logic.I")
                return apply("conj", head, rest) if rest else head
            case ("or", *parts):
                for place, part in enumerate(parts):
                    with suppress(Open):
                        option = (
                            "(or_intror " * place + ("(or_introl {})" if parts[place + 1 :] else "{}") + ")" * place
                        )
                        return node(f"({option} : {{}})", self.branch().shown(part), self.formula(condition))
            case ("solvent", bet):
                return node("({} : {})", every(self.shown((">", factor(bet), 0))), self.formula(condition))
            case (relation, a, b) if relation in RELATIONS:
                twin = self if a in self.values and b in self.values else self.branch()
                first, second = twin.written(a), twin.written(b)
                sign = twin.exact(twin.values[a] - twin.values[b], RELATIONS[relation], first.real - second.real)
                return apply(f"{_RULE[relation]}_intro", first.proof, second.proof, sign)
        raise Unsupported("a condition that the kernel accepts has no proof")

    def refuted(self, condition: Term) -> Node:
        if condition[0] in RELATIONS:
            return apply(f"{_RULE[denial(condition)[0]]}_weak", self.shown(denial(condition)))
        supposed, parts = binder(self.formula(condition)), condition[1:]
        if condition[0] == "or":
            return reduce(lambda rest, first: apply("or_ind", first, rest), map(self.refuted, parts[::-1]))
        for part, proof in zip(parts, parts_of(supposed, len(parts)), strict=True):
            with suppress(Open):
                return function([supposed], apply(self.refuted(part), proof))
        raise Unsupported("a condition that the kernel refutes has no proof")

    def weakly(self, condition: Term) -> Node:
        proof, surely = self.reasons[condition]
        if condition[0] == "solvent":
            return apply("lt_weak", apply(proof, Y, OBSERVED))
        return apply(f"{_RULE[condition[0]]}_weak", proof) if surely else proof

    def rule_whole(self, term: Term) -> None:
        meaning, old = self.value(term), self.normal(term)
        signs = self.signed(meaning.top).signs
        sign = self.exact(meaning, signs)
        super().rule_whole(term)
        real = real_of(whole := self.values[term])
        equal = node("(eq_refl : {} = {})", self.term_of(real), self.term_of(old.real))
        self.note(whole - meaning, ZERO, real - old.real, apply("is_zero", equal))
        self.note(whole, signs, real, self.stated(sign, signs, real))
        self.valued[term] = Value(real, node("({} : {} = Val {})", old.proof, self.formula(term), self.term_of(real)))

    def rule_use(self, condition: Term) -> None:
        relation, a, b = (">", factor(condition[1]), 0) if condition[0] == "solvent" else condition
        weak, unknown = (
            self.weakly(condition),
            a != "y" if isinstance(a, str) else isinstance(a, tuple) and a[0] == "best",
        )
        if relation == "==" and unknown and (self.value(b), a not in self.values)[1]:
            value = self.normal(b)
            self.valued[a] = Value(value.real, apply("eq_replace", self.is_real(a), value.proof, weak))
        super().rule_use(condition)
        twin, gap = self, self.values[a] - self.values[b]
        if condition in self.integrals:
            twin, (_, a, b) = self.branch(), self.integrals[condition]
            if (twin.value(a) - twin.value(b) - gap).top:
                raise Unsupported("an integral is of a kind that the prelude lacks")
        first, second = twin.written(a), twin.written(b)
        proof = apply(f"{_RULE[relation]}_use", first.proof, second.proof, weak)
        self.note(
            gap,
            RELATIONS[relation],
            real_of(gap),
            apply("has_same", proof, twin.same(first.real - second.real, real_of(gap))),
        )
        if condition not in self.integrals:
            self.because(condition, self.shown(condition))

    def rule_range(self, term: Term) -> None:
        super().rule_range(term)
        if term in ("m0", "y"):
            proof = node("range_m0") if term == "m0" else apply("range_y", OBSERVED)
        else:
            proof = apply("range_best", self.shown(bets(term)))
        self.because(("and", *range_of(term)), proof)

    def rule_have(self, condition: Term, steps: Steps) -> None:
        super().rule_have(condition, steps)
        self.because(condition, self.inner.pop())

    def rule_cases(self, condition: Term, then: Steps, otherwise: Steps) -> None:
        super().rule_cases(condition, then, otherwise)
        halves = (self.supposition(half, False) for half in (condition, denial(condition)))
        second, first = self.inner.pop(), self.inner.pop()
        self.because(
            self.goal, apply("@by_cases", *halves, self.formula(self.goal), self.exclusive(condition), first, second)
        )

    def rule_either(self, condition: Term, proofs: Sequence[Steps]) -> None:
        either, surely = self.reasons[condition]
        if surely != self.conditions[condition]:
            raise Unsupported("alternatives are known in two ways")
        super().rule_either(condition, proofs)
        if condition[0] == "!=":
            either = apply("ne_sides" if surely else "ne_weak_sides", either)
        rest = self.inner.pop()
        for _ in proofs[1:]:
            rest = apply("or_ind", self.inner.pop(), rest)
        self.because(self.goal, apply(rest, either))

    def rule_cite(self, id_: str, at: At) -> None:
        super().rule_cite(id_, at)
        self.instantiate(self.page.premise(id_), self.used.claims.statement(id_), dict(at))

    def rule_lemma(self, given: Sequence[Term], states: Term, steps: Steps, at: At) -> None:
        lemma = Replay(self.used, self.page).theorem(statement := Statement(tuple(given), states), steps)
        self.instance(statement, dict(at))
        self.instantiate(lemma, statement, dict(at))

    def at_values(self, theorem: Node, statement: Statement, at: Mapping[str, Term]) -> Node:
        values = [at.get(name, name) for name in variables(statement)]
        observation = [Y, OBSERVED] * has_observation(statement)
        return apply(theorem, *map(self.formula, values), *map(self.is_real, values), *observation)

    def instantiate(self, theorem: Node, statement: Statement, at: Mapping[str, Term]) -> None:
        given = [self.shown(substitute(part, at)) for part in statement.given]
        self.because(substitute(statement.states, at), apply(self.at_values(theorem, statement, at), *given))

    def rule_sum(self, condition: Term) -> None:
        super().rule_sum(condition)
        relation, a, b = condition
        sides = (self.formula(side, "y") for side in ((a, b) if relation == "==" else (b, a)))
        each = every(apply(f"{_RULE[relation]}_weak", self.shown(condition)))
        summed = ("==" if relation == "==" else ">=", ("sum", a), ("sum", b))
        self.because(summed, apply(f"@total_{_RULE[relation]} _", *sides, each), False)

    def rule_integral(self, id_: str, name: str, point: str, start: Term, end: Term, steps: Steps) -> None:
        super().rule_integral(id_, name, point, start, end, steps)
        statement = self.used.claims.statement(id_)
        whole = substitute(self.used.claims.integrated(id_, name), {"start'": start, "end'": end})
        between = [binder(self.formula(c)) for c in ((">", point, start), (">", end, point), ("!=", point, 0))]
        given = parts_of(apply(self.inner.pop(), *between), len(statement.given))
        each = apply(self.at_values(self.page.premise(id_), statement, {name: point}), *given)
        sides = substitute(statement.states, {name: point})[1:]
        (larger, first), (smaller, second) = (calculus.primitive(self, s, point, start, end, whole) for s in sides)
        ends = self.is_real(start), self.shown((">=", end, start))
        self.integrals[whole] = (">=", larger, smaller)
        proof = apply("integrate", second, first, *ends, function([*self.page.variable(point), *between], each))
        self.reasons[whole] = proof, False

    def rule_mean_value(self, term: Term, point: str, start: Term, end: Term, relation: str, steps: Steps) -> None:
        super().rule_mean_value(term, point, start, end, relation, steps)
        first, last = (substitute(term, {point: at}) for at in (start, end))
        shapes = (
            self.formula(term, point),
            self.formula(derivative(term, point), point),
            *map(self.formula, (start, end)),
        )
        premises = calculus.derives(self, term, point), *map(self.is_real, (start, first, last))
        slope = function(self.page.variable(point), self.inner.pop())
        proof = apply(
            f"@mean_value {str(relation == '>').lower()}", *shapes, *premises, self.shown((relation, end, start)), slope
        )
        self.because((relation, last, first), node("({} : {})", proof, self.formula((relation, last, first))))

    def rule_interval(self, condition: Term, name: str, cuts: Sequence[Any]) -> None:
        super().rule_interval(condition, name, cuts)
        low, high = (self.branch().written(end) for end in (cuts[0], cuts[-1]))
        plain = Printer({})(replaced(condition, name, "x"))
        lemma = self.lemma(f"forall x : R, {low.real.text} <= x <= {high.real.text} -> {plain}%X", "on_interval")
        inside = self.shown((">=", name, cuts[0])), self.shown((">=", cuts[-1], name))
        shapes = f"between (fun x : X => {plain}%X) _ _ _ _ _"
        self.because(condition, apply(shapes, low.proof, high.proof, self.is_real(name), *inside, lemma))

    def rule_tangent(self, term: Term) -> None:
        super().rule_tangent(term)
        self.because((">=", ("+", term, ("*", -1, 1)), ("ln", term)), apply("@tangent", self.formula(term)), False)

    def rule_limit(self) -> None:
        super().rule_limit()
        self.because(self.goal, node("({} : {})", limit(self, *self.goal[1:]), self.formula(self.goal)))

    def rule_ruin(self) -> None:
        super().rule_ruin()
        match self.goal:
            case (">=", _, ("f", bet)):
                self.solvent = binder(self.formula(("solvent", bet)))
                self.because(("solvent", bet), self.solvent)


def bets(best: Term) -> Term:
    """That an interval of bets lies in I_m0, with 0 inside it."""
    return ("and", (">", 0, best[1]), (">", best[2], 0), allowed(best[1]), allowed(best[2]))


def closed(page: Page, proof: Node) -> Node:
    """A proof may speak of a variable, or of an observation, that its statement lacks. Any value will do."""
    for one, real in page.variables.values():
        if one in proof.free:
            proof = apply(function([one, real], proof), node("(Val 0)"), node("eq_refl"))
    return apply(every(proof), node("0"), node("observed_0")) if Y in proof.free else proof
