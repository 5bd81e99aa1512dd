"""A limit at infinity, from the leading term."""

from collections.abc import Callable
from typing import Any

from verify.kernel.terms import NUMBER, Open, Term, names

Growth = tuple[Any, ...]  # the powers of x, ln x, ln ln x and so on, which compare as their products grow
CONSTANT: Growth = (0,) * 6


def limit_condition(term: Term, name: str, value: Term, holds: Callable[[Term], bool]) -> Term:
    """What is left to show, for the limit to be this value."""
    size, order = _leading(term, name, holds)
    if order > CONSTANT:
        return {("inf",): (">", size, 0), ("-inf",): (">", 0, size)}.get(value, ("unknown",))
    if name in names(value):
        raise Open("a limit cannot depend on its own variable")
    return ("==", size if order == CONSTANT else ("*", 0, size), value)


def _leading(term: Term, name: str, holds: Callable[[Term], bool]) -> tuple[Term, Growth]:
    """c and g, where the term is real for a large x and equals (c + o(1)) g(x). c may be 0."""
    if name not in names(term):
        if not holds(("==", term, term)):
            raise Open("a constant has no value")
        return term, CONSTANT
    if term == name:
        return 1, unit(0)
    sizes, orders = zip(*(_leading(part, name, holds) for part in term[1:]), strict=True)
    match term:
        case ("+", *_):
            return ("+", *(size for size, order in zip(sizes, orders, strict=True) if order == max(orders))), max(
                orders
            )
        case ("*", *_):
            return ("*", *sizes), tuple(map(sum, zip(*orders, strict=True)))
        case ("abs", _):
            return ("abs", sizes[0]), orders[0]
        case ("^", _, k) if isinstance(k, NUMBER):
            if (k.denominator == 1 and k > 0) or holds(("!=" if k.denominator == 1 else ">", sizes[0], 0)):
                return ("^", sizes[0], k), tuple(power * k for power in orders[0])
        case ("ln", _) if holds((">", sizes[0], 0)):
            if orders[0] == CONSTANT:
                return ("ln", sizes[0]), CONSTANT
            for place, power in enumerate(orders[0][:-1]):
                if power:
                    return power, unit(place + 1)
    raise Open("a limit needs positive denominators, logarithms and roots")


def unit(place: int) -> Growth:
    return tuple(int(k == place) for k in range(len(CONSTANT)))
