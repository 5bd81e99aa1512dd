"""Claims proved with no hints, beside Z3 and cvc5 at 10 s each: python benchmarks/solvers.py

Our times are of the whole command. The solvers' are of the solving alone, and they need not show that terms have
values. A logarithm is handed to them as the inverse of exp, of which Z3 is told only that it is positive and increases.
Neither can state a claim about paths.
"""

import json
import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from verify.kernel.terms import NUMBER, names
from verify.language.own import own_claim
from verify.language.statements import statement_of

HERE = Path(__file__).parent
SETS = {"published": HERE.parent / "tests/inequalities.json", "held out": HERE / "held_out.json"}
SECONDS = 10
_PROGRAMS = {
    "Z3": "import sys, z3; s = z3.Solver(); s.from_string(sys.stdin.read()); print(s.check())",
    "cvc5": """import sys, cvc5
s = cvc5.Solver(cvc5.TermManager()); p = cvc5.InputParser(s)
p.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, "(set-logic ALL)" + sys.stdin.read(), "claim")
while not (c := p.nextCommand()).isNull(): c.invoke(s, p.getSymbolManager())
print(s.checkSat())""",
}


class Script:
    """The denial of a claim, in SMT-LIB."""

    def __init__(self, states: str, given: str) -> None:
        statement = statement_of(own_claim(states, given), {})
        self.unknowns = {name: name for name in names(("and", statement.states, *statement.given))}
        self.facts: list[str] = []
        self.exponents: set[str] = set()
        self.facts += [*map(self.text, statement.given), f"(not {self.text(statement.states)})"]

    def new(self, term: Any, *facts: str) -> str:
        if term not in self.unknowns:
            name = self.unknowns[term] = f"k{len(self.unknowns)}"
            self.facts += [fact.replace("?", name) for fact in facts]
        return self.unknowns[term]

    def exp(self, exponent: str) -> str:
        self.exponents.add(exponent)
        return f"(exp {exponent})"

    def text(self, term: Any) -> str:
        if isinstance(term, NUMBER):
            return f"(/ (- 0.0 {max(-term.numerator, 0)}.0 (- {max(term.numerator, 0)}.0)) {term.denominator}.0)"
        if isinstance(term, str):
            return term
        head, parts = term[0], [self.text(part) for part in term[1:]]
        match term:
            case ("and" | "or",):
                return "true" if head == "and" else "false"
            case (_,):
                return self.new(term)  # such as an infinity in a branch that is not taken
            case ("^", _, k) if isinstance(k, NUMBER):
                base, q = parts[0], int(k.denominator)
                base = base if q == 1 else self.new(("root", base, q), "(>= ? 0.0)", f"(= (* {'? ' * q}) {base})")
                power = f"(* 1.0 1.0 {f'{base} ' * abs(int(k.numerator))})"
                return power if k >= 0 else f"(/ 1.0 {power})"
            case ("^", a, b):
                return self.text(("exp", ("*", b, ("ln", a))))
            case ("ln", _):
                self.exponents.add(name := self.new(term, f"(= (exp ?) {parts[0]})"))
                return name
            case ("exp", _):
                return self.exp(parts[0])
            case ("abs", _):
                return "(ite (>= {0} 0.0) {0} (- {0}))".format(*parts)
            case ("min" | "max", _, _):
                return "(ite ({2} {0} {1}) {0} {1})".format(*parts, "<" if head == "min" else ">")
        operator = {"==": "=", "!=": "distinct", "if": "ite"}.get(head, head)
        return f"({operator} {' '.join(parts)})" if len(parts) > 1 or head not in "+*" else parts[0]

    def source(self, solver: str) -> str:
        lines = [f"(declare-const {name} Real)" for name in self.unknowns.values()]
        facts = list(self.facts)
        if solver == "Z3":
            points = sorted({"0.0", *self.exponents})
            facts += ["(= (exp 0.0) 1.0)", *(f"(> (exp {a}) 0.0)" for a in points)] * bool(self.exponents)
            facts += [f"(= (< {a} {b}) (< (exp {a}) (exp {b})))" for a in points for b in points if a != b]
            lines.append("(declare-fun rising (Real) Real)")
            facts = [fact.replace("(exp ", "(rising ") for fact in facts]
        return "\n".join([*lines, *(f"(assert {fact})" for fact in facts)])


def solved(solver: str, claim: dict[str, Any]) -> float | None:
    if claim["group"] == "paths":
        return None
    timed = f"import {solver.lower()}, time; start = time.time()\n{_PROGRAMS[solver]}\nprint(time.time() - start)"
    source = Script(claim["states"], claim["given"]).source(solver)
    try:
        done = subprocess.run(
            [sys.executable, "-c", timed], input=source, capture_output=True, text=True, timeout=SECONDS, check=True
        )
    except subprocess.TimeoutExpired:
        return None
    return float(done.stdout.split()[-1]) if done.stdout.startswith("unsat") else None


def proved(claim: dict[str, Any]) -> float | None:
    start, command = (
        perf_counter(),
        [sys.executable, "-m", "verify", "claim", claim["states"], "--given", claim["given"]],
    )
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return perf_counter() - start if done.stdout.startswith("proved") else None


def main() -> None:
    print("| Claims | Prover | Proved | Median time of those |\n|---|---|---|---|")
    for name, file in SETS.items():
        claims = [claim for claim in json.loads(file.read_text()) if claim["true"]]
        times = {"verify claim": list(map(proved, claims))}
        times |= {solver: [solved(solver, claim) for claim in claims] for solver in _PROGRAMS}
        times["either solver"] = [
            min(filter(None, pair), default=None) for pair in zip(times["Z3"], times["cvc5"], strict=True)
        ]
        for prover, each in times.items():
            good = [seconds for seconds in each if seconds is not None]
            print(f"| {name} | {prover} | {len(good)} of {len(claims)} | {median(good):.2g} s |", flush=True)


if __name__ == "__main__":
    main()
