"""All constants at once: one set of values at which every proof closes, and what each regret bound gains by it."""

from collections.abc import Iterator

from msgspec import Struct
from sympy import Basic, Le

from verify.audit.constants import constant_row, links_under, names_under, statements_of
from verify.audit.judge import judge
from verify.audit.run import Options
from verify.audit.witness import to_case
from verify.audit.workers import Progress
from verify.decide import Case, decide
from verify.language.claims import read, read_settings
from verify.language.text import text
from verify.language.unfold import Problem, Settings
from verify.model.claim import OWN, Claim
from verify.model.game import Regret
from verify.model.symbols import Constant
from verify.model.theory import Theory
from verify.tactics.attempt import closure
from verify.tactics.citations import library


class Room(Struct, kw_only=True):
    """One regret bound's right side, in nats, at the tightest case found."""

    claim: str
    printed: str
    supported: str | None  # with the constants below; None if the case then leaves the hypothesis
    other: str | None  # the least of the sharper bounds that are proved
    other_by: str | None
    regret: str  # which refutes any bound below it


class Together(Struct, kw_only=True):
    format: int = 1
    printed: dict[str, str]
    values: dict[str, str]  # for --set
    open_links: list[str]  # those that do not close at these values, though they did as printed
    rooms: list[Room]


def together(options: Options, progress: Progress) -> Together:
    """Each constant in turn goes as far as the proofs allow, given those before it. So the order matters."""
    theory, values = options.theory, dict[str, str]()
    names = list(theory.declared.constants if theory.declared else theory.constants)
    for done, name in enumerate(names, 1):
        row = constant_row(theory, name, read_settings(theory, values), options.seed, search=False)
        if (
            row.supported
            and abs(float((read(theory, row.supported) - theory.constants[name].definition).doit())) > 1e-6
        ):
            values[name] = row.supported
        progress(done, len(names))
    settings = read_settings(theory, values)
    before, after = (closure(library(theory), each) for each in ({}, settings))
    return Together(
        printed={name: text(theory.constants[name].definition) for name in values},
        values=values,
        open_links=[c.id for c in links_under(theory) if after.proof(c.id).gap and not before.proof(c.id).gap],
        rooms=list(_rooms(theory, settings, options.seed)),
    )


def _regret_in(claim: Claim) -> Basic | None:
    return claim.states.lhs if isinstance(claim.states, Le) and isinstance(claim.states.lhs, Regret) else None


def _right_side(claim: Claim, settings: Settings, case: Case) -> float | None:
    problem = Problem.of(claim, settings)
    known = all(variable.name in case.params for variable in problem.variables)
    return float(found.right) if known and (found := decide(problem, case)).status == "holds" and found.right else None


def _figure(value: float | None) -> str | None:
    return None if value is None else f"{value:.4g}"


def _rooms(theory: Theory, settings: Settings, seed: int) -> Iterator[Room]:
    proofs = closure(library(theory), {})
    sharper = [
        c for c in theory.claims.values() if c.kind == "sharpening" and _regret_in(c) and not proofs.proof(c.id).gap
    ]
    for claim in statements_of(theory):
        numbered = claim.result == OWN or theory.results[claim.result].name.startswith("Theorem")
        if numbered and _regret_in(claim) and any(isinstance(name, Constant) for name in names_under(claim)):
            witness = judge(Problem.of(claim, {}), seed, "quick" if claim.result == OWN else "standard").witness
            if witness and witness.left and witness.right:
                case = to_case(witness)
                rivals = ((_right_side(c, {}, case), c.id) for c in sharper if _regret_in(c) == _regret_in(claim))
                least, by = min(((value, id_) for value, id_ in rivals if value is not None), default=(None, None))
                yield Room(
                    claim=claim.id,
                    printed=f"{float(witness.right):.4g}",
                    supported=_figure(_right_side(claim, settings, case)),
                    other=_figure(least),
                    other_by=by,
                    regret=f"{float(witness.left):.4g}",
                )
