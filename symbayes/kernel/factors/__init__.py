"""Functions of finitely many values, with their products and sums."""
