"""Questions, as SymPy expressions: they combine by arithmetic and stand in relations.

An event is a SymPy relation or Boolean, a bare symbol, a dict of variables and their values, or a
list of events that all hold. A bare variable in `given` stands for its value.
"""

from __future__ import annotations

from collections.abc import Mapping

import sympy
from sympy.logic.boolalg import Boolean

from symbayes.kernel.errors import InputError
from symbayes.language.builder.forms import (
    Expr,
    as_event,
    as_value,
    event_form,
    form,
    head_of,
    refuse_truth,
)


def _subject(head: str, subject: Expr, given: object) -> Expr:
    """What a question is about. A bar in it is Python's "or", and the textbook's "given"."""
    if given is None and (isinstance(subject, sympy.Or) or head_of(subject) == "or"):
        raise InputError(
            f'the | in {head}(a | b) could mean "given" or "or"',
            f"Write {head}(a, given=b), or {head}(either(a, b)).",
        )
    if not subject.free_symbols:
        raise no_variable(head, subject)
    return subject


def no_variable(head: str, subject: object) -> InputError:
    return InputError(
        f"{head} is asked of {subject}, in which there is no random variable",
        "Python's == or a symbol's assumptions may have decided a condition in it. Write "
        'Eq(x, 1) for x == 1, or make the variables with variables("x y").',
    )


def _event(head: str, events: tuple[object, ...], given: object) -> Expr:
    if len(events) > 1 and given is None:
        raise InputError(
            f'the comma in {head}(a, b) could mean "given" or "and"',
            f"Write {head}(a, given=b), or {head}(a & b).",
        )
    return _subject(head, as_event(events), given)


def _quantity(head: str, quantity: object, given: object) -> Expr:
    refuse_truth(quantity, f"the argument of {head}")
    read = as_event if isinstance(quantity, Mapping) else as_value
    return _subject(head, read(quantity), given)


def _summary(head: str, quantity: object, given: object, *level: object) -> Expr:
    return form(head, _quantity(head, quantity, given), *map(as_value, level), as_event(given))


def P(event: object, *more: object, given: object = None) -> Expr:
    """The probability of an event: `P(a & b, given=c)`, or `P(either(a, b))`."""
    return form("P", _event("P", (event, *more), given), as_event(given))


def Density(event: object, *more: object, given: object = None) -> Expr:
    """The joint density or mass at some values: `Density({x: 1, y: 2})`."""
    return form("Density", _event("Density", (event, *more), given), as_event(given))


def _compare(head: str, event: object, against: object, given: object) -> Expr:
    first = _event(head, (event,), given)
    second = event_form("not", first) if against is None else _event(head, (against,), given)
    return form(head, first, second, as_event(given))


def Odds(event: object, against: object = None, *, given: object = None) -> Expr:
    """The odds on an event, against another or else against its negation."""
    return _compare("Odds", event, against, given)


def BayesFactor(event: object, against: object = None, *, given: object = None) -> Expr:
    """How much better one hypothesis predicts the data `given` than the other does."""
    return _compare("BayesFactor", event, against, given)


def E(quantity: object, given: object = None) -> Expr:
    """The expectation."""
    return _summary("E", quantity, given)


def Var(quantity: object, given: object = None) -> Expr:
    """The variance."""
    return _summary("Var", quantity, given)


def SD(quantity: object, given: object = None) -> Expr:
    """The standard deviation."""
    return _summary("SD", quantity, given)


def Mode(quantity: object, given: object = None) -> Expr:
    """The marginal mode."""
    return _summary("Mode", quantity, given)


def Median(quantity: object, given: object = None) -> Expr:
    """The quantile at 1/2."""
    return _summary("Median", quantity, given)


def Cov(first: object, second: object, given: object = None) -> Expr:
    """The covariance."""
    pair = (_quantity("Cov", quantity, given) for quantity in (first, second))
    return form("Cov", *pair, as_event(given))


def Quantile(quantity: object, level: object, given: object = None) -> Expr:
    """The least x with P(quantity <= x) >= level."""
    return _summary("Quantile", quantity, given, level)


def CredibleInterval(quantity: object, level: object, given: object = None) -> Expr:
    """The central interval: the notation's `Interval`, a name that SymPy has taken."""
    return _summary("Interval", quantity, given, level)


def HDI(quantity: object, level: object, given: object = None) -> Expr:
    """The highest-density interval."""
    return _summary("HDI", quantity, given, level)


def Dist(quantity: object, *more: object, given: object = None) -> Expr:
    """The distribution of one quantity, or the joint distribution of several."""
    quantities = [_quantity("Dist", each, given) for each in (quantity, *more)]
    if given is None and any(map(_is_condition, quantities[1:])):
        raise InputError(
            'the comma in Dist(x, event) could mean "given" or "jointly with"',
            "Write Dist(x, given=event), or Dist(x, indicator(event)).",
        )
    return form("Dist", form("list", *quantities), as_event(given))


def _is_condition(value: Expr) -> bool:
    return isinstance(value, Boolean) and not isinstance(value, sympy.Symbol)


def Maximum(question: object, symbol: object) -> Expr:
    """The largest value over the symbol's range."""
    return form("Maximum", as_value(question), as_value(symbol))


def Argmax(question: object, symbol: object) -> Expr:
    """Where in the symbol's range the value is largest."""
    return form("Argmax", as_value(question), as_value(symbol))


def Minimum(question: object, symbol: object) -> Expr:
    """The smallest value over the symbol's range."""
    return form("Minimum", as_value(question), as_value(symbol))


def Argmin(question: object, symbol: object) -> Expr:
    """Where in the symbol's range the value is smallest."""
    return form("Argmin", as_value(question), as_value(symbol))


def Solve(relation: object, symbol: object) -> Expr:
    """The root in the symbol's range."""
    return form("Solve", as_event(relation), as_value(symbol))


def Least(relation: object, symbol: object) -> Expr:
    """The least integer in the symbol's range for which the relation holds."""
    return form("Least", as_event(relation), as_value(symbol))


def Greatest(relation: object, symbol: object) -> Expr:
    """The greatest integer in the symbol's range for which the relation holds."""
    return form("Greatest", as_event(relation), as_value(symbol))


def Limit(question: object, symbol: object, value: object) -> Expr:
    """The limit as the symbol tends to a value."""
    return form("Limit", as_value(question), as_value(symbol), as_value(value))
