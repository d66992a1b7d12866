"""Typst maths."""

from symbayes.printing.maths.typst import typst_maths as typst_maths  # moved
