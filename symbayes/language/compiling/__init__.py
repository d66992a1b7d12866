"""From the lines of a model to its graph of draws."""
