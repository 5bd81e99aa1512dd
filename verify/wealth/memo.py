"""Methods that are computed once, while their arithmetic's global state is held."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any, Concatenate, Protocol


class Memo(Protocol):
    known: dict[Any, Any]

    def held(self) -> AbstractContextManager[Any]: ...


def once[M: Memo, **P, T](method: Callable[Concatenate[M, P], T]) -> Callable[Concatenate[M, P], T]:
    @wraps(method)
    def cached(self: M, /, *args: P.args, **options: P.kwargs) -> T:
        key = (method.__name__, *args, *options.items())
        with self.held():
            if key not in self.known:
                self.known[key] = method(self, *args, **options)
            value: T = self.known[key]
        return value

    return cached
