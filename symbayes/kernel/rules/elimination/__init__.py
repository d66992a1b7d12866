"""The rule that sums and integrates variables out of a product of factors."""
