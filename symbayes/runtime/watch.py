from symbayes.runtime.timing import time_limit as bounded  # moved
from symbayes.runtime.watchdog import piece  # moved

__all__ = ["bounded", "piece"]
