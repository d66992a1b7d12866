"""Whether a claim is a result."""
