"""Look for a combination of known inequalities that is contradictory."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement

from gmpy2 import mpq

from verify.kernel.ratio import ATOMS
from verify.tactics.rows import Coefficients, Fact, Product, Sign, SignOf, powers, sign_of_product

PIVOTS, WORK = 300, 20_000  # give up after so many pivots, or so many changed entries
_HIGH_BITS = int.from_bytes(b"\x80" * ATOMS)


def conflict(rows: Sequence[tuple[Coefficients, Sign]], sign_of: SignOf) -> dict[int, mpq] | None:
    """Weights with which the rows sum to terms of the wrong sign, by the simplex method.

    The system is homogeneous, so `> 0` may be read as `>= 1`.
    """
    names: dict[Hashable, int] = {}
    bounded: set[int] = set()
    table: dict[int, Coefficients] = {}  # each basic variable in terms of the others, all shifted to a lower bound of 0
    origin: dict[int, tuple[int, int]] = {}
    for position, (row, sign) in enumerate(rows):
        for direction in (1, -1) if sign == "==" else (1,):
            slack = -1 - len(origin)
            origin[slack] = position, direction
            line: Coefficients = {None: mpq(-(sign == ">"))}
            for term, coefficient in row.items():
                known, name = sign_of(term), names.setdefault(term, len(names))
                line[name] = coefficient * (-direction if known < 0 else direction)
                if known:
                    bounded.add(name)
                    line[None] += line[name] * (abs(known) - 1)
            table[slack] = line
    bounded.update(origin)
    crowd = Counter(name for line in table.values() for name in line)

    work = 0
    for pivots in range(PIVOTS):
        violated = [name for name, line in table.items() if line.get(None, 0) < 0]
        if not violated or work > WORK:
            return None
        # Short rows and rare variables keep the table sparse. Bland's rule, which cannot cycle, takes over later.
        greedy = pivots < PIVOTS // 3
        leaving = min(violated, key=lambda name: len(table[name])) if greedy else max(violated)
        line = table.pop(leaving)
        free = [name for name in line if name is not None and name not in bounded]
        movable = free or [name for name, c in line.items() if c > 0]
        if not movable:
            weights: dict[int, mpq] = defaultdict(mpq)
            for name, c in (line | {leaving: mpq(-1)}).items():
                if name in origin:
                    weights[origin[name][0]] -= c * origin[name][1]
            return weights
        entering = min(movable, key=crowd.__getitem__) if greedy else max(movable)
        scale = line.pop(entering)
        solved = {name: -c / scale for name, c in line.items()} | {leaving: 1 / scale}
        for other in table.values():
            if weight := other.pop(entering, None):
                work += len(solved)
                for name, c in solved.items():
                    if total := other.get(name, 0) + weight * c:
                        other[name] = total
                    else:
                        other.pop(name, None)
        if entering in bounded:
            table[entering] = solved
    return None


def _multiply(product: Product, sign_of: SignOf) -> Coefficients:
    monomial, facts = product
    if not monomial and len(facts) == 1:
        return facts[0].row
    row = {monomial: mpq(-1 if sign_of(monomial) < 0 else 1)}
    for fact in facts:
        result: Coefficients = defaultdict(mpq)
        for term, c in row.items():
            for other, d in fact.row.items():
                result[term + other] += c * d
        row = result
    return {term: c for term, c in row.items() if c}


def _grow(
    seeds: list[Product], facts: Sequence[Fact], sign_of: SignOf, rounds: int, most: int
) -> dict[Product, Coefficients]:
    """Starting from the seeds, add the multiples of facts that would cancel a term. After `rounds`, add plain facts."""
    holders = defaultdict(list)
    for fact in facts:
        for term, c in fact.row.items():
            holders[term].append((fact, c > 0))
    holders.pop(0, None)
    chosen = {seed: _multiply(seed, sign_of) for seed in seeds}
    fresh, seen = list(chosen), set()
    while fresh:
        wanted = []
        for product in fresh:
            both = sign_of_product(product, sign_of) == "=="
            wanted += [
                (term, up) for term, c in chosen[product].items() for up in ((True, False) if both else (c < 0,))
            ]
        fresh = []
        for term, up in wanted:
            if (term, up) in seen:
                continue
            seen.add((term, up))
            wide = rounds > 0 and len(chosen) < most
            for divisor in (
                [d for d in holders if ((term | _HIGH_BITS) - d) & _HIGH_BITS == _HIGH_BITS] if wide else [term]
            ):
                known = sign_of(term - divisor)
                for fact, positive in holders.get(divisor, ()):
                    product = (term - divisor, (fact,))
                    if product not in chosen and (fact.sign == "==" or (known and (positive == (known > 0)) == up)):
                        chosen[product] = _multiply(product, sign_of)
                        fresh.append(product)
        rounds -= 1
    return chosen


def _prune(chosen: dict[Product, Coefficients], sign_of: SignOf) -> dict[Product, Coefficients]:
    """Drop the rows with a term that nothing can cancel."""
    offers, needs = {}, {}
    for product, row in chosen.items():
        offers[product] = {(term, c > 0) for term, c in row.items()}
        needs[product] = {(term, not up) for term, up in offers[product] if sign_of(term) * (1 if up else -1) >= 0}
        if product[1][0].sign == "==" or product[1][-1].sign == "==":
            offers[product] |= {(term, not up) for term, up in offers[product]}
    while True:
        offered = set().union(*map(offers.__getitem__, chosen))
        kept = {product: row for product, row in chosen.items() if needs[product] <= offered}
        if len(kept) == len(chosen):
            return kept
        chosen = kept


def _plans(
    denials: Sequence[Fact], facts: Sequence[Fact], extra: Sequence[Fact], sign_of: SignOf, hard: bool
) -> Iterator[dict[Product, Coefficients]]:
    """Ever larger sets of products."""
    seeds: list[Product] = [(0, (denial,)) for denial in denials]
    if not hard:
        yield _grow(seeds, facts, sign_of, 0, 0)
        return
    yield _grow(seeds, facts, sign_of, 1, 200)
    if extra:
        yield _grow(seeds, [*facts, *extra], sign_of, 1, 200)
    present = _atoms(denials[0])
    related = [fact for fact in facts if _atoms(fact) & present]
    inner = [fact for fact in related if _atoms(fact) <= present and len(fact.row) > 1]
    yield _grow(
        seeds + [(0, pair) for pair in combinations_with_replacement([*denials, *inner[-14:]], 2)], facts, sign_of, 0, 0
    )
    units = [1 << 8 * (ATOMS - 1 - atom) for atom in sorted(set().union(*map(_atoms, related)))]
    scaled: list[Product] = [(unit, tuple(denials)) for unit in units if sign_of(unit)]
    yield _grow(seeds, [*facts, *extra], sign_of, 3, 200)
    yield _grow(seeds + scaled, facts, sign_of, 1, 400)
    yield _grow(seeds + scaled, facts, sign_of, 2, 500)


def _stuck(denial: Fact, facts: Sequence[Fact], sign_of: SignOf) -> bool:
    """Whether it has a term that no plain fact can cancel, as most do."""
    return any(
        sign_of(term) * c >= 0
        and not any(term in fact.row and (fact.sign == "==" or fact.row[term] * c < 0) for fact in facts)
        for term, c in denial.row.items()
        if term
    )


@lru_cache(20_000)
def combination(
    denials: tuple[Fact, ...], facts: tuple[Fact, ...], extra: tuple[Fact, ...], sign_of: SignOf, hard: bool
) -> dict[Product, mpq] | None:
    """Weighted products that contradict the denials. `extra` facts are tried only if the others fail.

    It is remembered, since cases and steps ask the same questions again, and most have no answer.
    """
    if not hard and len(denials) == 1 and _stuck(denials[0], facts, sign_of):
        return None
    for plan in _plans(denials, facts, extra, sign_of, hard):
        chosen = _prune(plan, sign_of)
        products = list(chosen)
        if any(fact in denials for _, factors in products for fact in factors):
            weights = conflict([(chosen[product], sign_of_product(product, sign_of)) for product in products], sign_of)
            if weights:
                return {products[position]: weight for position, weight in weights.items() if weight}
    return None


def _atoms(fact: Fact) -> set[int]:
    union = 0
    for term in fact.row:
        union |= term
    return {atom for atom, power in enumerate(powers(union)) if power}
