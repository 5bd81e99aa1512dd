import pytest
import sympy
from sympy import Rational

from proofs.notation import S, V
from verify.errors import InputError
from verify.language.parse import parse
from verify.language.reader import Reader
from verify.language.sizes import LENGTH, NESTING
from verify.language.text import text
from verify.paper import paper

PAPER = paper()


def conditions(source):
    return Reader(source, PAPER.names, PAPER.functions).conditions()


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("0.1", Rational(1, 10)),
        ("6.6", Rational(33, 5)),
        ("1e-9", Rational(1, 10**9)),
        ("1_000.5", Rational(2001, 2)),
        ("0.1000000000000000000000000000000000001", Rational(10**36 + 1, 10**37)),
        ("1e400", 10**400),
        ("-20/3", Rational(-20, 3)),
    ],
)
def test_numbers_are_exact(source, value):
    assert parse(source) == value


def test_nothing_is_simplified():
    assert parse("V/V").args == (V, sympy.Pow(V, -1))
    for source in ("sqrt(V)**2", "V - V", "0*ln(V)", "V == V", "1 < 2", "V > 0 or V <= 0", "inf < inf and V > 0"):
        assert text(parse(source)) == source


def test_conditions_keep_their_order():
    parts = conditions("V > 0 and (1 < S <= n and\n on_boundary)")
    assert [text(part) for part in parts] == ["V > 0", "1 < S", "S <= n", "on_boundary"]


def test_precedence_is_pythons():
    assert parse("-S**2 + 2**-1*V/4/2 - (S - V)").doit().subs({S: 3, V: 16}) == -9 + 1 + 13


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("R_robins <= 1", "did you mean R_robbins"),
        ("v > 0", "did you mean V"),
        ("sqr(V) > 0", "did you mean sqrt"),
        ("S^2 <= V", r"\*\*"),
        ("m0 = 1/2", "=="),
        ("|S| < 1", "abs"),
        ("lambda < 1", "lam"),
        ("2n > 1", "product"),
        ("n(1 - m0) > 1", "product"),
        ("S <= 1 # + V", "comment"),
        ("", "empty"),
        ("S <=", "cannot read"),
        ("True", "bare True"),
        ("V > 0 and False", "bare False"),
        ("(V > 0) + 1", "number is needed"),
        ("on_boundary < 1", "number is needed"),
        ("V and S > 0", "condition such as"),
        ("not V", "condition such as"),
        ("1 if V else 2", "condition such as"),
        ("log(V, 2)", "one argument"),
        ("sqrt", "is a function"),
        ("S in V", "compare with"),
        ("ville(S)", "lnW_"),
        ("integral(1, n, 0, 1)", "variable"),
        ("integral(V, y, 0, 1)", "variable"),
        ("total(df(y))", "cannot depend on y"),
        ("limit(1/t, t, inf) == 0", "finite n"),
        ("S % 2", "not in the claim language"),
        ("1j", "not in the claim language"),
        ("S.func", "not in the claim language"),
        ("[S][0]", "not in the claim language"),
        ("max(S, *V)", "not in the claim language"),
        ("S\0", "cannot read"),
    ],
)
def test_mistakes_are_named(source, message):
    with pytest.raises(InputError, match=message):
        parse(source)


def test_text_is_never_run(tmp_path):
    with pytest.raises(InputError):
        parse(f"open({str(tmp_path / 'made')!r}, 'w')")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "source",
    [
        "10**10**10",
        "2**(10**9)",
        "n**1001",
        "(n**100)**100",
        "(1 + 1e-9)**1e9",
        "exp(exp(exp(99)))",
        "exp(-1e9)",
        "1e999999999",
        "1e-999999999",
        "1e99999999999999999999999",
        "1e900*1e900",
        "9" * 1500,
        "-" * 3000 + "S",
        "(" * 500 + "S" + ")" * 500,
        "abs(" * (NESTING + 1) + "S" + ")" * (NESTING + 1),
        "S + " * LENGTH + "S",
        "df(df(df(df(lam))))",
    ],
    ids=lambda source: source[:20],
)
def test_limits_are_refused(source):
    with pytest.raises(InputError, match=r"limit|at most"):
        parse(source)


@pytest.mark.parametrize("source", ["10**100", "10**1000", "(1 - m0)**n", "exp(exp(2))", "1/0", "S + " * 500 + "S"])
def test_large_but_fair_input_is_read(source):
    assert text(parse(source)) == source
