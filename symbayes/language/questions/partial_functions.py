"""The events in which a formula has no value, less those that the ranges rule out.

Division, log and the like are partial functions. So is x[i], if the length of x is random.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from math import prod

from symbayes.kernel.algebra.cases import settle
from symbayes.kernel.errors import SymbayesError, Unsupported
from symbayes.kernel.evaluation.arithmetic import assignments
from symbayes.kernel.model.domains import knowing, valued
from symbayes.kernel.model.folding import constant, folded, is_constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.nodes import as_assignment
from symbayes.kernel.model.plates import observations, statistics
from symbayes.kernel.operators.numeric import function_of
from symbayes.kernel.terms import (
    EVENTS,
    FALSE,
    INF,
    QUESTIONS,
    RELATIONS,
    TRUE,
    ZERO,
    Label,
    Over,
    Range,
    Term,
    Var,
    both,
    call,
    conjuncts,
    has_question,
    head,
    kept_on_term,
    negation,
    substitute,
)
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.questions.equalities import without_density

QUOTIENTS = ("Odds", "BayesFactor")
FEW_VALUES = 100  # so many combinations of values are tried, one by one


def may_be_undefined(network: CompiledModel, term: Term) -> bool:
    return is_partial(term) or may_be_absent(network, term)


@kept_on_term
def is_partial(term: Term) -> bool:
    """Whether some part of it is defined only for some values."""
    if is_constant(term):
        return False
    return (
        head(term) in QUOTIENTS or any(_outside_domain(term)) or any(map(is_partial, term.children))
    )


def _outside_domain(term: Term) -> list[Term]:
    """The events in which this one operation is not defined."""
    kind, args = head(term), term.children
    if isinstance(term, Over) and term.op in ("max", "min") and head(args[0]) == "range":
        found = [call("gt", *args[0].children)]
    elif kind == "div":
        found = [call("eq", args[1], ZERO)]
    elif kind == "select":
        keys = call("set", *(pair.children[0] for pair in args[1:]))
        found = [call("not", call("in", args[0], keys))]
    elif record := function_of(term):
        found = [call(relation, args[k], ZERO) for k, relation in record.undefined]
    elif kind == "pow" and is_constant(args[1]) and not is_constant(args[0]):
        power = constant.expression(args[1])
        found = [call("eq", args[0], ZERO)] if power.is_negative else []
        found += [] if power.is_Integer else [call("lt", args[0], ZERO)]
    else:
        return []
    return [event for event in found if not is_constant(event)]


def undefined_in(network: CompiledModel, term: Term, guard: Term) -> Iterator[tuple[Term, Term]]:
    """Each part that may be undefined where the guard holds, inner ones first, and when it is."""
    is_defined = head(term) in QUESTIONS or not may_be_undefined(network, term)
    if is_defined or _are_items_known_to_exist(network, term):
        return
    for k, child in enumerate(() if isinstance(term, Over) else term.children):
        if may_be_undefined(network, child):
            yield from undefined_in(network, child, both(guard, *_guards(network, term, k)))
    for event in _outside_domain(term):
        if has_question(event) or not _is_ruled_out(network, event):
            yield term, both(guard, event)
        elif network.symbols and observations(network, event):
            yield from ((term, each) for each in without_density(network, event))
    for event in absences(network, term):
        if not is_ruled_out_by_guard(network, both(guard, event)):
            yield term, both(guard, event)


def _are_items_known_to_exist(network: CompiledModel, term: Term) -> bool:
    """Whether it is a list of data which also says that there are so many items."""
    if head(term) != "and" or is_partial(term) or term.has(Over):
        return False
    known = _beside_items(network, term)
    events = (event for v in term.variables for event in absences(network, v))
    return all(is_ruled_out_by_guard(network, both(known, event)) for event in events)


def _beside_items(network: CompiledModel, event: Term) -> Term:
    """What an event says without naming an item that may not exist."""
    return both(*(part for part in conjuncts(event) if not may_be_absent(network, part)))


def _guards(network: CompiledModel, term: Term, k: int) -> list[Term]:
    """What has to hold for the term's child number k to matter."""
    kind, args = head(term), term.children
    others = [*args[:k], *(arg for arg in args[k + 1 :] if not may_be_undefined(network, arg))]
    if kind == "if":
        return [] if k == 0 else [args[0] if k == 1 else negation(args[0])]
    if kind == "select" and k:
        return [call("eq", args[0], args[k].children[0])]
    if kind == "mul" and head(args[k]) == "log":  # x log x is 0 at 0
        return [call("ne", arg, ZERO) for arg in others]
    if kind == "mul":
        return [arg for arg in others if head(arg) in EVENTS]
    if kind == "or":
        return list(map(negation, others))
    return others if kind == "and" else []


def is_ruled_out_by_guard(network: CompiledModel, event: Term) -> bool:
    """Whether the last part of an event cannot hold, given those before it on its own variables."""
    *guards, undefined = conjuncts(event)
    own = [guard for guard in guards if set(guard.variables) <= set(undefined.variables)]
    values = dict(pair for guard in own if (pair := as_assignment(guard)))
    if folded(undefined, values) == FALSE or _is_ruled_out(network, undefined, both(*own)):
        return True
    return bool(own) and _is_never(network, both(*own, undefined))


def _is_never(network: CompiledModel, event: Term) -> bool:
    """Whether its variables have few values, and it holds for none."""
    if event.names or statistics(event):
        return False
    values = {name_of(v): network.domain(v).values or () for v in event.variables}
    with suppress(SymbayesError):
        if 0 < prod(map(len, values.values())) <= FEW_VALUES:
            truths = map(constant.truth(valued(event)), assignments(values))
            return all(truth == 0 for truth in truths)
    return False


def _is_ruled_out(network: CompiledModel, event: Term, known: Term = TRUE) -> bool:
    if _is_never(network, event):
        return True
    if any(not may_be_mass for _, may_be_mass in observations(network, event)):
        return True
    if statistics(both(event, known)) or both(event, known).has(Label):
        return False
    assumed = knowing(network.assumed, {name_of(v): network.domain(v) for v in event.variables})
    try:
        assumed = assumed.assuming(constant.expression(valued(known)))
        return bool(settle(constant.expression(valued(event)), assumed) == 0)
    except Unsupported:
        return False


def with_lengths(network: CompiledModel, given: Term) -> Term:
    """To have observed x[2] is to know that there are at least two items."""
    if not network.terms.of_random_length:
        return given
    known = _beside_items(network, network.terms.ground(given))
    furthest: dict[Term, list[Term]] = {}
    for item in observed_items(network, given):
        for event in absences(network, item):
            if not is_ruled_out_by_guard(network, both(known, event)):
                furthest.setdefault(event.children[0], []).append(event.children[1])
    lengths = [
        call("ge", length, index)
        for length, indices in furthest.items()
        for index in ([max(indices, key=constant)] if all(map(is_constant, indices)) else indices)
    ]
    return both(*dict.fromkeys((*lengths, *conjuncts(given)))) if lengths else given


def may_be_absent(network: CompiledModel, term: Term) -> bool:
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
    if not may_be_absent(network, term):
        return []
    if isinstance(term, Over):
        return absences_over(network, term.ranges, term.body)
    if not isinstance(term, Var) or term.name not in network.terms.of_random_length:
        return []
    found: list[Term] = []
    for line, binding in network.terms.instances(term):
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
