"""Inequalities by calculus: the mean value rule from a point of equality, and interval arithmetic away from one."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from math import ceil, exp, floor, inf, isfinite, log

from flint import arb
from gmpy2 import mpq

from verify.kernel.proof import Steps
from verify.kernel.ratio import ONE, Poly, atoms_of, factored, monomial, terms_of
from verify.kernel.terms import (
    NUMBER,
    Open,
    Statement,
    Term,
    derivative,
    enclosure,
    exactly,
    minus,
    names,
    over,
    substitute,
)
from verify.tactics.context import Context
from verify.tactics.polynomials import coefficients
from verify.tactics.samples import ball_at, ends, sign_at, simple, truth
from verify.tactics.scalar import Goal, prove, through
from verify.tactics.subterms import subterms

CELLS = 1500  # of one bisection
_RECIPROCAL = "r'"


def by_calculus(goal: Goal, context: Context, gap: Poly) -> Iterator[Steps | None]:
    slack = context.as_term(gap)
    variables = sorted(names(slack))
    if not goal.points:
        return
    if len(variables) == 1:
        yield from _on_a_line(goal, context, gap, variables[0])
        return
    moves = [move for name in variables for move in _moves(goal, context, gap, name)]
    for _, form, name, start in sorted(moves, key=lambda move: move[0])[:6]:
        yield _from_point(goal, form, name, start)


def _on_a_line(goal: Goal, context: Context, gap: Poly, name: str) -> Iterator[Steps | None]:
    fixed = [[end for end in side if not names(end)] for side in ends(context, name)]
    given = [condition for condition in goal.given if names(condition) <= {name}]
    if len(goal.variables) > 1:
        given += [(">=", name, end) for end in fixed[0]] + [(">=", end, name) for end in fixed[1]]
        alone = Goal(given, (goal.states[0], context.as_term(gap), 0), goal.work, goal.depth + 1)
        yield through(goal, alone, {})
        for _, form, _, start in _moves(goal, context, gap, name)[:2]:
            yield _from_point(goal, form, name, start)
        return
    lows, highs = ([float(ball_at(end, {})) for end in side] for side in fixed)
    low, high, slack = max(lows, default=-inf), min(highs, default=inf), minus(*goal.states[1:])
    for zero in _zeros(goal, slack, name):
        if low + 1e-12 < float(ball_at(zero, {})) < high - 1e-12:
            yield goal.by_cases((">=", name, zero))
            return
    if isfinite(low) and isfinite(high):
        yield _by_intervals(goal, name, fixed[0][lows.index(low)], fixed[1][highs.index(high)])
    for _, form, _, start in _moves(goal, context, gap, name)[:2]:
        yield _from_point(goal, form, name, start)
    ray = (low > 0 and high == inf) or (high < 0 and low == -inf)
    if ray and name != _RECIPROCAL and abs(ball_at(slack, {name: arb(1e9 if low > 0 else -1e9)})) < 1e-3:
        yield _at_reciprocal(goal, name, low > 0)
    cut = (
        mpq(0)
        if low == -inf and high == inf
        else mpq(ceil(2 * abs(low) + 1))
        if high == inf
        else mpq(floor(-2 * abs(high) - 1))
    )
    if isfinite(low) and isfinite(high):
        unit = mpq(2) ** floor(log((high - low) / 4, 2)) if high > low else 1
        cut = round((low + high) / 2 / unit) * unit
    yield goal.by_cases((">=", name, cut))


def _at_reciprocal(goal: Goal, name: str, positive: bool) -> Steps | None:
    """Infinity becomes 0, where the mean value rule can start."""
    side, flip = (">", _RECIPROCAL, 0) if positive else (">", 0, _RECIPROCAL), {name: over(1, _RECIPROCAL)}
    lemma = Goal(
        [side, *(substitute(part, flip) for part in goal.given)],
        substitute(goal.states, flip),
        goal.work,
        goal.depth + 1,
    )
    return through(goal, lemma, {_RECIPROCAL: over(1, name)})


def _zeros(goal: Goal, slack: Term, name: str) -> Iterator[Term]:
    """Where the slack touches 0, if that is at a simple number, or at its exponential, logarithm or root."""
    xs, rate = [float(point[name]) for point in goal.points], derivative(slack, name)
    heights = [ball_at(slack, point) for point in goal.points]
    for k in range(1, len(xs) - 1):
        if not heights[k] > heights[k - 1] and not heights[k] > heights[k + 1] and heights[k] < 0.1:
            left, right = xs[k - 1], xs[k + 1]
            for _ in range(42):
                middle = (left + right) / 2
                left, right = (middle, right) if sign_at(rate, {name: arb(middle)}) < 0 else (left, middle)
            options: list[Term] = [mpq(near) for x in (xs[k], left) for near in simple(x)]
            options += [("exp", mpq(near)) for near in simple(log(left))] if left > 0 else []
            options += [("ln", mpq(near)) for near in simple(exp(min(left, 20))) if near]
            options += [("*", 1 if left > 0 else -1, ("^", mpq(near), mpq(1, 2))) for near in simple(left * left)]
            yield from [zero for zero in options if sign_at(substitute(slack, {name: zero}), {}) == 0][:1]


def _by_intervals(goal: Goal, name: str, low: Term, high: Term) -> Steps | None:
    first, last = (
        mpq(end) if isinstance(end, NUMBER) else mpq(round(float(ball_at(end, {})) * 2**20) + way, 2**20)
        for end, way in ((low, -1), (high, 1))
    )
    slack, cuts, pending = minus(*goal.states[1:]), [first], [last]
    if not all(enclosure(slack, {name: arb(exactly(end))}) > 0 for end in (first, last)):
        return None
    for count in range(2 * CELLS):
        goal.work.spend(count % 40 == 0)
        if enclosure(slack, {name: arb(exactly(cuts[-1])).union(arb(exactly(pending[-1])))}) > 0:
            cuts.append(pending.pop())
        elif len(pending) < 60:
            pending.append((cuts[-1] + pending[-1]) / 2)
        else:
            break
        if not pending:
            context = goal.context()
            context.require((">=", name, first), (">=", last, name))
            return (*context.steps, ("interval", goal.states, name, tuple(cuts)))
    return None


def _forms(goal: Goal, context: Context, gap: Poly, name: str) -> Iterator[Term]:
    """Terms with the sign of the slack. Dividing by a logarithm's coefficient lets its derivative be rid of it."""
    yield minus(*goal.states[1:])
    yield (slack := context.as_term(gap))
    special = _special(context, gap, name)
    groups: dict[tuple[tuple[int, int], ...], Poly] = defaultdict(lambda: ONE * 0)
    for c, powers in terms_of(gap) if special else ():
        key = tuple(pair for pair in powers if pair[0] in special and pair[0] in context.logs)
        rising = tuple(pair for pair in powers if pair[0] in special and pair[0] in context.exponents)
        groups[key + rising] += c * monomial(powers) / monomial(list(key))
    for group in groups.values():
        divisor = [
            ("^", context.as_term(part), k) for part, k in factored(group)[1] if name in names(context.as_term(part))
        ]
        if divisor and (signs := goal.signs(("*", *divisor))) in ({1}, {-1}):
            yield ("*", int(signs.pop()), over(slack, ("*", *divisor)))


def _special(context: Context, poly: Poly, name: str) -> set[int]:
    """The logarithms and exponentials that move with the variable."""
    atoms = (atom for atom in atoms_of(poly) if atom in context.logs or atom in context.exponents)
    return {atom for atom in atoms if name in names(context.as_term(monomial([(atom, 1)])))}


def _moves(goal: Goal, context: Context, gap: Poly, name: str) -> list[tuple[tuple[int, ...], Term, str, Term]]:
    """Each form, with a point from which it seems to rise; the one with the simplest derivative first."""
    found = []
    others = [other for other in goal.variables if other != name]
    for form in _forms(goal, context, gap, name):
        with suppress(Open):
            twin, rate = context.branch(), derivative(form, name)
            factors = [part for part, _ in factored(twin.value(rate).top)[1] if len(twin.possible(part)) > 1]
            size = sum(len(_special(twin, part, name)) for part in factors), sum(map(len, factors))
            goal.work.spend(3 + len(goal.points) * len(subterms(rate)) // 100)
            starts = [*(end for side in ends(context, name) for end in side)]
            starts += (
                [0, 1, *others, *(root for part in factors for root in _roots(twin, part, name))] if others else []
            )
            for start in dict.fromkeys(starts):
                level = substitute(form, {name: start})
                if sign_at(level, goal.points[0]) >= 0 and all(
                    sign_at(level, point) >= 0 and not sign_at(("*", rate, minus(name, start)), point) < 0
                    for point in goal.points
                ):
                    found.append(((goal.signs(level) != {0} and bool(others), *size), form, name, start))
    return sorted(found, key=lambda move: move[0])


def _roots(context: Context, poly: Poly, name: str) -> Iterator[Term]:
    """If it is linear in the variable, in its logarithm or in its exponential."""
    for atom in atoms_of(poly):
        inner = context.as_term(monomial([(atom, 1)]))
        if inner in (name, ("ln", name), ("exp", name)) and len(parts := coefficients(poly, atom)) == 2:
            root = over(context.as_term(-parts[0]), context.as_term(parts[1]))
            if name not in names(root):
                yield root if inner == name else ("exp" if inner[0] == "ln" else "ln", root)


def _from_point(goal: Goal, form: Term, name: str, start: Term) -> Steps | None:
    """The form is least at `start`."""
    signs, level = goal.signs(minus(name, start)), substitute(form, {name: start})
    context, up = goal.context(), -1 not in signs
    term, first, last = (form, start, name) if up else (("*", -1, form), name, start)
    with suppress(Open):
        if {-1, 1} <= signs or not context.holds((">=", last, first)):
            return goal.by_cases((">=", name, start))
        spare = goal.states[0] == ">" and goal.signs(level) == {1}
        relation = ">" if goal.states[0] == ">" and not spare else ">="
        if relation == ">" and not context.holds((">", last, first)):
            return goal.by_cases((">", last, first))
        rise = (relation, substitute(term, {name: last}), substitute(term, {name: first}))
        if (rest := goal.under(rise).from_facts([(">" if spare else ">=", level, 0)])) is None:
            return None

        def show(inner: Context, point: str, trend: Term) -> None:
            between: list[Term] = [(">", name, start) if up else (">", start, name)]
            for condition in goal.given:
                strict = (">", *condition[1:]) if condition[0] == ">=" and name in names(condition) else condition
                with suppress(Open):
                    between += next(
                        ([c] for c in (strict, condition) if inner.holds(substitute(c, {name: point}), False)), []
                    )
            wanted = Goal(between, substitute(trend, {point: name}), goal.work, goal.depth)
            if any(truth(wanted.states, point) is False for point in wanted.points) or (steps := prove(wanted)) is None:
                raise Open("the derivative's sign is not shown")
            inner.lemma(Statement(wanted.given, wanted.states), steps, {name: point})

        context.mean_value(term, name, first, last, relation, show)
        return (("have", rise, tuple(context.steps)), *rest)
    return None
