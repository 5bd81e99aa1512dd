"""How far each constant can move: before a proof opens, and before a statement fails."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from sympy import Basic, E, Expr, Limit, Rational, evaluate

from proofs import paper
from proofs.claim import Claim
from proofs.constants import CONSTANTS
from proofs.symbols import Constant
from verify.audit.conclude import cited
from verify.audit.judge import judge
from verify.audit.model import ConstantRow
from verify.language.text import text
from verify.language.unfold import Problem, Settings, free_names, unfold
from verify.prover.citations import library
from verify.prover.link import attempt

FINE, COARSE = 12, 3  # decimals: for a claim about the constant alone, and for any other


@cache
def _unfolded(id_: str) -> tuple[Basic, ...]:
    claim = library().claims[id_]
    return tuple(unfold(part, CONSTANTS) for part in (claim.states, *claim.hypothesis))


@cache
def _names(id_: str) -> frozenset[Basic]:
    return frozenset().union(*map(free_names, _unfolded(id_)))


@cache
def _statements() -> list[Claim]:
    """The paper's statements. One that only lacks an assumption stands in its mended form."""
    known = library()
    printed = [claim for claim in paper.claims().values() if claim.kind == "statement" and not claim.on]
    mended = [(claim, other) for claim in printed for other in known.cited(claim.id, claim)]
    return [other for claim, other in mended if other.states == claim.states]


@cache
def _links() -> list[Claim]:
    """Those statements that have proofs, and every link under them."""
    roots = [claim.id for claim in _statements() if claim.by is not None]
    needed = set(roots).union(*map(cited, roots))
    return [claim for id_, claim in paper.claims().items() if id_ in needed]


@dataclass(frozen=True)
class _Scale:
    """Values from the limit (0 steps) to the present value, in steps of 10**-FINE, times e if the constant has one."""

    limit: Rational
    present: Expr
    unit: Expr

    @classmethod
    def of(cls, constant: Constant, settings: Settings) -> "_Scale":
        unit = E if constant.definition.has(E) else Rational(1)
        return cls(constant.limit.doit() / unit, settings.get(constant.name, constant.definition), unit)

    @property
    def steps(self) -> int:
        return int((abs(self.present.doit() / self.unit - self.limit) * 10**FINE).ceiling())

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
    ordered = sorted(claims, key=lambda claim: (len(_names(claim.id) - set(CONSTANTS.values())), len(claim.by or ())))
    good, bad, binding = 10 ** (FINE - COARSE), 0, None
    waiting = list(ordered)
    while waiting and good < scale.steps:
        claim = waiting.pop(0)
        if passes(claim, scale.value(good)):
            continue
        grain = 1 if _names(claim.id) <= set(CONSTANTS.values()) else 10 ** (FINE - COARSE)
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


def constant_row(name: str, settings: Settings, seed: int, search: bool) -> ConstantRow:
    constant, known = CONSTANTS[name], library()
    with evaluate(True):
        scale = _Scale.of(constant, settings)

    def has(id_: str) -> bool:
        return constant in _names(id_)

    def closes(claim: Claim, value: Expr) -> bool:
        return not attempt(claim, {**settings, name: value}).gap

    def stands(claim: Claim, value: Expr) -> bool:
        return judge(Problem.of(claim, {**settings, name: value}), seed, "standard").verdict != "violated"

    links = [
        claim for claim in _links() if not claim.states.has(Limit) and any(map(has, [claim.id, *known.uses(claim)]))
    ]
    good, _, binding = _frontier(links, scale, closes)
    broken = settings and good >= scale.steps and not all(closes(claim, scale.present) for claim in links)
    row = ConstantRow(
        name=name,
        meaning=constant.meaning,
        printed=text(constant.definition),
        used_in=[label for label, result in paper.RESULTS.items() if any(has(claim.id) for claim in result.claims)],
        supported=None if broken else scale.written(good),
        binds=binding.id if binding else None,
    )
    if search:
        statements = [claim for claim in _statements() if has(claim.id) and not claim.states.has(Limit)]
        _, bad, failing = _frontier(statements, scale, stands)
        if failing:
            row.refuted, row.refutes = scale.written(bad), failing.id
        row.searched_to = scale.written(10 ** (FINE - COARSE))
    return row
