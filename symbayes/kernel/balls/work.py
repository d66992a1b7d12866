"""What an evaluation runs under: flint's precision."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

from symbayes.kernel.clock import tick as tick  # moved
from symbayes.kernel.errors import Unsupported
from symbayes.runtime.timing import progress as progress  # moved
from symbayes.runtime.timing import step_limit as step_limit  # moved
from symbayes.runtime.timing import time_limit as time_limit  # moved

INTEGRAL_SLACK = 20  # an integral aims at this many bits fewer than the working precision
_lock = threading.RLock()


class Unsettled(Unsupported):
    """A method could not vouch for a sum, a root or an integral."""


class Divergent(Unsettled):
    """A sum or an integral is proved not to converge."""


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Hold flint's precision, which all threads share, at `bits`."""
    with _lock:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = before
