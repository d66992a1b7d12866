"""What an evaluation runs under: flint's precision, a bound on the work, and a progress hook."""

from __future__ import annotations

import gc
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from flint import ctx

from symbayes.kernel.errors import Unsupported
from symbayes.runtime import limits
from symbayes.runtime.watch import bounded

INTEGRAL_SLACK = 20  # an integral aims at this many bits fewer than the working precision
_REPORT_EVERY = 0.1
_LOOK_EVERY = 0.002  # reading the processor's clock is a system call


class Unsettled(Unsupported):
    """A method could not vouch for a sum, a root or an integral."""


class Divergent(Unsettled):
    """A sum or an integral is proved not to converge."""


@dataclass
class _Clock:
    start: float
    seconds: float
    reported: float = 0.0
    next_look: float = 0.0


@dataclass
class Count:
    most: int
    taken: int = 0


_lock = threading.RLock()
_clock: ContextVar[_Clock | None] = ContextVar("clock", default=None)
_count: ContextVar[Count | None] = ContextVar("count", default=None)
_listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Hold flint's precision, which all threads share, at `bits`."""
    with _lock:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = before


@contextmanager
def time_limit(seconds: float | None = None) -> Iterator[None]:
    """Bound the processor time of the sums, roots and integrals inside. The outermost one holds."""
    if _clock.get() is not None:
        yield
        return
    token = _clock.set(_Clock(time.thread_time(), seconds or limits.current().seconds))
    if seconds:
        gc.callbacks.append(_without_pauses)
    try:
        with bounded():
            yield
    finally:
        if seconds:
            gc.callbacks.remove(_without_pauses)
        _clock.reset(token)


def _without_pauses(phase: str, info: Mapping[str, int]) -> None:
    """A full collection of a large process may outlast a short limit: it is not counted."""
    if info["generation"] == 2 and (clock := _clock.get()) is not None:
        clock.start += time.thread_time() * (-1 if phase == "start" else 1)


@contextmanager
def step_limit(most: int) -> Iterator[Count]:
    """Bound the engine's steps inside, which are the same on any machine.

    Algebra is not counted, since how much of it is done depends on what has been remembered.
    """
    count = Count(most)
    token = _count.set(count)
    try:
        yield count
    finally:
        _count.reset(token)


def is_timed() -> bool:
    """Whether a time limit is already running."""
    return _clock.get() is not None


@contextmanager
def progress(callback: Callable[[str, float], None]) -> Iterator[None]:
    """Call `callback(activity, seconds so far)` up to ten times a second during slow work."""
    token = _listener.set(callback)
    try:
        yield
    finally:
        _listener.reset(token)


def tick(activity: str) -> None:
    """Every long loop calls this: it reports progress, and stops the work when time is up."""
    if activity == "deriving" and (count := _count.get()) is not None:
        count.taken += 1
        if count.taken > count.most:
            raise Unsupported(f"it takes more than {count.most:,} steps, the limit")
    if (clock := _clock.get()) is None or (now := time.monotonic()) < clock.next_look:
        return
    spent = time.thread_time() - clock.start
    if spent > clock.seconds:
        raise limits.out_of_time(clock.seconds, activity)  # and so will the next tick
    clock.next_look = now + _LOOK_EVERY
    if spent >= clock.reported + _REPORT_EVERY and (listener := _listener.get()) is not None:
        clock.reported = spent
        listener(activity, spent)
