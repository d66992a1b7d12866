"""The garbage collector's rate. The library leaves it alone in a user's process."""

import gc


def collect_less() -> None:
    """For a process of our own: at Python's default rate, collecting takes a fifth of its time."""
    gc.set_threshold(500_000)
