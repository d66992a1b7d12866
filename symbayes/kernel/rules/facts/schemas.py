"""Whether an equation is a fact of the model, or an instance of the rule that it names."""

from __future__ import annotations

from collections import Counter
from functools import reduce
from operator import and_, or_

from symbayes.kernel.errors import require
from symbayes.kernel.facts.knowledge import Knowledge
from symbayes.kernel.facts.sample_space import Quantity, SampleSpace, cells, probabilities
from symbayes.kernel.rules.facts.witnesses import Instance
from symbayes.kernel.terms import ONE, Term, head, operands


def check_instance(instance: Instance, knowledge: Knowledge) -> int:
    """Returns the event that must be possible for the relation to hold between numbers."""
    relation, space = instance.relation, knowledge.space
    if instance.kind == "fact":
        facts = [fact for fact in knowledge.constraints if fact.relation == relation]
        require(facts, "that is not one of the facts")
        is_stated = any(fact.is_stated for fact in facts)
        return space.all if is_stated else space.quantity(probabilities(relation)[0]).given
    require(head(relation) == "eq", "a rule is an equation")
    left, right = relation.children
    match instance.kind:
        case "sum" | "marginalisation" | "inclusion-exclusion":
            return _sum(left, right, space)
        case "product" | "bayes":
            sizes = [len(operands(side, "mul")) for side in (left, right)]
            require(sizes == [1 + (instance.kind == "bayes"), 2], "it is not that rule")
            found = _product(left, space)
            require(found == _product(right, space), "the two sides are of different events")
            return found.given
        case "total":
            whole = _quantity(left, space)
            parts = [_product(term, space) for term in operands(right, "add")]
            joints = [part.joint for part in parts]
            require(all(part.given == whole.given for part in parts), "a condition changes")
            require(sum(joints) == reduce(or_, joints) == whole.joint, "that is no partition")
            return whole.given
        case "independence":
            return _independence(_quantity(left, space), right, knowledge)
    require(False, "the rule is not known")
    return 0


def _quantity(term: Term, space: SampleSpace) -> Quantity:
    require(head(term) == "P", "a probability is expected")
    return space.quantity(term)


def _product(term: Term, space: SampleSpace) -> Quantity:
    """P(A, B | C), from P(A | B, C) P(B | C)."""
    first, *rest = (_quantity(factor, space) for factor in operands(term, "mul"))
    require(len(rest) <= 1 and all(first.given == q.joint for q in rest), "the factors do not link")
    return Quantity(first.joint, (rest or [first])[0].given)


def _sum(left: Term, right: Term, space: SampleSpace) -> int:
    """Under one condition, the two sides count each cell equally often."""
    conditions = {space.quantity(p).given for side in (left, right) for p in probabilities(side)}
    require(len(conditions) == 1, "the sum rule keeps to one condition")
    given, counts = conditions.pop(), Counter[int]()
    for side, sign in ((left, 1), (right, -1)):
        for term in operands(side, "add"):
            is_taken = head(term) == "neg"
            term = -term if is_taken else term
            for cell in cells(given if term == ONE else _quantity(term, space).joint):
                counts[cell] += -sign if is_taken else sign
    require(not any(counts.values()), "the sum is wrong")
    return given


def _independence(whole: Quantity, right: Term, knowledge: Knowledge) -> int:
    factors = [_quantity(factor, knowledge.space) for factor in operands(right, "mul")]
    if len(factors) == 1:  # P(A | B, C) = P(A | C)
        joint, given = factors[0]
        is_narrower = whole.given & given == whole.given and whole.joint == joint & whole.given
        require(is_narrower, "that does not drop a condition")
        require(knowledge.is_independent(joint, whole.given, given), "they are not independent")
        return whole.given
    joints = [factor.joint for factor in factors]
    require(all(factor.given == whole.given for factor in factors), "a condition changes")
    require(reduce(and_, joints) == whole.joint, "the two sides are of different events")
    for k, joint in enumerate(joints[:-1]):
        rest = reduce(and_, joints[k + 1 :])
        require(knowledge.is_independent(joint, rest, whole.given), "they are not independent")
    return whole.given
