"""The rules by which probabilities follow from stated facts."""
