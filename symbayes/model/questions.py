"""A question as it opens a derivation."""

from __future__ import annotations

from collections.abc import Iterator

from symbayes.algebra.arithmetic import as_term
from symbayes.core.errors import InputError
from symbayes.core.terms import (
    QUESTIONS,
    Apply,
    Label,
    Over,
    Term,
    Var,
    both,
    call,
    conjuncts,
    head,
    plus,
    substitute,
    times,
)
from symbayes.model.equalities import marked
from symbayes.model.folding import constant, fold, is_constant
from symbayes.model.network import Network
from symbayes.model.vocabulary import has_question

MAX_WRITTEN_OUT = 500


def opening(network: Network, term: Term) -> Term:
    """Constants are put in, and Density becomes P, so that P marks its own equalities as events."""
    if isinstance(term, Over) and has_question(term):
        (name, members), rest = term.ranges[0], term.ranges[1:]
        members = network.terms.ground(members)
        body = Over(term.op, rest, term.body) if rest else term.body
        count = constant(members).count() if is_constant(members) else None
        if count is None or count > MAX_WRITTEN_OUT:
            return Over(
                term.op, ((name, members),), opening(network.within([(name, members)]), body)
            )
        each = [substitute(body, {name: as_term(x)}) for x in constant(members).each()]
        joined = {"sum": plus, "prod": times}.get(term.op)
        kind = {"all": "and", "any": "or"}.get(term.op, term.op)
        return opening(network, joined(*each) if joined else call(kind, *each))
    if head(term) not in QUESTIONS:
        if has_question(term):
            return term.map(lambda child: opening(network, child))
        ground = network.terms.ground(term)
        if ground.variables:
            name = term.variables[0].name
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
            arg = both(*dict.fromkeys(conjuncts(arg))) if role in ("event", "given") else arg
        args.append(arg)
    if "given" in QUESTIONS[term.head]:
        args = marked(network, term.head, args)
    return Apply("P" if term.head == "Density" else term.head, tuple(args))


def _with_constants(network: Network, term: Term) -> Term:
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


def _check_label(network: Network, subject: Term, label: Term) -> None:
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
    roles = QUESTIONS.get(head(term), ())
    if head(term) == "BayesFactor":
        yield from term.children[:2]
    elif "given" in roles:
        yield term.children[-1]
    else:
        for child in term.children:
            yield from conditions(child, settled)
