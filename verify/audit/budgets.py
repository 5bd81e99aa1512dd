"""How much search each kind of claim gets. All is counted in evaluations, so that no verdict depends on speed."""

from dataclasses import replace

from verify.audit.model import Effort
from verify.search.genes import LONGEST, Region
from verify.search.hunt import Budget

DOMAIN = (
    "The search covers paths of 1 to 10^30 observations with up to 40 distinct values, m0 to within 1e-9 of either "
    "end, and other variables of either sign from 1e-34 to 1e104 in size, with 0 and the ends of their ranges. "
    "A user's claim is searched to 10^100 observations and m0 within 1e-12. Where a statement has no proof and its "
    "slack still falls at such an edge, it is followed to 10^1000 and beyond."
)

_SAMPLE = Budget(cases=200, pool=4_000, decisions=1, ties=0)
_DEEP_STEP = Budget(cases=20_000, pool=100_000, rounds=3, islands=8, generations=20, decisions=20, ties=10)
_USERS = Budget(
    cases=20_000,
    pool=30_000,
    rounds=13,
    islands=12,
    generations=44,
    decisions=20,
    ties=48,
    recounts=2,
    thorough=True,
    region=Region(longest=LONGEST, edge=1e-12),
    exact=40,
)

BUDGETS: dict[str, dict[Effort, Budget]] = {
    "closed step": {
        "quick": _SAMPLE,
        "standard": Budget(cases=1_000, pool=20_000, decisions=1, ties=1),
        "deep": _DEEP_STEP,
    },
    "step": {
        "quick": replace(_SAMPLE, cases=300, ties=1),
        "standard": Budget(cases=2_000, pool=20_000, rounds=1, islands=4, generations=6, decisions=3, ties=1),
        "deep": _DEEP_STEP,
    },
    "statement": {
        "quick": Budget(cases=1_500, pool=4_000, rounds=1, islands=4, generations=4, decisions=2, ties=1),
        "standard": Budget(
            cases=10_000, pool=20_000, rounds=1, islands=12, generations=22, decisions=10, ties=3, recounts=1
        ),
        "deep": replace(
            _DEEP_STEP,
            cases=100_000,
            rounds=4,
            islands=12,
            generations=40,
            decisions=50,
            ties=20,
            recounts=1,
            thorough=True,
        ),
    },
    "own": {
        "quick": replace(
            _USERS,
            cases=5_000,
            pool=10_000,
            rounds=3,
            islands=8,
            generations=24,
            decisions=10,
            ties=12,
            recounts=0,
            exact=16,
        ),
        "standard": _USERS,
        "deep": replace(
            _USERS,
            cases=200_000,
            pool=200_000,
            rounds=120,
            generations=56,
            decisions=100,
            ties=120,
            recounts=4,
            exact=200,
        ),
    },
}
