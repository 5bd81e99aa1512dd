"""A comparison and a replay as plain lines, unwrapped so that long numbers can be copied."""

from collections.abc import Iterator

from verify.audit.baseline import Comparison
from verify.audit.certificates import Checked
from verify.audit.witness import Replay
from verify.report.phrases import counted, printable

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
