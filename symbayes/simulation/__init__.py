"""A seeded simulation, to set beside the exact answer. It works in floats."""

from symbayes.simulation.estimates import MAX_TRIALS, MIN_TRIALS, Estimate, simulate

__all__ = ["MAX_TRIALS", "MIN_TRIALS", "Estimate", "simulate"]
