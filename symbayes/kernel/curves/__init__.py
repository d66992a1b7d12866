"""Where a function of one symbol is positive, rises and falls, as a witness shows it."""
