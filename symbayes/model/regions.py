"""The region of a Proportional draw: which of its variables are discrete, and which independent."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod

from symbayes.algebra.arithmetic import as_term
from symbayes.core.errors import InputError, Unsupported
from symbayes.core.terms import (
    INF,
    INTERVALS,
    ONE,
    REALS,
    TRUE,
    Term,
    Var,
    both,
    call,
    conjuncts,
    head,
    operands,
    times,
    walk,
)
from symbayes.model.folding import constant, folded, is_constant
from symbayes.model.names import name_of
from symbayes.model.statements import Define, Draw, Statement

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


def independently(statements: Sequence[Statement]) -> list[Statement]:
    """A joint Proportional of one factor for each variable is a draw for each.

    That matters if it is improper: a flat prior on which no data bear is then left aside.
    """
    joint = defaultdict(list)
    for line in statements:
        if isinstance(line, Draw) and len(line.targets) > 1:
            joint[line.targets].append(line)
    defined = {v.name for s in statements if joint and isinstance(s, Define) for v in _random(s)}
    apart: dict[Statement, list[Draw]] = {}
    for lines in joint.values():
        found: dict[Statement, list[Draw]]
        found = {line: _separately(line, defined) for line in lines}
        apart |= found if all(found.values()) else {}
    if not apart:
        return list(statements)
    return [each for line in statements for each in apart.get(line, [line])]


def _random(line: Define) -> tuple[Var, ...]:
    """The defined name, if it may stand for some of the variables of a draw."""
    return line.target.variables[:1] if line.value.variables else ()


def _separately(line: Draw, defined: set[str]) -> list[Draw]:
    """Nothing, unless the weight and the region both fall apart."""
    law, names = line.distribution, {t.name for t in line.targets if isinstance(t, Var)}
    if head(law) != "Proportional" or len(law.children) != 2:
        return []
    if any(v.name in defined | names and v not in line.targets for v in law.variables):
        return []
    weight, region = law.children
    top, bottom = weight.children if head(weight) == "div" else (weight, ONE)
    lists = (operands(top, "mul"), operands(bottom, "mul"), conjuncts(region))
    if is_set(region):
        lists = (*lists[:2], ())
    owners = {part: _owners(part, line.targets) for parts in (*lists, [region]) for part in parts}
    if any(len(owners[part]) > 1 for parts in lists for part in parts):
        return []
    if is_set(region) and not set(region.variables).isdisjoint(line.targets):
        return []
    draws = []
    for target in line.targets:
        above, below, tests = ([p for p in parts if target in owners[p]] for parts in lists)
        own = region if is_set(region) else both(*tests)
        law = call("Proportional", times(*above) / times(*below), REALS if own == TRUE else own)
        draws.append(replace(line, targets=(target,), distribution=law))
    return draws


def _owners(part: Term, targets: Sequence[Term]) -> list[Term]:
    """The variables that a factor is about. One that is about none goes with the first."""
    return [target for target in targets if target in walk(part)] or [targets[0]]
