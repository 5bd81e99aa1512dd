"""What the names in a statement stand for, as text. A statement changes when one of these does."""

import re
from collections.abc import Mapping

from sympy import evaluate

from verify.audit.model import Outcome
from verify.language.text import hypothesis_text, text
from verify.language.unfold import Settings
from verify.model.game import Density, lam
from verify.model.symbols import Variable
from verify.model.theory import Theory


def definitions(theory: Theory, settings: Settings) -> dict[str, str]:
    meanings = {}
    for name, symbol in theory.names.items():
        if isinstance(symbol, Variable):
            meanings[name] = hypothesis_text(symbol.domain)
        elif symbol.definition is not None:
            meanings[name] = text(settings.get(name, symbol.definition))
    for name, function in theory.functions.items():
        with evaluate(False):
            meaning = function(*(function.parameters or [lam])).definition()
        meanings[name] = "" if meaning is None else text(meaning)
        if issubclass(function, Density):
            meanings[name] += f" on [{text(function.prior.lo)}, {text(function.prior.hi)}]"
    return {name: meaning for name, meaning in meanings.items() if meaning}


def behind(outcome: Outcome, meanings: Mapping[str, str]) -> dict[str, str]:
    """The definitions that a statement rests on, at any depth."""
    found: dict[str, str] = {}
    texts = [outcome.states, outcome.given]
    for formula in texts:
        for name in re.findall(r"\b[A-Za-z]\w*", formula):
            if name in meanings and name not in found:
                found[name] = meanings[name]
                texts.append(meanings[name])
    return found


def meanings_of(outcome: Outcome, shared: Mapping[str, str]) -> dict[str, str]:
    """Two documents in one baseline may give one name two meanings, so a claim keeps those of its own."""
    return {**shared, **outcome.meanings}


def redefined(outcome: Outcome, before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """The names behind a statement whose definitions differ. A report that records none tells of none."""
    return [name for name, meaning in behind(outcome, before).items() if now and now.get(name, "") != meaning]
