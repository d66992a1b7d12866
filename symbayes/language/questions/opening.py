"""A question as it opens a derivation."""

from __future__ import annotations

from collections.abc import Iterator

from symbayes.kernel.algebra.values import is_undefined
from symbayes.kernel.errors import InputError
from symbayes.kernel.model.folding import fold, is_constant
from symbayes.kernel.terms import (
    EVENTS,
    ONE,
    QUESTIONS,
    TWIN,
    ZERO,
    Apply,
    Label,
    Over,
    Term,
    Var,
    both,
    call,
    conjuncts,
    has_question,
    head,
)
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.questions.equalities import marked
from symbayes.language.questions.partial_functions import with_lengths
from symbayes.printing.text import text


def opening(network: CompiledModel, term: Term) -> Term:
    """Constants are put in, and Density becomes P, so that P marks its own equalities as events."""
    _refuse_undefined_numbers(network, term)
    if head(term) not in QUESTIONS:
        if has_question(term):
            return term.map(lambda child: opening(network, child))
        ground = network.terms.ground(term)
        if ground.variables:
            name = term.variables[0].name.removesuffix(TWIN)
            raise InputError(
                f"{name} is random, so it has no one value", f"Ask for E({name}) or P(...)."
            )
        return ground
    assert isinstance(term, Apply)
    args = []
    for role, arg in zip(QUESTIONS[term.head], term.args, strict=True):
        if role in ("question", "relation", "level", "value"):
            arg = opening(network, arg)
        elif role != "symbol":
            arg = _with_constants(network, arg)
            for part in conjuncts(arg) if role == "event" else ():
                _refuse_number_as_event(network, part)
            arg = both(*dict.fromkeys(conjuncts(arg))) if role in ("event", "given") else arg
        args.append(arg)
    if "given" in QUESTIONS[term.head]:
        args[-1] = with_lengths(network, args[-1])
        args = marked(network, term.head, args)
    return Apply("P" if term.head == "Density" else term.head, tuple(args))


def _refuse_undefined_numbers(network: CompiledModel, term: Term) -> None:
    """Algebra would take 0 times 1/0 for 0. An event or an `if` may guard it; 0 log 0 is 0."""
    guards = (part for part in term.children if head(part) in EVENTS)
    is_guarded = head(term) == "if" or (head(term) == "mul" and any(guards))
    is_guarded |= head(term) in ("and", "or") and any(map(_is_number, term.children))
    if is_guarded or not term.has("div", "pow", "sqrt", "mod"):
        return
    for child in term.children:
        _refuse_undefined_numbers(network, child)
    if head(term) in ("div", "mod") and _is_number(term.children[1]):
        is_faulty = network.written(term.children[1]) == 0
    else:
        is_faulty = head(term) in ("pow", "sqrt") and _is_number(term)
        is_faulty = is_faulty and is_undefined(network.written.expression(term))
    if is_faulty:
        raise InputError(f"{text(term)} is not defined", "It divides by zero, or is not real.")


def _is_number(term: Term) -> bool:
    return is_constant(term) and not has_question(term)


def _refuse_number_as_event(network: CompiledModel, part: Term) -> None:
    if not part.variables and part.names and head(part) not in EVENTS and not part.has(Over):
        if not network.is_certain(call("in", part, call("set", ZERO, ONE))):
            cause = f"{text(part)} is not random, and is not 0 or 1, so it is not an event"
            raise InputError(cause, f"Compare a variable with it, as in X = {text(part)}.")


def reopened(goal: Term) -> Term:
    """The question that opens as this goal, in which P stands for a density unless it is marked."""
    if head(goal) == "P":
        return call("Density", *goal.children)
    return goal.map(reopened) if goal.has("P") else goal


def _with_constants(network: CompiledModel, term: Term) -> Term:
    if isinstance(term, Over):
        ranges = tuple((name, _with_constants(network, members)) for name, members in term.ranges)
        return Over(term.op, ranges, term.body)
    if isinstance(term, Var):
        ground = network.terms.ground(term)
        if isinstance(ground, Var) and ground.name == term.name:
            return ground
        is_scalar = not ground.variables and head(ground) != "list" and not isinstance(ground, Over)
        return ground if is_scalar else term
    changed = term.map(lambda child: _with_constants(network, child))
    if head(changed) in ("eq", "ne") and not changed.children[0].variables:
        changed = call(head(changed), *reversed(changed.children))
    if head(changed) in ("eq", "ne") and isinstance(changed.children[1], Label):
        _check_label(network, *changed.children)
    return fold(changed) if head(changed) == "add" else changed


def _check_label(network: CompiledModel, subject: Term, label: Term) -> None:
    if (
        isinstance(subject, Var)
        and network.terms.ground(subject) == subject
        and isinstance(label, Label)
    ):
        values = network.propositions.domain(subject).values or ()
        if label.text not in values:
            known = ", ".join(map(str, values[:12]))
            mend = f"Its values are {known}." if known else "It is a number."
            raise InputError(f"{label.text} is not a value of {subject.name}", mend)


def conditions(term: Term, settled: frozenset[Term] = frozenset()) -> Iterator[Term]:
    """The events that a question takes as given, except inside the `settled` parts."""
    if term in settled:
        return
    if term.head == "BayesFactor":
        yield from term.children[:2]
    elif "given" in QUESTIONS.get(term.head, ()):
        yield term.children[-1]
    else:
        for child in term.children:
            yield from conditions(child, settled)
