"""Derivatives, polynomials and integrals of formulas, with nothing guessed."""
