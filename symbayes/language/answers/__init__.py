"""Answers as people type them. Other spellings become the notation's tokens, for its grammar."""

from symbayes.language.answers.context import Context, Shape

__all__ = ["Context", "Shape"]
