"""The paper's results in its order, and what is left unchecked."""

from functools import cache

from proofs import (
    appendices_d_f,
    appendix_e,
    lemma_b7,
    lemmas_b1_b2,
    lemmas_b3_b4,
    lemmas_b5_b6,
    lemmas_b8_b10,
    mixtures,
    proposition_5_1,
    section_3,
    section_4,
    section_5,
    theorem_e1,
)
from proofs.claim import Claim, Result, Trial
from proofs.notes import CONVENTIONS, EDITORIAL, QUOTED, Note

__all__ = ["EDITORIAL", "NOT_CHECKED", "RESULTS", "Note", "claims", "conventions"]

RESULTS: dict[str, Result] = {
    result.label: result
    for result in (
        mixtures.uniform_mixture,
        section_3.theorem_3_1,
        mixtures.robbins_prior,
        section_4.theorem_4_1,
        section_4.theorem_4_2,
        section_5.section_5,
        section_5.remark_2,
        proposition_5_1.proposition_5_1,
        lemmas_b1_b2.lemma_b1,
        lemmas_b1_b2.lemma_b2,
        lemmas_b3_b4.lemma_b3,
        lemmas_b3_b4.lemma_b4,
        lemmas_b5_b6.lemma_b5,
        lemmas_b5_b6.lemma_b6,
        lemma_b7.lemma_b7,
        lemmas_b8_b10.corollary_b8,
        lemmas_b8_b10.lemma_b9,
        lemmas_b8_b10.lemma_b10,
        appendices_d_f.appendix_d,
        appendices_d_f.remark_4,
        mixtures.oj_prior,
        theorem_e1.theorem_e1,
        appendix_e.lemma_e2,
        appendix_e.corollary_e3,
        appendix_e.proposition_e4,
        appendix_e.remark_5,
        appendices_d_f.appendix_f,
    )
}

NOT_CHECKED = (
    *(Note(result.name, f"Not encoded: {result.part.unchecked}.") for result in RESULTS.values() if result.part),
    *QUOTED,
)


@cache
def claims() -> dict[str, Claim]:
    return {claim.id: claim for result in RESULTS.values() for claim in result.claims}


def conventions(claim: Claim) -> list[str]:
    """What we read into the claim's notation, beyond its added assumptions."""
    names = {name.name for part in (claim.states, *claim.hypothesis) for name in part.free_symbols}
    names |= {f"lnW_{claim.on.strategy}"} if isinstance(claim.on, Trial) else set()
    return [text for text, marks in CONVENTIONS.items() if names & marks]
