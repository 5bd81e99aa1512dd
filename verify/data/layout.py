"""Where the observations stand in a table: its separator, its header and the column. What is ambiguous is refused."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from verify.data.cells import is_name, is_number, is_words
from verify.errors import InputError
from verify.language.spelling import quoted

SEPARATORS = "\t;|,"  # a comma comes last, since it may be a decimal mark
NO_SEPARATOR = "\x1f"
SAMPLE = 200  # rows that show the layout
Row = tuple[int, list[str]]  # its number, from 1, and its cells


@dataclass(frozen=True)
class Layout:
    separator: str
    index: int  # of the column
    header: Row | None
    start: int  # the first row that belongs to the data
    single: bool  # there is no other column, so a blank row cannot be told from an empty cell


def rows_of(text: str, separator: str, strict: bool = True) -> Iterator[Row]:
    """A blank line has no cells; a line that holds only "" has one."""
    lines = (line if line.strip(" \r\n") else "" for line in io.StringIO(text, newline=""))
    # A reader that is not strict lets a stray quote swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error as error:
        raise InputError(f"row {number + 1}: its quotes or its length are not those of CSV ({error})") from None


def _sample(text: str, separator: str, strict: bool = True) -> list[Row]:
    rows = ((number, [cell.strip() for cell in cells]) for number, cells in rows_of(text, separator, strict))
    return list(islice((row for row in rows if any(row[1])), SAMPLE))


def _width(rows: list[Row]) -> int:
    """The usual number of cells. Titles stand on top, so later rows win a tie."""
    with_numbers = [row for row in rows if any(map(is_number, row[1]))]
    return Counter(len(cells) for _, cells in reversed(with_numbers or rows)).most_common(1)[0][0]


def _separator(text: str, column: str | None, decimal: str | None) -> str:
    samples = {separator: _sample(text[:1_000_000], separator, strict=False) for separator in SEPARATORS}
    tables = {separator: rows for separator, rows in samples.items() if rows and _width(rows) > 1}

    def evidence(separator: str) -> tuple[bool, bool]:
        # Text may hold another separator, but that seldom splits off the column's name or a number.
        cells = [cell for _, row in tables[separator] if len(row) > 1 for cell in row]
        named = column is not None and not is_number(column) and _folded(column) in map(_folded, cells)
        return named, any(map(is_number, cells))

    best = max(tables, key=evidence, default=NO_SEPARATOR)
    return best if best != "," or _commas_separate(text, tables[best], column, decimal) else NO_SEPARATOR


def _commas_separate(text: str, rows: list[Row], column: str | None, decimal: str | None) -> bool:
    """Lines such as 0,5 are two columns or one number."""
    words = [cells for _, cells in rows if not any(map(is_number, cells))]
    data = [cells for _, cells in rows if any(map(is_number, cells))]
    paired = [cells for cells in data if len(cells) > 1]
    if not paired or not all(is_number(",".join(cells)) for cells in paired) or re.search(r'\d"?,[ "]', text[:10_000]):
        return True
    if decimal == "comma":
        return False
    if words:
        return len(words[-1]) > 1
    if len(paired) < len(data):
        return False
    if decimal == "point" or column == "2":
        return column is not None
    raise InputError(
        f"{quoted(','.join(paired[0]))} is ambiguous: for one number with a decimal comma give --decimal comma, "
        "and for two columns give --decimal point and --column"
    )


def _cell(row: Row, index: int) -> str:
    return row[1][index] if index < len(row[1]) else ""


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().lstrip("#").split())


def _named(rows: list[Row], column: str) -> tuple[Row, int] | None:
    """The header that has this name, and the name's place in it. A title may repeat the name."""
    found: tuple[Row, list[int]] | None = None
    for row in rows:
        if found and (is_number(_cell(row, found[1][0])) or len(row[1]) == 1):
            break
        places = [index for index, cell in enumerate(row[1]) if _folded(cell) == _folded(column)]
        if places:
            found = row, [index for index in places if row[1][index] == column] or places
        if is_number(column) and any(map(is_number, row[1])):
            break
    if found and len(found[1]) > 1:
        places = [index + 1 for index in found[1]]
        raise InputError(f"row {found[0][0]}: columns {places} are all named {quoted(column)}; give a column's number")
    return (found[0], found[1][0]) if found else None


def _has_names(row: Row, rows: list[Row]) -> bool:
    """Whether some column of numbers starts here with a name, or with the empty heading of an index."""
    return any(
        (is_words(cell) or not (cell or index)) and is_number(_cell(rows[-1], index))
        for index, cell in enumerate(row[1])
    )


def _header(rows: list[Row], index: int, single: bool, header: bool | None) -> Row | None:
    """The header above a column that was not asked for by name."""
    if header is False:
        return None
    titles = 0
    while titles + 1 < len(rows) and _is_title(rows[titles], rows[titles + 1], single):
        titles += 1
    first = rows[titles]
    cell = _cell(first, index)
    if header or (is_name(cell) and not any(map(is_number, first[1]))):
        return first
    if not is_number(cell):
        raise InputError(f"row {first[0]}: {quoted(cell)} is not a finite number; if it is a header, give --header")
    if _has_names(first, rows):
        raise InputError(f"row {first[0]} may be a header or data: give --header or --no-header")
    return None


def _is_title(row: Row, below: Row, single: bool) -> bool:
    """In a single column, a name under a name may be a bad observation, unless the first stands apart."""
    if not is_words(row[1][0]):
        return False
    if row[1][0].startswith("#"):
        return not any(map(is_number, below[1]))
    if single:
        return below[0] > row[0] + 1 and is_name(below[1][0])
    return not any(row[1][1:]) and not any(map(is_number, below[1]))


def find_layout(text: str, column: str | None, header: bool | None, decimal: str | None) -> Layout:
    separator = _separator(text, column, decimal)
    rows = _sample(text, separator)
    if not rows:
        raise InputError("the file is empty: it has no observations")
    width = _width(rows)
    filled = sorted({index for _, cells in rows if len(cells) >= width for index in range(width) if cells[index]})
    single = len(filled) <= 1
    names = next((cells for _, cells in rows if len(cells) >= width and all(cells[i] for i in filled[1:])), rows[0][1])
    listed = ", ".join(quoted(name) for name in names[:20]) + ", ..." * (len(names) > 20)

    named = _named(rows, column) if column is not None and header is not False else None
    if named and column and (header or not is_number(column) or _has_names(named[0], rows)):
        top: Row | None = named[0]
        index = named[1]
        shape = list(map(is_number, rows[-1][1]))
        for number, cells in rows[: rows.index(named[0])]:
            if is_number(_cell((number, cells), index)) and list(map(is_number, cells)) == shape:
                raise InputError(f"row {number} looks like data, but stands above the header in row {named[0][0]}")
    else:
        if column is None and not single:
            raise InputError(f"there are {width} columns ({listed}): choose one with --column, by name or by number")
        if column is not None and not (re.fullmatch("[0-9]{1,9}", column) and 1 <= int(column) <= width):
            hint = "; if that row is a header, give --header" if named else ""
            hint += "; the file is not in UTF-8, so save it as that" * ("\N{REPLACEMENT CHARACTER}" in listed)
            raise InputError(f"there is no column {quoted(column)} among {listed}{hint}")
        index = int(column) - 1 if column else min(filled, default=0)
        top = _header(rows, index, single, header)
    return Layout(separator, index, top, top[0] + 1 if top else 1, single)
