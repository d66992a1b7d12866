"""Events, sets and functions that SymPy has no unevaluated form for."""

from __future__ import annotations

from collections.abc import Iterable

from sympy.core.symbol import Str

from symbayes.kernel.errors import InputError
from symbayes.language.builder.forms import (
    Expr,
    as_distinct,
    as_event,
    as_ranges,
    as_set,
    as_value,
    event_form,
    form,
    refuse_pair,
)


def label(text: str) -> Expr:
    """A label, for where SymPy takes no strings: `Eq(age, label("<5"))`."""
    return as_value(text)


def equal(left: object, right: object) -> Expr:
    """`left = right`, never evaluated. Either may be a string, or a list with None for a gap."""
    return event_form("eq", as_value(left), as_value(right))


def among(value: object, members: object) -> Expr:
    """`value in members`, never evaluated."""
    refuse_pair(members)
    return event_form("in", as_value(value), as_set(members))


def either(event: object, *others: object) -> Expr:
    """The event that at least one of these holds: `P(either(rain, snow))`."""
    if not others and isinstance(event, Iterable):
        raise InputError(
            "either has been given one collection, which stands for all of its events together",
            "Write either(a, b), or either(*events).",
        )
    events = [as_event(one) for one in (event, *others)]
    return event_form("either" if others else "same", *events)


def each(variable: object) -> Expr:
    """A condition that stands for each value of a 0/1 variable: `E(X, given=each(Y))`."""
    return event_form("each", as_value(variable))


def holds(event: object) -> Expr:
    """An event that `&`, `|`, `~` and Piecewise accept: `holds(x[1]) & ~holds(x[2])`."""
    return event_form("same", as_event(event))


def indicator(event: object) -> Expr:
    """An event as a number: 1 where it holds and 0 elsewhere."""
    return form("same", as_event(event))


def if_else(event: object, then: object, otherwise: object) -> Expr:
    """`then if event else otherwise`. Unlike Piecewise, it takes strings and is never rewritten."""
    return form("if", as_event(event), as_value(then), as_value(otherwise))


def integers(first: object, last: object) -> Expr:
    """`{first..last}`, with both ends. `last` may be `oo`."""
    return form("range", as_value(first), as_value(last))


def without(members: object, *removed: object) -> Expr:
    """`members - {removed}`. Python's own `-` on sets would drop a symbol in `removed` unseen."""
    return form("setminus", as_distinct(members), form("set", *map(as_value, removed)))


def _reduce(op: str, body: object, limits: tuple[object, ...]) -> Expr:
    if not limits:
        return form(op, as_value(body))
    return form("over", Str(op), as_value(body), *_flat(limits))


def _flat(limits: tuple[object, ...]) -> list[Expr]:
    return [part for pair in as_ranges(limits) for part in pair]


def total(values: object, *limits: object) -> Expr:
    """`total(x)` of a list or an indexed variable, or `total(x[i]**2, (i, 1, n))`."""
    return _reduce("sum", values, limits)


def product(values: object, *limits: object) -> Expr:
    """The product, with arguments as for `total`."""
    return _reduce("prod", values, limits)


def largest(values: object, *limits: object) -> Expr:
    """The largest, with arguments as for `total`."""
    return _reduce("max", values, limits)


def smallest(values: object, *limits: object) -> Expr:
    """The smallest, with arguments as for `total`."""
    return _reduce("min", values, limits)


def mean(values: object) -> Expr:
    """The average of a list or an indexed variable."""
    return form("mean", as_value(values))


def length(values: object) -> Expr:
    """The length of a list or an indexed variable."""
    return form("len", as_value(values))


def all_of(event: object, limit: object, *limits: object) -> Expr:
    """`all_of(x[i] > 0, (i, 1, n))`"""
    return event_form("over", Str("all"), as_event(event), *_flat((limit, *limits)))


def any_of(event: object, limit: object, *limits: object) -> Expr:
    """`any_of(x[i] > 0, (i, 1, n))`"""
    return event_form("over", Str("any"), as_event(event), *_flat((limit, *limits)))


def Phi(x: object) -> Expr:
    """The standard normal distribution function."""
    return form("Phi", as_value(x))


def BetaRegularized(x: object, a: object, b: object) -> Expr:
    """The distribution function of Beta(a, b) at x."""
    return form("BetaRegularized", as_value(x), as_value(a), as_value(b))


def GammaRegularized(a: object, x: object) -> Expr:
    """The upper tail of Gamma(a, 1) at x."""
    return form("GammaRegularized", as_value(a), as_value(x))
