"""A table whose cells are each a number times powers of a few positive quantities."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import sympy

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import BRANCHING, may_be_infinite, settle
from symbayes.kernel.algebra.polynomials import Key, split
from symbayes.kernel.algebra.products import factorise
from symbayes.kernel.algebra.values import Span, holds_any, is_undefined, order, power
from symbayes.kernel.caching import remembered
from symbayes.kernel.evaluation.arithmetic import NUMBER, Value, lift, lower
from symbayes.kernel.functions import Expr, symbols_in

Cell = tuple[Value, ...]
Monomial = tuple[Value, Mapping[Key, Value]]  # a number, and the exponent of each base^monomial


@lru_cache(maxsize=5000)
def monomial(value: Value, assumed: Assumptions) -> Monomial | None:
    """None unless the value is one formula, all of whose bases are shown to be positive."""
    if isinstance(value, NUMBER):
        return value, {}
    if not isinstance(value, sympy.Expr):
        return None
    value = settle(value, assumed)
    if is_undefined(value) or may_be_infinite(value):
        return None
    if holds_any(value, *BRANCHING, fn.Binder, fn.Impulse, fn.Observed):
        return None
    coefficient, exponents = split(factorise(value, assumed))
    if not all(assumed.positive(base) for base, _ in exponents):
        return None
    return lower(coefficient), {key: lower(exponent) for key, exponent in exponents.items()}


def symbols_of(key: Key) -> frozenset[Expr]:
    return symbols_in(key[0]) | symbols_in(key[1])


def expression(cell: Monomial) -> Expr:
    powers = (power(base, m * lift(exponent)) for (base, m), exponent in cell[1].items())
    return sympy.Mul(lift(cell[0]), *powers)


def names_in(cells: Mapping[Cell, Value]) -> frozenset[str]:
    """The symbols that the cells of any table mention."""
    if isinstance(cells, Monomials):
        each: Iterable[frozenset[Expr]] = map(symbols_of, cells.keys_used)
    else:
        each = (symbols_in(cell) for cell in cells.values() if isinstance(cell, sympy.Basic))
    return frozenset(symbol.name for symbol in frozenset().union(*each))


class Monomials(Mapping[Cell, Value]):
    """A cell is made into an expression only if it is looked up as one."""

    def __init__(self, cells: Mapping[Cell, Monomial]) -> None:
        self.cells = cells

    @remembered
    def keys_used(self) -> list[Key]:
        found = {key for _, exponents in self.cells.values() for key in exponents}
        return sorted(found, key=lambda key: (order(key[0]), order(key[1])))

    def kernel(self, x: Expr, assumed: Assumptions) -> tuple[Expr, Assumptions, dict[str, Key]]:
        """What the cells hold of x, with a symbol for each exponent that varies among them.

        The facts give each symbol the range of its values.
        """
        exponents: dict[Key, Any] = {}
        names: dict[str, Key] = {}
        for key in (key for key in self.keys_used if x in symbols_of(key)):
            found = {each.get(key, 0) for _, each in self.cells.values()}
            exponents[key] = min(found)
            if len(found) > 1:
                exponents[key] = sympy.Symbol(f"#e{len(names)}")
                names[exponents[key].name] = key
                is_integer = all(isinstance(exponent, int) for exponent in found)
                span = Span(lift(min(found)), lift(max(found)), is_integer=is_integer)
                assumed = assumed.within(exponents[key], span)
        return expression((1, exponents)), assumed, names

    def __getitem__(self, key: Cell) -> Value:
        cell = self.cells[key]
        return lower(expression(cell)) if cell[1] else cell[0]

    def __iter__(self) -> Iterator[Cell]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)
