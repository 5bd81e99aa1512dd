"""A report's exact numbers, shortened for reading."""

import re
from decimal import Decimal
from fractions import Fraction

from mpmath import MPContext, mpf

_CONTEXT = MPContext()  # its own, so that the caller's precision changes no byte
_CONTEXT.dps = 30
_DECIMAL = re.compile(r"[+-]?(inf|\d+(\.\d*)?(e[+-]?\d+)?|\d+/\d+)")


def size(number: str) -> mpf:
    """For sorting. What is no plain number comes last."""
    return _CONTEXT.mpf(number if _DECIMAL.fullmatch(number) else "inf")


def rounded(number: str | None, digits: int = 3) -> str:
    """
    >>> [rounded(number) for number in ("6.0812", "0.000012345", "1.0", "1234.5", "-inf", "log(2)", None)]
    ['6.08', '1.23e-5', '1', '1.23e3', '-inf', 'log(2)', '']
    """
    if number is None or not _DECIMAL.fullmatch(number):
        return number or ""
    text: str = _CONTEXT.nstr(size(number), digits, min_fixed=-4, max_fixed=digits)
    return re.sub(r"\.0(?=e|$)", "", text).replace("+", "")


def apart(left: str, right: str) -> tuple[str, str]:
    """Two sides, to enough digits to tell them apart.

    >>> apart("0.69314718055994", "2.0"), apart("1.00000000002", "1.00000000001")
    (('0.693147', '2'), ('1.00000000002', '1.00000000001'))
    """
    pairs = ((rounded(left, digits), rounded(right, digits)) for digits in (6, 12, 24))
    return next((pair for pair in pairs if pair[0] != pair[1]), (left, right))


def brief(number: str | Fraction, room: int) -> str:
    """A rational: exact if that fits in `room` characters, and otherwise rounded and marked with ~.

    >>> [brief(number, 12) for number in ("1/3", "4999/10000", str(10**20), "1/1000000000", f"1/{3**40}")]
    ['1/3', '0.4999', '1e20', '1e-9', '~8.225e-20']
    """
    exact = Fraction(number)
    forms = [str(exact)] if max(exact.numerator.bit_length(), exact.denominator.bit_length()) < 4 * room else []
    near = _CONTEXT.mpf(exact.numerator) / exact.denominator
    if not forms or len(forms[0]) > 7:
        decimal = rounded(_CONTEXT.nstr(near, 25), 25)
        forms += [re.sub(r"(?<=\d)0{6,}$", lambda zeros: f"e{len(zeros[0])}", decimal)] * (Decimal(decimal) == exact)
    shortest = min(forms, key=len, default=None)
    return shortest if shortest and len(shortest) <= room else "~" + rounded(_CONTEXT.nstr(near, 25), 4)


def thousands(count: int) -> str:
    """
    >>> [thousands(count) for count in (0, 812, 18234, 2500000)]
    ['', '812', '18k', '2.5M']
    """
    if count < 1000:
        return str(count or "")
    return f"{count // 1000}k" if count < 10**6 else f"{count // 10**5 / 10:g}M"
