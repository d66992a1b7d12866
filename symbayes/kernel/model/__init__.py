"""A model as a graph of draws: their parents, domains, densities and plates."""
