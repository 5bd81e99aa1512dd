"""Steps written by hand, and certificates that have been tampered with. No false claim may get through."""

import json
import random
from dataclasses import replace

import pytest
from gmpy2 import mpq

import verify
from verify.audit import certificates, files
from verify.calculus.precision import arb_precision
from verify.kernel.closure import checked
from verify.kernel.terms import Statement, minus, over
from verify.language.claims import read_claim
from verify.paper import paper
from verify.tactics.context import prior_step

HALF = mpq(1, 2)
X_POSITIVE, SUM = (">", "x", 0), ("sum", "y")
MIDDLE, ONE, TWO = ("==", "m0", HALF), ("==", "y", HALF), ("==", "x", 2)


def accepts(states, steps, *given):
    with arb_precision(192):
        return not checked(Statement(given, states), tuple(steps), None).gap


def use(*conditions):
    return tuple(("use", condition) for condition in conditions)


def test_a_plain_proof_is_accepted():
    tangent = (">=", minus("x", 1), ("ln", "x"))
    assert accepts((">=", "x", ("+", 1, ("ln", "x"))), [*use(X_POSITIVE), ("tangent", "x"), *use(tangent)], X_POSITIVE)


@pytest.mark.parametrize(
    ("states", "steps", "given"),
    [
        (X_POSITIVE, use(X_POSITIVE), []),
        ((">=", minus("x", 1), ("ln", "x")), [("tangent", "x")], []),
        (("or", (">", over(1, "x"), 0), (">=", 0, over(1, "x"))), [("cases", (">", over(1, "x"), 0), (), ())], []),
        ((">", ("unknown",), 0), [], [(">", ("unknown",), 0)]),
        ((">=", SUM, 0), [("term", SUM), ("sum", (">", "y", 0)), *use((">=", SUM, ("sum", 0)))], [(">", "y", 0)]),
        ((">=", 0, "fx"), [*use(MIDDLE, ONE, TWO), ("ruin",), *use(("solvent", "x"))], [MIDDLE, ONE, TWO]),
        ((">", 0, 1), [("range", ("best", 1, -1)), *use((">=", ("best", 1, -1), 1), (">=", -1, ("best", 1, -1)))], []),
        (X_POSITIVE, [("term", "x"), ("combination", "v63", ">", ((("", 1),), (("v63", 1),)))], []),
        (X_POSITIVE, [("term", "x"), ("combination", "v63", ">", ((("", 1), ("0", 1)),))], []),
        (X_POSITIVE, [("logarithm", (("v63^2 + 1", 1),))], []),
        ((">=", over(-1, 1), over(-1, -1)), [("mean value", over(-1, "t"), "t", -1, 1, ">=", ())], []),
        (
            (">=", ("^", 0, 2), ("^", -1, 2)),
            [("mean value", ("^", "x", 2), "x", -1, 0, ">=", use(X_POSITIVE))],
            [X_POSITIVE],
        ),
        (
            (">", over(1, ("^", "x", 2)), 0),
            [("interval", (">", over(1, ("^", "x", 2)), 0), "x", (-1, 1))],
            [(">=", "x", -1), (">=", 1, "x")],
        ),
        ((">", 2, "x"), [("interval", (">", 2, "x"), "x", (0, 1))], [(">=", "x", 0)]),
        (
            ("==", ("f", "y"), 0),
            [("lemma", (("==", ("f", "x"), 0),), ("==", ("f", "x"), 0), (), (("x", "y"),))],
            [("==", ("f", "y"), 0)],
        ),
        ((">=", 0, 0), [("learn", X_POSITIVE)], []),
    ],
)
def test_a_step_that_does_not_follow_is_refused(states, steps, given):
    assert not accepts(states, steps, *given)


def test_a_prior_must_bind_its_variable():
    with arb_precision(192):
        prior, *rest = prior_step(("prior", -1, 1, HALF, 0))
    assert accepts((">", 1, 0), [("prior", prior, *rest)])
    assert not accepts((">", 1, 0), [("prior", ("other", *prior[1:]), *rest)])


def test_two_terms_that_no_rule_covers_are_not_the_same_term():
    assert verify.check_claim("lgamma(x) < 0", "lgamma(z) < 0", effort="quick").verdict == "violated"
    assert verify.check_claim("max(y) > -1", "min(y) > -1", effort="quick").verdict == "holds"


def saved(states, given):
    theory = replace(paper(), own=[read_claim(paper(), states, given)])
    return json.loads(files.encode(certificates.certificate(theory, "claim", {})))


def verdict(folder, content):
    (folder / "c.json").write_text(json.dumps(content))
    return verify.replay(folder / "c.json").verdict


def places(tree):
    for k, part in enumerate(tree):
        yield tree, k
        yield from places(part) if isinstance(part, list) else ()


@pytest.mark.parametrize(
    ("states", "given", "false"),
    [
        ("ln(1 + x) >= x - x**2", "x >= -0.68", {"given": "x >= -0.69"}),
        ("exp(x) >= 1 + x + x**2/2", "x >= 0", {"states": "exp(x) > 1 + x + x**2/2"}),
        ("S**2 <= n*V", "", {"states": "S**2 <= (n - 1)*V"}),
    ],
)
def test_no_corruption_of_a_certificate_proves_a_false_claim(tmp_path, states, given, false):
    content, rng = saved(states, given), random.Random(0)
    assert verdict(tmp_path, content) == "proved"
    assert verdict(tmp_path, content | false) is None
    refused = 0
    for _ in range(60):
        steps = json.loads(json.dumps(content["steps"]))
        (tree, k), (other, j) = (rng.choice(list(places(content_))) for content_ in (steps, content["steps"]))
        tree[k] = rng.choice([other[j], [], 0, -1, 1.5, None, ">=", ">", "y", {"number": "1/0"}])
        assert verdict(tmp_path, content | false | {"steps": steps}) is None
        refused += verdict(tmp_path, content | {"steps": steps}) is None
    assert refused > 20


def test_every_link_under_a_proof_is_checked_and_none_may_cite_itself(tmp_path):
    content = saved("R_uniform <= ln(n + 1) + 2", "")
    assert verdict(tmp_path, content) == "proved"
    assert verdict(tmp_path, content | {"links": content["links"][1:]}) is None
    assert verdict(tmp_path, content | {"states": "S > 0", "steps": [["cite", "claim", []]]}) is None
    forged = {"id": "rule/split", "steps": [], "states": "S > 0"}
    with pytest.raises(verify.InputError, match="the paper's"):
        verdict(tmp_path, content | {"states": "S > 0", "steps": [["cite", "rule/split", []]], "links": [forged]})
