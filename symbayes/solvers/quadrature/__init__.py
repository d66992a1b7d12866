"""The digits of sums and integrals that have no closed form."""

from symbayes.kernel import balls as balls  # moved
