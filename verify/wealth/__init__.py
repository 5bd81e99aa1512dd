"""Paths, best bets and mixture integrals. Knows the priors, and no claims."""
