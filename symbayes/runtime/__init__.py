"""Limits on time and memory, the process that holds work to them, and safe output."""

from symbayes.kernel import errors as errors  # moved
