"""The files written beside report.json. Each is a template over the same `Outline`."""

import re
from base64 import b64encode
from collections.abc import Mapping
from functools import partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from verify.audit.model import Report
from verify.audit.workers import Workers, engine
from verify.language.claims import read, read_settings
from verify.language.latex import Printer, latex
from verify.model.game import Aggregate, BestBet, BestWealth, Mixture, Regret
from verify.model.theory import Theory
from verify.report import numbers, phrases, prose, typeset
from verify.report.figures import draw
from verify.report.outline import MARKS, Entry, Outline
from verify.report.snippet import snippet

_EXPLAINED = (BestBet, BestWealth, Mixture, Aggregate, Regret)


def views(report: Report, theory: Theory, workers: Workers | None = None) -> dict[str, bytes]:
    """Every view, by relative file name. A worker draws the figures while this process writes the pages."""
    with engine():
        told = Outline(report, theory)
    captions = theory.figures if told.whole and not report.settings else {}
    written: dict[str, bytes] = {}
    (figures,) = (workers if workers and captions else Workers(jobs=1)).run(
        [partial(_figures, list(captions), report, theory)],
        meanwhile=lambda: written.update(_pages(report, told, captions)),
    )
    for name, image in figures.items():  # the web page is one file
        inline = b'<img src="data:image/svg+xml;base64,%s"' % b64encode(image)
        written["report.html"] = written["report.html"].replace(f'<img src="{name}"'.encode(), inline)
    return {**written, **figures}


def pages(theory: Theory, whole: bool) -> list[str]:
    """The names of the views. Only an audit of the `whole` paper as printed has figures."""
    return [
        "report.html",
        "junit.xml",
        "report.md",
        "referee.md",
        *(f"figures/{name}.svg" for name in theory.figures if whole),
    ]


def _figures(names: list[str], report: Report, theory: Theory) -> dict[str, bytes]:
    return {f"figures/{name}.svg": draw(name, report, theory) for name in names}


def _pages(report: Report, told: Outline, captions: Mapping[str, object]) -> dict[str, bytes]:
    theory = told.theory
    settings = read_settings(theory, report.settings)
    printer = Printer(settings)
    context = {
        "outline": told,
        "theory": theory,
        "report": report,
        "say": phrases,
        "marks": MARKS,
        "figures": captions,
        "display": partial(typeset.display, printer=printer),
        "snippet": lambda entry: snippet(entry.claim, entry.outcome, settings),
        "notation": [name for name in theory.names.values() if isinstance(name, _EXPLAINED)] * bool(told.results),
        "declared": list(typeset.declarations(theory, printer)),
        "not_checked": theory.not_checked if told.results else (),
        "editorial": theory.editorial if told.whole else (),
    }
    web = _environment(theory, escape, typeset.mathml)
    github = _environment(theory, prose.markdown, lambda formula: Markup(f"$`{typeset.one_line(formula)}`$"))
    plain = _environment(theory, prose.markdown, lambda formula: Markup(f"${typeset.one_line(formula)}$"))
    rendered = {
        "report.html": web.get_template("report.j2").render(context, medium="html.j2"),
        "junit.xml": web.get_template("junit.xml.j2").render(context),
        "report.md": github.get_template("report.j2").render(context, medium="markdown.j2"),
        "referee.md": plain.get_template("referee.md.j2").render(context),
    }
    return {name: re.sub(r"\n{3,}", "\n\n", page).encode() for name, page in rendered.items()}


def _environment(theory: Theory, quote: prose.Markupper, math: prose.Markupper) -> Environment:
    """Whatever a template prints goes through `quote`, unless it is Markup already."""
    typesetter = prose.Typesetter(theory)

    def finalize(value: Any) -> Markup:
        return value if isinstance(value, Markup) else quote(phrases.printable(str(value)))

    def ours(text: str, entry: Entry | None = None) -> Markup:
        return finalize(text) if entry and entry.own else typesetter(text, finalize, math)

    environment = Environment(
        loader=PackageLoader("verify.report"),
        autoescape=True,
        finalize=finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "math": math,
        "lines": lambda formula: Markup(typeset.lines(formula)),
        "rounded": numbers.rounded,
        "anchor": _anchor,
        "commas": lambda count: f"{count:,}" if count else "",
        "sentence": phrases.sentence,
        "prose": ours,
        "value": lambda text: math(latex(read(theory, text))),
        "listing": lambda code: escape(_listing(code)),
        "fenced": lambda code: Markup(f"````python\n{_listing(code)}\n````"),
    }
    environment.tests["lesser"] = lambda entry: not entry.own and (entry.ours or entry.claim.kind == "step")
    return environment


def _listing(code: str) -> str:
    return "\n".join(map(phrases.printable, code.strip().split("\n")))


def _anchor(name: str) -> str:
    """A fragment that no two names share."""
    return re.sub(r"[^A-Za-z0-9.-]", lambda found: f"_{ord(found[0]):x}_" if found[0] != "/" else "__", name)
