"""The Ville-event bounds of 4.1, 5.1, E.1 and E.4: their printed form, and the pieces of their repair."""

from collections.abc import Iterator, Sequence

from sympy import Basic, E, Expr, Rational, exp, sqrt
from sympy import log as ln

from verify.model.claim import Claim, aside, repair
from verify.model.reasons import Cite, Reason
from verify.model.symbols import Local, Name, ville

from .constants import envelope_scale
from .families import vanishing_logarithm
from .notation import C1, C2, K, V, a, n, p, z
from .shorthand import HALF, envelope, lnln, lnlnln


def as_printed(regret: Expr, lnW: Expr, *nonnegative: Reason) -> Claim:
    return Claim(
        "ville",
        "The regret bound on the Ville event",
        regret <= K + C1 * lnln(1 + V) + C2 * lnlnln(1 + V),
        [ville(lnW), n >= 1],
        exists=(K, C1, C2),
        on=vanishing_logarithm(),
        by=nonnegative,
    )


def mended(states: Basic, lnW: Expr, by: Sequence[Reason], name: str = "ville") -> Claim:
    return repair(
        name,
        "The bound on the Ville event, with e^e + V for 1 + V and explicit constants",
        states,
        [ville(lnW), n >= 1],
        by=by,
    )


def growth() -> Expr:
    return Rational(4, 3) * lnln(exp(E) + V) + Rational(8, 3) * lnlnln(exp(E) + V)


def _shift(scale: Expr) -> Expr:
    k = HALF + ln(scale) / E
    return ln(k) + 2 * ln(1 + ln(k))


def _scale(share: Expr) -> Expr:
    return envelope_scale * sqrt(2) if share == 1 else envelope_scale * sqrt(2) / share


def shift(share: Expr) -> Name:
    """What it costs to move the scale 14e/share out of the iterated logarithms."""
    return Local("G", "G", "", _shift(_scale(share)))


def shifted(u: Expr, share: Expr, target: Expr) -> list[Reason]:
    """Reasons for envelope(u) <= shift(share) + envelope(target), where both terms on the right are non-negative."""
    return [Cite("4.1/shift", {a: u, p: _scale(share), z: target})]


def shift_lemma() -> Iterator[Claim]:
    k, given = HALF + ln(p) / E, [p >= 4, z >= exp(E)]
    logs = [ln(p) >= ln(4), k >= 1, ln(k) >= 0, ln(z) >= ln(exp(E)), lnln(z) >= 1]
    yield aside(
        "shift-constant", "The cost of the shift is not negative", _shift(p) >= 0, given, by=[*logs, ln(1 + ln(k)) >= 0]
    )
    yield aside("shift-growth", "The iterated logarithms are not negative", lnlnln(z) >= 0, given, by=logs)
    yield aside(
        "shift-envelope",
        "Moving a scale out of the iterated logarithms",
        envelope(a) <= _shift(p) + envelope(z),
        [*given, a > E, a <= p * sqrt(z)],
        by=[*logs, ln(a) <= ln(p * sqrt(z)), lnln(a) <= ln(k * ln(z)), lnlnln(a) <= ln((1 + ln(k)) * lnln(z))],
    )
