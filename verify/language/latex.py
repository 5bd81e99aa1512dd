r"""LaTeX from an unevaluated claim, in the paper's style. Terms keep their order and nothing is cancelled.

>>> from sympy import evaluate, log
>>> from verify.model.game import V
>>> with evaluate(False):
...     print(latex(V / V - log(log(V))))
\frac{V_n}{V_n} - \ln\ln V_n
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Context, Decimal
from enum import IntEnum
from typing import Any, NamedTuple

import sympy
from sympy import Basic, S

from verify.language.conditions import conjuncts
from verify.language.text import is_abbreviation
from verify.language.unfold import Settings
from verify.model.game import OverPath, lam, y
from verify.model.symbols import Condition, Constant, Name, Notation, ville

BREAK = "\n"  # where a line may end; never inside a group
LONG = 70  # characters of LaTeX from which a bracket may be split over lines

_SIGNS = {"<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "==": "=", "!=": r"\ne"}
_TALL = re.compile(r"\\(frac|sum|int|lim|begin|left)")


class Binds(IntEnum):
    """How tightly a formula holds together. An OPEN one, such as ln x, would swallow a factor that followed it."""

    LOGIC, RELATION, SUM, OPEN, PRODUCT, FRACTION, CALL, ATOM = range(8)


class Tex(NamedTuple):
    text: str
    binds: Binds = Binds.ATOM

    @property
    def flat(self) -> str:
        return self.text.replace(BREAK, " ")

    def within(self, least: Binds) -> Tex:
        """Bracketed, unless it binds at least that tightly."""
        return self if self.binds >= least else Tex(self.fenced())

    def fenced(self, start: str = "(", end: str = ")") -> str:
        tall = _TALL.search(self.text)
        if BREAK in self.text and len(self.text) > (LONG if tall else LONG * 2 // 3):
            return rf"\biggl{start}{self.text}\biggr{end}" if tall else f"{start}{self.text}{end}"
        return rf"\left{start}{self.flat}\right{end}" if tall else f"{start}{self.flat}{end}"


def latex(expr: Basic, settings: Settings | None = None) -> str:
    """The formula on one line. Constants in `settings` are shown with the value given there."""
    return Printer(settings or {}).tex(expr).flat


def abbreviations(*exprs: Basic) -> list[Basic]:
    """What a reader must be told: a proof's own abbreviations and the Ville events, in order of appearance."""

    def walk(node: Basic) -> Iterator[Basic]:
        if isinstance(node, ville):
            yield node
        elif is_abbreviation(node):
            yield node
            yield from walk(node.definition)
        for part in node.args:
            yield from walk(part)

    return list(dict.fromkeys(node for expr in exprs for node in walk(expr)))


class Printer:
    """Its texts hold BREAK before each outer sign."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def definition(self, name: Any) -> str:
        """The "where" clause for one of the `abbreviations`, or for a name or a function of a document."""
        if isinstance(name, ville):
            return rf"\mathcal{{E}}_\alpha = \{{\sup_n {self.tex(name.args[0]).flat} \le \ln(1/\alpha)\}}"
        if not isinstance(name, Basic):  # a function of a document
            call = name(*(name.parameters or [lam]))
            with sympy.evaluate(False):
                return f"{self.tex(call).flat} = {self.tex(call.definition()).text}"
        sign = r"\iff" if isinstance(name, Condition) else "="
        return f"{name.latex} {sign} {self.tex(self.settings.get(name.name, name.definition)).text}"

    def conditions(self, parts: Iterable[Basic]) -> list[Tex]:
        """Each condition, with a <= b and b <= c joined as a <= b <= c."""
        chains: list[list[Basic]] = []
        for part in (part for whole in parts for part in conjuncts(whole)):
            for index, chain in enumerate(chains):
                if longer := _chained(chain, [part]) or _chained([part], chain):
                    chains[index] = longer
                    break
            else:
                chains.append([part])
        return [self._relation(chain) if chain[0].is_Relational else self.tex(chain[0]) for chain in chains]

    def tex(self, node: Basic) -> Tex:
        match node:
            case Constant() if node.limit is not None:
                return self.tex(self._value(node))
            case Name():
                return _name(node)
            case sympy.Rational() | sympy.Mul():
                negative, size = self._signed(node)
                return Tex("-" + size.within(Binds.OPEN).text, Binds.SUM) if negative else size
            case sympy.Add():
                return self._sum(node.args)
            case sympy.Pow():
                return self._power(*node.args)
            case sympy.exp():
                inner = self.tex(node.args[0]).flat
                if isinstance(node.args[0], Name) and inner.startswith(r"\ln W"):
                    return Tex(inner.removeprefix(r"\ln "))
                return Tex(f"e^{{{inner}}}", Binds.CALL)
            case sympy.log():
                return self._log(node.args[0])
            case sympy.Abs():
                inner = self.tex(node.args[0]).flat
                return Tex(rf"\left|{inner}\right|" if "|" in inner or _TALL.search(inner) else f"|{inner}|")
            case sympy.Min() | sympy.Max():
                members = Tex(f",{BREAK}".join(self.tex(part).text for part in node.args))
                return Tex(f"\\{type(node).__name__.lower()}" + members.fenced(r"\{", r"\}"), Binds.CALL)
            case sympy.Piecewise():
                rows = (
                    f"{self.tex(value).flat}, & "
                    + (r"\text{otherwise}" if when is S.true else rf"\text{{if }} {self.tex(when).flat}")
                    for value, when in node.args
                )
                return Tex(r"\begin{cases}" + r" \\ ".join(rows) + r"\end{cases}", Binds.OPEN)
            case OverPath():
                term = self._operand(node.args[0])
                gap = BREAK if len(term) > LONG and BREAK not in term else " "  # a wide fraction may need a whole line
                return Tex(node.latex.replace(" #1", gap + term), Binds.OPEN)
            case Notation():
                text = re.sub(r"\(#(\d)\)", lambda at: self.tex(node.args[int(at[1]) - 1]).fenced(), node.latex)
                return Tex(re.sub(r"#(\d)", lambda at: self.tex(node.args[int(at[1]) - 1]).flat, text), Binds.CALL)
            case sympy.Integral():
                variable, start, end = (self.tex(part).flat for part in node.limits[0])
                return Tex(
                    rf"\int_{_group(start)}^{_group(end)} {self._operand(node.function)}\,d{variable}", Binds.OPEN
                )
            case sympy.Limit():
                variable, point = (self.tex(part).flat for part in node.args[1:3])
                arrow = {"+": r"\downarrow", "-": r"\uparrow"}.get(str(node.args[3])) if node.args[2].is_finite else ""
                sign = arrow or r"\to"
                return Tex(rf"\lim_{{{variable} {sign} {point}}} {self._operand(node.args[0])}", Binds.OPEN)
            case sympy.Rel():
                return self._relation([node])
            case ville():
                return Tex(r"\text{the event } \mathcal{E}_\alpha", Binds.RELATION)
            case sympy.And():
                return _joined(r"\text{ and }", self.conditions(node.args))
            case sympy.Or():
                return _joined(r"\text{ or }", [self.tex(part) for part in node.args])
            case sympy.Not():
                opposite = getattr(node.args[0], "denial", "") or r"\text{not }" + self.tex(node.args[0]).fenced()
                return Tex(opposite, Binds.RELATION)
        return Tex(sympy.latex(node), Binds.ATOM if node.is_Atom and node is not S.NegativeInfinity else Binds.SUM)

    def _value(self, node: Basic) -> Basic:
        return (
            self.settings.get(node.name, node.definition)
            if getattr(node, "limit", None) is not None and isinstance(node, Constant)
            else node
        )

    def _operand(self, node: Basic) -> str:
        return self.tex(node).within(Binds.OPEN).text

    def _relation(self, chain: Sequence[Basic]) -> Tex:
        rest = (f"{_SIGNS[link.rel_op]} {self.tex(link.rhs).within(Binds.SUM).text}" for link in chain)
        return Tex(BREAK.join([self.tex(chain[0].lhs).within(Binds.SUM).text, *rest]), Binds.RELATION)

    def _sum(self, terms: Sequence[Basic]) -> Tex:
        first, *rest = (self.tex(term).within(Binds.SUM).text for term in terms)
        signed = (f"- {term[1:]}" if term.startswith("-") else f"+ {term}" for term in rest)
        return Tex(BREAK.join([first, *signed]), Binds.SUM)

    def _signed(self, node: Basic) -> tuple[bool, Tex]:
        """Whether a term begins with a minus sign, and the term without it."""
        node = self._value(node)
        if node.is_Rational:
            return node.p < 0, _number(abs(node.p), node.q)
        if not node.is_Mul:
            return False, self.tex(node)
        first, *rest = node.args
        if first is S.One or first is S.NegativeOne:
            negative, product = first is S.NegativeOne, self.tex(rest.pop(0))
        else:
            negative, product = self._signed(first)
        for factor in rest:
            if factor.is_Pow and factor.exp is S.NegativeOne:
                product = _over(product, self.tex(factor.base))
            elif factor.is_Rational and factor.p < 0:
                negative, product = not negative, _times(product, self._signed(factor)[1])
            else:
                product = _times(product, self.tex(factor))
        return negative, product

    def _power(self, base: Basic, exponent: Basic) -> Tex:
        inner = self.tex(base)
        if exponent is S.NegativeOne:
            return _over(Tex("1"), inner)
        if exponent is S.Half:
            return Tex(rf"\sqrt{{{inner.flat}}}", Binds.CALL)
        if isinstance(base, sympy.log):
            inner = Tex(Tex(inner.flat).fenced("[", "]"))
        elif inner.binds < Binds.ATOM or (re.search(r"[\^']", inner.text) and not isinstance(base, sympy.Abs)):
            inner = Tex(Tex(inner.flat).fenced())
        above = f"{exponent.p}/{exponent.q}" if exponent.is_Rational and exponent.q > 1 else self.tex(exponent).flat
        return Tex(f"{inner.text}^{_group(above)}", Binds.CALL)

    def _log(self, argument: Basic) -> Tex:
        inner = self.tex(argument)
        if isinstance(argument, sympy.log):
            return Tex(r"\ln" + inner.text, inner.binds)
        short_fraction = inner.binds == Binds.FRACTION and len(inner.text) < 20 and r"\ln" not in inner.text
        if (
            short_fraction
            or inner.binds == Binds.ATOM
            or (isinstance(argument, Notation) and inner.binds == Binds.CALL)
        ):
            return Tex(rf"\ln {inner.text}", Binds.OPEN)
        return Tex(r"\ln" + inner.fenced(), Binds.CALL)


def _chained(before: list[Basic], after: list[Basic]) -> list[Basic]:
    """Both as one chain, if they point the same way and share their middle term. Python has turned 0 < x into x > 0."""
    last, first = before[-1], after[0]
    if not (last.is_Relational and first.is_Relational):
        return []
    if len(before) == 1 and last.rel_op[0] == ">" and last.rhs.is_Rational and first.rel_op[0] == "<":
        before = [last := last.reversed]
    same_way = last.rel_op[0] == first.rel_op[0] and last.rel_op[0] in "<>"
    return [*before, *after] if same_way and last.rhs == first.lhs and not first.lhs.is_Rational else []


def _joined(word: str, parts: Sequence[Tex]) -> Tex:
    if len(parts) == 1:
        return parts[0]
    return Tex((BREAK + word).join(part.within(Binds.RELATION).text for part in parts), Binds.LOGIC)


def _group(text: str) -> str:
    return text if len(text) == 1 else f"{{{text}}}"


def _name(name: Name) -> Tex:
    if name == y:
        return Tex(name.latex[1:-1], Binds.SUM)
    if isinstance(name, Condition):
        return Tex(name.latex, Binds.RELATION)
    if name.latex.startswith(r"\ln"):
        return Tex(name.latex, Binds.OPEN)
    return Tex(name.latex, Binds.CALL if name.latex.endswith(")") else Binds.ATOM)


def _number(above: int, below: int) -> Tex:
    """6.6 and 0.499 as decimals; 1/2, 2/5 and 20/3 as fractions."""
    if below == 1:
        return Tex(str(above))
    places = below.bit_length()
    if 10**places % below == 0 and below % 5 == 0 and (above > min(below, 9) or below % 2 == 0):
        digits, _, power = f"{Context(prec=above.bit_length() + places).divide(Decimal(above), below):g}".partition("e")
        return Tex(rf"{digits} \cdot 10^{{{power}}}".removeprefix(r"1 \cdot "), Binds.PRODUCT) if power else Tex(digits)
    return Tex(rf"\frac{{{above}}}{{{below}}}", Binds.FRACTION)


def _times(left: Tex, right: Tex) -> Tex:
    if right.text == "1":
        return left
    for unit, whole in ((left, right), (right, left)):
        if whole.text.isdigit() and re.fullmatch(r"\\frac\{1\}\{\d+\}", unit.text):
            return Tex(unit.text.replace("1", whole.text, 1), Binds.FRACTION)
    left, right = left.within(Binds.PRODUCT), right.within(Binds.OPEN)
    # Side by side these would read as one number, a mixed number, or the wealth of a bet.
    dot = (
        right.text[0].isdigit()
        or (re.search(r"(?<![_^])\d$", left.text) and re.match(r"\\frac\{\d+\}\{\d+\}", right.text))
        or (re.search(r"W\S*_n$", left.text) and re.match(r"(\\left|\\biggl)?\(", right.text))
    )
    if dot:
        gap = r" \cdot "
    elif right.text.startswith((r"\sum", r"\int")):
        gap = BREAK
    elif len(left.text) > LONG // 2 and len(left.text + right.text) > 2 * LONG:
        gap = BREAK + r"\cdot "
    else:
        gap = " " if re.search(r"[A-Za-z]$", left.text) and right.text[0].isalpha() else ""
    return Tex(left.text + gap + right.text, min(right.binds, Binds.PRODUCT))


def _over(above: Tex, below: Tex) -> Tex:
    if above.binds == Binds.SUM and len(above.text) > LONG:  # a fraction could not be split over lines
        return _times(_over(Tex("1"), below), above)
    # (20/3) x / z is set as 20 x / (3 z), and (1/4) x / z as (1/4)(x / z), as the paper has them.
    ratio = re.fullmatch(r"\\frac\{(\d+)\}\{(\d+)\}(?! )(.+)", above.flat) if above.binds == Binds.PRODUCT else None
    if ratio and ratio[1] == "1":
        return Tex(rf"\frac{{1}}{{{ratio[2]}}}\frac{{{ratio[3]}}}{{{below.flat}}}", Binds.PRODUCT)
    if ratio and not ratio[3].startswith(r"\frac"):
        above, below = Tex(ratio[1] + ratio[3]), _times(Tex(ratio[2]), below)
    return Tex(rf"\frac{{{above.flat}}}{{{below.flat}}}", Binds.FRACTION)
