"""What an audit found. These records are report.json, field for field. Exact numbers are strings."""

from typing import Literal

from msgspec import Struct

from verify.language.declarations import Declarations
from verify.model.claim import Kind
from verify.model.theory import Grade

FORMAT = 2  # the newest. Only a file that holds a document's names needs it, and the others are written as 1.

Verdict = Literal["proved", "holds", "violated", "undefined", "untested", "inconclusive"]
Evidence = Literal["proof", "search", "exact", "limit", "family", "tree", "simulation", "game"]
Severity = Literal["changes a result", "needs rewording", "harmless"]
Effort = Literal["quick", "standard", "deep"]

HOLDING = ("proved", "holds")
FAILING = ("violated", "undefined")


class Witness(Struct, kw_only=True):
    """An exact case, with both sides of the claim there."""

    m0: str
    path: dict[str, str]  # value: count
    params: dict[str, str] = {}
    order: list[tuple[str, str]] | str | None = None  # on the Ville event: (value, count) runs, or "interleaved"
    left: str | None = None
    right: str | None = None
    enclosure: str | None = None  # Arb's ball for the slack, where it is certified


class Outcome(Struct, kw_only=True):
    """The verdict on one claim."""

    id: str
    result: str
    kind: Kind
    file: str = ""  # of a user's claim, relative to the baseline or else to the working folder
    title: str = ""
    states: str = ""  # in the claim language
    given: str = ""  # the whole hypothesis, added assumptions included
    document: Declarations | None = None  # what it needs of its document, as typed
    meanings: dict[str, str] = {}  # what those names stand for in this run
    verdict: Verdict
    evidence: list[Evidence] = []
    method: str = ""  # the evidence in a sentence, or why there is no verdict
    cases: int = 0  # met the hypothesis in the screen
    decided: int = 0  # went through mpmath
    ties: int = 0  # of the cases, those that the screen could not tell from equality
    undecided: int = 0  # left out of the cases: the screen could not decide the hypothesis, or overflowed
    least_slack: str | None = None
    tight: bool = False  # an exact tie was found
    witness: Witness | None = None  # the counterexample or, failing that, the tightest case
    uses: list[str] = []  # the claims that its proof cites
    rules: list[str] = []  # the trusted rules under its proof, at any depth
    through: list[str] = []  # the repairs that its proof runs through, at any depth
    open_link: str | None = None  # why an offered proof does not close
    repairs: list[str] = []
    grade: Grade | None = None  # of a finding in the paper
    severity: Severity | None = None
    affects: list[str] = []  # the other results that rest on a finding


class ConstantRow(Struct, kw_only=True):
    """How far one constant could move. Values are in the claim language, such as 13.2*e."""

    name: str
    meaning: str
    printed: str
    used_in: list[str]  # results
    supported: str | None  # the sharpest value at which the proofs still close
    binds: str | None  # the link that opens first beyond it
    refuted: str | None = None  # `verify constants`: the first value with a certified counterexample
    refutes: str | None = None  # the statement that fails there
    searched_to: str | None = None  # the end of the range searched; None if there was no search


class Report(Struct, kw_only=True):
    format: int = 1
    paper: str = ""
    seed: int
    title: str = ""  # of a user's document
    effort: Effort = "standard"
    labels: list[str] = []  # empty for the whole paper
    settings: dict[str, str] = {}  # a what-if run's --set values
    changed: dict[str, tuple[Verdict, Verdict]] = {}  # a what-if run's changes: id -> (as printed, now)
    versions: dict[str, str] = {}
    domain: str = ""  # what the search covers, in a sentence
    definitions: dict[str, str] = {}  # what each name in the statements stands for
    claims: list[Outcome]
    constants: list[ConstantRow] = []
