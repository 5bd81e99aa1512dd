"""A document's variables, constants, definitions and priors. They may stand in any order, and use one another."""

import keyword
import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from msgspec import Struct
from sympy import Basic, evaluate

from verify.errors import InputError
from verify.language.reader import BUILT_IN, Reader, is_condition
from verify.language.sizes import checked_whole, constant_value
from verify.language.spelling import in_ascii, latex_name, quoted
from verify.language.unfold import free_names, reads_path, unfold
from verify.model import game
from verify.model.symbols import Condition, Constant, Definition, Variable, function, substitute
from verify.model.theory import Theory

MOST = 500  # declarations in one document
_KEY = re.compile(r"\s*([A-Za-z]\w{0,39})\s*(?:\(([^()]*)\)\s*)?", re.ASCII)


class PriorText(Struct, forbid_unknown_fields=True, frozen=True):
    density: str
    support: tuple[str | int, str | int]


class Declarations(Struct, omit_defaults=True):
    """As typed. A report, a baseline or a witness holds those that its claims need."""

    variables: dict[str, str] = {}
    constants: dict[str, str] = {}
    definitions: dict[str, str] = {}
    priors: dict[str, PriorText] = {}

    def entries(self) -> Iterator[tuple[str, str, Any]]:
        """The table, key and value of each."""
        for table in self.__struct_fields__:
            yield from ((table, key, value) for key, value in getattr(self, table).items())

    @property
    def names(self) -> set[str]:
        return {name for table, key, _ in self.entries() for name in _gives(table, key)}

    def needed_by(self, *texts: str) -> Declarations:
        """Those behind the texts, at any depth."""
        found, words = Declarations(), set(re.findall(r"\w+", " ".join(texts)))
        while new := [
            (table, key, value)
            for table, key, value in self.entries()
            if key not in getattr(found, table) and words.intersection(_gives(table, key))
        ]:
            for table, key, value in new:
                getattr(found, table)[key] = value
                words.update(re.findall(r"\w+", in_ascii(_meaning(value))))
        return found


def _meaning(value: str | PriorText) -> str:
    return value if isinstance(value, str) else "{} on [{}, {}]".format(value.density, *value.support)


def _gives(table: str, key: str) -> list[str]:
    name = in_ascii(key).partition("(")[0].strip()
    return [f"pi_{name}", f"lnW_{name}", f"R_{name}"] if table == "priors" else [name]


class Misplaced(InputError):
    """A fault in one declaration, which the reader of a file can point to."""

    def __init__(self, table: str, key: str, fault: str) -> None:
        super().__init__(f"[{table}] {quoted(key)}: {fault}")
        self.table, self.key = table, key


def extended(base: Theory, declarations: Declarations) -> Theory:
    """The base with these names too. Its `recipe` is still the base's."""
    builder = _Builder(base, declarations)
    with evaluate(False):
        for name in builder.places:
            builder.build(name)
    names = {name: value for name, value in builder.built.items() if not isinstance(value, type)}
    functions = {name: value for name, value in builder.built.items() if isinstance(value, type)}
    kept = {name: value for name, value in base.names.items() if name not in builder.built}
    return replace(
        base, base=base, names=kept | names, functions={**base.functions, **functions}, declared=declarations
    )


class _Lookup(Mapping[str, Any]):
    """The names or the functions of a document, each built when it is first used."""

    def __init__(self, builder: _Builder, base: Mapping[str, Any], callable_: bool) -> None:
        self.builder, self.base = builder, {name: value for name, value in base.items() if name not in builder.places}
        self.own = [
            name
            for name, (table, key, _) in builder.places.items()
            if callable_ == ("(" in key or (table == "priors" and name.startswith("pi_")))
        ]

    def __getitem__(self, name: str) -> Any:
        return self.builder.build(name) if name in self.own else self.base[name]

    def __contains__(self, name: object) -> bool:
        return name in self.own or name in self.base

    def __iter__(self) -> Iterator[str]:
        return iter([*self.base, *self.own])

    def __len__(self) -> int:
        return len(self.base) + len(self.own)


class _Builder:
    def __init__(self, base: Theory, declarations: Declarations) -> None:
        self.places: dict[str, tuple[str, str, Any]] = {}
        self.built: dict[str, Any] = {}
        self.trail: list[str] = []
        self.origin = repr(declarations)
        if sum(1 for _ in declarations.entries()) > MOST:
            raise InputError(f"a document declares at most {MOST} names")
        # A paper's plain letters are free for a document to use as it likes.
        reserved = {game.m0, game.y, game.alpha} | {one.parts[0][0] for one in base.strategies.values()}
        for table, key, value in declarations.entries():
            found = _KEY.fullmatch(in_ascii(key))
            if not found or keyword.iskeyword(found[1]) or (found[2] is not None and table != "definitions"):
                raise Misplaced(
                    table, key, "a name is a letter, then letters, digits or _; only a definition has arguments"
                )
            for name in _gives(table, key):
                taken = base.names.get(name)
                free = taken is None or (isinstance(taken, Variable) and taken not in reserved)
                if name in self.places:
                    raise Misplaced(table, key, f"{name} is already declared under [{self.places[name][0]}]")
                if not free or name in BUILT_IN or name in base.functions or (name == "lam" and table != "variables"):
                    meaning = f" ({taken.meaning})" if taken is not None and taken.meaning else ""
                    raise Misplaced(table, key, f"the name {name} is already taken{meaning}; choose another")
                self.places[name] = table, key, value
        self.names, self.functions = _Lookup(self, base.names, False), _Lookup(self, base.functions, True)

    def build(self, name: str) -> Any:
        if name not in self.built:
            table, key, value = self.places[name]
            if name in self.trail or len(self.trail) > 20:
                circle = " -> ".join([*self.trail[self.trail.index(name) :], name]) if name in self.trail else ""
                raise Misplaced(
                    table, key, f"it is circular: {circle}" if circle else "definitions nest at most 20 deep"
                )
            self.trail.append(name)
            try:
                self.built |= getattr(self, f"_{table}")(in_ascii(key).strip(), value)
            except Misplaced:
                raise
            except InputError as error:
                raise Misplaced(table, key, str(error)) from None
            self.trail.pop()
        return self.built[name]

    def _reader(self, source: str, *local: Variable) -> Reader:
        return Reader(source, ChainMap({name.name: name for name in local}, self.names), self.functions)  # type: ignore[arg-type]

    def _variables(self, name: str, source: str) -> dict[str, Any]:
        def domain(variable: Variable) -> tuple[Basic, ...]:
            parts = self._reader(source, variable).conditions() if source.strip() else []
            if parts and not any(part.has(variable) for part in parts):
                raise InputError(f"a range is a condition on the variable, such as '0 < {name} <= 1'")
            return tuple(parts)

        variable = Variable(
            name, latex_name(name), "a variable of the document", domain, origin=self.origin, bet=name == "lam"
        )
        variable.rank = 100 + len(self.built)  # after those that its range names
        return {name: variable}

    def _constants(self, name: str, source: str) -> dict[str, Any]:
        value = self._reader(source).formula()
        if constant_value(value) is None:
            raise InputError(
                "a constant is a finite number without names, such as 4/3; put a formula under [definitions]"
            )
        return {name: Constant(name, latex_name(name), "a constant of the document", value)}

    def _definitions(self, key: str, source: str) -> dict[str, Any]:
        name, listed = _KEY.fullmatch(key).groups()  # type: ignore[union-attr]
        words = [word.strip() for word in (listed or "").split(",") if listed is not None]
        if len(set(words)) < len(words) or not all(_KEY.fullmatch(word) and word not in BUILT_IN for word in words):
            raise InputError("its arguments must be different names, as in 'psi(u, v)'")
        parameters = [Variable(word, latex_name(word), origin=f"{name}{self.origin}") for word in words]
        body = checked_whole(self._reader(source, *parameters).formula())
        if listed is None:
            return {name: (Condition if is_condition(body) else Definition)(name, latex_name(name), source, body)}
        if is_condition(body):
            raise InputError("a definition with arguments must be a number")
        arguments = ", ".join(f"#{k}" for k in range(1, len(words) + 1))
        defined = function(name, f"{latex_name(name)}({arguments})", parameters, body)
        defined.parameters = parameters
        return {name: defined}

    def _priors(self, name: str, typed: PriorText) -> dict[str, Any]:
        lo, hi = (self._reader(str(end)).formula() for end in typed.support)
        density = self._reader(typed.density, game.lam).formula()
        if (own := self.built.get("lam")) is not None:  # a definition may have used the document's own lam
            density = substitute(unfold(density, {}, [Constant]), {own: game.lam})
        for part, allowed, what in (
            (density, {game.m0, game.lam}, "lam and m0"),
            (lo, {game.m0}, "m0"),
            (hi, {game.m0}, "m0"),
        ):
            if is_condition(part) or not free_names(plain := unfold(part, {})) <= allowed or reads_path(plain):
                raise InputError(f"its {'density' if part is density else 'support'} must be a number in {what} alone")
        mark = latex_name(name, upright=True)
        prior = game.Prior(lo, hi, density, name, rf"\pi^{{{mark}}}")
        mixture = game.Mixture(f"lnW_{name}", rf"\ln W^{{{mark}}}_n", f"log-wealth of the {name} mixture", prior)
        regret = game.Regret(f"R_{name}", f"R^{{{mark}}}_n", f"regret of the {name} mixture", game.lnW_star, mixture)
        return {prior.pi.__name__: prior.pi, mixture.name: mixture, regret.name: regret}
