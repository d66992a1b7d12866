"""Whether an equation is a fact of the model, or an instance of the rule that it names.

Each check gives the event that must be possible for the relation to hold between numbers.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_
from typing import Literal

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
        space, sides = knowledge.space, self.relation.children
        match self.kind, head(self.relation):
            case "fact", _:
                return _fact(self.relation, knowledge)
            case "sum" | "marginalisation" | "inclusion-exclusion", "eq":
                return _sum_rule(sides[0], sides[1], space)
            case "product" | "bayes", "eq":
                sizes = [len(operands(side, "mul")) for side in sides]
                require(sizes == [1 + (self.kind == "bayes"), 2], "the rule has other factors")
                left, right = (_product(side, space) for side in sides)
                require(left == right, "the two products are of different events")
                return left.given
            case "total", "eq":
                return _total_probability(_quantity(sides[0], space), sides[1], space)
            case "independence", "eq":
                return _independence(_quantity(sides[0], space), sides[1], knowledge)
            case _:
                return reject("that is not an equation of a rule of probability")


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


def _product(term: Term, space: SampleSpace) -> Quantity:
    """P(A, B | C), from P(A | B, C) P(B | C) in either order."""
    factors = [_quantity(factor, space) for factor in operands(term, "mul")]
    first, *rest = sorted(factors, key=lambda q: (q.given, q.joint))
    is_linked = len(rest) <= 1 and all(first.given == q.joint for q in rest)
    require(is_linked, "one factor's condition is not the other factor's event")
    return Quantity(first.joint, (rest or [first])[0].given)


def _sum_rule(left: Term, right: Term, space: SampleSpace) -> int:
    """Under one condition, the two sides count each cell equally often."""
    conditions = {space.quantity(p).given for side in (left, right) for p in probabilities(side)}
    require(len(conditions) == 1, "the sum rule keeps to one condition")
    given, counts = conditions.pop(), Counter[int]()
    for side, sign in ((left, 1), (right, -1)):
        for term in operands(side, "add"):
            size, term = (-sign, -term) if head(term) == "neg" else (sign, term)
            for cell in cells(given if term == ONE else _quantity(term, space).joint):
                counts[cell] += size
    require(not any(counts.values()), "an outcome is counted more often on one side of the sum")
    return given


def _total_probability(whole: Quantity, right: Term, space: SampleSpace) -> int:
    parts = [_product(term, space) for term in operands(right, "add")]
    joints = [part.joint for part in parts]
    require(all(p.given == whole.given for p in parts), "a term of the total has another condition")
    require(sum(joints) == reduce(or_, joints) == whole.joint, "the terms do not split the event")
    return whole.given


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
