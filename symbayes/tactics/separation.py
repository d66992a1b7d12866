"""What a condition tells about: d-separation, and the parts of a condition that are data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from symbayes.kernel.model.plates import mentioned
from symbayes.kernel.terms import TRUE, Term, Var, both, conjuncts
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.questions.lengths import lengths_of

Values = Mapping[Term, Term]


class Conditions(NamedTuple):
    """What is given. The `context` only sets causes, to the values `fixed`; the rest is `data`."""

    data: Term
    context: Term
    fixed: Values


def informed(network: CompiledModel, values: Values, fixed: Values) -> list[Var]:
    """The variables that the values tell something about: their own, and their free ancestors."""
    nodes = [network.node(v) for v in values if isinstance(v, Var)]
    causes = (v for node in nodes for v in (*node.targets, *node.parents_under(fixed)))
    return network.ancestors(causes, fixed)


def _overlap(a: Sequence[Var], b: Sequence[Var]) -> bool:
    """An item with a symbolic index may be any other of its plate."""
    if not set(a).isdisjoint(b):
        return True
    loose = {v.name for v in filter(attrgetter("names"), (*a, *b))}
    return bool(loose and loose & {v.name for v in a} & {v.name for v in b})


def _with_siblings(network: CompiledModel, variables: list[Var]) -> list[Var]:
    """With the others that are drawn together with them."""
    if not network.has_joint_draws:
        return variables
    return [*variables, *(t for v in variables if not v.names for t in network.node(v).targets)]


def is_upstream(network: CompiledModel, fixed: Values, subject: Term, apart: Term = TRUE) -> bool:
    """Whether the fixed variables d-separate the subject from their own ancestors and from `apart`.

    In a -> b -> c with b fixed, that is so of c, with a apart. It is not so of a.
    """
    own = _with_siblings(network, mentioned(network, subject, fixed))
    return not _overlap(own, [*informed(network, fixed, fixed), *mentioned(network, apart, fixed)])


def divided(network: CompiledModel, subject: Term, given: Term) -> Conditions:
    """Each part that sets values is context, unless it tells about the subject or the data."""
    context: dict[Term, Values] = {}
    for part in conjuncts(given):
        values, rest = network.assignments(part)
        if not rest and all(known.keys().isdisjoint(values) for known in context.values()):
            context[part] = values
    while True:
        data = both(*(part for part in conjuncts(given) if part not in context))
        telling = _telling(network, subject, data, context) if context else []
        if not telling:
            return Conditions(data, both(*context), network.assignments(both(*context))[0])
        for part in telling:
            del context[part]


def _telling(
    network: CompiledModel, subject: Term, data: Term, context: dict[Term, Values]
) -> list[Term]:
    fixed = {variable: value for values in context.values() for variable, value in values.items()}
    reached = mentioned(network, subject, fixed) + mentioned(network, data, fixed)
    own = _with_siblings(network, reached)
    typical = [v for v in own if v.names and not v.names <= set(network.symbols)]
    return [
        part
        for part, values in context.items()
        if _overlap(own, informed(network, values, fixed))
        or _overlap(typical, [v for v in values if isinstance(v, Var)])
        or not lengths_of(network, part).isdisjoint(network.terms.variables(data))
    ]
