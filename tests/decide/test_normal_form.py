import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.decide.arithmetic import Intervals, Undefined, Unknown
from verify.decide.normal_form import rational_value
from verify.decide.reals import Reals, finite
from verify.decide.terms import Term

REALS = Reals(Intervals(300))
leaves = st.sampled_from([mpq(text) for text in ("-2", "-1", "1/2", "2", "3", "4", "6", "8/9", "-3/2")])
trees = st.recursive(
    leaves,
    lambda inner: (
        st.tuples(st.sampled_from(["log", "exp", "abs"]), inner)
        | st.tuples(st.sampled_from(["add", "mul", "sub", "max"]), inner, inner)
        | st.tuples(st.just("power"), inner, leaves)
    ),
    max_leaves=5,
)


def value(tree):
    return getattr(REALS, tree[0])(*map(value, tree[1:])) if isinstance(tree, tuple) else tree


@settings(max_examples=400)
@given(trees, trees)
def test_an_exact_value_always_lies_in_the_ball(a, b):
    # The first three are identities only for some signs.
    pairs = [
        (("power", ("power", a, mpq(2)), mpq(1, 2)), a),
        (("log", ("mul", a, b)), ("add", ("log", ("abs", a)), ("log", ("abs", b)))),
        (("exp", ("log", ("abs", ("add", a, b)))), ("add", b, a)),
        (("mul", a, ("power", a, mpq(-1))), b),
        (a, b),
    ]
    for left, right in pairs:
        try:
            gap = REALS.sub(value(left), value(right))
        except Undefined, Unknown:
            continue
        if finite(gap) and isinstance(gap, Term) and (exact := rational_value(gap)) is not None:
            assert 0 in gap.ball - REALS.ball(exact)


@pytest.mark.parametrize(("offset", "expected"), [(0, 0), (1, None)])
def test_large_composites_are_split_without_factoring(offset, expected):
    p, q, r = 2**521 - 1, 2**607 - 1, 2**127 - 1
    logs = [REALS.log(mpq(number)) for number in (p * q + offset, q * r, mpq(r, p))]
    assert rational_value(REALS.add(logs[0], REALS.neg(logs[1]), logs[2])) == expected


def test_work_is_bounded():
    wide = REALS.add(*(REALS.log(mpq(prime)) for prime in (2, 3, 5, 7, 11, 13, 17, 19)))
    assert rational_value(REALS.sub(REALS.power(wide, mpq(60)), REALS.power(wide, mpq(60)))) is None
