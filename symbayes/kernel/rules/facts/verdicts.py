"""Verdicts on facts: that they leave a question open, bound it, or cannot all hold, and where."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from symbayes.kernel.algebra.cases import equal
from symbayes.kernel.algebra.values import is_undefined
from symbayes.kernel.errors import require
from symbayes.kernel.facts.knowledge import Form, Knowledge, knowledge_of
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.network import Network
from symbayes.kernel.replay import check_lemmas
from symbayes.kernel.rules.facts.combinations import Bound
from symbayes.kernel.rules.facts.roots import ByRoots
from symbayes.kernel.terms import Term


def check_open(goal: Term, tables: Sequence[Sequence[Expr]], knowledge: Knowledge) -> None:
    """The facts leave a question open if two tables satisfy them, and give it different values."""
    require(all(map(knowledge.allows, tables)), "an example does not satisfy the facts")
    gap = knowledge.space.evaluate(goal, tables[0]) - knowledge.space.evaluate(goal, tables[-1])
    require(not is_undefined(gap) and knowledge.space.assumed.nonzero(gap), "the examples agree")


def check_bound(claim: Form, bound: Bound, knowledge: Knowledge) -> None:
    """The form is not negative in any table that satisfies the facts."""
    check_lemmas((x for premise in bound.premises for x in premise.lemmas), knowledge.space.network)
    require(not bound.check(claim, knowledge), "the bound holds for only some values of a symbol")


def check_rootless(rule: ByRoots, knowledge: Knowledge) -> None:
    """The facts cannot all hold if they give an equation none of whose roots is possible."""
    check_lemmas(rule.uses, knowledge.space.network)
    is_left = rule.check_roots(knowledge) or not all(
        rule.rules_out(r, knowledge) for r in rule.roots
    )
    require(not is_left, "the equation may have a root that is possible")


@dataclass(frozen=True)
class Exclusion:
    """Events cannot all be possible if a total of their probabilities is at most 0.

    The `weights` go with the events, as masks. If all are 0, a strict premise has to give 0 > 0.
    """

    weights: tuple[tuple[int, Expr], ...]
    bound: Bound

    def check(self, knowledge: Knowledge, supposed: Sequence[int] = ()) -> None:
        """The events are among those that are `supposed` possible, or that the facts take to be."""
        assumed, weights, bound = knowledge.space.assumed, dict(self.weights), self.bound
        is_own = all(mask in supposed or knowledge.is_possible(mask) for mask in weights)
        require(is_own, "that event need not be possible")
        require(all(map(assumed.nonnegative, weights.values())), "an event has a negative weight")
        check_bound({mask: -weight for mask, weight in weights.items()}, bound, knowledge)
        pairs = zip(bound.premises, bound.multipliers, strict=True)
        strict = (factor for premise, factor in pairs if premise.kind in ("lt", "gt"))
        require(assumed.positive(sympy.Add(*weights.values(), *strict)), "nothing is excluded")


@dataclass(frozen=True)
class Feasibility:
    """Facts can hold just where a condition on their symbols does, if that is shown by cases.

    Each case is a product of conditions: with a table in the symbols, or with an exclusion.
    """

    tables: tuple[tuple[Expr, tuple[Expr, ...]], ...]
    exclusions: tuple[tuple[Expr, Exclusion], ...]

    def check(self, condition: Expr, network: Network, about: Term) -> None:
        """The facts are those that bear on the probability `about`."""
        for case, table in self.tables:
            knowledge = knowledge_of(network.assuming(case), about)
            require(knowledge.allows(table), "the facts may fail for some values in the range")
        for case, exclusion in self.exclusions:
            exclusion.check(knowledge_of(network.assuming(case), about))
        for cases, whole in ((self.tables, condition), (self.exclusions, 1 - condition)):
            is_covered = equal(sympy.Add(*(case for case, _ in cases)), whole, network.assumed)
            require(is_covered, "the cases do not make up the range of the symbols")
