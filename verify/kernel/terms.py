"""Terms and conditions, as nested tuples.

A term is a rational, a name, or one of
    ("+", a, b, ...)   ("*", a, b, ...)   ("^", a, b)   ("ln", a)   ("exp", a)   ("pi",)
    ("abs", a)   ("min", a, b)   ("max", a, b)   ("if", condition, a, b)
    ("sum", a)                  over the path; it binds y
    ("f", bet)                  the log-wealth of a bet
    ("best", lo, hi)            the best bet between the two
    ("bell", a, b)              the integral of exp(-t**2)
    ("mass", prior, a, b)       the integral of a prior; "mixed" is that of the wealth times it
A prior is ("prior", lo, hi, density, mass from 0), and binds lam; an unknown mass is 0.
Nothing else has a value.

A condition is (relation, a, b), ("and", ...), ("or", ...), ("solvent", bet) or ("limit", a, name, value).
"""

from collections.abc import Mapping
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from flint import arb, fmpq
from gmpy2 import mpq

Term = Any
NUMBER = (int, mpq)


class Open(Exception):
    """A step does not follow. That says nothing about whether it is true."""


class Statement(NamedTuple):
    """For every path, m0 and value of the names that meet `given`, `states` is true."""

    given: tuple[Term, ...]
    states: Term


def minus(a: Term, b: Term) -> Term:
    return ("+", a, ("*", -1, b))


def over(a: Term, b: Term) -> Term:
    return ("*", a, ("^", b, -1))


def factor(bet: Term) -> Term:
    """What one observation multiplies a bet's wealth by."""
    if "y" in names(bet):
        raise Open("a bet cannot depend on one observation")
    return minus(1, ("*", bet, "y"))


def allowed(bet: Term) -> Term:
    """That the bet is in I_m0."""
    return ("and", (">=", bet, over(-1, "m0")), (">=", over(1, minus(1, "m0")), bet))


@lru_cache(100_000)
def names(term: Term) -> frozenset[str]:
    """The free ones."""
    if not isinstance(term, tuple):
        return frozenset([term] if isinstance(term, str) else ())
    inner = frozenset(["m0"]) if term[0] == "prior" else frozenset().union(*map(names, term[1:]))
    return inner - {"y"} if term[0] == "sum" else inner


@lru_cache(100_000)
def is_read(term: Term) -> bool:
    """Whether it has no part that is ("unknown",). Two of those are not the same thing."""
    return not isinstance(term, tuple) or (term[0] != "unknown" and all(map(is_read, term[1:])))


def substitute(term: Term, at: Mapping[str, Term]) -> Term:
    """All at once. No value is let in under a binder that would capture it."""
    if not (used := names(term) & at.keys()):
        return term
    if used & {"y", "m0"}:
        raise Open("y and m0 belong to the path, and take no other values")
    if isinstance(term, str):
        return at[term]
    if term[0] == "limit" or (term[0] in ("sum", "f", "solvent") and any("y" in names(at[name]) for name in used)):
        raise Open("a value would be captured by a sum or a limit")
    return (term[0], *(substitute(part, at) for part in term[1:]))


def denial(condition: Term) -> Term:
    match condition:
        case (">" | ">=" as relation, a, b):
            return (">=" if relation == ">" else ">", b, a)
        case ("==" | "!=" as relation, a, b):
            return ("!=" if relation == "==" else "==", a, b)
        case ("and" | "or" as junction, *parts):
            return ("or" if junction == "and" else "and", *map(denial, parts))
    return ("unknown",)


def derivative(term: Term, name: str) -> Term:
    """Where both have a value, the term is differentiable and this is its derivative."""
    if name not in names(term):
        return 0
    match term:
        case str():
            return 1
        case ("+", *parts):
            return ("+", *(derivative(part, name) for part in parts if name in names(part)))
        case ("*", *most, last):
            rest = ("*", *most)
            first, second = ("*", derivative(rest, name), last), ("*", *most, derivative(last, name))
            return second if name not in names(rest) else first if name not in names(last) else ("+", first, second)
        case ("^", a, b) if name not in names(b):
            return ("*", b, ("^", a, b - 1 if isinstance(b, NUMBER) else minus(b, 1)), derivative(a, name))
        case ("^", a, b):
            return ("*", term, derivative(("*", b, ("ln", a)), name))
        case ("ln", a):
            return over(derivative(a, name), a)
        case ("exp", a):
            return ("*", term, derivative(a, name))
        case ("sum", a):
            return ("sum", derivative(a, name))
        case ("f", bet):
            return ("sum", derivative(("ln", factor(bet)), name))
    raise Open(f"the claim is not known to be smooth in {name}")


def exactly(number: Any) -> fmpq:
    return fmpq(int(number.numerator), int(number.denominator))


def enclosure(term: Term, at: Mapping[str, arb]) -> arb:
    """A ball around all its values. It is finite only if the term has a value at every point."""
    if not isinstance(term, tuple):
        return at.get(term, arb("nan")) if isinstance(term, str) else arb(exactly(term))
    parts = [enclosure(part, at) for part in term[1:]]
    match term[0], parts:
        case _ if not all(part.is_finite() for part in parts):
            return arb("nan")
        case "+" | "*", _:
            return reduce(arb.__add__ if term[0] == "+" else arb.__mul__, parts)
        case "^", [a, _] if isinstance(term[2], NUMBER) and term[2].denominator <= 2:
            return (a if term[2].denominator == 1 else a.sqrt()) ** int(term[2].numerator)
        case "^", [a, b]:
            return (b * a.log()).exp()
        case "ln" | "exp" | "abs", [a]:
            return a.log() if term[0] == "ln" else a.exp() if term[0] == "exp" else abs(a)
        case "min" | "max", [a, b]:
            return a.min(b) if term[0] == "min" else a.max(b)
    return arb.pi() if term == ("pi",) else arb("nan")
