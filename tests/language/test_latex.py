import cmath
import re

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import Abs, Add, Integer, Mul, Pow, Rational, evaluate, exp, log

from proofs.notation import V, a, b, lnW_oj, rho, total, y
from verify.language.latex import BREAK, Printer, abbreviations, latex
from verify.language.parse import parse
from verify.language.reader import Reader as Typed
from verify.model.symbols import Local, ville
from verify.paper import paper

PAPER = paper()


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("V/V + 1 - S", r"\frac{V_n}{V_n} + 1 - S_n"),
        ("ln(density_factor/ln(ln(prior_scale)))", r"\ln\left(\frac{4}{\ln\ln(6.6e)}\right)"),
        ("2*ln(ln(ln(envelope_scale*sqrt(1 + V))))", r"2\ln\ln\ln(14e\sqrt{1 + V_n})"),
        ("S**2/(bernstein_linear*abs(S) + 2*V)", r"\frac{S_n^2}{\frac{4}{3}|S_n| + 2V_n}"),
        ("drift_factor*abs(S)/sqrt(V)", r"\frac{20|S_n|}{3\sqrt{V_n}}"),
        ("ln(ln(prior_scale))**2", r"[\ln\ln(6.6e)]^2"),
        ("lam_star**2", r"(\lambda^*_n)^2"),
        ("exp(lnW_star)*exp(-V)", r"W^*_n e^{-V_n}"),
        ("exp(lnW_robbins)*(1 - a)", r"W_n \cdot (1 - a)"),
        ("lnW_star*V", r"(\ln W^*_n)V_n"),
        ("total(y)*V", r"\left(\sum_{i=1}^{n} (X_i - m_0)\right)V_n"),
        ("total(ln(1 - lam*y))", r"\sum_{i=1}^{n} \ln(1 - \lambda(X_i - m_0))"),
        ("integral(W(lam)*pi_oj(lam), lam, -1, 1)", r"\int_{-1}^1 W_n(\lambda)\pi^{\mathrm{OJ}}(\lambda)\,d\lambda"),
        ("1.05*n + 0.3 + 2/5", r"1.05n + 0.3 + \frac{2}{5}"),
        ("V*2.5e-30 - 1e-9**n", r"V_n \cdot 2.5 \cdot 10^{-30} - (10^{-9})^n"),
        ("0 < V <= n", r"0 < V_n \le n"),
        ("not on_boundary", r"\lambda^*_n \in I^\circ_{m_0}"),
        ("1 if V > 0 else n", r"\begin{cases}1, & \text{if } V_n > 0 \\ n, & \text{otherwise}\end{cases}"),
    ],
)
def test_formulas_look_like_the_papers(typed, expected):
    assert latex(parse(typed)) == expected


def test_a_limit_shows_its_side():
    assert latex(sympy.Limit(a, a, 0, "+")) == r"\lim_{a \downarrow 0} a"
    assert latex(sympy.Limit(a, a, sympy.oo)) == r"\lim_{a \to \infty} a"


def test_a_what_if_value_replaces_the_constant_with_its_brackets():
    assert latex(parse("prior_scale*V"), {"prior_scale": parse("6*e")}) == "6e V_n"
    assert latex(parse("prior_scale*V"), {"prior_scale": parse("6 + e")}) == "(6 + e)V_n"
    assert latex(parse("V*window_offset"), {"window_offset": parse("-1")}) == "V_n(-1)"


def test_only_inequalities_that_point_the_same_way_are_chained():
    conditions = Printer({}).conditions(
        Typed("a <= b and b < n and n > 1 and (a > 0 or b > 0)", PAPER.names, PAPER.functions).conditions()
    )
    assert [part.flat for part in conditions][:2] == [r"a \le b < n", "n > 1"]


def test_a_proofs_own_names_and_the_ville_event_are_explained():
    with evaluate(False):
        inner = Local("inner", "u", "", 1 + V)
        width = Local("rho", rho.latex, "", 1 / inner)
        found = abbreviations(width <= V + rho, ville(lnW_oj))
    assert [Printer({}).definition(name).replace(BREAK, " ") for name in found] == [
        r"\rho_n = \frac{1}{u}",
        "u = 1 + V_n",
        r"\mathcal{E}_\alpha = \{\sup_n \ln W^{\mathrm{OJ}}_n \le \ln(1/\alpha)\}",
    ]


VALUES = {"a": 0.7, "b": 1.9, "X_i": 0.85, "m_0": 0.3, "e": cmath.e}


class Reader:
    """Reads LaTeX as a person would: a bare ln takes the whole product after it."""

    def __init__(self, formula):
        formula = re.sub(r"\\(left|right|biggl|biggr)", "", formula).replace(r"\cdot", "*")
        self.tokens = [*re.findall(r"\\[a-z]+?(?<=ln)|\\frac|\\sqrt|[Xm]_.|(?<=\^)\d|[\d.]+|\S", formula), ""]

    def take(self, *wanted):
        return self.tokens[0] in wanted and self.tokens.pop(0)

    def sum(self):
        value = -self.product() if self.take("-") else self.product()
        while sign := self.take("+", "-"):
            value += self.product() * (1 if sign == "+" else -1)
        return value

    def product(self):
        value = self.power()
        while self.tokens[0] not in ("", "+", "-", ")", "]", "}"):
            value = value / self.power() if self.take("/") else (self.take("*"), value * self.power())[1]
        return value

    def power(self):
        value = self.atom()
        return value ** self.atom() if self.take("^") else value

    def atom(self):
        token = self.tokens.pop(0)
        if token in "([{":
            value = self.sum()
            assert self.take(")]}"["([{".index(token)])
            return value
        if token == r"\ln":
            return positive_log(self.power() if self.tokens[0] in ("(", r"\ln") else self.product())
        if token == r"\frac":
            return self.atom() / self.atom()
        return self.atom() ** 0.5 if token == r"\sqrt" else VALUES.get(token) or float(token)


def positive_log(value):
    assume(isinstance(value, float) and value > 1e-6)
    return cmath.log(value).real


def value_of(node):
    if node.is_Rational:
        return node.p / node.q
    if not node.args:
        return VALUES["X_i"] - VALUES["m_0"] if node == y else VALUES[node.name]
    first, *rest = map(value_of, node.args)
    operations = {
        Add: lambda: first + sum(rest),
        Mul: lambda: first * rest[0],
        Pow: lambda: first ** rest[0],
        exp: lambda: cmath.e**first,
        log: lambda: positive_log(first),
    }
    value = operations[node.func]()
    assume(isinstance(value, float) and 1e-6 < abs(value) < 1e6)
    return value


def grown(parts):
    def built(function, *args):
        return st.builds(lambda *values: function(*values, evaluate=False), *args)

    reciprocals = built(Pow, parts, st.just(Integer(-1)))
    exponents = st.sampled_from([Integer(2), Integer(12), Integer(-2), Rational(1, 2), Rational(3, 2), a])
    return st.one_of(
        built(Add, parts, parts),
        built(Mul, parts, parts),
        built(Mul, st.just(Integer(-1)), parts),
        built(Mul, parts, reciprocals),
        reciprocals,
        built(Pow, parts, exponents),
        built(exp, parts),
        built(log, parts),
    )


LEAVES = [a, b, y, *map(Rational, ["1", "2", "-1", "-3", "1/4", "20/3", "-4/3", "33/5"])]


@settings(max_examples=600)
@given(st.recursive(st.sampled_from(LEAVES), grown, max_leaves=8))
def test_a_formula_read_back_has_the_value_of_its_tree(tree):
    try:
        expected = value_of(tree)
    except OverflowError, ZeroDivisionError:
        assume(False)
    reader = Reader(latex(tree))
    assert reader.sum() == pytest.approx(expected, rel=1e-6)
    assert reader.tokens == [""]


def test_a_long_formula_breaks_only_outside_its_groups():
    terms = " + ".join(["ln(2*alpha_n + 5/beta_l)", "sqrt(1 + V)", "(1 + n)/(2 + n)"] * 2)
    with evaluate(False):
        pieces = Printer({}).tex(Abs(V - 1) <= 2 * parse(terms)).text.split(BREAK)
    assert len(pieces) == 7
    for piece in pieces:
        assert piece.count("{") == piece.count("}")
        assert piece.count(r"\left") == piece.count(r"\right")


def test_a_sum_may_break_before_a_wide_fraction():
    with evaluate(False):
        narrow, wide = total(y**2), total(y**2 / ((1 - a * y) ** 2 + (1 - b * y) ** 2 + (1 - rho * y) ** 2))
    assert BREAK not in Printer({}).tex(narrow).text
    assert Printer({}).tex(wide).text.startswith(rf"\sum_{{i=1}}^{{n}}{BREAK}\frac")
