"""The sides of a line of working that are written in probabilities, and their values."""

from __future__ import annotations

import random
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import product

from symbayes.grading.claims import is_number
from symbayes.grading.comparison.carried import is_near
from symbayes.grading.comparison.equality import same_value, size
from symbayes.grading.comparison.match import Match
from symbayes.grading.mistakes.alterations import FAILURES, STEPS
from symbayes.grading.reference import Reference
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.terms import (
    BLANK,
    QUESTIONS,
    TRUE,
    TWIN,
    Name,
    Num,
    Term,
    both,
    call,
    conjuncts,
    has_question,
    head,
    replace,
    substitute,
)
from symbayes.language.answers.answers import Link
from symbayes.language.answers.context import Shape
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.questions.opening import reopened
from symbayes.language.questions.posing import check
from symbayes.runtime.timing import step_limit
from symbayes.tactics.planner import derive

MOST_EVENTS = 8  # in an identity between probabilities
_CONNECTIVES = ("and", "or", "not")


class Steps:
    """For the lines of working that end in the right answer to one question."""

    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self._values: dict[Term, Term | None] = {}

    def first_fault(self, links: Sequence[Link]) -> tuple[int, Match] | None:
        """The first side, counted from 0, that is not shown to be the result, and how it fails.

        The first side may only name the quantity, in the writer's own letters. If it leaves out the
        evidence, as `E(theta)` for a posterior mean does, then so may the others.
        """
        is_implied = False
        for position, link in enumerate(links):
            if not has_question(link.term):
                continue
            match = self._match(link, is_implied=is_implied)
            is_name = position == 0 and head(link.term) in QUESTIONS
            if is_name and match is not None and not match.holds:
                implied = self._match(link, is_implied=True)
                if is_implied := implied is not None and implied.holds:
                    continue
            if match is None:
                is_heading = position == 0 and not link.term.has("add", "neg")
                earlier = (each.term for each in links[:position] if has_question(each.term))
                if not is_heading and not any(is_identity(t, link.term) for t in earlier):
                    return position, Match.UNDECIDED
            elif not match.holds:
                return position, match
        return None

    def _match(self, link: Link, *, is_implied: bool) -> Match | None:
        """None if the model gives the side no value."""
        if (found := self.value(link.term, is_implied=is_implied)) is None:
            return None
        match = self.reference.match(found)
        is_rough = link.relation == "≈" and is_near(found, self.reference.value)
        return max(match, Match.ROUNDED) if is_rough else match

    def value(self, side: Term, *, is_implied: bool = False) -> Term | None:
        reference = self.reference
        if reference.derivation is None or reference.shape not in (Shape.NUMBER, Shape.ODDS):
            return None
        values = {}
        for question in _questions(side):
            asked = self._in_model(question, is_implied=is_implied)
            if asked is None or (found := self._solved(asked)) is None:
                return None
            values[question] = found
        side = substitute(replace(side, values), reference.names.constants)
        return side if side.names <= reference.context.names else None

    @cached_property
    def _evidence(self) -> Term:
        asked = _questions(self.reference.goal)
        return asked[0].children[-1] if asked and "given" in QUESTIONS[head(asked[0])] else TRUE

    def _in_model(self, question: Term, *, is_implied: bool) -> Term | None:
        """A name may be in another case, `data` is the evidence, and `| X` gives X its value."""
        names = self.reference.names
        *subjects, given = question.children
        bare = {p.name for p in conjuncts(given) if isinstance(p, Name)} & names.arguments
        if not question.names & names.arguments <= bare:
            return None
        observed = [event for event in conjuncts(self._evidence) if event.names & bare]
        if bare:
            rest = (p for p in conjuncts(given) if not (isinstance(p, Name) and p.name in bare))
            twins = {name: Name(name + TWIN) for name in bare}
            question = substitute(call(head(question), *subjects, both(*rest)), twins)
        known = {*names.network.terms.lines, *names.scope.propositions, *names.scope.labels}
        changes: dict[str, Term] = {}
        for name in question.names - known:
            alike = [other for other in known if other.lower() == name.lower()]
            if len(alike) == 1 and len(name) > 1:
                changes[name] = Name(alike[0])
            elif name.lower() in ("data", "evidence"):
                changes[name] = self._evidence
        try:
            asked = names.resolved(substitute(question, changes))
        except FAILURES:
            return None
        *subjects, given = asked.children
        events = [*observed, *conjuncts(given), *conjuncts(self._evidence if is_implied else TRUE)]
        return call(head(asked), *subjects, both(*dict.fromkeys(events)))

    def _solved(self, question: Term) -> Term | None:
        reference = self.reference
        if question == reference.goal:
            return reference.value
        if question not in self._values:
            try:
                with step_limit(STEPS):
                    network = CompiledModel.of(reference.network.statements)
                    asked = reopened(question)
                    derivation = derive(network, asked)
                check(derivation, network, asked)
                found = derivation.main.value
                is_plain = is_number(found) and found.names <= reference.context.names
                self._values[question] = found if is_plain else None
            except FAILURES:
                self._values[question] = None
        return self._values[question]


def _questions(term: Term) -> list[Term]:
    """The outermost ones."""
    if head(term) in QUESTIONS:
        return [term]
    return [found for child in term.children for found in _questions(child)]


def is_identity(a: Term, b: Term) -> bool:
    """Whether two formulas in probabilities agree on a joint table that is chosen at random."""
    asked = list(dict.fromkeys([*_questions(a), *_questions(b)]))
    atoms = list(dict.fromkeys(x for q in asked for event in q.children for x in _atoms(event)))
    if any(head(q) != "P" for q in asked) or len(atoms) > MOST_EVENTS or BLANK in atoms:
        return False
    rng = random.Random(0)
    outcomes = [dict(zip(atoms, row, strict=True)) for row in product((0, 1), repeat=len(atoms))]
    weights = [rng.randrange(1, 2**40) for _ in outcomes]

    def weight(event: Term) -> int:
        return sum(w for w, known in zip(weights, outcomes, strict=True) if _holds(event, known))

    if not all(weight(question.children[1]) for question in asked):
        return False
    values: dict[Term, Term] = {
        q: Num(Fraction(weight(both(*q.children)), weight(q.children[1]))) for q in asked
    }
    a, b = replace(a, values), replace(b, values)
    sizes = [None if side.names else size(side) for side in (a, b)]
    if any(found is None or found.ball is None for found in sizes):
        return False
    return same_value(a, b, Assumptions(), is_typed=True).holds


def _atoms(event: Term) -> list[Term]:
    if head(event) in _CONNECTIVES:
        return [atom for part in event.children for atom in _atoms(part)]
    return [] if event == TRUE else [event]


def _holds(event: Term, known: dict[Term, int]) -> bool:
    if head(event) not in _CONNECTIVES:
        return event == TRUE or bool(known[event])
    parts = [_holds(part, known) for part in event.children]
    return {"and": all(parts), "or": any(parts), "not": not parts[0]}[head(event)]
