"""Random small claims: whatever the checker proves is true, and has a real value, at every sample point."""

import itertools
import operator
import random
from dataclasses import replace
from fractions import Fraction

import mpmath
import pytest
from sympy import (
    Abs,
    Add,
    And,
    E,
    Eq,
    Ge,
    Gt,
    Le,
    Lt,
    Max,
    Min,
    Mul,
    Ne,
    Or,
    Piecewise,
    Pow,
    Rational,
    evaluate,
    exp,
    log,
    oo,
    true,
)
from sympy.functions.elementary.piecewise import ExprCondPair

from proofs.notation import a, b, f, m0, total, y
from verify.model.claim import Claim
from verify.model.game import n
from verify.model.reasons import Cases, Slope
from verify.model.symbols import build
from verify.paper import paper
from verify.tactics.attempt import attempt
from verify.tactics.citations import library

MP = mpmath.MPContext()
MP.dps = 50
TINY = MP.mpf(10) ** -20
SIGNS = {Le: operator.le, Lt: operator.lt, Ge: operator.ge, Gt: operator.gt, Eq: operator.eq, Ne: operator.ne}
NUMBERS = [Rational(k) for k in ("0", "1", "1", "-1", "2", "1/2", "-2", "3")]
POWERS = [Rational(k) for k in ("2", "2", "-1", "-1", "1/2", "1/2", "-1/2", "3", "0", "-2", "3/2", "1/3")]
VALUES = [Fraction(k) for k in ("0", "1", "-1", "2", "1/2", "-2", "-1/4", "3", "1/64", "9/8", "-9", "16")]
PATHS = [(Fraction(1, 2), []), (Fraction(1, 2), [0, 1]), (Fraction(1, 4), [1, 1]), (Fraction(7, 8), [0, 0.875, 1])]


class Undefined(Exception):
    pass


def value(expr, point):
    """Plain mpmath, sharing nothing with the checker. What is within rounding of 0 is 0."""
    if expr.is_Rational or expr.is_Symbol or expr in (E, -oo):
        return MP.mpf(expr.p) / expr.q if expr.is_Rational else {**point, E: +MP.e, -oo: -MP.inf}[expr]
    if isinstance(expr, total):
        parts = [value(expr.args[0], {**point, y: step}) for step in point["path"]]
    elif isinstance(expr, Piecewise):
        return value(next(option.args[0] for option in expr.args if truth(option.args[1], point)), point)
    else:
        parts = [value(part, point) for part in expr.args]
    if not all(abs(part) < 1e15 for part in parts) or (isinstance(expr, exp | Pow) and abs(parts[-1]) > 20):
        raise Undefined if -MP.inf in parts else OverflowError
    if isinstance(expr, Add | total):
        return MP.chop(MP.fsum(parts), 1e-40)
    if isinstance(expr, Pow) and parts[0] == 0 and parts[1] < 0:
        raise Undefined
    if isinstance(expr, f):
        logs = [MP.log(1 - parts[0] * step) for step in point["path"]]
        if any(isinstance(term, MP.mpc) for term in logs):
            raise Undefined
        return MP.fsum(logs)
    one = {Pow: MP.power, log: MP.log, exp: MP.exp, Abs: abs, Min: min, Max: max, Mul: lambda *xs: MP.fprod(xs)}
    result = one[type(expr)](*parts)
    if isinstance(result, MP.mpc) or not MP.isfinite(result):
        raise Undefined
    return MP.chop(result, 1e-40) if isinstance(expr, log) else result


def truth(condition, point):
    if condition is true or isinstance(condition, And | Or):
        deciding, undefined = isinstance(condition, Or), False  # one part decides, even if another has no value
        for part in condition.args:
            try:
                if truth(part, point) == deciding:
                    return deciding
            except Undefined:
                undefined = True
        if undefined:
            raise Undefined
        return not deciding
    left, right = (value(side, point) for side in condition.args)
    if left != right and abs(left - right) < TINY:
        if abs(left - right) > 1e-45 + 1e-40 * abs(left) or abs(left) < TINY:
            raise OverflowError  # too close to tell
        left = right
    return SIGNS[type(condition)](left, right)


class Maker:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.names = self.rng.choice([[a], [a, b], [a, b], [a, y], [a, y, m0]])
        self.made = []

    def expr(self, depth):
        pick = self.rng.choice
        if self.made and self.rng.random() < 0.3:
            return pick(self.made)  # terms that recur make claims that can be proved
        if depth == 0:
            return pick(pick([self.names, self.names, NUMBERS]))
        u, v = self.expr(depth - 1), self.expr(self.rng.randrange(depth))
        options = [
            *(lambda: u + v, lambda: u - v, lambda: u * v, lambda: u / v, lambda: Pow(u, v), lambda: u + E),
            *(lambda: log(u), lambda: exp(u), lambda: Abs(u), lambda: build(pick([Min, Max]), u, v)),
            *[lambda: Pow(u, pick(POWERS))] * 3,
            lambda: build(Piecewise, build(ExprCondPair, u, self.relation(0)), build(ExprCondPair, v, true)),
            *[lambda: total(u), lambda: total(u * y), lambda: f(a)] * (y in self.names),
        ]
        self.made.append(pick(options)())
        return self.made[-1]

    def relation(self, depth):
        rng = self.rng
        if y in self.names and rng.random() < 0.15:
            return f(rng.choice([a, *NUMBERS])) > -oo
        if depth and rng.random() < 0.1:
            return build(rng.choice([And, Or]), self.relation(depth - 1), self.relation(depth))
        right = rng.choice([NUMBERS[0], rng.choice(NUMBERS), self.expr(rng.randint(0, depth))])
        return rng.choice([*SIGNS, Le, Ge, Lt, Gt])(self.expr(depth) if depth else rng.choice(self.names), right)

    def claims(self):
        """One hypothesis and proof, offered for a random conclusion and for every sign between two terms."""
        rng = self.rng
        with evaluate(False):
            given = [rng.choice([Gt, Ge])(name, rng.choice(NUMBERS[:3])) for name in (a, b) if name in self.names]
            given = [part for part in given if rng.random() < 0.6]
            given += [self.relation(rng.choice([0, 1, 1, 2])) for _ in range(rng.randint(0, 2))]
            sides = self.expr(rng.randint(1, 3)), rng.choice([NUMBERS[0], self.expr(rng.randint(0, 2))])
            goals = [self.relation(rng.randint(1, 2)), *(sign(*sides) for sign in (Le, Lt, Ge, Gt))]
            by = rng.choice([[], [], [Cases(self.relation(1))], [Slope(a, self.expr(0))], [self.relation(1)]])
        return [Claim("fuzz", "", states, given, by=by) for states in goals]


def points(names):
    for mean, observations in PATHS if y in names else PATHS[:1]:
        path = [MP.convert(Fraction(x) - mean) for x in observations]
        for u, v, step in itertools.product(VALUES, VALUES if b in names else [0], sorted({*path, 0})):
            yield {a: MP.convert(u), b: MP.convert(v), m0: MP.convert(mean), y: step, "path": path}


def checked(seed, automatic=False):
    """How many of a seed's claims are proved and have a point that meets their hypothesis. Fails if one refutes it."""
    maker, met = Maker(seed), set()
    proved = [
        claim
        for claim in maker.claims()
        if not attempt(replace(claim, added=[n >= 0]), {}, library(paper()), automatic).gap
    ]
    for point in points(maker.names) if proved else ():
        try:
            if not all(truth(part, point) for part in proved[0].given):
                continue
        except Undefined, OverflowError:
            continue
        for claim in proved:
            try:
                assert truth(claim.states, point), (seed, claim, point)
                met.add(claim.states)
            except Undefined:
                pytest.fail(f"undefined: {seed, claim, point}")
            except OverflowError:
                continue
    return len(met)


def test_what_is_proved_is_true():
    assert sum(map(checked, range(300))) >= 100


def test_what_every_tactic_together_proves_is_true(monkeypatch):
    monkeypatch.setattr("verify.tactics.attempt.WORK", 300)
    assert sum(checked(seed, automatic=True) for seed in range(300, 340)) >= 10
