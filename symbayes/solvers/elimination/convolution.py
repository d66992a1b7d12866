"""Many independent variables that matter only through their total, summed out at once."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import prod
from typing import Any

from flint import fmpq_poly

from symbayes.kernel.balls.work import tick
from symbayes.kernel.evaluation.arithmetic import NUMBER, Value, as_term, assignments
from symbayes.kernel.factors.cells import Axis, Weights
from symbayes.kernel.model.domains import MAX_LISTED
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.elimination.moves import Convolve
from symbayes.kernel.terms import RELATIONS, ZERO, Name, Table, Term, call, plus, times
from symbayes.runtime import limits
from symbayes.solvers.elimination.auxiliary import WIDE
from symbayes.solvers.elimination.product import Product

MANY = 4  # fewer variables than this are summed one at a time, unless they are totals themselves
LARGE_PAIR = 500  # cells
MOST_CASES = 1000  # of the other variables on which the items depend
Totals = dict[str, dict[Term, tuple[Term, ...]]]  # for each name and sum, its terms in that sum


def convolution(
    product: Product,
    values: Mapping[str, Axis],
    network: Network,
    names: Callable[[], tuple[str, str]],
) -> Convolve | None:
    """`names` gives new names for the total and for its table."""
    wide = {
        factor: network.formula(factor) or factor
        for factor in product.counts
        if len(factor.names) > 1
        and not isinstance(factor, Table)
        and network.tables.conditional(factor) is None
        and prod(len(values.get(name, [0])) for name in factor.names) > WIDE
    }
    totals: Totals = defaultdict(dict)
    elsewhere = {name for form in wide.values() for name in _read(form, totals)}
    groups: dict[frozenset[Term], dict[str, Term]] = defaultdict(dict)
    for name in product.ranges:
        if name in totals and name in values and name not in elsewhere:
            if len(spellings := set(totals[name].values())) == 1:
                groups[frozenset(totals[name])][name] = plus(*spellings.pop())
    for sums, group in sorted(groups.items(), key=lambda item: -len(item[1])):
        own = {name: [f for f in product.touching[name] if f not in wide] for name in group}
        own = {n: fs for n, fs in own.items() if all(f.names & group.keys() == {n} for f in fs)}
        parts, factors = {n: group[n] for n in own}, [f for fs in own.values() for f in fs]
        is_total = (
            len(own) == 2
            and prod(len(values[name]) for name in own) > LARGE_PAIR
            and any(
                isinstance(f, Table) or (network.formula(f) or f).has("convolution")
                for f in factors
            )
        )
        if (len(own) >= MANY or is_total) and (found := _masses(parts, own, values, network)):
            (name, table), (shared, masses) = names(), found
            tests = [f for f in product.factors if f in wide and not f.names.isdisjoint(parts)]
            output = times(*(_with_total(wide[f], sums, parts, Name(name)) for f in tests))
            return Convolve(
                name,
                call("range", as_term(masses.axes[-1][0]), as_term(masses.axes[-1][-1])),
                tuple(tests),
                output,
                plus(*parts.values()),
                tuple((n, product.ranges[n]) for n in parts),
                tuple(factors),
                Table(table, (*shared, name), masses),
            )
    return None


def _terms(term: Term, *, is_negative: bool = False) -> Iterator[Term]:
    """The terms of a sum, or of the difference of a relation's sides, each with its sign."""
    if term.head == "add":
        for part in term.children:
            yield from _terms(part, is_negative=is_negative)
    elif term.head == "neg":
        yield from _terms(term.children[0], is_negative=not is_negative)
    else:
        yield call("neg", term) if is_negative else term


def _sides(term: Term) -> list[list[Term]]:
    if term.head in RELATIONS:
        return [list(_terms(term.children[0])), list(_terms(term.children[1], is_negative=True))]
    return [list(_terms(term))] if term.head == "add" else []


def _read(term: Term, totals: Totals) -> Iterator[str]:
    """Note each term of a sum that has one name. Yields the names that occur in any other way."""
    if not (sides := _sides(term)):
        if not term.head:
            yield from term.names
        for child in term.children if term.head else ():
            yield from _read(child, totals) if child.names else ()
        return
    found = defaultdict(list)
    for part in (part for side in sides for part in side):
        if len(part.names) == 1:
            found[min(part.names)].append(part)
        else:
            yield from _read(part.children[0] if part.head == "neg" else part, totals)
    for name, parts in found.items():
        totals[name][term] = tuple(parts)


def _with_total(term: Term, sums: frozenset[Term], parts: Mapping[str, Term], total: Term) -> Term:
    def visit(node: Term) -> Term:
        if node.names.isdisjoint(parts):
            return node
        if node not in sums:
            return node.map(visit)
        left, *right = (
            [visit(t) for t in side if len(t.names) != 1 or min(t.names) not in parts]
            for side in _sides(node)
        )
        if not right:
            return plus(total, *left)
        return call(node.head, plus(total, *left), plus(ZERO, *(-t for t in right[0])))

    return visit(term)


def _masses(
    parts: Mapping[str, Term],
    own: Mapping[str, Sequence[Term]],
    values: Mapping[str, Axis],
    network: Network,
) -> tuple[list[str], Weights] | None:
    """The other names, and for their values the weight of each total; None unless it is numbers."""
    shared = sorted({n for fs in own.values() for f in fs for n in f.names} - parts.keys())
    if not values.keys() >= set(shared) or prod(len(values[n]) for n in shared) > MOST_CASES:
        return None
    steps = {n: [network.numbers(t, {n: x}) for x in values[n]] for n, t in parts.items()}
    if any(type(step) is not int for each in steps.values() for step in each):
        return None
    low, high = (sum(map(end, steps.values())) for end in (min, max))
    cases = list(assignments({name: values[name] for name in shared}))
    if not 2 <= high - low < MAX_LISTED or len(cases) * (high - low) > limits.current().cells:
        return None
    weights = {name: network.factors.function(own[name], values) for name in parts}
    cells: list[Value] = []
    for known in cases:
        items: Counter[tuple[Value, ...]] = Counter()
        for name, each in steps.items():
            tick("adding many draws")
            least = min(each)
            item: list[Value] = [0] * (max(each) - least + 1)
            for x, step in zip(values[name], each, strict=True):
                if not isinstance(weight := weights[name]({**known, name: x}), NUMBER):
                    return None
                item[step - least] += weight
            items[tuple(item)] += 1
        cells.append(_multiplied([fmpq_poly(list(item)) ** n for item, n in items.items()]))
    axes = (*(values[name] for name in shared), tuple(range(low, high + 1)))
    return shared, Weights.of_polynomials(axes, cells)


def _multiplied(polynomials: Sequence[Any]) -> Any:
    half = len(polynomials) // 2
    tick("adding many draws")
    return (
        _multiplied(polynomials[:half]) * _multiplied(polynomials[half:])
        if half
        else polynomials[0]
    )
