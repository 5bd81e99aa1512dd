"""What mpmath and Arb have said about one alternative of a claim's hypothesis."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from verify.decide import Case, Certificate, Decision, certify, decide, lower_alpha
from verify.language.unfold import Problem
from verify.search import equations, exact
from verify.search.shrink import shrink, size
from verify.search.space import Space
from verify.search.tally import FAILS, HOLDS, UNDEFINED, Lead


class Decided(NamedTuple):
    case: Case
    decision: Decision
    certificate: Certificate | None = None


def slack_of(decision: Decision) -> Any:
    return float("inf") if decision.slack is None else decision.slack


class Evidence:
    """`whole` is the claim with its whole hypothesis, against which a failure is certified."""

    def __init__(self, space: Space, whole: Problem) -> None:
        self.space, self.problem, self.whole = space, space.problem, whole
        self.equations = equations.equations_of(self.problem)
        self.decisions: dict[Case, Decision] = {}
        self.inexact: dict[Case, Decision] = {}  # the claim holds at these solutions, which have no exact form
        self.certified: dict[str, Decided] = {}  # by verdict
        self.doubt: tuple[Decided | None, str] | None = None
        self.counts = [0, 0, 0]  # the screen's cases, ties and undecided cases
        self._followed: set[bytes] = set()

    @property
    def refuted(self) -> bool:
        return "violated" in self.certified

    @property
    def decided(self) -> list[Case]:
        return [case for case, decision in self.decisions.items() if decision.status not in (None, "unknown")]

    @property
    def holding(self) -> list[Case]:
        """The tightest first."""
        cases = (case for case, decision in self.decisions.items() if decision.status == "holds")
        return sorted(cases, key=lambda case: slack_of(self.decisions[case]))

    def suspect(self, case: Case | None, why: str) -> None:
        """Something stands in the way of `holds`."""
        self.doubt = self.doubt or (Decided(case, self._decide(case)) if case else None, why)

    def _decide(self, case: Case) -> Decision:
        if case not in self.decisions:
            self.decisions[case] = decide(self.problem, case)
        return self.decisions[case]

    def attempt(self, case: Case | None) -> Decision:
        """Decide a case, unless the claim is refuted already, and have Arb certify a failure."""
        if case is None or self.refuted:
            return Decision("not met")
        new, decision = case not in self.decisions, self._decide(case)
        if new and decision.failing and not (decision.status == "undefined" and self.certified):
            if isinstance(found := self._certify(case), str):
                self.suspect(case, f"At the case shown, mpmath finds a failure, but {found}.")
            else:
                self.certified[str(found.certificate and found.certificate.verdict)] = found
        return decision

    def _certify(self, case: Case) -> Decided | str:
        lowered = lower_alpha(self.whole, case)
        if lowered is None or not self._decide(lowered).failing:
            return "no order of the path was found that keeps it on the Ville event"
        certificate = certify(self.whole, lowered)
        return Decided(lowered, self._decide(lowered), certificate) if certificate.verdict else certificate.why

    def follow(self, leads: Iterable[Lead], most: int, until: str = "violated") -> None:
        """Decide up to `most` new cases from the screen, and stop at a certified one."""
        for lead in leads:
            if most <= 0 or self.refuted or until in self.certified:
                return
            if lead.genes.tobytes() in self._followed:
                continue
            self._followed.add(lead.genes.tobytes())
            case = self.space.case(lead.genes)
            most -= case not in self.decisions
            decision = self.attempt(case)
            if decision.hypothesis != "met" and self.equations:
                if lead.status == FAILS or (lead.met and len(self.inexact) < 12):
                    self._near_miss(case, lead)
            elif why := _disagreement(lead, decision, self.problem):
                self.suspect(case, f"At the case shown, {why}.")

    def _near_miss(self, case: Case, lead: Lead) -> None:
        """A failure is set aside if it is the blur of an exact solution at which the claim holds."""
        fails = lead.status == FAILS and bool(lead.met or self.space.elusive)
        if not self.solve(case, fails) and fails and self.attempt(exact.blurred(case)).status != "holds":
            self.suspect(case, "The claim fails at the case shown, which is within rounding of an equation.")

    def solve(self, case: Case, fails: bool) -> bool:
        """Move a case onto the equations that it nearly meets, if that can be done. If it `fails`, look closely."""
        exactly = [self.attempt(other).status for other in equations.exact_solutions(self.space, case)]
        if self.refuted or ("holds" in exactly and not fails):
            return True
        found = equations.solution(self.space, case)
        if found and self.attempt(equations.simplest(*found)).hypothesis != "met":
            self.beside(found[0], equations.beside(*found))
        return found is not None

    def beside(self, solution: Case, around: Sequence[Case]) -> None:
        """A solution that has no exact form counts if the slack there is that of the cases around it."""
        loose = replace(self.problem, given=tuple(part for part in self.problem.given if part not in self.equations))
        first, *others = (decide(loose, case) for case in (solution, *around))
        others = [other for other in others if other.status]
        slack = slack_of(first)
        if not others or not all(
            other.status == first.status and (slack_of(other) == slack or abs(slack_of(other) - slack) < abs(slack) / 2)
            for other in others
        ):
            return
        if first.status == "holds":
            self.inexact[solution] = first
        elif first.failing:
            for case in islice(equations.on_chords(self.space, solution), 0 if self.doubt else 60):
                self.attempt(case)
            why = "The claim fails beside the case shown, at a solution of the hypothesis that has no exact form."
            self.doubt = self.doubt or (Decided(solution, first), why)

    def simplify(self, verdict: str, others: Iterable[Case], asks: int) -> None:
        """Shrink the certified case, or a simpler one of the `others`."""
        case, decision, _ = self.certified[verdict]

        def fails(other: Case) -> bool:
            return self._decide(other).status == decision.status

        trail = shrink(self.problem, min([case, *others], key=size), verdict == "undefined", fails, asks)
        # The simplest nearly always certifies. On a Ville event it may have no order, so go back along the trail.
        for other in [trail[-1], *trail[-2 :: -max(1, len(trail) // 4)]]:
            if size(other) >= size(case):
                return
            simpler = self._certify(other) if fails(other) else ""
            if not isinstance(simpler, str) and simpler.certificate and simpler.certificate.verdict == verdict:
                self.certified[verdict] = simpler
                return


def _disagreement(lead: Lead, decision: Decision, problem: Problem) -> str:
    """What the screen was sure of and mpmath denies."""
    if decision.hypothesis == "not met":
        return "the screen and mpmath disagree on the hypothesis" * bool(lead.met)
    expected = {HOLDS: "holds", FAILS: "fails", UNDEFINED: "undefined"}.get(lead.status)
    if decision.status in (None, "unknown"):
        unconfirmed = expected == "fails" and lead.met
        return f"the screen finds a failure that mpmath cannot decide: {decision.why}" * bool(unconfirmed)
    if expected not in (None, decision.status):
        return f"the screen finds that the claim {expected}, and mpmath that it {decision.status}"
    # In a compound claim the two may take the slack from different parts.
    single = problem.states.is_Relational and decision.slack is not None
    if single and abs(slack_of(decision) - lead.slack) > lead.error + 1e-9 * abs(lead.slack):
        return f"the screen's slack, {lead.slack:.12g}, is further from mpmath's than its error bound"
    return ""
