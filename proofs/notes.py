"""Remarks in words: how we read the paper, what is not checked, and slips that no computation decides."""

from verify.model.theory import Note

from .notation import R_aggregate, R_uniform, alpha_n, beta_n, lnW_aggregate, lnW_uniform

CONVENTIONS = {
    "The uniform mixture is that of equation (3) with its factor mended.": (
        lnW_uniform,
        R_uniform,
        lnW_aggregate,
        R_aggregate,
    ),
    "At lambda* = 0 we take alpha_n = 1 - m0.": (alpha_n, beta_n),
}

QUOTED = (
    Note(
        "Section 2.1",
        "The classical limit theorems for independent data, the continuity of KL_inf and the reading of martingales "
        "as wealth are background, quoted from other work.",
    ),
    Note(
        "Section 2.2, Appendices D and E",
        "The results of Cover, Koolen and van Erven, Shafer and Vovk, and Larsson et al., and Orabona and Jun's "
        "confidence sequence, are quoted from other work.",
    ),
    Note(
        "Theorems 3.1, 4.1, 4.2 and E.1, Proposition E.4",
        "Each step to a probability quotes Ville's inequality. It is checked on finite Bernoulli trees and by "
        "simulation, not for every supermartingale.",
    ),
    Note(
        "Remarks 1 and 3; proof of Lemma B.4",
        "The remarks, and the aside on an unconstrained maximiser outside the interval, describe and assert no "
        "formula.",
    ),
)

EDITORIAL = (
    Note("Appendix C", "Theorem 4.1 is cited for the Orabona-Jun mixture; Proposition E.4 seems to be meant."),
    Note("Section 4", 'The prior is said to be "not symmetric around 0". At m0 = 1/2 it is symmetric.'),
    Note(
        "Lemmas B.1 and B.2",
        "They evaluate the prior at the best bet, so we read them with lambda* other than 0. That leaves out S = 0, "
        "and with it V = 0.",
    ),
    Note(
        "Appendix B",
        "The best bet is not unique when V = 0, and alpha_n is not defined when the best bet is 0. We take lambda* = "
        "0 and alpha_n = 1 - m0 there; the proof of Lemma B.5 also groups 0 with the positive bets.",
    ),
    Note(
        "Proof of Lemma B.1",
        "The display for negative bets assumes lambda_1 < 0 and is then used at lambda_1 = 0, where it is true too. "
        "Equation (14) needs the two wealths to differ.",
    ),
    Note(
        "Proof of Lemma B.7",
        "The larger root is compared with 1/(1 - m0). For a negative best bet the argument needs 1/m0, which is true "
        "too.",
    ),
    Note("Proof of Lemma B.9", "The first display needs |x| <= 1, as is the case where it is used."),
    Note(
        "Section 1, and the text before Theorem 4.2",
        "The informal summaries leave out conditions that the theorems have. Logarithmic regret is confined to a null"
        " set only under mean m0. The alternative of convergence or explosion needs V to diverge, and for that reason"
        " the event of Theorem 4.2 does not contain the Ville event.",
    ),
    Note(
        "Proof of Theorem 4.2, and Section 5.1",
        "Branch 4 can occur infinitely often while |S|/V falls to beta_l/5, so the conditions on the upper limits are"
        " slightly stronger than that. The proof of Theorem 4.2 needs only the branch, and Remark 2 covers the case "
        "in Section 5.1.",
    ),
    Note(
        "Sections 5.1 and 5.2",
        "The Orabona-Jun mixture is said to suffer linear regret off the Ville event. It can, as Remark 5 says; while"
        " the best bet is in [-1, 1], its regret is of order ln n at most.",
    ),
    Note(
        "Section 3 and Appendix E.1",
        "The confidence sequence's width is given as O(ln ln V_n); Section 2.2 has the square root of (ln ln n)/n.",
    ),
)
