"""A comparison and a replay as plain lines, unwrapped so that long numbers can be copied."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from verify.audit.baseline import Comparison
from verify.audit.certificates import Checked
from verify.audit.sharpest import Sharpest
from verify.audit.witness import Replay
from verify.report.phrases import counted, printable

if TYPE_CHECKING:
    from verify.api.rocq import Export

_NAMED = 5  # new claims that are listed


def comparison(found: Comparison, noun: str) -> Iterator[str]:
    count = counted(len(found.regressions), noun) if found.regressions else f"no {noun}"
    yield f"Compared {counted(found.compared, 'claim')}: {count}."
    yield from (f"  {printable(line)}" for line in found.regressions)
    if found.added:
        names = ", ".join(found.added[:_NAMED]) + ", ..." * (len(found.added) > _NAMED)
        yield f"{counted(len(found.added), 'new claim')}, not compared: {printable(names)}"


def replay(found: Replay) -> Iterator[str]:
    witness = found.witness
    order = ", then ".join(map(" x ".join, witness.order)) if isinstance(witness.order, list) else witness.order
    fields = [
        ("claim", found.id),
        ("states", found.states),
        ("given", found.given),
        ("what if", ", ".join(f"{name} = {value}" for name, value in found.settings.items())),
        ("path", ", ".join(map(" x ".join, witness.path.items()))),
        ("order", order),
        *({**found.quantities, "m0": witness.m0} if found.quantities else {}).items(),
        *witness.params.items(),
        ("hypothesis", found.hypothesis),
        ("left side", witness.left),
        ("right side", witness.right),
        ("slack", found.slack and found.slack + " (an exact tie)" * found.tie),
        ("enclosure", witness.enclosure),
        ("because", found.why),
    ]
    width = max(len(key) for key, _ in fields)
    yield from (printable(f"{key:{width}}  {value}") for key, value in fields if value)
    if found.verdict:
        yield f"{found.verdict}: certified at this witness"
    elif found.status == "holds":
        yield "no counterexample: the claim is true at this case"
    else:
        yield (
            "untested: the hypothesis is not met"
            if found.hypothesis == "not met"
            else "inconclusive: nothing is certified"
        )


def certificate(checked: Checked) -> list[str]:
    said = {"claim": checked.id, "states": checked.states, "given": checked.given, "links": str(checked.links)}
    verdict = "proved: the kernel accepts the certificate" if checked.verdict else f"not proved: {checked.why}"
    return [printable(line) for line in (*(f"{key:8}{value}" for key, value in said.items() if value), verdict)]


def export(done: Export, out: Path) -> Iterator[str]:
    status = "checked by Rocq" if done.checked else "exported"
    if not done.fault:
        yield from (printable(f"{status}  {id_}  ({done.theorems[id_]})") for id_ in done.stated)
    yield from (printable(f"not exported  {id_}: {why}") for id_, why in done.left_out.items())
    if done.unproved:
        yield printable(f"Not proved, so left out: {', '.join(done.unproved)}.")
    count = f"{counted(len(done.stated), 'statement')} and {counted(len(done.theorems) - len(done.stated), 'step')}"
    if done.fault:
        yield printable(f"Nothing is checked. {done.fault[0].upper()}{done.fault[1:]}")
    elif not done.theorems:
        yield "Nothing was exported."
    elif done.checked:
        yield f"Rocq accepts {count}, on the standard library's axioms alone. Read them in {out / 'Statements.v'}."
    else:
        yield f"Exported {count} to {out}. Rocq has not checked them: add --check, or build them there with"
        yield "  coq_makefile -f _CoqProject -o Check.mk && make -f Check.mk"


def sharpest(found: Sharpest) -> Iterator[str]:
    name, witness = found.name, found.witness
    if found.sharper:
        yield f"The {found.sharper} {name} is, the sharper the claim."
    yield from filter(None, [found.note])
    path = ", ".join(map(" x ".join, witness.path.items())) if witness else ""
    case = (
        [f"m0 = {witness.m0}"] * (bool(path) or witness.m0 != "1/2") + [f"path {path}"] * bool(path) if witness else []
    )
    case += map(" = ".join, witness.params.items()) if witness else ()
    rows = {
        "refuted": found.refuted and f"{name} = {found.refuted}, by a certified counterexample",
        "witness": "; ".join(case),
        "limit": found.limit and f"the worst case appears to be a limit, as {found.limit}",
        "holds": found.holds and f"{name} = {found.holds}: the search found no counterexample",
        "proved": f"{name} = {found.proved}" if found.proved else found.holds and "at none of the values tried",
        "guess": found.guess and f"{name} = {found.guess}, which is only a guess",
    }
    yield from (printable(f"{key:9}{value}") for key, value in rows.items() if value)
