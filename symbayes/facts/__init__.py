"""The search for what follows from stated facts."""
