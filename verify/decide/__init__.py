"""One claim at one exact case: mpmath decides it, and Arb certifies a failure."""

from verify.decide.case import Case
from verify.decide.certificate import Certificate, certify
from verify.decide.decision import Decision, decide
from verify.decide.orders import lower_alpha

__all__ = ["Case", "Certificate", "Decision", "certify", "decide", "lower_alpha"]
