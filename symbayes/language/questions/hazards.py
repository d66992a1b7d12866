"""Where a question has no value: it divides by zero, is not real, or takes the largest of none.

Algebra cancels N from k N / N without asking, so each such part is looked at beforehand. So are
the lines of the model that the question needs, and the items that a random length may not reach.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symbayes.kernel.facts.relations import defined
from symbayes.kernel.model.plates import observations
from symbayes.kernel.question import Undefined
from symbayes.kernel.terms import (
    QUESTIONS,
    TRUE,
    ZERO,
    Term,
    both,
    call,
    conjuncts,
    has_question,
    head,
    walk,
)
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.questions.definedness import (
    QUOTIENTS,
    faults_of,
    is_ruled_out_by_guard,
    may_fail,
)
from symbayes.language.questions.degeneracy import flatness
from symbayes.language.questions.lengths import is_uncertain
from symbayes.language.questions.line_faults import faults_behind


def undefined_parts(
    network: CompiledModel, term: Term, settled: frozenset[Term] = frozenset()
) -> list[Undefined]:
    """Those of a question, outside its `settled` parts, that the ranges do not rule out."""
    return [
        replace(undefined, is_factor=may_be_swallowed(term, undefined))
        for undefined in dict.fromkeys(_of_question(network, term, settled))
        if call("list", undefined.event, undefined.given).names <= network.symbols.keys()
    ]


hazards = undefined_parts  # moved


def may_be_swallowed(goal: Term, undefined: Undefined) -> bool:
    """Whether a part that is made of answers is within a product, where 0 times it would be 0."""
    products = (part for part in walk(goal) if head(part) == "mul" and has_question(part))
    is_factor = any(undefined.part in walk(product) for product in products)
    return is_factor and has_question(undefined.event) and head(undefined.part) not in QUOTIENTS


def _of_question(
    network: CompiledModel, term: Term, settled: frozenset[Term]
) -> Iterator[Undefined]:
    roles = QUESTIONS.get(head(term), ())
    if term in settled:
        return
    if "symbol" in roles:  # the tactic looks at the values of the symbol that it arrives at
        for each in _of_question(network, term.children[0], settled):
            is_apart = each.event.names.isdisjoint(term.children[1].names)
            if each.chance or (is_apart and not has_question(each.event)):
                yield each
    elif "given" in roles:
        yield from _in_its_terms(network, term)
        yield from _in_the_model(network, term)
        if head(term) in QUOTIENTS:
            yield Undefined(term, call("eq", defined(term).children[1], ZERO))
    else:
        yield from (Undefined(*pair) for pair in faults_of(network, term, TRUE))
        yield from _within(network, term, settled)


def _in_its_terms(network: CompiledModel, question: Term) -> Iterator[Undefined]:
    """In what is asked, given the condition; and in a risky condition, given the safe ones."""
    *subjects, given = question.children
    if head(question) == "BayesFactor":
        pairs = [(side, c) for h in subjects for side, c in ((h, TRUE), (given, h))]
    else:
        fails = {c: may_fail(network, network.terms.ground(c)) for c in conjuncts(given)}
        safe, risky = (both(*(c for c in fails if fails[c] == side)) for side in (False, True))
        pairs = [*((subject, given) for subject in subjects), (risky, safe)]
    for subject, condition in pairs:
        for part, event in faults_of(network, network.terms.ground(subject), TRUE):
            known = both(network.terms.ground(condition), event)
            if not (is_uncertain(network, part) and is_ruled_out_by_guard(network, known)):
                yield Undefined(part, event, condition)


def _in_the_model(network: CompiledModel, question: Term) -> Iterator[Undefined]:
    """In the lines that the question needs, and where a symbol robs an equality of its density."""
    given = question.children[-1]
    for part, event in faults_behind(network, question):
        causes = set(network.propositions.with_causes(event.variables))
        above = (c for c in conjuncts(given) if causes.issuperset(network.terms.variables(c)))
        yield Undefined(part, event, both(*above) if causes else TRUE)
    if network.symbols:
        for side in question.children if head(question) in ("P", *QUOTIENTS) else [given]:
            for part, _ in observations(network, side):
                yield from (Undefined(part, event) for event in flatness(network, part))


def _within(network: CompiledModel, term: Term, settled: frozenset[Term]) -> Iterator[Undefined]:
    if head(term) in QUESTIONS:
        yield from _of_question(network, term, settled)
    elif term not in settled:
        for child in term.children:
            yield from _within(network, child, settled)
