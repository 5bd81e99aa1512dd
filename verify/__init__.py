"""Audit of arXiv:2604.20172v2, and its betting strategies."""

import sys
from contextlib import nullcontext
from importlib import import_module
from typing import Any

# Loaded on first use, so that `verify --help` does not wait for SymPy.
_HOMES = {
    "InputError": "verify.errors",
    "ConvergenceError": "verify.errors",
    "log_wealth": "verify.wealth.api",
    "best_bet": "verify.wealth.api",
    "regret": "verify.wealth.api",
    "kl_inf": "verify.wealth.api",
    "log_wealth_process": "verify.data.api",
    "Bettor": "verify.data.api",
    "check_claim": "verify.api",
    "run_audit": "verify.api",
    "replay": "verify.api",
    "diff": "verify.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'verify' has no attribute {name!r}")
    sympy = sys.modules.get("sympy")
    with sympy.evaluate(True) if sympy else nullcontext():  # the caller may have turned it off
        return getattr(import_module(_HOMES[name]), name)
