"""The region of a Proportional draw: which of its variables are discrete, and with what values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod

from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.model.folding import constant, folded, is_constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.terms import (
    INF,
    INTERVALS,
    REALS,
    Term,
    Var,
    both,
    call,
    conjuncts,
    head,
)

MOST_LISTED = 200  # values of a variable that are gone through, to list those of another


def is_set(term: Term) -> bool:
    return head(term) in ("set", "range", "setminus", *INTERVALS)


def is_interval(members: Term) -> bool:
    while head(members) == "setminus":
        members = members.children[0]
    return head(members) in INTERVALS


def as_event(region: Term, targets: Sequence[Term]) -> Term:
    """A set holds each of the variables."""
    return both(*(call("in", t, region) for t in targets)) if is_set(region) else region


def support(region: Term, target: Var) -> Term:
    """The values that an event lists for a variable. If it lists none, the variable is real."""
    return _listed(region, target) or REALS


def _listed(event: Term, target: Var) -> Term | None:
    kind, args = head(event), event.children
    if kind == "in" and args[0] == target and not is_interval(args[1]):
        return None if target in args[1].variables else args[1]
    if kind == "eq" and target in args:
        value = args[1] if args[0] == target else args[0]
        return None if target in value.variables else call("set", value)
    if kind in ("and", "holds"):
        return next(filter(None, (_listed(part, target) for part in args)), None)
    if kind == "or":
        options = [_listed(part, target) for part in args]
        if all(members and head(members) == "set" for members in options):
            values = (x for members in options if members for x in members.children)
            return call("set", *dict.fromkeys(values))
    return None


def beyond_sets(region: Term, targets: Sequence[Var]) -> Term:
    """What the region says besides listing the values of its discrete variables."""
    listings = {call("in", target, support(region, target)) for target in targets}
    return both(*(part for part in conjuncts(region) if part not in listings))


def standard(region: Term, targets: Sequence[Var]) -> Term:
    """The same region, in which no variable's first set depends on the others."""
    sets = {target: members for target in targets if (members := _listed(region, target))}
    for part in _alternatives(region):
        is_listed = head(part) == "in" and not is_interval(part.children[1])
        exact = part.children[0].variables if is_listed else part.variables * (head(part) == "eq")
        if real := [v for v in exact if v in targets and v not in sets]:
            name = name_of(real[0])
            raise InputError(
                f"the region does not say whether {name} is discrete or continuous",
                f"List its values, as in {name} in {{0..9}}; or bound it by inequalities alone.",
            )
    tied = [target for target in sets if not set(targets).isdisjoint(sets[target].variables)]
    return both(*(call("in", t, _hull(t, sets, targets)) for t in tied), region)


def _alternatives(event: Term) -> list[Term]:
    """The parts of an event that `and` and `or` join."""
    if head(event) in ("and", "or", "holds"):
        return [part for child in event.children for part in _alternatives(child)]
    return [event]


def _hull(target: Var, sets: Mapping[Var, Term], targets: Sequence[Var]) -> Term:
    """A set that holds the target's own, whatever values the other variables take."""
    members = sets[target]
    while head(members) == "setminus":
        members = members.children[0]
    others = {v: sets.get(v, REALS) for v in members.variables}
    counts = [constant(s).count() if is_constant(s) else None for s in others.values()]
    if not members.names and 0 < prod(count or 0 for count in counts) <= MOST_LISTED:
        choices = product(*(map(as_term, constant(s).each()) for s in others.values()))
        each = [constant(folded(members, dict(zip(others, c, strict=True)))) for c in choices]
        if all(found.count() in range(MOST_LISTED) for found in each):
            return call("set", *map(as_term, dict.fromkeys(x for s in each for x in s.each())))
    if head(members) == "range":
        ends = zip(members.children, (-INF, INF), strict=True)
        return call(
            "range", *(e if set(targets).isdisjoint(e.variables) else far for e, far in ends)
        )
    if set(targets).isdisjoint(members.variables):
        return members
    name = name_of(target)
    raise Unsupported(
        f"the values of {name} depend on the variables that are drawn with it",
        f"List all its values first, as in {name} in {{0..9}}.",
    )
