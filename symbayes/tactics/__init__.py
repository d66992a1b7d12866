"""The planner, and the ways of arguing among which it chooses."""
