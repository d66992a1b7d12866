"""Sums and integrals in closed form."""
