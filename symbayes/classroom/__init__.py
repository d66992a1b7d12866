"""Sheets, figures and quizzes for a class, and the marking of its responses."""
