"""Limits on time and on steps, and reports of progress. Each listens to the kernel's `tick`."""

from __future__ import annotations

import gc
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from symbayes.kernel.clock import listeners
from symbayes.kernel.errors import Unsupported
from symbayes.runtime import limits
from symbayes.runtime.watchdog import watched

_REPORT_EVERY = 0.1  # seconds
_LOOK_EVERY = 0.002  # seconds: reading the processor's clock is a system call


@contextmanager
def _listening(listener: Callable[[str], None]) -> Iterator[None]:
    token = listeners.set((*listeners.get(), listener))
    try:
        yield
    finally:
        listeners.reset(token)


@dataclass(eq=False)
class _Timer:
    seconds: float
    start: float
    next_look: float = 0.0

    def __call__(self, activity: str) -> None:
        if (now := time.monotonic()) < self.next_look:
            return
        if time.thread_time() - self.start > self.seconds:
            raise limits.out_of_time(self.seconds, activity)  # and so will the next tick
        self.next_look = now + _LOOK_EVERY

    def skip_collection(self, phase: str, info: Mapping[str, int]) -> None:
        """A full collection of a large process may outlast a short limit: it is not counted."""
        if info["generation"] == 2 and self in listeners.get():
            self.start += time.thread_time() * (-1 if phase == "start" else 1)


@contextmanager
def time_limit(seconds: float | None = None) -> Iterator[None]:
    """Bound the processor time of the work inside, which then raises `OutOfTime`.

    With no `seconds` it is the user's limit, unless a limit is running already. In a worker
    process, the watchdog also stops work that never calls `tick`.
    """
    if seconds is None and any(isinstance(each, _Timer) for each in listeners.get()):
        yield
        return
    timer = _Timer(seconds or limits.current().seconds, time.thread_time())
    gc.callbacks.append(timer.skip_collection)
    try:
        with _listening(timer), watched():
            yield
    finally:
        gc.callbacks.remove(timer.skip_collection)


@dataclass
class StepCount:
    most: int
    taken: int = 0

    def __call__(self, activity: str) -> None:
        if activity == "deriving":
            self.taken += 1
            if self.taken > self.most:
                raise Unsupported(f"it takes more than {self.most:,} steps, the limit")


@contextmanager
def step_limit(most: int) -> Iterator[StepCount]:
    """Bound the engine's steps inside, which are the same on any machine.

    Algebra is not counted, since how much of it is done depends on what has been remembered.
    """
    with _listening(count := StepCount(most)):
        yield count


@contextmanager
def progress(callback: Callable[[str, float], None]) -> Iterator[None]:
    """Call `callback(activity, seconds so far)` up to ten times a second during slow work."""
    start = reported = time.monotonic()

    def listen(activity: str) -> None:
        nonlocal reported
        if (now := time.monotonic()) >= reported + _REPORT_EVERY:
            reported = now
            callback(activity, now - start)

    with _listening(listen):
        yield
