"""The parts of the kernel's terms and conditions."""

from functools import lru_cache

from verify.kernel.facts import RELATIONS
from verify.kernel.terms import Term, factor


@lru_cache(50_000)
def subterms(term: Term) -> tuple[Term, ...]:
    """Each once, the innermost first. A prior's are left out."""
    if not isinstance(term, tuple) or term[0] == "prior":
        return (term,)
    return (*dict.fromkeys(inner for part in term[1:] for inner in subterms(part)), term)


def with_head(term: Term, *heads: str) -> list[Term]:
    return [part for part in subterms(term) if isinstance(part, tuple) and part[0] in heads]


def replaced(term: Term, old: Term, new: Term) -> Term:
    if term == old or not isinstance(term, tuple):
        return new if term == old else term
    return (term[0], *(replaced(part, old, new) for part in term[1:]))


def is_relation(condition: Term) -> bool:
    return condition[0] in RELATIONS or condition[0] == "solvent"


def sides(condition: Term) -> tuple[str, Term, Term]:
    return (">", factor(condition[1]), 0) if condition[0] == "solvent" else condition


def parts(*conditions: Term) -> list[Term]:
    return [part for each in conditions for part in (parts(*each[1:]) if each[0] == "and" else [each])]
