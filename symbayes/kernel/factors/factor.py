"""Factors: functions of names that have few values, with their products, sums and convolutions.

The search makes its tables with this arithmetic, and the kernel makes them again.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from math import lcm
from typing import Any

from flint import fmpq_poly

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.clock import most_cells, past, tick
from symbayes.kernel.errors import SymbayesError, require
from symbayes.kernel.evaluation import arithmetic
from symbayes.kernel.evaluation.arithmetic import NUMBER, Value, assignments, is_known
from symbayes.kernel.factors.cells import Axis, Key, Weights, frozen
from symbayes.kernel.functions import symbols_in
from symbayes.kernel.model.domains import Domain, knowing, of_set
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.nodes import as_assignment
from symbayes.kernel.terms import Name, Range, Table, Term, Var, call, conjuncts, replace

FEW_VALUES = 10  # so few are gone through sooner than a support is worked out
MANY_RANGES = 40  # among so many, assuming the ranges of listed names costs more than it shows
Cells = dict[Key, Value]
Steps = Mapping[str, Sequence[int]]  # what each name adds to a total, at each of its values


@dataclass(frozen=True)
class Factor:
    """The key of a cell has a value for each name of the scope. An absent cell is zero."""

    scope: tuple[str, ...]
    cells: Mapping[Key, Value]

    def __post_init__(self) -> None:
        vars(self)["cells"] = frozen(self.cells)

    def summed(self, name: str) -> Factor:
        """The sum over one name of the scope."""
        k, parts = self.scope.index(name), defaultdict(list)
        for key, cell in self.cells.items():
            parts[key[:k] + key[k + 1 :]].append(cell)
        totals = ((key, arithmetic.total(cells)) for key, cells in parts.items())
        return Factor(self.scope[:k] + self.scope[k + 1 :], {key: x for key, x in totals if x != 0})


class Factors:
    """Terms as factors, where each name lies in its range. `values` has those that are listed."""

    def __init__(self, network: Network, ranges: Iterable[Range], activity: str) -> None:
        self.network, self.activity = network, activity
        self.domains: dict[str, Domain] = {}
        self.values: dict[str, Axis] = {}
        for name, members in dict(ranges).items():
            self.declare(name, members)

    def declare(self, name: str, members: Term) -> None:
        domain = self.domains[name] = of_set(members)
        if domain.values is not None:
            self.values[name] = domain.values

    def assumed(self, names: Collection[str]) -> Assumptions:
        """The network's assumptions, and that these names lie in their ranges."""
        useful = (n for n in names if len(names) < MANY_RANGES or n not in self.values)
        return knowing(self.network.assumed, {name: self.domains[name] for name in useful})

    def listed(self, *terms: Term) -> list[str]:
        """The names in the terms whose values are listed."""
        return sorted({name for term in terms for name in term.names if name in self.values})

    def product(self, terms: Iterable[Term]) -> Factor:
        """In the order given: no term is evaluated where an earlier one is zero."""
        scope: list[str] = []
        cells: Cells = {(): 1}
        waiting: list[Term] = []  # those whose names are all in the scope are multiplied at once
        for term in terms:
            if new := [name for name in self.listed(term) if name not in scope]:
                cells, waiting = self._scaled(cells, scope, waiting), []
                if isinstance(term, Table) and self._is_plain(term):
                    cells = self._joined(cells, scope, term, new)
                    scope += new
                    continue
                cells, scope = self._reached(cells, scope, term, new)
            waiting.append(term)
        return Factor(tuple(scope), self._scaled(cells, scope, waiting))

    def over(self, factor: Factor, names: Sequence[str]) -> Factor:
        """The same function, with these names first in its scope."""
        scope = tuple(dict.fromkeys([*names, *factor.scope]))
        if scope == factor.scope:
            return factor
        new = [name for name in scope if name not in factor.scope]
        pick, cells = _projection([*factor.scope, *new], scope), self._extended(factor.cells, new)
        return Factor(scope, {pick(key): cell for key, cell in cells.items()})

    def stored(self, term: Term) -> Table | None:
        """The term as a table of weights over all the values of its names, if it is kept as one."""
        table = term if isinstance(term, Table) else self.network.table(term)
        if table is None or not isinstance(table.cells, Weights):
            return None
        is_laid_out = table.cells.axes == tuple(map(self.values.get, table.scope))
        return table if is_laid_out and len(set(table.scope)) == len(table.scope) else None

    def dense(self, factor: Factor) -> Table | None:
        """The factor as a table of weights; None unless its cells are rational."""
        if not all(isinstance(cell, NUMBER) for cell in factor.cells.values()):
            return None
        axes = [self.values[name] for name in factor.scope]
        return Table("", factor.scope, Weights.scattered(axes, factor.cells))

    def dense_sum(self, tables: Iterable[Table], kept: Sequence[str], *summed: str) -> Weights:
        """The sum of a product of `stored` or `dense` tables, whose names are all given once."""
        names = (*kept, *summed)
        parts = [(table.cells, tuple(map(names.index, table.scope))) for table in tables]
        axes = [self.values[name] for name in names]
        return Weights.sum_of_product(parts, axes, len(kept), self.activity)  # type: ignore[arg-type]

    def _is_plain(self, table: Table) -> bool:
        """Whether a cell is found by its key alone, and a key has each name once."""
        return self.listed(table) == sorted(table.scope) and table.free.isdisjoint(self.values)

    def _scaled(self, cells: Cells, scope: Sequence[str], terms: Sequence[Term]) -> Cells:
        """The cells times terms that have no further listed names."""
        if not terms:
            return cells
        functions = [self._function(self.stored(term) or term, scope) for term in terms]
        found = {}
        for key, cell in cells.items():
            tick(self.activity)
            parts = [cell]
            for function in functions:
                parts.append(value := function(key))
                if type(value) is int and value == 0:
                    break
            else:
                found[key] = arithmetic.product(parts)
        return found

    def _function(self, term: Term, scope: Sequence[str]) -> Callable[[Key], Value]:
        """The term as a function of a key, worked out once for the values that it mentions."""
        is_listed = not isinstance(term, Table) or set(term.scope) <= set(scope)
        require(is_listed, "a table is over a name whose values are not listed")
        compiled, names = self.network.numbers.compile(term), [n for n in scope if n in term.names]

        def value(key: Key) -> Value:
            return compiled(dict(zip(names, key, strict=True)))

        if len(names) == len(scope):
            return value
        once, pick = cache(value), _projection(scope, names)
        return lambda key: once(pick(key))

    def _joined(self, cells: Cells, scope: Sequence[str], table: Table, new: list[str]) -> Cells:
        """The cells times a table, each matched with the rows that agree with it."""
        shared = [name for name in table.scope if name not in new]
        mine, theirs = _projection(scope, shared), _projection(table.scope, shared)
        added, allowed = _projection(table.scope, new), [set(self.values[name]) for name in new]
        rows = defaultdict(list)
        for key, cell in table.cells.items():
            if all(map(set.__contains__, allowed, more := added(key))):
                rows[theirs(key)].append((more, cell))
        found = {}
        for key, cell in cells.items():
            tick(self.activity)
            for more, other in rows.get(mine(key), ()):
                found[key + more] = arithmetic.product([cell, other])
            check_size(len(found))
        return found

    def _extended(self, cells: Mapping[Key, Value], names: Sequence[str]) -> Cells:
        for name in names:
            check_size(len(cells) * len(self.values[name]))
            cells = {(*key, x): cell for key, cell in cells.items() for x in self.values[name]}
        return dict(cells)

    def _reached(
        self, cells: Cells, scope: list[str], term: Term, new: list[str]
    ) -> tuple[Cells, list[str]]:
        """The cells and the scope with the new names, but for values at which the term is zero."""
        name, members = self.support(term) or ("", term)
        if name not in new:
            return self._extended(cells, new), scope + new
        others = [other for other in new if other != name]
        reach, allowed = self._function(members, scope + others), set(self.values[name])
        found = {}
        for key, cell in self._extended(cells, others).items():
            reached = self.values[name]
            with suppress(SymbayesError):  # the support of a case that does not arise here
                if all(map(is_known, points := reach(key))):
                    reached = tuple([x for x in points if x in allowed])
            for x in reached:
                found[*key, x] = cell
            check_size(len(found))
        return found, [*scope, *others, name]

    def support(self, term: Term) -> tuple[str, Term] | None:
        """A name and a short list in the other names, off which the term is zero.

        So it is with the equation s = a + b, and with a step of a walk.
        """
        if term.head == "eq":
            own, points = term.children[0], term.children[1:]
        elif term.head == "P" and self.network.formula(term) is not None:
            pairs = [as_assignment(event) for side in term.children for event in conjuncts(side)]
            (target, own), *parents = filter(None, pairs)
            is_many = isinstance(own, Name) and len(self.values.get(own.name, ())) > FEW_VALUES
            if not (is_many and isinstance(target, Var)):
                return None
            node = self.network.node(target)
            sets = [replace(support, dict(parents)) for support in node.supports]
            if node.targets[1:] or any(s.head != "set" or s.children[FEW_VALUES:] for s in sets):
                return None
            points = tuple(point for members in sets for point in members.children)
        else:
            return None
        listing = call("list", *points)
        if not isinstance(own, Name) or own.name in listing.names or listing.variables:
            return None
        return own.name, listing


def names_in(cells: Mapping[Key, Value]) -> frozenset[str]:
    """The symbols that the cells mention."""
    formulas = () if isinstance(cells, Weights) else cells.values()
    return frozenset(x.name for cell in formulas if not is_known(cell) for x in symbols_in(cell))


def check_size(count: int) -> None:
    """Refuse to make a table with so many cells, if that is past the limit."""
    if count > (most := most_cells.get()):
        mend = "The variables depend on each other too densely to be summed out one at a time."
        raise past("cells", f"a table would have more than the limit of {int(most):,} cells", mend)


def _projection(scope: Sequence[str], names: Iterable[str]) -> Callable[[Key], Key]:
    """From a key over the scope to one over some of its names."""
    positions = [scope.index(name) for name in names]
    return lambda key: tuple([key[k] for k in positions])


def totals(steps: Steps) -> range:
    return range(sum(map(min, steps.values())), sum(map(max, steps.values())) + 1)


def convolved(
    factors: Factors, steps: Steps, own: Mapping[str, Sequence[Term]], shared: Sequence[str]
) -> Weights | None:
    """A table over the `shared` names and the total; None unless the weights are rational.

    The weight of a name's value is the product of its `own` terms.
    """
    products = {n: call("mul", *(factors.stored(term) or term for term in own[n])) for n in steps}
    weights = {name: factors.network.numbers.compile(term) for name, term in products.items()}
    axes, rows = {name: factors.values[name] for name in shared}, []
    for known in assignments(axes):
        items: Counter[tuple[Value, ...]] = Counter()
        for name, each in steps.items():
            tick("adding many draws")
            least = min(each)
            coefficients: list[Value] = [0] * (max(each) - least + 1)
            for x, step in zip(factors.values[name], each, strict=True):
                if not isinstance(weight := weights[name]({**known, name: x}), NUMBER):
                    return None
                coefficients[step - least] += weight
            items[tuple(coefficients)] += 1
        rows.append(_multiplied([fmpq_poly(list(item)) ** n for item, n in items.items()]))
    last, common = tuple(totals(steps)), lcm(*(int(row.denom()) for row in rows))
    numerators: list[int] = []
    for row in rows:
        numerators += map(int, (row * common).numer().coeffs())
        numerators += [0] * (len(last) - row.length())
    return Weights([*axes.values(), last], numerators, common)


def _multiplied(polynomials: Sequence[Any]) -> Any:
    """By halves, so that only the last few products are long."""
    tick("adding many draws")
    if not (half := len(polynomials) // 2):
        return polynomials[0]
    return _multiplied(polynomials[:half]) * _multiplied(polynomials[half:])
