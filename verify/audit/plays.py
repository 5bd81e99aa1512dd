"""Claims about a strategy as it plays: Ville's inequality on trees and in simulation, and the game round by round."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from typing import Any

import numpy as np
from mpmath.calculus.quadrature import TanhSinh
from sympy import Rational, evaluate, log

from verify.audit.model import Effort, Outcome
from verify.calculus.formula import EXACT, Operations, function
from verify.decide import Case, certify, decide
from verify.language.unfold import Problem, Settings, strategy_parts, unfold
from verify.model import game
from verify.model.claim import Claim, Play
from verify.model.game import Aggregate, lam, m0
from verify.search.screen import Screen
from verify.wealth.batch import NOISE, Batch, Paths
from verify.wealth.batch_rough import EPS, Array, Rough
from verify.wealth.path import Path
from verify.wealth.precise import Precise, context
from verify.wealth.spans import support

MEANS = (Fraction(1, 2), Fraction(1, 10), Fraction(3, 4))
LEVELS = (Fraction(1, 2), Fraction(1, 5), Fraction(1, 20))
SHARE = Fraction(1, 2)  # of an aggregate's first part
DEPTH = {"quick": 50, "standard": 120, "deep": 400}
RUNS = {"quick": 2000, "standard": 5000, "deep": 50_000}
STEPS, SIMULATED_MEAN, SIMULATED_LEVEL, CONFIDENCE = 40, Fraction(3, 10), Fraction(1, 5), 0.999
ROUNDS = {"quick": 6, "standard": 12, "deep": 40}
GAME_DIGITS = 25

Found = dict[str, Any]  # fields of an Outcome


@dataclass(frozen=True)
class Player:
    """A mixture whose prior has total `mass`. Only a mass of 1 makes a fair game."""

    strategy: game.Strategy
    settings: Settings
    mass: Fraction = Fraction(1)

    @property
    def below(self) -> Problem:
        """That the wealth is under 1/alpha."""
        with evaluate(False):
            states = self.strategy + log(Rational(self.mass)) < log(1 / game.alpha)
            return Problem.of(Claim("below", "", states, [game.n >= 0]), self.settings)

    @property
    def shares(self) -> dict[str, Fraction]:
        return {self.strategy.parts[0][0].name: SHARE} if isinstance(self.strategy, Aggregate) else {}

    def case(self, mean: Fraction, counts: Any, level: Fraction) -> Case:
        return Case(Path.of(mean, counts), {"alpha": level, **self.shares})

    def screen(self, mean: Fraction, values: Sequence[Fraction], counts: Array) -> Rough:
        """The log-wealth for each column of counts."""
        ones = np.ones(counts.shape[1])
        single = Paths.of([Path.of(mean, dict.fromkeys(values, 1))])
        y, gap = np.where(counts > 0, single.y, 0), np.where(counts > 0, single.gap, 1)
        moves = y * counts
        S = moves.sum(0), NOISE * np.abs(moves).sum(0)
        paths = Paths(single.m0 * ones, single.rest * ones, y, gap, EPS * gap, counts * 1.0, *S, single.noise * ones)
        shares = {name: Rough(np.float64(value)) for name, value in self.shares.items()}
        with np.errstate(all="ignore"):
            found = Screen(Batch(paths), shares).value(unfold(self.strategy, self.settings))
        return Rough(found.mid + np.log(float(self.mass)), found.rad + NOISE)


def check_play(claim: Claim, settings: Settings, seed: int, effort: Effort) -> Outcome:
    assert isinstance(claim.on, Play)
    player = Player(claim.on.strategy, settings)
    run = {"tree": on_trees, "simulation": partial(in_simulation, seed=seed), "game": in_game}[claim.on.method]
    found = run(player, effort)  # type: ignore[operator]
    for name, share in player.shares.items():
        found["method"] += f" The share {name} is {share}."
    return Outcome(id=claim.id, result=claim.result, kind=claim.kind, evidence=[claim.on.method], **found)


def on_trees(player: Player, effort: Effort) -> Found:
    """The exact chance, under Bernoulli(m0), that the wealth reaches 1/alpha by the tree's last level."""
    depth, problem = DEPTH[effort], player.below
    nodes = np.array([(n - ones, ones) for n in range(depth + 1) for ones in range(n + 1)])
    ratios, decided = [], 0
    for mean in MEANS:
        wealth = player.screen(mean, (Fraction(0), Fraction(1)), nodes.T)
        for level in LEVELS:
            margin = wealth.mid + np.log(float(level))
            reached = margin > 0
            for node in np.flatnonzero(~(np.abs(margin) > wealth.rad + 1e-9)):
                # A node that cannot be told counts as a crossing, which can only raise the chance.
                reached[node] = (
                    decide(problem, player.case(mean, enumerate(nodes[node].tolist()), level)).status != "holds"
                )
                decided += 1
            chance, crossings = _first_crossings(
                mean, depth, {(zeros, ones) for zeros, ones in nodes[reached].tolist()}
            )
            if chance > level:
                sure = all(certify(problem, player.case(mean, enumerate(node), level)).verdict for node in crossings)
                method = (
                    f"Under Bernoulli({mean}) the wealth reaches {1 / level} within {depth} steps with probability"
                    f" {float(chance):.6g}, above {level}."
                    f" Arb {'certifies' if sure else 'cannot certify'} each crossing."
                )
                return {"verdict": "violated" if sure else "inconclusive", "method": method, "decided": decided}
            ratios += [(chance / level, level - chance)] * bool(chance)
    if not ratios:
        return {"verdict": "untested", "method": f"The wealth reaches 1/alpha on no tree of depth {depth}."}
    method = (
        f"Exact probabilities, summed over whole Bernoulli trees of depth {depth}, for m0 in {_listed(MEANS)} and alpha"
        f" in {_listed(LEVELS)}. The wealth reaches 1/alpha on {len(ratios)} of them, with probability at most"
        f" {float(max(ratios)[0]):.3f} alpha."
    )
    slack = f"{float(min(slack for _, slack in ratios)):.6g}"
    return {"verdict": "holds", "method": method, "cases": len(ratios), "decided": decided, "least_slack": slack}


def _listed(numbers: Sequence[Fraction]) -> str:
    return "{" + ", ".join(map(str, numbers)) + "}"


def _first_crossings(
    mean: Fraction, depth: int, reached: set[tuple[int, int]]
) -> tuple[Fraction, list[tuple[int, int]]]:
    """The chance of ever being at a (zeros, ones) node in `reached`, and the nodes at which that first happens."""
    chance, crossings = Fraction(0), []
    ways = [1]  # the orders that lead to each node of a level, by its ones, and have not crossed before
    for n in range(depth + 1):
        for ones, orders in enumerate(ways):
            if orders and (n - ones, ones) in reached:
                chance += orders * mean**ones * (1 - mean) ** (n - ones)
                crossings.append((n - ones, ones))
                ways[ones] = 0
        ways = [by_zero + by_one for by_zero, by_one in zip([*ways, 0], [0, *ways], strict=True)]
    return chance, crossings


def in_simulation(player: Player, effort: Effort, seed: int) -> Found:
    """The data have conditional mean m0 and are not independent: steps are halved while S is negative."""
    from scipy.special import betaincinv  # slow to load, and few audits need it

    runs, mean, level = RUNS[effort], SIMULATED_MEAN, SIMULATED_LEVEL
    values = (Fraction(0), mean / 2, (1 + mean) / 2, Fraction(1))
    doubled = np.array([int(2 * (value - mean) * mean.denominator) for value in values])  # whole, so S is exact
    ups = np.random.default_rng(seed).random((STEPS, runs)) < float(mean)
    counts = np.zeros((STEPS + 1, runs, len(values)), dtype=np.int64)
    for step, up in enumerate(ups):
        halved = counts[step] @ doubled < 0
        counts[step + 1] = counts[step] + np.eye(len(values), dtype=np.int64)[np.where(up, 3 - halved, halved)]
    codes = counts @ (STEPS + 1) ** np.arange(len(values))
    _, first, where = np.unique(codes.ravel(), return_index=True, return_inverse=True)
    wealth = player.screen(mean, values, counts.reshape(-1, len(values))[first].T)
    reached = ~(wealth.mid + wealth.rad < -np.log(float(level)))  # what floats cannot tell counts as a crossing
    hits = int(reached[where].reshape(codes.shape).any(0).sum())
    bound = float(betaincinv(hits + 1, runs - hits, CONFIDENCE)) if hits < runs else 1.0
    method = (
        f"In {hits:,} of {runs:,} seeded runs of {STEPS} dependent steps with conditional mean {mean}, the wealth"
        f" reached {1 / level}. The {CONFIDENCE:.1%} Clopper-Pearson upper bound on that chance is {bound:.4f},"
        f" against alpha = {float(level)}."
    )
    verdict = "holds" if bound <= level else "inconclusive"
    return {"verdict": verdict, "method": method, "cases": runs, "least_slack": f"{float(level) - bound:.4f}"}


def in_game(player: Player, effort: Effort) -> Found:
    """Skeptic keeps each bet's winnings on that bet. Two mpmath values that differ certify nothing."""
    rounds, ctx = ROUNDS[effort], context(4 * GAME_DIGITS + 20)
    worst = ctx.zero
    for mean in MEANS:
        bets, shares = _portfolio(ctx, player, mean)
        wealth = ctx.convert(player.mass)
        data = [(Fraction(1), Fraction(1, 3), Fraction(1), Fraction(0), Fraction(9, 10))[i % 5] for i in range(rounds)]
        for played, x in enumerate(data, 1):
            y = ctx.convert(x - mean)
            payouts = [share * (ctx.one - bet * y) for bet, share in zip(bets, shares, strict=True)]
            gain = ctx.fsum(payouts)
            wealth, shares = wealth * gain, [payout / gain for payout in payouts]
            mixture = Precise(Path.of(mean, [(x, 1) for x in data[:played]]), 30)
            expected = mixture.log_wealth_of(strategy_parts(player.strategy, SHARE, player.settings))
            worst = max(worst, abs(ctx.ln(wealth) - expected))
    agree, cases = worst < ctx.mpf(10) ** -GAME_DIGITS, rounds * len(MEANS)
    outcome = f"agrees to {GAME_DIGITS} digits with" if agree else f"differs by up to {ctx.nstr(worst, 3)} from"
    method = (
        f"Played round by round in mpmath, for {rounds} rounds and m0 in {_listed(MEANS)}, the game's log-wealth"
        f" {outcome} the mixture integral's."
    )
    return {"verdict": "holds" if agree else "inconclusive", "method": method, "cases": cases, "decided": cases}


def _portfolio(ctx: Any, player: Player, mean: Fraction) -> tuple[list[Any], list[Any]]:
    """The opening bets and their shares, from the printed density and a quadrature rule of its own.

    The mass that the rule misses lies so near 0 that it is held as cash.
    """
    degrees = range(1, 6)
    nodes = [node for degree in degrees for node in TanhSinh(ctx).get_nodes(ctx.zero, ctx.one, degree, ctx.prec - 20)]
    bets, shares = [], []
    for part, prior in strategy_parts(player.strategy, SHARE, player.settings):
        # Both branches of a density are computed, so the one that is not taken must have a value.
        arithmetic = Operations(
            lambda p, q: ctx.mpf(p) / q,
            cache(lambda x: ctx.ln(abs(x))),
            ctx.exp,
            ctx.sqrt,
            maximum=max,
            choose=EXACT.choose,
        )
        density = function(prior.density, arithmetic, [lam, m0])
        weight, centre = ctx.convert(part) / 2 ** degrees[-1], ctx.convert(mean)
        for end in map(ctx.convert, support(prior, mean)):
            bets += [end * t for t, _ in nodes]
            shares += [weight * w * abs(end) * density(end * t, centre) for t, w in nodes]
    return [ctx.zero, *bets], [1 - ctx.fsum(shares), *shares]
