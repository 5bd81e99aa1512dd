"""Why a link is open, in the claim language."""

from verify.kernel.terms import NUMBER, Open, Term
from verify.tactics.links import Link

_BINDS = {"or": 0, "and": 1, ">": 2, ">=": 2, "==": 2, "!=": 2, "+": 3, "*": 4, "^": 5}


def left_open(error: Exception, link: Link) -> str:
    """The goal that is left, the case, and the term whose sign is unknown."""
    why = error.args[0] if type(error) is Open else "no proof was found within the limit on work"
    if not link.case and link.stuck is None:
        return why
    spelt = link.spellings
    case = f" where {written(('and', *link.case), spelt)}" if link.case else ""
    goal, unsigned = link.stuck or (link.statement.states, None)
    why = f"the sign of {written(unsigned, spelt)} is not known" if unsigned is not None else why
    return f"{written(goal, spelt)} is left{case}: {why}"


def written(term: Term, spelt: dict[Term, str], inside: int = 0) -> str:
    """`spelt` has the names of the terms that have one."""
    if isinstance(term, NUMBER):
        return f"({term})" if inside > 3 and (term < 0 or (inside > 4 and term.denominator > 1)) else str(term)
    if term in spelt or isinstance(term, str):
        return str(spelt.get(term, term))
    head, *parts = term
    if not parts:
        return str(head).replace("unknown", "...")
    if head not in _BINDS:
        shown = [written(part, spelt) for part in parts]
        if head == "if":
            return "({1} if {0} else {2})".format(*shown)
        return f"f({shown[0]}) > -inf" if head == "solvent" else f"{head.replace('sum', 'total')}({', '.join(shown)})"
    if head == "*" and isinstance(parts[0], NUMBER) and parts[0] < 0 and len(parts) > 1:
        text, head = "-" + written(("*", *[-parts[0]] * (parts[0] != -1), *parts[1:]), spelt, 4), "+"
    elif head == "^" and isinstance(parts[1], NUMBER) and parts[1] == -1:
        text, head = "1/" + written(parts[0], spelt, 5), "*"
    else:
        sign = {"*": "*", "^": "**"}.get(head, f" {head} ")
        text = sign.join(written(part, spelt, _BINDS[head] + (head == "^")) for part in parts)
        text = text.replace(" + -", " - ").replace("*1/", "/")
    return f"({text})" if _BINDS[head] < inside else text
