"""Where a pickle of format 1 looks for its class."""

from verify.api.stream import Bettor

__all__ = ["Bettor"]
