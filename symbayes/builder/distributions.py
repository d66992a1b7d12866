"""Distributions. Their parameters are checked with the model, exactly as the notation's are."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import sympy
from sympy.logic.boolalg import Boolean

from symbayes.builder.forms import Expr, as_event, as_set, as_value, form
from symbayes.model.families import FAMILIES, Family


def _distribution(name: str, *parameters: object, **named: object) -> Expr:
    keywords = (form("keyword", as_value(key), as_value(value)) for key, value in named.items())
    return form(name, *map(as_value, parameters), *keywords)


def _constructor(name: str, parameters: str, note: str) -> Callable[..., Expr]:
    def constructor(*parameters: object, **named: object) -> Expr:
        return _distribution(name, *parameters, **named)

    constructor.__name__ = constructor.__qualname__ = name
    constructor.__doc__ = f"{name}({parameters}){note and ': '}{note}"
    return constructor


def _of_family(name: str, family: Family) -> Callable[..., Expr]:
    others = ", ".join(f"{word}=" for p in family.parameters for word in p.alternatives)
    notes = filter(None, [family.note, others and f"or {others}"])
    return _constructor(name, ", ".join(p.name for p in family.parameters), "; ".join(notes))


def Uniform(*parameters: object, **named: object) -> Expr:
    """`Uniform(a, b)` on an interval, or `Uniform(set)`."""
    if len(parameters) == 1 and not named:
        return form("Uniform", as_set(parameters[0]))
    return _distribution("Uniform", *parameters, **named)


def Proportional(weight: object, support: object) -> Expr:
    """Any mass function or density, on a set or, for several variables, on an event."""
    parts = support if isinstance(support, list | tuple) else [support]
    region = any(isinstance(p, Boolean) and not isinstance(p, sympy.Symbol) for p in parts)
    return form("Proportional", as_value(weight), (as_event if region else as_set)(support))


def within(distribution: object, support: object) -> Expr:
    """The distribution truncated to a set: `within(Exponential(r), (1, 20))`."""
    return form("within", as_value(distribution), as_set(support))


CONSTRUCTORS: Mapping[str, Callable[..., Expr]] = {
    **{name: _of_family(name, family) for name, family in FAMILIES.items()},
    "Uniform": Uniform,
    "Proportional": Proportional,
    "Exactly": _constructor("Exactly", "value", ""),
    "Categorical": _constructor("Categorical", "list", "the values 1, 2, …"),
    "Multinomial": _constructor("Multinomial", "n, list", "a list of counts"),
    "Dirichlet": _constructor("Dirichlet", "list", "a list of shares"),
}
