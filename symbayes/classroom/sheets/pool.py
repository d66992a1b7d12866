"""An executor of worker processes."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar

from symbayes.runtime.worker import Worker

T = TypeVar("T")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers(ThreadPoolExecutor):
    """Each thread hands its calls to a process of its own. Shutting down ends the processes."""

    def __init__(self, count: int) -> None:
        self._own = threading.local()
        self._workers = [Worker() for _ in range(count)]
        free = list(self._workers)
        super().__init__(count, initializer=lambda: setattr(self._own, "worker", free.pop()))

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        """The call is made under the limits that hold now."""
        return super().submit(
            copy_context().run, lambda: self._own.worker.call(fn, *args, **kwargs)
        )

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With `cancel_futures`, the calls that are running are stopped too."""
        if cancel_futures:
            super().shutdown(wait=False, cancel_futures=True)
            for worker in self._workers:
                worker.cancel()
        super().shutdown()
        for worker in self._workers:
            worker.close()
