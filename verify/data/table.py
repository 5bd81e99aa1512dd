"""Read one column of observations from a file. None is skipped or clipped."""

import json
import re
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import islice, takewhile

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from verify.data.cells import is_name, is_number, is_words, numbers
from verify.data.column import Column
from verify.data.layout import Layout, find_layout
from verify.data.rows import Row, rows_of
from verify.data.steps import Floats, Null
from verify.errors import InputError
from verify.language.spelling import quoted

MAX_LINES = 20_000_000
FOOT = 12  # rows at the end, where a summary may stand
# These words mark a summary by themselves. Those of the second kind are also names and titles, as in "Mean Girls".
SUMMARY = re.compile(r"\b(average|avg|median|std|stdev|st\.? ?dev|deviation|variance|subtotal|mittelwert|moyenne)\b")
SUMMARY_ALONE = re.compile(
    r"((grand|overall|sample|column) )?(totals?|sum|mean|overall|count|sd|summe|gesamt|promedio)"
    r"( (of|all|the|scores?|values?|ratings?|rates?|results?))*"
)


def read_column(
    content: bytes, null: Null, column: str | None = None, header: bool | None = None, decimal: str | None = None
) -> Column:
    # UTF-8, 16 or 32. A byte of another encoding becomes U+FFFD, which no number contains.
    text = content.decode(json.detect_encoding(content), errors="replace")
    if "\0" in text.partition("\n")[0]:
        raise InputError("this is not a text file: save it as CSV")
    text = text.replace("\0", "\ufffd")  # CleverCSV takes no NUL
    text = text.replace("\r\r\n", "\n")  # as Python's csv module writes on Windows
    text = re.sub(r" (?<![^\r\n] ) *(?![^\r\n])", "", text)  # a line of spaces is empty
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InputError(f"the file has more than {MAX_LINES:,} lines; in Python, verify.Bettor has no limit")
    layout = find_layout(text, column, header, decimal)
    cells, rows = _cells(text, layout)
    if layout.header and column is None and is_name(cells[0]):
        raise InputError(
            f"row {rows[0]}: {quoted(cells[0])} is not a finite number; if it is the header, give it with --column"
        )

    def row(cell: str) -> int:
        return rows[cells.index(cell)]

    plain, divisor = numbers(cells, row, decimal, layout.separator != ";")
    if divisor > 1 and null.high >= 100:
        raise InputError(f"{quoted(cells[0])} is read as a share of 1: give --bounds and --m0 as shares too")
    texts = np.array(plain, object)
    steps = _steps(texts, divisor, null)
    if np.isnan(steps[place := int(np.isnan(steps).argmax())]):
        raise InputError(
            f"row {rows[place]}: {quoted(cells[place])} is outside the bounds {null.interval}; "
            "declare the data's range with --bounds"
        )
    name = layout.header[1][layout.index] if layout.header and layout.index < len(layout.header[1]) else None
    return Column(null, texts, divisor, steps, name, (rows[0], rows[-1]), rows[-1] - rows[0] + 1 - len(rows))


def _steps(texts: NDArray[np.object_], divisor: int, null: Null) -> Floats:
    """NaN outside the bounds. A number is taken exactly wherever its rounding could matter."""
    low, high, mean, width = (mpq(number * divisor) for number in (null.low, null.high, null.mean, null.width))

    @cache
    def exactly(text: str) -> float:
        return float((value - mean) / width) if low <= (value := mpq(text)) <= high else np.nan

    steps = np.full(len(texts), np.nan)
    with suppress(ValueError):  # fractions
        steps = null.rounded_steps(texts.astype(float) / divisor)
    doubtful = np.isnan(steps)
    steps[doubtful] = list(map(exactly, texts[doubtful]))
    return steps


def _cells(text: str, layout: Layout) -> tuple[list[str], list[int]]:
    """The column's cells, and the row of each."""
    cells: list[str] = []
    rows: list[int] = []
    skipped, single = int(layout.row_names), layout.single
    index = layout.index + skipped
    named = max((place for place, name in enumerate(layout.header[1], 1) if name), default=0) if layout.header else 0
    width = gap = 0
    plain = -1  # the length of a row that needs no closer look, if its cell is filled
    foot: deque[list[str]] = deque(maxlen=2 * FOOT)
    for number, row in islice(rows_of(text, layout.separator), layout.start - 1, None):
        if len(row) != plain or not (cell := row[index].strip()):
            cell, own = row[index].strip() if index < len(row) else "", row[skipped:]
            if not "".join(own).strip() and not (single and own == [""]):
                if single and (cells or layout.header):
                    gap, plain = gap or number, -1
                continue
            if gap:
                raise InputError(
                    f"row {gap} is blank, which in a single column may be an empty cell; fill or delete it"
                )
            width = width or max(len(own), named, layout.index + 1)
            if len(own) != width or (0 < named < width and "".join(own[named:]).strip()):
                raise _ragged((number, own), width if len(own) != width else named, layout)
            plain = -1 if 0 < named < width else len(row)
        cells.append(cell)
        rows.append(number)
        foot.append(row)
    if not cells:
        raise InputError(
            f"the file has no observations: it is empty below row {layout.start - 1}, which was read as a header"
        )
    _refuse_summaries([(number, row[skipped:]) for number, row in zip(rows[-len(foot) :], foot, strict=True)], layout)
    return cells, rows


def _refuse_summaries(foot: Sequence[Row], layout: Layout) -> None:
    """A label at the foot that the rows above lack: a statistic's name, or a word in a column of numbers."""
    heading = set(re.findall(r"\w+", " ".join(layout.header[1]).casefold())) if layout.header else set()

    def names_a_statistic(cell: str) -> bool:
        words = re.findall(r"[^\W_]+", cell.casefold())
        rest = " ".join(words[:1] + [word for word in words[1:] if word not in heading])
        return bool(len(words) < 5 and (SUMMARY.search(" ".join(words)) or SUMMARY_ALONE.fullmatch(rest)))

    for place in (place for place in range(len(foot[0][1])) if place != layout.index):
        labels = [cells[place].strip() for _, cells in foot]
        numbered = len(list(takewhile(is_number, labels)))
        first = next((k for k, label in enumerate(labels) if names_a_statistic(label)), 0)
        # A column of remarks may say "average" too. A summary's label is the first in its row.
        if any(cell.strip() for k, cell in enumerate(foot[first][1][:place]) if k != layout.index) and any(
            labels[:first]
        ):
            first = 0
        if not first and not place and numbered > 2 and all(map(is_words, labels[numbered:] or [""])):
            first = numbered
        if first and len(labels) - first <= FOOT and labels.count(labels[first]) == 1:
            raise InputError(
                f"row {foot[first][0]}: {quoted(labels[first])} looks like a summary, not an observation; delete it"
            )


def _ragged(row: Row, width: int, layout: Layout) -> InputError:
    number, cells = row
    shown = quoted((layout.separator or " ").join(cells))
    return InputError(f"row {number}: {shown} has {len(cells)} cell{'s' * (len(cells) > 1)} where {width} are expected")
