"""The checker of certificates. It makes no search, and uses no computer algebra but FLINT's polynomials and Arb."""
