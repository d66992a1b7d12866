"""The search for optima, roots and intervals."""
