"""The reasons that a user's proof lists under `uses`, from their text."""

import re
from collections.abc import Callable

from sympy import Basic

from verify.errors import InputError
from verify.language.claims import read
from verify.language.reader import is_condition
from verify.language.spelling import in_ascii, quoted
from verify.model.reasons import Cases, Cite, Integrated, Reason, Slope, Summed
from verify.model.symbols import Variable
from verify.model.theory import Theory


def read_reason(theory: Theory, source: str, resolve: Callable[[str], str]) -> Reason:
    """`resolve` gives the id of the claim that a name means."""

    def number(typed: str) -> Basic:
        if is_condition(value := read(theory, typed)):
            raise InputError(f"{quoted(typed)} is a condition, where a number is needed")
        return value

    def variable(typed: str) -> Basic:
        if not isinstance(name := theory.names.get(in_ascii(typed).strip()), Variable) or name.name in ("y", "m0"):
            raise InputError(f"{quoted(typed)} is no real variable")
        return name

    source = " ".join(source.split())
    if found := re.fullmatch("cases on (.+)", source):
        if not is_condition(condition := read(theory, found[1])):
            raise InputError(f"cases need a condition, and {quoted(found[1])} is a number")
        return Cases(condition)
    if found := re.fullmatch("mean value in (.+?) from (.+)", source):
        return Slope(variable(found[1]), number(found[2]))
    if found := re.fullmatch("integral of (.+?) over (.+?) from (.+?) to (.+)", source):
        return Integrated(resolve(found[1]), over=(variable(found[2]), number(found[3]), number(found[4])))
    name, _, values = source.removeprefix("sum of ").partition(" at ")
    pairs = [pair.partition("=") for pair in re.split(r",(?= *\w+ *=(?!=))", values) if values]
    at = {variable(key): number(value) for key, _, value in pairs}
    return (Summed if source.startswith("sum of ") else Cite)(resolve(name), at)
