"""What a page shows of a derivation, and the words round it."""
