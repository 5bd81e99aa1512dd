"""The files written beside report.json. Each is a template over the same `Story`."""

import re
from base64 import b64encode
from collections.abc import Mapping
from functools import partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from proofs.claim import Claim
from proofs.notation import NAMES
from proofs.paper import EDITORIAL, NOT_CHECKED, RESULTS
from verify.audit.model import Report
from verify.audit.workers import Workers, engine
from verify.language.latex import Printer, latex
from verify.language.own import read_settings
from verify.language.parse import parse
from verify.report import numbers, phrases, prose, story, typeset
from verify.report.figures import FIGURES, Caption, draw
from verify.report.snippet import snippet


def views(report: Report, claims: Mapping[str, Claim], workers: Workers | None = None) -> dict[str, bytes]:
    """Every view, by relative file name. A worker draws the figures while this process writes the pages."""
    with engine():
        told = story.Story(report, claims)
    captions = FIGURES if told.whole and not report.settings else {}
    written: dict[str, bytes] = {}
    (figures,) = (workers if workers and captions else Workers(jobs=1)).run(
        [partial(_figures, list(captions), report)], meanwhile=lambda: written.update(_pages(report, told, captions))
    )
    for name, image in figures.items():  # the web page is one file
        inline = b'<img src="data:image/svg+xml;base64,%s"' % b64encode(image)
        written["report.html"] = written["report.html"].replace(f'<img src="{name}"'.encode(), inline)
    return {**written, **figures}


def pages(whole: bool) -> list[str]:
    """The names of the views. Only an audit of the `whole` paper as printed has figures."""
    return [
        "report.html",
        "junit.xml",
        "report.md",
        "referee.md",
        *(f"figures/{name}.svg" for name in FIGURES if whole),
    ]


def _figures(names: list[str], report: Report) -> dict[str, bytes]:
    return {f"figures/{name}.svg": draw(name, report) for name in names}


def _pages(report: Report, told: story.Story, captions: Mapping[str, Caption]) -> dict[str, bytes]:
    settings = read_settings(report.settings)
    printer = Printer(settings)
    context = {
        "story": told,
        "report": report,
        "say": phrases,
        "name_of": story.name_of,
        "marks": story.MARKS,
        "figures": captions,
        "display": partial(typeset.display, printer=printer),
        "snippet": lambda entry: snippet(entry.claim, entry.outcome, settings),
        "notation": [name for name in NAMES.values() if name.name.startswith(("R_", "lnW_", "lam_"))],
        "not_checked": NOT_CHECKED if told.results else (),
        "editorial": EDITORIAL if told.whole else (),
    }
    web = _environment(escape, typeset.mathml)
    kinds = {
        "report.html": web,
        "junit.xml": web,
        "report.md": _environment(prose.markdown, lambda formula: Markup(f"$`{typeset.one_line(formula)}`$")),
        "referee.md": _environment(prose.markdown, lambda formula: Markup(f"${typeset.one_line(formula)}$")),
    }
    return {name: kind.get_template(f"{name}.j2").render(context).encode() for name, kind in kinds.items()}


def _environment(quote: prose.Markupper, math: prose.Markupper) -> Environment:
    """Whatever a template prints goes through `quote`, unless it is Markup already."""

    def finalize(value: Any) -> Markup:
        return value if isinstance(value, Markup) else quote(phrases.printable(str(value)))

    def ours(text: str, entry: story.Entry | None = None) -> Markup:
        users = entry is not None and entry.claim.result not in RESULTS
        return finalize(text) if users else prose.typeset(text, finalize, math)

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
        "name_of": story.name_of,
        "short_name": phrases.short_name,
        "prose": ours,
        "value": lambda text: math(latex(parse(text))),
        "listing": lambda code: escape(_listing(code)),
        "fenced": lambda code: Markup(f"````python\n{_listing(code)}\n````"),
    }
    return environment


def _listing(code: str) -> str:
    return "\n".join(map(phrases.printable, code.strip().split("\n")))


def _anchor(name: str) -> str:
    """A fragment that no two names share."""
    return re.sub(r"[^A-Za-z0-9.-]", lambda found: f"_{ord(found[0]):x}_" if found[0] != "/" else "__", name)
