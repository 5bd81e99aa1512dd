"""A user's document: a TOML file of declarations and claims, read into a theory that extends a paper's."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import msgspec

from verify.errors import InputError
from verify.language.claims import read_claim
from verify.language.declarations import Declarations, Misplaced, extended
from verify.language.spelling import quoted, unknown
from verify.language.uses import read_reason
from verify.model.claim import OWN, Claim
from verify.model.reasons import Cite, Reason
from verify.model.theory import Theory
from verify.reading import read_bytes

FILE_BYTES = 1_000_000
TITLE_LENGTH = 500
STEPS = 100  # of one proof; also the most that one `uses` may list
_ID = re.compile(r"(?=.{1,60}$)(?!.*--)\w[\w.+-]*([ /]\w[\w.+-]*)*")
# A line may break, but not where \nu would have broken it.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|[\t\r](?=[a-z])|\n(?=(u|e|eq|abla|ot)\b)")
_KEYS = ("title", *Declarations.__struct_fields__, "claim")


class _Step(msgspec.Struct, forbid_unknown_fields=True):
    states: str
    title: str = ""
    given: str = ""
    uses: list[str] = []


class _Entry(_Step, kw_only=True):
    id: str
    steps: list[str | _Step] = []


def read_document(base: Theory, file: str | Path | None, variables: Sequence[str] = (), constant: str = "") -> Theory:
    """The base, with a file's names and claims, and with more real `variables`. `constant` is made one if it is not."""
    if file is None:
        return _document(base, "", "", tuple(variables), constant) if variables or constant else base
    content = read_bytes(file, FILE_BYTES, "claims file")
    try:
        return _document(base, content.decode("utf-8-sig"), Path(file).name, tuple(variables), constant)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    except (ValueError, RecursionError) as error:
        advice = "; text with a backslash needs single quotes" * bool(re.search("Unescaped|hex value", str(error)))
        raise InputError(f"{file} is not TOML in UTF-8: {error}{advice}") from None


@lru_cache(8)
def _document(base: Theory, source: str, name: str, variables: tuple[str, ...], constant: str) -> Theory:
    # A decimal stays as typed, since a float would not be exact.
    tables = tomllib.loads(source, parse_float=lambda typed: typed.replace("_", ""))
    for key in tables:
        if key not in _KEYS:
            raise InputError(f"{unknown('key', key, _KEYS)} Each claim starts with a line [[claim]]")
    try:
        title = _plain("title", msgspec.convert(tables.get("title", name), str))
        constants = tables.get("constants", {})
        if isinstance(constants, dict):
            tables["constants"] = {key: str(v) if type(v) is int else v for key, v in constants.items()}
        declared = msgspec.convert(tables, Declarations)
        entries = msgspec.convert(tables.get("claim", []), list[dict[str, Any]])
        declared.variables = dict.fromkeys(variables, "") | declared.variables
        if constant and constant not in (*base.constants, *declared.constants):
            declared.variables.pop(constant, "")
            declared.constants[constant] = "1"
        theory = extended(base, declared)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{error}; each claim starts with a line [[claim]]" if "claim" in tables else str(error)
        ) from None
    except Misplaced as error:
        raise InputError(f"{line_of(source, error.table, error.key)}{error}") from None
    own = _claims(theory, entries, source)
    return replace(theory, recipe=partial(_document, base, source, name, variables, constant), title=title, own=own)


def line_of(source: str, table: str, key: str = "", nth: int = 0) -> str:
    """ "line 7: ", for a key of a table or for the nth of an array of tables; empty if it is written another way."""
    name = re.escape(key)
    pattern = rf"^ *\[\[ *{table} *\]\]"
    if key:
        pattern = rf"^ *\[ *{table} *\. *[\"']?{name}[\"']? *\]|^ *\[ *{table} *\](?s:.*?)^ *[\"']?{name}[\"']? *[=.]"
    found = list(re.finditer(pattern, source, re.MULTILINE))
    return f"line {source.count(chr(10), 0, found[nth].end()) + 1}: " if nth < len(found) else ""


def _plain(key: str, value: str) -> str:
    if control := _CONTROL.search(value):
        raise InputError(
            f"its {key} holds the control character {control[0]!r}. "
            "In double quotes TOML reads a backslash as an escape: use single quotes, as in '\\beta'"
        )
    if key == "title" and len(value) > TITLE_LENGTH:
        raise InputError(f"a title has at most {TITLE_LENGTH} characters")
    return value


def _claims(theory: Theory, tables: Sequence[Mapping[str, Any]], source: str) -> list[Claim]:
    owners = dict.fromkeys(map(str.casefold, (*theory.results, *theory.claims, OWN) if tables else ()), "the paper")
    claims, ids = [], [str(table.get("id")) for table in tables]
    for number, table in enumerate(tables, 1):
        name = f"claim {number}"
        try:
            for key in table.keys() - set(_Entry.__struct_fields__):
                raise unknown("key", key, _Entry.__struct_fields__)
            entry = msgspec.convert(table, _Entry)
            name = f"claim {number} ({quoted(entry.id)})"
            if not _ID.fullmatch(entry.id):
                raise InputError(
                    "an id is up to 60 letters, digits and _ . + -, with / or a space between words and no --"
                )
            if owner := owners.get(entry.id.casefold()):
                raise InputError(f"{owner} already has this id")
            owners[entry.id.casefold()] = f"claim {number}"
            for claim in _with_steps(theory, entry, ids):
                if claim.step_of and owners.setdefault(claim.id.casefold(), name) != name:
                    raise InputError(f"{claim.id} is the id of another claim")
                claims.append(claim)
        except (InputError, msgspec.ValidationError) as error:
            raise InputError(f"{line_of(source, 'claim', nth=number - 1)}{name}: {error}") from None
    return claims


def _with_steps(theory: Theory, entry: _Entry, ids: Sequence[str]) -> Iterator[Claim]:
    """The claim, then its steps. Each step has the claim's hypothesis, its citations, and the steps before it."""
    steps = [_Step(step) if isinstance(step, str) else step for step in entry.steps]
    if max(len(steps), *(len(each.uses) for each in (entry, *steps))) > STEPS:
        raise InputError(f"a proof has at most {STEPS} steps, and each uses at most as many reasons")
    own = {f"step {k}": f"{entry.id}/step-{k}" for k in range(1, len(steps) + 1)}
    citable = {*ids, *theory.claims, *(rule.id for rule in theory.rules), *own.values()} - {entry.id}

    def resolve(name: str) -> str:
        if own.get(name, name) not in citable:
            raise unknown("claim", name, [*own, *citable])
        return own.get(name, name)

    def made(text: _Step, id_: str, before: Sequence[Reason], *given: str) -> Claim:
        states, title = _plain("states", text.states), _plain("title", text.title)
        claim = read_claim(theory, states, *(_plain("given", part) for part in given), id=id_, title=title)
        return replace(claim, by=(*before, *(read_reason(theory, use, resolve) for use in text.uses)))

    earlier = list(own.values())
    yield (whole := made(entry, entry.id, earlier, entry.given))
    shared = [each for each in whole.by or () if isinstance(each, Cite) and each.name not in earlier]
    for k, step in enumerate(steps):
        try:
            claim = made(step, earlier[k], [*earlier[:k], *shared], entry.given, step.given)
        except InputError as error:
            raise InputError(f"step {k + 1}: {error}") from None
        yield replace(claim, kind="step", step_of=entry.id)
