"""One lemma for each link: its statement, from the statements that its certificate cites."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from sympy import evaluate

from verify.calculus.precision import arb_precision
from verify.errors import InputError
from verify.kernel.closure import Attempt
from verify.kernel.proof import BITS, Steps, Used, about_prior
from verify.kernel.terms import Open, Statement, Term, is_read, names
from verify.language.statements import term_of
from verify.language.unfold import Settings
from verify.model.symbols import Constant, Variable
from verify.model.theory import Theory
from verify.rocq import calculus
from verify.rocq.formulas import PRELUDE, Printer, Unsupported, prelude, variables
from verify.rocq.nodes import Node, apply, binder, function, node, printed
from verify.rocq.page import Page
from verify.rocq.rules import Replay, bets, closed
from verify.tactics.attempt import link_of, statements
from verify.tactics.citations import library
from verify.tactics.context import by_algebra, prior_step
from verify.tactics.subterms import with_head

_ARGUMENT = Variable("arg", "")
UNPROVED = "it is not proved"
Key = Any  # a claim's id; a prior; or a Statement, which algebra alone proves


@dataclass
class Lemma:
    """`proof` is a term in which @k@ stands for the statement of the k-th premise."""

    key: Key
    premises: list[Key] = field(default_factory=list)
    proof: str = ""
    facts: dict[tuple[str, str], str] = field(default_factory=dict)
    gap: str = ""  # why it has no proof


@dataclass(frozen=True)
class Exporter:
    theory: Theory
    settings: Settings

    @cached_property
    def printer(self) -> Printer:
        found: dict[str, Term] = {}
        with evaluate(False):
            for name, symbol in self.theory.names.items():
                with suppress(InputError):
                    if not isinstance(symbol, Constant | Variable):
                        found[name] = term_of(symbol, self.settings)
            for name, call in self.theory.functions.items():
                with suppress(InputError, TypeError):
                    if name not in ("f", "total") and _ARGUMENT.name in names(
                        term := term_of(call(_ARGUMENT), self.settings)
                    ):
                        found[name] = term
        plain = (name for name, term in found.items() if isinstance(term, tuple) and is_read(term))
        return Printer({name: found[name] for name in plain if "y" not in names(found[name])})

    def statement(self, key: Key) -> Statement:
        return key if isinstance(key, Statement) else statements(library(self.theory), self.settings).statement(key)

    def states(self, key: Key) -> str:
        if isinstance(key, str | Statement):
            return self.printer.statement(self.statement(key))
        shapes = (f"(fun lam => {self.printer(term, 100)})" for term in key[3:])
        return " ".join(["prior", *map(self.printer, key[1:3]), *shapes])

    def lemma(self, key: Key) -> Lemma:
        known = library(self.theory)
        link = link_of(key, self.settings, known) if key in known.claims.keys() - known.rules.keys() else Attempt(None)
        if link.gap:
            return Lemma(key, gap=UNPROVED)
        with arb_precision(BITS), evaluate(False):
            found = self._lemma(key)
        return replace(found, premises=list(link.cited)) if found.gap else found

    def _lemma(self, key: Key) -> Lemma:
        premises: dict[Key, Node] = {}

        def premise(other: Key) -> Node:
            return premises.setdefault(other, binder(node(f"@{len(premises)}@")))

        page, known = Page(self.printer, premise), library(self.theory)
        replay = Replay(Used(statements(known, self.settings)), page)
        try:
            if isinstance(key, Statement):
                proof = replay.theorem(key, self._steps(key))
            elif not isinstance(key, str):
                proof = self._prior(key, replay)
            elif key in known.rules:
                proof = self._rule(key, page)
            else:
                proof = replay.theorem(self.statement(key), link_of(key, self.settings, known).steps)
            text = printed(function(list(premises.values()), closed(page, proof)))
            self.states(key)
        except Open as error:
            return Lemma(key, gap=str(error.args[0]) if isinstance(error, Unsupported) else "a step has no proof")
        return Lemma(key, list(premises), text, page.lemmas)

    def _steps(self, statement: Statement) -> Steps:
        priors = [part[1] for part in with_head(statement.states, "mass")]
        return by_algebra(
            statement, *(step for p in priors for step in (("prior", *prior_step(p)), ("antiderivative", p)))
        )

    def _prior(self, prior: Term, replay: Replay) -> Node:
        if prior[4] == 0:
            raise Unsupported("a prior has no known antiderivative, so its mixture is not shown to exist")
        _, sides, proofs = prior_step(prior)
        facts = map(replay.theorem, about_prior(prior, sides), proofs, strict=True)
        shapes = *map(replay.formula, prior[1:3]), *(replay.formula(term, "lam") for term in prior[3:])
        slopes = (calculus.derives(replay, side, "lam") for side in sides)
        return apply("@prior_intro _", *shapes, *[node("_")] * 4, *slopes, *facts)

    def _rule(self, id_: str, page: Page) -> Node:
        """The prelude proves each rule for any interval of bets and any prior."""
        states, premise = self.statement(id_).states, page.premise
        whole = ("and", states, *self.statement(id_).given)
        rule = next(
            name
            for name in re.findall(r"Lemma (rule_\w+)", "".join(map(prelude, PRELUDE)))
            if re.sub(r"\W", "_", id_).startswith(name)
        )
        facts = [premise(Statement((), bets(best))) for best in with_head(whole, "best")]
        for prior in dict.fromkeys(part[1] for part in with_head(whole, "mixed")):
            sign = (">", prior[3], 0) if states[0] == "==" else (">", prior[2], prior[1])
            facts += [apply("mixture_weight", premise(prior)), premise(Statement((), sign))]
        pairs = [page.variable(name) for name in variables(self.statement(id_))]
        reals = [real for _, real in pairs]
        return function([*(one for one, _ in pairs), *reals], apply(rule, *facts, *reals))
