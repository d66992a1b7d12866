"""An attribute that is worked out on first use."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class remembered(Generic[T]):
    """`functools.cached_property` without its lock, which in Python 3.11 costs the most."""

    def __init__(self, function: Callable[[Any], T], name: str = "") -> None:
        self.function, self.name = function, name or function.__name__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self.name] = self.function(instance)
        return value
