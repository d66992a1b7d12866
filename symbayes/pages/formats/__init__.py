"""A page in each output format."""
