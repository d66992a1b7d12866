"""Variable elimination: the search for an order of moves."""
