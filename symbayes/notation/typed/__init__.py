"""Answers as people type them. Other spellings become the notation's tokens, for its grammar."""

from symbayes.notation.typed.answers import MAX_LENGTH, Link, read_answer, read_plain, spelt
from symbayes.notation.typed.context import Context, Shape

__all__ = ["MAX_LENGTH", "Context", "Link", "Shape", "read_answer", "read_plain", "spelt"]
