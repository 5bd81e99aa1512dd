"""The cases of one claim: genes for its variables, then genes for the path, placed by what the hypothesis says."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np
from mpmath import mag
from numpy.random import Generator
from sympy import Basic, Eq, Gt, Lt, Max, Min, Ne, Not, evaluate

from verify.decide import Case
from verify.decide.arithmetic import Intervals, Undefined, Unknown
from verify.decide.terms import Term
from verify.decide.walk import walkers
from verify.language.unfold import Problem, free_names
from verify.model.game import ALL_BETS, Binary, S, V, m0, n, y
from verify.model.symbols import Name, Notation
from verify.search import genes as g
from verify.search.bounds import Bound, bounds_on
from verify.search.sampling import fractions, mix, signs
from verify.search.screen import Screen, is_constant, names_an_end
from verify.wealth.batch import NOISE, Batch
from verify.wealth.batch_rough import Array, Rough
from verify.wealth.path import Path, exact

with evaluate(False):
    NEARER, FARTHER = Min(m0, 1 - m0), Max(m0, 1 - m0)  # the distances of m0 from the ends of [0, 1]
NO_PATH = Path.of(g.HALF, {})
# A variable has three genes: where it is measured from, a sign, and ln of the distance.
FROM_END, FROM_ZERO, FROM_NEIGHBOUR, FROM_PEAK = range(4)


@dataclass(frozen=True)
class Cases:
    batch: Batch
    params: dict[str, Rough]
    at_bound: dict[Name, Array]  # which of the variable's bounds it stands for exactly, or -1


class Space:
    def __init__(self, problem: Problem, region: g.Region) -> None:
        self.problem = problem
        self.variables = sorted(problem.variables, key=lambda variable: variable != y)
        self.offset = 3 * len(self.variables)
        trees = (problem.states, *problem.given)
        self.has_path = problem.reads_path
        self.has_m0 = self.has_path or any(m0 in free_names(tree) for tree in trees)
        # An exact tie can break a strict claim, and is all that meets an equation.
        self.ties_matter = problem.states.has(Lt, Gt, Ne, Not) or any(part.has(Eq) for part in problem.given)
        self.bounds: dict[Name, list[Bound]] = {variable: [] for variable in self.variables}
        for condition in problem.given:
            present = [variable for variable in self.variables if variable in free_names(condition)]
            if present and present[-1] != y:
                self.bounds[present[-1]] += bounds_on(present[-1], condition)
        self.pins: set[Basic] = set()  # conditions that the region meets by construction, ties included
        self.limits: dict[Basic, g.Range] = {}  # of m0, n and the like, exactly and of any size
        self.past_floats = False  # whether a bound is beyond what the screen can place
        self.spread = self._range(V, pin=False)
        self.region = self._narrow(region)

    def _range(self, name: Basic, whole: bool = False, pin: bool = True) -> g.Range:
        ends: dict[bool, list[tuple[Fraction, Basic]]] = {False: [], True: []}  # lower bounds, upper bounds
        for condition in self.problem.given:
            for bound in bounds_on(name, condition):
                if bound.flips or not is_constant(bound.value) or (end := self.exact(bound, Case(NO_PATH))) is None:
                    continue
                if bound.strict:
                    room = min(abs(end), abs(1 - end) or Fraction(1)) if name != S else abs(end)
                    end += (-1 if bound.upper else 1) * (Fraction(1, 10**9) if whole else room / 10**12)
                ends[bound.upper].append((end, condition))
        low, high = (pick((end for end, _ in ends[upper]), default=None) for upper, pick in ((False, max), (True, min)))
        self.limits[name] = low, high
        for upper, found in ends.items():
            ends[upper] = [pair for pair in found if _placeable(pair[0])]
            self.past_floats |= ends[upper] != found
            self.pins.update(condition for _, condition in ends[upper] if pin)
        low, high = (pick((end for end, _ in ends[upper]), default=None) for upper, pick in ((False, max), (True, min)))
        return low, high

    def _narrow(self, region: g.Region) -> g.Region:
        def within(limits: g.Range, low: Fraction, high: Fraction) -> tuple[Fraction, Fraction]:
            ends = max(low, limits[0] or low), high if limits[1] is None else min(high, limits[1])
            return ends if ends[0] <= ends[1] and ends[1] > 0 and ends[0] < 1 else (low, high)

        means = within(self._range(m0), *region.m0)
        alone = means == region.m0
        low, high = self._range(FARTHER, pin=alone)
        beta = within((None if high is None else 1 - high, None if low is None else 1 - low), *region.beta)
        beta = within(self._range(NEARER, pin=alone), *beta)
        if not alone:
            means = within((beta[0], 1 - beta[0]), *means)
            if means[1] <= g.HALF or means[0] >= g.HALF:
                means = within((None, beta[1]) if means[1] <= g.HALF else (1 - beta[1], None), *means)
        still = self.spread[1] == 0
        self._range(n, True, pin=False)
        self.past_floats |= any(end and end > g.LONGEST for end in self.limits[n]) or self.problem.digits > 100
        return replace(
            region,
            m0=means,
            beta=beta,
            n=self._range(n, True),
            S=self._range(S, pin=False),
            still=still,
            binary=any(isinstance(part, Binary) for part in self.problem.given),
        )

    def settle(self, genes: Array) -> Array | None:
        """A space that must move its cases does so here, and says which of them arrived."""
        return None

    def exact(self, bound: Bound, case: Case, upper: bool | None = None) -> Fraction | None:
        """The bound if it is rational, or else a fraction just inside it."""
        params = {variable.name: Fraction(1, 2) for variable in self.variables} | dict(case.params)
        walker = next(walkers(self.problem, Case(case.path, params), Intervals))
        try:
            value = walker.reals.settle(walker.value(bound.value))
        except Undefined, Unknown:
            return None
        if not isinstance(value, Term):
            return None if isinstance(value, float) else exact(value)
        low, high = walker.known.arithmetic.ends(value.ball)
        if not low or abs(mag(low)) > 4000:
            return None
        inward = -1 if (bound.upper if upper is None else upper) else 1
        end = exact(high if inward > 0 else low)
        unit = Fraction(10) ** int(mag(low) * 3 // 10 - 25)
        return (end // unit + (inward > 0)) * unit

    def ends(self, case: Case) -> dict[str, g.Range]:
        """The range of each variable but `y`, from its bounds at this case."""

        def exactly(variable: Name, upper: bool) -> list[Fraction]:
            bounds = (bound for bound in self.bounds[variable] if bound.upper == upper and not bound.flips)
            return [end for bound in bounds if (end := self.exact(bound, case)) is not None]

        return {
            variable.name: (max(exactly(variable, False), default=None), min(exactly(variable, True), default=None))
            for variable in self.variables
            if variable != y
        }

    def sample(self, rng: Generator, size: int) -> Array:
        """Genes for the variables: every scale, both signs, simple numbers and the ends themselves."""
        shape = (len(self.variables), size)
        genes, u = np.empty((self.offset, size)), rng.random(shape)
        genes[0::3] = rng.choice([FROM_END] * 4 + [FROM_ZERO] * 2 + [FROM_NEIGHBOUR, FROM_PEAK], shape)
        genes[1::3] = signs(rng, shape)
        genes[2::3] = mix(
            rng,
            (6, np.log(u + 1e-300)),
            (3, rng.normal(0.5, 2, shape)),
            (2, rng.normal(0, 8, shape)),
            (1.5, 150 * u - 75),
            (1, np.log(fractions(rng, shape))),
            (1, np.log(rng.geometric(0.4, shape))),
            (1.2, 2 * g.NIL),
            shape=shape,
        )
        return genes

    def cases(self, genes: Array, batch: Batch | None = None) -> Cases:
        batch = batch or Batch(g.decode(genes[self.offset :], self.region))
        cases = Cases(batch, {}, {})
        screen, neighbour = Screen(batch, cases.params), np.ones(batch.size)
        for index, variable in enumerate(self.variables):
            own = genes[3 * index : 3 * index + 3]
            if variable == y:
                cases.params["y"] = Rough(
                    *(np.take_along_axis(part, _slot(own, batch), 0)[0] for part in (batch.y.mid, batch.y.rad))
                )
                continue
            cases.params[variable.name], cases.at_bound[variable] = self._place(variable, own, screen, neighbour)
            neighbour = cases.params[variable.name].mid
        return cases

    def _limits(self, variable: Name, screen: Screen) -> list[tuple[Array, Array, Array, Array]]:
        """For the lower end and the upper: its value, its error, which bound it is, and whether that is strict."""
        zero = np.zeros(screen.batch.size)
        ends = [(zero + sign * np.inf, zero, zero - 1, zero > 0) for sign in (-1, 1)]
        for index, bound in enumerate(self.bounds[variable]):
            value, upper = screen.value(bound.value), np.bool_(bound.upper)
            known = np.isfinite(value.rad) & np.isfinite(value.mid)
            for flip in map(screen.value, bound.flips):
                upper, known = upper ^ (flip.mid < 0), known & (np.abs(flip.mid) > flip.rad)
            for side, tighter in enumerate((~upper & (value.mid > ends[0][0]), upper & (value.mid < ends[1][0]))):
                if (rows := tighter & known).any():
                    mid, rad, which, strict = ends[side]
                    pairs = ((value.mid, mid), (value.rad, rad), (index, which), (bound.strict, strict))
                    mid, rad, which, strict = (np.where(rows, new, old) for new, old in pairs)
                    ends[side] = mid, rad, which, strict
        return ends

    def _place(self, variable: Name, genes: Array, screen: Screen, neighbour: Array) -> tuple[Rough, Array]:
        origin, sign, size = genes
        batch, ends = screen.batch, self._limits(variable, screen)
        low, high = ends[0][0], ends[1][0]
        distance = np.where(size > g.NIL, np.exp(np.minimum(size, 240)), 0)
        step, peak, first, last = sign * distance, 0.0, low, high
        if variable.bet and self.has_m0:
            first = np.where(np.isinf(low), np.minimum(-1 / batch.paths.m0, high), low)
            last = np.where(np.isinf(high), np.maximum(1 / batch.paths.rest, low), high)
            peak = batch.best_bet(ALL_BETS).mid if self.has_path else peak
            neighbour = np.where((sign > 0) & self.has_path, peak, neighbour)
        share = np.where(distance > 1, 1 / distance, distance) * (last - first)
        between = np.where(sign > 0, first + share, last - share)
        value = np.where(np.isinf(first), np.where(np.isinf(last), step, last - distance), first + distance)
        value = np.where(np.isfinite(last - first), between, value)
        wild = np.where(origin == FROM_ZERO, step, neighbour * (1 + step))
        wild = np.where(origin == FROM_PEAK, peak + step / np.sqrt(batch.V.mid) if self.has_path else 1 + step, wild)
        value = np.where((origin != FROM_END) & (wild > low) & (wild < high), wild, value)
        rad = np.where((value * 1024 % 1 == 0) & (np.abs(value) < 1e6), 0, NOISE * np.abs(value))
        at_bound = np.full(batch.size, -1)
        for (end, error, which, strict), inward in zip(ends, (1, -1), strict=True):
            margin = 4 * error + 1e-13 * np.abs(end) + 1e-60 * strict
            close = (inward * (value - end) <= margin) & (which >= 0)
            value = np.where(close, end + strict * inward * margin, value)
            rad = np.where(close, np.where(strict, NOISE * np.abs(value), error), rad)
            at_bound = np.where(close, np.where(strict, -1, 2 * which + (inward < 0)), at_bound)
        return Rough(value, np.where(np.isfinite(value), rad, np.inf)), at_bound

    def granted(self, cases: Cases, condition: Basic) -> Array:
        """Where a tie in this condition is exact by construction, and meets it."""
        rows = np.bool_(condition in self.pins)
        for variable, bounds in self.bounds.items():
            for index, bound in enumerate(bounds):
                if bound.condition == condition:
                    rows = rows | (cases.at_bound[variable] // 2 == index)
        if self.region.S[0] is not None and self.region.S[0] == self.region.S[1] and bounds_on(S, condition):
            rows = rows | (cases.batch.S.rad <= NOISE * np.abs(cases.batch.S.mid))
        return rows

    @property
    def fixed_V(self) -> Bound | None:
        """An equation that gives V from S and m0 alone, and not as 0."""
        for bound in (bound for part in self.problem.given if isinstance(part, Eq) for bound in bounds_on(V, part)):
            if free_names(bound.value) <= {S, m0} and not bound.value.has(Notation) and not self.region.still:
                return bound
        return None

    @cached_property
    def elusive(self) -> list[Basic]:
        """The hypothesis's equations, such as V == 2, that the genes meet only by luck."""
        placed = self.pins | {bound.condition for bounds in self.bounds.values() for bound in bounds}
        equations = (part for part in self.problem.given if isinstance(part, Eq) and part not in placed)
        return [part for part in equations if not names_an_end(part) and set(part.args) not in ({S, 0}, {V, 0})]

    @np.errstate(all="ignore")
    def case(self, genes: Array) -> Case:
        """The exact case that one column stands for."""
        path, values = g.exact_path(genes[self.offset :], self.region)
        path = path if self.has_m0 else NO_PATH
        params: dict[str, Fraction] = {}
        cases = self.cases(genes[:, None]) if self.variables else None
        for index, variable in enumerate(self.variables):
            assert cases
            if variable == y:
                params["y"] = values[_slot(genes[3 * index : 3 * index + 3, None], cases.batch)[0, 0]] - path.m0
                continue
            which, upper = divmod(int(cases.at_bound[variable][0]), 2)
            end = self.exact(self.bounds[variable][which], Case(path, params), bool(upper)) if which >= 0 else None
            params[variable.name] = g.simple(np.nan_to_num(cases.params[variable.name].mid[0])) if end is None else end
        return Case(path, params)


def _slot(genes: Array, batch: Batch) -> Array:
    """Which of the path's values `y` is."""
    used = np.cumsum(batch.paths.counts > 0, axis=0)
    return (used > (2 * genes[0] + (genes[1] > 0)) % np.maximum(used[-1], 1)).argmax(0)[None]


def _placeable(end: Fraction) -> bool:
    return end in (0, 1) or (abs(end) <= 10**200 and min(abs(end), abs(1 - end)) >= Fraction(1, 10**150))
