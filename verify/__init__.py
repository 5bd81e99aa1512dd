"""Audit of arXiv:2604.20172v2, and its betting strategies."""

import sys
from contextlib import nullcontext
from importlib import import_module
from typing import Any

# Loaded on first use, so that `verify --help` does not wait for SymPy.
_HOMES = {
    "InputError": "verify.errors",
    "ConvergenceError": "verify.errors",
    "Prior": "verify.api.strategies",
    "log_wealth": "verify.api.wealth",
    "best_bet": "verify.api.wealth",
    "regret": "verify.api.wealth",
    "kl_inf": "verify.api.wealth",
    "log_wealth_process": "verify.api.stream",
    "confidence_sequence": "verify.api.stream",
    "Bettor": "verify.api.stream",
    "check_claim": "verify.api.audit",
    "sharpest": "verify.api.audit",
    "run_audit": "verify.api.audit",
    "replay": "verify.api.audit",
    "diff": "verify.api.audit",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'verify' has no attribute {name!r}")
    sympy = sys.modules.get("sympy")
    with sympy.evaluate(True) if sympy else nullcontext():  # the caller may have turned it off
        return getattr(import_module(_HOMES[name]), name)
