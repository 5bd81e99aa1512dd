"""A claim as the kernel reads it, with every name unfolded. What `proved` means rests on this translation."""

from collections.abc import Mapping
from functools import lru_cache, reduce

import sympy
from gmpy2 import mpq
from sympy import Basic, evaluate

from verify.kernel.terms import Open, Statement, Term, names
from verify.language.conditions import allows_empty, conjuncts, positively
from verify.language.integrands import BELL, POINT
from verify.language.unfold import Settings, check_villes, reads_path, unfold, with_domains
from verify.model import game
from verify.model.claim import Claim, Play
from verify.model.symbols import Variable

_HEADS = {sympy.Add: "+", sympy.Mul: "*", sympy.Pow: "^", sympy.log: "ln", sympy.exp: "exp", sympy.Abs: "abs"}
_HEADS |= {game.total: "sum", game.f: "f", game.Mass: "mass", game.Mixed: "mixed", sympy.And: "and", sympy.Or: "or"}
_ATOMS = {sympy.E: ("exp", 1), sympy.pi: ("pi",), sympy.oo: ("inf",), -sympy.oo: ("-inf",), sympy.true: ("and",)}
_KEPT = (game.f,)


def term_of(expr: Basic, settings: Settings) -> Term:
    return _term(positively(unfold(sympy.sympify(expr, strict=True), settings, _KEPT)))


def prior_of(prior: game.Prior) -> Term:
    """Of one that is settled."""
    return (
        "prior",
        *map(_term, (prior.lo, prior.hi, prior.density)),
        0 if prior.mass_to is None else _term(prior.mass_to),
    )


@lru_cache(50_000)
def _term(node: Basic) -> Term:
    match node:
        case sympy.Rational():
            return int(node.p) if node.q == 1 else mpq(node.p, node.q)
        case Variable():
            return node.name
        case game.BestBet():
            return ("best", _term(node.interval.lo), _term(node.interval.hi))
        case sympy.Integral() if node.function == BELL and node.limits[0][0] == POINT:
            return ("bell", *map(_term, node.limits[0][1:]))
        case game.Weight():
            return prior_of(node.prior)
        case sympy.Min() | sympy.Max():
            return reduce(lambda a, b: (type(node).__name__.lower(), a, b), map(_term, node.args))
        case sympy.Piecewise():
            otherwise: Term = ("unknown",)
            for value, when in node.args[::-1]:
                otherwise = (
                    _term(value) if when is sympy.true else ("if", _term(positively(when)), _term(value), otherwise)
                )
            return otherwise
        case sympy.Eq(lhs=sympy.Limit(args=(inner, Variable() as name, sympy.oo, _))):
            return ("limit", _term(inner), name.name, _term(node.rhs))
        case sympy.Rel():
            larger, smaller = map(_term, node.args[:: -1 if "<" in node.rel_op else 1])
            if (
                node.rel_op in "<>"
                and smaller in (("-inf",), ("*", -1, ("inf",)))
                and isinstance(node.gts, game.f)
                and "y" not in names(larger)
            ):
                return ("solvent", larger[1])
            return (node.rel_op.replace("<", ">"), larger, smaller)
    return (_HEADS[type(node)], *map(_term, node.args)) if type(node) in _HEADS else _ATOMS.get(node, ("unknown",))


def statement_of(claim: Claim, settings: Settings, any_length: bool = False) -> Statement:
    """Its hypothesis gets the variables' ranges and n >= 1. A Ville event is read as what it implies at time n."""
    if claim.exists or isinstance(claim.on, Play):
        raise Open("no rule covers a claim of this kind")
    check_villes(claim)
    trees = [positively(unfold(part, settings, _KEPT)) for part in (claim.states, *claim.hypothesis)]
    trees += with_domains(trees, settings, _KEPT)[1]
    states, *given = (
        _term(positively(part)) for part in (trees[0], *(c for tree in trees[1:] for c in conjuncts(tree)))
    )
    if reads_path(*trees) and not any_length and not any(map(allows_empty, claim.hypothesis)):
        given.append((">=", ("sum", 1), 1))
    return Statement(tuple(dict.fromkeys(given)), states)


class Statements:
    """The claims that a proof may cite. The `rules` are true of the empty path too."""

    def __init__(self, claims: Mapping[str, Claim], rules: Mapping[str, Claim], settings: Settings) -> None:
        self.claims, self.rules, self.settings = claims, rules, settings
        self._read: dict[str, Statement] = {}

    def statement(self, id_: str) -> Statement:
        if id_ not in self._read:
            self._read[id_] = statement_of(self.claims[id_], self.settings, id_ in self.rules)
        return self._read[id_]

    def integrated(self, id_: str, name: str) -> Term:
        states = self.claims[id_].states
        variables = [each for each in unfold(states, self.settings, _KEPT).atoms(Variable) if each.name == name]
        if not isinstance(states, sympy.Ge | sympy.Le) or len(variables) != 1:
            raise Open(f"{id_} is no weak inequality in {name}")
        with evaluate(False):
            limits = (variables[0], Variable("start'", ""), Variable("end'", ""))
            return term_of(states.func(*(sympy.Integral(side, limits) for side in states.args)), self.settings)
