"""What to tell the authors if a claim is found to fail, the weightiest first. No verdict is read from here."""

from verify.model.theory import Defect

DEFECTS = (
    Defect(
        where="Section 5.2",
        heading="Section 5.2's condition is too weak",
        grade="false claim",
        claims=["section-5/suboptimal"],
        why="The Orabona-Jun mixture grows at the rate of the best bet in [-1, 1], so its growth is suboptimal exactly "
        "when |lambda*| > 1. The condition of Section 5.1, which is right for its own purpose, "
        "does not put the best bet outside [-1, 1]. At m0 = 1/2, a coin whose bias "
        "is above 0.025 and at most 0.25 meets it, and the mixture's growth is optimal there.",
        repair="ask for |lambda*| > 1",
        change=(r"\text{the condition in (5.1)}", r"|\lambda^*| > 1 \text{ for the law's best bet}"),
    ),
    Defect(
        where="Theorems 4.1 and E.1, Propositions 5.1 and E.4",
        heading="The Ville-event bound fails for small V",
        grade="needs mending",
        claims=["4.1/ville", "5.1/ville", "5.1/second-ville", "E.1/ville", "E.4/ville"],
        why="The term ln ln ln(1 + V) has no value while V <= e - 1, which includes n = 1 on every path. Just above "
        "that it tends to minus infinity, while a regret is never negative, so no constants will do. The rate for "
        "large V stands.",
        repair="use e^e + V for 1 + V",
        change=("1 + V_n", "e^e + V_n"),
    ),
    Defect(
        where="Proof of Lemma E.2",
        heading="E.2's proof misses the bets that lose",
        grade="gap in a proof",
        claims=["E.2/share-1", "E.2/divided-1", "E.2/divided-2"],
        why="The step multiplies f_n(lambda) by the smaller of two numbers, which lowers it only if it is not "
        "negative. Where it is negative the lemma is immediate, since the best log-wealth in [-1, 1] is at least 0.",
        repair="treat those apart",
        change=("", r"f_n(\lambda) \ge 0"),
    ),
    Defect(
        where="Equation (3)",
        heading="Equation (3) has its density inverted",
        grade="misprint",
        claims=["uniform-mixture/unit-wealth"],
        why="The printed factor is the length of the interval of bets; the density is its reciprocal. As printed, the "
        "wealth starts at 16 or more, so Ville's inequality would not give a valid test. Theorem 3.1 is true of the "
        "intended prior. Remark 2's constant inherits the slip, and loses at least ln 16.",
        repair="use m0(1 - m0)",
        printed=[r"W_n = \frac{1}{m_0(1 - m_0)}", r"\int_{I_{m_0}} \prod_{i=1}^{n}(1 - \lambda(X_i - m_0))\, d\lambda"],
        change=(r"\frac{1}{m_0(1 - m_0)}", "m_0(1 - m_0)"),
    ),
    Defect(
        where="Appendix D",
        heading="Appendix D's regret has lost a logarithm",
        grade="misprint",
        claims=["appendix-D/regret"],
        why="The logarithm of a product is the sum of the logarithms of its factors, and the second form sums the "
        "factors themselves. Theorem 3.1 has the intended form.",
        repair="restore ln",
        printed=[
            r"R_n :=",
            r"\ln\left(\max_{\lambda \in I_{m_0}} \prod_{i=1}^{n}(1 - \lambda(X_i - m_0))\right)",
            r"- \ln W_n",
            r"= \max_{\lambda \in I_{m_0}} \sum_{i=1}^{n}(1 - \lambda(X_i - m_0))",
            r"- \ln W_n",
        ],
        change=(r"\sum (1 - \lambda(X_i - m_0))", r"\sum \ln(1 - \lambda(X_i - m_0))"),
    ),
    Defect(
        where="Proof of Lemma B.5",
        heading="B.5's Step 1 ends in an equality",
        grade="misprint",
        claims=["B.5/best-6"],
        why="The hypothesis makes S^2 strictly less than 2V, so the two sides are never equal. The proof needs only "
        "the inequality.",
        repair="write < for =",
        change=(r"= 2/\alpha_n^2", r"< 2/\alpha_n^2"),
    ),
    Defect(
        where="Proof of Lemma B.6",
        heading="B.6's proof doubles a factor of the prior",
        grade="misprint",
        claims=["B.6/weight"],
        why="The prior's formula has 2 in its denominator. The 4 makes the lemma weaker by ln 2, so it stands.",
        repair="write 2 for 4",
        change=(r"4 \ln(6.6e)", r"2 \ln(6.6e)"),
    ),
    Defect(
        where="Proof of Lemma B.7",
        heading="B.7's proof makes a weak bound strict",
        grade="misprint",
        claims=["B.7/far-2"],
        why="The lemma allows |S| = beta_l V/5, where the two sides are equal. The proof needs only the weak form.",
        repair="write >= for >",
        change=("> 5", r"\ge 5"),
    ),
    Defect(
        where="Lemmas B.3, B.7, B.9, Corollary B.8, Theorems 4.1 and E.1",
        heading="Several bounds have no value at V = 0",
        grade="degenerate case",
        claims=[
            *("4.1/branch-3", "B.3/lower", "B.3/upper", "B.3/floor", "B.7/bet", "B.7/regret"),
            *("B.8/form", "B.9/quadratic", "E.1/branch-3"),
        ],
        why="Their hypotheses allow the path on which every observation equals m0. There S = V = 0, and the bounds "
        "divide 0 by 0 or take the logarithm of 0. Section 3 sets the regret to 0 on that path, so nothing is lost.",
        repair="assume V > 0",
        change=("", "V_n > 0"),
    ),
    Defect(
        where="Section 5.1",
        heading="Section 5.1 overlooks constant paths",
        grade="degenerate case",
        claims=["section-5/no-path"],
        why="The uniform mixture is said not to achieve the smaller regret “on any path”. If every observation equals "
        "m0, its regret is 0 for ever, though the laws of that section give this path no chance. "
        "The real point is that Theorem 3.1 gives no lower bound. We prove one, by which "
        "the sentence is true wherever V is of order n.",
        repair="cite a lower bound",
        change=("", r"R_n \ge \tfrac{1}{2} \ln V_n - 1"),
    ),
)
