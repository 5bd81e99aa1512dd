"""Made-up outcomes over the paper's real claims: the views must tell whatever they are given."""

from dataclasses import replace

import pytest
from rich.console import Console

from verify.audit.model import ConstantRow, Outcome, Report, Witness
from verify.language.own import own_claim
from verify.language.text import text
from verify.paper import paper
from verify.report.views import views

PAPER = paper()

HOSTILE = (
    "<script>alert(1)</script> </td>]]> &amp; [bold red]x[/] [/oops] | **b** `c` $x_1$ [l](javascript:x) ![i](i.png)"
    " {{ 7*7 }} \\ beta_l :smile: \x1b[2J\x00\u202e\n# heading\n```"
)


@pytest.fixture(scope="session")
def outcome():
    def make(claim, verdict="proved", **fields):
        defaults = {"title": claim.title, "states": text(claim.states), "method": "Made up.", "cases": 18234}
        return Outcome(id=claim.id, result=claim.result, kind=claim.kind, verdict=verdict, **defaults | fields)

    return make


@pytest.fixture(scope="session")
def whole(outcome):
    """Every claim that has a repair fails, and all the others are proved."""
    claims = PAPER.claims
    mended = {name for claim in claims.values() for name in claim.mends}
    outcomes = [
        outcome(claim, "violated", severity="harmless" if claim.kind == "step" else "changes a result")
        if claim.id in mended
        else outcome(claim, least_slack="0.000012345")
        for claim in claims.values()
        if not claim.void_by
    ]
    row = ConstantRow(
        name="envelope_scale", meaning="a scale", printed="14*e", used_in=["E.2"], supported="13.2*e", binds=None
    )
    return Report(seed=0, effort="quick", claims=outcomes, constants=[row])


@pytest.fixture(scope="session")
def whole_views(whole):
    return views(whole, PAPER)


@pytest.fixture(scope="session")
def hostile(outcome):
    """A user's claims, with a title that tries every markup: (report, theory)."""
    false = replace(own_claim("S <= 0", id="false"), title=HOSTILE)
    true = replace(own_claim("V <= n", id="_true_"), title=HOSTILE)
    idle = replace(own_claim("V <= 0", "V > n", id="idle"), title=HOSTILE)
    witness = Witness(m0="1/2", path={"1": "1"}, params={}, left="0.5", right="0")
    outcomes = [
        outcome(false, "violated", witness=witness),
        outcome(true, "holds", least_slack="0.25"),
        outcome(idle, "untested", cases=0),
    ]
    return Report(seed=0, labels=["user"], claims=outcomes), replace(
        PAPER, base=PAPER, title="Mine", own=(false, true, idle)
    )


@pytest.fixture(scope="session")
def printed():
    def show(renderable):
        console = Console(width=80, force_terminal=False)
        with console.capture() as captured:
            console.print(renderable)
        return captured.get()

    return show
