"""Pieces that many of the paper's formulas share, and the two games in which its lemmas are played."""

from collections.abc import Iterator
from dataclasses import dataclass

from sympy import Abs, Basic, Eq, Expr, Integer, Integral, Not, Rational, evaluate, sqrt
from sympy import log as ln

from verify.model.claim import Claim, repair
from verify.model.game import Density
from verify.model.reasons import Cases, Cite

from . import notation as the
from .constants import bernstein_linear, bernstein_variance, branch_ratio, drift_threshold, prior_scale
from .notation import S, V, W, a, alpha, b, beta_l, lam, x


def lnln(u: Expr) -> Expr:
    return ln(ln(u))


def lnlnln(u: Expr) -> Expr:
    return ln(ln(ln(u)))


def envelope(u: Expr) -> Expr:
    return lnln(u) + 2 * lnlnln(u)


def envelope_rises(smaller: Expr, larger: Expr) -> Cite:
    return Cite("robbins-prior/envelope", {a: smaller, b: larger})


def tangent(u: Expr) -> Cite:
    """ln u <= u - 1."""
    return Cite("4.2/tangent", {x: u})


TAYLOR = (
    'The paper says "for some lambda" between two bets. We put each observation\'s factor at its least or largest '
    "value between them, which gives a two-sided bound."
)

with evaluate(False):
    HALF = Rational(1, 2)
    L, LL = ln(prior_scale), lnln(prior_scale)
    LEVEL = ln(1 / alpha)
    RATIO = Abs(S) / V
    SPREAD = bernstein_linear * Abs(S) + bernstein_variance * V  # the denominator of Lemma B.9
    SMALL_DRIFT = Abs(S) < sqrt(drift_threshold * V)
    LARGE_DRIFT = sqrt(drift_threshold * V) <= Abs(S)


def lacks_variance(claim: Claim) -> Iterator[Claim]:
    """A statement that has no value at V = 0, as printed; then with V > 0."""
    yield claim
    yield repair(claim.id, f"{claim.title}, with V > 0", claim.states, [*claim.given, V > 0], by=claim.by)


def moderate_drift() -> list[Basic]:
    return [LARGE_DRIFT, Abs(S) <= beta_l / branch_ratio * V]


@dataclass(frozen=True)
class Game:
    """A Robbins mixture against the best bet on its own support. Lemmas B.1-B.3 hold in both games."""

    pi: type[Density]
    best: Expr
    lnW_star: Expr
    lnW: Expr
    R: Expr
    on_boundary: Basic
    alpha: Expr
    near: Expr  # 1 - near <= 1 - best * (X - m0) <= 1 + far
    far: Expr
    places: tuple[str, str, str]  # the results that hold its forms of B.1, B.2 and B.3

    @property
    def lo(self) -> Expr:
        return self.pi.prior.lo

    @property
    def hi(self) -> Expr:
        return self.pi.prior.hi

    @property
    def inside(self) -> Basic:
        return Not(self.on_boundary)

    @property
    def sign(self) -> Cases:
        return Cases(self.best >= 0)

    @property
    def signs(self) -> Cases:
        """Three cases: zero, positive, negative."""
        return Cases(Eq(self.best, 0))

    @property
    def ends(self) -> list[Cite]:
        """The first-order condition against both ends: any drift moves the best bet."""
        return [Cite(self.rule("first-order"), {lam: end}) for end in (self.lo, self.hi)]

    def mixed(self, start: Expr, end: Expr) -> Expr:
        return Integral(W(lam) * self.pi(lam), (lam, start, end))

    def rule(self, name: str) -> str:
        return f"rule/{name}-{self.pi.prior.name}"

    def prior(self, name: str) -> str:
        return f"{self.pi.prior.name}-prior/{name}"

    def lemma(self, number: int, name: str) -> str:
        return f"{self.places[number - 1]}/{name}"


with evaluate(False):
    FULL = Game(
        pi=the.pi_robbins,
        best=the.lam_star,
        lnW_star=the.lnW_star,
        lnW=the.lnW_robbins,
        R=the.R_robbins,
        on_boundary=the.on_boundary,
        alpha=the.alpha_n,
        near=the.alpha_n * Abs(the.lam_star),
        far=the.beta_n * Abs(the.lam_star),
        places=("B.1", "B.2", "B.3"),
    )
    RESTRICTED = Game(
        pi=the.pi_oj,
        best=the.lam_star_oj,
        lnW_star=the.lnW_star_oj,
        lnW=the.lnW_oj,
        R=the.R_oj_restricted,
        on_boundary=the.on_boundary_oj,
        alpha=Integer(1),
        near=Abs(the.lam_star_oj),
        far=Abs(the.lam_star_oj),
        places=("E.1", "E.1", "E.1"),
    )
