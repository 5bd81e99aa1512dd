"""The claim language: text to SymPy, SymPy to text, and definitions unfolded."""
