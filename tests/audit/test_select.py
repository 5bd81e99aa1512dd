import pytest

from verify.audit.select import select
from verify.errors import InputError
from verify.language.document import read_document
from verify.paper import paper

PAPER = paper()


@pytest.fixture
def own(tmp_path):
    file = tmp_path / "own.toml"
    file.write_text("".join(f'[[claim]]\nid = "{name}"\nstates = "S <= n"\n' for name in ("one", "Two")))
    return file


@pytest.mark.parametrize("label", ["B.7", "b.7", "Lemma B.7", " lemma  b.7 "])
def test_a_label_as_people_type_it(label):
    selection = select(PAPER, [label, "B.7"])
    assert selection.labels == ["B.7"]
    assert selection.claims.keys() >= {claim.id for claim in PAPER.results["B.7"].claims}
    assert all(claim.result == "B.7" or claim.mends for claim in selection.claims.values())


def test_every_result_answers_to_its_label_and_its_name():
    for label, result in PAPER.results.items():
        assert select(PAPER, [label.upper()]).labels == select(PAPER, [result.name]).labels == [label]


def test_a_claim_brings_its_repair():
    repair = next(claim for claim in PAPER.claims.values() if claim.mends)
    assert {repair.mends[0], repair.id} <= select(PAPER, [repair.mends[0].upper()]).claims.keys()


@pytest.mark.parametrize(("label", "near"), [("B.11", "B.1"), ("B7", "B.7"), ("robins-prior", "robbins-prior")])
def test_an_unknown_label_gets_the_nearest(label, near):
    with pytest.raises(InputError, match=f"did you mean .*{near}"):
        select(PAPER, [label])


def test_a_file_is_audited_alone_unless_labels_add_to_it(own):
    assert list(select(read_document(PAPER, own), []).claims) == ["one", "Two"]
    assert list(select(read_document(PAPER, own), ["two"]).claims) == ["Two"]
    assert list(select(read_document(PAPER, own), ["E.2"]).claims) == [*select(PAPER, ["E.2"]).claims, "one", "Two"]
    assert select(PAPER).claims == PAPER.claims
