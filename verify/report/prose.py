"""Sentences for HTML and Markdown: ours with their bits of mathematics typeset, and a user's as plain text."""

import re
from collections.abc import Callable

from markupsafe import Markup

from proofs.notation import NAMES
from proofs.symbols import Constant

Markupper = Callable[[str], Markup]

_SYMBOLS = {
    "lambda*": r"\lambda^*",
    **{f"lambda{mark}": rf"\lambda{mark}" for mark in ("_1", "_2", "")},
    **{name.name: name.latex for name in NAMES.values() if not isinstance(name, Constant) and name.name not in "aby"},
    **{name: name for name in ("e", "f_n", "S_n", "V_n", "W_0", "W_n")},
    "I_m0": "I_{m_0}",
    "KL_inf": r"\mathrm{KL}_{\mathrm{inf}}",
    "E_alpha": r"\mathcal{E}_\alpha",
}
_SYMBOL = rf"(?<![A-Za-z_\\])(?:{'|'.join(map(re.escape, _SYMBOLS))})(?!\w)"
_TERM = rf"[(|]*(?:(?:ln|sqrt) ?[(|]*)*(?:\d*{_SYMBOL}|-?\d+(?:\.\d+)?(?:e-?\d+|e)?)[)|]*"
_JOINT = r" (?:[<>]=?|[-+=]) |[/^]|(?=\()|(?<=_[a-z]) (?=[A-Z]\b)"
_FORMULA = re.compile(rf"(?<![\w./'-]){_TERM}(?:(?:{_JOINT}){_TERM})*(?!\w|[-.]\w)")


def typeset(text: str, quote: Markupper, math: Markupper) -> Markup:
    r"""
    >>> str(typeset("Take beta_l V/5.", Markup, lambda tex: Markup(f"${tex}$")))
    'Take $\\beta_l V_n/5$.'
    >>> str(typeset("By B.5 (with V > 0), 1/(1 - m0) <= 2e-9.", Markup, lambda tex: Markup(f"${tex}$")))
    'By B.5 (with $V_n > 0$), $1/(1 - m_0) \\le 2 \\times 10^{-9}$.'
    """
    parts, done = [], 0
    for found in _FORMULA.finditer(text):
        start, formula = found.start(), found[0]
        while formula.count(")") > formula.count("(") and formula.endswith(")"):
            formula = formula[:-1]
        while formula.count("(") > formula.count(")") and formula.startswith("("):
            start, formula = start + 1, formula[1:]
        if re.search(rf"{_SYMBOL}|\^|\de\d", formula):
            parts += [quote(text[done:start]), math(_latex(formula))]
            done = start + len(formula)
    return Markup().join([*parts, quote(text[done:])])


def _latex(formula: str) -> str:
    formula = re.sub(r"(?<=\d)e(-?\d+)", r" \\times 10^{\1}", formula)
    formula = re.sub(r"\^(-?\d+|\([^()]*\))", r"^{\1}", formula)
    formula = re.sub(r"sqrt\(([^()]*)\)", r"\\sqrt{\1}", formula)
    formula = re.sub(r"(?<!\\)sqrt", r"\\surd", formula).replace("ln ", r"\ln ").replace("ln(", r"\ln(")
    formula = re.sub(_SYMBOL, lambda found: _SYMBOLS[found[0]], formula)
    return re.sub(r"(?<![\d.])1 \\times ", "", formula).replace("<=", r"\le").replace(">=", r"\ge")


# Only what could start emphasis, code, a formula, a tag, a link, a mention, an emoji, a table cell or a block.
_MARKDOWN = re.compile(
    r"[\\`*$~|#&@] | <(?![ =]) | \](?=[(\[:]|$) | \[(?=[\^!]) | (?<![^\W_])_ | _(?![^\W_])"
    r"| (?<![^\W_]):(?=\w) | :(?=/) | (?<=www)\. | ^[-+=>](?=[ \-=]|$) | ^> | (?<=^\d)[.)](?=[ ])",
    re.VERBOSE,
)


def markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.sub(r"\\\g<0>", text))
