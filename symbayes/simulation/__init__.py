"""A seeded simulation, to set beside the exact answer. It works in floats."""

from symbayes.simulation.estimates import Estimate, simulate

__all__ = ["Estimate", "simulate"]
