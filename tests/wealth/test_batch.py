"""The float screen against mpmath and Arb, on the exact paths that its columns stand for."""

from dataclasses import replace
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from proofs import priors as printed
from proofs.constants import prior_scale
from verify.language.unfold import settled
from verify.model.game import ALL_BETS, Interval
from verify.search import genes
from verify.search.sampling import sample
from verify.wealth import batch_mixture
from verify.wealth.balls import Balls
from verify.wealth.batch import Batch, Paths
from verify.wealth.batch_rough import Rough
from verify.wealth.best import best
from verify.wealth.path import Path
from verify.wealth.precise import Precise

SCALE = prior_scale.definition
REGION = genes.Region(10**60, 1e-12)


def priors(scale=SCALE):
    return {one.name: settled(one, {"prior_scale": scale}) for one in (printed.UNIFORM, printed.ROBBINS, printed.OJ)}


PRIORS = priors()


def drawn(size, width):
    columns = sample(np.random.default_rng(width), size, width, REGION)
    return Batch(genes.decode(columns, REGION)), (genes.exact_path(column, REGION)[0] for column in columns.T)


def encloses(rough, row, value):
    return abs(value - rough.mid[row]) <= rough.rad[row] + 1e-25


@pytest.mark.parametrize(("size", "width", "scale"), [(120, 3, SCALE), (15, 40, SCALE), (25, 2, SCALE / 4)])
def test_error_bounds_hold_against_mpmath(size, width, scale):
    batch, paths = drawn(size, width)
    for row, path in enumerate(paths):
        precise = Precise(path, 30)
        for name in "nSV":
            assert encloses(getattr(batch, name), row, float(getattr(path, name))), (name, path)
        for prior in priors(scale).values():
            assert encloses(batch.best_bet(prior), row, precise.best_bet(prior)), path
            assert encloses(batch.best(prior), row, precise.best_log_wealth(prior)), path
            for bets in (prior, ALL_BETS):
                regret = mpmath.fsub(precise.best_log_wealth(bets), precise.log_wealth(prior), exact=True)
                assert encloses(batch.regret(prior, Interval(bets.lo, bets.hi)), row, regret), path
            out = batch.outward(prior)[row]
            assert abs(out.mid) <= out.rad or (out.mid > 0) == best(path, prior).on_boundary, path
    assert np.mean(batch.regret(priors(scale)["robbins"], ALL_BETS).rad < 1e-6) > 0.9


@pytest.mark.parametrize("scale", [SCALE, SCALE / 6, SCALE * 10 / 64])
@pytest.mark.parametrize("name", PRIORS)
def test_the_rules_are_within_their_bound_of_a_far_finer_one(monkeypatch, name, scale):
    ends = np.sort(np.minimum(np.random.default_rng(0).lognormal(-2, 3, (2, 10_000)), 1), axis=0)

    prior = priors(scale)[name]

    def integrals():
        batch = drawn(10_000, 3)[0]
        return batch.regret(prior, Interval(prior.lo, prior.hi)), batch.log_mixed(
            prior, *(Rough(end, 0 * end) for end in ends)
        )

    coarse = integrals()
    finer = replace(batch_mixture.float_prior(prior), rules=[batch_mixture._crowded(160)] * 3)
    monkeypatch.setattr("verify.wealth.batch.float_prior", lambda *_: finer)
    for rough, fine in zip(coarse, integrals(), strict=True):
        with np.errstate(invalid="ignore"):
            assert 0 < np.nanmax(np.abs(fine.mid - rough.mid) / rough.rad) < 1 / 10


@pytest.mark.parametrize("name", PRIORS)
@pytest.mark.parametrize("ends", [(-0.75, 0.5), (0, 2**-40), (-0.5, -0.25), (2**-30, 0.875)])
def test_the_three_arithmetics_agree_on_partial_integrals(name, ends):
    paths = [Path.of("1/3", {0: 40, 1: 30}), Path.of("1/1000", {1: 3, "0.0009": 10**4}), Path.of("1/2", {0: 10**6})]
    batch, bets = Batch(Paths.of(paths)), [Rough(np.full(3, float(end)), np.zeros(3)) for end in ends]
    found, limits = batch.log_mixed(PRIORS[name], *bets), [Fraction(end) for end in ends]
    assert (found.rad < 1e-5).all()
    for row, path in enumerate(paths):
        assert encloses(found, row, Precise(path).log_integral(PRIORS[name], *limits))
        assert encloses(found, row, float(Balls(path, 20).log_integral(PRIORS[name], *limits)))
        assert encloses(batch.f(bets[1]), row, Precise(path).f(limits[1]))
