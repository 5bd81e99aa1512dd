"""Looks for the cases on which a claim is tightest. It knows no particular claim, and gives no verdict."""
