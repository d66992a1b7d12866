"""The verdict on a typed answer."""
