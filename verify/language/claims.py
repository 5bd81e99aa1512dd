"""A user's claim, and other values for a text's constants, from what was typed."""

from collections.abc import Mapping

from sympy import Basic

from verify.errors import InputError
from verify.language.reader import Reader, is_condition
from verify.language.sizes import constant_value
from verify.language.spelling import quoted, unknown
from verify.language.text import hypothesis_text, text
from verify.language.unfold import Problem, Settings
from verify.model.claim import Claim
from verify.model.theory import Theory


def read(theory: Theory, source: str) -> Basic:
    return Reader(source, theory.names, theory.functions).formula()


def read_claim(theory: Theory, states: str, *given: str, id: str = "claim", title: str = "") -> Claim:
    """The hypothesis keeps the order typed."""
    statement = read(theory, states)
    if not is_condition(statement):
        raise InputError(f"{quoted(states)} is a number; a claim compares, as in 'LHS <= RHS'")
    readers = (Reader(condition, theory.names, theory.functions) for condition in given if str(condition).strip())
    hypothesis = [part for reader in readers for part in reader.conditions()]
    if hypothesis and not any(part.free_symbols for part in hypothesis):
        raise InputError(f"the hypothesis {quoted(given[0])} names no quantity, so it is simply true or false")
    # Witness files get the claim as it is printed, so that form must be within the limits too.
    for printed in filter(None, (text(statement), hypothesis_text(hypothesis))):
        read(theory, printed)
    claim = Claim(id, title, statement, hypothesis, by=())
    Problem.of(claim, {})  # refuses what the engine cannot take
    return claim


def read_settings(theory: Theory, values: Mapping[str, str]) -> Settings:
    """By name, from text such as "6*e"."""
    settings = {}
    for name, typed in sorted(values.items()):
        if name not in theory.constants:
            raise unknown("constant", name, theory.constants)
        settings[name] = read(theory, typed)
        if constant_value(settings[name]) is None:
            raise InputError(f"{name} needs a finite real number without names, such as 6*e, not {quoted(typed)}")
    return settings
