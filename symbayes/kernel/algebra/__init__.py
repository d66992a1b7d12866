"""Exact algebra under assumptions: values, signs, equality, case analysis and limits."""
