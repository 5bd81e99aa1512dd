from fractions import Fraction

import pytest

from verify import InputError
from verify.data.steps import Null
from verify.data.table import read_column

NULL = Null(0, (-10_000, 10_000))
CLEAN = [Fraction(1, 2), Fraction(1, 4), 1]


def read(content, **options):
    column = read_column(content if isinstance(content, bytes) else content.encode(), NULL, **options)
    return [column.steps[place] * 20_000 for place in column.order]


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
        ("Study, 2024;\n\nid; X \n1;0,5\n2;0,25\n3;1,0\n", "x"),
        ('"id","x"\n"a,\nb","0,5"\n"c","0,25"\n"d","1"\n', "x"),
        ("tags,x\na;1;b,0.5\nc;2;d,0.25\ne;3;f,1\n", "x"),
        ("x\nid,x\n1,0.5\n2,0.25\n3,1\n", "x"),
        ("X,x\n9,0.5\n9,0.25\n9,1\n", "x"),
        ("2,0.5\n3,0.25\n4,1\n", "2"),
        ("Title\nid,x\n1,0.5\n2,0.25\n3,1\n", "2"),
        (",0\n0,0.5\n1,0.25\n2,1\n", "0"),
        ("id,2019,2020\n1,9,0.5\n2,9,0.25\n3,9,1\n", "2020"),
    ],
)
def test_files_as_people_save_them(content, column):
    assert read(content, column=column) == CLEAN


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
        (b"PK\x03\x04\x14\x00\x00\x00", None, "not a text file"),
    ],
)
def test_what_is_refused(content, column, message):
    with pytest.raises(InputError, match=message):
        read(content, column=column)


def test_rows_past_the_sample_are_checked_too():
    with pytest.raises(InputError, match="row 5002: 'NA'"):
        read("id,x\n" + "a,1\n" * 5000 + "b,NA\n", column="x")


def test_the_rows_read_are_reported():
    column = read_column(b"Title\nid,x\n1,1\n\n2,0\n\n", NULL, "X")
    assert (column.name, column.rows, column.blank_rows) == ("x", (3, 5), 1)
