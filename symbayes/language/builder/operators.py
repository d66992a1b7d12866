"""What Python's operators do to symbayes's own variables and events.

Python cannot be told what `a and b` means, and would silently keep only `b`. So these objects have
no truth value, and `==` makes an event. SymPy's own code relies on both, and sees plain objects.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable
from numbers import Number
from typing import Any

import sympy

from symbayes.kernel.errors import InputError

_LIBRARIES = ("sympy", "mpmath", "symbayes")


def _is_users() -> bool:
    """Whether the operator that calls this was written in the user's program."""
    module = sys._getframe(2).f_globals.get("__name__") or ""
    return module.partition(".")[0] not in _LIBRARIES


def _event(head: str, *operands: object) -> Any:
    from symbayes.language.builder import forms

    read = forms.as_value if head in ("eq", "ne") else forms.as_event
    return forms.event_form(head, *map(read, operands))


class Logic:
    """`&`, `|` and `~` make events, and `and`, `or`, `not` and `if` are refused."""

    __slots__ = ()

    def __bool__(self) -> bool:
        if _is_users():
            raise InputError(
                f"Python's and, or, not, if and in need True or False, and {self} is neither",
                "Write a & b, either(a, b), ~a, if_else(event, x, y) or among(x, values). "
                "To ask whether two symbols are the same, write `is`.",
            )
        return True

    def __and__(self, other: object) -> Any:
        return _event("and", self, other) if _is_users() else sympy.And(self, other)

    def __rand__(self, other: object) -> Any:
        return _event("and", other, self) if _is_users() else sympy.And(other, self)

    def __or__(self, other: object) -> Any:
        return _event("or", self, other) if _is_users() else sympy.Or(self, other)

    def __ror__(self, other: object) -> Any:
        return _event("or", other, self) if _is_users() else sympy.Or(other, self)

    def __invert__(self) -> Any:
        return _event("not", self) if _is_users() else sympy.Not(self)


class Equating(Logic):
    """As well, `==` and `!=` make events, unless the two sides are the same."""

    __slots__ = ()
    __hash__ = sympy.Basic.__hash__

    def __eq__(self, other: object) -> Any:
        if self._is_same(other):
            return True
        return _is_users() and _is_value(other) and _event("eq", self, other)

    def __ne__(self, other: object) -> Any:
        if self._is_same(other):
            return False
        return _event("ne", self, other) if _is_users() and _is_value(other) else True

    def _is_same(self: Any, other: Any) -> bool:
        return self is other or (
            type(self) is type(other) and self._hashable_content() == other._hashable_content()
        )


def _is_value(other: object) -> bool:
    return isinstance(other, sympy.Basic | sympy.MatrixBase | Number | Iterable) or hasattr(
        other, "tolist"
    )
