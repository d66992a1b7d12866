"""The value of a term, and tables of values."""
