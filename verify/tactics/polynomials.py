"""Signs of polynomials by a change of basis: in the distances of each atom from its bounds, or as a square."""

from collections.abc import Iterator
from functools import reduce
from itertools import islice
from math import comb
from typing import NamedTuple

from verify.kernel.ratio import ONE, RING, Poly, atoms_of
from verify.tactics.algebra import DENIAL, Algebra, Factors

PLANS = 12  # orders of elimination that are tried
TERMS = 1600  # that are multiplied for one unit of work


class Range(NamedTuple):
    atom: int
    low: Poly | None
    high: Poly | None


def coefficients(poly: Poly, atom: int) -> list[Poly]:
    """Of each power of the atom, from the lowest."""
    found = []
    while poly:
        found.append(poly.subs({atom: 0}))
        poly = (poly - found[-1]) / RING.gen(atom)
    return found


def bounds(algebra: Algebra, atom: int) -> tuple[list[Poly], list[Poly]]:
    """What the facts that are linear in the atom put below it, and above it."""
    sides: tuple[list[Poly], list[Poly]] = ([], [])
    for fact in algebra.facts.values():
        if atom in fact.solved:
            end, upper = fact.solved[atom]
            for side in sides if fact.sign == "==" else [sides[upper]]:
                side.append(end)
    return _tightest(sides[0], 1), _tightest(sides[1], -1)


def _tightest(ends: list[Poly], way: int) -> list[Poly]:
    fixed = sorted((end for end in ends if end.is_constant()), key=lambda end: way * sum(end.coeffs()))
    return [end for end in ends if not end.is_constant()][::-1] + fixed[-1:]


def _plans(algebra: Algebra, atoms: frozenset[int], done: frozenset[int]) -> Iterator[list[Range]]:
    options = []
    for atom in sorted(atoms - done - algebra.balls.keys()):
        lows, highs = ([end for end in side if done.isdisjoint(atoms_of(end))] for side in bounds(algebra, atom))
        ranges = [Range(atom, low, high) for low in [*lows[:2], None] for high in [*highs[:2], None]]
        options += [each for each in ranges if (None not in each) or each.low or each.high]
    # A bound in other atoms goes first, since it cannot be used once they are gone.
    options.sort(key=lambda each: (not any(end and not end.is_constant() for end in each[1:]), each.count(None)))
    plans = []
    for option in options[:3]:
        brought = frozenset(atom for end in option[1:] if end for atom in atoms_of(end))
        plans.append((option, _plans(algebra, atoms | brought, done | {option.atom})))
    if not plans:
        yield []
    while plans:  # in turn, so that no first choice takes all the tries
        option, rests = plans.pop(0)
        if (rest := next(rests, None)) is not None:
            yield [option, *rest]
            plans.append((option, rests))


def by_bounds(algebra: Algebra, poly: Poly, strict: bool) -> bool:
    plans = islice(_plans(algebra, frozenset(atoms_of(poly)), frozenset()), PLANS)
    return any(_follow(algebra, poly, strict, plan) for plan in plans if plan)


def _follow(algebra: Algebra, poly: Poly, strict: bool, plan: list[Range]) -> bool:
    if algebra.is_known(poly, strict) or poly.is_constant():
        return algebra.is_known(poly, strict)
    if not plan:
        return algebra.positive(poly, strict, hard=False) or by_square(algebra, poly, strict)
    (atom, low, high), rest = plan[0], plan[1:]
    if (degree := len(parts := coefficients(poly, atom)) - 1) == 0:
        return _follow(algebra, poly, strict, rest)
    # With f = x - low and g = high - x: x = (high f + low g)/(f + g), or low + f, or high - g.
    x = RING.gen(atom)
    f, g = (x - low if low is not None else high - x), (ONE if low is None or high is None else high - x)
    width, both = (ONE, False) if low is None or high is None else (high - low, True)
    if not algebra.positive(width, True, hard=False):
        return False
    algebra.keep(width, algebra.possible(width))
    first: Poly
    second: Poly
    first, second = (low, high) if both else (low, ONE) if low is not None else (high, -ONE)
    if degree > 4:  # most plans fail at an end, which costs far less to try
        algebra.work.spend(degree * len(poly) // TERMS)
        ends = (reduce(lambda total, part: total * end + part, parts[::-1]) for end in (low, high) if end is not None)
        if not all(_follow(algebra, c, False, rest) for c in ends):
            return False
    new = [parts[-1]]
    for k, part in enumerate(parts[-2::-1], 1):
        algebra.work.spend((sum(map(len, new)) + 10 * k) // TERMS)
        new = [first * a + second * b for a, b in zip([*new, 0], [0, *new], strict=True)]
        new = [c + part * (comb(k, i) if both else i == 0) for i, c in enumerate(new)]
    if not all(_follow(algebra, c, False, rest) for c in new):
        return False
    products: list[Factors] = [[(c, 1), (f, i), (g, degree - i)] for i, c in enumerate(new) if c]
    if strict and both and all(c.is_constant() and c for c in new):
        least = min(c.leading_coefficient() / comb(degree, i) for i, c in enumerate(new))
        products = [[(c - least * comb(degree, i), 1), (f, i), (g, degree - i)] for i, c in enumerate(new)]
        products.append([(least, 1), (width, degree)])
    elif strict and not any(
        (i == 0 or algebra.is_known(f, True))
        and (i == degree or algebra.is_known(g, True))
        and _follow(algebra, c, True, rest)
        for i, c in enumerate(new)
    ):
        return False
    return algebra.derive(poly, strict, [[DENIAL, (width, degree)], *products])


def by_square(algebra: Algebra, poly: Poly, strict: bool) -> bool:
    """4a (a x^2 + b x + c) = (2a x + b)^2 + 4ac - b^2."""
    for atom in (atom for atom in atoms_of(poly) if poly.degrees()[atom] == 2 and atom not in algebra.balls):
        c, b, a = coefficients(poly, atom)
        if algebra.positive(a, True, hard=False) and _follow(algebra, rest := 4 * a * c - b * b, strict, []):
            return algebra.derive(poly, strict, [[DENIAL, (4 * a, 1)], [(2 * a * RING.gen(atom) + b, 2)], [(rest, 1)]])
    return False
