"""Tactics for a whole distribution: a table, a family or a density."""
