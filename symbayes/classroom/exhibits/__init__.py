"""Tables and figures. Every number in them comes from a derived and checked result."""
