"""Replay of variable elimination: every table is recomputed, and every integral checked."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import equal, settle, without_constant
from symbayes.kernel.algebra.divisors import new_divisors
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import Span
from symbayes.kernel.balls.work import tick
from symbayes.kernel.context import Context, same_value
from symbayes.kernel.derivation import Rule
from symbayes.kernel.errors import require
from symbayes.kernel.evaluation import arithmetic
from symbayes.kernel.evaluation.arithmetic import Value, assignments, lift
from symbayes.kernel.evaluation.evaluator import Evaluator
from symbayes.kernel.factors.cells import Axis, Weights
from symbayes.kernel.factors.monomials import names_in
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model.domains import knowing, of_set
from symbayes.kernel.model.nodes import Domain
from symbayes.kernel.rules.elimination import sums
from symbayes.kernel.rules.elimination.moves import (
    Convolve,
    Integrate,
    IntegrateParametric,
    Introduce,
    Move,
    Piece,
    SolveFor,
    SumOut,
)
from symbayes.kernel.rules.elimination.parametric import check_parametric
from symbayes.kernel.rules.elimination.pieces import check_pieces
from symbayes.kernel.rules.elimination.totals import check_convolution, is_unchanged
from symbayes.kernel.terms import (
    EVENTS,
    Name,
    Over,
    Table,
    Term,
    call,
    head,
    operands,
    substitute,
    summed,
    times,
)


@dataclass(frozen=True)
class Eliminate(Rule):
    """Variables summed or integrated out of a product of factors, one move after another."""

    moves: tuple[Move, ...]

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_eliminate(self, before, after, context)


Values = Mapping[str, Sequence[Value]]


def check_eliminate(rule: Eliminate, before: Term, after: Term, context: Context) -> None:
    require(isinstance(before, Over) and before.op == "sum", "there is no sum")
    assert isinstance(before, Over)
    ranges = dict(before.ranges)
    factors: dict[Term, int] = {}
    mentions: dict[str, list[Term]] = defaultdict(list)

    def add(new: Sequence[Term]) -> None:
        for factor in new:
            factors[factor] = factors.get(factor, 0) + 1
            for name in factor.names:
                mentions[name].append(factor)

    def take(name: str, members: Term) -> list[Term]:
        """All the factors that mention a name, which is summed over no longer."""
        require(ranges.pop(name, None) == members, "that is not the variable's range")
        return [f for f in mentions.pop(name, ()) for _ in range(factors.pop(f, 0))]

    def spend(used: Sequence[Term]) -> None:
        for factor in used:
            require(factors.get(factor), "there is no such factor")
            factors[factor] -= 1

    add(operands(before.body, "mul"))
    require(
        all(s.names.isdisjoint(ranges) for s in ranges.values()), "the ranges depend on each other"
    )
    domains = {name: of_set(members) for name, members in (*context.ranges, *before.ranges)}
    listed = {name: d.values for name, d in domains.items() if d.values is not None}
    unlisted = [name for name in ranges if not domains[name].values]
    for move in rule.moves:
        tick("checking")
        if isinstance(move, Introduce):
            require(
                move.name not in domains and context.is_fresh(move.name, before), "a name is reused"
            )
            domains[move.name] = of_set(move.members)
            if values := domains[move.name].values:
                listed[move.name] = values
            else:
                unlisted.append(move.name)
            if isinstance(move, Convolve):
                taken = Counter(factor for pair in move.summed for factor in take(*pair))
                require(taken == Counter((*move.inputs, *move.factors)), "a factor is left out")
                check_convolution(move, listed, context.network)
                link: Term = move.table
            else:
                link = _check_introduce(move, domains, ranges, context)
                spend(move.inputs)
            add([*operands(move.output, "mul"), link])
            ranges = {move.name: move.members, **ranges}
            continue
        inputs = take(move.name, move.members)
        guards = [factor for factor in move.inputs if move.name not in factor.names]
        spend(guards)
        inputs += guards
        is_all = inputs == list(move.inputs) or Counter(inputs) == Counter(move.inputs)
        require(is_all, "a factor that mentions the variable is left out")
        require(move.name not in move.output.names, "the variable is still there")
        if guards or not (isinstance(move, SumOut) and _is_integer_sum(move, listed, context)):
            rest = {
                n: domains[n] for n in (ranges if len(ranges) < 40 else unlisted) if n in ranges
            }
            _check_move(move, domains, knowing(context.assumed, rest), context)
        add(operands(move.output, "mul"))
    left = times(*(factor for factor, count in factors.items() for _ in range(count)))
    require(context.same(summed(ranges.items(), left), after), "wrong result")


def _is_integer_sum(move: SumOut, listed: Mapping[str, Axis], context: Context) -> bool:
    """Whether the sum is one of tables of whole numbers. If it is, it is recomputed."""
    network, output = context.network, move.output
    is_table = isinstance(output, Table) and isinstance(output.cells, Weights)
    if not listed.get(move.name) or (not is_table and output.names):
        return False
    tables = [table for f in move.inputs if (table := network.factors.table(f, listed)) is not None]
    if len(tables) < len(move.inputs):
        return False
    if isinstance(output, Table) and is_table:
        found = sums.total(tables, move.name, output.scope, listed)
        require(found.is_written_as(output.cells), "a cell is wrong")
        return True
    if any(table.scope != (move.name,) for table in tables):
        return False
    value = sums.total(tables, move.name, (), listed).get((), 0)
    require(same_value(value, network.numbers(output), context.assumed), "a cell is wrong")
    return True


def _listed(terms: Sequence[Term], domains: Mapping[str, Domain]) -> dict[str, Axis]:
    named = sorted(frozenset().union(*(term.names for term in terms)) & domains.keys())
    return {name: values for name in named if (values := domains[name].values) is not None}


def _check_move(
    move: Move, domains: Mapping[str, Domain], assumed: Assumptions, context: Context
) -> None:
    network, domain = context.network, domains[move.name]
    if isinstance(move, SolveFor):
        equation, *rest = move.inputs
        require(head(equation) == "eq" and not domain.is_continuous, "not an equation for a count")
        gap, x, value = map(
            network.written.expression,
            (equation.children[0] - equation.children[1], Name(move.name), move.value),
        )
        require(any(equal(gap, side * (x - value), assumed) for side in (1, -1)), "wrong solution")
        others = (substitute(factor, {move.name: move.value}) for factor in rest)
        require(move.output == times(call("in", move.value, move.members), *others), "wrong value")
        return
    if isinstance(move.output, Table):
        require(names_in(move.output.cells) <= move.output.free, "the table hides a name")
    values = _listed([*move.inputs, move.output], domains)
    values.pop(move.name, None)
    if isinstance(move, IntegrateParametric):
        require(domain.span is not None, "there is nothing to integrate over")
        assert domain.span is not None
        check_parametric(move, values, domain.span, assumed, network)
        return
    found: dict[tuple[Value, ...], Value] = {}
    if not isinstance(move, Integrate):
        require(domain.values is not None, "the sum is not finite")
        terms = defaultdict(list)
        every = {**values, move.name: domain.values or ()}
        for known, value in _nonzero(move.inputs, every, network.numbers):
            terms[tuple([known[name] for name in values])].append(value)
        found = {key: arithmetic.total(parts) for key, parts in terms.items()}
    else:
        require(domain.span is not None, "there is nothing to integrate over")
        assert domain.span is not None
        x = sympy.Symbol(move.name)
        if not move.scope:
            body = network.written.expression(times(*move.inputs))
            value = check_pieces(move.pieces.get((), ()), body, x, domain.span, assumed)
            output = network.written.expression(move.output)
            require(same_value(value, output, assumed), "wrong value")
            require(not new_divisors(output, assumed, value), "it divides by what may be zero")
            return
        require(set(move.scope) == set(values), "the cells are over the wrong names")
        for known, body in _nonzero(move.inputs, values, network.numbers):
            pieces = move.pieces.get(tuple(known[name] for name in move.scope), ())
            size, kernel = without_constant(lift(body), x)
            value = _checked(pieces, kernel, x, domain.span, assumed)
            found[tuple(known[name] for name in values)] = arithmetic.product([size, value])
    claimed = {
        tuple([known[name] for name in values]): value
        for known, value in _nonzero([move.output], values, network.numbers)
    }
    for key in found.keys() | claimed.keys():
        require(same_value(found.get(key, 0), claimed.get(key, 0), assumed), "a cell is wrong")


@lru_cache(maxsize=5000)
def _checked(
    pieces: tuple[Piece, ...], kernel: Expr, x: Expr, span: Span, assumed: Assumptions
) -> Expr:
    value = settle(check_pieces(pieces, kernel, x, span, assumed), assumed)
    return value if symbols_in(value) else simplify(value, assumed)


def _nonzero(
    factors: Sequence[Term], values: Values, evaluate: Evaluator
) -> Iterator[tuple[dict[str, Value], Value]]:
    """Plain nested loops over all values. A branch is left as soon as a factor is zero on it."""
    tables = [f for f in factors if isinstance(f, Table)]
    first = max(tables, key=lambda table: len(table.scope), default=None)
    seeded = list(first.scope) if first is not None else []
    require(set(seeded) <= set(values), "a table has a name that is not listed")
    formulas = {
        f.children[0].name: f.children[1]
        for f in factors
        if head(f) == "eq" and isinstance(f.children[0], Name) and f.names <= set(values)
    }
    order = seeded + sorted((n for n in values if n not in seeded), key=lambda n: n in formulas)
    levels: list[list[Any]] = [[] for _ in range(len(order) + 1)]
    for factor in sorted(factors, key=lambda f: head(f) not in EVENTS):
        depth = max((order.index(n) + 1 for n in factor.names if n in values), default=0)
        levels[max(depth, len(seeded))].append(_cached(factor, order, evaluate))
    allowed = {name: set(members) for name, members in values.items()}
    known: dict[str, Value] = {}

    def loop(depth: int, parts: list[Value]) -> Iterator[tuple[dict[str, Value], Value]]:
        own = []
        for factor in levels[depth]:
            own.append(value := factor(known))
            if type(value) is int and value == 0:
                return
        parts = [arithmetic.product(parts + own)] if own else parts
        if depth == len(order):
            yield known, parts[0]
            return
        tick("checking")
        name, members = order[depth], values[order[depth]]
        if name in formulas and formulas[name].names <= set(order[:depth]):
            members = [x for x in [evaluate(formulas[name], known)] if x in allowed[name]]
        for known[name] in members:
            yield from loop(depth + 1, parts)

    for key in first.cells if first is not None else [()]:
        if all(x in allowed[name] for name, x in zip(seeded, key, strict=True)):
            known.update(zip(seeded, key, strict=True))
            yield from loop(len(seeded), [1])


def _cached(factor: Term, order: Sequence[str], evaluate: Evaluator) -> Any:
    compiled, names = evaluate.compile(factor), [n for n in order if n in factor.names]
    if len(names) == len(order) or (isinstance(factor, Table) and not factor.free):
        return compiled
    seen: dict[tuple[Value, ...], Value] = {}

    def value(known: Mapping[str, Value]) -> Value:
        key = tuple([known[name] for name in names])
        if key not in seen:
            seen[key] = compiled(dict(zip(names, key, strict=True)))
        return seen[key]

    return value


def _check_introduce(
    move: Introduce, domains: Mapping[str, Domain], ranges: Mapping[str, Term], context: Context
) -> Term:
    """The factor that ties the new name to its meaning."""
    network, new, domain = context.network, Name(move.name), domains[move.name]
    require(move.name not in move.meaning.names, "a name is defined by itself")
    if domain.values is not None:
        allowed, meaning = set(domain.values), network.numbers.compile(move.meaning)
        each = assignments(_listed([move.meaning], domains))
        require(all(meaning(known) in allowed for known in each), "a running total misses a value")
        require(is_unchanged(move, network), "the factor is changed")
        return call("eq", new, move.meaning)
    inner = context.within(ranges.items())
    require(domain.is_continuous and inner.is_member(move.meaning, move.members), "out of range")
    restored = substitute(move.output, {move.name: move.meaning})
    require(inner.same(restored, times(*move.inputs)), "the factor is changed")
    return call("delta", new - move.meaning)
