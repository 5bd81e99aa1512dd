"""Priors given by a density and a support alone, in every arithmetic, against closed forms and plain quadrature."""

import pickle
import random
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest

import verify
from verify import Bettor, InputError, Prior
from verify.api.strategies import priors_of
from verify.model.game import ALL_BETS
from verify.search import genes
from verify.search.sampling import sample
from verify.wealth.balls import Balls
from verify.wealth.batch import Batch
from verify.wealth.path import Path
from verify.wealth.precise import Precise

mp = mpmath.MPContext()
mp.dps = 150
WHOLE = ["-1/m0", "1/(1 - m0)"]


def beta(a, b):
    """The chance of a one, m0 (1 - (1 - m0) lam), has the law Beta(a, b)."""
    chance = "(m0*(1 - (1 - m0)*lam))"
    return Prior(
        f"m0*(1 - m0)*{chance}**({a} - 1)*(1 - {chance})**({b} - 1)*gamma({a} + {b})/gamma({a})/gamma({b})", WHOLE
    )


PRIORS = {
    "jeffreys": Prior("1/(pi*sqrt((lam + 1/m0)*(1/(1 - m0) - lam)))", WHOLE),
    "lopsided": beta("1/3", "5/2"),
    "vanishing": beta(3, 2),
    "one-sided": Prior("m0", ["-1/m0", 0]),
    "away from 0": Prior("2", ["1/4", "3/4"]),
    "tent": Prior("1 - abs(lam)", [-1, 1]),
    "root": Prior("1/(4*sqrt(abs(lam)))", [-1, 1]),
    "robbins": Prior("1/(4*abs(lam)*ln(e/abs(lam))**(3/2))", [-1, 1]),
    "robbins cubed": Prior("ln(ln(8))**2/(abs(lam)*ln(8/abs(lam))*ln(ln(8/abs(lam)))**3)", [-1, 1]),
    "exponential": Prior("e**lam/(e - 1/e)", [-1, 1]),
}


def settled(prior, m0=F(1, 2)):
    return priors_of(prior, "1/2", m0)[0][1]


def real(number):
    return mp.mpf(F(number).numerator) / F(number).denominator


# These vanish to a high order at an end.
PEAKED = [(F(17), F(1), F(1, 3), 3, 4), (F(41, 2), F(81, 2), F(1, 2), 0, 3000), (F(200), F(200), F(1, 10), 5000, 12000)]


def random_betas(count):
    rng = random.Random(0)
    for _ in range(count):
        a, b = (F(rng.randint(1, 24), rng.choice([2, 3, 5, 7])) for _ in "ab")
        m0, n = F(rng.randint(1, 9), rng.choice([10, 1000])), 10 ** rng.choice([1, 3, 9, 30, 100])
        yield a, b, m0, rng.choice([0, 1, n // 3, int(n * m0), n]), n


@pytest.mark.parametrize(
    ("a", "b", "m0", "ones", "n"), [*random_betas(24), *PEAKED], ids=lambda part: f"{float(part):.3g}"
)
def test_a_beta_mixture_on_zeros_and_ones_is_a_beta_function(a, b, m0, ones, n):
    def log_beta(p, q):
        return mp.loggamma(real(p)) + mp.loggamma(real(q)) - mp.loggamma(real(p + q))

    closed = log_beta(a + ones, b + n - ones) - log_beta(a, b) - ones * mp.log(real(m0))
    closed -= (n - ones) * mp.log(real(1 - m0))
    counts = {1: ones, 0: n - ones}
    assert abs(closed - verify.log_wealth(counts, m0, strategy=beta(a, b), digits=30)) < 1e-30
    enclosure = Balls(Path.of(m0, counts), 20).log_wealth(settled(beta(a, b), m0))
    assert enclosure.rad() < 1e-12
    assert abs(mp.mpf(tuple(map(int, enclosure.mid().man_exp()))) - closed) <= float(enclosure.rad())


@pytest.mark.parametrize(
    ("name", "density", "cuts"),
    [
        ("one-sided", lambda _: mp.mpf(1) / 4, [-4, 0]),
        ("away from 0", lambda _: 2, [0.25, 0.75]),
        ("tent", lambda bet: 1 - abs(bet), [-1, 0, 1]),
        ("root", lambda bet: 1 / (4 * mp.sqrt(abs(bet))), [-1, 0, 1]),
        ("robbins", lambda bet: 1 / (4 * abs(bet) * mp.log(mp.e / abs(bet)) ** 1.5), [-1, 0, 1]),
        (
            "robbins cubed",
            lambda x: mp.ln(mp.ln(8)) ** 2 / (abs(x) * (k := mp.ln(8 / abs(x))) * mp.ln(k) ** 3),
            [-1, 0, 1],
        ),
        ("exponential", lambda bet: mp.exp(bet) / (2 * mp.sinh(1)), [-1, 1]),
    ],
)
def test_plain_quadrature(name, density, cuts):
    with mp.workdps(40):
        gain = mp.quad(lambda x: ((1 - 0.75 * x) ** 5 * (1 + x / 4) ** 3 * (1 - x / 4) - 1) * density(x), cuts)
    path = Path.of("1/4", {1: 5, 0: 3, "1/2": 1})
    assert abs(mp.log(1 + gain) - verify.log_wealth(dict(path.counts), "1/4", strategy=PRIORS[name])) < 1e-29
    assert abs(float(Balls(path, 20).log_wealth(settled(PRIORS[name]))) - mp.log(1 + gain)) < 1e-15


@pytest.mark.parametrize("name", PRIORS)
def test_the_screens_error_bounds_hold(name):
    region, prior = genes.Region(10**30, 1e-12), settled(PRIORS[name])
    columns = sample(np.random.default_rng(1), 150, 3, region)
    batch = Batch(genes.decode(columns, region))
    wealth, regret = batch.log_wealth(prior), batch.regret(prior, ALL_BETS)
    for row, column in enumerate(columns.T):
        precise = Precise(genes.exact_path(column, region)[0], 15)
        value = precise.log_wealth(prior)
        assert not abs(value - wealth.mid[row]) > wealth.rad[row] + 1e-14, precise.path
        value = mp.fsub(precise.best_log_wealth(ALL_BETS), value)
        assert not abs(value - regret.mid[row]) > regret.rad[row] + 1e-14, precise.path
    assert np.mean(regret.rad < 1e-3 * (1 + regret.mid)) > 0.75


@pytest.mark.parametrize("name", PRIORS)
def test_a_stream_has_the_wealth_of_its_counts(name):
    xs = np.random.default_rng(0).choice([0, 0.25, 1], 3000, p=[0.4, 0.25, 0.35])
    process = verify.log_wealth_process(xs, 0.4, strategy=PRIORS[name])
    for n in (1, 40, 3000):
        assert process[n - 1] == pytest.approx(float(verify.log_wealth(xs[:n], 0.4, strategy=PRIORS[name])), abs=1e-9)
    bettor = Bettor(0.4, strategy=PRIORS[name])
    bettor.update(xs[:40])
    later = pickle.loads(pickle.dumps(bettor))
    later.update(xs[40:])
    assert later.log_wealth == pytest.approx(process[-1], abs=1e-9)


@pytest.mark.parametrize(
    ("density", "support", "message"),
    [
        ("1", [-1, 1], "mass is 2.0, not 1"),
        ("0.3183*1/sqrt(1 - lam**2)", [-1, 1], "write the constant exactly"),
        ("1/2 + lam", [-1, 1], "negative"),
        ("1/abs(lam)", [-1, 1], "infinite"),
        ("1/(abs(lam)*ln(e/abs(lam)))", [-1, 1], "infinite"),
        ("1/6", [-3, 3], "within I_m0"),
        ("1/2", [1, -1], "no interval"),
        ("V", [-1, 1], "lam and m0 alone"),
        ("__import__('os')", [-1, 1], "the prior"),
    ],
)
def test_what_is_no_density_is_refused(density, support, message):
    with pytest.raises(InputError, match=message):
        verify.log_wealth([1, 0], "1/2", strategy=Prior(density, support))
