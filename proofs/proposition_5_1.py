"""Proposition 5.1, with Appendix C."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Eq, Limit, Max, Min, exp, oo
from sympy import log as ln

from verify.model.claim import Claim, Part, aside, chain, result, step
from verify.model.reasons import Cases, Cite
from verify.model.symbols import ville

from .appendix_e import unrestricted
from .explicit import as_printed, mended
from .notation import R_aggregate, R_oj, R_uniform, V, alpha, lnW_aggregate, lnW_oj, lnW_star, lnW_uniform, n, p, s0, x
from .shorthand import LEVEL


@result(
    "5.1",
    "Proposition 5.1",
    "The aggregate has the best of both worlds",
    part=Part("the regret bounds, and the growth bounds at each n", "the growth rates as limits along infinite paths"),
)
def proposition_5_1() -> Iterator[Claim]:
    some, share = [n >= 1], Min(s0, 1 - s0)
    logs = [ln(share) <= ln(s0), ln(share) <= ln(1 - s0)]
    yield Claim(
        "regret",
        "The regret is the smaller of the two, up to a constant",
        R_aggregate <= Min(R_uniform, R_oj) - ln(share),
        some,
        by=["uniform-mixture/unit-wealth", Cases(R_uniform <= R_oj), "split", *logs],
    )
    yield as_printed(R_aggregate, lnW_aggregate, "nonnegative")
    level = ln(1 / ((1 - s0) * alpha))
    yield mended(R_aggregate <= unrestricted(level) + ln(1 / (1 - s0)), lnW_aggregate, ["second", "second-ville"])
    for name, title, clock, added in (
        ("growth", "growth", n, []),
        ("growth-normalised", "self-normalised growth", V, [V > 0]),
    ):
        yield Claim(
            name,
            f"The {title} rate is at least the better of the two",
            lnW_aggregate / clock >= Max(lnW_uniform / clock, lnW_oj / clock) + ln(share) / clock,
            some,
            added,
            by=[Cases(lnW_uniform <= lnW_oj), "larger", *logs],
            note="This is the inequality at each n behind the limit. Its last term tends to 0.",
        )
    yield Claim(
        "remainder",
        "The last term of the growth bounds tends to 0",
        Eq(Limit(ln(p) / x, x, oo), 0),
        [p > 0],
        by=["growth", "growth-normalised"],
        supplied=True,
        note="Here x stands for n or V, and p for min(s0, 1 - s0).",
    )

    W_n, first, second = exp(lnW_aggregate), s0 * exp(lnW_uniform), (1 - s0) * exp(lnW_oj)
    yield step("parts-first", "The aggregate is at least its first part", W_n >= first)
    yield step("parts-second", "The aggregate is at least its second part", W_n >= second)
    yield step(
        "larger",
        "The same, in logarithms",
        lnW_aggregate >= Max(ln(first), ln(second)),
        by=[Cases(ln(first) >= ln(second)), "parts"],
    )
    yield from chain(
        "split",
        [],
        R_aggregate,
        (
            "<=",
            Min(lnW_star - lnW_uniform - ln(s0), lnW_star - lnW_oj - ln(1 - s0)),
            "The regret of each part",
            Cases(ln(first) >= ln(second)),
            "larger",
        ),
        ("==", Min(R_uniform + ln(1 / s0), R_oj + ln(1 / (1 - s0))), "The same, as regrets"),
    )
    yield step(
        "event",
        "The Ville event controls the second part",
        ln(1 - s0) + lnW_oj <= LEVEL,
        [ville(lnW_aggregate)],
        by=["larger"],
    )
    yield step("second", "The regret against the second part's", R_aggregate <= R_oj + ln(1 / (1 - s0)), by=["split"])
    shifted = R_oj + ln(1 / (1 - s0))
    printed = as_printed(shifted, lnW_aggregate, "E.4/nonnegative", ln(1 / (1 - s0)) >= 0)
    yield replace(printed, id="second-ville", title="The second part's regret on the Ville event", kind="step")
    by = ["event", Cite("E.4/ville", {alpha: (1 - s0) * alpha})]
    yield mended(shifted <= unrestricted(level) + ln(1 / (1 - s0)), lnW_aggregate, by, "second-ville")
    yield step(
        "rate-first", "Divided by n, first part", lnW_aggregate / n >= ln(s0) / n + lnW_uniform / n, some, by=["larger"]
    )
    yield step(
        "rate-second",
        "Divided by n, second part",
        lnW_aggregate / n >= ln(1 - s0) / n + lnW_oj / n,
        some,
        by=["larger"],
    )
    best = exp(lnW_star)
    yield aside(
        "nonnegative",
        "The aggregate never beats the best bet",
        lnW_aggregate <= lnW_star,
        by=[
            "uniform-mixture/below-best",
            "oj-prior/below-best",
            "B.9/restricted",
            exp(lnW_uniform) <= best,
            second <= (1 - s0) * best,
            ln(W_n) <= ln(best),
        ],
    )
