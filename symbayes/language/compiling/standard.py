"""A distribution as it was typed, put in the standard form in which the kernel takes it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod

from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.model import laws
from symbayes.kernel.model.folding import constant, folded, is_constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.terms import (
    INF,
    INTERVALS,
    ONE,
    REALS,
    Term,
    Var,
    both,
    call,
    head,
    num,
)
from symbayes.language.resolution.family_words import check_arguments

MOST_LISTED = 200  # values of a variable that are gone through, to list those of another
_ARITY = {"Exactly": 1, "Categorical": 1, "Dirichlet": 1, "Multinomial": 2, "Proportional": 2}


def plain(law: Term, targets: Sequence[Var] = ()) -> Term:
    """The same distribution in a standard form: Categorical as a table, Uniform by its ends."""
    kind, args = head(law), law.children
    if len(args) != _ARITY.get(kind, len(args)):
        raise InputError(f"{kind} takes {_ARITY[kind]}, not {len(args)}, values")
    if laws.is_named(law):
        check_arguments(law)
        return law
    match kind:
        case "within":
            return _truncated(plain(args[0], targets), args[1])
        case "Categorical":
            chances = enumerate(_one_for_each_kind(kind, args[0]).children, 1)
            return call("table", *(call("pair", num(k), p) for k, p in chances))
        case "Dirichlet" | "Multinomial":
            return call(kind, *args[:-1], _one_for_each_kind(kind, args[-1]))
        case "Uniform":
            return _uniform(args[0], targets)
        case "Proportional" if targets:
            return _on_region(args[0], args[1], targets)
        case "Proportional" | "Exactly" | "table":
            return law
    raise Unsupported(f"{kind or 'this'} cannot be used as a distribution")


def _truncated(law: Term, members: Term) -> Term:
    if laws.is_continuous(law) and laws.is_set(members) and not laws.is_interval(members):
        raise InputError(
            "a continuous distribution has no weight on a set of separate values",
            "Truncate it to an interval, such as (0, 3); or write Proportional(weight, set).",
        )
    return call("within", law, members)


def _one_for_each_kind(family: str, entries: Term) -> Term:
    """A list. The row that an index picks from a list of lists is picked entry by entry."""
    if head(entries) == "list":
        return entries
    rows = entries.children[0].children if head(entries) == "index" else ()
    if not rows or any(head(row) != "list" for row in rows):
        raise InputError(f"{family} needs a list, one entry for each kind")
    columns = zip(*(row.children for row in rows), strict=False)
    return call("list", *(call("index", call("list", *c), *entries.children[1:]) for c in columns))


def _uniform(members: Term, targets: Sequence[Var]) -> Term:
    if head(members) == "list":
        mend = "Write Uniform({a, b}) or Uniform(a, b)."
        raise InputError("Uniform takes a set or two ends", mend)
    if head(members) in INTERVALS:
        return call("Uniform", *members.children)
    if targets and laws.is_interval(members):  # with gaps
        return _on_region(ONE, members, targets)
    return call("Uniform", members)


def _on_region(weight: Term, region: Term, targets: Sequence[Var]) -> Term:
    """One discrete variable has a set for its region, and several have an event."""
    if len(targets) == 1 and laws.is_set(region):
        while head(region) == "setminus" and (laws.is_interval(region) or region.names):
            region, gap = region.children
            weight = laws.guarded(call("not", call("in", targets[0], gap)), weight)
        return call("Proportional", weight, region)
    region = _with_fixed_sets(as_event(region, targets), targets)
    if len(targets) > 1 or (members := laws.listed(region, targets[0]) or REALS) == REALS:
        return call("Proportional", weight, region)
    return call("Proportional", laws.guarded(laws.beyond_sets(region, targets), weight), members)


def as_event(region: Term, targets: Sequence[Term]) -> Term:
    """A set holds each of the variables."""
    return both(*(call("in", t, region) for t in targets)) if laws.is_set(region) else region


def _with_fixed_sets(region: Term, targets: Sequence[Var]) -> Term:
    """The same region, in which no variable's first set depends on the others."""
    sets = {target: members for target in targets if (members := laws.listed(region, target))}
    for part in _alternatives(region):
        is_listed = head(part) == "in" and not laws.is_interval(part.children[1])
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
