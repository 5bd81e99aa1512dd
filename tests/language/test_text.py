from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

from proofs.constants import prior_scale
from proofs.notation import S, V, t
from verify.decide import Case, decide
from verify.language.own import own_claim
from verify.language.parse import parse
from verify.language.text import hypothesis_text, text
from verify.language.unfold import Problem
from verify.model.symbols import Local
from verify.paper import paper
from verify.wealth.path import Path

PAPER = paper()

PATH_CLAIMS = [claim for claim in PAPER.claims.values() if not claim.on and not claim.states.has(sympy.Limit)]


@pytest.mark.parametrize(
    "source",
    [
        "S - (V + n)/(2*V)",
        "-S**2 + (-S)**2 + (S**2)**3 + 2**(-n)",
        "1/(1/V) + 20/3*S + 6.6*e - 13.2*e + 1/2 - 1e-9 + 1e30",
        "V > 0 and sqrt(2*V) <= abs(S) <= beta_l*V/5",
        "not (on_boundary or V > 1) and (S > 0 or n == 1)",
        "(1 if V > 0 else 2 if S > 0 else 3) + min(S, -inf)",
        "integral(integral(W(a), a, 0, b), b, 0, 1) + integral(2*(1 if V > 0 else 3), a, 0, 1)",
        "integral(W(lam)*pi_oj(lam), lam, 0, 1) <= total(y**2)",
    ],
)
def test_tidy_text_comes_back_as_typed(source):
    assert text(parse(source)) == source


def test_abbreviations_are_written_out_and_constants_are_not():
    with sympy.evaluate(False):
        gap = Local("gap", "g", definition=V - S)
        assert text(2 * gap - gap / prior_scale) == "2*(V - S) - (V - S)/prior_scale"
        assert text(sympy.Limit(1 / t, t, sympy.oo)) == "limit(1/t, t, inf)"


formulas = st.recursive(
    st.sampled_from(["S", "V", "0", "1", "2", "10", "0.5", "0.1", "1e6"]),
    lambda inner: (
        st.builds("({}){}({})".format, inner, st.sampled_from("+-*/"), inner)
        | st.builds("-({})".format, inner)
        | st.builds("({})**{}".format, inner, st.sampled_from(["2", "-1", "-2"]))
    ),
    max_leaves=8,
)


@settings(max_examples=300)
@given(formulas)
def test_printing_keeps_the_value(source):
    def value(formula):
        def walk(node):
            if node.is_Pow:
                return walk(node.base) ** int(node.exp)
            if node.args:
                return (sum if node.is_Add else sympy.prod)(map(walk, node.args))
            return Fraction(str({S: Rational(-3, 7), V: Rational(11, 5)}.get(node, node)))

        try:
            return walk(parse(formula))
        except ZeroDivisionError:
            return None

    printed = text(parse(source))
    assert text(parse(printed)) == printed
    assert value(printed) == value(source)


@pytest.mark.parametrize("result", PAPER.results)
def test_the_papers_claims_round_trip(result):
    path = Path.of("2/5", {"1": 5, "1/10": 6})
    for claim in (claim for claim in PATH_CLAIMS if claim.result == result):
        states, hypothesis = text(claim.states), hypothesis_text(claim.hypothesis)
        again = own_claim(states, hypothesis)
        assert (text(again.states), hypothesis_text(again.hypothesis)) == (states, hypothesis)

        # Without the hypothesis, so that both sides are evaluated.
        problems = [Problem.of(type(claim)("bare", "", each.states), {}) for each in (claim, again)]
        case = Case(path, {variable.name: Fraction(3, 5) for variable in problems[0].variables})
        first, second = (decide(problem, case) for problem in problems)
        assert first.status == second.status, claim.id
        if first.slack is not None:
            assert float(first.slack) == pytest.approx(float(second.slack), rel=1e-12, abs=1e-25), claim.id
