"""The rules that read an optimum, a root, a limit or a quantile off a function."""
