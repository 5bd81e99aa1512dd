"""What the paper says, in SymPy, as printed. `proofs.paper` lists its results in order."""
