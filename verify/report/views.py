"""The files written beside report.json. Each is a template over the same `Outline`."""

import re
from base64 import b64encode
from collections.abc import Mapping
from functools import partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from verify.audit.baseline import replayable
from verify.audit.files import encode, witness_name
from verify.audit.model import Report
from verify.audit.witness import witness_file
from verify.audit.workers import Workers, engine
from verify.language.claims import read, read_settings
from verify.language.latex import Printer, latex
from verify.model.game import Aggregate, BestBet, BestWealth, Mixture, Regret
from verify.model.theory import Theory
from verify.report import phrases, prose, typeset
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
        tag = re.search(rb'<img src="%s"[^>]*>' % name.encode(), written["report.html"])
        if tag and b"<a " in image:  # links work only in an SVG that is part of the page
            inline = re.sub(
                rb' target="_blank"|report\.html|<metadata>.*</metadata>',
                b"",
                image[image.index(b"<svg") :],
                flags=re.DOTALL,
            )
            written["report.html"] = written["report.html"].replace(tag[0], inline)
        written["report.html"] = written["report.html"].replace(f'<img src="{name}"'.encode(), inline)
    return {**written, **figures}


def pages(theory: Theory, whole: bool) -> list[str]:
    """The names of the views. Only an audit of the `whole` paper as printed has figures."""
    return [
        "report.html",
        "junit.xml",
        "report.md",
        "referee.md",
        "erratum.tex",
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
        "witness": partial(_witness, report),
        "snippet": lambda entry: snippet(entry.claim, entry.outcome, settings),
        "notation": [name for name in theory.names.values() if isinstance(name, _EXPLAINED)] * bool(told.results),
        "declared": list(typeset.declarations(theory, printer)),
        "not_checked": theory.not_checked if told.results else (),
        "editorial": theory.editorial if told.whole else (),
    }
    web = _environment(theory, escape, typeset.mathml)
    github = _environment(theory, prose.markdown, lambda formula: Markup(f"$`{typeset.one_line(formula)}`$"))
    plain = _environment(theory, prose.markdown, lambda formula: Markup(f"${typeset.one_line(formula)}$"))
    tex = _environment(theory, prose.tex, typeset.in_tex)
    rendered = {
        "erratum.tex": tex.get_template("erratum.tex.j2").render(context),
        "report.html": web.get_template("report.j2").render(context, medium="html.j2"),
        "junit.xml": web.get_template("junit.xml.j2").render(context),
        "report.md": github.get_template("report.j2").render(context, medium="markdown.j2"),
        "referee.md": plain.get_template("referee.md.j2").render(context),
    }
    return {name: re.sub(r"\n{3,}", "\n\n", page).encode() for name, page in rendered.items()}


def _restates(entry: Entry, theory: Theory) -> bool:
    """Whether it is a repair that gives one of the paper's statements a new formula."""
    mended = (theory.claims[id_] for id_ in entry.claim.mends)
    return any(claim.kind == "statement" and claim.states != entry.claim.states for claim in mended)


def _witness(report: Report, entry: Entry) -> tuple[str, str] | None:
    """Its file, and the same as an address that holds the file."""
    if not entry.outcome or not replayable(entry.outcome):
        return None
    content = b64encode(encode(witness_file(entry.outcome, report.paper, report.settings))).decode()
    return witness_name(entry.claim.id), f"data:application/json;base64,{content}"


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
        "slack": phrases.slack,
        "anchor": phrases.anchor,
        "commas": lambda count: f"{count:,}" if count else "",
        "sentence": phrases.sentence,
        "prose": ours,
        "value": lambda text: (
            finalize(plain) if re.fullmatch(r"[\d.e]+", plain := latex(read(theory, text))) else math(plain)
        ),
        "listing": lambda code: escape(_listing(code)),
        "fenced": lambda code: Markup(f"````python\n{_listing(code)}\n````"),
    }
    environment.tests["lesser"] = lambda entry: (
        not entry.own and not _restates(entry, theory) and (entry.ours or entry.claim.kind == "step")
    )
    return environment


def _listing(code: str) -> str:
    return "\n".join(map(phrases.printable, code.strip().split("\n")))
