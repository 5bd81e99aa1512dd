"""Each way in which the checker could be led to a false proof, beside a true claim that it does prove that way."""

from contextlib import suppress
from dataclasses import replace
from operator import add, mul, sub, truediv

import pytest
from gmpy2 import mpq
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import Abs, And, E, Eq, Integer, Integral, Le, Limit, Ne, Not, Or, Rational, evaluate, log, oo, sqrt

from proofs.notation import S, V, W, a, alpha, b, df, f, hi, lam, lnW_oj, lo, m0, n, p, pi_oj, pi_uniform, total, x, y
from proofs.priors import OJ, UNIFORM
from verify.audit.asymptotic import _limit
from verify.errors import InputError
from verify.language.parse import parse
from verify.language.reader import Reader
from verify.model.claim import Claim, Play
from verify.model.reasons import Antiderivative, Cases, Cite, Integrated, Opaque, Slope, Summed
from verify.model.symbols import Local, build, ville
from verify.paper import paper
from verify.tactics import algebra, links
from verify.tactics.attempt import attempt
from verify.tactics.citations import Library, library
from verify.tactics.rows import Fact

PAPER = paper()


def conditions(source):
    return Reader(source, PAPER.names, PAPER.functions).conditions()


def closes(states, given=(), by=(), lemma=None, settings=None, **rest):
    """`lemma` is a (statement, hypothesis) pair that may be cited. It must itself be closed."""
    cited = [Claim("user/lemma", "", *lemma, by=())] if lemma else []
    assert not any(attempt(claim, {}, library(paper())).gap for claim in cited)
    return not attempt(
        Claim("user/goal", "", states, given, by=by, **rest), settings or {}, Library(cited), search=False
    ).gap


@pytest.mark.parametrize(
    ("states", "enough", "too_little"),
    [
        ("x/x == 1", "x > 0", "x >= 0"),
        ("x/x == 1", "x != 0", "x <= 1"),
        ("0*log(x) == 0", "x > 0", "x >= 0"),
        ("sqrt(x)**2 == x", "x >= 0", "x >= -1"),
        ("sqrt(x**2) == x", "x >= 0", "x <= 0"),
        ("sqrt(a*b) == sqrt(a)*sqrt(b)", "a >= 0 and b >= 0", "a < 0 and b < 0"),
        ("log(a*b) == log(a) + log(b)", "a > 0 and b > 0", "a < 0 and b < 0"),
        ("exp(log(x)) == x", "x > 0", "x < 0"),
        ("(x**3)**(1/3) > 0", "x > 0", "x >= 0"),
        ("0**x == 0", "x > 0", "x >= 0"),
        ("(1/x)**0 == 1", "x > 0", "x >= 0"),
        ("1/x <= 0 or 1/x > 0", "x > 0", "x >= 0"),
        ("(1 if 1/x > 0 else 2) >= 1", "x > 0", "x >= 0"),
        ("x**2 > 0", "x < 0", "x <= 0"),
        ("abs(a - b) + a**2 > 0", "a < b", "a <= b"),
        ("min(a, b) > 0", "a > 0 and b > 0", "a > 0 and b >= 0"),
        ("a/x <= b/x", "a <= b and x > 0", "a <= b and x != 0"),
        ("V/V == 1", "V > 0", "n >= 1"),
        ("total(y**2 + 1) > V", "n >= 1", "n >= 0"),
        ("f(lam) <= f(lam)", "0 <= lam and lam <= 1", "0 <= lam"),
        ("log(x) < 1", "0 < x and x < 2.718281828", "0 < x and x < 2.718281829"),
        ("log(1022117*x) == log(1022117) + log(x)", "x > 0", "x > -1"),
        ("integral(W(lam)*pi_oj(lam), lam, a, b) > 0", "0 <= a < b <= 1", "0 <= a <= b <= 1"),
        ("integral(W(lam)*pi_oj(lam), lam, a, b) > 0", "0 <= a < b <= 1", "0 <= a < b <= 2"),
        ("integral(W(lam)*pi_oj(lam), lam, a, a) == 0", "0 <= a <= 1", "0 <= a"),
    ],
)
def test_a_hypothesis_that_is_just_too_weak_leaves_the_link_open(states, enough, too_little):
    assert closes(parse(states), conditions(enough))
    assert not closes(parse(states), conditions(too_little))


@pytest.fixture(autouse=True)
def as_written():
    with evaluate(False):
        yield


def test_one_observation_says_nothing_of_the_others():
    assert closes(f(1) > -oo)
    assert not closes(f(-5) > -oo, [y > 0])
    assert not closes(S >= 0, [y > 0])
    assert not closes(S >= 0, [Eq(x, y), x > 0])
    assert not closes(S * y >= 0, by=[Cases(y > 0)])
    assert not closes(S >= 0, [y > 0], by=[Summed("lemma")], lemma=(y >= 0, [y > 0]))


def test_one_true_alternative_is_enough_but_one_without_a_value_is_not():
    assert closes(build(Or, f(5) > -oo, m0 > 0))
    assert not closes(build(Or, f(5) > -oo, f(5) <= 0))


def test_a_variable_that_stands_for_an_observation_is_not_captured_by_a_sum():
    lemma = (Eq(total(x * y), x * S), [])
    assert closes(Eq(total(2 * y), 2 * S), by=[Cite("lemma", {x: 2})], lemma=lemma)
    assert not closes(Eq(V, y * S), by=[Cite("lemma", {x: y})], lemma=lemma)
    assert not closes(x <= 1, by=[Cite("lemma", {y: x})], lemma=(y <= 1, []))
    assert not closes(x <= 1, by=[Cite("lemma", {m0: x})], lemma=(m0 <= 1, []))


def test_summing_keeps_the_direction_and_loses_strictness():
    assert closes(S <= n, by=[Summed("lemma")], lemma=(y < 1, []))
    assert not closes(S < n, [n >= 0], by=[Summed("lemma")], lemma=(y < 1, [n >= 0]))  # the empty path
    assert not closes(S >= 2 * n, by=[Summed("lemma")], lemma=(Ne(y, 2), []))
    assert not closes(S >= 2 * n, by=[Summed("lemma")], lemma=(build(And, y < 2, y > -2), []))


def test_a_case_without_a_real_value_is_not_assumed():
    assert closes(Abs(x) >= x, by=[Cases(log(x) > 0)])
    assert not closes(x > 0, by=[Cases(log(x) > 0)])
    assert not closes(x > 0, by=[Cases(Eq(a, log(x)))])


def test_reasons_for_one_case_do_not_serve_in_the_other():
    tangent = log(x) <= x - 1
    assert closes(tangent, [x > 0], by=[Cases(x > 2, [Slope(x, 1)], [Slope(x, 1)])])
    assert not closes(tangent, [x > 0], by=[Cases(x > 2, [Slope(x, 1)])])
    assert not closes(tangent, [x > 0], by=[Cases(x > 2, [], [Slope(x, 1)])])


def test_a_slope_needs_a_smooth_function_on_the_whole_way():
    assert not closes(1 / x <= -1, [x > 0], by=[Slope(x, -1)])  # a pole between
    assert not closes(sqrt(x**2) / x <= -1, [x > 0], by=[Slope(x, -1)])  # a jump, with derivative 0
    assert not closes(parse("(1 if x > 0 else 0) <= 0"), by=[Slope(x, 0)])
    assert not closes(Integer(0) ** x >= 1, [x > 0], by=[Slope(x, 0)])
    assert not closes(log(x) < x - 1, [x > 0], by=[Slope(x, 1)])
    assert not closes(Eq(log(x), x - 1), [x > 0], by=[Slope(x, 1)])
    assert not closes(build(And, x > 0, x > 1), by=[Slope(x, 1)])


def test_a_slope_from_an_observation_does_not_put_its_sign_into_a_sum():
    # Between x and y one has y > 0, so total(y**3) would seem to be at least 0.
    assert not closes(x * total(y**3) >= y * total(y**3), [x > 1], by=[Slope(x, y)])


def test_integrating_needs_ends_in_order_and_a_free_variable():
    area, by = Integral(2**x, (x, a, b)), [Integrated("lemma", over=(x, a, b))]
    lemma = (Integer(2) ** x >= 0, [x > 0])
    assert closes(area >= 0, [a >= 0, a <= b], by, lemma)
    assert not closes(area >= 0, [b >= 0, b <= a], by, lemma)
    assert not closes(area >= 0, [a <= b], by, lemma)
    assert not closes(area >= 0, [a <= b, x > 0], by, lemma)


def test_only_a_real_variable_can_be_integrated_over():
    """What is known of an observation, or of m0, would be taken for true all along the interval."""
    for name in (y, m0):
        assert not closes(x > 0, by=[Integrated("lemma", over=(name, 2, 3))], lemma=(Le(1, 0), [name > 1]))


@pytest.mark.parametrize(
    "integrand", ["x**(-2*n)", "x**(0*n - 2)", "2**(x + (1 if x > 0 else 0))", "W(x + sqrt(x**2)/x)"]
)
def test_an_integral_with_a_pole_or_a_jump_has_no_closed_form(integrand):
    assert not any(closes(parse(f"integral({integrand}, x, -1/4, 1/4) {sign} 0")) for sign in ("<", ">="))


def test_a_prior_has_a_mass_only_on_its_support_and_with_its_own_antiderivative():
    whole = Integral(pi_uniform(lam), (lam, lo, hi))
    assert closes(Eq(whole, 1), by=[Antiderivative(UNIFORM)])
    assert not closes(Eq(whole, 1))
    assert not closes(Integral(pi_uniform(lam), (lam, lo, 2 * hi)) > 1, by=[Antiderivative(UNIFORM)])
    mass = Integral(pi_oj(lam), (lam, -1, 1))
    assert closes(Eq(mass, 1), by=[Antiderivative(OJ)])
    assert not closes(Eq(mass, 2), by=[Antiderivative(replace(OJ, density=2 * OJ.density))])


def test_a_scale_that_gives_no_density_gives_no_integral():
    positive = Integral(W(lam) * pi_oj(lam), (lam, -1, 1)) > 0
    assert closes(positive, settings={"prior_scale": Integer(3)})
    assert not closes(positive, settings={"prior_scale": Integer(2)})
    assert not closes(positive, settings={"prior_scale": E})


def test_a_ville_event_can_only_be_assumed():
    below = lnW_oj <= log(1 / alpha)
    assert closes(below, [ville(lnW_oj)])
    assert not closes(ville(lnW_oj), [below])
    assert not closes(Not(below), [Not(ville(lnW_oj))])


def test_a_folded_name_hides_no_variable_and_no_undefined_value():
    width, hidden = Local("w", "w", "", 1 / V), Local("w", "w", "", x**2)
    assert closes(width > 0, [V > 0], by=[Opaque(width)])
    assert not closes(Eq(width, width), by=[Opaque(width)])
    # Citing this at x = 0 would leave the x in `hidden` as it was.
    for lemma in (hidden <= x**2, Eq(hidden, x**2)):
        assert not closes(hidden <= 0, by=[Opaque(width), Cite("lemma", {x: 0})], lemma=(lemma, []))


def test_a_logarithm_to_another_base_is_not_the_natural_one():
    assert not closes(Eq(log(x, 2), log(x)), [x > 0])


def test_a_high_power_is_left_open():
    assert not closes((x**32) ** 32 > x, [x > 0])


def test_what_no_path_decides_is_never_closed():
    assert closes(x >= x)
    assert not closes(x >= x, on=Play("game", "oj"))
    assert not closes(x >= x, exists=(x,))
    assert not closes(x >= x, by=None)


def test_a_limit_must_be_real_and_hold_for_every_parameter():
    def tends(expr, value, point=oo):
        return closes(Eq(Limit(expr, x, point), value), [p > 0])

    assert tends((p * x + 1) / (p * x + 2), 1)
    assert not tends((p * x + 1) / (p * x + 2), Rational(1, 2))
    assert not tends(((p - 1) ** 2 * x + 1) / ((p - 1) ** 2 * x + 2), 1)  # it is 1/2 at p = 1
    assert not tends((log(p) * x + 1) / (log(p) * x + 2), 1)
    assert not tends((p - 1) ** 2 * x, oo)
    assert not tends(log(-p) / x, 0)
    assert not tends(log(log(p)) / x, 0)
    assert not tends(log(log(1 / x)) / x, 0)
    assert not tends(f(9) / x, 0)
    assert not tends(Abs(x) / x, 1, -oo)
    assert tends(a / x, 0)
    assert not tends(log(1 + 1 / x) * x, 0)  # it is 1, though the logarithm's leading coefficient is 0
    assert not tends(sqrt(x**2 + x) - x, 0)  # it is 1/2
    assert not tends(sqrt(x**2 + x) - x, oo)
    assert not tends(sqrt(log(1 - 1 / x)), 0)
    assert not tends(1 / (x - x), 0)
    assert not tends(p * x - x, oo)
    assert tends((1 + p) * log(log(x)) - log(log(x**2)), oo)
    assert tends(log(1 / log(x)), -oo)
    tiny = E * Rational(1, 10**20)
    assert tends((log(1 + tiny) - tiny / 2) * x, oo)  # SymPy finds -oo
    assert not tends((log(1 + tiny) - tiny / 2) * x, -oo)
    assert not tends(sqrt(tiny / 2 - log(1 + tiny)) / x, 0)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data())
def test_a_closed_limit_is_the_one_that_sympy_finds(data):
    def grown(parts):
        pairs = st.tuples(st.sampled_from([add, sub, mul, truediv]), parts, parts)
        return pairs.map(lambda row: row[0](*row[1:])) | parts.map(log) | parts.map(sqrt)

    expr = data.draw(st.recursive(st.sampled_from([x, x + 1, log(x), Integer(2)]), grown, max_leaves=4))
    closed = [value for value in (-oo, -1, 0, Rational(1, 2), 1, 2, oo) if closes(Eq(Limit(expr, x, oo), value))]
    assume(closed)
    assert closed == [_limit(expr, x, oo, "-")]


@pytest.mark.parametrize("fault", ["an invented fact", "a negative weight", "nothing strict"])
def test_a_wrong_certificate_from_the_search_is_refused(monkeypatch, fault):
    def combination(denials, known, extra, sign_of, hard):
        if not denials:
            return None
        denial = (0, (denials[0],))
        return {
            "an invented fact": {denial: mpq(1), (0, (Fact(-denials[0].poly, ">"),)): mpq(1)},
            "a negative weight": {denial: mpq(1), (0, (denials[0],) * 2): mpq(-1)},
            "nothing strict": {},
        }[fault]

    monkeypatch.setattr(algebra, "combination", combination)
    monkeypatch.setattr(links, "_opened", links._opened.__wrapped__)  # or later tests would inherit the faulty steps
    assert not closes(x >= 1, [x > 0])
    assert not closes(x - x**2 >= 0, [x > 0])


def test_a_derivative_takes_no_sign_on_sympys_word():
    assert not closes(parse("x*max(ln(1 + 1/10**12) - 1/10**13, 0) <= 0"), [x > 0], by=[Slope(x, 0)])
    assert closes(parse("x*max(ln(1 + 1/10**12) - 1/10**13, 0) >= 0"), [x > 0], by=[Slope(x, 0)])


def test_a_name_hides_no_bound_variable_from_a_guard():
    w, step, event = Local("w", "w", "", x), Local("w", "w", "", y), Local("w", "w", "", ville(lnW_oj))
    with suppress(InputError):
        assert not closes(Integral(w, (x, 0, 1)) > 5, [x > 5])
    assert not closes(Eq(df(step), -total(y / (1 - y * y))))
    assert not closes(event, [lnW_oj <= log(1 / alpha)])


@pytest.mark.parametrize("name", ["between", "t", "tt", "ttt"])
def test_the_point_between_is_no_name_of_the_claim(name):
    shared = Local(name, r"\tau")
    assert not closes(x <= 0, [x > 0, shared > x], by=[Slope(x, 0)])


def test_the_checker_shares_the_searchs_domain():
    assert closes(n >= 1)
    assert closes(n >= 1, [n <= 5])
    assert not closes(n >= 1, [n >= 0])
    assert not closes(n >= 1, [n >= 0], by=["lemma"], lemma=(n >= 1, []))


def test_a_gaussian_integral_is_bounded_by_the_rule_and_by_nothing_less():
    def is_proved(text):
        claim = Claim("user/goal", "", parse(text), by=[Cite("rule/gaussian", {a: -b, b: b})])
        return not attempt(claim, {}, library(PAPER)).gap

    assert is_proved("integral(exp(-x**2), x, -b, b) <= 1.7725")
    assert not is_proved("integral(exp(-x**2), x, -b, b) <= 1.7724")
    assert not is_proved("integral(exp(-x**2), x, -2*b, b) <= integral(exp(-x**2), x, -b, b)")
