"""A checked derivation as a page."""
