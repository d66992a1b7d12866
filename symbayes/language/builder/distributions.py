"""Distributions. Their parameters are checked with the model, exactly as the notation's are."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence, Set
from fractions import Fraction

import sympy
from sympy.logic.boolalg import Boolean

from symbayes.kernel.families import FAMILIES, Family
from symbayes.language.builder.floats import is_rounding_error
from symbayes.language.builder.forms import (
    Expr,
    as_distinct,
    as_event,
    as_set,
    as_value,
    form,
    head_of,
    number_in,
    refuse_pair,
    refuse_truth,
    tally,
)
from symbayes.language.resolution.family_words import words_of


def _distribution(name: str, *parameters: object, **named: object) -> Expr:
    for value in (*parameters, *named.values()):
        refuse_truth(value, f"a parameter of {name}")
    if name in ("Categorical", "Multinomial") and parameters:
        if head_of(chances := as_value(parameters[-1])) == "list":
            parameters = (*parameters[:-1], _summing_to_one(chances.operands))
    keywords = (form("keyword", as_value(key), as_value(value)) for key, value in named.items())
    return form(name, *map(as_value, parameters), *keywords)


def as_table(chances: Mapping[object, object]) -> Expr:
    """A dict of values and their probabilities."""
    cells = _summing_to_one([as_value(chance) for chance in chances.values()])
    pairs = zip(map(as_value, chances), cells, strict=True)
    return form("table", *(form("pair", *pair) for pair in pairs))


def _summing_to_one(chances: Sequence[Expr]) -> Sequence[Expr]:
    """Floats such as `w / w.sum()` miss 1 by their rounding. The largest takes that up."""
    numbers = [number for chance in chances if (number := number_in(chance)) is not None]
    gap = 1 - sum(numbers, Fraction(0))
    is_rounded = any(head_of(chance) == "numeral" or chance.is_Float for chance in chances)
    if len(numbers) < len(chances) or not (gap and is_rounded and is_rounding_error(gap)):
        return chances
    k = numbers.index(max(numbers))
    return [*chances[:k], as_value(numbers[k] + gap), *chances[k + 1 :]]


def _constructor(name: str, parameters: str, note: str) -> Callable[..., Expr]:
    def constructor(*parameters: object, **named: object) -> Expr:
        return _distribution(name, *parameters, **named)

    constructor.__name__ = constructor.__qualname__ = name
    constructor.__doc__ = f"{name}({parameters}){note and ': '}{note}"
    return constructor


def _of_family(name: str, family: Family) -> Callable[..., Expr]:
    others = ", ".join(f"{word}=" for p in family.parameters for word in p.alternatives)
    notes = filter(None, [words_of(name).note, others and f"or {others}"])
    return _constructor(name, ", ".join(p.name for p in family.parameters), "; ".join(notes))


def Uniform(*parameters: object, **named: object) -> Expr:
    """`Uniform(a, b)` on an interval, or `Uniform(set)`. Each entry of a list is equally likely."""
    if len(parameters) != 1 or named:
        return _distribution("Uniform", *parameters, **named)
    refuse_pair(parameters[0])
    members = as_set(parameters[0])
    if head_of(members) == "set" and not isinstance(parameters[0], Set):
        counts, size = tally(members.operands), len(members.operands)
        may_coincide = size > 2 and members.free_symbols
        if len(counts) < size or may_coincide:
            return as_table({member: Fraction(count, size) for member, count in counts})
    return form("Uniform", members)


def Proportional(weight: object, support: object) -> Expr:
    """Any mass function or density, on a set or, for several variables, on an event."""
    parts = support if isinstance(support, list | tuple) else [support]
    region = any(isinstance(p, Boolean) and not isinstance(p, sympy.Symbol) for p in parts)
    return form("Proportional", as_value(weight), (as_event if region else as_distinct)(support))


def within(distribution: object, support: object) -> Expr:
    """The distribution truncated to a set: `within(Exponential(r), (1, 20))`."""
    law = as_table(distribution) if isinstance(distribution, Mapping) else as_value(distribution)
    return form("within", law, as_set(support))


CONSTRUCTORS: Mapping[str, Callable[..., Expr]] = {
    **{name: _of_family(name, family) for name, family in FAMILIES.items()},
    "Uniform": Uniform,
    "Proportional": Proportional,
    "Exactly": _constructor("Exactly", "value", ""),
    "Categorical": _constructor("Categorical", "list", "the values 1, 2, …"),
    "Multinomial": _constructor("Multinomial", "n, list", "a list of counts"),
    "Dirichlet": _constructor("Dirichlet", "list", "a list of shares"),
}
