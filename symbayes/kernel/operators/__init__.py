"""One record for each operator: the functions of numbers, and all that gives terms structure."""
