"""What each name in a model or a question stands for."""
