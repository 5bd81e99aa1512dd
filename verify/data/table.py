"""Read one column of observations from a file. None is skipped or clipped."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from charset_normalizer import from_bytes
from gmpy2 import mpq
from numpy.typing import NDArray

from verify.data.cells import is_name, is_number, numbers
from verify.data.layout import Layout, Row, find_layout, rows_of
from verify.data.steps import Null
from verify.errors import InputError
from verify.language.spelling import quoted

SUMMARY_ROW = re.compile(r"(grand |sub)?(totals?|sum|mean|average)\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    steps: list[Any]  # (x - m0) / (high - low) for each distinct cell, exactly
    order: NDArray[np.intp]  # the observations, as places in `steps`
    name: str | None  # its heading
    rows: tuple[int, int]  # the first and the last that were read
    blank_rows: int  # between those, passed over

    def shuffled(self, seed: int) -> Self:
        return replace(self, order=np.random.default_rng(seed).permutation(self.order))


def read_column(
    content: bytes, null: Null, column: str | None = None, header: bool | None = None, decimal: str | None = None
) -> Column:
    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError("this is not a text file in UTF-8, UTF-16 or Windows-1252: save it as CSV")
    text = text.replace("\r\r\n", "\n")  # as Python's csv module writes on Windows
    layout = find_layout(text, column, header, decimal)
    cells, rows = _cells(text, layout)
    first_rows = dict.fromkeys(cells, 0)
    first_rows.update(zip(reversed(cells), reversed(rows), strict=True))
    if layout.header and column is None and is_name(cells[0]):
        raise InputError(
            f"row {rows[0]}: {quoted(cells[0])} is not a finite number; if it is the header, give it with --column"
        )

    low, high, mean, width = map(mpq, (null.low, null.high, null.mean, null.width))
    steps = []
    for cell, value in zip(first_rows, numbers(first_rows, decimal, layout.separator != ";"), strict=True):
        if not low <= value <= high:
            raise InputError(
                f"row {first_rows[cell]}: {quoted(cell)} is outside the bounds {null.interval}; "
                "declare the data's range with --bounds"
            )
        steps.append((value - mean) / width)
    places = {cell: place for place, cell in enumerate(first_rows)}
    order = np.fromiter(map(places.__getitem__, cells), np.intp, len(cells))
    name = layout.header[1][layout.index] if layout.header and layout.index < len(layout.header[1]) else None
    return Column(steps, order, name, (rows[0], rows[-1]), rows[-1] - rows[0] + 1 - len(rows))


def _cells(text: str, layout: Layout) -> tuple[list[str], list[int]]:
    """The column's cells, and the row of each."""
    cells: list[str] = []
    rows: list[int] = []
    index, start, single = layout.index, layout.start, layout.single
    named = max((place for place, name in enumerate(layout.header[1], 1) if name), default=0) if layout.header else 0
    width = gap = 0
    last: list[str] = []
    for number, row in rows_of(text, layout.separator):
        if number < start:
            continue
        cell = row[index].strip() if index < len(row) else ""
        if not cell and not "".join(row).strip() and not (single and row == [""]):
            if single and (cells or layout.header):
                gap = gap or number
            continue
        if gap:
            raise InputError(f"row {gap} is blank, which in a single column may be an empty cell; fill or delete it")
        width = width or max(len(row), named, index + 1)
        if len(row) != width or (0 < named < width and "".join(row[named:]).strip()):
            raise _ragged((number, row), width if len(row) != width else named, layout)
        cells.append(cell)
        rows.append(number)
        last = row
    if not cells:
        raise InputError(f"the file has no observations: it is empty below row {start - 1}, which was read as a header")
    if len(cells) > 1 and is_number(cells[-1]) and SUMMARY_ROW.fullmatch(last[0].strip()):
        raise InputError(f"row {rows[-1]}: {quoted(last[0])} looks like a summary, not an observation; delete the row")
    return cells, rows


def _ragged(row: Row, width: int, layout: Layout) -> InputError:
    number, cells = row
    shown = quoted(layout.separator.join(cells))
    return InputError(f"row {number}: {shown} has {len(cells)} cell{'s' * (len(cells) > 1)} where {width} are expected")
