"""The ways in which a call can fail."""


class InputError(ValueError):
    """The caller's input is wrong, or past a stated limit. The message names the cause."""


class ConvergenceError(ArithmeticError):
    """A value could not be computed to the accuracy asked for."""


class SelfCheckError(RuntimeError):
    """The suite got a known answer wrong, so it gives no verdicts."""


class WorkerError(RuntimeError):
    """A worker process or the cluster was lost before the work was done."""
