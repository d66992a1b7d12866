"""Factors that are mostly zero or hold formulas, multiplied and summed cell by cell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from math import inf
from operator import not_
from typing import Any

import sympy

from symbayes.kernel.balls.work import tick
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation import arithmetic
from symbayes.kernel.evaluation.arithmetic import Value
from symbayes.kernel.evaluation.evaluator import Evaluator
from symbayes.kernel.terms import EVENTS, Name, Table, Term, head
from symbayes.runtime import limits

Values = Mapping[str, Sequence[Value]]
Cells = dict[tuple[Any, ...], Value]


def solved_for(factor: Term) -> tuple[str, Term] | None:
    """The name and the formula, if the factor is the condition `name = formula`."""
    if head(factor) == "eq":
        name, formula = factor.children
        if isinstance(name, Name) and name.name not in formula.names:
            return name.name, formula
    return None


def multiplied(
    factors: Sequence[Term], values: Values, evaluate: Evaluator
) -> tuple[list[str], Cells]:
    """The cells of a product that are not zero. Each factor extends the cells found so far."""
    scope: list[str] = []
    cells: Cells = {(): 1}
    waiting = list(factors)
    determined = {solved[0] for solved in map(solved_for, factors) if solved}

    def growth(factor: Term) -> tuple[float, bool]:
        new = [n for n in factor.names if n in values and n not in scope]
        if (solved := solved_for(factor)) is not None and solved[0] in new:
            new.remove(solved[0])
        elif not isinstance(factor, Table) and not determined.isdisjoint(new):
            return inf, True  # an equation will give that name its value
        size = 1.0
        for name in new:
            size *= len(values[name])
        if isinstance(factor, Table):
            size = min(size, len(factor.cells))
        return (size / (4 if head(factor) in EVENTS else 1), head(factor) not in EVENTS)

    while waiting and cells:
        inside = set(scope)
        is_ready = [inside.issuperset(f.names & values.keys()) for f in waiting]
        ready = list(compress(waiting, is_ready))
        if ready:
            waiting = list(compress(waiting, map(not_, is_ready)))
            cells = _scaled(cells, scope, sorted(ready, key=growth), evaluate)
            continue
        factor = waiting.pop(waiting.index(min(waiting, key=growth)))
        new = [n for n in values if n in factor.names and n not in scope]
        solved = solved_for(factor)
        if solved is not None and solved[0] in new and solved[1].names <= set(values):
            new.remove(solved[0])
            cells = _determined(
                _extended(cells, new, values), scope + new, solved, values, evaluate
            )
            scope += [*new, solved[0]]
        elif isinstance(factor, Table):
            cells = _joined(cells, scope, factor, new, values)
            scope += new
        else:
            scope += new
            cells = _scaled(_extended(cells, new, values), scope, [factor], evaluate)
    rest = [n for n in values if n not in scope and any(n in f.names for f in factors)]
    return scope + rest, cells


def _extended(cells: Cells, names: Sequence[str], values: Values) -> Cells:
    for name in names:
        if len(cells) * len(values[name]) > limits.current().cells:
            raise too_large()
        cells = {(*key, x): cell for key, cell in cells.items() for x in values[name]}
    return cells


def too_large() -> Unsupported:
    mend = "The variables depend on each other too densely to be summed out one at a time."
    most = int(limits.current().cells)
    return limits.past("cells", f"a table would have more than the limit of {most:,} cells", mend)


def _remembered(factor: Term, scope: Sequence[str], evaluate: Evaluator) -> Callable[[Any], Value]:
    """The factor as a function of a cell's key, worked out once for the values that it mentions."""
    compiled = evaluate.compile(factor)
    positions = [k for k, name in enumerate(scope) if name in factor.names]
    names = [scope[k] for k in positions]
    if len(positions) == len(scope):
        return lambda key: compiled(dict(zip(names, key, strict=True)))
    known: Cells = {}

    def value(key: tuple[Any, ...]) -> Value:
        own = tuple([key[k] for k in positions])
        if own not in known:
            known[own] = compiled(dict(zip(names, own, strict=True)))
        return known[own]

    return value


def _scaled(
    cells: Cells, scope: Sequence[str], factors: Sequence[Term], evaluate: Evaluator
) -> Cells:
    functions = [_remembered(factor, scope, evaluate) for factor in factors]
    result = {}
    for key, cell in cells.items():
        tick("deriving")
        parts = [cell]
        for function in functions:
            parts.append(value := function(key))
            if type(value) is int and value == 0:
                break
        else:
            result[key] = arithmetic.product(parts)
    return result


def _determined(
    cells: Cells, scope: list[str], solved: tuple[str, Term], values: Values, evaluate: Evaluator
) -> Cells:
    formula, allowed = _remembered(solved[1], scope, evaluate), set(values[solved[0]])
    return {(*key, x): cell for key, cell in cells.items() if (x := formula(key)) in allowed}


def _joined(cells: Cells, scope: list[str], table: Table, new: list[str], values: Values) -> Cells:
    shared = [name for name in table.scope if name not in new]
    mine, theirs = [scope.index(n) for n in shared], [table.scope.index(n) for n in shared]
    added = [table.scope.index(n) for n in new]
    allowed = [set(values[n]) for n in new]
    rows = defaultdict(list)
    for key, cell in table.cells.items():
        more = tuple([key[k] for k in added])
        if all(x in among for x, among in zip(more, allowed, strict=True)):
            rows[tuple([key[k] for k in theirs])].append((more, cell))
    result, most = {}, limits.current().cells
    for key, cell in cells.items():
        tick("deriving")
        for more, other in rows.get(tuple([key[k] for k in mine]), ()):
            result[key + more] = arithmetic.product([cell, other])
        if len(result) > most:
            raise too_large()
    return result


def summed_out(scope: list[str], cells: Cells, name: str, tidy: Callable[[Any], Any]) -> Cells:
    position = scope.index(name)
    groups = defaultdict(list)
    for key, cell in cells.items():
        groups[key[:position] + key[position + 1 :]].append(cell)
    totals = {key: arithmetic.total(parts) for key, parts in groups.items()}
    return {
        key: arithmetic.lower(tidy(total)) if isinstance(total, sympy.Basic) else total
        for key, total in totals.items()
        if total != 0
    }
