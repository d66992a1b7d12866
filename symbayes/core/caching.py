"""Values that are worked out on first use, and kept on the object that they belong to."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, TypeVar

S = TypeVar("S")
T = TypeVar("T")


class remembered(Generic[T]):
    """`functools.cached_property` without its lock, which in Python 3.11 costs the most."""

    def __init__(self, function: Callable[[Any], T]) -> None:
        self.function, self.name, self.__doc__ = function, function.__name__, function.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self.name] = self.function(instance)
        return value


def kept_on_term(function: Callable[[S], T]) -> Callable[[S], T]:
    """For a function of one term alone: its value is kept on the term, and goes when that does."""
    key = f"{function.__module__}.{function.__name__}"

    @wraps(function)
    def kept(term: S) -> T:
        own = term.__dict__
        if key not in own:
            own[key] = function(term)
        return own[key]  # type: ignore[no-any-return]

    return kept
