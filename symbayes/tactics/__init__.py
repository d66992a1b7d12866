"""Ways of arguing, and the planner that chooses among them. Start with `tactic` and `table`."""
