"""A Markov chain of symbolic length, crossed in one stride."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import sympy
from sympy import S

from symbayes.kernel.algebra.cases import equal
from symbayes.kernel.algebra.products import factorise
from symbayes.kernel.algebra.values import Span, order, put
from symbayes.kernel.context import Context, same_value
from symbayes.kernel.derivation import Provisos, Rule
from symbayes.kernel.errors import Unsupported, reject, require
from symbayes.kernel.evaluation.arithmetic import Value, as_term, assignments
from symbayes.kernel.evaluation.quoting import quote
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model import laws
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.nodes import Node
from symbayes.kernel.spelling import values_of
from symbayes.kernel.terms import ZERO, Term, Var, call

STEPS = "#n"
COUNTING = Span(S.One, is_integer=True)
MOST_STATES = 8
Matrix = Sequence[Sequence[Expr]]


@dataclass(frozen=True)
class Induction(Rule):
    """Chapman-Kolmogorov: if M is a chain's table for one step, that for n steps is M^n.

    `power` is M^n by induction: it is M at n = 1, and times M it is itself at n + 1.
    """

    power: tuple[tuple[Term, ...], ...]

    def check(self, before: Term, after: Term, context: Context) -> Provisos:
        network = context.network
        node, value, known = _ends(network, before)
        states, matrix = transitions(network, node, known)
        power = [[network.written.expression(entry) for entry in row] for row in self.power]
        _check_power(power, matrix, context)
        start, end = node.parents[0], node.targets[0]
        steps = {sympy.Symbol(STEPS): network.written.expression(end.index[-1] - start.index[-1])}
        for names in assignments(context.listed(before)):
            first, last = (constant(each, names) for each in (known[start], value))
            is_known = first in states and (last in states or isinstance(last, int | str))
            require(is_known, "an end of the chain is not at a known state")
            entry = power[states.index(first)][states.index(last)] if last in states else 0
            wanted = put(entry, steps) if entry else 0
            is_right = same_value(wanted, network.written(after, names), context.assumed)
            require(is_right, "that is not the entry of the chain's table")
        return _nonzero_divisors(power, context)


def _ends(network: Network, goal: Term) -> tuple[Node, Term, Mapping[Term, Term]]:
    """Of P(item = value | start), the item's draw, its value, and the values that are given."""
    asked, known = map(values_of, goal.children) if goal.head == "P" else ({}, {})
    item = next(iter(asked), None)
    is_item = len(asked) == 1 and isinstance(item, Var) and network.terms.ground(item) == item
    node = network.node(item) if is_item and isinstance(item, Var) else None
    if node is None or node.step is None or set(known) != set(node.parents):
        reject("it does not go from the start of a chain to one of its items")
    return node, asked[node.targets[0]], known


def _check_power(power: Matrix, matrix: Matrix, context: Context) -> None:
    n, size = sympy.Symbol(STEPS), len(matrix)
    assumed = context.assumed.within(n, COUNTING)
    require(list(map(len, power)) == [size] * size, "the chain's table has the wrong size")
    for u, v in product(range(size), repeat=2):
        first = put(power[u][v], {n: sympy.S.One})
        require(equal(first, matrix[u][v], assumed), "the table is wrong for one step")
        onward = sympy.Add(*(power[u][w] * matrix[w][v] for w in range(size)))
        require(equal(put(power[u][v], {n: n + 1}), onward, assumed), "the inductive step fails")


def _nonzero_divisors(power: Matrix, context: Context) -> list[Term]:
    """The conditions on the symbols under which the table divides by nothing that is zero."""
    network, assumed = context.network, context.assumed.within(sympy.Symbol(STEPS), COUNTING)
    powers = (p for row in power for entry in row for p in entry.atoms(sympy.Pow))
    divisors = {b for p in powers if p.exp.is_negative for b in factorise(p.base, assumed).powers}
    symbols = set(map(sympy.Symbol, network.symbols))
    doubtful = (b for b in divisors if symbols_in(b) <= symbols and not assumed.nonzero(b))
    return [
        call("ne", quote(base, list(network.symbols)), ZERO) for base in sorted(doubtful, key=order)
    ]


def transitions(
    network: Network, node: Node, known: Mapping[Term, Term]
) -> tuple[list[Value], list[list[Expr]]]:
    """The states, and the probability of going from each to each in one step."""
    (target,), start, step = node.targets, node.parents[0], node.step or node
    domains = [network.domain(variable).values for variable in (start, target)]
    states = list(dict.fromkeys(x for values in domains for x in values or ()))
    if None in domains or len(states) > MOST_STATES:
        raise Unsupported(f"a chain of symbolic length may have up to {MOST_STATES} states")
    previous = next(v for v in step.parents if v.name == target.name)

    def entry(before: Value, after: Value) -> Expr:
        cases, at = step.under({**known, previous: as_term(before)}).cases, [as_term(after)]
        masses = [(c.event, laws.mass(c.law, [target], at, laws.contains)) for c in cases]
        return network.numbers.expression(laws.by_cases(masses))

    return states, [[entry(u, v) for v in states] for u in states]
