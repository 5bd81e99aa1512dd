"""A file's text as rows of cells. CleverCSV finds the separator."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import count, dropwhile, islice

from verify.data.cells import is_number, is_words
from verify.errors import InputError
from verify.language.spelling import quoted

SAMPLE = 200  # rows that show the layout
Row = tuple[int, list[str]]  # its number, from 1, and its cells


def _lines(text: str) -> Iterator[str]:
    """One at a time. A StringIO would first copy the text, at four bytes a character."""
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")


def separator_of(text: str, column: str | None, decimal: str | None) -> str:
    """Empty where each line is one observation."""
    lines = list(islice(filter(None, map(str.strip, _lines(text))), SAMPLE))
    if _one_number_a_line(lines, column, decimal):
        return ""
    from clevercsv import Detector  # slow to load, and a single column does without it

    table = "\n".join(line for line in lines if not line.startswith("# "))
    dialect = Detector().detect(table + "\n", delimiters=list(",;\t| "))
    return "," if dialect is None else dialect.delimiter or ""


def _one_number_a_line(lines: list[str], column: str | None, decimal: str | None) -> bool:
    """A line such as 0,5 is one number or two, which no splitter can know."""
    body = list(dropwhile(lambda line: is_words(line.strip('"')) or line.startswith("#"), lines))
    numbers = [line for line in body if is_number(re.sub(r'^"(.*)"$', r"\1", line))]
    paired = [line for line in numbers if "," in line and '"' not in line]
    if not numbers or 2 * len(numbers) < len(body):
        return False
    if not paired or decimal == "comma":
        return True
    if len(body) < len(lines):
        return "," not in lines[-len(body) - 1]
    if len(paired) < len(body):
        return len(numbers) == len(body)
    if decimal == "point" or column == "2":
        return column is None
    raise InputError(
        f"{quoted(paired[0])} is ambiguous: for one number with a decimal comma give --decimal comma, "
        "and for two columns give --decimal point and --column"
    )


def rows_of(text: str, separator: str) -> Iterator[Row]:
    """An empty line has no cells; a line that holds only "" has one."""
    lines = _lines(text)
    if separator == " ":  # as numpy.savetxt writes a header
        lines = (re.sub(r"^# +", "#", line.strip(" \r\n")) for line in lines)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    # A reader that is not strict lets a stray quote swallow the rows after it.
    reader, numbers = csv.reader(lines, delimiter=separator or "\x1f", skipinitialspace=True, strict=True), count(1)
    try:
        yield from zip(numbers, reader, strict=False)
    except csv.Error as error:
        raise InputError(f"row {next(numbers) - 1}: its quotes are not those of CSV ({error})") from None
