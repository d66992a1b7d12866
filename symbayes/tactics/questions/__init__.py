"""Tactics for a whole question, and the tests that it has an answer."""
