"""Certificates as files: a claim, and the steps of every link under its proof."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gmpy2 import mpq
from msgspec import Struct, field

from verify.audit.files import read
from verify.audit.priors import check_priors
from verify.calculus.precision import arb_precision
from verify.errors import InputError
from verify.kernel.closure import Attempt, Closure, checked
from verify.kernel.proof import BITS
from verify.kernel.terms import Open
from verify.language.claims import read_claim, read_settings
from verify.language.declarations import Declarations, extended
from verify.language.text import hypothesis_text, text
from verify.model.claim import OWN
from verify.model.theory import Theory
from verify.tactics.attempt import closure, link_of, statements
from verify.tactics.citations import library

FORMAT = 1


class Link(Struct, omit_defaults=True):
    """A claim of the paper is read from the paper, and any other from its text here."""

    id: str
    steps: list[Any]
    states: str = ""
    given: str = ""


class CertificateFile(Struct, kw_only=True):
    format: int
    paper: str
    proves: str
    states: str
    given: str = ""
    settings: dict[str, str] = {}
    document: Declarations = field(default_factory=Declarations)
    steps: list[Any]
    links: list[Link] = []


class Checked(Struct):
    id: str
    states: str
    given: str
    verdict: str | None  # "proved", or None
    why: str
    links: int


class _Kind(Struct):
    proves: str | None = None


def is_certificate(file: str | os.PathLike[str]) -> bool:
    return read(os.fspath(file), _Kind, "witness").proves is not None


def certificate(theory: Theory, id_: str, values: Mapping[str, str]) -> CertificateFile:
    known, settings, links = library(theory), read_settings(theory, values), []
    for each in (id_, *sorted(closure(known, settings).proof(id_).cited - known.rules.keys())):
        claim = known.claims[each]
        texts = (text(claim.states), hypothesis_text(claim.hypothesis)) if claim.result == OWN else ()
        links.append(Link(each, _plain(link_of(each, settings, known).steps), *texts))
    said = [part for link in links for part in (link.states, link.given)]
    return CertificateFile(
        format=FORMAT,
        paper=theory.source,
        proves=id_,
        states=links[0].states,
        given=links[0].given,
        settings=dict(values),
        document=theory.declared.needed_by(*said, *values) if theory.declared else Declarations(),
        steps=links[0].steps,
        links=links[1:],
    )


def replay(paper: Theory, file: str | os.PathLike[str]) -> Checked:
    """The kernel checks every link afresh. No tactic runs."""
    saved = read(os.fspath(file), CertificateFile, "certificate")
    if saved.format > FORMAT:
        raise InputError(f"{file} has a newer format ({saved.format}) than this version reads ({FORMAT}): upgrade")
    theory = extended(paper, saved.document)
    settings = read_settings(theory, saved.settings)
    check_priors(theory, settings)
    links = {link.id: link for link in (*saved.links, Link(saved.proves, saved.steps, saved.states, saved.given))}
    own = [
        read_claim(theory, each.states, each.given, id=id_)
        for id_, each in links.items()
        if each.states or id_ == saved.proves
    ]
    known = library(replace(theory, own=own))
    if clashes := [claim.id for claim in own if claim.id in known.rules or claim.id in paper.claims]:
        raise InputError(f"{file} gives a text of its own to {clashes[0]}, which is the paper's")
    claims = statements(known, settings)

    def link(id_: str) -> Attempt:
        try:
            return checked(claims.statement(id_), _terms(links[id_].steps), claims)
        except Open, LookupError, RecursionError, TypeError, ValueError, ZeroDivisionError:
            return Attempt("its steps are missing or malformed")

    with arb_precision(BITS):
        gap = Closure(known.rules, link).proof(saved.proves).gap
    return Checked(saved.proves, saved.states, saved.given, None if gap else "proved", ": ".join(gap or ()), len(links))


def _plain(part: Any) -> Any:
    if isinstance(part, tuple):
        return list(map(_plain, part))
    return {"number": str(part)} if isinstance(part, mpq) else part


def _terms(part: Any) -> Any:
    if isinstance(part, float | bool):
        raise TypeError
    if isinstance(part, list):
        return tuple(map(_terms, part))
    return mpq(str(part["number"])) if isinstance(part, dict) else part
