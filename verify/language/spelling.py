"""What a user probably meant."""

from collections.abc import Iterable
from difflib import get_close_matches

from verify.errors import InputError


def quoted(typed: str) -> str:
    """A user's text for a message: short, and with control codes escaped."""
    return repr(typed if len(typed) <= 60 else typed[:57] + "...")


def unknown(what: str, typed: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest ones that do.

    >>> print(unknown("name", "r_robins", ["R_robbins", "V"]))
    unknown name 'r_robins'; did you mean R_robbins?
    """
    spelt: dict[str, list[str]] = {}
    for name in known:
        spelt.setdefault(name.casefold(), []).append(name)
    word = typed[:100].casefold()
    near = get_close_matches(word, spelt) or get_close_matches(word, spelt, cutoff=0)
    names = " or ".join(name for match in near for name in spelt[match])
    return InputError(f"unknown {what} {quoted(typed)}; did you mean {names}?")
