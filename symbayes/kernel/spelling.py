"""Terms compared by what they say, whatever the order of their factors and conditions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping

from symbayes.kernel.errors import require
from symbayes.kernel.evaluation.arithmetic import is_known
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.model.plates import stated
from symbayes.kernel.terms import QUESTIONS, Over, Term, conjuncts, kept_on_term, operands


@kept_on_term
def parts(event: Term) -> frozenset[Hashable]:
    """An event as the set of what it says: `A and x = 1 + 1` has the parts of `2 = x and A = 1`."""
    return frozenset(map(_part, conjuncts(event)))


@kept_on_term
def _part(event: Term) -> Hashable:
    pair = stated(event)
    return event if pair is None else (pair[0], plain(pair[1]))


@kept_on_term
def plain(value: Term) -> Hashable:
    """The number or the label that a term comes to, or else the term."""
    found = constant(value) if is_constant(value) and value.head != "list" else value
    return found if is_known(found) else value


def is_probability(term: Term, event: Iterable[Term], given: Iterable[Term]) -> bool:
    """Whether the term is P(all the events | all that is given)."""
    wanted = (frozenset().union(*map(parts, side)) for side in (event, given))
    return term.head == "P" and tuple(map(parts, term.children)) == tuple(wanted)


@kept_on_term
def values_of(event: Term) -> Mapping[Term, Term]:
    """The values that an event gives. It may say nothing else."""
    said = set(conjuncts(event))
    found = dict(filter(None, map(stated, conjuncts(event))))
    require(len(found) == len(said), "an event is not a list of values")
    return found


def is_spelt_as(a: Term, b: Term) -> bool:
    """Whether two terms differ only in order, and in how they write numbers and values."""
    return a == b or _spelling(a) == _spelling(b)


def _spelling(term: Term) -> Hashable:
    if term.head == "P":
        return "P", tuple(map(parts, term.children))
    if "given" in QUESTIONS.get(term.head, ()):
        return term.head, tuple(map(_spelling, term.children[:-1])), parts(term.children[-1])
    if not isinstance(value := plain(term), Term):
        return value
    if term.head in ("add", "mul"):
        unit = int(term.head == "mul")
        each = [found for part in operands(term, term.head) if (found := _spelling(part)) != unit]
        return each[0] if len(each) == 1 else (term.head, frozenset(Counter(each).items()))
    if isinstance(term, Over):
        return term.op, term.ranges, _spelling(term.body)
    return (term.head, tuple(map(_spelling, term.children))) if term.head else term
