"""Exact values of terms, by a normal form: sums of rational multiples of products of powers of atoms.

Atoms are coprime integers, logarithms, exponentials, positive sums and opaque numbers. Every rewriting is an identity,
so an answer is right, but not every identity is found. SymPy is no use here: it would write out 2**(10**30).
"""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from itertools import count
from math import floor
from typing import Any

from gmpy2 import gcd, iroot, is_power, mpq, mpz, remove

from verify.decide.terms import Term, Value

MAX_WORK = 20_000  # in one attempt, in units of about one product of two monomials
MAX_BITS = 50_000  # of a power that is written out
MAX_DEGREE = 64  # of a power of a sum that is multiplied out

Monomial = tuple[tuple[int, Any], ...]  # (atom, exponent), sorted
Form = dict[Monomial, Any]
ZERO, ONE = mpq(0), mpq(1)


class _TooMuchWork(Exception):
    pass


def rational_value(term: Term) -> Any | None:
    """The term as a rational, if it can be shown to be one. Closed forms are opened only if they are needed."""
    bases: list[Any] = []
    with suppress(_TooMuchWork):
        for deep in (False, True):
            for _ in range(3):  # atoms made before a base was split are stale
                forms = _Forms(bases, deep)
                if (value := forms.constant(forms.of(term))) is not None:
                    return value
                if not forms.split:
                    break
            if not forms.closed:
                break
    return None


def _add(forms: Iterable[Form]) -> Form:
    total: Form = {}
    for form in forms:
        for monomial, coefficient in form.items():
            total[monomial] = total.get(monomial, ZERO) + coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def _monomial(powers: Iterable[tuple[int, Any]]) -> Monomial:
    merged: dict[int, Any] = {}
    for atom, exponent in powers:
        merged[atom] = merged.get(atom, ZERO) + exponent
    return tuple(sorted(power for power in merged.items() if power[1]))


class _Forms:
    def __init__(self, bases: list[Any], deep: bool) -> None:
        self.bases, self.deep = bases, deep
        self.split = self.closed = False  # a base was split; a closed form was on offer
        self.work = 0
        self.atoms: dict[Hashable, int] = {}
        self.keys: list[tuple[Any, ...]] = []
        self.positive: set[int] = set()
        self.rules: dict[int, tuple[int, Form]] = {}  # atom: (d, its d-th power in earlier atoms and lower powers)
        self.memo: dict[Term, Form] = {}

    def of(self, value: Value) -> Form:
        if not isinstance(value, Term):
            return {(): mpq(value)} if value else {}
        if value not in self.memo:
            self.memo[value] = self._of(value)
        return self.memo[value]

    def _of(self, term: Term) -> Form:
        match term.op:
            case "add":
                return _add(map(self.of, term.args))
            case "mul":
                product: Form = {(): ONE}
                for factor in term.args:
                    product = self._times(product, self.of(factor))
                return product
            case "log":
                return self._log(term.args[0])
            case "pow" | "exp":
                return self._exp(self._log(term))
            case "root":
                atom = self._atom("root", term.args)
                *lower, lead = term.args
                rest = _add({_monomial([(atom, k)]): -c / lead} for k, c in enumerate(lower))
                self.rules[atom] = len(lower), rest
                return {((atom, ONE),): ONE}
        if term.closed_form:
            self.closed = True
            if self.deep and (closed := term.closed_form()) is not None:
                return self.of(closed)
        arguments = (frozenset(self._tidy(self.of(arg)).items()) for arg in term.args)
        return {((self._atom("opaque", term.name, *arguments), ONE),): ONE}

    def _atom(self, *key: Any, positive: bool = False) -> int:
        if key not in self.atoms:
            self.atoms[key] = len(self.keys)
            self.keys.append(key)
            if positive:
                self.positive.add(self.atoms[key])
        return self.atoms[key]

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise _TooMuchWork

    def _times(self, first: Form, second: Form) -> Form:
        bits = sum(c.numerator.bit_length() + c.denominator.bit_length() for c in (*first.values(), *second.values()))
        self._spend(len(first) * len(second) + bits // 2000)
        return _add({_monomial(u + v): c * d} for u, c in first.items() for v, d in second.items())

    def _least_exponent(self, form: Form, atom: int) -> Any:
        self._spend(len(form) // 8)
        return min((dict(monomial).get(atom, ZERO) for monomial in form), default=ZERO)

    def _log(self, value: Value) -> Form:
        """ln |value|, for a value that is not 0."""
        self._spend(1)
        if not isinstance(value, Term):
            return self._log_of_rational(abs(mpq(value)))
        if value.op == "exp":
            return self.of(value.args[0])
        if value.op == "pow":
            return self._times(self.of(value.args[1]), self._log(value.args[0]))
        if value.op == "mul" and all(not isinstance(arg, Term) or arg.sign for arg in value.args):
            return _add(map(self._log, value.args))
        assert value.sign
        form = self._tidy(self.of(value))
        present = {atom for monomial in form for atom, _ in monomial} & self.positive
        common = [(atom, self._least_exponent(form, atom)) for atom in sorted(present)]
        form = self._times(form, {_monomial((atom, -power) for atom, power in common): ONE})
        content = abs(form[min(form)])
        rest = {monomial: coefficient * value.sign / content for monomial, coefficient in form.items()}
        if rest != {(): ONE}:
            atom = self._atom("sum", frozenset(rest.items()), positive=True)
            self.rules[atom] = 1, rest
            common.append((atom, ONE))
        return _add([self._log_of_rational(content), *(self._log_of_power(*power) for power in common)])

    def _log_of_power(self, atom: int, exponent: Any) -> Form:
        kind, content = self.keys[atom][:2]
        if kind == "exp":
            return {content: exponent}
        return {((self._atom("log", atom, positive=kind == "base"), ONE),): exponent}

    def _log_of_rational(self, number: Any) -> Form:
        self._include(number.numerator, number.denominator)
        return _add(
            self._log_of_power(self._atom("base", base, positive=True), mpq(power))
            for base in self.bases
            if (power := remove(number.numerator, base)[1] - remove(number.denominator, base)[1])
        )

    def _include(self, *numbers: Any) -> None:
        """Refine the bases until these are products of them. Coprime bases have independent logarithms."""
        pending = list(numbers)
        while pending:
            if (number := mpz(pending.pop())) == 1:
                continue
            self._spend(1 + len(self.bases) // 16 + number.bit_length() // 1000)
            base = next((base for base in self.bases if gcd(base, number) > 1), None)
            if base is None:
                while is_power(number):
                    number = next(root for k in count(2) for root, whole in [iroot(number, k)] if whole)
                self.bases.append(number)
            elif (shared := gcd(base, number)) == base:
                pending.append(remove(number, base)[0])
            else:
                self.bases.remove(base)
                self.split = True
                pending += [number // shared, base // shared, shared]

    def _exp(self, form: Form) -> Form:
        powers = []
        for monomial, coefficient in self._tidy(form).items():
            key = self.keys[monomial[0][0]] if len(monomial) == 1 and monomial[0][1] == 1 else ("",)
            powers.append((key[1] if key[0] == "log" else self._atom("exp", monomial, positive=True), coefficient))
        return {_monomial(powers): ONE}

    def _unity(self, atom: int, exponent: Any) -> Form | None:
        """A form of the number 1 that writes out some of this power, where that is affordable."""
        kind, base = self.keys[atom][:2]
        if kind == "base":
            whole = floor(exponent)
            return {((atom, -whole),): mpq(base) ** whole} if 0 < abs(whole) * base.bit_length() <= MAX_BITS else None
        if atom not in self.rules or not self.rules[atom][0] <= exponent <= MAX_DEGREE:
            return None
        degree, power = self.rules[atom]
        return self._times(power, {((atom, -degree),): ONE})

    def _tidy(self, form: Form) -> Form:
        while True:
            unities = [next(filter(None, (self._unity(*power) for power in reversed(m))), None) for m in form]
            if not any(unities):
                return form
            terms = zip(form.items(), unities, strict=True)
            form = _add(self._times({m: c}, unity) if unity else {m: c} for (m, c), unity in terms)

    def constant(self, form: Form) -> Any | None:
        form = self._tidy(form)
        if set(form) <= {()}:
            return form.get((), ZERO)
        # Clearing denominators and common factors changes the value, unless that is 0.
        for atom in sorted(self.positive, reverse=True):
            if shift := floor(self._least_exponent(form, atom)):
                form = self._tidy(self._times(form, {((atom, mpq(-shift)),): ONE}))
        return None if form else ZERO
