"""The paper's results in its order, and what is left unchecked."""

from dataclasses import dataclass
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
    section_3,
    section_4,
    section_5,
    theorem_e1,
)
from proofs.claim import Claim, Result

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
        section_5.proposition_5_1,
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


@cache
def claims() -> dict[str, Claim]:
    return {claim.id: claim for result in RESULTS.values() for claim in result.claims}


@dataclass(frozen=True)
class Note:
    place: str
    text: str


NOT_CHECKED = (
    Note(
        "Sections 1, 2.2 and 5.2",
        "The comparisons with the sub-Gaussian setting concern another paper's unbounded data.",
    ),
    Note(
        "Section 2.1",
        "The strong law, the law of the iterated logarithm and the continuity of KL_inf are quoted from other work.",
    ),
    Note(
        "Section 2.2, Appendices D and E",
        "The results of Cover, Koolen and van Erven, Shafer and Vovk, Larsson et al., and Orabona and Jun's confidence sequence are quoted from other work.",
    ),
    Note(
        "Theorems 3.1 and 4.2, Section 5",
        "Passing from an inequality at each n and its limit to a statement about almost every path uses the quoted limit theorems. The inequality and the limit are checked.",
    ),
    Note(
        "Theorems 4.1 and E.1, Proposition E.4",
        "Ville's inequality is quoted. It is checked on finite Bernoulli trees and by simulation, not for every supermartingale.",
    ),
    Note("Appendix F", "The extension to continuous mixtures is stated without a formula."),
)

# Slips that no computation decides.
EDITORIAL = (
    Note("Appendix C", "Theorem 4.1 is cited for the Orabona-Jun mixture; Proposition E.4 seems to be meant."),
    Note(
        "Lemmas B.3, B.4 and B.7-B.9",
        "These divide by V or |S|, so we read them with V > 0. Lemmas B.1 and B.2 evaluate the prior at the best bet, so we read them with lambda* other than 0.",
    ),
    Note(
        "Appendix B",
        "The best bet is not unique when V = 0, and alpha_n is not defined when it is 0. We take lambda* = 0 and alpha_n = 1 - m0 there, as the proof of Lemma B.5 does.",
    ),
    Note(
        "Lemma B.1",
        "The display for negative bets assumes lambda_1 < 0 and is then used at lambda_1 = 0. We check it for lambda_1 <= 0.",
    ),
    Note(
        "Lemma B.7",
        "The larger root is compared with 1/(1 - m0). For a negative best bet the argument needs 1/m0, which also holds.",
    ),
)
