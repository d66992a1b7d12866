"""Marking a class: a file of responses in, and marks, verdicts and feedback out."""
