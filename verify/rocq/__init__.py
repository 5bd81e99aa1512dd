"""Certificates as Rocq proofs. Nothing here is trusted, except that `formulas` prints what a claim says."""
