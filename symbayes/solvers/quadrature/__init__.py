"""The digits of sums and integrals that have no closed form."""
