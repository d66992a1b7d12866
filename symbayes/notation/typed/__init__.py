"""Answers as people type them. Other spellings become the notation's tokens, for its grammar."""

from symbayes.notation.typed.context import Context, Shape

__all__ = ["Context", "Shape"]
