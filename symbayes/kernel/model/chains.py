"""A chain with the same table at every step."""

from __future__ import annotations

from collections.abc import Mapping

from sympy import S

from symbayes.kernel.algebra.values import Span
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.arithmetic import Value, as_term
from symbayes.kernel.functions import Expr
from symbayes.kernel.model import laws
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.nodes import Node
from symbayes.kernel.terms import Term

STEPS = "#n"
COUNTING = Span(S.One, is_integer=True)
MOST_STATES = 8


def transitions(
    network: Network, node: Node, known: Mapping[Term, Term]
) -> tuple[list[Value], list[list[Expr]]]:
    """The states, and the probability of going from each to each in one step."""
    assert node.step is not None
    (target,), start = node.targets, node.parents[0]
    domains = [network.domain(variable).values for variable in (start, target)]
    states = list(dict.fromkeys(x for values in domains for x in values or ()))
    if None in domains or len(states) > MOST_STATES:
        raise Unsupported(f"a chain of symbolic length may have up to {MOST_STATES} states")
    previous = next(v for v in node.step.parents if v.name == target.name)

    def entry(before: Value, after: Value) -> Expr:
        assert node.step is not None
        cases = node.step.under({**known, previous: as_term(before)}).cases
        masses = [
            (c.event, laws.mass(c.law, [target], [as_term(after)], laws.contains)) for c in cases
        ]
        return network.numbers.expression(laws.by_cases(masses))

    return states, [[entry(u, v) for v in states] for u in states]
