"""Find a proof of a claim, and have the kernel check it."""

from dataclasses import replace
from functools import lru_cache

from sympy import Expr, Lt, evaluate

from verify.calculus.precision import arb_precision
from verify.errors import InputError
from verify.kernel.closure import Attempt, Closure, checked
from verify.kernel.proof import BITS
from verify.kernel.terms import Open, Term
from verify.language.statements import Statements, statement_of
from verify.language.unfold import Problem, Settings
from verify.model.claim import OWN, Claim
from verify.model.game import n
from verify.model.rules import RULES
from verify.tactics.algebra import Exhausted, Work
from verify.tactics.citations import Library
from verify.tactics.context import Context
from verify.tactics.explain import left_open
from verify.tactics.links import Link, cite
from verify.tactics.paths import Automatic
from verify.tactics.subterms import with_head

WORK = 14_000  # for a user's claim: about as many small linear programs
NEAREST = 5  # earlier steps of a long proof that are tried first
BRIEF = 1_500  # for each goal in a line of the paper
_BEHIND = {"sum": "sum", "f": "sum", "best": "best bet", "mass": "integral", "mixed": "integral"}


def statements(known: Library, settings: Settings) -> Statements:
    return _statements(known, frozenset(settings.items()))


@lru_cache(8)
def _statements(known: Library, settings: frozenset[tuple[str, Expr]]) -> Statements:
    return Statements(known.claims, known.rules, dict(settings))


def _briefly(context: Context, goal: Term) -> None:
    """A line of a printed proof follows by algebra or by a short search, and only from what it cites."""
    try:
        context.require(goal)
    except Open:
        work, context.work = context.work, Work(BRIEF)
        try:
            if not context.contradictory():
                Automatic(list(context.used.claims.rules), (), cite)(context, goal)
        finally:
            context.work = work


def attempt(claim: Claim, settings: Settings, known: Library, automatic: bool = False, search: bool = True) -> Attempt:
    """If `automatic`, the search is long, and may cite any result. With no `search` at all, algebra must do."""
    if claim.by is None:
        return Attempt("no proof is offered")
    claims, named = statements(known, settings), tuple(known.uses(claim))
    if automatic:
        link = Link(claim, known, claims, Work(WORK), Automatic(list(known.rules), known.results, cite))
    else:
        link = Link(claim, known, claims, Work(), _briefly if search else Context.require)
    with arb_precision(BITS), evaluate(False):
        try:
            statement = statement_of(claim, settings)
            found = checked(statement, link.prove(statement), claims)
        except InputError as error:
            return Attempt(str(error), cited=named)
        except (Open, Exhausted, ArithmeticError, RecursionError, ValueError) as error:  # floats steer some tactics
            return Attempt(left_open(error, link), cited=() if automatic else named)
    cited = tuple(dict.fromkeys((*(() if automatic else named), *found.cited)))
    rules = {*found.rules, *(known.rules[id_].title for id_ in cited if id_ in known.rules)}
    rules |= {_BEHIND[part[0]] for part in with_head(("and", statement.states, *statement.given), *_BEHIND)}
    return replace(found, rules=frozenset(rules & RULES.keys()), cited=cited)


def link_of(id_: str, settings: Settings, known: Library) -> Attempt:
    """A user's claim gets every tactic."""
    return _link_of(id_, frozenset(settings.items()), known)


@lru_cache(2048)
def _link_of(id_: str, settings: frozenset[tuple[str, Expr]], known: Library) -> Attempt:
    claim = known.claims[id_]
    earlier = [reason for reason in claim.by or () if isinstance(reason, str)]
    if claim.result == OWN and len(earlier) > 2 * NEAREST:  # all the steps of a long proof would crowd the record
        near = replace(claim, by=[reason for reason in claim.by or () if reason not in earlier[:-NEAREST]])
        if not (found := attempt(near, dict(settings), known, automatic=True)).gap:
            return found
    return attempt(claim, dict(settings), known, automatic=claim.result == OWN)


def closure(known: Library, settings: Settings) -> Closure:
    return Closure(known.rules, lambda id_: link_of(id_, settings, known))


def is_grounded(link: Attempt, settings: Settings, known: Library) -> bool:
    """Whether the link is closed, and all that it cites is proved."""
    grounds = closure(known, settings)
    return not link.gap and not any(grounds.proof(id_).gap for id_ in link.cited)


def impossible(problem: Problem) -> bool:
    """Whether the kernel accepts that no case meets the problem's hypothesis."""
    with evaluate(False):
        absurd = Claim("", "", Lt(1, 0), [*problem.given, *[n >= 0] * problem.empty], by=())
    return not attempt(absurd, problem.settings, Library([])).gap
