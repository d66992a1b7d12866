"""Work that grading can do without."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from symbayes.kernel.errors import OutOfTime


class attempt(suppress):
    """As `suppress`, but running out of time is never taken for a mere failure."""

    def __exit__(self, kind: Any, error: Any, trace: Any) -> bool:
        return not isinstance(error, OutOfTime) and bool(super().__exit__(kind, error, trace))
