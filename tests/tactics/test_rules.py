"""Each trusted rule against numbers: sums, integrals and derivatives taken by plain mpmath, or the search."""

from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import And, Eq, Ge, Gt, Integer, Integral, Le, Lt, Ne, Not, Or, Rational, evaluate, log, oo

from proofs.notation import S, V, W, a, f, lam, m0, n, pi_oj, pi_robbins, pi_uniform, total, x, y
from proofs.shorthand import FULL, RESTRICTED
from verify.audit.judge import judge
from verify.decide import Case, decide
from verify.language.conditions import positively
from verify.language.unfold import Problem, unfold
from verify.model.claim import Claim
from verify.model.reasons import Antiderivative, Integrated, Slope, Summed
from verify.model.rules import RULES
from verify.model.symbols import build, substitute
from verify.paper import paper
from verify.tactics.attempt import attempt
from verify.tactics.citations import Library
from verify.wealth.path import Path

MP = mpmath.mp
SCHEMATA = {claim.id: claim for claim in paper().rules}
means = st.fractions(Fraction(1, 20), Fraction(19, 20), max_denominator=20)
shares = st.fractions(0, 1, max_denominator=12)
observations = st.lists(shares, min_size=1, max_size=6)
small = st.fractions(-3, 3, max_denominator=6)
TESTED = set()


def rule(name):
    TESTED.add(name)
    return lambda test: test


def closes(states, hypothesis=(), by=(), cited=()):
    return not attempt(Claim("user/goal", "", states, hypothesis, by=by), {}, Library(cited)).gap


def lambdify(names, expr, module):
    """SymPy's printers take a class called Variable for one of their own."""
    plain = {name: sympy.Symbol(name.name) for name in expr.free_symbols | set(sympy.flatten([names]))}
    return sympy.lambdify([plain[name] for name in sympy.flatten([names])], substitute(expr, plain), module)


def real(number):
    return MP.mpf(number.numerator) / number.denominator


def path_of(mean, xs):
    return Path.of(mean, [(value, 1) for value in xs])


def wealth(bet, mean, xs):
    return MP.fprod(1 - bet * real(value - mean) for value in xs)


def status(states, case):
    return decide(Problem.of(Claim("rule", "", states), {}), case).status


def agrees(expr, number, case, digits=9):
    """Whether `decide`, which unfolds integrals as the checker does, puts the expression beside the number."""
    with evaluate(False):
        close = abs(expr - Rational(str(number))) <= Rational(1, 10**digits) * (1 + Rational(str(abs(number))))
    return status(close, case) == "holds"


@rule("concavity")
@pytest.mark.parametrize("id_", [id_ for id_, claim in SCHEMATA.items() if claim.title not in ("integral", "gaussian")])
def test_the_search_finds_nothing_against_a_rule_that_is_a_claim(id_):
    claim = SCHEMATA[id_]
    outcome = judge(Problem.of(claim, {}), 0, "quick")
    assert (outcome.verdict, claim.title in RULES) == ("holds", True)
    assert outcome.cases >= 100


@pytest.mark.parametrize("id_", [id_ for id_, claim in SCHEMATA.items() if claim.title == "integral"])
@settings(max_examples=12)
@given(means, observations, st.lists(shares, min_size=3, max_size=3, unique=True))
def test_integrals_are_additive_and_a_part_is_at_most_the_whole(id_, mean, xs, places):
    low, high = (-1, 1) if id_.endswith("oj") else (-1 / mean, 1 / (1 - mean))
    ends = dict(zip("axb", sorted(low + (high - low) * place for place in places), strict=True))
    assume(id_.endswith("split") or not {0, 1} <= set(places))
    assert decide(Problem.of(SCHEMATA[id_], {}), Case(path_of(mean, xs), ends)).status == "holds"


@rule("gaussian")
@settings(max_examples=25)
@given(small, small)
def test_a_gaussian_integral_is_the_error_function_and_below_its_bound(start, end):
    claim, case = SCHEMATA["rule/gaussian"], Case(path_of(Fraction(1, 2), [1]), {"a": 2 * start, "b": 2 * end})
    area = MP.sqrt(MP.pi) / 2 * (MP.erf(real(2 * end)) - MP.erf(real(2 * start)))
    assert agrees(claim.states.lhs, area, case)
    assert decide(Problem.of(claim, {}), case).status == "holds"


def test_the_search_finds_nothing_against_the_gaussian_rule():
    assert judge(Problem.of(SCHEMATA["rule/gaussian"], {}), 0, "quick").verdict == "holds"


@rule("best bet")
@given(means, observations)
def test_the_best_bet_is_in_its_interval_and_not_ruined(mean, xs):
    for bet in (FULL.best, RESTRICTED.best):
        with evaluate(False):
            conditions = bet.interval.lo <= bet, bet <= bet.interval.hi, f(bet) > -oo
        assert all(status(condition, Case(path_of(mean, xs))) == "holds" for condition in conditions)


@rule("cases")
@given(st.data(), st.integers(-1, 1))
def test_exactly_one_of_two_cases_applies(data, point):
    signs = st.builds(
        lambda sign, k: sign(x, Integer(k)), st.sampled_from([Eq, Ne, Le, Lt, Ge, Gt]), st.integers(-1, 1)
    )
    conditions = st.recursive(
        signs,
        lambda inner: st.builds(build, st.sampled_from([And, Or]), inner, inner) | st.builds(Not, inner),
        max_leaves=5,
    )
    with evaluate(False):
        condition = data.draw(conditions)
        halves = [positively(condition, truth) for truth in (True, False)]
    truth = bool(lambdify(x, condition, "math")(point))
    assert [bool(lambdify(x, half, "math")(point)) for half in halves] == [truth, not truth]


@rule("sum")
@given(means, observations, small, small)
def test_a_bound_on_each_observation_sums(mean, xs, slope, level):
    """(y - c)**2 >= 0 summed, and the linear form of the sum, beside the sum itself."""
    c, shift = Rational(slope), Rational(level)
    with evaluate(False):
        each = Claim("user/each", "", (y - c) ** 2 + shift >= shift, by=())
        linear = V - 2 * c * S + (c**2 + shift) * n
        assert closes(Eq(total((y - c) ** 2 + shift), linear))
        assert closes(linear >= shift * n, by=[Summed("each")], cited=[each])
        summed = sum((value - mean - slope) ** 2 + level for value in xs)
        stated = Eq(linear, Rational(summed))
    assert summed >= level * len(xs)
    assert status(stated, Case(path_of(mean, xs))) == "holds"


@rule("ruin")
@given(means, observations, shares, small)
def test_a_bet_in_the_interval_is_ruined_or_has_a_real_log_wealth(mean, xs, place, bound):
    for share in (0, place, 1):
        bet = -1 / mean + share / (mean * (1 - mean))
        factors = [1 - bet * (value - mean) for value in xs]
        with evaluate(False):
            solvent, below = f(Rational(bet)) > -oo, f(Rational(bet)) <= Rational(bound) - 100
        case = Case(path_of(mean, xs))
        assert min(factors) >= 0
        assert (status(solvent, case), status(below, case)) == (
            ("holds", "fails") if min(factors) else ("fails", "holds")
        )


def density(pi, mean):
    return lambdify(lam, unfold(pi(lam), {}).doit().subs(m0, Rational(mean)), "mpmath")


def window(pi, mean, side, u, v):
    """Two points on one side of 0 in the prior's support, in order, as Fractions."""
    end = Fraction(str((pi.prior.hi if side else pi.prior.lo).doit().subs(m0, Rational(mean))))
    return sorted(end * (1 + 19 * share) / 20 for share in (u, v))


@rule("integral")
@settings(max_examples=12)
@given(st.sampled_from([pi_uniform, pi_robbins, pi_oj]), means, observations, st.booleans(), shares, shares, small)
def test_integrals_are_positive_and_allow_an_affine_change_of_variable(pi, mean, xs, side, u, v, slope):
    assume(u != v and slope)
    (start, end), weight = window(pi, mean, side, u, v), density(pi, mean)
    area = MP.quad(lambda bet: wealth(bet, mean, xs) * weight(bet), MP.linspace(real(start), real(end), 5))
    with evaluate(False):
        bet = Rational(slope) * x + 1
        moved = Integral(3 * W(bet) * pi(bet), (x, Rational((start - 1) / slope), Rational((end - 1) / slope)))
    assert area > 0
    assert agrees(moved, 3 * area / real(slope), Case(path_of(mean, xs)))


@rule("integral")
@given(shares, shares, shares, st.integers(1, 6))
def test_a_bound_integrates_and_the_closed_forms_are_the_integrals(u, v, base, length):
    start, end = sorted((u, v))
    case, rate = Case(Path.of("1/2", {1: length})), Rational(base + 2)
    with evaluate(False):
        over = (x, Rational(start), Rational(end))
        power, growth = Integral((3 - 2 * x) ** n, over), Integral(rate**x * Integer(5) ** (1 - 2 * x), over)
        each = Claim("user/each", "", (3 - 2 * x) ** n >= 0, [x < 1], by=())
        assert closes(power >= 0, by=[Integrated("each", over=over)], cited=[each])
    ends = [real(start), real(end)]
    assert agrees(power, MP.quad(lambda z: (3 - 2 * z) ** length, ends), case)
    assert agrees(growth, MP.quad(lambda z: real(base + 2) ** z * 5 ** (1 - 2 * z), ends), case)


@rule("antiderivative")
@settings(max_examples=12)
@given(st.sampled_from([pi_uniform, pi_robbins, pi_oj]), means, st.booleans(), shares, shares)
def test_a_checked_antiderivative_gives_the_integral(pi, mean, side, u, v):
    start, end = window(pi, mean, side, u, v)
    with evaluate(False):
        assert closes(Eq(Integral(pi(lam), (lam, pi.prior.lo, pi.prior.hi)), 1), by=[Antiderivative(pi.prior)])
        mass = Integral(pi(lam), (lam, Rational(start), Rational(end)))
    assert agrees(mass, MP.quad(density(pi, mean), MP.linspace(real(start), real(end), 5)), Case(path_of(mean, [0])))


@rule("mean value")
@given(small, small, small, shares)
def test_a_slope_closes_only_what_does_not_fall(c1, c2, c3, place):
    """c1*x + c2*x**2 + c3*ln(x) is compared with its value at a, for x >= a > 0."""
    start = place + Fraction(1, 4)

    def curve(z, ln=MP.log, number=real):
        return number(c1) * z + number(c2) * z**2 + number(c3) * ln(z)

    with evaluate(False):
        rises = curve(x, log, Rational) >= curve(a, log, Rational)
        closed = closes(rises, [Eq(a, Rational(start)), x >= a], [Slope(x, a)])
    points = [real(start) * MP.mpf(1.5) ** k for k in range(1, 20)]
    assert closed or min(c1, c2, c3) < 0
    if closed:
        assert all(MP.diff(curve, z) >= -1e-9 and curve(z) >= curve(real(start)) - 1e-9 for z in points)


@rule("tangent")
@rule("logarithm")
@rule("interval")
@given(small, small, st.integers(1, 3))
def test_the_tactics_prove_a_line_above_the_logarithm_only_where_it_is(slope, offset, low):
    with evaluate(False):
        claim = Claim(
            "line", "", log(x) <= Rational(slope) * x + Rational(offset), [x >= Rational(low, 4), x <= 4], by=()
        )
    points = [MP.mpf(low) / 4, 4, *[min(max(1 / real(slope), low / 4), 4) for _ in range(slope > 0)]]
    least = min(real(slope) * z + real(offset) - MP.log(z) for z in points)
    assert (not attempt(claim, {}, Library([]), automatic=True).gap) == (least > -1e-12)


def test_every_rule_has_a_test():
    assert TESTED == set(RULES)
