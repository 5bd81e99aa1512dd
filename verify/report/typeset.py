"""A claim's formulas, and their forms for HTML and Markdown."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from latex2mathml.converter import convert
from markupsafe import Markup
from sympy import sympify

from verify.language.latex import BREAK, Binds, Printer, abbreviations
from verify.model.claim import Claim, Family
from verify.model.symbols import Variable
from verify.model.theory import Theory

LINE = 130  # characters of LaTeX that fill a line of a display


@dataclass(frozen=True)
class Display:
    """LaTeX for a claim, and for the clauses under it as (lead-in, formulas)."""

    states: str
    clauses: list[tuple[str, list[str]]]
    definitions: list[str]  # those too long for a clause


def display(claim: Claim, printer: Printer) -> Display:
    parts = (claim.states, *claim.hypothesis)
    given, added = (
        [part.within(Binds.RELATION if len(whole) > 1 else Binds.LOGIC).text for part in printer.conditions(whole)]
        for whole in (claim.given, claim.added)
    )
    constants = [printer.tex(next(iter(name.domain), name)).text for name in claim.exists]
    definitions = [printer.definition(name) for name in abbreviations(*parts)]
    long = [definition for definition in definitions if len(definition) > LINE and BREAK in definition]
    clauses = [
        ("for some constants", constants),
        ("given", given),
        ("we add", added),
        ("where", [definition for definition in definitions if definition not in long]),
        ("checked on the paths", _family(claim.on, printer) if isinstance(claim.on, Family) else []),
    ]
    return Display(printer.tex(claim.states).text, [clause for clause in clauses if clause[1]], long)


def _family(family: Family, printer: Printer) -> list[str]:
    def tex(value: object) -> str:
        return printer.tex(sympify(value, strict=True)).flat

    runs = [
        tex(value) + rf"\text{{ (}}{tex(count)}\text{{ times)}}" * (count != 1)
        for value, count in family.runs
        if sympify(count, strict=True).doit() != 0
    ]
    ending = [rf"t \to {tex(family.towards)}"] if family.towards is not None else []
    return [f"m_0 = {tex(family.m0)}", "X = " + f",{BREAK}".join(runs) if runs else "n = 0", *ending]


def mathml(formula: str) -> Markup:
    """MathML does not wrap, so each piece between two possible breaks is an element of its own."""
    first, *rest = formula.split(BREAK)
    return Markup("<wbr>".join([_piece(first, False), *(_piece(piece, True) for piece in rest)]))


@cache
def _piece(formula: str, continues: bool) -> str:
    # Browsers add none of TeX's thin spaces around ln, and space a bar or a leading minus as an operator.
    formula = re.sub(r"(?<=[\w})|])\\ln", r"\\,\\ln", formula)
    formula = re.sub(r"\\(ln|min|max) (?=.)", r"\\\1\\,", formula).replace(r"\operatorname", r"\mathrm")
    formula = re.sub(r"(\\(?:le|ge|ne|to|in)|[<>=,]|if \}) -", r"\1 {-}", formula)
    body = convert(formula, display="block").partition("<mrow>")[2].removesuffix("</mrow></math>")
    body = re.sub(r"&#x(?!0003[CE]|00026)\w+;", lambda code: html.unescape(code[0]), body)
    body = re.sub(r"<mo([^>]*)>([|/()]|sup)<", r'<mo\1 lspace="0" rspace="0">\2<', body)
    body = body.replace("<mrow><mo>\N{MINUS SIGN}</mo></mrow>", '<mo form="prefix">\N{MINUS SIGN}</mo>')
    body = re.sub(r">\\([{}])<", r">\1<", body)  # the converter leaves the backslash of \biggl\{
    body = re.sub(r"<mo>(min|max|\N{INFINITY})</mo>", r"<mi>\1</mi>", body)
    if continues:
        body = re.sub(r"^<mo>", '<mo form="infix">', body)
    return f"<math>{body}</math>" + "\N{THIN SPACE}" * formula.endswith(",")


def in_tex(formula: str) -> Markup:
    style = r"\displaystyle " * (len(formula) > 40)
    return Markup("$" + style + formula.replace(BREAK, r" \allowbreak ") + "$")


def one_line(formula: str) -> str:
    r"""For Markdown, which may take * for emphasis and \{ for an escape. GitHub also refuses \operatorname."""
    safe = {BREAK: " ", r"\operatorname": r"\mathrm", "*": r"\ast", r"\{": r"\lbrace ", r"\}": r"\rbrace ", r"\,": " "}
    return re.sub("|".join(map(re.escape, safe)), lambda found: safe[found[0]], formula).strip()


def lines(formula: str) -> str:
    """For a Markdown display: a long formula is set over several lines."""
    rows = [""]
    for piece in formula.split(BREAK):
        natural = rows[-1].endswith(",") or re.match(r"[<>=]|\\[lg]e ", piece)  # a relation, or a list's next member
        if rows[-1] and (len(rows[-1] + piece) > LINE or (natural and len(formula) > LINE < 4 * len(rows[-1]))):
            rows.append("")
        rows[-1] += f" {piece}"
    if len(rows) == 1:
        return one_line(formula)
    return "\\begin{aligned}\n&" + one_line(" \\\\\0&\\quad".join(rows)).replace("\0", "\n") + "\n\\end{aligned}"


def declarations(theory: Theory, printer: Printer) -> Iterator[tuple[str, str]]:
    """Each name that a document declares, with LaTeX for what it stands for."""
    for name in sorted(theory.declared.names if theory.declared else (), key=str.casefold):
        symbol = theory.functions.get(name) or theory.names[name]
        if isinstance(symbol, Variable):
            ranges = [part.flat for part in printer.conditions(symbol.domain)]
            yield name, r",\ ".join(ranges) or rf"{symbol.latex} \in \mathbb{{R}}"
        else:
            yield name, printer.definition(symbol)
