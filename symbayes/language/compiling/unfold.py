"""Definitions, lists and indices worked out, until only drawn variables are left in a term."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from types import MappingProxyType
from typing import Final, Self

import sympy

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import settle
from symbayes.kernel.algebra.values import Span, linear
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import Members, Value, as_term, is_known
from symbayes.kernel.evaluation.quoting import quote
from symbayes.kernel.model.folding import constant, fold, is_constant
from symbayes.kernel.model.laws import VECTORS
from symbayes.kernel.model.names import name_of
from symbayes.kernel.terms import (
    ONE,
    QUESTIONS,
    Apply,
    Label,
    Name,
    Num,
    Over,
    Term,
    Var,
    as_integer,
    both,
    call,
    fresh,
    head,
    negation,
    num,
    plus,
    substitute,
    times,
)
from symbayes.language.compiling.extents import Extents
from symbayes.language.compiling.integers import between_fixed_ends, rounded_inwards
from symbayes.language.compiling.lists import over_whole
from symbayes.language.resolution.statements import (
    Define,
    Draw,
    Statement,
    Symbol,
    name_and_indices,
    targets_of,
)

MAX_PLATE = 50_000  # a longer indexed variable is never written out item by item
_LITERALS = frozenset([Num, Label])
_EQUALITY = frozenset(["eq"])


class Unfolder(ABC):
    """Reads terms through the lines that declare each name."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        declaring: dict[str, list[Statement]] = defaultdict(list)
        for statement in statements:
            for target in targets_of(statement):
                declaring[name_and_indices(target)[0]].append(statement)
        self.lines: Final = MappingProxyType({name: tuple(x) for name, x in declaring.items()})
        self._start(Assumptions())
        self._open: list[Var] = []
        self._vectors = {
            name
            for name, lines in self.lines.items()
            if any(isinstance(s, Draw) and head(s.distribution) in VECTORS for s in lines)
        }
        self._depths = {  # of the names that are never defined, so that an item is just itself
            name: self.depth(name)
            for name, lines in self.lines.items()
            if all(isinstance(line, Draw) for line in lines)
        }
        self._extents: dict[str, Extents | None] = {}

    def _start(self, assumed: Assumptions) -> None:
        """Forget all that depends on what is known of the indices."""
        self._assumed = assumed
        self._inner: dict[object, Self] = {}
        self._unfolded: dict[Term, Term] = {}
        self._grounded: dict[Term, Term] = {}

    def assumptions(self) -> Assumptions:
        return replace(self._assumed)

    def under(self, assumed: Assumptions) -> Self:
        """The same lines, read where more is known of the indices."""
        key = (assumed.constraints, assumed.integers, assumed.varying, *assumed.items.items())
        if key not in self._inner:
            self._inner[key] = copy(self)
            self._inner[key]._start(replace(assumed))
        return self._inner[key]

    @abstractmethod
    def possible(self, quantity: Term) -> Sequence[Value] | None:
        """The values that a function of the variables may take, if they are few."""

    @cached_property
    def of_random_length(self) -> frozenset[str]:
        """The names whose number of items is random."""
        return frozenset(
            name
            for name, lines in self.lines.items()
            for line in lines
            if any(self._is_random(members) for _, members in line.plates)
        )

    def _is_random(self, members: Term) -> bool:
        is_drawn = (
            any(isinstance(line, Draw) for line in self.lines.get(v.name, ()))
            or self.ground(Var(v.name) if v.names else v).variables
            for v in members.variables
        )
        return any(is_drawn)

    def target(self, statement: Statement, name: str) -> tuple[Term, ...]:
        return next(i for n, i in map(name_and_indices, targets_of(statement)) if n == name)

    def _patterns(self, name: str) -> list[tuple[Statement, tuple[Term, ...]]]:
        """The indices with which each line declares the name. One line may have several items."""
        lines = {id(line): line for line in self.lines.get(name, ())}.values()
        targets = (
            (line, name_and_indices(target)) for line in lines for target in targets_of(line)
        )
        return [(line, index) for line, (own, index) in targets if own == name]

    def is_vector(self, name: str) -> bool:
        return name in self._vectors

    def depth(self, name: str) -> int:
        """How many indices pick out one number of the variable."""
        lines = self.lines.get(name)
        return len(self.target(lines[0], name)) + self.is_vector(name) if lines else 0

    def instances(self, variable: Var) -> Iterator[tuple[Statement, dict[str, Term]]]:
        """The lines that declare this very item, each with the values of its `for` indices."""
        if variable.name not in self._extents:
            self._extents[variable.name] = None  # while it is being made
            self._extents[variable.name] = Extents.of(self._patterns(variable.name), self._members)
        extents = self._extents[variable.name]
        if extents is not None and (found := extents.declaring(variable.index)) is not None:
            yield from found
            return
        for statement, patterns in self._patterns(variable.name):
            binding, tests = self._matched(statement, patterns, variable)
            truth = 1
            if tests:
                truth = settle(constant.expression(both(*tests)), self._assumed)
            if truth == 1:
                yield statement, binding
            elif truth != 0:
                raise Unsupported(
                    f"whether {name_of(variable)} exists depends on a symbol",
                    "Give the symbol a value with `set`, or a range in which the item exists.",
                )

    def _matched(
        self, statement: Statement, patterns: Sequence[Term], item: Var
    ) -> tuple[dict[str, Term], list[Term]]:
        """The values of a line's `for` indices at which it declares the item, if the tests hold."""
        plates, tests = dict(statement.plates), list[Term]()
        binding: dict[str, Term] = {}
        for pattern, index in zip(patterns, item.index, strict=False):
            pattern = substitute(self.ground(pattern), binding)
            free = [name for name in pattern.names if name in plates and name not in binding]
            line = linear(constant.expression(pattern), sympy.Symbol(free[0])) if free else None
            if isinstance(pattern, Name) and free:
                binding[free[0]] = index
            elif line is not None and len(free) == 1:
                binding[free[0]] = quote((constant.expression(index) - line[1]) / line[0])
            else:
                tests.append(call("eq", pattern, index))
        if set(plates) - set(binding):
            cause = f"the line declares {item.name} once for each value of its index"
            raise InputError(cause, f"Write {item.name}[{next(iter(plates))}].", statement.place)
        for name, domain in plates.items():
            domain = self.ground(substitute(domain, binding))
            if domain.variables and head(domain) == "range":  # as many items as are needed
                domain = call("range", domain.children[0], call("inf"))
            tests.append(call("in", binding[name], domain))
        return binding, tests

    def _members(self, domain: Term) -> Container[Value] | None:
        """The members of a set that is the same for every item, and free of symbols."""
        if domain.names or not is_constant(ground := self.ground(domain)):
            return None
        members: Members = constant(ground)
        if members.without or members.count() is None or not all(map(is_known, members.listed)):
            return None
        span = members.span
        return set(members.listed) if span is None else range(span.low, span.high + 1)

    def extent(self, name: str, prefix: tuple[Term, ...] = ()) -> Term:
        """The set over which a variable's next index runs."""
        sets = []
        for statement, patterns in self._patterns(name):
            binding = {
                p.name: i for p, i in zip(patterns, prefix, strict=False) if isinstance(p, Name)
            }
            if len(prefix) == len(patterns):
                assert isinstance(statement, Draw)
                items = self.ground(substitute(statement.distribution.children[-1], binding))
                if head(items) != "list":
                    cause = f"{head(statement.distribution)} needs a list, one entry for each kind"
                    raise InputError(cause, place=statement.place)
                return call("range", ONE, num(len(items.children)))
            pattern, plates = patterns[len(prefix)], dict(statement.plates)
            index = next((n for n in pattern.names if n in plates), None)
            domain = call("set", pattern) if index is None else substitute(plates[index], binding)
            if index is not None and pattern != Name(index):
                domain = domain.map(lambda end: substitute(pattern, {index: end}))  # noqa: B023
            sets.append(self.ground(domain))
        return _one_run(name, list(dict.fromkeys(sets)))

    def unfold(self, term: Term) -> Term:
        """Definitions replaced by what they stand for. Sums over an index are left standing."""
        if type(term) in _LITERALS:  # each keeps its own spelling
            return term
        if (found := self._unfolded.get(term)) is None:
            found = self._unfolded[term] = term if self._is_itself(term) else self._unfold(term)
        return found

    def _is_itself(self, term: Term) -> bool:
        """A quick test for what most events are made of: drawn variables and their values."""
        if isinstance(term, Var):
            is_item = self._depths.get(term.name) == len(term.index)
            return is_item and _LITERALS.issuperset(map(type, term.index))
        if term.head == "and":
            is_plain = len(term.children) > 1 and _EQUALITY.issuperset(map(head, term.children))
            return is_plain and all(map(self._is_itself, term.children))
        if term.head != "eq":
            return type(term) in _LITERALS
        subject, value = term.children
        is_value = type(value) in _LITERALS or (type(value) is Name and value.name in self._depths)
        return is_value and type(subject) is Var and self._is_itself(subject)

    def _unfold(self, term: Term) -> Term:
        if isinstance(term, Var):
            return self._variable(term)
        if isinstance(term, Name):
            return self._whole(term.name, ()) if self._is_data(term.name) else term
        kind, args = head(term), term.children
        if kind == "index" and isinstance(args[0], Name):
            return call("index", args[0], *map(self.unfold, args[1:]))
        if kind == "if" and is_constant(test := self.ground(args[0])):
            chosen = fold(call("if", test, *args[1:]))
            if chosen in args[1:]:
                return self.unfold(chosen)
        if kind in QUESTIONS:
            return term
        if isinstance(term, Over) and term.op == "any":
            return negation(self.unfold(Over("all", term.ranges, negation(term.body))))
        if isinstance(term, Over) and not all(is_constant(self.ground(d)) for _, d in term.ranges):
            return between_fixed_ends(self.possible, term.map(self._inside(term).unfold))
        if isinstance(term, Over):
            return Over(term.op, tuple((n, self.ground(d)) for n, d in term.ranges), term.body)
        term = term.map(self.unfold)
        if kind == "range":
            return rounded_inwards(self.lines, term)
        return over_whole(self, term, args) if isinstance(term, Apply) else term

    def _inside(self, term: Over) -> Self:
        """The same lines, read where each bound name lies in its range."""
        assumed = self._assumed
        for name, domain in term.ranges:
            members = self.ground(domain)
            span = None if members.variables else constant(members).span
            assumed = assumed.within(sympy.Symbol(name), span or _from(domain))
        return self.under(assumed)

    def _is_data(self, name: str) -> bool:
        return self.depth(name) > 0 and isinstance(self.lines[name][0], Symbol)

    def _whole(self, name: str, prefix: tuple[Term, ...]) -> Term:
        """All the items of an indexed name: the operator `each` over its next index."""
        extent = self.extent(name, prefix)
        i = fresh("i", {*self.lines, *extent.names, *(n for p in prefix for n in p.names)})
        index = (*prefix, Name(i))
        item = call("index", Name(name), *index) if self._is_data(name) else Var(name, index)
        return self.unfold(Over("each", ((i, extent),), item))

    def _variable(self, variable: Var) -> Term:
        name, depth = variable.name, self.depth(variable.name)
        index = tuple(map(self.ground, variable.index))
        if name not in self.lines:  # a proposition
            return Var(name, tuple(quote(constant(i)) for i in index))
        if len(index) < depth:
            return self._whole(name, index)
        for k, position in enumerate(index[:depth]):
            if position.variables:  # the index is itself random
                members = list(map(as_term, self._reach(name, index[:k], position)))
                items = [Var(name, (*index[:k], x, *index[k + 1 :])) for x in members]
                pairs = (
                    call("pair", x, self.unfold(v)) for x, v in zip(members, items, strict=True)
                )
                return call("select", position, *pairs)
        item = Var(name, tuple(quote(constant(i)) for i in index[:depth]))
        value: Term = item
        if any(isinstance(line, Define) for line in self.lines[name]):
            found = list(self.instances(item))
            if not found:
                raise InputError(f"there is no {name_of(item)}", place=self.lines[name][0].place)
            if isinstance(line := found[0][0], Define):
                if len(found) > 1:
                    raise InputError(f"{name_of(item)} is declared twice", place=found[1][0].place)
                value = self._defined(item, substitute(line.value, found[0][1]), line)
        if len(index) > depth and isinstance(value, Var):
            raise InputError(f"{name} has too many indices")
        return fold(call("index", self.ground(value), *index[depth:])) if index[depth:] else value

    def _reach(self, name: str, prefix: tuple[Term, ...], position: Term) -> Sequence[Value]:
        """The items that a random index may pick."""
        extent = self.extent(name, prefix)
        if is_constant(extent):
            return list(constant(extent).each())
        values = None if position.names else self.possible(position)
        first = as_integer(extent.children[0]) if head(extent) == "range" else None
        if values is None or first is None:
            raise Unsupported(
                f"a random index picks one of an unbounded number of items of {name}",
                "Bound the number of items, or give the item a line of its own.",
            )
        return [x for x in values if isinstance(x, int) and x >= first]

    def _defined(self, item: Var, value: Term, line: Define) -> Term:
        if item in self._open:
            names = " and ".join(map(name_of, self._open[self._open.index(item) :]))
            raise InputError(f"{names}: the definitions run in a cycle", place=line.place)
        if len(self._open) > sys.getrecursionlimit() // 40:
            raise Unsupported(f"the definition of {item.name} unwinds too far", place=line.place)
        self._open.append(item)
        try:
            return self.unfold(value)
        finally:
            self._open.pop()

    def ground(self, term: Term) -> Term:
        """Unfolded, and with every sum over a fixed set written out."""
        if (found := self._grounded.get(term)) is None:
            if type(term) in _LITERALS:
                return term
            found = term if self._is_itself(term) else self._ground(self.unfold(term))
            self._grounded[term] = found
        return found

    def variables(self, *terms: Term) -> list[Var]:
        """The drawn variables that the terms come to."""
        return list(dict.fromkeys([v for term in terms for v in self.ground(term).variables]))

    def _ground(self, term: Term) -> Term:
        if not isinstance(term, Over):
            is_leaf = isinstance(term, Var | Name) or head(term) in QUESTIONS
            if head(term) == "index" and isinstance(term.children[0], Name):
                return call("index", term.children[0], *map(self.ground, term.children[1:]))
            return term if is_leaf else fold(term.map(self.ground))
        (name, domain), rest = term.ranges[0], term.ranges[1:]
        size = constant(domain).count() if is_constant(domain) else None
        if size is None or size > MAX_PLATE or term.op == "root":
            return term
        body = Over(term.op, rest, term.body) if rest else term.body
        members = list(map(as_term, constant(domain).each()))
        if term.op in ("sum", "prod") and head(domain) == "set" and len(members) < size:
            raise InputError(
                f"the set of {name} lists one value twice",
                "List it once. To count it each time, make a list, y = [1, 1, 2], and use y[i].",
            )
        items = [self.ground(substitute(body, {name: x})) for x in members]
        if term.op == "all":
            return fold(call("and", *items))
        if term.op in ("sum", "prod"):
            return fold((plus if term.op == "sum" else times)(*items))
        return call("list", *items) if term.op == "each" else call(term.op, call("list", *items))


def _one_run(name: str, sets: Sequence[Term]) -> Term:
    """The union of the sets of indices that the lines for a name declare."""
    if len(sets) == 1:
        return sets[0]
    if all(map(is_constant, sets)):
        members = list(dict.fromkeys(x for each in sets for x in constant(each).each()))
        members = sorted(members) if all(isinstance(x, int) for x in members) else members
        return call("set", *map(as_term, members))
    ends = sorted(
        ((s.children[0], s.children[-1]) for s in sets), key=lambda e: as_integer(e[0]) or 0
    )
    pairs = pairwise(ends)
    if all(a[1] + 1 == b[0] for a, b in pairs) and all(len(s.children) <= 2 for s in sets):
        return call("range", ends[0][0], ends[-1][1])
    raise Unsupported(f"the indices of {name} do not form one run")


def _from(domain: Term) -> Span:
    """The integers from the start of a range whose end is random."""
    first = domain.children[0]
    return Span(constant.expression(first) if is_constant(first) else -sympy.oo, is_integer=True)
