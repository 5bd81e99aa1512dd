from fractions import Fraction

import pytest

from verify import InputError
from verify.data.steps import Null
from verify.data.table import read_column

NULL = Null(0, (-10_000, 10_000))
CLEAN = [Fraction(1, 2), Fraction(1, 4), 1]


def read(content, **options):
    column = read_column(content if isinstance(content, bytes) else content.encode(), NULL, **options)
    return exactly(column)


def exactly(column):
    values = [Fraction(number) / column.divisor for number in column.numbers]
    steps = [(value - column.null.mean) / column.null.width for value in values]
    assert column.steps.tolist() == pytest.approx(list(map(float, steps)), rel=2e-14, abs=0)
    assert column.sums(0, len(steps)) == (sum(steps), sum(step**2 for step in steps))
    return values


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("0.5\n0.25\n1", None),
        ("\n .5 \r\n+2.5E-1\r\n1.\r\n\r\n \r\n", None),
        ("1/2\r1/4\r1\r", None),
        ("\ufeff0.5\n0.25\n1\n", None),
        ("x\r\r\n0.5\r\r\n0.25\r\r\n1\r\r\n", None),
        ("score (0-1)\n0.5\n0.25\n1\n", None),
        ("Results of 2024\n\nQ1\n0.5\n0.25\n1\n", None),
        ("# made today\n# x\n0.5\n0.25\n1\n", None),
        ("Results\nx\n0.5\n0.25\n1\n", "x"),
        ("x,\n0.5,\n0.25,\n1,\n,\n", None),
        ("0,5\n0,25\n1\n", None),
        ("x\n0,5\n0,25\n1,0\n", None),
        ('"0,5"\n"0,25"\n"1,0"\n', None),
        ("\ufeffx,id\n0.5,1\n\n0.25,2\n,\n1,3\n", "X"),
        ("id\tGröße\na\t0,5\nb\t0,25\nc\t1\n".encode("utf-16"), "GRÖSSE"),
        ("name,x\nJosé,0.5\nb,0.25\nc,1\n".encode("cp1252"), "x"),
        ("name,x\nA\0n,0.5\nb,0.25\nc,1\n", "x"),
        ("Study, 2024;\n\nid; X \n1;0,5\n2;0,25\n3;1,0\n", "x"),
        ('"id","x"\n"a,\nb","0,5"\n"c","0,25"\n"d","1"\n', "x"),
        ("tags,x\na;1;b,0.5\nc;2;d,0.25\ne;3;f,1\n", "x"),
        ("x\nid,x\n1,0.5\n2,0.25\n3,1\n", "x"),
        ("X,x\n9,0.5\n9,0.25\n9,1\n", "x"),
        ("2,0.5\n3,0.25\n4,1\n", "2"),
        ("Title\nid,x\n1,0.5\n2,0.25\n3,1\n", "2"),
        (",0\n0,0.5\n1,0.25\n2,1\n", "0"),
        ("id,2019,2020\n1,9,0.5\n2,9,0.25\n3,9,1\n", "2020"),
        ("note,x\n" + "a" * 150_000 + ",0.5\nb,0.25\nc,1\n", "x"),
        ('"a"\t"x"\n"1"\t3\t0.5\n"2"\t4\t0.25\n"3"\t4\t1\n', "x"),
        ('"a" "x"\n"1" "b c" 0.5\n"2" "d" 0.25\n"3" "e" 1\n', "x"),
        ('"a" "x"\n"1" 3 0.5\n"2" 4 0.25\n"3" 4 1\n', "2"),
        ('"x"\n"1" 0.5\n"2" 0.25\n"3" 1\n', None),
        ("x\n1\t0.5\n2\t0.25\n3\t1\n", "x"),
        ("1.0e+00 5.0e-01\n2.0e+00 2.5e-01\n3.0e+00 1.0e+00\n", "2"),
        ("# t x\n1.0e+00 5.0e-01\n2.0e+00 2.5e-01\n3.0e+00 1.0e+00\n", "x"),
        ("# run 5 of the day\n1.0e+00 5.0e-01\n2.0e+00 2.5e-01\n3.0e+00 1.0e+00\n", "2"),
        ("# 2024-05-01, run 5\n5.0e-01\n2.5e-01\n1.0e+00\n", None),
        ("# t,x\n1.0e+00,5.0e-01\n2.0e+00,2.5e-01\n3.0e+00,1.0e+00\n", "x"),
        ("   1    0.5\n  10   0.25\n 100      1\n", "2"),
        ("x\n50%\n25.0%\n100 %\n", None),
        ("id;x\na;50,0 %\nb;25 %\nc;100 %\n", "x"),
        ("tags,x\na;b,0.5\nc;d;e,0.25\nf;g,1\n", "2"),
        ("a;b,0.5\nc;d,0.25\nf;g,1\n", "2"),
        ("film,x\nUp,0.5\nTotal Recall,0.25\nMean Girls,1\n", "x"),
        ("name,x,remark\nAnn,0.5,good\nBob,0.25,poor\nMax,1,average\n", "x"),
    ],
)
def test_files_as_people_save_them(content, column):
    found = read_column(content if isinstance(content, bytes) else content.encode(), Null(0, (-1, 1)), column)
    assert exactly(found) == CLEAN


def test_percentages_are_not_tested_against_bounds_in_percent():
    with pytest.raises(InputError, match="share of 1"):
        read_column(b"63.7%\n", Null(50, (0, 100)))


@pytest.mark.parametrize(
    ("content", "options", "values"),
    [
        ("x\n1,234\n", {"decimal": "point"}, [1234]),
        ("x\n1,234\n", {"decimal": "comma"}, [Fraction(1234, 1000)]),
        ("0,5\n1,0\n", {"decimal": "comma"}, [Fraction(1, 2), 1]),
        ("0,5\n1,0\n", {"decimal": "point", "column": "1"}, [0, 1]),
        ("a,b\n0,5\n1,0\n", {"column": "a"}, [0, 1]),
        ('x\n"1,234.5"\n\N{MINUS SIGN}2\n', {}, [Fraction(2469, 2), -2]),
        ("a;x\n1;1.234,5\n2;-,5\n", {"column": "x"}, [Fraction(2469, 2), Fraction(-1, 2)]),
        ("1.234\n010\n", {}, [Fraction(1234, 1000), 10]),
        ("0\n1\n", {"header": True}, [1]),
        ("0\n0.5\n", {"header": False}, [0, Fraction(1, 2)]),
        ("0\n0.5\n1\n", {}, [0, Fraction(1, 2), 1]),
        ("0,1\n0.5,0.25\n", {"header": True, "column": "1"}, [Fraction(1, 4)]),
        ("won\nTrue\nFALSE\ntrue\n", {}, [1, 0, 1]),
        ("id,won\na,False\nb,True\n", {"column": "2"}, [0, 1]),
        ("a,1\n2,3\n", {"column": "2", "header": False}, [1, 3]),
    ],
)
def test_what_settles_an_ambiguity(content, options, values):
    assert read(content, **options) == values


@pytest.mark.parametrize("cell", ["NA", "n/a", "nan", "null", "-inf", "#DIV/0!", "O.5", "l", "0.5.", "about 1", "5%"])
@pytest.mark.parametrize("row", [1, 2, 3])
def test_a_bad_cell_is_named_even_in_the_first_row(cell, row):
    cells = ["0.5", "1"]
    cells.insert(row - 1, cell)
    with pytest.raises(InputError, match=f"row {row}: '{cell}' is not a finite number"):
        read("\n".join(cells))


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        ("", None, "empty"),
        ("\n \n", None, "empty"),
        ("x\n", None, "no observations"),
        ("0.5\n\n1\n", None, "row 2 is blank"),
        ("x\n\n1\n", None, "row 2 is blank"),
        ('x\n1\n""\n', None, "row 3: the cell is empty"),
        ("a,x\n1,1\n2,\n", "x", "row 3: the cell is empty"),
        ("a,\nb,1\n", "2", "row 1: '' is not"),
        ("1,oops\n2,0.5\n", "2", "row 1: 'oops'"),
        ("x\noops\n1\n", None, "row 2: 'oops'"),
        ("x\n1\nx\n1\n", "x", "row 3: 'x'"),
        ("0.5\nx\n1\n", "x", "row 1 looks like data"),
        ("x\n1\n1e5\n", None, r"row 3: '1e5' is outside the bounds \[-10000, 10000\]"),
        ("x\n10000.0000000000000001\n", None, "row 2: .* is outside"),
        ("x\n1e999999999\n", None, "row 2"),
        ("x\n1_0\n", None, "row 2"),
        ("x\n1,234\n", None, "row 2: '1,234' is ambiguous"),
        ("a;x\n1;1.234\n", "x", "row 2: '1.234' is ambiguous"),
        ("0,5\n1,0\n", None, "'0,5' is ambiguous"),
        ("0,5\n1,0\n", "1", "'0,5' is ambiguous"),
        ("x\n0.5\n1\n0,5\n", None, "row 4: the decimal mark of '0,5'"),
        ("a,1\n2,3\n", "2", "row 1 may be a header or data"),
        ("id,x\na,1\n", None, r"2 columns \('id', 'x'\)"),
        ("id,x\na,1\n", "y", "no column 'y' among 'id', 'x'"),
        ("id,Größe\na,1\n".encode("cp1252"), "Größe", "not in UTF-8"),
        ("x,x\n1,1\n", "x", "are all named 'x'"),
        ("id,x\n1,0,5\n2,0,25\n", "x", "row 2: '1,0,5' has 3 cells where 2"),
        ("id,x,y\n1,1,1\n2,1\n", "x", "row 3: '2,1' has 2 cells where 3"),
        ('x,note\n1,"open\n0,b\n', "x", "row 2: its quotes"),
        ("id,x\na,1\nb,0\nTotal,1\n", "x", "row 4: 'Total' looks like a summary"),
        ("0\n" + "0.99\n" * 12, None, "row 1 may be a header or data"),
        ("0\nTrue\nFalse\n", None, "row 1 may be a header or data"),
        ("0,1\n0.2,0.9\n0.3,0.8\n", "1", "row 1 may be a header or data"),
        ("0,1,2\n1,0,1\n1,1,1\n", "1", "row 1 may be a header or data"),
        ("id,x\na,1\nb,0\nAverage,0.7\nStd dev,0.14\n", "x", "row 4: 'Average' looks like a summary"),
        ("id,x\na,1\nb,0\nAverage score,0.53\n", "x", "row 4: 'Average score' looks like a summary"),
        ("id,who,x\n1,a,1\n2,b,0\n,Average,0.53\n", "x", "row 4: 'Average' looks like a summary"),
        ("x,who\n1,a\n0,b\n0.5,Mean\n", "x", "row 4: 'Mean' looks like a summary"),
        ("id,x\n1,1\n2,0\n3,0\nKeskiarvo,0.33\n", "x", "row 5: 'Keskiarvo' looks like a summary"),
        ("x\n50%\n0.25\n75%\n10%\n", None, "row 3: '0.25' is not a finite number like the others"),
        ("id,x\na,1\nb,0.5\0\nc,0\n", "x", "row 3: .* is not a finite number"),
        (b"PK\x03\x04\x14\x00\x00\x00", None, "not a text file"),
    ],
)
def test_what_is_refused(content, column, message):
    with pytest.raises(InputError, match=message):
        read(content, column=column)


@pytest.mark.parametrize(
    ("m0", "bounds", "cells"),
    [
        ("0.1", (0, 1), ["0.1", "0.1000000000000000000001", "0.0999999", "0.101", "0.7", "1e-400", "1"]),
        ("1000000000.5", (10**9, 10**9 + 1), ["1000000000.1", "1000000000.50000001"]),
        ("0", ("-1e500", "1e500"), ["-.5e499", "3e450", "0"]),
        ("1/3", ("0", "2/3"), ["1/3", "0.3333333333333333", "2/3", "0.25"]),
    ],
)
def test_a_step_keeps_its_digits_beside_m0_and_in_any_units(m0, bounds, cells):
    assert exactly(read_column("\n".join(cells).encode(), Null(m0, bounds))) == list(map(Fraction, cells))


@pytest.mark.parametrize("cell", ["0.30000000000000000001", "-1e-400", "1e999"])
def test_a_value_that_only_rounds_into_the_bounds_is_outside(cell):
    with pytest.raises(InputError, match=r"row 2: .* is outside"):
        read_column(f"0.2\n{cell}\n7\n".encode(), Null("0.1", (0, "0.3")))


def test_rows_past_the_sample_are_checked_too():
    with pytest.raises(InputError, match="row 5002: 'NA'"):
        read("id,x\n" + "a,1\n" * 5000 + "b,NA\n", column="x")


def test_the_rows_read_are_reported():
    column = read_column(b"Title\nid,x\n1,1\n\n2,0\n\n", NULL, "X")
    assert (column.name, column.rows, column.blank_rows) == ("x", (3, 5), 1)
