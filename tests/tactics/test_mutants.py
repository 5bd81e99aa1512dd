"""No false mutant of the paper's claims is ever closed. `python tests/prover/test_mutants.py` tries them all."""

import random
from collections import Counter
from dataclasses import replace

import pytest
from sympy import Add, And, E, Eq, Ge, Gt, Le, Limit, Lt, Ne, Or, Piecewise, Rational, evaluate, oo

from proofs.constants import CONSTANTS
from proofs.notation import FUNCTIONS, alpha_n, beta_n
from verify.audit.judge import judge
from verify.kernel.closure import Closure
from verify.language.unfold import MEASURED, Problem, free_names, unfold
from verify.model.symbols import build, substitute
from verify.paper import paper
from verify.tactics.attempt import attempt
from verify.tactics.citations import library

PAPER = paper()

LINKS = [
    claim
    for claim in PAPER.claims.values()
    if claim.by is not None and not (claim.exists or claim.on or claim.states.has(Limit))
]
REVERSED = {Le: Ge, Ge: Le, Lt: Gt, Gt: Lt, Eq: Ne, Ne: Eq}
STRICT = {Le: Lt, Ge: Gt, Eq: Gt}
WEAK = {Lt: Le, Gt: Ge}


def stronger(states):
    if isinstance(states, And | Or):
        for k, part in enumerate(states.args):
            for kind, new in stronger(part):
                yield kind, build(type(states), *states.args[:k], new, *states.args[k + 1 :])
    elif type(states) in REVERSED and not states.has(-oo):
        kind, (left, right) = type(states), states.args
        yield "reversed", REVERSED[kind](left, right)
        if kind in STRICT:
            yield "strict", STRICT[kind](left, right)
        yield "tightened", kind(left, Add(right, Rational(-1 if kind in (Le, Lt) else 1, 100)))


def one_case_less(states):
    """Without one alternative of an `or`, or with one value of a definition by cases standing for both."""
    whole = unfold(states, CONSTANTS, keep={*MEASURED, "Mass", *FUNCTIONS}) if states.has(alpha_n, beta_n) else states
    for node in sorted(whole.atoms(Or), key=str):
        for part in node.args:
            yield substitute(whole, {node: build(Or, *(other for other in node.args if other != part))})
    for node in sorted(whole.atoms(Piecewise), key=str):
        yield from (substitute(whole, {node: option.args[0]}) for option in node.args)


def mutants(claim):
    """(kind, claim, settings). Each keeps the original's proof."""
    with evaluate(False):
        found = [(kind, replace(claim, states=states), {}) for kind, states in stronger(claim.states)]
        given = claim.hypothesis
        for k, part in enumerate(given):
            rest = (*given[:k], *given[k + 1 :])
            found.append(("hypothesis dropped", replace(claim, given=rest, added=()), {}))
            if type(part) in WEAK and not part.has(-oo):
                weak = WEAK[type(part)](*part.args)
                found.append(("hypothesis weakened", replace(claim, given=(*rest, weak), added=()), {}))
        found += [("case dropped", replace(claim, states=states), {}) for states in one_case_less(claim.states)]
    names = set().union(*(free_names(unfold(part, CONSTANTS)) for part in (claim.states, *given)))
    for name, constant in CONSTANTS.items():
        if constant in names:
            with evaluate(True):
                found.append(("constant", claim, {name: (constant.definition + 3 * constant.limit).doit() / 4}))
    return found


def is_proved(claim, settings):
    """Another value of a constant can make a cited claim false, so then the citations are checked as well."""
    if attempt(claim, settings, library(paper())).gap:
        return False
    known = library(PAPER)
    return not (
        settings
        and Closure(known.rules, lambda id_: attempt(known.claims[id_], settings, library(paper()))).proof(claim.id).gap
    )


def is_false(claim, settings):
    return judge(Problem.of(claim, settings), 0, "quick").verdict in ("violated", "undefined")


def test_no_false_mutant_in_a_seeded_sample_is_proved():
    rng, false = random.Random(0), Counter()
    everything = [mutant for claim in LINKS for mutant in mutants(claim)]
    for kind in sorted({kind for kind, _, _ in everything}):
        for _, claim, settings in rng.sample([mutant for mutant in everything if mutant[0] == kind], 12):
            if is_false(claim, settings):
                false[kind] += 1
                assert not is_proved(claim, settings), (kind, claim, settings)
    assert len(false) == 7
    assert false.total() >= 35


@pytest.mark.parametrize(("digits", "closed"), [("6.59711015447", True), ("6.59711015445", False), ("6", False)])
def test_the_prior_scale_is_proved_up_to_its_sharp_value_and_no_further(digits, closed):
    for id_ in ("robbins-prior/scale", "robbins-prior/radial-positive"):
        assert is_proved(PAPER.claims[id_], {"prior_scale": Rational(digits) * E}) == closed


if __name__ == "__main__":
    counts = Counter()
    for link in LINKS:
        for kind, mutant, values in mutants(link):
            if not is_false(mutant, values):
                counts[kind, "not refuted"] += 1
            elif is_proved(mutant, values):
                counts[kind, "FALSE AND PROVED", mutant.id] += 1
            else:
                counts[kind, "false and open"] += 1
    for key, count in sorted(counts.items()):
        print(*key, count, sep="\t")
