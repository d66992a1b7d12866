"""Tactics for an optimum, a root, a limit, a quantile and a highest-density interval."""
