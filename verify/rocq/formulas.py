"""The kernel's terms and conditions in the notation of Definitions.v, with a text's names folded back in."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from gmpy2 import mpq

from verify.kernel.terms import NUMBER, Open, Statement, Term, names

PRELUDE = ("Definitions", "Arithmetic", "Bets", "Calculus", "Limits", "Integrals", "Gaussian", "Enclosures")
BELL = ("exp", ("*", -1, ("^", "lam", 2)))
_KEYWORDS = (
    "as at by cofix else end exists exists2 fix for forall fun if in is let match mod return then using where with"
)
_LIBRARY = "Prop Set SProp Type True False R X Z PI Rabs Rmin exp exp_0 game ln pow2_abs sqrt cons nil"
_COMMANDS = "Axiom CoFixpoint Definition Fixpoint Hypothesis Parameter Theorem Variable"
_LOGIC = "False_ind conj eq_refl or_ind or_introl or_intror proj1 proj2"
_FUNCTIONS = {"ln": "Ln", "exp": "Exp", "abs": "Abs", "min": "Min", "max": "Max"}
_FUNCTIONS |= {head: head for head in ("f", "best", "solvent")}
_ATOM, _CALL, _POWER, _NEGATION, _PRODUCT, _SUM, _RELATION, _JUNCTION = 0, 10, 30, 35, 40, 50, 70, 80


class Unsupported(Open):
    """The kernel accepts a step that cannot be written for Rocq yet."""


def prelude(name: str) -> str:
    return (files("verify.rocq") / "prelude" / f"{name}.v").read_text("utf-8")


@cache
def _taken() -> frozenset[str]:
    declared = re.findall(r"(?:Definition|Lemma|Theorem|Fixpoint|Notation) (\w+)", "".join(map(prelude, PRELUDE)))
    return frozenset(
        [
            *declared,
            *f"{_KEYWORDS} {_LIBRARY} {_LOGIC} {_COMMANDS} Val MinusInf NoValue Game Signs path bounded".split(),
        ]
    )


def identifier(name: str) -> str:
    """Different names give different identifiers, and none hides one of the prelude's or of a proof's."""
    plain = re.sub(r"[^A-Za-z0-9_]", lambda found: f"'{ord(found[0]):x}'", name)
    plain = plain if plain[0].isalpha() else f"x''{plain}"
    return (
        f"{plain}'"
        if plain in _taken() or re.fullmatch(r"(h|fact|step|link|says)\d+|(Claim|Exists)_.*", plain)
        else plain
    )


def free_names(term: Term) -> frozenset[str]:
    return names(term) - {term[2]} if isinstance(term, tuple) and term[0] == "limit" else names(term)


def variables(statement: Statement) -> list[str]:
    return sorted((free_names(statement.states) | names(("and", *statement.given))) - {"m0", "y"})


def has_observation(statement: Statement) -> bool:
    return "y" in names(("and", statement.states, *statement.given))


def integrand(kind: str, prior: Term) -> Term:
    return prior[3] if kind == "mass" else ("*", ("exp", ("f", "lam")), prior[3])


def matches(pattern: Term, term: Term, found: dict[str, Term]) -> bool:
    """Whether the term is the pattern with values for its variables, which `found` receives."""
    if isinstance(pattern, str) and pattern not in ("m0", "y"):
        return bool(found.setdefault(pattern, term) == term) and "y" not in names(term)
    if not isinstance(pattern, tuple) or not isinstance(term, tuple) or pattern[0] == "prior":
        return bool(pattern == term)
    alike = pattern[0] == term[0] and len(pattern) == len(term)
    return alike and all(matches(a, b, found) for a, b in zip(pattern[1:], term[1:], strict=True))


class Printer:
    def __init__(self, definitions: Mapping[str, Term]) -> None:
        self.definitions = definitions
        self.used: dict[str, str] = {}  # the definitions in Rocq's words, each after those that it needs
        self.printed: dict[Term, tuple[int, str]] = {}

    def __call__(self, term: Term, level: int = _ATOM) -> str:
        if term not in self.printed:
            self.printed[term] = self._named(term) or self._written(term)
        own, text = self.printed[term]
        return text if own <= level else f"({text})"

    def statement(self, statement: Statement, of_reals: bool = False) -> str:
        """Inside a proof, a variable stands for any formula that has a value."""
        each = list(map(identifier, variables(statement)))
        parts = [f"forall {' '.join(each)} : {'R' if of_reals else 'X'},"] * bool(each)
        parts += [f"real {name} ->" for name in each if not of_reals]
        parts += ["forall y : R, observed y ->"] * has_observation(statement)
        parts += [f"{self(part, _JUNCTION)} ->" for part in statement.given]
        return "\n  ".join([*parts, self(statement.states, _JUNCTION)])

    def _named(self, term: Term) -> tuple[int, str] | None:
        for name, pattern in self.definitions.items() if isinstance(term, tuple) else ():
            found: dict[str, Term] = {}
            if matches(pattern, term, found):
                if name not in self.used:
                    head = " ".join([identifier(name), *(f"({identifier(each)} : X)" for each in found)])
                    self.used[name] = f"Definition {head} := {self._written(pattern)[1]}."
                return _CALL * bool(found), " ".join([identifier(name), *map(self, found.values())])
        return None

    def _written(self, term: Term) -> tuple[int, str]:
        if isinstance(term, str):
            return _ATOM, term if term in ("m0", "y") else identifier(term)
        if isinstance(term, NUMBER):
            whole = f"({term.numerator})" if term < 0 else str(term.numerator)
            return (_ATOM, whole) if term.denominator == 1 else (_PRODUCT, f"{whole} / {term.denominator}")
        match term:
            case ("+" | "*" | "and" | "or", only):
                return self._written(only)
            case (str(head),) if head in ("+", "*", "and", "or", "pi"):
                return _ATOM, {"+": "0", "*": "1", "and": "True", "or": "False", "pi": "PI"}[head]
            case ("+", *most, ("*", -1, last)):
                return _SUM, f"{self(('+', *most) if most[1:] else most[0], _SUM)} - {self(last, _PRODUCT)}"
            case ("+", *most, last):
                return _SUM, f"{self(('+', *most) if most[1:] else most[0], _SUM)} + {self(last, _PRODUCT)}"
            case ("*", *most, ("^", last, -1)):
                return _PRODUCT, f"{self(('*', *most) if most[1:] else most[0], _PRODUCT)} / {self(last, _POWER)}"
            case ("*", -1, last) if not self(last)[0].isdigit():
                return _NEGATION, f"- {self(last, _POWER)}"
            case ("*", *most, last):
                return _PRODUCT, f"{self(('*', *most) if most[1:] else most[0], _PRODUCT)} * {self(last, _POWER)}"
            case ("^", a, k) if isinstance(k, NUMBER) and k.denominator == 1:
                return _POWER, f"{self(a, _CALL)} ^ {self(k)}"
            case ("^", a, b):
                return _CALL, f"Sqrt {self(a)}" if b == mpq(1, 2) else f"Power {self(a)} {self(b)}"
            case ("if", *parts):
                return _CALL, " ".join(["when", *map(self, parts)])
            case ("sum", a):
                return _CALL, f"total (fun y : R => {self(a, _SUM)})"
            case ("mass" | "mixed" as kind, prior, a, b):
                return _CALL, f"integral (fun lam => {self(integrand(kind, prior), _SUM)}) {self(a)} {self(b)}"
            case ("bell", a, b):
                return _CALL, f"integral (fun lam => {self(BELL, _SUM)}) {self(a)} {self(b)}"
            case (">" | ">=" as relation, a, b):
                return _RELATION, f"{self(b, _SUM)} {relation.replace('>', '<')} {self(a, _SUM)}"
            case ("==" | "!=" as relation, a, b):
                return _RELATION, f"{self(a, _SUM)} {relation} {self(b, _SUM)}"
            case ("and" | "or" as junction, *parts):
                return _JUNCTION, (" /\\ " if junction == "and" else " \\/ ").join(self(p, _RELATION) for p in parts)
            case ("limit", a, name, ("inf",)):
                return _CALL, f"diverges (fun {identifier(name)} => {self(a, _SUM)})"
            case ("limit", a, name, value) if isinstance(value, int):
                return _CALL, f"tends (fun {identifier(name)} => {self(a, _SUM)}) {self(value)}"
            case (head, *parts) if head in _FUNCTIONS:
                return _CALL, " ".join([_FUNCTIONS[head], *map(self, parts)])
        raise Unsupported(
            "its limit is no whole number" if term[0] == "limit" else "a part of it has no notation in Rocq"
        )
