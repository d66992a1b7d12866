"""What a question asks, and what it takes for granted."""
