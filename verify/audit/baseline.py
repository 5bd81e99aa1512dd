"""Regression checks. The paper has known errors, so what fails is a change, not an error."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import get_args

from msgspec.structs import replace

from verify.audit.definitions import definitions, meanings_of, redefined
from verify.audit.model import FAILING, Effort, Outcome, Report, Verdict
from verify.audit.select import covers
from verify.audit.witness import reproduces
from verify.errors import InputError
from verify.language.claims import read_claim, read_settings
from verify.language.declarations import extended
from verify.language.text import hypothesis_text, text
from verify.language.unfold import Problem, Settings
from verify.model.claim import OWN, Claim
from verify.model.theory import Theory

COLLAPSE = 10  # coverage has collapsed when it falls by this factor, and by it again for each level of effort less
FEW = 100  # fewer cases than this are chance finds, whose number swings with the seed

Replayed = Mapping[str, Verdict | None]  # by id; None if the counterexample is one no longer


@dataclass(frozen=True)
class Comparison:
    compared: int
    regressions: list[str]  # each names the claim and the change
    added: list[str]  # the ids that only the newer report has


def answered_for(old: Report, labels: list[str], claims: Container[str], file: str, surely: bool) -> list[Outcome]:
    """The stored claims that an audit of `labels` and of a claims `file` covers, or would if they had not gone.

    A file that has moved is known by an id that it kept. To be `surely` the same, it must have kept its name too.
    """
    own = [was for was in old.claims if was.result == OWN]
    files = {was.file for was in own if was.file == file} or {
        was.file
        for was in own
        if was.id in claims and (not surely or not was.file or PurePath(was.file).name == PurePath(file).name)
    }
    return [
        was
        for was in old.claims
        if was.id in claims
        or (
            (old.labels == labels or covers(labels, was.id, was.result))
            and (was.result != OWN or was.file in files or was.id in labels)
        )
    ]


def in_scope(old: Report, labels: list[str], claims: Container[str], file: str) -> list[Outcome]:
    if not (stored := answered_for(old, labels, claims, file, surely=False)):
        raise InputError("there is nothing to compare: the older report holds none of these claims")
    return stored


def _file(report: Report) -> str:
    return next((outcome.file for outcome in report.claims if outcome.file), "")


def replayable(outcome: Outcome) -> bool:
    """A finding that its witness shows. No single case refutes a limit."""
    return outcome.verdict in FAILING and outcome.witness is not None and "limit(" not in outcome.states


def replay_stored(theory: Theory, old: Report, settings: Settings, ids: Container[str]) -> Replayed:
    """What each stored counterexample shows today, for those of `ids` whose statement means what it did."""
    replayed: dict[str, Verdict | None] = {}
    for was in old.claims:
        if was.id in ids and was.witness and replayable(was):
            try:
                own = theory if not was.document or theory.declared else extended(theory, was.document)
                claim = _claim(own, was)
            except InputError:
                continue  # not a claim that a single case decides
            if redefined(was, meanings_of(was, old.definitions), definitions(own, settings)):
                continue
            try:
                replayed[was.id] = reproduces(Problem.of(claim, settings), was.witness)
            except InputError:
                replayed[was.id] = None
    return replayed


def _claim(theory: Theory, was: Outcome) -> Claim:
    claim = theory.claims.get(was.id)
    if claim and was.states in ("", text(claim.states)) and was.given in ("", hypothesis_text(claim.hypothesis)):
        return claim
    return read_claim(theory, was.states, was.given)


def with_stored(outcomes: list[Outcome], old: Report, replayed: Replayed) -> list[Outcome]:
    """A counterexample that still certifies stands, even if this search missed it. It never hides a proof."""
    stored = {was.id: was for was in old.claims}

    def merged(now: Outcome) -> Outcome:
        verdict = replayed.get(now.id)
        if verdict is None or now.verdict in (verdict, "violated", "proved") or _restated(was := stored[now.id], now):
            return now
        method = "The baseline's counterexample was certified again; this search did not find one."
        return replace(now, verdict=verdict, witness=was.witness, least_slack=was.least_slack, method=method)

    return list(map(merged, outcomes))


def compare(old: Report, new: Report, replayed: Replayed, updating: bool = False) -> Comparison:
    current = {outcome.id: outcome for outcome in new.claims}
    scope = old, new.labels, current, _file(new)
    stored = answered_for(*scope, surely=True) if updating else in_scope(*scope)
    regressions = [
        f"{was.id}: {change}"
        for was in stored
        for change in (
            _changes(was, current[was.id], old, new, replayed) if was.id in current else ["the claim has gone"]
        )
    ]
    known = {was.id for was in old.claims}
    return Comparison(len(stored), regressions, [name for name in current if name not in known])


def diff(theory: Theory, old: Report, new: Report) -> Comparison:
    """Compare two finished reports. A counterexample that another search merely missed is no change."""
    settings = read_settings(theory, {name: value for name, value in new.settings.items() if name in theory.constants})
    kept = {now.id: now for now in new.claims}
    same = {was.id for was in old.claims if was.id in kept and was.meanings == kept[was.id].meanings}
    replayed = replay_stored(theory, old, settings, same)
    if (old.seed, old.effort) != (new.seed, new.effort):
        new = replace(new, claims=with_stored(new.claims, old, replayed))
    return compare(old, new, replayed)


def _restated(was: Outcome, now: Outcome) -> bool:
    """A report with only the minimum fields records no statements."""
    return bool(was.states and now.states) and (was.states, was.given) != (now.states, now.given)


def _changes(was: Outcome, now: Outcome, old: Report, new: Report, replayed: Replayed) -> Iterator[str]:
    if _restated(was, now):
        for part, before, after in (
            ("statement", was.states, now.states),
            ("statement's hypothesis", was.given, now.given),
        ):
            if before != after:
                yield f"the {part} changed from [{before}] to [{after}]"
    earlier, later = meanings_of(was, old.definitions), meanings_of(now, new.definitions)
    for name in redefined(was, earlier, later):
        yield f"the statement changed: {name} was [{earlier[name]}] and is now [{later.get(name, '')}]"
    if was.verdict != now.verdict and (was.verdict, now.verdict) != ("holds", "proved"):
        yield f"the verdict changed from {was.verdict} to {now.verdict}"
    if replayed.get(was.id, was.verdict) != was.verdict and not _restated(was, now):
        yield "the stored counterexample no longer reproduces"
    # A search stops at a counterexample, so a finding's count says nothing.
    levels = max(0, get_args(Effort).index(old.effort) - get_args(Effort).index(new.effort))
    counted = was.verdict not in FAILING and now.verdict not in FAILING and was.cases >= FEW
    counted &= (was.verdict, now.verdict) != ("holds", "proved")
    if counted and now.cases * COLLAPSE ** (1 + levels) < was.cases:
        yield f"coverage collapsed from {was.cases:,} cases to {now.cases:,}"


def updated(old: Report | None, new: Report) -> Report:
    """The baseline after `--update`. The claims that this audit did not cover stay as they were."""
    current = {outcome.id: outcome for outcome in new.claims}
    new = replace(new, versions={}, constants=[])
    if old is None:
        return new
    gone = {was.id for was in answered_for(old, new.labels, current, _file(new), surely=True)} - current.keys()
    claims = [current.pop(was.id, was) for was in old.claims if was.id not in gone]
    audited = {outcome.id for outcome in new.claims}
    if not (kept := [was for was in claims if was.id not in audited]):
        return new
    for was in kept:
        for name in redefined(was, meanings_of(was, old.definitions), meanings_of(was, new.definitions)):
            raise InputError(f"{name} has changed, and {was.id} rests on it too: update the whole baseline")
    return replace(
        new,
        format=max(old.format, new.format),
        labels=list(dict.fromkeys(old.labels + new.labels)) if old.labels and new.labels else [],
        effort=max(old.effort, new.effort, key=get_args(Effort).index),  # so that no count is held to a higher one
        claims=[*claims, *current.values()],
    )
