"""The two ways in which a call can fail."""


class InputError(ValueError):
    """The caller's input is wrong, or past a stated limit. The message names the cause."""


class ConvergenceError(ArithmeticError):
    """A value could not be computed to the accuracy asked for."""
