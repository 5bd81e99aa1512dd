"""Claim and evidence to result; witnesses; baselines."""
