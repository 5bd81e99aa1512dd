"""Where the observations stand in a table: its separator, its header and the column. What is ambiguous is refused."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from verify.data.cells import MISSING, is_name, is_number, is_words
from verify.data.rows import SAMPLE, Row, rows_of, separator_of
from verify.errors import InputError
from verify.language.spelling import quoted


@dataclass(frozen=True)
class Layout:
    separator: str
    index: int  # of the column
    header: Row | None
    start: int  # the first row that belongs to the data
    single: bool  # there is no other column, so a blank row cannot be told from an empty cell
    row_names: bool  # the rows of data start with a cell that is in no column


def _sample(text: str, separator: str) -> list[Row]:
    rows = ((number, [cell.strip() for cell in cells]) for number, cells in rows_of(text, separator))
    return list(islice((row for row in rows if any(row[1])), SAMPLE))


def _width(rows: list[Row]) -> int:
    """The usual number of cells. Titles stand on top, so later rows win a tie."""
    with_numbers = [row for row in rows if any(map(is_number, row[1]))]
    return Counter(len(cells) for _, cells in reversed(with_numbers or rows)).most_common(1)[0][0]


def _has_row_names(rows: list[Row], separator: str, text: str) -> bool:
    """R starts each row with a name, and gives those no heading. Among bare commas, a decimal comma looks the same."""
    (_, top), *below = rows
    named = all(map(is_words, top)) and not top[0].startswith("#") and (separator != "," or text.startswith('"'))
    longer = all(len(cells) == len(top) + 1 for _, cells in below) and any(cells[-1] for _, cells in below)
    return named and longer and len({cells[0] for _, cells in below}) == len(below)


def _counts_columns(first: Row, rows: list[Row]) -> bool:
    """Whether a row may be the header 0, 1, 2 ... that pandas gives to unnamed columns, and would not write as data."""
    cells, below = first[1], [cells for number, cells in rows if number > first[0]]
    if not below or not all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells):
        return False
    counting = [int(cell) - int(cells[0]) for cell in cells] == list(range(len(cells)))
    unlike = not any(re.fullmatch("-?[0-9]+", cell) for row in below for cell in row)
    return counting and (unlike + (cells[0] == "0") + (len(cells) > 1) >= 2)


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


def _header(rows: list[Row], index: int, single: bool, header: bool | None) -> tuple[Row | None, int]:
    """The header above a column that was not asked for by name, and the first row of data."""
    if header is False:
        return None, next((number for number, cells in rows if not re.match("#[^!?]*$", cells[0])), 1)
    titles = 0
    while titles + 1 < len(rows) and _is_title(rows[titles], rows[titles + 1], single):
        titles += 1
    first = rows[titles]
    cell = _cell(first, index)
    if header or (is_name(cell) and not any(map(is_number, first[1]))):
        return first, first[0] + 1
    if not is_number(cell):
        raise InputError(f"row {first[0]}: {quoted(cell)} is not a finite number; if it is a header, give --header")
    if _has_names(first, rows) or _counts_columns(first, rows):
        raise InputError(f"row {first[0]} may be a header or data: give --header or --no-header")
    return None, first[0]


def _is_title(row: Row, below: Row, single: bool) -> bool:
    """In a single column, a name under a name may be a bad observation, unless the first stands apart."""
    if re.match("#.", row[1][0]) and not MISSING.fullmatch(row[1][0]):
        return not (any(map(is_number, below[1])) and len(row[1]) == len(below[1]) and all(map(is_name, row[1])))
    if not is_words(row[1][0]):
        return False
    if single:
        return below[0] > row[0] + 1 and is_name(below[1][0])
    return not any(row[1][1:]) and not any(map(is_number, below[1]))


def find_layout(text: str, column: str | None, header: bool | None, decimal: str | None) -> Layout:
    separator = separator_of(text, column, decimal)
    rows = _sample(text, separator)
    if not rows:
        raise InputError("the file is empty: it has no observations")
    if row_names := _has_row_names(rows, separator, text):
        rows[1:] = [(number, cells[1:]) for number, cells in rows[1:]]
    width = _width(rows)
    filled = sorted({index for _, cells in rows if len(cells) >= width for index in range(width) if cells[index]})
    single = len(filled) <= 1
    names = next((cells for _, cells in rows if len(cells) >= width and all(cells[i] for i in filled[1:])), rows[0][1])
    listed = ", ".join(quoted(name) for name in names[:20]) + ", ..." * (len(names) > 20)

    named = _named(rows, column) if column is not None and header is not False else None
    if named and column and (header or not is_number(column) or _has_names(named[0], rows)):
        top: Row | None = named[0]
        index, start = named[1], named[0][0] + 1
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
        top, start = _header(rows, index, single, header)
    return Layout(separator, index, top, start, single, row_names)
