"""Proofs that follow the shape of a term: its derivative and its integral."""

from collections.abc import Callable
from functools import reduce

from verify.kernel.terms import NUMBER, Term, derivative, factor, minus, names, over, substitute
from verify.language.statements import prior_of
from verify.model.game import FLAT
from verify.rocq.formulas import BELL, Unsupported, integrand
from verify.rocq.nodes import Node, apply, function, node
from verify.rocq.page import Y
from verify.rocq.signs import Real
from verify.rocq.values import Valued
from verify.tactics.subterms import with_head


def halves(term: Term) -> tuple[Term, Term]:
    return (term[0], *term[1:-1]), term[-1]


def _linear(at: Valued, term: Term, name: str, prefix: str, inner: Callable[[Valued, Term, str], Node]) -> Node:
    """The rules for sums and products."""
    if term == name:
        return node(f"{prefix}_id")
    if len(term) == 2:
        return inner(at, term[1], name)
    rule, (first, last) = f"{prefix}_{'add' if term[0] == '+' else 'mul'}", halves(term)
    if name not in names(last):
        return apply(f"{rule}_left", inner(at, first, name), at.formula(last))
    if name not in names(first):
        return apply(f"{rule}_right", inner(at, last, name), at.formula(first))
    return apply(rule, inner(at, first, name), inner(at, last, name))


def derives(at: Valued, term: Term, name: str) -> Node:
    """That the kernel's derivative of the term is its derivative."""
    match term:
        case _ if name not in names(term):
            return apply("d_constant", at.formula(term))
        case ("^", a, b) if name not in names(a):
            return apply("d_exponent", derives(at, b, name), at.formula(a))
        case ("^", a, b) if name in names(b):
            return apply("d_tower", derives(at, a, name), derives(at, b, name))
        case ("^", a, k) if isinstance(k, NUMBER) and k.denominator == 1:
            return apply("d_pow", derives(at, a, name), node(f"({k})%Z"))
        case ("^", a, k) if isinstance(k, NUMBER):
            p, q = at.branch().written(k), at.branch().written(k - 1)
            less = apply("one_less", p.proof, q.proof, at.same(q.real, p.real - Real("1")))
            return apply("d_power", derives(at, a, name), less)
        case ("^", a, b):
            return apply("d_power", derives(at, a, name), apply("@less_one", at.formula(b)))
        case ("ln" | "exp" as head, a):
            return apply(f"d_{head}", derives(at, a, name))
        case ("f", bet):
            return derives(at, ("sum", ("ln", factor(bet))), name)
        case ("sum", a):
            shapes = (function([Y], at.formula(part, name)) for part in (a, derivative(a, name)))
            return apply("@d_sum _", *shapes, function([Y], derives(at, a, name)))
    return _linear(at, term, name, "d", derives)


def _affine(at: Valued, term: Term, name: str) -> Node:
    if (term != name and term[0] not in ("+", "*")) or name in names(derivative(term, name)):
        raise Unsupported("a change of variable is not affine")
    return _linear(at, term, name, "a", _affine)


def primitive(at: Valued, side: Term, name: str, start: Term, end: Term, whole: Term) -> tuple[Term, Node]:
    """The integral of one side of an inequality, found afresh, and the proof of it."""
    priors = [part[1] for part in with_head(whole, "mass", "mixed")]
    densities = {substitute(prior[3], {"lam": name}): prior for prior in priors}
    leaves: list[Term] = []

    def shape(term: Term) -> str:
        if (
            isinstance(term, tuple)
            and term[0] == "*"
            and term not in densities
            and (name in names(term) or not densities.keys().isdisjoint(term))
        ):
            return reduce("(Mul {} {})".format, map(shape, term[1:]))
        leaves.append(term)
        return f"x{len(leaves) - 1}"

    written, ends = shape(side), (at.formula(start), at.formula(end))
    moving = [k for k, leaf in enumerate(leaves) if name in names(leaf) or leaf in densities]
    if not moving:
        return ("*", side, minus(end, start)), apply("@p_constant", at.formula(side), *ends)
    moving.sort(key=lambda k: leaves[k] in densities)
    value, proof = _of_kind(at, [leaves[k] for k in moving], name, start, end, densities)
    ordered = reduce("(Mul {} {})".format, (f"x{k}" for k in moving))
    for k in (k for k in range(len(leaves)) if k not in moving):
        value, proof, ordered = (
            ("*", leaves[k], value),
            apply("p_scale", proof, at.formula(leaves[k])),
            f"(Mul x{k} {ordered})",
        )
    if ordered != written:
        each = " ".join(f"x{k}" for k in range(len(leaves)))
        equal = at.lemma(f"forall {each} : X, {written} = {ordered}", "reorder", *map(at.formula, leaves))
        proof = apply(
            "@p_same _", at.formula(side, name), *[node("_")] * 3, proof, function(at.page.variable(name)[:1], equal)
        )
    return value, proof


def _of_kind(
    at: Valued, factors: list[Term], name: str, start: Term, end: Term, densities: dict[Term, Term]
) -> tuple[Term, Node]:
    def substituted(
        inner: Term, outer: Term, value: Term, head: Node, through: Node | None = None
    ) -> tuple[Term, Node]:
        """`value` integrates `outer`, a term in lam, from a to b."""
        a, b, slope = substitute(inner, {name: start}), substitute(inner, {name: end}), derivative(inner, name)
        value, proof = substitute(value, {"a'": a, "b'": b}), apply(head, at.formula(a), at.formula(b))
        if inner == name and not through:
            return value, proof
        level = ("*", substitute(outer, {"lam'": a}), minus(end, start))
        shapes = at.formula(outer, "lam'"), at.formula(inner, name)
        through = through or apply("@t_plain", *shapes)
        all_ = at.formula(("*", *factors), name), *shapes, at.formula(slope, name), at.formula(start), at.formula(end)
        proof = apply("@p_substitute", *all_, node("_"), through, _affine(at, inner, name), proof)
        return ("+", ("if", ("==", slope, 0), level, over(value, slope)), ("*", 0, a)), proof

    wealth, rising = ("exp", ("f", name)), (("exp", "lam'"), minus(("exp", "b'"), ("exp", "a'")), node("@p_exp"))
    match factors:
        case [density] | [_, density] if density in densities and factors[:-1] in ([], [wealth]):
            kind = "mixed" if factors[1:] else "mass"
            inner = at.formula(integrand(kind, densities[density]), "lam")
            return (kind, densities[density], start, end), apply(
                "@p_integral", inner, at.formula(start), at.formula(end)
            )
        case [("exp", ("f", bet))]:
            flat, outer = prior_of(FLAT), ("exp", ("f", "lam'"))
            head = apply("@p_flat", at.formula(outer, "lam'"), at.formula(flat[3]))
            return substituted(bet, outer, over(("mixed", flat, "a'", "b'"), flat[3]), head)
        case [("exp", ("*", -1, ("^", inner, 2)))]:
            outer = substitute(BELL, {"lam": "lam'"})
            return substituted(inner, outer, ("bell", "a'", "b'"), apply("@p_integral", at.formula(outer, "lam'")))
        case [("exp", exponent)]:
            return substituted(exponent, *rising)
        case [("^", base, ("sum", 1) as n)]:
            more = ("+", n, 1)
            head = node("(fun s e : X => @p_power _ s e {})", at.shown((">=", n, 0)))
            return substituted(base, ("^", "lam'", n), over(minus(("^", "b'", more), ("^", "a'", more)), more), head)
    if not all(part[0] == "^" and name not in names(part[1]) for part in factors):
        raise Unsupported("an integral is of a kind that the prelude lacks")
    exponent = ("+", *(("*", part[2], ("ln", part[1])) for part in factors))
    each = (apply("@t_power", at.formula(part[1]), at.formula(part[2], name)) for part in factors)
    through = reduce(lambda a, b: apply("t_mul", a, b), each)
    return substituted(exponent, *rising, through)
