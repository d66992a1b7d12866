"""Constants, and what they decide in a term: tests, choices and look-ups."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from symbayes.kernel.errors import InputError
from symbayes.kernel.evaluation.evaluator import Evaluator
from symbayes.kernel.terms import (
    EVENTS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Over,
    Term,
    Var,
    as_integer,
    call,
    num,
    operands,
)

LONG_SUM = 200  # a longer sum of sums is made one, so that a running total does not nest deeply
_TRUTHS: Mapping[Term, Term] = {TRUE: ONE, FALSE: ZERO}
constant = Evaluator(unevaluated=False)


def is_constant(term: Term) -> bool:
    return not term.names and not term.variables


def fold(term: Term) -> Term:
    """One node with what its constant arguments decide worked out: tests, choices and look-ups."""
    kind, args = term.head, term.children
    if kind in EVENTS and args and is_constant(term) and isinstance(truth := constant(term), int):
        return TRUE if truth else FALSE
    match kind:
        case "not" if args[0].head == "not":
            return _as_event(args[0].children[0])
        case "and":
            return _connective(term, (TRUE, ONE), (FALSE, ZERO))
        case "or":
            return _connective(term, (FALSE, ZERO), (TRUE, ONE))
        case "if" if is_constant(args[0]) and isinstance(test := constant.truth(args[0])({}), int):
            return args[1] if test else args[2]
        case "len" if args[0].head == "list":
            return num(len(args[0].children))
        case "index" if args[0].head == "list" and is_constant(args[1]):
            return _entry(args[0].children, constant(args[1]), args[2:])
        case "add" | "mul" | "div" | "pow" | "neg":
            return _arithmetic(term)
    return term


def _connective(term: Term, neutral: Sequence[Term], absorbing: Sequence[Term]) -> Term:
    kept = [arg for arg in term.children if arg not in neutral]
    if any(arg in absorbing for arg in kept):
        return absorbing[0]
    if len(kept) > 1:
        return call(term.head, *kept)
    return _as_event(kept[0]) if kept else neutral[0]


def _entry(items: Sequence[Term], position: object, further: Sequence[Term]) -> Term:
    if not isinstance(position, int) or not 1 <= position <= len(items):
        raise InputError(f"a list of {len(items)} entries has no entry {position}")
    return fold(call("index", items[position - 1], *further)) if further else items[position - 1]


def _arithmetic(term: Term) -> Term:
    """Truths count as 1 and 0, and integers are added."""
    if TRUE in term.children or FALSE in term.children:
        term = term.map(lambda arg: _TRUTHS.get(arg, arg))
    if term.head == "add" and all(as_integer(arg) is not None for arg in term.children):
        return sum(term.children, ZERO)
    if term.head == "add" and len(flat := operands(term, "add")) > LONG_SUM:
        return term if flat is term.children else call("add", *flat)
    return term


def chosen(term: Term) -> Term:
    """With each `if` whose test is a constant replaced by the branch that it chooses."""
    if not term.has("if"):
        return term
    if term.head == "if" and (branch := fold(term)) in term.children[1:]:
        return chosen(branch)
    return term.map(chosen)


def _as_event(term: Term) -> Term:
    is_event = term.head in EVENTS or isinstance(term, Var | Over)
    return term if is_event else call("holds", term)


def folded(term: Term, known: Mapping[Term, Term]) -> Term:
    """`term` with the known subterms replaced, and all that this decides worked out."""
    done = dict(known)

    def visit(node: Term) -> Term:
        if node not in done:
            if node.head == "if" and is_constant(test := visit(node.children[0])):
                branch = fold(call("if", test, *node.children[1:]))
                if branch.head != "if" or branch in node.children:
                    return visit(branch)
            done[node] = fold(node.map(visit)) if node.variables else node
        return done[node]

    return visit(term)
