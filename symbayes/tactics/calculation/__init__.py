"""Tactics that take a sum, an integral or a formula to its value."""
