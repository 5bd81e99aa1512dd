"""The files of a Rocq project: statements for a reader, links in any order, and the theorems that join them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from verify.kernel.closure import Attempt, Closure
from verify.kernel.terms import Statement
from verify.model.claim import Claim
from verify.rocq.formulas import PRELUDE, Printer, identifier, prelude, variables
from verify.rocq.links import UNPROVED, Exporter, Key, Lemma
from verify.rocq.rules import bets
from verify.tactics.subterms import with_head

PAGE = 400_000  # characters of proof in one file, which is one job for make
_SECTION = "Section Game.\nContext {game : Game}.\n"
_OPENING = f"Require Import Steps.\nImport Claims.\n{_SECTION}"


@dataclass(frozen=True)
class Project:
    files: dict[str, str]
    theorems: dict[str, str]  # by claim: its name in Theorems.v
    left_out: dict[str, str]  # by claim: why
    unproved: list[str]


def existence(exporter: Exporter, ids: Sequence[str]) -> list[Key]:
    """That the claims' best bets and mixtures exist, and that their priors have mass 1."""
    whole = ("and", *(part for id_ in ids for s in [exporter.statement(id_)] for part in (s.states, *s.given)))
    found = [bets(best) for best in with_head(whole, "best")]
    for prior in dict.fromkeys(part[1] for part in with_head(whole, "mixed", "mass")):
        found += [("==", ("mass", prior, *prior[1:3]), 1), (">", ("mixed", prior, *prior[1:3]), 0)]
    return [Statement((), condition) for condition in found]


def project(exporter: Exporter, claims: Sequence[Claim], lemmas: Mapping[Key, Lemma], shown: set[str]) -> Project:
    """`shown` are the claims that go into Statements.v."""
    order: dict[Key, int] = {}

    def closure(counts: Callable[[str], bool]) -> Closure:
        return Closure((), lambda key: Attempt((one := lemmas[key]).gap * counts(one.gap), cited=tuple(one.premises)))

    proofs, exports = closure(UNPROVED.__eq__), closure(bool)

    def gap(id_: str) -> str:
        if proofs.proof(id_).gap:
            return UNPROVED
        found = exports.proof(id_).gap or next(
            filter(None, (exports.proof(key).gap for key in existence(exporter, [id_]))), None
        )
        return (
            ""
            if found is None
            else f"it rests on {found[0]}: " * (found[0] != id_ and isinstance(found[0], str)) + found[1]
        )

    def place(key: Key) -> None:
        if key not in order:
            for other in lemmas[key].premises:
                place(other)
            order[key] = len(order)

    gaps = {claim.id: gap(claim.id) for claim in claims}
    kept = [claim for claim in claims if not gaps[claim.id]]
    exist = existence(exporter, [claim.id for claim in kept])
    for key in (*exist, *(claim.id for claim in kept)):
        place(key)

    printer, names = Printer(exporter.printer.definitions), _names(kept)
    public = {f"Exists_{k}": (_existence(printer, each), each) for k, each in enumerate(exist, 1)}
    said = [f"Definition {name} := {text}.\n" for name, (text, _) in public.items()]
    proved = {
        name: f"best_exists step{order[each]}" if each.states[0] == "and" else f"step{order[each]}"
        for name, (_, each) in public.items()
    }
    for claim in (claim for claim in kept if claim.id in shown):
        statement = exporter.statement(claim.id)
        said.append(
            f"\n(* {_comment(claim)} *)\nDefinition {names[claim.id]} :=\n  {printer.statement(statement, True)}.\n"
        )
        each = [identifier(name) for name in variables(statement)]
        head, values = f"fun {' '.join(each)} : R => " * bool(each), [f"(Val {name})" for name in each]
        proved[names[claim.id]] = head + " ".join([f"step{order[claim.id]}", *values, *["eq_refl"] * len(each)])
    statements = "".join(
        f"{line}\n" for line in printer.used.values()
    ) + "\n(* The best bets and the mixtures exist, and the priors have mass 1. *)\n" * bool(exist)
    steps = "".join(
        f"(* {_plain(key) if isinstance(key, str) else ''} *)\nDefinition says{k} := {exporter.states(key)}.\n"
        for key, k in order.items()
    )
    more = "".join(f"{line}\n" for name, line in exporter.printer.used.items() if name not in printer.used)

    files = {
        "Statements.v": f"{prelude('Definitions')}\n(** * The claims, for every game *)\n\nModule Claims.\n{_SECTION}"
        f"Open Scope X_scope.\n\n{statements}{''.join(said)}End Game.\nEnd Claims.\n",
        **{f"{name}.v": prelude(name) for name in PRELUDE[1:]},
        "Steps.v": f"Require Export Enclosures.\nImport Claims.\n{_SECTION}"
        f"Open Scope X_scope.\n{more}{steps}End Game.\n",
    }
    pages = _pages([lemmas[key] for key in order], order)
    files |= {f"Links{k}.v": page for k, page in enumerate(pages, 1)}
    joined = (
        f"Lemma step{k} : says{k}. "
        f"Proof. exact (link{k}{''.join(f' step{order[p]}' for p in lemmas[key].premises)}). Qed.\n"
        for key, k in order.items()
    )
    theorems = (f"Theorem {name} : Claims.{name}. Proof. exact ({proof}). Qed.\n" for name, proof in proved.items())
    everything = "".join(f"(conj {name} " for name in (*proved, *(f"step{k}" for k in order.values()))) + "Logic.I"
    files["Theorems.v"] = (
        f"Require Import Steps{''.join(f' Links{k}' for k in range(1, len(pages) + 1))}.\n{_SECTION}{''.join(joined)}\n"
        f"{''.join(theorems)}\nDefinition everything := {everything}{')' * (len(proved) + len(order))}.\nEnd Game.\n"
    )
    files["Assumptions.v"] = 'Require Theorems.\nRedirect "Assumptions" Print Assumptions Theorems.everything.\n'
    files["_CoqProject"] = "-R . Check\n-arg -w -arg -all\n" + "".join(f"{name}\n" for name in files)
    found = {claim.id: names[claim.id] if claim.id in shown else f"step{order[claim.id]}" for claim in kept}
    return Project(
        files,
        found,
        {id_: why for id_, why in gaps.items() if why not in ("", UNPROVED)},
        [id_ for id_, why in gaps.items() if why == UNPROVED],
    )


def _existence(printer: Printer, statement: Statement) -> str:
    if statement.states[0] != "and":
        return printer(statement.states, 100)
    lo, hi = statement.states[1][2], statement.states[2][1]
    return f"is_best {printer(lo)} {printer(hi)} {printer(('best', lo, hi))}"


def _names(claims: Sequence[Claim]) -> dict[str, str]:
    found: dict[str, str] = {}
    for claim in claims:
        name = "Claim_" + re.sub(r"[^A-Za-z0-9]", "_", claim.id)
        while name in found.values():
            name += "'"
        found[claim.id] = name
    return found


def _plain(text: str) -> str:
    """Without what could end a comment, or start a string inside one."""
    return re.sub(r'[*"]|[^ -~]', " ", text)


def _comment(claim: Claim) -> str:
    return _plain(f"{claim.id}: {claim.title}".removesuffix(": "))


def _pages(lemmas: Sequence[Lemma], order: Mapping[Key, int]) -> list[str]:
    pages, facts = [""], dict[tuple[str, str], str]()
    for lemma in lemmas:
        if len(pages[-1]) > PAGE:
            pages, facts = [*pages, ""], {}
        local = {name: fact for fact, name in lemma.facts.items()}
        for name in dict.fromkeys(re.findall(r"\bfact\d+\b", lemma.proof)):
            if (fact := local[name]) not in facts:
                facts[fact] = f"fact{len(facts)}"
                pages[-1] += f"Fact {facts[fact]} : {fact[0]}.\nProof. {fact[1]}. Qed.\n"
        premises = [f"says{order[other]}" for other in lemma.premises]
        proof = re.sub(r"\bfact\d+\b", lambda found: facts[local[found[0]]], lemma.proof)  # noqa: B023
        proof = re.sub(r"@(\d+)@", lambda found: premises[int(found[1])], proof)  # noqa: B023
        k = order[lemma.key]
        pages[-1] += f"Lemma link{k} : {' -> '.join([*premises, f'says{k}'])}.\nProof. exact ({proof}). Qed.\n"
    return [f"{_OPENING}{page}End Game.\n" for page in pages]
