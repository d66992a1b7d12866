"""Indexed variables of random length, in which an item exists only if the length reaches it."""

from __future__ import annotations

from collections.abc import Iterator

from symbayes.kernel.terms import (
    EVENTS,
    INF,
    RELATIONS,
    Over,
    Range,
    Term,
    Var,
    both,
    call,
    conjuncts,
    head,
    substitute,
)
from symbayes.language.compiling.compiled import CompiledModel


def is_uncertain(network: CompiledModel, term: Term) -> bool:
    """Whether it names an item of a variable whose length is random."""
    names = network.terms.of_random_length
    return bool(names) and any(v.name in names for v in term.variables)


def lengths_of(network: CompiledModel, term: Term) -> set[Var]:
    """The variables that decide whether the items which a term names exist."""
    if not network.terms.of_random_length:
        return set()
    items = (v for v in network.terms.variables(term) if not v.names)
    return {n for item in items for event in absences(network, item) for n in event.variables}


def absences(network: CompiledModel, term: Term) -> list[Term]:
    """The events in which this item is missing, or one of those that this statistic runs over."""
    if not is_uncertain(network, term):
        return []
    if isinstance(term, Over):
        return absences_over(network, term.ranges, term.body)
    if not isinstance(term, Var) or term.name not in network.terms.of_random_length:
        return []
    found: list[Term] = []
    for line, binding in network.terms.instances(term, network.assumed):
        for name, members in line.plates:
            members = network.terms.ground(substitute(members, binding))
            if members.variables and head(members) == "range":
                found.append(call("lt", members.children[1], binding[name]))
    return found


def absences_over(network: CompiledModel, ranges: tuple[Range, ...], body: Term) -> list[Term]:
    """An index that runs too far does so at one end of its range."""
    if not ranges:
        return [e for v in network.terms.ground(body).variables for e in absences(network, v)]
    name, members = ranges[0][0], network.terms.ground(ranges[0][1])
    if head(members) != "range" or members.children[0].variables:
        return []
    first, last = members.children
    inner = network.within([(name, call("range", first, INF if last.variables else last))])
    return [
        both(call("le", first, last), substitute(event, {name: end}))
        for event in absences_over(inner, ranges[1:], body)
        for end in ((first, last) if name in event.names else (first,))
    ]


def observed_items(network: CompiledModel, given: Term) -> Iterator[Var]:
    """The items of whose values an event says something, whatever else happens."""
    for part in conjuncts(network.terms.ground(given)):
        is_bare = isinstance(part.children[0] if head(part) == "not" else part, Var)
        if is_bare or head(part) in (*RELATIONS, "in"):
            yield from _always_used(call("list", *part.children) if part.head else part)


def _always_used(term: Term) -> Iterator[Var]:
    if isinstance(term, Var):
        yield term
    elif not isinstance(term, Over) and head(term) not in ("if", "select", *EVENTS):
        for child in term.children:
            yield from _always_used(child)
