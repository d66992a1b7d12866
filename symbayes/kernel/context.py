"""What every part of the checker needs: refusal, and the comparison of terms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import equal
from symbayes.kernel.caching import remembered
from symbayes.kernel.errors import Unsupported, reject, require
from symbayes.kernel.evaluation.arithmetic import Value, assignments, is_known, lift
from symbayes.kernel.model.densities import WIDTH
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.plates import stated
from symbayes.kernel.terms import (
    TRUE,
    Label,
    Over,
    Range,
    Table,
    Term,
    conjuncts,
    head,
    kept_on_term,
    operands,
)

# Checks a whole derivation of a goal in another model, and gives the conditions on which it holds.
Replay = Callable[[Any, Network, Term], Iterable[Term]]


def _not_here(derivation: object, network: Network, goal: Term) -> Iterable[Term]:
    reject("a whole derivation is cited where there is no question")


@dataclass(frozen=True)
class Context:
    """The model, and the names that range freely at some point of a derivation."""

    model: Network
    ranges: tuple[Range, ...] = ()
    goal: Term = TRUE  # of the lemma that the step is in
    is_main: bool = False  # whether that lemma answers the whole question
    replay: Replay = _not_here

    @remembered
    def network(self) -> Network:
        return self.model.within(self.ranges)

    @property
    def assumed(self) -> Assumptions:
        return self.network.assumed

    def within(self, ranges: Iterable[Range]) -> Context:
        ranges = tuple(ranges)
        outer = tuple(pair for pair in self.ranges if pair[0] not in dict(ranges))
        require(all(s.names.isdisjoint(dict(ranges)) for _, s in outer), "a range is captured")
        return replace(self, ranges=outer + ranges)

    def listed(self, *terms: Term) -> dict[str, tuple[Value, ...]]:
        return self.network.listed(*terms)

    def same(self, a: Term, b: Term) -> bool:
        """Whether two terms are proved to have one value, for all values of the free names."""
        if isinstance(a, Over) and isinstance(b, Over) and (a.op, a.ranges) == (b.op, b.ranges):
            return self.within(a.ranges).same(a.body, b.body)
        if head(a) == head(b) and head(a) in ("[]", "set") and len(a.children) == len(b.children):
            return all(map(self.same, a.children, b.children))
        left, right = operands(a, "mul"), operands(b, "mul")
        if left == right or (len(left) == len(right) > 1 and Counter(left) == Counter(right)):
            return True
        written, listed = self.network.written, self.listed(a, b)
        if len(listed) > 1 and len(left) == len(right) > 1:  # each factor has fewer cells
            if all(map(self.same, left, right)):
                return True
        if not any(term.has(Table, Label, "convolution") for term in (a, b)):
            try:
                if equal(written.expression(a), written.expression(b), self.assumed):
                    return True
            except Unsupported:
                if not listed:
                    raise
            if not listed:
                return False
        evaluate = self.network.numbers if listed else written
        return all(
            same_value(evaluate(a, known), evaluate(b, known), self.assumed)
            for known in assignments(listed)
        )

    def is_fresh(self, name: str, *terms: Term) -> bool:
        """Whether a new index would capture nothing, in the terms or in the model's own lines."""
        is_taken = name in self.model.symbols or name in self.model.constants.values()
        return not is_taken and name != WIDTH.name and all(name not in t.names for t in terms)

    def is_member(self, value: Term, members: Term) -> bool:
        return self.network.has_member(members, value)


def same_value(a: Value, b: Value, assumed: Assumptions) -> bool:
    if (is_known(a) and is_known(b)) or isinstance(a, str) or isinstance(b, str):
        return bool(a == b)
    return equal(lift(a), lift(b), assumed)


@kept_on_term
def parts(event: Term) -> frozenset[Hashable]:
    """An event as the set of what it says, however each part is spelt."""
    return frozenset(map(_said, conjuncts(event)))


@kept_on_term
def _said(part: Term) -> Hashable:
    pair = stated(part)
    return part if pair is None else (pair[0], plain(pair[1]))


@kept_on_term
def plain(value: Term) -> Hashable:
    found = constant(value) if is_constant(value) and head(value) != "list" else value
    return found if is_known(found) else value


def is_probability(term: Term, event: Iterable[Term], given: Iterable[Term]) -> bool:
    """Whether the term is P(all the events | all that is given)."""
    wanted = (frozenset().union(*map(parts, side)) for side in (event, given))
    return head(term) == "P" and tuple(map(parts, term.children)) == tuple(wanted)


@kept_on_term
def values_of(event: Term) -> Mapping[Term, Term]:
    """The values that an event gives, if it does nothing else."""
    found = dict(filter(None, map(stated, said := conjuncts(event))))
    require(
        len(found) == len(said) or len(found) == len(set(said)), "an event is not a list of values"
    )
    return found
