"""A product whose cells are numbers times powers of positive quantities, as one formula."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import sympy

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import BRANCHING, may_be_infinite, settle
from symbayes.kernel.algebra.polynomials import split
from symbayes.kernel.algebra.products import factorise
from symbayes.kernel.algebra.values import Span, holds_any, is_undefined, order, power
from symbayes.kernel.clock import tick
from symbayes.kernel.evaluation.arithmetic import NUMBER, Value, lift, lower
from symbayes.kernel.evaluation.evaluator import Compiled
from symbayes.kernel.factors.cells import Axis, Key
from symbayes.kernel.factors.factor import Factor, Factors
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.terms import Term, fresh

Base = tuple[Expr, Expr]  # (b, m) stands for b^m
Monomial = tuple[Value, Mapping[Base, Value]]  # a number, and the exponent of each base


@dataclass(frozen=True)
class Parametric:
    """Each cell is its `outside`, which is free of x, times `body` at its own `exponents`.

    An exponent that varies among the cells is a symbol, whose range is `assumed`.
    """

    scope: tuple[str, ...]
    body: Expr
    assumed: Assumptions
    exponents: Mapping[Key, Mapping[str, Value]]
    outside: Mapping[Key, Monomial]

    @staticmethod
    def of(
        factors: Factors, terms: Sequence[Term], x: Expr, span: Span, assumed: Assumptions
    ) -> Parametric | None:
        """The product of the terms; None unless each is a monomial in every cell."""
        scope = tuple([name for name in factors.listed(*terms) if name != x.name])
        axes = tuple([factors.values[name] for name in scope])
        network = factors.network.outer or factors.network  # so that lemmas share their columns
        columns = [_column(network.numbers.compile(term), scope, axes) for term in terms]
        here, cells = assumed.within(x, span), {}
        for key, *row in zip(product(*axes), *columns, strict=True):
            tick(factors.activity)
            cell = _product((_monomial(part, here), n) for part, n in Counter(row).items())
            if cell is None:
                return None
            if cell[0]:
                cells[key] = cell
        return Parametric._of_cells(scope, cells, x, assumed, factors.domains)

    @staticmethod
    def _of_cells(
        scope: tuple[str, ...],
        cells: Mapping[Key, Monomial],
        x: Expr,
        assumed: Assumptions,
        taken: Collection[str],
    ) -> Parametric:
        bases = {base for _, powers in cells.values() for base in powers}
        inside = [base for base in bases if x in symbols_in(base[0]) | symbols_in(base[1])]
        body: dict[Base, Value] = {}
        names: dict[Base, str] = {}
        for base in sorted(inside, key=lambda base: (order(base[0]), order(base[1]))):
            found = {powers.get(base, 0) for _, powers in cells.values()}
            body[base] = min(found)
            if len(found) > 1:
                names[base] = fresh(f"#e{len(names)}", taken)
                body[base] = sympy.Symbol(names[base])
                is_integer = all(isinstance(exponent, int) for exponent in found)
                between = Span(lift(min(found)), lift(max(found)), is_integer=is_integer)
                assumed = assumed.within(body[base], between)
        exponents, outside = {}, {}
        for key, (size, powers) in cells.items():
            exponents[key] = {name: powers.get(base, 0) for base, name in names.items()}
            outside[key] = size, {base: e for base, e in powers.items() if base not in body}
        return Parametric(scope, _expression(1, *body.items()), assumed, exponents, outside)

    def with_body(self, formula: Term, factors: Factors) -> Factor | None:
        """The cells with a formula in place of the body; None unless it is a monomial in each."""
        cells = {}
        for key, known in self.exponents.items():
            tick(factors.activity)
            value = _monomial(factors.network.numbers(formula, known), self.assumed)
            if (cell := _product([(self.outside[key], 1), (value, 1)])) is None:
                return None
            size, powers = cell
            if size:
                cells[key] = lower(_expression(size, *powers.items())) if powers else size
        return Factor(self.scope, cells)


@lru_cache(maxsize=2000)
def _column(term: Compiled, scope: tuple[str, ...], axes: tuple[Axis, ...]) -> tuple[Value, ...]:
    """A term in every cell. The same likelihood is met in an evidence and in each mean."""
    tick("evaluating a table")
    return tuple([term(dict(zip(scope, key, strict=True))) for key in product(*axes)])


@lru_cache(maxsize=5000)
def _monomial(value: Value, assumed: Assumptions) -> Monomial | None:
    """None unless the value is one formula, all of whose bases are shown to be positive."""
    if not isinstance(value, sympy.Expr):
        return (value, {}) if isinstance(value, NUMBER) else None
    value = settle(value, assumed)
    if is_undefined(value) or may_be_infinite(value):
        return None
    if holds_any(value, *BRANCHING, fn.Binder, fn.Impulse, fn.Observed):
        return None
    coefficient, exponents = split(factorise(value, assumed))
    if not all(assumed.positive(base) for base, _ in exponents):
        return None
    return lower(coefficient), {base: lower(exponent) for base, exponent in exponents.items()}


def _product(parts: Iterable[tuple[Monomial | None, int]]) -> Monomial | None:
    """Of monomials, each taken so many times; None if one is missing."""
    size: Value = 1
    exponents: dict[Base, Value] = {}
    for part, count in parts:
        if part is None:
            return None
        size *= part[0] ** count
        for base, exponent in part[1].items():
            exponents[base] = exponents.get(base, 0) + count * exponent
    return lower(size), {base: lower(exponent) for base, exponent in exponents.items() if exponent}


@lru_cache(maxsize=5000)
def _expression(size: Value, *powers: tuple[Base, Value]) -> Expr:
    return sympy.Mul(lift(size), *(power(b, m * lift(exponent)) for (b, m), exponent in powers))
