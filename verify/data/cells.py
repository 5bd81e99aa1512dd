"""What the text of a cell means: a number, with a decimal point or a decimal comma, or a name."""

import re
from collections.abc import Callable, Sequence
from itertools import filterfalse

from verify.errors import InputError
from verify.language.spelling import quoted

MINUS = "\N{MINUS SIGN}"
SPACERS = "'\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
MISSING = re.compile(
    r"\W*(n[./]?[ad]|nan|nat|nil|null|none|missing|unknown|inf|infinity|true|false|yes|no|[oli]|e\d*)\W*|#\S+[!?]",
    re.IGNORECASE,
)


class Spelling:
    """Numbers with one decimal mark. The other mark, a no-break space or an apostrophe may group the thousands."""

    def __init__(self, mark: str, grouper: str) -> None:
        whole = rf"\d{{1,400}}|[1-9]\d{{0,2}}(?:[{grouper}{SPACERS}]\d{{3}}){{1,99}}"
        decimal = rf"(?:(?:{whole})(?:[{mark}]\d{{0,400}})?|[{mark}]\d{{1,400}})(?:[eE][-+{MINUS}]?\d{{1,3}})?"
        self.fits = re.compile(rf"[-+{MINUS}]?(?:{decimal}|\d{{1,400}}/[1-9]\d{{0,400}})", re.ASCII).fullmatch
        self._plain = str.maketrans(mark + MINUS, ".-", f"{grouper}{SPACERS}+")

    def plain(self, cells: Sequence[str]) -> list[str]:
        """Cells that fit, as both `float` and `mpq` read them."""
        return "\n".join(cells).translate(self._plain).replace("-.", "-0.").split("\n")


SPELLINGS = {"point": Spelling(".", ","), "comma": Spelling(",", ".")}
TRUTHS = {"true": "1", "false": "0"}


def is_number(cell: str) -> bool:
    return cell.casefold() in TRUTHS or any(spelling.fits(_without_percent(cell)) for spelling in SPELLINGS.values())


def _without_percent(cell: str) -> str:
    return cell[:-1].rstrip() if cell.endswith("%") else cell


def is_words(cell: str) -> bool:
    """Whether a cell starts like a title, and is no way of writing a missing value."""
    return bool(re.match(r"[#(\[_\s]*[^\W\d_]", cell)) and not MISSING.fullmatch(cell)


def is_name(cell: str) -> bool:
    """Whether a cell is plainly a heading, such as Q1 or "score (0-1)", and no spoilt number, such as "about 1"."""
    return is_words(cell) and not re.search(r"\b\d|^[oli]\d", re.sub(r"[(\[].*[)\]]", "", cell), re.IGNORECASE)


def numbers(
    cells: Sequence[str], row: Callable[[str], int], decimal: str | None, point_is_usual: bool
) -> tuple[list[str], int]:
    """Each cell as a plain number, and what to divide them by. `row` says where a cell first stands."""
    if all(cell.casefold() in TRUTHS for cell in cells):
        return [TRUTHS[cell.casefold()] for cell in cells], 1
    if all(cell.endswith("%") for cell in cells) and all(map(is_number, set(cells))):
        bare = [_without_percent(cell) for cell in cells]
        return numbers(bare, lambda cell: row(cells[bare.index(cell)]), decimal, point_is_usual)[0], 100
    marks = [decimal] if decimal else ["point"] if point_is_usual and "," not in "".join(cells) else ["point", "comma"]
    misfits = {mark: next(filterfalse(SPELLINGS[mark].fits, cells), None) for mark in marks}
    fitting = [SPELLINGS[mark] for mark, misfit in misfits.items() if misfit is None]
    if not fitting:
        cell = max((cell for cell in misfits.values() if cell is not None), key=row)
        if not cell:
            raise InputError(f"row {row(cell)}: the cell is empty; fill it in or delete the row")
        if mixed := cell.endswith("%") or cell.casefold() in TRUTHS:  # name the cell that is unlike the rest
            unlike = [other for other in cells if other.endswith("%") != cell.endswith("%") or not is_number(other)]
            cell = unlike[0] if unlike and 2 * len(unlike) < len(cells) else cell
        if mixed or not is_number(cell):
            like = " like the others" * is_number(cell)
            raise InputError(f"row {row(cell)}: {quoted(cell)} is not a finite number{like}")
        other = f"--decimal {decimal}" if decimal else "the rows above it"
        raise InputError(f"row {row(cell)}: the decimal mark of {quoted(cell)} does not agree with {other}")
    if len(fitting) > 1 and (marked := next((cell for cell in cells if "," in cell or "." in cell), None)):
        raise InputError(
            f"row {row(marked)}: {quoted(marked)} is ambiguous, since its mark may group thousands or start the "
            "decimals; give --decimal point or --decimal comma"
        )
    return fitting[0].plain(cells), 1
