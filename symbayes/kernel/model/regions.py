"""The region of a Proportional draw: which of its variables are discrete, and with what values."""

from __future__ import annotations

from collections.abc import Sequence

from symbayes.kernel.terms import INTERVALS, REALS, Term, Var, both, call, conjuncts, head


def is_set(term: Term) -> bool:
    return head(term) in ("set", "range", "setminus", *INTERVALS)


def is_interval(members: Term) -> bool:
    while head(members) == "setminus":
        members = members.children[0]
    return head(members) in INTERVALS


def support(region: Term, target: Var) -> Term:
    """The values that an event lists for a variable. If it lists none, the variable is real."""
    return listed(region, target) or REALS


def listed(event: Term, target: Var) -> Term | None:
    kind, args = head(event), event.children
    if kind == "in" and args[0] == target and not is_interval(args[1]):
        return None if target in args[1].variables else args[1]
    if kind == "eq" and target in args:
        value = args[1] if args[0] == target else args[0]
        return None if target in value.variables else call("set", value)
    if kind in ("and", "holds"):
        return next(filter(None, (listed(part, target) for part in args)), None)
    if kind == "or":
        options = [listed(part, target) for part in args]
        if all(members and head(members) == "set" for members in options):
            values = (x for members in options if members for x in members.children)
            return call("set", *dict.fromkeys(values))
    return None


def beyond_sets(region: Term, targets: Sequence[Var]) -> Term:
    """What the region says besides listing the values of its discrete variables."""
    listings = {call("in", target, support(region, target)) for target in targets}
    return both(*(part for part in conjuncts(region) if part not in listings))
