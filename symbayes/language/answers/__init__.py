"""Answers as people type them. Other spellings become the notation's tokens, for its grammar."""
