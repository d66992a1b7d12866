"""Where a question has no value: it divides by zero, is not real, or takes the largest of none.

Algebra cancels N from k N / N without asking, so each such part is looked at beforehand.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from symbayes.algebra.cases import settle
from symbayes.core.errors import Unsupported
from symbayes.core.terms import (
    EVENTS,
    QUESTIONS,
    TRUE,
    ZERO,
    Over,
    Term,
    both,
    call,
    conjuncts,
    head,
    kept_on_term,
    negation,
    prob,
    whole,
)
from symbayes.model.domains import knowing, valued
from symbayes.model.folding import constant, is_constant
from symbayes.model.names import name_of
from symbayes.model.network import Network
from symbayes.model.plates import observations, statistics
from symbayes.model.vocabulary import has_question
from symbayes.model.worlds import defined

_QUOTIENTS = ("Odds", "BayesFactor")


@dataclass(frozen=True)
class Hazard:
    """`part` has no value in the `event`, which therefore must not happen when `given` does."""

    part: Term
    event: Term
    given: Term = TRUE

    @property
    def chance(self) -> Term | None:
        """Its probability; None if the event is about symbols and answers alone."""
        is_random = self.event.variables and not has_question(self.event)
        return prob(call("holds", self.event), self.given) if is_random else None


def hazards(network: Network, term: Term, settled: frozenset[Term] = frozenset()) -> list[Hazard]:
    """Those of a question, outside its `settled` parts, that the ranges do not rule out."""
    return [
        hazard
        for hazard in dict.fromkeys(_of_question(network, term, settled))
        if call("list", hazard.event, hazard.given).names <= network.symbols.keys()
    ]


def _of_question(network: Network, term: Term, settled: frozenset[Term]) -> Iterator[Hazard]:
    roles = QUESTIONS.get(head(term), ())
    if term in settled:
        return
    if "symbol" in roles:  # the outline looks at the values of the symbol that it arrives at
        yield from (h for h in _of_question(network, term.children[0], settled) if h.chance)
    elif "given" in roles:
        *subjects, given = term.children
        if head(term) == "BayesFactor":
            pairs = [(side, c) for h in subjects for side, c in ((h, TRUE), (given, h))]
        else:
            safe = both(*(c for c in conjuncts(given) if not is_risky(network.terms.ground(c))))
            risky = both(*(c for c in conjuncts(given) if is_risky(network.terms.ground(c))))
            pairs = [*((subject, given) for subject in subjects), (risky, safe)]
        for subject, condition in pairs:
            for part, event in _of_formula(network, network.terms.ground(subject), TRUE):
                yield Hazard(part, event, condition)
        if head(term) in _QUOTIENTS:
            yield Hazard(term, call("eq", defined(term).children[1], ZERO))
    else:
        yield from (Hazard(*pair) for pair in _of_formula(network, term, TRUE))
        yield from _within(network, term, settled)


def _within(network: Network, term: Term, settled: frozenset[Term]) -> Iterator[Hazard]:
    if head(term) in QUESTIONS:
        yield from _of_question(network, term, settled)
    elif term not in settled:
        for child in term.children:
            yield from _within(network, child, settled)


@kept_on_term
def is_risky(term: Term) -> bool:
    """Whether some part of it is defined only for some values."""
    if is_constant(term):
        return False
    return head(term) in _QUOTIENTS or any(_faults(term)) or any(map(is_risky, term.children))


def _faults(term: Term) -> list[Term]:
    """The events in which this one operation fails."""
    kind, args = head(term), term.children
    if isinstance(term, Over) and term.op in ("max", "min") and head(args[0]) == "range":
        found = [call("gt", *args[0].children)]
    elif kind in ("div", "mod"):
        found = [call("eq", args[1], ZERO)]
    elif kind == "log":
        found = [call(relation, args[0], ZERO) for relation in ("eq", "lt")]
    elif kind in ("sqrt", "factorial"):
        found = [call("lt", args[0], ZERO)]
    elif kind == "pow" and is_constant(args[1]) and not is_constant(args[0]):
        found = [call("eq", args[0], ZERO)] * bool(constant.expression(args[1]).is_negative)
        is_whole = whole(args[1]) is not None or isinstance(constant(args[1]), int)
        found += [] if is_whole else [call("lt", args[0], ZERO)]
    else:
        return []
    return [event for event in found if not is_constant(event)]


def _of_formula(network: Network, term: Term, guard: Term) -> Iterator[tuple[Term, Term]]:
    if head(term) in QUESTIONS or not is_risky(term):
        return
    for event in _faults(term):
        if has_question(event) or not _is_ruled_out(network, event):
            yield term, both(guard, event)
    for k, child in enumerate(() if isinstance(term, Over) else term.children):
        if is_risky(child):
            yield from _of_formula(network, child, both(guard, *_guards(term, k)))


def _guards(term: Term, k: int) -> list[Term]:
    """What has to hold for the term's child number k to matter."""
    kind, args = head(term), term.children
    others = [arg for j, arg in enumerate(args) if j < k or (j > k and not is_risky(arg))]
    if kind == "if":
        return [[], [args[0]], [negation(args[0])]][k]
    if kind == "select" and k:
        return [call("eq", args[0], args[k].children[0])]
    if kind == "mul" and head(args[k]) == "log":  # x log x is 0 at 0
        return [call("ne", arg, ZERO) for arg in others]
    if kind == "mul":
        return [arg for arg in others if head(arg) in EVENTS]
    return others if kind == "and" else list(map(negation, others)) if kind == "or" else []


def _is_ruled_out(network: Network, event: Term) -> bool:
    if any(not may_be_mass for _, may_be_mass in observations(network, event)):
        return True
    if statistics(event):
        return False
    facts = knowing(network.facts, {name_of(v): network.domain(v) for v in event.variables})
    try:
        return bool(settle(constant.expression(valued(event)), facts) == 0)
    except Unsupported:
        return False
