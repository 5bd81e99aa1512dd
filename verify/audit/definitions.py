"""What the names in a statement stand for, as text. A statement changes when one of these does."""

import re
from collections.abc import Mapping

from sympy import evaluate

from proofs.notation import FUNCTIONS, NAMES, Density, lam
from verify.audit.model import Outcome
from verify.language.text import hypothesis_text, text
from verify.language.unfold import Settings


def definitions(settings: Settings) -> dict[str, str]:
    meanings = {}
    for name, symbol in NAMES.items():
        meaning = settings.get(name, symbol.definition)
        meanings[name] = hypothesis_text(symbol.domain) if meaning is None else text(meaning)
    for name, function in FUNCTIONS.items():
        with evaluate(False):
            meaning = function(lam).definition()
        meanings[name] = "" if meaning is None else text(meaning)
        if issubclass(function, Density):  # the integrators read these, not the density
            prior = function.prior
            meanings[name] += f" on [{text(prior.lo)}, {text(prior.hi)}]"
            meanings[name] += f", with shares {' and '.join(map(text, prior.shares))} of {text(prior.radial)}"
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


def redefined(outcome: Outcome, before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """The names behind a statement whose definitions differ. A report that records none tells of none."""
    return [name for name, meaning in behind(outcome, before).items() if now and now.get(name) != meaning]
