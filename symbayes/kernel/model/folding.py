"""Constants, and what they decide in a term: tests, choices and look-ups."""

from __future__ import annotations

from collections.abc import Mapping

from symbayes.kernel.errors import InputError
from symbayes.kernel.evaluation.evaluator import Evaluator
from symbayes.kernel.terms import (
    EVENTS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Apply,
    Over,
    Term,
    Var,
    as_integer,
    call,
    head,
    num,
    operands,
)

LONG_SUM = 200  # a longer sum of sums is made one, so that a running total does not nest deeply
constant = Evaluator(unevaluated=False)


def is_constant(term: Term) -> bool:
    return not term.names and not term.variables


def fold(term: Term) -> Term:
    """One node with what its constant arguments decide worked out: tests, choices and look-ups."""
    if not isinstance(term, Apply):
        return term
    kind, args = term.head, term.args
    if kind in EVENTS and args and is_constant(term) and isinstance(truth := constant(term), int):
        return TRUE if truth else FALSE
    if kind == "not" and head(args[0]) == "not":
        return _as_event(args[0].children[0])
    if kind in ("and", "or"):
        absorbing, neutral = ((FALSE, ZERO), (TRUE, ONE))[:: 1 if kind == "and" else -1]
        kept = [arg for arg in args if arg not in neutral]
        if any(arg in absorbing for arg in kept):
            return absorbing[0]
        return call(kind, *kept) if len(kept) > 1 else _as_event(kept[0]) if kept else neutral[0]
    if kind == "if" and is_constant(args[0]) and isinstance(t := constant.truth(args[0])({}), int):
        return args[1] if t else args[2]
    if kind == "len" and head(args[0]) == "list":
        return num(len(args[0].children))
    if kind == "index" and head(args[0]) == "list" and is_constant(args[1]):
        items, position = args[0].children, constant(args[1])
        if not isinstance(position, int) or not 1 <= position <= len(items):
            raise InputError(f"a list of {len(items)} entries has no entry {position}")
        return (
            fold(call("index", items[position - 1], *args[2:])) if args[2:] else items[position - 1]
        )
    if kind in ("add", "mul", "div", "pow", "neg") and (TRUE in args or FALSE in args):
        args = tuple(ONE if arg == TRUE else ZERO if arg == FALSE else arg for arg in args)
    if kind == "add" and all(as_integer(arg) is not None for arg in args):
        return sum(args, ZERO)
    if kind == "add" and "add" in map(head, args) and len(flat := operands(term, kind)) > LONG_SUM:
        return Apply(kind, flat) if args is term.args else fold(Apply(kind, args))
    return term if args is term.args else Apply(kind, args)


def chosen(term: Term) -> Term:
    """With each `if` whose test is a constant replaced by the branch that it chooses."""
    if not term.has("if"):
        return term
    if head(term) == "if" and (branch := fold(term)) in term.children[1:]:
        return chosen(branch)
    return term.map(chosen)


def _as_event(term: Term) -> Term:
    is_event = head(term) in EVENTS or isinstance(term, Var | Over)
    return term if is_event else call("holds", term)


def folded(term: Term, known: Mapping[Term, Term]) -> Term:
    """`term` with the known subterms replaced, and all that this decides worked out."""
    done = dict(known)

    def visit(node: Term) -> Term:
        if node not in done:
            if head(node) == "if" and is_constant(test := visit(node.children[0])):
                branch = fold(call("if", test, *node.children[1:]))
                if head(branch) != "if" or branch in node.children:
                    return visit(branch)
            done[node] = fold(node.map(visit)) if node.variables else node
        return done[node]

    return visit(term)
