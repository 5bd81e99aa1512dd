"""The one door to `proofs`. Each function loads no more of the paper than it needs."""

import sys
from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from verify.model.game import BestWealth
from verify.model.theory import Theory

_PACKAGE = "cover_robbins_proofs"


def _module(name: str) -> ModuleType:
    """By its place, and under a name of ours: a user's own proofs.py must be neither run nor hidden."""
    spec = ModuleSpec(_PACKAGE, None, is_package=True)
    spec.submodule_search_locations = [str(Path(__file__).parent.with_name("proofs"))]
    sys.modules.setdefault(_PACKAGE, module_from_spec(spec))
    return import_module(f"{_PACKAGE}.{name}")


@cache
def paper() -> Theory:
    theory: Theory = _module("paper").theory()
    return replace(theory, recipe=paper)


@cache
def notation() -> Theory:
    """The paper's names and priors, without its claims."""
    names = _module("notation")
    return Theory(recipe=notation, source="", citation="", names=names.NAMES, functions=names.FUNCTIONS)


def restricted_best() -> BestWealth:
    return notation().named(BestWealth)["lnW_star_oj"]
