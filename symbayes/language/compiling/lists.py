"""An indexed variable named as a whole, as in sum(x), max(x) < 1 and x = [1, 0, 1]."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from symbayes.kernel.errors import InputError
from symbayes.kernel.evaluation.arithmetic import Value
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

_AGGREGATES = ("sum", "prod", "min", "max")


class _Terms(Protocol):
    def unfold(self, term: Term) -> Term: ...
    def ground(self, term: Term) -> Term: ...
    def possible(self, quantity: Term) -> Sequence[Value] | None: ...


def over_whole(terms: _Terms, term: Apply, typed: tuple[Term, ...]) -> Term:
    """Functions of a whole indexed variable, as sums or events over its index."""
    kind, args = term.head, term.args
    each = [arg for arg in args if isinstance(arg, Over) and arg.op == "each"]
    if each and len(args) == 1 and kind in (*_AGGREGATES, "mean", "len"):
        return _statistic(terms, kind, each[0])
    if kind in ("eq", "ne") and (each or "list" in map(head, args)):
        same = _same_items(terms, args, typed)
        return same if kind == "eq" else fold(call("not", same))
    if kind in ("lt", "le", "gt", "ge") and (bound := _bound_on_all(term)) is not None:
        return bound
    if kind == "index" and each[:1] == [args[0]]:
        return fold(call("index", terms.ground(args[0]), *args[1:]))
    return fold(term)


def _statistic(terms: _Terms, kind: str, items: Over) -> Term:
    if kind in _AGGREGATES:
        return between_fixed_ends(terms.possible, Over(kind, items.ranges, items.body))
    extent = items.ranges[0][1]
    size: Term = num(len(extent.children))
    if head(extent) == "range":
        first, last = extent.children
        size = last if as_integer(first) == 1 else last - first + 1
    return size if kind == "len" else _statistic(terms, "sum", items) / size


def _same_items(terms: _Terms, sides: tuple[Term, ...], typed: tuple[Term, ...]) -> Term:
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
