"""A real number that remembers how it was made, so that a tie can be settled exactly."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Literal

from verify.decide.arithmetic import Ball

Value = Any  # a gmpy2 rational, a float infinity or a Term


@dataclass(eq=False, slots=True)
class Term:
    """A finite real number. The argument of a `log` and the base of a `pow` are positive.

    An `opaque` number is known by its `name` and `args`, and may have a closed form. A `root` is a zero of the
    polynomial whose rational coefficients, lowest first, are its `args`.
    """

    op: Literal["add", "mul", "pow", "log", "exp", "opaque", "root"]
    args: tuple[Value, ...]
    ball: Ball = None  # parts of a closed form have none
    sign: int | None = None  # 1 or -1, where that is certain
    name: Hashable = ""
    closed_form: Callable[[], Value | None] | None = None
