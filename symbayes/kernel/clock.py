"""How long work is stopped. The limits are set from outside, and can only cause a refusal."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

from symbayes.kernel.errors import Unsupported

DEFAULT_CELLS = 5_000_000

listeners: ContextVar[tuple[Callable[[str], None], ...]] = ContextVar("listeners", default=())
most_cells: ContextVar[float] = ContextVar("most_cells", default=DEFAULT_CELLS)  # in one table


def tick(activity: str) -> None:
    """Every long loop calls this. A listener stops the work by raising `Unsupported`."""
    for listener in listeners.get():
        listener(activity)


def past(name: str, cause: str, mend: str = "") -> Unsupported:
    """The refusal for passing the limit called `name`."""
    how = f"To raise the limit, give --limit {name}=N, or use symbayes.limits({name}=N)."
    return Unsupported(cause, f"{mend} {how}".strip())
