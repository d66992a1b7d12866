"""Formulas as text, LaTeX and Typst."""
