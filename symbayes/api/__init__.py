"""The public Python interface: read, derive, check, return."""
