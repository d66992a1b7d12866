"""The reader of the model notation."""
