"""Ball arithmetic: the value of a closed expression with a bound on its error, and so its sign."""
