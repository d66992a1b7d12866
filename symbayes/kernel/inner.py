"""What becomes of the conditions on which an inner question has its value.

Theorem. If g(v) is the value of a question at V = v, for all v outside a set that has probability 0
given C, then g(V) may stand for that question in any other that is given C.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Derivation, Inner
from symbayes.kernel.errors import Unsupported, reject, require
from symbayes.kernel.model.network import Network
from symbayes.kernel.question import InnerQuestion
from symbayes.kernel.terms import (
    INTERVALS,
    ZERO,
    Over,
    Term,
    both,
    call,
    has_question,
    negation,
    prob,
)


class Unmet(Unsupported):
    """The question has a value only on a condition that may fail where the value is needed."""

    def __init__(self, question: Term, proviso: Term) -> None:
        super().__init__("an inner question may have no value where one is needed")
        self.question, self.proviso = question, proviso


def exceptions(
    shown: Inner, inner: InnerQuestion, provisos: Iterable[Term], network: Network
) -> Iterator[tuple[Derivation, Term]]:
    """For each condition on the arguments, the derivation that it fails with probability 0."""
    derivations = iter(shown.exceptions)
    for proviso in (each for each in provisos if not each.names.isdisjoint(inner.arguments)):
        if not has_question(proviso):
            if (derivation := next(derivations, None)) is None:
                reject("an inner question is not shown to have a value")
            is_null = Context(network, derivation.main.ranges).same(derivation.main.value, ZERO)
            require(is_null, "an inner question has no value in an event that can happen")
            yield derivation, prob(call("holds", inner.in_variables(failure(proviso))), inner.given)
        elif not _is_almost_sure(inner, proviso, network):
            raise Unmet(inner.term, proviso)


def failure(proviso: Term) -> Term:
    """The event in which a condition fails."""
    if proviso.head == "or":
        return both(*map(failure, proviso.children))
    return call("eq", *proviso.children) if proviso.head == "ne" else negation(proviso)


def _is_about_evidence(proviso: Term) -> bool:
    return proviso.head == "gt" and proviso.children[0].head == "P"


def _is_almost_sure(inner: InnerQuestion, proviso: Term, network: Network) -> bool:
    """Whether it only asks that the arguments have values that can happen, as they surely do."""
    if not _is_about_evidence(proviso):
        return False
    own = network.terms.ground(call("list", *inner.in_variables(proviso).variables)).variables
    return {variable.name for variable in own} <= inner.observed


def passed_on(inner: InnerQuestion, provisos: Iterable[Term], network: Network) -> Iterator[Term]:
    """The conditions on symbols alone, as conditions of the outer question."""
    for own in provisos:
        if own.names.isdisjoint(inner.arguments):
            proviso = inner.in_variables(own)
            if inner.varied and (proviso.names & inner.varied or has_question(proviso)):
                raise Unmet(inner.term, proviso)  # the optimum may lie just where it fails
            yield from _on_every_term(inner, proviso, network)


def _on_every_term(inner: InnerQuestion, proviso: Term, network: Network) -> list[Term]:
    """A condition on an index is a condition on every term of its sum."""
    for name, members in reversed(inner.indices):
        if name not in proviso.names:
            continue
        is_point = proviso.head == "ne" and proviso.names == {name} and not has_question(proviso)
        if is_point and members.head in INTERVALS:  # single points weigh nothing in an integral
            return []
        free = network.symbols.keys() if has_question(proviso) else proviso.names
        if not _is_about_evidence(proviso) and free <= dict(inner.indices).keys():
            raise Unmet(inner.term, proviso)
        proviso = Over("all", ((name, members),), proviso)
    return [proviso]
