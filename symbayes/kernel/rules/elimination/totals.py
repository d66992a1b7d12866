"""A new name for a total: that the factors are unchanged, and the table of a convolution."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from flint import fmpq_poly

from symbayes.kernel.balls.work import tick
from symbayes.kernel.errors import require
from symbayes.kernel.evaluation.arithmetic import NUMBER, Value, assignments
from symbayes.kernel.factors.cells import Axis, Weights
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.elimination.moves import Convolve, Introduce
from symbayes.kernel.terms import RELATIONS, ZERO, Term, operands, plus, substitute, times


def is_unchanged(move: Introduce, network: Network) -> bool:
    """Whether the output, with the meaning put back, is the inputs or their formulas."""
    restored = _spelling(substitute(move.output, {move.name: move.meaning}))
    formulas = (network.formula(factor) or factor for factor in move.inputs)
    return restored == _spelling(times(*move.inputs)) or restored == _spelling(times(*formulas))


def _spelling(term: Term) -> Hashable:
    """Equal for terms that differ only in how sums, products and extremes are grouped."""
    if term.head in RELATIONS:
        return term.head, _counted(*_signed(term.children[0], 1), *_signed(term.children[1], -1))
    if term.head in ("add", "neg"):
        parts = list(_signed(term, 1))
        return parts[0][1] if len(parts) == 1 and parts[0][0] == 1 else ("add", _counted(*parts))
    if term.head in ("mul", "and", "or", "max", "min"):
        return term.head, tuple(map(_spelling, _grouped(term, term.head)))
    return (term.head, tuple(map(_spelling, term.children))) if term.head else term


def _signed(term: Term, sign: int) -> Iterator[tuple[int, Hashable]]:
    if term.head in ("add", "neg"):
        for part in term.children:
            yield from _signed(part, -sign if term.head == "neg" else sign)
    elif term != ZERO:
        yield sign, _spelling(term)


def _counted(*parts: Hashable) -> Hashable:
    return frozenset(Counter(parts).items())


def _grouped(term: Term, kind: str) -> Iterator[Term]:
    is_list = kind in ("max", "min") and [part.head for part in term.children] == ["list"]
    for part in term.children[0].children if is_list else term.children:
        yield from _grouped(part, kind) if part.head == kind else [part]


def check_convolution(move: Convolve, values: Mapping[str, Axis], network: Network) -> None:
    """Each summed name has its own terms and factors, so their generating functions multiply."""
    summed = dict(move.summed).keys()
    require(is_unchanged(move, network), "the factor is changed")
    require(move.output.names.isdisjoint(summed), "a variable is still there")
    terms: dict[str, list[Term]] = defaultdict(list)
    factors: dict[str, list[Term]] = defaultdict(list)
    for part in operands(move.meaning, "add"):
        require(len(part.names) == 1 and part.names <= summed, "a term is not one variable's")
        terms[min(part.names)].append(part)
    for factor in move.factors:
        require(len(own := factor.names & summed) == 1, "a factor is not one variable's")
        factors[min(own)].append(factor)
    *shared, last = move.table.scope
    named = frozenset().union(*(factor.names for factor in move.factors)) - summed
    require(last == move.name and sorted(shared) == sorted(named), "the table has the wrong names")
    require(values.keys() >= {*summed, *move.table.scope}, "a name is not listed")
    added = {name: network.numbers.compile(plus(*terms[name])) for name in summed}
    steps = {name: [added[name]({name: x}) for x in values[name]] for name in summed}
    require(all(type(k) is int for each in steps.values() for k in each), "a term is not whole")
    ends = sum(map(min, steps.values())), sum(map(max, steps.values()))
    require(values[last] == tuple(range(ends[0], ends[1] + 1)), "the total misses a value")
    weights = {name: network.factors.function(factors[name], values) for name in summed}
    rows = []
    for known in assignments({name: values[name] for name in shared}):
        waiting = [
            _generating(steps[name], [weights[name]({**known, name: x}) for x in values[name]])
            for name in summed
        ]
        for k in range(0, 2 * len(summed) - 2, 2):
            tick("checking")
            waiting.append(waiting[k] * waiting[k + 1])
            waiting[k] = waiting[k + 1] = None
        rows.append(waiting[-1])
    found = Weights.of_polynomials(tuple(values[name] for name in move.table.scope), rows)
    require(found.is_written_as(move.table.cells) and not move.table.free, "a cell is wrong")


def _generating(steps: list[int], weights: list[Value]) -> Any:
    require(all(isinstance(weight, NUMBER) for weight in weights), "a weight is not a number")
    least, coefficients = min(steps), defaultdict(list)
    for step, weight in zip(steps, weights, strict=True):
        coefficients[step - least].append(weight)
    return fmpq_poly([sum(coefficients[k]) for k in range(max(coefficients) + 1)])
