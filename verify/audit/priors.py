"""That the priors of a run are densities: a document's own, and any that a changed constant has moved."""

from verify.errors import InputError
from verify.language.text import text
from verify.language.unfold import Settings, settled
from verify.model.game import Mixture
from verify.model.theory import Theory
from verify.wealth.soundness import check_everywhere


def check_priors(theory: Theory, settings: Settings) -> None:
    for name, mixture in theory.named(Mixture).items():
        prior = settled(mixture.prior, settings)
        moved = prior != settled(mixture.prior, {})
        if moved or (theory.declared and name in theory.declared.names):
            try:
                check_everywhere(prior)
            except InputError as error:
                values = ", ".join(f"{constant} = {text(value)}" for constant, value in settings.items())
                raise InputError(f"with {values}, {error}" if moved else str(error)) from None
