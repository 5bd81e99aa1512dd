"""How far each constant can move: before a proof opens, and before a statement fails."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial

from sympy import Basic, E, Expr, Limit, Rational, ceiling, evaluate

from verify.audit.conclude import cited
from verify.audit.judge import judge
from verify.audit.model import ConstantRow
from verify.audit.priors import check_priors
from verify.audit.threshold import Bracket, Trials, decimal, narrow
from verify.errors import InputError
from verify.language.text import text
from verify.language.unfold import Problem, Settings, free_names, reads_path, unfold
from verify.model.claim import OWN, Claim
from verify.model.game import Weight
from verify.model.symbols import Constant
from verify.model.theory import Theory
from verify.search.hunt import Budget
from verify.tactics.attempt import attempt, closure
from verify.tactics.citations import library

FINE, COARSE = 12, 3  # decimals: for a claim about the constant alone, and for any other
_REFUTING = Budget(cases=2_000, pool=20_000, rounds=1, islands=6, generations=12, decisions=2, ties=1)


def names_under(claim: Claim) -> frozenset[Basic]:
    """The constants, variables and best bets under it."""
    return frozenset().union(*map(_under, (claim.states, *claim.hypothesis)))


@cache
def _under(tree: Basic) -> frozenset[Basic]:
    plain = unfold(tree, {}, [Constant])
    formulas = [part for weight in plain.atoms(Weight) for part in weight.identity]
    names = free_names(plain).union(*map(_under, formulas))
    return names.union(*(part.atoms(Constant) for name in names for part in getattr(name, "domain", ())))


def _variables(claim: Claim) -> int:
    """The path counts as one."""
    return sum(not isinstance(name, Constant) for name in names_under(claim)) + reads_path(unfold(claim.states, {}))


@cache
def statements_of(theory: Theory) -> list[Claim]:
    """A document's statements, or else the paper's. One that only lacks an assumption stands in its mended form."""
    known = library(theory)
    printed = [
        claim
        for claim in theory.own or theory.claims.values()
        if claim.kind == "statement" and not claim.on and not claim.states.has(Limit)
    ]
    mended = [(claim, other) for claim in printed for other in known.mended(claim.id)]
    return [other for claim, other in mended if other.states == claim.states]


@cache
def links_under(theory: Theory) -> list[Claim]:
    """Those statements that have proofs, and every link under them."""
    roots = [claim.id for claim in statements_of(theory) if claim.by is not None]
    needed = set(roots).union(*(cited(theory, id_) for id_ in roots))
    return [claim for id_, claim in theory.claims.items() if id_ in needed]


@cache
def _needs_search(theory: Theory, id_: str) -> bool:
    """A link that algebra closes as printed gets only algebra at other values, since a search is slow to fail."""
    return bool(attempt(theory.claims[id_], {}, library(theory), search=False).gap)


@dataclass(frozen=True)
class _Scale:
    """Values from the limit (0 steps) to the present value, in steps of 10**-FINE, times e if the constant has one."""

    limit: Rational
    present: Expr
    unit: Expr

    @classmethod
    def of(cls, constant: Constant, settings: Settings, limit: Expr) -> _Scale:
        unit = E if (constant.definition.doit() / E).is_Rational and constant.definition != 0 else Rational(1)
        return cls(Rational(limit.doit() / unit), settings.get(constant.name, constant.definition), unit)

    @property
    def steps(self) -> int:
        return int(ceiling(abs(self.present.doit() / self.unit - self.limit) * 10**FINE))

    def _multiple(self, steps: int) -> Rational:
        return self.limit + Rational(steps if self.present.doit() / self.unit > self.limit else -steps, 10**FINE)

    def value(self, steps: int) -> Expr:
        return self.present if steps >= self.steps else self._multiple(steps) * self.unit

    def written(self, steps: int) -> str:
        if steps >= self.steps:
            return text(self.present)
        multiple = self._multiple(steps)
        return f"{Decimal(multiple.p) / multiple.q:f}" + ("*e" if self.unit is E else "")


def _frontier(
    claims: Sequence[Claim], scale: _Scale, passes: Callable[[Claim, Expr], bool]
) -> tuple[int, int, Claim | None]:
    """The fewest steps at which every claim passes; and the most at which one was seen to fail, with that claim."""

    ordered = sorted(claims, key=lambda claim: (_variables(claim), len(claim.by or ())))
    good, bad, binding = 10 ** (FINE - COARSE), 0, None
    waiting = list(ordered)
    while waiting and good < scale.steps:
        claim = waiting.pop(0)
        if passes(claim, scale.value(good)):
            continue
        grain = 10 ** (FINE - COARSE) if _variables(claim) else 1
        low, high = good // grain, -(-scale.steps // grain)
        bad, binding = good, claim
        # Many constants are sharp, so look beside the present value first.
        middle = high - 1
        while high - low > 1:
            if passes(claim, scale.value(middle * grain)):
                high = middle
            else:
                low, bad = middle, middle * grain
            middle = (low + high) // 2
        good = high * grain
        # What passed at a sharper value must pass at this one too.
        waiting += [other for other in ordered if other is not claim and not any(other is rest for rest in waiting)]
    return good, bad, binding


def _limit(constant: Constant, settings: Settings, stands: Callable[[Expr], bool]) -> Expr:
    """A document does not say which way is sharper: it is the way in which a claim fails, and else towards 0."""
    if constant.limit is not None:
        return constant.limit
    present = settings.get(constant.name, constant.definition).doit()
    unit = E if (present / E).is_Rational and present else 1
    reach = int(abs(present / unit)) + 2
    ends = [Rational(end) * unit for end in ((0, 16 * reach, -reach) if present > 0 else (-16 * reach, reach))]
    return next((end for end in ends if not stands(end)), ends[0])


def constant_row(theory: Theory, name: str, settings: Settings, seed: int, search: bool) -> ConstantRow:
    constant, known = theory.constants[name], library(theory)

    def has(id_: str) -> bool:
        return constant in names_under(known.claims[id_])

    def closes(claim: Claim, value: Expr) -> bool:
        gap = partial(attempt, claim, {**settings, name: value}, known, claim.result == OWN)
        return not gap(search=False).gap or (claim.result != OWN and _needs_search(theory, claim.id) and not gap().gap)

    def stands(claim: Claim, value: Expr) -> bool:
        changed = {**settings, name: value}
        try:
            check_priors(theory, changed if claim.result == OWN else {})
        except InputError:
            return True  # with no prior, there is no case to refute it
        return (
            judge(Problem.of(claim, changed), seed, "quick" if claim.result == OWN else "standard").verdict
            != "violated"
        )

    statements = [claim for claim in statements_of(theory) if has(claim.id)]
    with evaluate(True):
        limit = _limit(constant, settings, lambda value: all(stands(claim, value) for claim in statements))
        scale = _Scale.of(constant, settings, limit)
    links = [
        claim
        for claim in links_under(theory)
        if not claim.states.has(Limit) and any(map(has, [claim.id, *known.uses(claim)]))
    ]
    good, _, binding = _frontier(links, scale, closes)
    unproved = theory.own and (not links or any(closure(known, settings).proof(claim.id).gap for claim in statements))
    broken = unproved or (
        (settings or theory.own) and good >= scale.steps and not all(closes(claim, scale.present) for claim in links)
    )
    printed = [label for label, result in theory.results.items() if any(has(claim.id) for claim in result.claims)]
    row = ConstantRow(
        name=name,
        meaning=constant.meaning,
        printed=text(constant.definition),
        used_in=[claim.id for claim in statements] if theory.own else printed,
        supported=None if broken else scale.written(good),
        binds=binding.id if binding else None,
    )
    if search:
        _refute(row, theory, statements, scale, settings, seed)
    return row


def _refute(
    row: ConstantRow, theory: Theory, statements: Sequence[Claim], scale: _Scale, settings: Settings, seed: int
) -> None:
    """Find the value nearest to the supported one at which a statement has a certified counterexample."""
    with evaluate(True):
        start = Fraction(str(scale.value(10 ** (FINE - COARSE)) / scale.unit))
        present = Fraction(float(scale.present.doit() / scale.unit)).limit_denominator(10**9)
    row.searched_to = scale.written(10 ** (FINE - COARSE))

    def problem(claim: Claim, value: Fraction) -> Problem:
        changed = {**settings, row.name: Rational(value) * scale.unit}
        check_priors(theory, changed if claim.result == OWN else {})
        return Problem.of(claim, changed)

    for claim in statements:
        digits = 4 if _variables(claim) else FINE + 1
        trials = Trials(partial(problem, claim), seed, None if claim.result == OWN else _REFUTING, digits)
        if start != present and trials.search(start).verdict == "violated":
            narrow(trials, bracket := Bracket(start, present), 10**-COARSE)
            if bracket.refuted:
                start = bracket.refuted[0]
                row.refuted, row.refutes = decimal(start) + "*e" * (scale.unit is E), claim.id
