"""An indexed variable named as a whole, as in sum(x), max(x) < 1 and x = [1, 0, 1]."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symbayes.kernel.errors import InputError
from symbayes.kernel.model.folding import fold
from symbayes.kernel.terms import (
    BLANK,
    Apply,
    Name,
    Over,
    Term,
    Var,
    as_integer,
    both,
    call,
    head,
    negation,
    num,
    substitute,
)
from symbayes.language.compiling.integers import between_fixed_ends

if TYPE_CHECKING:
    from symbayes.language.compiling.unfold import Unfolder

_AGGREGATES = ("sum", "prod", "min", "max")


def over_whole(terms: Unfolder, term: Apply, typed: tuple[Term, ...]) -> Term:
    """Functions of a whole indexed variable, as sums or events over its index."""
    kind, args = term.head, term.args
    each = [arg for arg in args if isinstance(arg, Over) and arg.op == "each"]
    if each and len(args) == 1 and kind in (*_AGGREGATES, "mean", "len"):
        (_, extent), body = each[0].ranges[0], each[0].body
        size = extent.children[1] - extent.children[0] + 1 if head(extent) == "range" else None
        size = size if as_integer(extent.children[0]) != 1 or size is None else extent.children[1]
        size = size or num(len(extent.children))
        if kind == "len":
            return size
        if kind == "mean":
            return between_fixed_ends(terms, Over("sum", each[0].ranges, body)) / size
        return between_fixed_ends(terms, Over(kind, each[0].ranges, body))
    if kind in ("eq", "ne") and (each or "list" in map(head, args)):
        same = _same_items(terms, args, typed)
        return same if kind == "eq" else fold(call("not", same))
    if kind in ("lt", "le", "gt", "ge") and (bound := _bound_on_all(term)) is not None:
        return bound
    if kind == "index" and each[:1] == [args[0]]:
        return fold(call("index", terms.ground(args[0]), *args[1:]))
    return fold(term)


def _same_items(terms: Unfolder, sides: tuple[Term, ...], typed: tuple[Term, ...]) -> Term:
    left, right = sides
    if isinstance(left, Over) and isinstance(right, Over) and left.ranges[0][1].names:
        if left.ranges[0][1] != right.ranges[0][1]:
            raise InputError("the two sides of the equation have different indices")
        other = substitute(right.body, {right.ranges[0][0]: Name(left.ranges[0][0])})
        return Over("all", left.ranges, call("eq", left.body, other))
    if isinstance(left, Over) and left.ranges[0][1].variables and head(right) == "list":
        (i, extent), size = left.ranges[0], len(right.children)
        last = extent.children[0] + (size - 1)
        fixed = Over("each", ((i, call("range", extent.children[0], last)),), left.body)
        return both(call("eq", extent.children[1], last), _same_items(terms, (fixed, right), typed))
    left, right = terms.ground(left), terms.ground(right)
    subject = next((t.name for t in typed if isinstance(t, Var)), "one side")
    if head(left) != "list" or head(right) != "list":
        if isinstance(left, Over) or isinstance(right, Over):
            raise InputError(f"{subject} has a symbolic length", "Give the length a value.")
        mend = f"Compare one entry, as {subject}[1], or all of them with a list."
        raise InputError(f"a list is compared with a single value, in {subject}", mend)
    if len(left.children) != len(right.children):
        sizes = f"{len(left.children)} entries but the list has {len(right.children)}"
        raise InputError(f"{subject} has {sizes}", "Write _ for an entry that was not observed.")
    pairs = zip(left.children, right.children, strict=True)
    return both(*(terms.unfold(call("eq", a, b)) for a, b in pairs if BLANK not in (a, b)))


def _bound_on_all(term: Apply) -> Term | None:
    """A bound on the largest or least item, as an event about every item."""
    flipped = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
    for kind, (extreme, bound) in ((term.head, term.args), (flipped[term.head], term.args[::-1])):
        if isinstance(extreme, Over) and extreme.op in ("max", "min") and extreme.body.variables:
            if not bound.variables and bound.names.isdisjoint(name for name, _ in extreme.ranges):
                each = call(kind, extreme.body, bound)
                if (extreme.op == "max") == (kind in ("lt", "le")):
                    return Over("all", extreme.ranges, each)
                return negation(Over("all", extreme.ranges, negation(each)))
    return None
