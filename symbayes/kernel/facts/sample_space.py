"""The joint table of a few variables: events as sets of its cells, probabilities as symbols."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from math import prod
from operator import and_, or_
from typing import TYPE_CHECKING, NamedTuple

import sympy
from sympy import S

from symbayes.kernel.algebra.values import is_undefined
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.arithmetic import Value, as_term, assignments
from symbayes.kernel.facts.relations import defined as defined  # moved
from symbayes.kernel.facts.relations import probabilities as probabilities  # moved
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.domains import valued
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.terms import (
    TRUE,
    Name,
    Over,
    Term,
    Var,
    both,
    call,
    head,
    negation,
    replace,
)
from symbayes.solvers.forms.writer import Style, Writer

if TYPE_CHECKING:
    from symbayes.kernel.model.network import Network

MAX_CELLS = 512
_CONNECTIVES = ("and", "or", "not", "holds", "true", "false")
_NEGATED = {"ne": "eq", "ge": "lt", "le": "gt"}


class Quantity(NamedTuple):
    """A probability, however it is spelt: the cells of its event within those of its condition."""

    joint: int
    given: int

    @property
    def is_trivial(self) -> bool:
        return self.joint in (0, self.given)


def cells(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def vanishes(value: Expr) -> bool:
    """Whether a ratio of polynomials is defined, and is zero whatever its symbols are."""
    if value.is_Rational or is_undefined(value):
        return bool(value == 0)
    top, bottom = sympy.fraction(sympy.together(value))
    return bool(sympy.expand(top) == 0 and sympy.expand(bottom) != 0)


def elements(event: Term) -> Iterator[Term]:
    """The parts of a ground event that `and`, `or` and `not` join."""
    if head(event) in _CONNECTIVES:
        for child in event.children:
            yield from elements(child)
    else:
        yield _opposite(event) or event


def _opposite(event: Term) -> Term | None:
    """The relation as whose negation this one is read."""
    kind = _NEGATED.get(head(event))
    return None if kind is None else call(kind, *event.children)


class SampleSpace:
    """An axis is a finite variable, or an event such as K = k that is taken as a proposition."""

    def __init__(self, network: Network, axes: Iterable[Term]) -> None:
        self.network = network
        values = {axis: self._values(axis) for axis in axes}
        self.size = prod(map(len, values.values()))
        if self.size > MAX_CELLS:
            raise Unsupported(
                f"{len(values)} linked variables have a joint table of more than {MAX_CELLS} cells",
                f"That is the limit, or {MAX_CELLS.bit_length() - 1} propositions, unless the"
                " facts give one full table of conditional probabilities for each.",
            )
        self.all = (1 << self.size) - 1
        self.axes: dict[Term, dict[Value, int]] = {}
        self._strides: dict[Term, int] = {}
        stride = self.size
        for axis, members in values.items():
            period, stride = stride, stride // len(members)
            first = ((1 << stride) - 1) * (self.all // ((1 << period) - 1))
            self.axes[axis] = {x: first << (k * stride) for k, x in enumerate(members)}
            self._strides[axis] = stride
        self._masks: dict[Term, int] = {}
        self._symbols: dict[object, Expr] = {}
        self.terms: dict[Expr, Term] = {}  # what each symbol was first read from
        self.quantities: dict[Expr, Quantity] = {}
        self._names: dict[Expr, frozenset[str]] = {}

    def _values(self, axis: Term) -> tuple[Value, ...]:
        if not isinstance(axis, Var):
            return (1, 0)
        values = None if axis.names else self.network.propositions.domain(axis).values
        if not values:
            raise Unsupported(
                f"{axis.name} takes too many values for a joint table",
                "Facts can involve it only as one full table of conditional probabilities.",
            )
        return values

    def literal(self, axis: Term, value: Value) -> Term:
        if set(self.axes[axis]) == {0, 1}:
            return axis if value else negation(axis)
        return call("eq", axis, as_term(value))

    def cell(self, index: int) -> Term:
        return both(
            *(
                self.literal(axis, x)
                for axis, masks in self.axes.items()
                for x, mask in masks.items()
                if mask >> index & 1
            )
        )

    def support(self, mask: int) -> list[Term]:
        """The axes on which an event depends."""
        return [
            axis
            for axis, masks in self.axes.items()
            if len({(mask & m) >> k * self._strides[axis] for k, m in enumerate(masks.values())})
            > 1
        ]

    def classes(self, term: Term) -> dict[Value, int]:
        """The cells in which a function of the variables takes each of its values."""
        if term in self.axes:
            return self.axes[term]
        if term.names or not all(v in self.axes for v in term.variables):
            raise Unsupported("an event in the facts or the question depends on a symbol")
        named = {name_of(v): self.axes[v] for v in term.variables}
        evaluate, found = constant.compile(valued(term)), dict[Value, int]()
        for known in assignments({name: tuple(masks) for name, masks in named.items()}):
            mask = reduce(and_, (named[name][x] for name, x in known.items()), self.all)
            value = evaluate(known)
            found[value] = found.get(value, 0) | mask
        return found

    def mask(self, event: Term) -> int:
        if event not in self._masks:
            self._masks[event] = self._mask(self.network.terms.ground(event))
        return self._masks[event]

    def _mask(self, event: Term) -> int:
        kind = head(event)
        if kind in ("and", "holds", "true"):
            return reduce(and_, map(self._mask, event.children), self.all)
        if kind in ("or", "false"):
            return reduce(or_, map(self._mask, event.children), 0)
        if kind == "not":
            return self.all ^ self._mask(event.children[0])
        if (opposite := _opposite(event)) is not None:
            return self.all ^ self._mask(opposite)
        found = self.classes(event if event in self.axes else call("holds", event))
        if not set(found) <= {0, 1}:
            constant.truth(as_term(next(x for x in found if x not in (0, 1))))({})
        return found.get(1, 0)

    def quantity(self, term: Term) -> Quantity:
        event, given = map(self.mask, term.children)
        return Quantity(event & given, given)

    def _symbol(self, key: object, term: Term, names: Iterable[str]) -> Expr:
        if key not in self._symbols:
            self._symbols[key] = symbol = sympy.Symbol(f"#{len(self._symbols)}")
            self.terms[symbol], self._names[symbol] = term, frozenset(names)
            if isinstance(key, Quantity):
                self.quantities[symbol] = key
        return self._symbols[key]

    def symbol(self, term: Term) -> Expr:
        """The symbol for a probability, or 0 or 1 where logic alone decides it."""
        quantity = self.quantity(term)
        if quantity.is_trivial:
            return S.One if quantity.joint else S.Zero
        axes = (axis for mask in quantity for axis in self.support(mask)) if term.names else ()
        return self._symbol(quantity, term, (name for axis in axes for name in axis.names))

    def unknowns(self, expr: Expr) -> list[Expr]:
        return sorted(expr.free_symbols & self.terms.keys(), key=lambda x: int(x.name[1:]))

    def read(self, term: Term, values: Mapping[Expr, Expr] = {}) -> Expr:
        """A term as a formula in the symbols of its probabilities, with any values put in."""
        parts: dict[str, Expr] = {}

        def visit(node: Term) -> Term:
            if head(node) == "P":
                value = self.symbol(node).xreplace(values)
            elif isinstance(node, Over) and node.op == "sum" and probabilities(node):
                value = self._total(node, values).xreplace(values)
            else:
                return node.map(visit)
            parts[name := f"#part{len(parts)}"] = sympy.sympify(value, strict=True)
            return Name(name)

        outline = visit(defined(term))
        if outline.variables:
            raise Unsupported(f"{outline.variables[0].name} stands outside a probability")
        found = self.network.numbers.expression(outline)
        found = found.xreplace({sympy.Symbol(name): value for name, value in parts.items()})
        return found.xreplace({x: self._logarithm(x) for x in found.atoms(sympy.log)})

    def _logarithm(self, logarithm: Expr) -> Expr:
        """That of a product of probabilities, as a sum."""
        powers = sympy.factor(logarithm.args[0]).as_powers_dict()
        if not all(x in self.quantities for x in powers):
            return logarithm
        return sympy.Add(*(exponent * sympy.log(x) for x, exponent in powers.items()))

    def _total(self, total: Over, values: Mapping[Expr, Expr]) -> Expr:
        """Term by term, with constant factors outside; each sum that is left is a symbol."""
        (name, members), rest = total.ranges[0], total.ranges[1:]
        body = self.read(Over("sum", rest, total.body) if rest else total.body, values)
        varying = [x for x in body.free_symbols if name in self._names.get(x, (x.name,))]
        top, bottom = sympy.fraction(sympy.cancel(body))
        outside, inside = sympy.factor(bottom).as_independent(*varying, as_Add=False)
        if not varying:
            outside, inside = bottom, S.One
        found = []
        for part in sympy.Add.make_args(sympy.expand(top)):
            factor, core = part.as_independent(*varying, as_Add=False) if varying else (part, S.One)
            core /= inside
            names = {n for x in core.free_symbols for n in self._names.get(x, (x.name,))}
            term = Over("sum", ((name, members),), self.write(core))
            found.append(factor * self._symbol((name, members, core), term, names - {name}))
        return sympy.Add(*found) / outside

    def write(self, expr: Expr) -> Term:
        """A formula in the symbols, as a term."""
        own = self.unknowns(expr)
        order = [*self.network.style.names, *(x.name for x in own)]
        term = Writer(self.network.assumed, Style(order, self.network.style.decimals))(expr)
        return replace(term, {Name(x.name): self.terms[x] for x in own})

    def mass(self, table: Sequence[Expr], mask: int) -> Expr:
        return sympy.Add(*(table[k] for k in cells(mask)))

    def evaluate(self, term: Term, table: Sequence[Expr]) -> Expr:
        """The value of a term in a joint table; not a number if a condition is impossible."""
        values = {}
        for part in probabilities(defined(term)):
            joint, given = (self.mass(table, mask) for mask in self.quantity(part))
            if given == 0:
                return S.NaN
            values[self.symbol(part)] = joint / given
        return self.read(term, {x: value for x, value in values.items() if x.is_Symbol})

    def spelt(self, mask: int) -> Term:
        """An event with these cells: a list of values where it is one."""
        if mask == self.all:
            return TRUE
        axes = self.support(mask)
        options = [
            both(*(self.literal(a, known[str(k)]) for k, a in enumerate(axes)))
            for known in assignments({str(k): tuple(self.axes[a]) for k, a in enumerate(axes)})
        ]
        held = [option for option in options if self.mask(option) & mask]
        if len(held) == 1:
            return held[0]
        return next((t for t, m in self._masks.items() if m == mask), call("or", *held))
