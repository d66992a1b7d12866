"""The form in which a person would write a value."""
