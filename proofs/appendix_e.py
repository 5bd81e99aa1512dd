from collections.abc import Iterator
from proofs.claim import Claim, result
from proofs.notation import *


@result("E.2", "Lemma E.2", "No bet gains more than 1/beta_l times the best restricted bet")
def lemma_e2() -> Iterator[Claim]:
    yield Claim(
        "bound",
        "Any bet against the best in [-1, 1]",
        f(lam) <= 1 / beta_l * lnW_star_oj,
        [lo <= lam, lam <= hi, n >= 1],
    )
