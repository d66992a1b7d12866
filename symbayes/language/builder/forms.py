"""SymPy nodes for the parts of the notation that SymPy lacks, and Python values as such nodes."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from math import inf
from numbers import Integral, Number, Rational, Real
from typing import Any, TypeAlias

import sympy
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean

from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import QUESTIONS
from symbayes.language.builder import floats
from symbayes.language.resolution.vocabulary import MAX_DIGITS

Expr: TypeAlias = Any  # a SymPy object

_SIGNS = {
    **{head: head.capitalize() for head in ("eq", "ne", "and", "or", "not")},
    "in": "Contains",
    "range": "integers",
}
_LATEX_SIGNS = {"eq": " = ", "ne": r" \neq ", "and": ", "}
_LIBRARIES = ("sympy", "mpmath", "symbayes")


def _is_users() -> bool:
    """Whether the operator that calls this was written in the user's program."""
    module = sys._getframe(2).f_globals.get("__name__") or ""
    return module.partition(".")[0] not in _LIBRARIES


def _event(head: str, *operands: object) -> Any:
    read = as_value if head in ("eq", "ne") else as_event
    return event_form(head, *map(read, operands))


class Logic:
    """`&`, `|` and `~` make events, and `and`, `or`, `not` and `if` are refused.

    Python cannot be told what `a and b` means, and would silently keep only `b`. SymPy's own code
    relies on a truth value and a plain `==`, and only the caller tells the two uses apart.
    """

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


class Construct(sympy.Basic):  # type: ignore[misc]
    """A head from `symbayes.kernel.terms` and its arguments, which SymPy never evaluates.

    The further heads are label(text), numeral(text), over(op, body, x, set, ...), same(x), and
    either(a, ...), which is an `or` that was not written with a bar.
    """

    @property
    def head(self) -> str:
        return str(self.args[0].name)

    @property
    def operands(self) -> tuple[Expr, ...]:
        return tuple(self.args[1:])

    def _sympystr(self, printer: Any) -> str:
        if self.head in ("label", "numeral"):
            return str(self.operands[0].name)
        shown = [printer._print(operand) for operand in self.operands]
        if self.head == "list":
            return f"[{', '.join(shown)}]"
        if QUESTIONS.get(self.head, ("",))[-1] == "given":
            given = shown.pop()
            shown += [] if given == "true()" else [f"given={given}"]
        return f"{_SIGNS.get(self.head, self.head)}({', '.join(shown)})"

    def _latex(self, printer: Any) -> str:
        if self.head in ("label", "numeral"):
            return str(printer._print(sympy.Symbol(self.operands[0].name)))
        shown, given = [printer._print(operand) for operand in self.operands], ""
        if QUESTIONS.get(self.head, ("",))[-1] == "given":
            given = shown.pop()
            given = "" if self.operands[-1] == Event(Str("true")) else rf" \mid {given}"
        if self.head in _LATEX_SIGNS:
            return _LATEX_SIGNS[self.head].join(shown)
        return rf"\operatorname{{{self.head}}}\left({', '.join(shown)}{given}\right)"


class FormExpr(Equating, Construct, sympy.Expr):  # type: ignore[misc]
    """A node that takes part in arithmetic and relations."""

    is_commutative = True


class Event(Logic, Construct, Boolean):  # type: ignore[misc]
    """A node that takes part in And, Or, Not and Piecewise."""

    @property
    def binary_symbols(self) -> set[Expr]:
        return set()


def form(head: str, *operands: Expr) -> FormExpr:
    return FormExpr(Str(head), *operands)


def event_form(head: str, *operands: Expr) -> Event:
    return Event(Str(head), *operands)


def head_of(value: Expr) -> str:
    """The head of a node, and nothing for any other expression."""
    return value.head if isinstance(value, Construct) else ""


def as_value(value: object) -> Expr:
    """A Python or SymPy value as a SymPy object. A string is a label, and is never parsed."""
    if isinstance(value, sympy.MatrixBase):
        return as_value(list(value) if 1 in value.shape else value.tolist())
    if isinstance(value, sympy.Basic):
        return value
    if hasattr(value, "_mpf_"):  # an mpmath number
        return sympy.Float(value)
    if isinstance(value, str):
        return form("label", Str(str(value)))
    if value is None:
        return form("blank")
    if isinstance(value, Integral):
        return sympy.Integer(int(value))
    if isinstance(value, Rational):
        return sympy.Rational(value.numerator, value.denominator)
    if isinstance(value, Decimal):
        return form("numeral", Str(str(value)))
    if isinstance(value, Real):
        return _of_float(value)
    if isinstance(value, Mapping):
        return form("table", *(form("pair", as_value(k), as_value(p)) for k, p in value.items()))
    if isinstance(value, Set):
        return as_set(value)
    if hasattr(value, "tolist"):  # arrays and series
        return as_value(_items(value))
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        items = list(value)
        if scale := floats.grid_scale(items):
            return form("list", *(_of_float(item, scale) for item in items))
        return form("list", *map(as_value, items))
    raise InputError(
        f"a {type(value).__name__} cannot be part of a model",
        "Use numbers, SymPy expressions, strings as labels, and lists, sets or dicts of these.",
    )


def _of_float(value: object, scale: float = 0) -> Expr:
    number = floats.meant(value, scale)
    return as_value(number) if isinstance(number, Fraction) else form("numeral", Str(number))


def _items(array: Any) -> Any:
    """Narrow floats keep their type: as Python's own, their rounding would look like digits."""
    is_narrow = str(getattr(array, "dtype", "")) in ("float16", "float32") and array.ndim
    return list(getattr(array, "array", array)) if is_narrow else array.tolist()


def as_set(value: object) -> Expr:
    """A value where a set is wanted. A pair `(a, b)` is an open interval; a list is its members."""
    if isinstance(value, range) and value.step == 1:
        return form("range", sympy.Integer(value.start), sympy.Integer(value.stop - 1))
    if isinstance(value, Set):
        members = sorted(map(as_value, value), key=sympy.default_sort_key)
        return form("set", *(member for member, _ in tally(members)))
    if isinstance(value, tuple | sympy.Tuple) and len(value) == 2:
        if not any(isinstance(end, str) for end in value):
            return form("()", *map(as_value, value))
        return form("set", *map(as_value, value))
    found = as_value(value)
    if head_of(found) != "list":
        return found
    if isinstance(value, list) and len(value) == 2 and any(map(_is_number, found.operands)):
        raise _ambiguous_pair(found)
    return form("set", *found.operands)


def refuse_pair(value: object) -> None:
    """Where Python would take a tuple for its members, `(1, 2)` has two readings."""
    if isinstance(value, tuple) and len(value) == 2 and head_of(as_set(value)) == "()":
        if not {inf, -inf, sympy.oo, -sympy.oo}.intersection(value):
            raise _ambiguous_pair(value)


def _ambiguous_pair(pair: object) -> InputError:
    return InputError(
        f"{pair} could be an interval or two values",
        "Write Interval(a, b) or integers(a, b) for the interval, or {a, b} for the two values.",
    )


def as_distinct(value: object) -> Expr:
    """A set whose members are counted, so that to drop a repeat would change the result."""
    found = as_set(value)
    if head_of(found) == "set" and not isinstance(value, Set):
        for member, count in tally(found.operands):
            if count > 1:
                raise InputError(
                    f"{member} is listed {count} times, where a set is needed",
                    "List it once. To weigh values, write Uniform([…]) of a list, or a dict.",
                )
    return found


def tally(members: Iterable[Expr]) -> list[tuple[Expr, int]]:
    """Each different member, with how often it is listed. 1 and 1.0 are the same."""
    alike: dict[object, list[Expr]] = {}
    for member in members:
        number = number_in(member)
        alike.setdefault(member if number is None else number, []).append(member)
    return [(same[0], len(same)) for same in alike.values()]


def number_in(value: Expr) -> Fraction | None:
    """The value of a finite numeral, a float or a rational number."""
    if value.is_Float:
        value = of_sympy_float(value)
    if value.is_Rational:
        return Fraction(value.p, value.q)
    if head_of(value) == "numeral" and (number := Decimal(value.operands[0].name)).is_finite():
        return Fraction(number) if abs(number.adjusted()) <= MAX_DIGITS else None
    return None


def of_sympy_float(value: Expr) -> Expr:
    """SymPy's Float, as Python's if it holds one, and otherwise as the decimal that it prints."""
    if value._prec == floats.DOUBLE and sympy.Float(float(value)) == value:
        return _of_float(float(value))
    return form("numeral", Str(sympy.sstr(value, full_prec=False)))


def _is_number(value: Expr) -> bool:
    return bool(value.head == "numeral" if isinstance(value, Construct) else value.is_number)


def refuse_truth(value: object, what: str) -> None:
    """True or False is all that is left of a comparison that Python or SymPy has decided."""
    if value is sympy.true or value is sympy.false:
        raise InputError(
            f"SymPy has already reduced {what} to {value}, from its symbols' assumptions or form",
            "Write equal(a, b) or {a: b} for Eq(a, b), or pass evaluate=False to the relation.",
        )
    if type(value).__name__ in ("bool", "bool_"):  # NumPy's too
        raise InputError(
            f"{what} is Python's {value}, which is what == and != give for SymPy's expressions",
            "Write Eq(k, 140) or {k: 140} for k == 140, and Ne(k, 140) for k != 140.",
        )


def as_event(value: object) -> Expr:
    """An event; a list of events, all of which hold; or a dict of variables and their values."""
    refuse_truth(value, "an event")
    if isinstance(value, Real | sympy.Number):
        raise InputError(
            f"the number {value} stands where an event is needed",
            "Put each relation in brackets, as in (x > 1) & (y == 2), and a condition in given=.",
        )
    if isinstance(value, str):
        raise InputError(
            f"the string {value!r} is a label, not an event",
            "Build the event from symbols, as in Eq(k, 140), or write the whole question as text.",
        )
    if isinstance(value, Mapping):
        parts = [event_form("eq", as_value(k), as_value(v)) for k, v in value.items()]
    elif isinstance(value, Set):
        parts = sorted(map(as_event, value), key=sympy.default_sort_key)
    elif isinstance(value, list | tuple):
        parts = list(map(as_event, value))
    else:
        return event_form("true") if value is None else as_value(value)
    return parts[0] if len(parts) == 1 else event_form("and" if parts else "true", *parts)


def as_ranges(limits: object) -> list[tuple[Expr, Expr]]:
    """`(i, 1, n)` as in SymPy's Sum, `(i, set)`, `{i: set}`, or a list of these."""
    if limits is None:
        return []
    if isinstance(limits, Mapping):
        return as_ranges(list(limits.items()))
    if isinstance(limits, list | tuple | sympy.Tuple):
        if all(isinstance(item, list | tuple | sympy.Tuple | Mapping) for item in limits):
            return [found for item in limits for found in as_ranges(item)]
        index, *rest = limits
        if isinstance(index, sympy.Symbol | sympy.Idx) and len(rest) in (1, 2):
            refuse_pair(rest[0])
            return [
                (index, form("range", *map(as_value, rest)) if rest[1:] else as_distinct(rest[0]))
            ]
    raise InputError(
        f"{limits!r} is not an index with its range", "Write (i, 1, n), or (i, set), or a list."
    )
