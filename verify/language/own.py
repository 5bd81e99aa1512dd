"""What users bring: a claim, a file of claims, and other values for the paper's constants."""

import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path

import msgspec
import sympy

from proofs.claim import Claim
from proofs.constants import CONSTANTS
from proofs.symbols import ville
from verify.errors import InputError
from verify.language.parse import is_condition, parse, parse_conditions
from verify.language.sizes import constant_value
from verify.language.spelling import quoted, unknown
from verify.language.text import hypothesis_text, text
from verify.language.unfold import Problem, Settings
from verify.reading import read_bytes

OWN = Claim.result  # the label of a user's claims, which belong to no result of the paper
FILE_BYTES = 1_000_000
TITLE_LENGTH = 500
_ID = re.compile(r"(?=.{1,60}$)(?!.*--)\w[\w.+-]*([ /]\w[\w.+-]*)*")

# A line may break, but not where \\nu would have broken it.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|[\t\r](?=[a-z])|\n(?=(u|e|eq|abla|ot)\b)")


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    id: str
    states: str
    title: str = ""
    given: str = ""


def own_claim(states: str, *given: str, id: str = "claim", title: str = "") -> Claim:
    """A claim from its text. The hypothesis keeps the order typed."""
    statement = parse(states)
    if not is_condition(statement):
        raise InputError(f"{quoted(states)} is a number; a claim compares, as in 'LHS <= RHS'")
    hypothesis = [part for condition in given if str(condition).strip() for part in parse_conditions(condition)]
    if hypothesis and not any(part.free_symbols for part in hypothesis):
        raise InputError(f"the hypothesis {quoted(given[0])} names no quantity, so it is simply true or false")
    # The engine reads the event through what it implies, which is sound only for a plain assumption.
    if statement.has(ville) or any(part.has(ville) and not isinstance(part, ville) for part in hypothesis):
        raise InputError("ville(...) can only be assumed: put it in the hypothesis, joined by 'and'")
    # Workers and witness files get the claim as it is printed, so that form must be within the limits too.
    for printed in filter(None, (text(statement), hypothesis_text(hypothesis))):
        parse(printed)
    claim = Claim(id, title, statement, hypothesis)
    Problem.of(claim, {})  # refuses an integral that the engine cannot take
    return claim


def read_claims(file: str | Path, taken: Collection[str] = ()) -> list[Claim]:
    """The claims of a TOML file. `taken` holds the paper's labels and ids."""
    content = read_bytes(file, FILE_BYTES, "claims file")
    try:
        return _claims(tomllib.loads(content.decode("utf-8-sig")), taken)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    except (ValueError, RecursionError) as error:
        advice = "; text with a backslash needs single quotes" * (
            "Unescaped '\\'" in str(error) or "hex value" in str(error)
        )
        raise InputError(f"{file} is not TOML in UTF-8: {error}{advice}") from None


def _claims(document: dict[str, object], taken: Collection[str]) -> list[Claim]:
    for key in document.keys() - {"claim"}:
        raise InputError(f"unknown key {quoted(key)}; each claim starts with a line [[claim]]")
    tables = document.get("claim")
    if not tables or not isinstance(tables, list):
        raise InputError("no claims; each starts with a line [[claim]]")
    owners = dict.fromkeys(map(str.casefold, taken), "the paper")
    claims = []
    for number, table in enumerate(tables, 1):
        name = f"claim {number}"
        try:
            for key in table if isinstance(table, dict) else ():
                if key not in _Entry.__struct_fields__:
                    raise unknown("key", key, _Entry.__struct_fields__)
            entry = msgspec.convert(table, _Entry)
            name = f"claim {number} ({quoted(entry.id)})"
            if not _ID.fullmatch(entry.id):
                raise InputError(
                    "an id is up to 60 letters, digits and _ . + -, with / or a space between words and no --"
                )
            if owner := owners.get(entry.id.casefold()):
                raise InputError(f"{owner} already has this id")
            if len(entry.title) > TITLE_LENGTH:
                raise InputError(f"a title has at most {TITLE_LENGTH} characters")
            for key, value in table.items():
                if control := _CONTROL.search(value):
                    raise InputError(
                        f"its {key} holds the control character {control[0]!r}. "
                        "In double quotes TOML reads a backslash as an escape: use single quotes, as in '\\beta'"
                    )
            owners[entry.id.casefold()] = f"claim {number}"
            claims.append(own_claim(entry.states, entry.given, id=entry.id, title=entry.title))
        except (InputError, msgspec.ValidationError) as error:
            raise InputError(f"{name}: {error}") from None
    return claims


def read_settings(values: Mapping[str, str]) -> Settings:
    """Other values for the paper's constants, by name, from text such as "6*e"."""
    settings = {}
    for name, typed in sorted(values.items()):
        if name not in CONSTANTS:
            raise unknown("constant", name, CONSTANTS)
        settings[name] = parse(typed)
        if (value := constant_value(settings[name])) is None:
            raise InputError(f"{name} needs a finite real number without names, such as 6*e, not {quoted(typed)}")
        if name == "prior_scale" and value <= constant_value(sympy.E) * (1 + value.context.mpf("1e-1000")):
            raise InputError(f"prior_scale must exceed e: at {quoted(typed)} the Robbins priors are no densities")
    return settings
