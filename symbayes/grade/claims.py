"""From what was typed to claims that can be judged: known names, the right shape, and a value."""

from __future__ import annotations

from symbayes.algebra.arithmetic import lift
from symbayes.algebra.values import is_undefined
from symbayes.core.errors import InputError, Unsupported
from symbayes.core.terms import (
    BLANK,
    EVENTS,
    INF,
    ONE,
    ZERO,
    Label,
    Name,
    Num,
    Over,
    Term,
    call,
    head,
    substitute,
    walk,
)
from symbayes.grade.compare import PAIRS, is_law
from symbayes.grade.equality import samples, size, value
from symbayes.grade.reference import Reference
from symbayes.grade.sizes import measure
from symbayes.model import laws
from symbayes.notation.typed import Link, Shape, read_answer

_PARTIAL = ("div", "pow", "sqrt", "log", "mod", "Gamma", "factorial")
_WANTED = {
    Shape.NUMBER: "one value",
    Shape.ODDS: "one value",
    Shape.INTERVAL: "an interval, such as [0.2, 0.4]",
    Shape.SET: "a set of values, such as {2, 3}",
    Shape.LABEL: "a label",
    Shape.TABLE: "a table, such as {a: 1/3, b: 2/3}",
    Shape.DENSITY: "a distribution or its density",
}


def read(typed: str, reference: Reference) -> tuple[Link, ...]:
    """Raises InputError if it is no answer to this question, and Unsupported past the limits."""
    links = read_answer(typed, reference.context)
    return tuple(Link(link.relation, claim(link.term, reference)) for link in links)


def claim(term: Term, reference: Reference) -> Term:
    """One new letter in a density is taken for its variable."""
    context, variable = reference.context, reference.variable
    strays = sorted(term.names - context.names)
    if len(strays) == 1 and variable is not None and variable not in term.names:
        term = substitute(term, {strays.pop(): Name(variable)})
    if strays:
        known = ", ".join(sorted(context.names))
        mend = f"The symbols are {known}." if known else "Put in every number."
        raise InputError(f"{strays[0]} is not a symbol of this question", mend)
    term = _as_table(term, reference)
    for part in _values(term, reference):
        screen(part, reference)
    return reference.network.terms.ground(term) if term.names & context.indexed else term


def _as_table(term: Term, reference: Reference) -> Term:
    """A bare list of probabilities, where the values have a natural order."""
    if head(term) not in PAIRS or head(reference.value) != "table":
        return term
    keys = [pair.children[0] for pair in reference.value.children]
    numbers = [key.value for key in keys if isinstance(key, Num)]
    if len(numbers) == len(keys) == len(term.children) and numbers == sorted(numbers):
        return call("table", *map(call, ["pair"] * len(keys), keys, term.children))
    raise InputError("it does not say which value has each probability", _ask(reference))


def _ask(reference: Reference) -> str:
    return f"The question asks for {_WANTED[reference.shape]}."


def _values(term: Term, reference: Reference) -> list[Term]:
    """The numbers and formulas that the claim is made of."""
    kind, shape = head(term), reference.shape
    if kind == "if":
        test, *branches = term.children
        if head(test) not in EVENTS:
            raise InputError("`if` is not followed by a condition")
        guarded: list[Term] = [call("if", test, ONE, ZERO)]
        return guarded + [
            call("if", test if k == 0 else call("not", test), part, ZERO)
            for k, branch in enumerate(branches)
            for part in _values(branch, reference)
        ]
    if shape is Shape.LABEL:
        if isinstance(term, Label) and (
            reference.context.any_label or term.text in reference.context.labels
        ):
            return []
        if kind in ("true", "false") and not reference.context.labels:
            return []
        choices = ", ".join(sorted(reference.context.labels)) or "true, false"
        raise InputError("it is not one of the choices", f"They are {choices}.")
    parts: list[Term] = [term]
    if is_law(term) and reference.context.is_distribution:
        parts = [arg.children[1] if head(arg) == "keyword" else arg for arg in term.children]
    elif kind == "table" and reference.context.is_distribution:
        keys = [pair.children[0] for pair in term.children]
        keys = [k for key in keys for k in (key.children if head(key) in PAIRS else [key])]
        parts = [key for key in keys if not isinstance(key, Label) and head(key) not in EVENTS]
        parts += [pair.children[1] for pair in term.children]
    elif (kind == "set" and shape is Shape.SET) or (kind in PAIRS and shape is Shape.INTERVAL):
        parts = [part for part in term.children if not isinstance(part, Label)]
    elif isinstance(term, Label) and shape is Shape.SET:
        parts = []
    for part in parts:
        if not is_number(part):
            raise InputError("it is not the kind of answer that is asked for", _ask(reference))
    return parts


def is_number(term: Term) -> bool:
    if isinstance(term, Over):
        ends = (end for _, domain in term.ranges for end in domain.children)
        are_sets = all(laws.is_set(domain) for _, domain in term.ranges)
        return are_sets and all(map(is_number, (*ends, term.body)))
    if head(term) == "if":
        return head(term.children[0]) in EVENTS and all(map(is_number, term.children[1:]))
    is_other = head(term) in (*PAIRS, *EVENTS, "set", "range", "setminus", "table", "keyword")
    if is_other or isinstance(term, Label) or is_law(term) or term == BLANK:
        return False
    return term == -INF or all(map(_is_finite, term.children))


def _is_finite(term: Term) -> bool:
    return term not in (INF, -INF) and is_number(term)


def screen(term: Term, reference: Reference) -> None:
    """Refuse a formula that is past the limits, or that has no value anywhere."""
    if term in (INF, call("neg", INF)):
        return
    facts = reference.network.within(reference.ranges).facts
    tried = samples(term.names, facts)[:4] or ((),)
    sizes = [found for point in tried if (found := size(term, point))] or [measure(term, tried[0])]
    first = sizes[0]
    has_cases = term.has("if")
    if term.names and not has_cases and all(found.is_doubtful for found in sizes):
        raise InputError("a part of it seems to have no value", "Look for a division by 0.")
    if all(found.fault for found in sizes) or (
        first.is_doubtful and first.is_affordable and _has_gap(term)
    ):
        raise InputError("it has no real value", "Look for a division by 0, or a negative root.")
    if all(found.ball is None and not found.is_affordable for found in sizes):
        raise Unsupported("its numbers are too long to work with")


def _has_gap(term: Term) -> bool:
    """Whether a constant part is undefined, which a factor of 0 would hide."""
    parts = (t for t in walk(term) if not t.names and head(t) in _PARTIAL)
    return any(is_undefined(lift(value(part))) for part in parts)
