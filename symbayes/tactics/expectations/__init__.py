"""Tactics for an expectation, and for the summaries that are defined by others."""
