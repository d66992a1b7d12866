"""Work that never looks at the clock, for a worker process to be given. It imports no SymPy."""

import os
import time
from pathlib import Path

from symbayes.kernel.errors import Unsupported
from symbayes.runtime import limits, output
from symbayes.runtime.timing import time_limit
from symbayes.runtime.watchdog import piece


def spin():
    while True:
        try:
            sum(range(1000))
        except Exception:
            continue


def hold_the_interpreter():
    sum(range(10**15))


def hoard():
    kept = b"x" * 200_000_000
    time.sleep(60)
    return kept


def crash():
    os._exit(1)


def each(*works):
    """What came of each piece of work."""
    found = []
    for key, work in enumerate(works):
        try:
            with piece(key), time_limit():
                found.append(work())
        except Unsupported as error:
            found.append(error.cause)
    return found


def cells():
    return limits.current().cells


def save_slowly(folder):
    """One file is drafted, and the next is never ready."""

    class Slow(dict):
        def items(self):
            yield Path(folder, "first.txt"), b"new"
            with time_limit():
                spin()

    output.save(Slow(), ())
