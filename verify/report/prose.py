"""Sentences for HTML and Markdown: ours with their bits of mathematics typeset, and a user's as plain text."""

import re
from collections.abc import Callable

from markupsafe import Markup

from verify.model.symbols import Constant
from verify.model.theory import Theory

Markupper = Callable[[str], Markup]

_JOINT = r" (?:[<>]=?|[-+=]) |[/^]|(?=\()|(?<=_[a-z]) (?=[A-Z]\b)"


class Typesetter:
    """It finds the formulas in a sentence by a theory's names."""

    def __init__(self, theory: Theory) -> None:
        names = (name for name in theory.names.values() if not isinstance(name, Constant))
        self.symbols = {
            "lambda*": r"\lambda^*",
            **{f"lambda{mark}": rf"\lambda{mark}" for mark in ("_1", "_2", "")},
            **{name.name: name.latex for name in names if name.name not in ("a", "b", "y", "X", "binary")},
            **{name: name for name in ("e", "f_n", "S_n", "V_n", "W_0", "W_n")},
            "I_m0": "I_{m_0}",
            "KL_inf": r"\mathrm{KL}_{\mathrm{inf}}",
            "E_alpha": r"\mathcal{E}_\alpha",
        }
        self.symbol = rf"(?<![A-Za-z_\\])(?:{'|'.join(map(re.escape, self.symbols))})(?!\w)"
        term = rf"[(|]*(?:(?:ln|sqrt) ?[(|]*)*(?:\d*{self.symbol}|-?\d+(?:\.\d+)?(?:e-?\d+|e)?)[)|]*"
        self.formula = re.compile(rf"(?<![\w./'-]){term}(?:(?:{_JOINT}){term})*(?!\w|[-.]\w)")

    def __call__(self, text: str, quote: Markupper, math: Markupper) -> Markup:
        parts, done = [], 0
        for found in self.formula.finditer(text):
            start, formula = found.start(), found[0]
            while formula.count(")") > formula.count("(") and formula.endswith(")"):
                formula = formula[:-1]
            while formula.count("(") > formula.count(")") and formula.startswith("("):
                start, formula = start + 1, formula[1:]
            if re.search(rf"{self.symbol}|\^|\de\d", formula):
                parts += [quote(text[done:start]), math(self._latex(formula))]
                done = start + len(formula)
        return Markup().join([*parts, quote(text[done:])])

    def _latex(self, formula: str) -> str:
        formula = re.sub(r"(?<=\d)e(-?\d+)", r" \\times 10^{\1}", formula)
        formula = re.sub(r"\^(-?\d+|\([^()]*\))", r"^{\1}", formula)
        formula = re.sub(r"sqrt\(([^()]*)\)", r"\\sqrt{\1}", formula)
        formula = re.sub(r"(?<!\\)sqrt", r"\\surd", formula).replace("ln ", r"\ln ").replace("ln(", r"\ln(")
        formula = re.sub(self.symbol, lambda found: self.symbols[found[0]], formula)
        return re.sub(r"(?<![\d.])1 \\times ", "", formula).replace("<=", r"\le").replace(">=", r"\ge")


# Only what could start emphasis, code, a formula, a tag, a link, a mention, an emoji, a table cell or a block.
_MARKDOWN = re.compile(
    r"[\\`*$~|#&@] | <(?![ =]) | \](?=[(\[:]|$) | \[(?=[\^!]) | (?<![^\W_])_ | _(?![^\W_])"
    r"| (?<![^\W_]):(?=\w) | :(?=/) | (?<=www)\. | ^[-+=>](?=[ \-=]|$) | ^> | (?<=^\d)[.)](?=[ ])",
    re.VERBOSE,
)


def markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.sub(r"\\\g<0>", text))


_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "“": "``", "”": "''"}
_TEX |= {mark: f"\\{mark}" for mark in "#$%&_{}"} | {mark: f"${mark}$" for mark in "<>|"} | {"[": "{[}", '"': "''"}


def tex(text: str) -> Markup:
    """For pdflatex with no package, which has few letters beyond ASCII. The others are written as their codes."""
    accented = re.compile("[à-ïñ-öø-ýÀ-ÏÑ-ÖØ-Ýß]")
    return Markup("".join(_TEX.get(c, c if c.isascii() or accented.match(c) else f"(U+{ord(c):04X})") for c in text))
