import pytest

from verify.errors import InputError
from verify.language.claims import read_settings
from verify.language.document import read_document
from verify.language.own import own_claim
from verify.language.text import hypothesis_text, text
from verify.paper import paper

PAPER = paper()

ONE = '[[claim]]\nid = "mine"\nstates = "S <= n"\n'


def test_a_claim_without_names_is_a_claim_but_such_a_hypothesis_is_not():
    assert text(own_claim("ln(2) < 0.7").states) == "ln(2) < 0.7"
    with pytest.raises(InputError, match="names no quantity"):
        own_claim("S <= n", "1 < 2")


@pytest.mark.parametrize(
    ("states", "given", "message"),
    [
        ("S + V", "", "is a number"),
        ("S <= n", "V", "is a number"),
        ("ville(lnW_oj)", "", "only be assumed"),
        ("S <= n", "not ville(lnW_oj)", "only be assumed"),
        ("integral(y, y, 0, 1) < 0", "", "variable"),
    ],
)
def test_claims_that_the_engine_cannot_read_are_refused(states, given, message):
    with pytest.raises(InputError, match=message):
        own_claim(states, given)


def test_a_file_as_windows_saves_it(tmp_path):
    content = ONE + 'title = "Größe"\ngiven = """V > 0\n  and n < 9"""\n'
    (tmp_path / "c.toml").write_bytes(content.replace("\n", "\r\n").encode("utf-8-sig"))
    [claim] = read_document(PAPER, tmp_path / "c.toml").own
    assert (claim.id, claim.title, claim.result) == ("mine", "Größe", "user")
    assert hypothesis_text(claim.given) == "V > 0 and n < 9"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[[claim]\n", "not TOML"),
        (ONE.replace("claim", "claims"), "unknown key 'claims'"),
        (ONE.replace("[[claim]]", "[claim]"), r"\[\[claim\]\]"),
        (ONE + 'givn = "V > 0"', "did you mean given"),
        (ONE + "given = 3", "given"),
        ('[[claim]]\nid = "a"', "states"),
        (ONE + ONE.replace("mine", "MINE"), "claim 1 already has this id"),
        (ONE.replace("mine", "b.7/regret"), "the paper already has this id"),
        (ONE.replace("S <=", "SS <="), r"claim 1 \('mine'\): unknown name 'SS'"),
        *((ONE.replace("mine", name), "an id is") for name in ("", "../up", "/root", "a/../b", "a--b", "x" * 61)),
        ("#" * 1_000_001, "at most"),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_file_names_its_fault(tmp_path, content, message):
    (tmp_path / "c.toml").write_text(content)
    with pytest.raises(InputError, match=message):
        read_document(PAPER, tmp_path / "c.toml")


def test_settings_stay_as_typed():
    assert text(read_settings(PAPER, {"prior_scale": "6.6 * e"})["prior_scale"]) == "6.6*e"
    assert read_settings(PAPER, {"prior_scale": "2.72"})["prior_scale"] * 25 == 68


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("prior_scal", "9", "did you mean prior_scale"),
        *(("drift_factor", value, "finite real") for value in ("n", "inf", "1/0", "ln(-1)", "1 < 2")),
    ],
)
def test_bad_settings(name, value, message):
    with pytest.raises(InputError, match=message):
        read_settings(PAPER, {name: value})
