"""Claims about paths: sum a bound on one observation, choose a bet, cite a result, and treat the rest as numbers."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product

from verify.kernel.ratio import ONE, RING, Poly, atoms_of, monomial, terms_of
from verify.kernel.terms import Open, Statement, Term, minus, names
from verify.kernel.values import Unsigned
from verify.tactics.context import Context
from verify.tactics.rows import strength
from verify.tactics.scalar import Goal, prove
from verify.tactics.subterms import is_relation, parts, replaced, sides, subterms, with_head

_OF_PATH = ("sum", "f", "best", "mass", "mixed")


def as_numbers(context: Context, condition: Term) -> bool:
    """Prove a condition, and use it, with a real variable in place of each quantity of the path."""
    at: dict[str, Term] = {}

    def stand_in(atom: int) -> str | None:
        kind = context.meanings[atom][0]
        if kind not in ("y", "m0", "sum", "whole") and (isinstance(kind, str) or kind[0] not in (*_OF_PATH, "if")):
            return None
        at[f"u{atom}'"] = context.as_term(RING.gen(atom))
        return f"u{atom}'"

    def plain(term: Term) -> Term:
        if term in ("y", "m0") or (isinstance(term, tuple) and term[0] in _OF_PATH):
            return context.as_term(context.value(term), stand_in)
        if isinstance(term, tuple) and term[0] == "solvent":
            return plain(sides(term))
        return (term[0], *map(plain, term[1:])) if isinstance(term, tuple) else term

    for part in with_head(condition, *_OF_PATH):
        _give_value(context, part)
    states = plain(condition)
    known = []
    for other in [other for other, surely in context.conditions.items() if surely]:
        with suppress(Open):
            if other in context.loaded or not is_relation(other) or "y" not in names(other):
                known.append(plain(other))
    for name in list(at):
        if sign := strength(context.possible(RING.gen(int(name[1:-1])))):
            known.append((">" if abs(sign) == 2 else ">=", *(name, 0)[:: 1 if sign > 0 else -1]))
    for given, share in _nearest(states, known):
        goal, steps = Goal(given, states, context.work), None
        with context.work.at_most(context.work.left * share):
            steps = prove(goal)
        if steps is not None:
            used = {name: value for name, value in at.items() if name in goal.variables}
            context.lemma(Statement(goal.given, states), steps, used)
            return context.holds(condition)
    return False


def _give_value(context: Context, term: Term) -> None:
    """Find the signs that it needs in order to have a value."""
    for _ in range(8):
        try:
            context.value(term)
            return
        except Unsigned as error:
            part, signs = context.as_term(error.args[0]), context.possible(error.args[0])
            facts = [fact for fact, sign in (((">", part, 0), 1), ((">", 0, part), -1)) if sign in signs]
            if not any(as_numbers(context, fact) for fact in facts):
                raise


def _nearest(states: Term, known: Sequence[Term]) -> Iterator[tuple[list[Term], float]]:
    """Ever more conditions, each set with its share of the work that is left.

    First those that bring no new logarithm or exponential, since others can crowd out the goal's own. Then all on the
    goal's variables, then all that are linked to those.
    """
    reach, own = set(names(states)), set(with_head(states, "ln", "exp"))
    near = [each for each in known if names(each) <= reach]
    if own and (plain := [each for each in near if own.issuperset(with_head(each, "ln", "exp"))]) != near:
        yield plain, 0.1
    yield near, 1
    for _ in range(5):
        reach.update(*(names(each) for each in known if names(each) & reach))
    if (linked := [each for each in known if names(each) <= reach]) != near:
        yield linked, 1


def _sums(context: Context, poly: Poly) -> list[int]:
    return [atom for atom in atoms_of(poly) if context.meanings[atom][0] == "sum"]


def _summand(context: Context, atom: int) -> Term:
    return context.as_term(context.meanings[atom][1][0])


def _add_up(context: Context, condition: Term) -> None:
    with suppress(Open):
        context.apply("sum", condition)
        context.absorb()


def _by_summing(context: Context, goal: Term) -> bool:
    """The slack as one sum over the path, each of whose terms is not negative."""
    gap = context.gap(goal)
    weights: dict[int, Poly] = defaultdict(lambda: ONE * 0)
    for c, powers in terms_of(gap):
        for atom in _sums(context, monomial(powers))[:1]:
            weights[atom] += c * monomial(powers) / RING.gen(atom)
    terms = [("*", context.as_term(weight), _summand(context, atom)) for atom, weight in weights.items()]
    if not terms or not as_numbers(context, each := ("==" if goal[0] == "==" else ">=", ("+", *terms), 0)):
        return False
    _add_up(context, each)
    return context.holds(goal)


def _moments(context: Context) -> None:
    """What any path shows: its observations lie in [0, 1], and a sum of squares is not negative."""
    below, above = ("+", "y", "m0"), minus(minus(1, "m0"), "y")
    sums = [atom for atom, (kind, _) in context.meanings.items() if kind == "sum" and _summand(context, atom) != 1]
    for term in (below, above, ("*", below, above)):
        _add_up(context, (">=", term, 0))
    for term in (_summand(context, atom) for atom in sums):
        if len(context.meanings) < 40 and any(_is_square_of(context, atom, term) for atom in sums):
            _add_up(context, (">=", ("^", minus(("*", ("sum", 1), term), ("sum", term)), 2), 0))


def _is_square_of(context: Context, atom: int, term: Term) -> bool:
    return not (context.meanings[atom][1][0] - context.value(term) * context.value(term)).top


def _optimal(context: Context, goal: Term, rules: Sequence[str], cite: Callable[..., Term]) -> None:
    """The best bet beats 0, and every bet that the claim speaks of."""
    whole = ("and", goal, *context.conditions)
    bets, bests = dict.fromkeys([0, *(part[1] for part in with_head(whole, "f"))]), with_head(whole, "best")
    for id_ in rules:
        states = context.used.claims.statement(id_).states
        if states[2:] == (("f", "lam"),) and with_head(states, "best")[0] in bests:
            for bet in (bet for bet in bets if ("f", bet) != states[1]):
                with suppress(Open):
                    cite(context, id_, {"lam": bet})
    context.absorb()


def _quantities(term: Term) -> set[Term]:
    return {part[:2] if part[0] == "mixed" else part for part in with_head(term, "best", "mixed")}


def _relevant(context: Context, goal: Term, results: Sequence[str]) -> list[str]:
    """The results that speak of the goal's wealths and bets, and of no other mixture or variable."""
    whole = ("and", "m0", goal, *context.conditions)
    wanted, free = _quantities(whole), names(whole)
    found, mixtures = [], {part for part in wanted if part[0] == "mixed"}
    for id_ in results if wanted else ():
        with suppress(Open):
            given, states = context.used.claims.statement(id_)
            own = _quantities(states)
            if own and all(part[0] == "best" for part in own - wanted) and names(("and", states, *given)) <= free:
                size = len(subterms(("and", states, *given)))
                found.append((own.isdisjoint(mixtures), size, id_))
    return [id_ for *_, id_ in sorted(found)]


class Automatic:
    """Proves a goal in a context by every method. It may cite the `rules` and the `results`."""

    def __init__(self, rules: Sequence[str], results: Sequence[str], cite: Callable[..., Term]) -> None:
        self.rules, self.results, self.cite = rules, results, cite

    def __call__(self, context: Context, goal: Term) -> None:
        if goal[0] == "and":
            for part in parts(goal):
                self(context, part)
                context.conclude(part, "have", part, ())
            return
        with suppress(Open):
            if context.holds(goal, False):
                return
        for twin in self._attempts(context, goal):
            context.__dict__ = twin.__dict__
            return
        context.require(goal)

    def _attempts(self, context: Context, goal: Term) -> Iterator[Context]:
        def tried(start: Context, method: Callable[[Context, Term], bool], work: float = 400) -> list[Context]:
            with suppress(Open), start.work.at_most(work):
                if method(twin := start.branch(), goal):
                    return [twin]
            return []

        if (
            not with_head(("and", goal, *context.conditions), *_OF_PATH)
            or not is_relation(goal)
            or goal[0] == "solvent"
        ):
            yield from tried(context, as_numbers, context.work.left - 100)
            return
        context = context.branch()
        for term in with_head(("and", goal, *context.conditions), "f", "sum"):
            with suppress(Open), context.work.at_most(1000):
                _give_value(context, term)
        context.absorb()
        for condition in [each for each in context.loaded if "y" in names(each) and each[0] in (">", ">=", "==")][2:]:
            _add_up(context, condition)
        _optimal(context, goal, self.rules, self.cite)
        yield from tried(context, Context.holds)
        with suppress(Open), context.work.at_most(1000):
            _give_value(context, minus(*goal[1:]))
        yield from tried(context, _by_summing, 5000)
        yield from tried(context, self._by_a_bet, 4000)
        _moments(wider := context.branch())
        yield from tried(wider, Context.holds)
        cited: list[str] = []
        whole = context.branch()
        with context.work.at_most(4000):
            for id_ in _relevant(context, goal, self.results):
                if (twin := self._citing(whole, [id_])) and len(twin.atoms) < 40 and len(twin.facts) > len(whole.facts):
                    whole, cited = twin, [*cited, id_]
                    if tried(whole, lambda twin, goal: twin.holds(goal, False)):
                        break
        if cited and tried(whole, Context.holds, 1500):
            for id_ in cited:  # each result that is left out is a proof less to check
                fewer = [other for other in cited if other != id_]
                if (twin := self._citing(context, fewer)) and tried(twin, Context.holds, 100):
                    whole, cited = twin, fewer
            yield from tried(whole, Context.holds, 1500)
        for twin in (context, wider, *(self._citing(context, [id_]) for id_ in cited[:4])):
            yield from tried(twin, as_numbers, 2000) if twin else ()

    def _by_a_bet(self, context: Context, goal: Term) -> bool:
        """A lower bound on the best wealth, from the wealth of a variable of the claim."""
        for best, bet in product(with_head(goal[1], "best"), sorted(names(goal) - {"m0", "y"})):
            _give_value(context, ("f", bet))
            if _by_summing(context, weaker := replaced(goal, ("f", best), ("f", bet))):
                _optimal(context, ("and", goal, weaker), self.rules, self.cite)
                return context.holds(goal)
        return False

    def _citing(self, context: Context, ids: Sequence[str]) -> Context | None:
        """None unless each hypothesis is plain."""
        twin = context.branch()
        with suppress(Open):
            for id_ in ids:
                if not all(twin.holds(part, False) for part in twin.used.claims.statement(id_).given):
                    return None
                self.cite(twin, id_, {})
                twin.absorb()
            if with_head(("and", *twin.conditions), "best") != with_head(("and", *context.conditions), "best"):
                _optimal(twin, ("and",), self.rules, self.cite)
            return twin
        return None
