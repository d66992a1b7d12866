"""Tactics for a probability or a density."""
