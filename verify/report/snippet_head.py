"""The head of a snippet: its imports, its precision, its path and the general functions that it calls."""

import re
from fractions import Fraction

from verify.decide import Case
from verify.wealth.path import Path

_IMPORTS = ("almosteq", "chop", "e", "exp", "fsum", "inf", "isnan", "ln", "mp", "mpf", "nstr", "pi", "quad", "sqrt")
_LAST = 'print("every assertion passed: the finding is confirmed")'
_HELPERS = {
    "total": """\
def total(g):  # over the path, of a function of y = X - m0
    return fsum(count*g(mpf(x) - m0) for x, count in path.items())""",
    "f": """\
def f(lam, rounding=100*mp.eps):  # the log-wealth of a fixed bet
    return total(lambda y: ln(chop(1 - lam*y, rounding)))""",
    "best": """\
def best(a, b):  # the best bet in [a, b], by bisection: f is concave
    for _ in range(mp.prec - 10):
        c = (a + b)/2
        a, b = (c, b) if total(lambda y: y/(1 - c*y)) < 0 else (a, c)
    return c""",
    "mixed": """\
def mixed(density, mass, a, b):  # the integral of W*density; at 0, where the prior is singular, of (W - 1)*density
    top, one = best(a, b), int(a <= 0 <= b)
    scales = range(int(ln(1 + total(abs)*(b - a))/ln(10)) + 2)
    cuts = {c + s*(b - a)/10**k for c in (0, top) for s in (-1, 0, 1) for k in scales}
    cuts, peak = [a, *sorted(c for c in cuts if a < c < b), b], exp(f(top))
    return one*(mass(b) - mass(a)) + peak*quad(lambda lam: (exp(f(lam)) - one)/peak*density(lam), cuts)""",
}


def number_source(value: Fraction) -> str:
    return f"mpf({value})" if value.denominator == 1 else f'mpf("{value}")'


def path_source(path: Path) -> str:
    return "{" + ", ".join(f'"{value}": {count}' for value, count in path.counts) + "}"


def assemble(body: str, case: Case, lost: int) -> str:
    """Put before `body` what it uses, and a precision that leaves 30 digits once `lost` have cancelled."""
    path = case.path
    for name, source in reversed(_HELPERS.items()):
        if re.search(rf"\b{name}\(", body):
            body = f"{source}\n{body}"
    if "total(" in body:
        body = f"path = {path_source(path)}  # value: count\n{body}"
    if re.search(r"\bm0\b", body):
        body = f"m0 = {number_source(path.m0)}\n{body}"
    numbers = (path.m0, *(value for value, _ in path.counts), *case.params.values())
    finest = max(len(str(number.denominator)) for number in numbers)
    body = f"mp.dps = {30 + lost + finest + len(str(path.n))}\n{body}\n{_LAST}\n"
    used = [name for name in _IMPORTS if re.search(rf"\b{name}\b", body)]
    return f"from mpmath import {', '.join(used)}\n\n{body}"
