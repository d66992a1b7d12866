"""Answers as people type them. Other spellings become the notation's tokens, for its grammar."""

from symbayes.language.answers.context import AnswerContext as Context  # moved
from symbayes.language.answers.context import Shape as Shape  # moved

__all__ = ["Context", "Shape"]
