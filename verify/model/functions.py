"""The special functions of the claim language. All but two are formulas in simpler ones."""

from sympy import And, Basic, Eq, Expr, Piecewise, exp, true
from sympy import log as ln
from sympy.functions.elementary.piecewise import ExprCondPair

from verify.model.symbols import Notation, build


def choice(then: Expr, condition: Basic, otherwise: Expr) -> Expr:
    return build(Piecewise, build(ExprCondPair, then, condition), build(ExprCondPair, otherwise, true))


class cosh(Notation):
    latex = r"\cosh(#1)"

    def definition(self) -> Basic:
        return (exp(self.args[0]) + exp(-self.args[0])) / 2


class sinh(Notation):
    latex = r"\sinh(#1)"

    def definition(self) -> Basic:
        return (exp(self.args[0]) - exp(-self.args[0])) / 2


class tanh(Notation):
    latex = r"\tanh(#1)"

    def definition(self) -> Basic:
        return 1 - 2 / (exp(2 * self.args[0]) + 1)


class kl(Notation):
    """Between two coins, with 0 ln 0 = 0. It is infinite where q rules out what p allows."""

    latex, arity = r"\operatorname{kl}(#1, #2)", 2

    def definition(self) -> Basic:
        p, q = self.args
        heads, tails = p * (ln(p) - ln(q)), (1 - p) * (ln(1 - p) - ln(1 - q))
        return choice(tails, build(And, Eq(p, 0), q >= 0), choice(heads, build(And, Eq(p, 1), q <= 1), heads + tails))


class lgamma(Notation):
    """ln |Gamma|, which is infinite at a pole."""

    latex = r"\ln\Gamma(#1)"


class rgamma(Notation):
    """1/Gamma, which is 0 at a pole. The arithmetics take it at arguments that are not positive."""

    latex = r"\frac{1}{\Gamma(#1)}"


class gamma(Notation):
    latex = r"\Gamma(#1)"

    def definition(self) -> Basic:
        return choice(exp(lgamma(*self.args)), self.args[0] > 0, 1 / rgamma(*self.args))


class binomial(Notation):
    latex, arity = r"\binom{#1}{#2}", 2

    def definition(self) -> Basic:
        a, b = self.args
        usual = exp(lgamma(a + 1) - lgamma(b + 1) - lgamma(a - b + 1))
        return choice(usual, build(And, a > -1, b > -1, a - b > -1), gamma(a + 1) * rgamma(b + 1) * rgamma(a - b + 1))


SPECIAL = (cosh, sinh, tanh, kl, gamma, lgamma, binomial)
