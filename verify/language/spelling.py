"""What a user probably meant."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

from verify.errors import InputError

_RAISED = "\u00b2\u00b3\u00b9\u2070\u2074-\u2079\u207b\u207f"
_SIGNS = {
    ord(sign): plain
    for plain, signs in {
        "<=": "\u2264\u2a7d\u2266",
        ">=": "\u2265\u2a7e\u2267",
        "!=": "\u2260",
        "-": "\u2212\u2010\u2012\u2013\u2014",
        "*": "\u00d7\u00b7\u22c5\u2217\u2219",
        "/": "\u00f7\u2044\u2215",
        "inf": "\u221e",
        " and ": "\u2227",
        " or ": "\u2228",
        "": "\u200b\u2060\u2061\ufeff",
    }.items()
    for sign in signs
}
_GREEK = re.findall(
    r"\w+",
    """alpha beta gamma delta epsilon zeta eta theta iota kappa mu nu xi rho sigma tau upsilon phi chi psi omega
    Gamma Delta Theta Xi Pi Sigma Phi Psi Omega""",
)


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
    near = [
        name for name in get_close_matches(word, spelt, cutoff=0.7) if abs(len(name) - len(word)) <= 1 + len(word) // 5
    ]
    names = " or ".join(name for match in near for name in spelt[match])
    return InputError(f"unknown {what} {quoted(typed)}" + (f"; did you mean {names}?" if names else "."))


def in_ascii(typed: str) -> str:
    """A formula as pasted from a page, in the claim language.

    >>> in_ascii("\N{GREEK SMALL LETTER LAMDA}\N{SUPERSCRIPT TWO} \N{LESS-THAN OR EQUAL TO} m\N{SUBSCRIPT ZERO}")
    'lam**(2) <= m0'
    """
    if typed.isascii():
        return typed
    typed = re.sub(f"[{_RAISED}]+", lambda power: f"**({power[0]})", typed)
    typed = unicodedata.normalize("NFKC", typed).translate(_SIGNS)
    typed = re.sub("\N{GREEK SMALL LETTER LAMDA}\\*(?= *($|[-+/<>=!),]))", "lam_star", typed)
    typed = re.sub(r"\N{SQUARE ROOT} *(\w+(?:\.\d+)?)", r"sqrt(\1)", typed).replace("\N{SQUARE ROOT}", "sqrt")
    return re.sub("[\u0391-\u03c9]", _spelt, typed)


def _spelt(letter: re.Match[str]) -> str:
    _, case, *_, name = unicodedata.name(letter[0], "no such letter").lower().split()
    name = "lam" if name == "lamda" else name
    return name.capitalize() if case == "capital" and name != "gamma" else name


def latex_name(name: str, upright: bool = False) -> str:
    r"""
    >>> [latex_name(name) for name in ("eta", "x1", "sigma_max", "gain")]
    ['\\eta', 'x_{1}', '\\sigma_{\\mathrm{max}}', '\\mathrm{gain}']
    """
    if found := re.fullmatch(r"([A-Za-z]+)_?(\d+)|([A-Za-z]\w*?)_([A-Za-z0-9]+)", name):
        head, foot = filter(None, found.groups())
        if "_" not in head:
            return f"{latex_name(head, upright)}_{{{foot if foot.isdigit() else latex_name(foot)}}}"
    if name in _GREEK or name in ("lam", "Lam"):
        return "\\" + (name if name in _GREEK else name + "bda")
    return name if len(name) == 1 and not upright else r"\mathrm{%s}" % name.replace("_", r"\_")  # noqa: UP031
