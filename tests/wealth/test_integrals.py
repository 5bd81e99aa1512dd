"""The mpmath and Arb integrators, against each other and against plain quadrature."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction as F

import flint
import mpmath
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Abs, E, Integer, Piecewise, Rational, evaluate, sqrt

from proofs import priors as printed
from verify.errors import ConvergenceError, InputError
from verify.language.unfold import settled
from verify.model.game import lam
from verify.model.game import m0 as mean
from verify.wealth import quadrature, spans
from verify.wealth.balls import Balls, arb_precision, ball
from verify.wealth.best import best
from verify.wealth.path import Path, exact
from verify.wealth.precise import Precise
from verify.wealth.soundness import check_prior

mp = mpmath.MPContext()
mp.dps = 45
COIN = Path.of("1/2", {1: 60, 0: 40})
SCALES = [None, 2 * E, E * (1 + Rational(1, 10**15)), Integer(10) ** 40, sqrt(8), Rational(15, 2)]

PRIORS = {prior.name: settled(prior, {}) for prior in (printed.UNIFORM, printed.ROBBINS, printed.OJ)}
UNIFORM, ROBBINS, OJ = PRIORS.values()


def support(interval, m0):
    return tuple(map(exact, spans.support(interval, m0)))


def scaled(prior, scale):
    return settled(getattr(printed, prior.name.upper()), {"prior_scale": scale} if scale else {})


priors = st.sampled_from(list(PRIORS.values()))
tiny = st.builds(lambda digit, power: F(digit, 10**power), st.integers(1, 9), st.integers(1, 60))
counts = st.sampled_from([1, 2, 4, 12, 30, 100]).flatmap(lambda power: st.integers(1, 10**power))


@st.composite
def paths(draw):
    m0 = F(draw(st.integers(1, 9)), 10 ** draw(st.sampled_from([1, 1, 3, 12])))
    m0 = draw(st.sampled_from([m0, 1 - m0]))
    beside = st.builds(lambda end, share: m0 + (end - m0) * share, st.integers(0, 1), tiny)
    values = st.integers(0, 1) | st.fractions(0, 1, max_denominator=1000) | beside
    pairs = draw(st.lists(st.tuples(values, counts), min_size=1, max_size=5))
    if draw(st.booleans()):  # cancel the drift, which brings the peak next to the singularity at 0
        drift = Path.of(m0, pairs).S
        pairs.append((0, int(drift / m0)) if drift > 0 else (1, int(drift / (m0 - 1))))
    return Path.of(m0, pairs)


def agree(value, enclosure, digits, size=1):
    """Every point of the ball is within 10^-digits * size of the value."""
    if value is None or value == mpmath.ninf:
        return enclosure is None if value is None else enclosure == arb("-inf")
    with arb_precision(2000):
        return abs(ball(exact(value)) - enclosure) <= ball(exact(size)) / 10**digits


@settings(max_examples=120)
@given(paths(), priors, st.sampled_from(SCALES), st.sampled_from([15, 30, 60]))
def test_mpmath_agrees_with_arb(path, prior, scale, digits):
    precise, balls, prior = Precise(path, digits), Balls(path, digits + 2), scaled(prior, scale)
    assert agree(precise.best_bet(prior), balls.best_bet(prior), digits, abs(precise.best_bet(prior)))
    assert agree(precise.best_log_wealth(prior), balls.best_log_wealth(prior), digits)
    assert agree(precise.log_wealth(prior), balls.log_wealth(prior), digits)


@given(paths(), tiny)
def test_they_agree_on_the_aggregate(path, s0):
    balls = Balls(path, 32)
    with balls.held():
        mixed = (ball(s0) * balls.log_wealth(UNIFORM).exp() + ball(1 - s0) * balls.log_wealth(OJ).exp()).log()
    assert agree(Precise(path).log_wealth_of([(s0, UNIFORM), (1 - s0, OJ)]), mixed, 30)


@settings(max_examples=120)
@given(paths(), priors, st.data())
def test_they_agree_on_part_of_the_support(path, prior, data):
    lo, hi = support(prior, path.m0)
    anchors = st.sampled_from([F(0), lo, hi, lo / 3, exact(best(path, prior).near(400))])
    ends = st.builds(lambda at, sign, by: max(lo, min(hi, at + sign * by)), anchors, st.integers(-1, 1), tiny)
    a, b = data.draw(ends), data.draw(ends)
    precise, balls = Precise(path), Balls(path, 32)
    assert agree(precise.log_integral(prior, a, b), balls.log_integral(prior, b, a), 30)
    assert agree(precise.f(a), balls.f(a), 30)


@pytest.mark.parametrize(
    "path",
    [COIN, Path.of("1/2", {1: 10**100 + 10**51, "0.2": 3, 0: 10**100}), Path.of("1/2", {1: 10**6, 0: 2 * 10**6})],
)
def test_they_agree_to_200_digits(path):
    assert agree(Precise(path, 200).log_wealth(ROBBINS), Balls(path, 202).log_wealth(ROBBINS), 200)


@pytest.mark.parametrize("m0", ["0.3", "0.5"])
def test_they_agree_on_many_values(m0):
    path = Path.of(m0, {F(k, 401): 1 + k % 3 for k in range(402)})
    assert agree(Precise(path).log_wealth(ROBBINS), Balls(path, 32).log_wealth(ROBBINS), 30)


def test_a_very_short_stretch_beside_the_peak_leaves_the_ball_tight():
    end = F(-2, 5) + F(1, 10**19)
    assert agree(Precise(COIN).log_integral(OJ, -1, end), Balls(COIN, 32).log_integral(OJ, -1, end), 30)


@pytest.mark.parametrize("scale", [Rational(33, 5), Rational(11, 10)])
@pytest.mark.parametrize(("prior", "ends"), [(ROBBINS, (-4, F(4, 3))), (OJ, (-1, 1))])
def test_plain_quadrature_of_the_printed_density(prior, ends, scale):
    c = mp.e * scale.p / scale.q

    def integrand(bet, end):
        wealth = (1 - bet * 0.75) ** 5 * (1 + bet * 0.25) ** 3 * (1 - bet * 0.25)
        level = mp.log(c * end / bet)
        return (wealth - 1) * mp.log(mp.log(c)) / (2 * abs(bet) * level * mp.log(level) ** 2)

    ends = [mp.mpf(end.numerator) / end.denominator for end in ends]
    total = 1 + sum(mp.sign(end) * mp.quad(lambda bet, end=end: integrand(bet, end), [0, end / 2, end]) for end in ends)
    path = Path.of("1/4", {1: 5, 0: 3, "1/2": 1})
    assert abs(mp.log(total) - Precise(path, 30).log_wealth(scaled(prior, scale * E))) < 1e-30
    assert agree(mp.log(total), Balls(path, 32).log_wealth(scaled(prior, scale * E)), 30)


def test_the_integrators_follow_the_priors_formula():
    # With density 2t on each side, one observation of 1 earns 1 + (2/3)(4/5 * 4 - 1/5 * 1) at m0 = 1/5.
    with evaluate(False):
        density = 2 * Abs(lam) * Piecewise((mean * (1 - mean) ** 2, lam > 0), (mean**2 * (1 - mean), True))
    prior, path = replace(UNIFORM, density=density), Path.of("1/5", {1: 1})
    assert abs(mp.log(3) - Precise(path).log_wealth(prior)) < 1e-30
    assert agree(mp.log(3), Balls(path, 32).log_wealth(prior), 30)


@pytest.mark.parametrize("scale", SCALES, ids=str)
@pytest.mark.parametrize("prior", PRIORS.values(), ids=PRIORS)
def test_each_prior_integrates_to_one(prior, scale):
    path = Path.of("1/1000", {})
    ends = support(prior, path.m0)
    assert abs(Precise(path, 30).log_integral(scaled(prior, scale), *ends)) < 1e-30
    assert agree(0, Balls(path, 32).log_integral(scaled(prior, scale), *ends), 30)


@given(paths(), priors)
def test_wealth_is_a_martingale(path, prior):
    now, won, lost = (
        Precise(Path.of(path.m0, [*path.counts, *more])).log_wealth(prior) for more in ([], [(1, 1)], [(0, 1)])
    )
    m0 = mp.mpf(path.m0.numerator) / path.m0.denominator
    gains = [mp.exp(mp.fsub(later, now, exact=True)) for later in (won, lost)]
    assert abs(m0 * gains[0] + (1 - m0) * gains[1] - 1) < 3e-30


@given(paths(), priors)
def test_mirroring_the_data_mirrors_the_bet(path, prior):
    one, other = Precise(path), Precise(Path.of(1 - path.m0, {1 - x: count for x, count in path.counts}))
    assert abs(one.log_wealth(prior) - other.log_wealth(prior)) < 2e-30
    assert abs(one.best_bet(prior) + other.best_bet(prior)) <= 2e-30 * abs(one.best_bet(prior))


def test_ruin_and_undefined_values():
    precise, balls = Precise(COIN), Balls(COIN)
    assert precise.f(2) == precise.log_integral(OJ, F(1, 3), F(1, 3)) == mpmath.ninf
    assert balls.f(2) == balls.log_integral(OJ, F(1, 3), F(1, 3)) == arb("-inf")
    for wealth in (precise, balls):
        assert wealth.f(2 + F(1, 10**200)) is None
        assert wealth.log_integral(OJ, 0, 1 + F(1, 10**200)) is None
    assert precise.f(mpmath.nan) is None


def test_an_mpf_end_that_was_rounded_past_the_support_is_that_end():
    precise = Precise(COIN)
    assert precise.log_integral(OJ, 0, 1 + mp.mpf(10) ** -40) == precise.log_integral(OJ, 0, 1)


def test_a_ball_that_may_be_undefined_is_not_decided():
    balls = Balls(COIN)
    assert balls.f(arb(2, 1e-9)).is_nan()
    assert balls.f(arb(3, 0.5)) is None
    assert balls.log_integral(OJ, 0, arb(1, 1e-9)).is_nan()
    assert balls.log_integral(OJ, arb(0.5, 1e-9), arb(0.5, 1e-9)).is_nan()


@pytest.mark.parametrize("middle", [-0.40625, 0, 0.25])
def test_a_wide_ball_encloses_every_point_in_it(middle):
    precise, balls, radius = Precise(COIN), Balls(COIN), F(1, 64)
    wide = arb(middle, float(radius))
    for point in (F(middle) - radius, F(middle) + radius / 3, F(middle) + radius):
        with arb_precision(200):
            assert balls.f(wide).overlaps(ball(exact(precise.f(point))) + arb(0, 1e-30))
            for end in (F(-1, 2), F(1, 2)):
                enclosure = balls.log_integral(OJ, end, wide)
                assert enclosure.is_nan() or enclosure.contains(ball(exact(precise.log_integral(OJ, end, point))))
    assert balls.log_integral(OJ, -1, wide).is_finite()


def test_arb_precision_is_restored_and_not_shared_between_threads():
    before, precisions = flint.ctx.prec, [15, 80, 20, 60]
    with ThreadPoolExecutor(2) as pool:
        enclosures = list(pool.map(lambda digits: Balls(COIN, digits + 2).log_wealth(OJ), precisions))
    assert flint.ctx.prec == before
    value = Precise(COIN, 90).log_wealth(OJ)
    assert all(agree(value, enclosure, digits) for enclosure, digits in zip(enclosures, precisions, strict=True))


@pytest.mark.parametrize("scale", [E, Integer(2)])
def test_a_scale_that_is_not_above_e_is_refused(scale):
    with pytest.raises(InputError, match="no density"):
        check_prior(scaled(OJ, scale), F(1, 2))


def test_rules_too_small_for_the_accuracy_raise(monkeypatch):
    monkeypatch.setattr(quadrature, "MAX_PANELS", 1)
    with pytest.raises(ConvergenceError, match="panels"):
        Precise(Path.of("1e-12", {1: 1, 0: 5})).log_wealth(ROBBINS)


def test_an_error_bound_above_the_accuracy_raises(monkeypatch):
    monkeypatch.setattr(quadrature, "MARGIN", -20)
    with pytest.raises(ConvergenceError, match="error bound"):
        Precise(COIN).log_wealth(ROBBINS)
