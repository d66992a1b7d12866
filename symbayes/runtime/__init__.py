"""Limits on time and memory, the process that holds work to them, and safe output."""
