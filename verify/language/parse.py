"""One formula from its text, by default in the paper's notation."""

from sympy import Basic

from verify.language.reader import Reader
from verify.model.theory import Theory
from verify.paper import notation


def parse(source: str, theory: Theory | None = None) -> Basic:
    """A number or a condition, exactly as typed.

    >>> from verify.language.text import text
    >>> text(parse("V/V + 0.10 <= log(1e-9*n)"))
    'V/V + 0.1 <= ln(1e-9*n)'
    """
    theory = theory or notation()
    return Reader(source, theory.names, theory.functions).formula()
