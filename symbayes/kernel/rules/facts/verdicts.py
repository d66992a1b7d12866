"""Verdicts on numerical facts: that they leave a question open, bound it, or cannot all hold."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import S

from symbayes.kernel.algebra.values import is_undefined
from symbayes.kernel.errors import require
from symbayes.kernel.facts.knowledge import Form, Knowledge
from symbayes.kernel.functions import Expr
from symbayes.kernel.replay import check_lemmas
from symbayes.kernel.rules.facts.deductions import Reasoning, by_cell, share
from symbayes.kernel.rules.facts.witnesses import Bound, Exclusion
from symbayes.kernel.terms import Term, head


def check_open(goal: Term, tables: Sequence[Sequence[Expr]], knowledge: Knowledge) -> None:
    """Two joint tables satisfy the facts, and give the question different values."""
    require(len(tables) == 2 and all(map(knowledge.allows, tables)), "a table breaks the facts")
    first, second = (knowledge.space.evaluate(goal, table) for table in tables)
    is_defined = not is_undefined(first) and not is_undefined(second)
    require(is_defined and knowledge.space.network.assumed.nonzero(first - second), "they agree")


def check_bounds(
    probability: Term, ends: Sequence[Expr], bounds: Sequence[Bound], knowledge: Knowledge
) -> None:
    """The probability is at least the first end, and at most the second."""
    quantity = knowledge.space.quantity(probability)
    for side, end, bound in zip((1, -1), ends, bounds, strict=True):
        _is_strict(bound, [(S(side), share(quantity, end))], knowledge)


def check_exclusion(exclusion: Exclusion, knowledge: Knowledge, events: Sequence[int] = ()) -> None:
    """No joint table satisfies the facts and gives each of the events a positive probability."""
    for mask, weight in exclusion.weights:
        require(mask in events or knowledge.is_possible(mask), "that event need not be possible")
        require(weight >= 0, "an inequality is turned round")
    claim = [(-weight, {mask: S.One}) for mask, weight in exclusion.weights]
    is_strict = _is_strict(exclusion.bound, claim, knowledge)
    require(is_strict or any(weight for _, weight in exclusion.weights), "nothing is excluded")


def _is_strict(bound: Bound, claim: list[tuple[Expr, Form]], knowledge: Knowledge) -> bool:
    """Requires that the claim is not negative. Gives whether it is shown to be positive."""
    check_lemmas((x for premise in bound.premises for x in premise.lemmas), knowledge.space.network)
    require(len(bound.premises) == len(bound.multipliers), "each premise has one multiplier")
    reasoning, forms, is_strict = Reasoning(knowledge), list(claim), False
    for premise, factor in zip(bound.premises, bound.multipliers, strict=True):
        form, is_equation = reasoning.row(premise)
        require(is_equation or factor > 0, "an inequality is turned round")
        is_strict |= premise.instance is not None and head(premise.instance.relation) in (
            "lt",
            "gt",
        )
        forms.append((-factor, form))
    require(
        all(map(reasoning.assumed.nonnegative, by_cell(forms))), "the facts do not add up to it"
    )
    return is_strict
