"""Arb's one global precision, and exact numbers as balls."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import flint
from flint import arb, fmpq

_LOCK = threading.RLock()


@contextmanager
def arb_precision(bits: int) -> Iterator[None]:
    """Hold it, and keep other threads out, while computing."""
    with _LOCK, flint.ctx.workprec(bits):
        yield


def to_fmpq(number: Any) -> Any:
    return fmpq(int(number.numerator), int(number.denominator))


def ball(x: Any) -> Any:
    """A ball around a rational, at the current precision. A ball is returned as it is."""
    return x if isinstance(x, arb) else arb(to_fmpq(x))
