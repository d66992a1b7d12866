"""Many independent variables that matter only through their total, summed out at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from math import prod

from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.factors.cells import Weights
from symbayes.kernel.factors.factor import Factors, convolved, totals
from symbayes.kernel.model.domains import MAX_LISTED
from symbayes.kernel.rules.elimination.moves import Convolve
from symbayes.kernel.terms import RELATIONS, ZERO, Name, Table, Term, call, plus, times
from symbayes.runtime import limits
from symbayes.solvers.elimination.auxiliary import WIDE
from symbayes.solvers.elimination.product import SumProduct

MANY = 4  # fewer variables than this are summed one at a time, unless they are totals themselves
LARGE_PAIR = 500  # cells
MOST_CASES = 1000  # of the other variables on which the items depend
Totals = dict[str, dict[Term, tuple[Term, ...]]]  # for each name and sum, its terms in that sum


def convolution(
    product: SumProduct, factors: Factors, names: Callable[[], tuple[str, str]]
) -> Convolve | None:
    """`names` gives new names for the total and for its table."""
    wide = {f: factors.network.formula(f) or f for f in product.counts if _is_wide(f, factors)}
    listed = [name for name in product.ranges if name in factors.values]
    for sums, group in _groups(wide.values(), listed):
        own = _independent(group, product, wide)
        parts = {name: group[name] for name in own}
        if not _is_worth_it(own, factors) or (found := _masses(parts, own, factors)) is None:
            continue
        (name, table), (shared, masses) = names(), found
        tests = [f for f in product.factors if f in wide and not f.names.isdisjoint(parts)]
        return Convolve(
            name,
            call("range", as_term(masses.axes[-1][0]), as_term(masses.axes[-1][-1])),
            tuple(tests),
            times(*(_with_total(wide[f], sums, parts, Name(name)) for f in tests)),
            plus(*parts.values()),
            tuple((n, product.ranges[n]) for n in parts),
            tuple(chain(*own.values())),
            Table(table, (*shared, name), masses),
        )
    return None


def _is_wide(term: Term, factors: Factors) -> bool:
    if len(term.names) < 2 or isinstance(term, Table):
        return False
    size = prod(len(factors.values.get(name, [0])) for name in term.names)
    return size > WIDE and factors.network.table(term) is None


def _groups(
    formulas: Iterable[Term], names: Iterable[str]
) -> list[tuple[frozenset[Term], dict[str, Term]]]:
    """Sums, and the names that occur only by one term in each of those; the largest group first."""
    occurrences: Totals = defaultdict(dict)
    elsewhere = {name for formula in formulas for name in _read(formula, occurrences)}
    groups: dict[frozenset[Term], dict[str, Term]] = defaultdict(dict)
    for name in names:
        if name in occurrences and name not in elsewhere:
            if len(spellings := set(occurrences[name].values())) == 1:
                groups[frozenset(occurrences[name])][name] = plus(*spellings.pop())
    return sorted(groups.items(), key=lambda item: -len(item[1]))


def _independent(
    group: Mapping[str, Term], product: SumProduct, wide: Container[Term]
) -> dict[str, list[Term]]:
    """The factors of each name that shares none but the wide ones with others of the group."""
    own = {name: [f for f in product.touching[name] if f not in wide] for name in group}
    return {n: fs for n, fs in own.items() if all(f.names & group.keys() == {n} for f in fs)}


def _is_worth_it(own: Mapping[str, Sequence[Term]], factors: Factors) -> bool:
    """For many variables, or for two with many values of which one is itself a total."""
    if len(own) != 2 or prod(len(factors.values[name]) for name in own) <= LARGE_PAIR:
        return len(own) >= MANY
    formulas = (factors.network.formula(term) or term for term in chain(*own.values()))
    return any(isinstance(formula, Table) or formula.has("convolution") for formula in formulas)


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


def _read(term: Term, occurrences: Totals) -> Iterator[str]:
    """Note each term of a sum that has one name. Yields the names that occur in any other way."""
    if not (sides := _sides(term)):
        if not term.head:
            yield from term.names
        for child in term.children if term.head else ():
            yield from _read(child, occurrences) if child.names else ()
        return
    found = defaultdict(list)
    for part in (part for side in sides for part in side):
        if len(part.names) == 1:
            found[min(part.names)].append(part)
        else:
            yield from _read(part.children[0] if part.head == "neg" else part, occurrences)
    for name, parts in found.items():
        occurrences[name][term] = tuple(parts)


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
    parts: Mapping[str, Term], own: Mapping[str, Sequence[Term]], factors: Factors
) -> tuple[list[str], Weights] | None:
    """The other names, and for their values the weight of each total; None unless it is numbers."""
    values, evaluate = factors.values, factors.network.numbers
    shared = sorted({name for term in chain(*own.values()) for name in term.names} - parts.keys())
    if not values.keys() >= set(shared):
        return None
    steps = {n: [evaluate(term, {n: x}) for x in values[n]] for n, term in parts.items()}
    if any(type(step) is not int for step in chain(*steps.values())):
        return None
    cases, spread = prod(len(values[name]) for name in shared), totals(steps)
    width = spread[-1] - spread[0]
    if cases > MOST_CASES or not 2 <= width < MAX_LISTED or cases * width > limits.current().cells:
        return None
    masses = convolved(factors, steps, own, shared)
    return None if masses is None else (shared, masses)
