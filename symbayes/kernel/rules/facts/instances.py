"""Whether an equation is a fact of the model, or an instance of the rule that it names.

Each check gives the event that must be possible for the relation to hold between numbers.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import and_
from typing import Literal, get_args

from symbayes.kernel.errors import reject, require
from symbayes.kernel.facts.knowledge import Knowledge
from symbayes.kernel.facts.relations import excess, probabilities
from symbayes.kernel.facts.sample_space import Quantity, SampleSpace, cells
from symbayes.kernel.terms import ONE, Term, head, operands

Kind = Literal[
    "fact",
    "sum",
    "marginalisation",
    "inclusion-exclusion",
    "product",
    "bayes",
    "total",
    "independence",
]


@dataclass(frozen=True)
class Instance:
    """A fact of the model, or a rule of probability written for particular events."""

    kind: Kind
    relation: Term

    def check(self, knowledge: Knowledge) -> int:
        match self.kind, head(self.relation):
            case "fact", _:
                return _fact(self.relation, knowledge)
            case "independence", "eq":
                left, right = self.relation.children
                return _independence(_quantity(left, knowledge.space), right, knowledge)
            case kind, "eq" if kind in get_args(Kind):
                return self._identity(knowledge.space)
            case _:
                return reject("that is not an equation of a rule of probability")

    def _identity(self, space: SampleSpace) -> int:
        """Each term is the probability of one event, and the sides count each cell equally often.

        The rules differ only in how many factors their terms have.
        """
        left, right = sides = [list(_terms(side)) for side in self.relation.children]
        shapes = {"product": [[1], [2]], "bayes": [[2], [2]], "total": [[1], [2] * len(right)]}
        shape = shapes.get(self.kind, [[1] * len(left), [1] * len(right)])
        require(
            [[len(t) for _, t in side] for side in sides] == shape, "the rule has other factors"
        )
        signed = [*left, *((-sign, factors) for sign, factors in right)]
        parts = [(sign, _product(factors, space)) for sign, factors in signed if factors != (ONE,)]
        conditions = {part.given for _, part in parts}
        require(len(conditions) == 1, "the terms of the rule have different conditions")
        given, ones = conditions.pop(), sum(sign for sign, factors in signed if factors == (ONE,))
        counts = dict.fromkeys(cells(given), ones)
        for sign, part in parts:
            for cell in cells(part.joint):
                counts[cell] += sign
        require(not any(counts.values()), "an outcome is counted more often on one side")
        return given


def _fact(relation: Term, knowledge: Knowledge) -> int:
    """A row of a draw's table may have its value in any form."""
    space = knowledge.space
    if any(fact.is_stated and fact.relation == relation for fact in knowledge.constraints):
        return space.all
    for row in (fact.relation for fact in knowledge.constraints):
        is_alike = head(row) == head(relation) and row.children[0] == relation.children[0]
        if is_alike and space.is_zero(space.read(excess(row) - excess(relation))):
            return space.quantity(probabilities(row)[0]).given
    return reject("that is not one of the facts")


def _quantity(term: Term, space: SampleSpace) -> Quantity:
    require(head(term) == "P", "the rule has a probability in that place")
    return space.quantity(term)


def _terms(side: Term) -> Iterator[tuple[int, tuple[Term, ...]]]:
    """The sign and the factors of each."""
    for term in operands(side, "add"):
        sign, size = (-1, -term) if head(term) == "neg" else (1, term)
        yield sign, tuple(operands(size, "mul"))


def _product(factors: Iterable[Term], space: SampleSpace) -> Quantity:
    """P(A, B | C), from itself or from P(A | B, C) P(B | C) in either order."""
    chain = sorted((_quantity(p, space) for p in factors), key=lambda q: (q.given, q.joint))
    is_linked = all(inner.given == outer.joint for inner, outer in pairwise(chain))
    require(is_linked, "one factor's condition is not the other factor's event")
    return Quantity(chain[0].joint, chain[-1].given)


def _independence(whole: Quantity, right: Term, knowledge: Knowledge) -> int:
    """P(A | B, C) = P(A | C), or P(A, B, ... | C) = P(A | C) P(B | C) ..."""
    factors = [_quantity(factor, knowledge.space) for factor in operands(right, "mul")]
    joints, given = [factor.joint for factor in factors], factors[0].given
    if len(factors) == 1:
        require(whole.given & given == whole.given, "that does not drop a condition")
        pairs = [(joints[0], whole.given)]
    else:
        require(all(q.given == whole.given for q in factors), "a factor has another condition")
        pairs = [(a, reduce(and_, joints[k + 1 :])) for k, a in enumerate(joints[:-1])]
    require(reduce(and_, joints, whole.given) == whole.joint, "the factors are of another event")
    is_shown = all(knowledge.is_independent(a, b, given) for a, b in pairs)
    require(is_shown, "the model does not make those events independent")
    return whole.given
