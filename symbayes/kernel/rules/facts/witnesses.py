"""The rules by which probabilities follow from stated facts, and identities from the two rules.

A lemma P(A | B) = v says that P(A, B) = v P(B), so it says nothing where B is impossible. Its value
may be a formula in one unknown probability.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Derivation, Lemma, Provisos, Rule
from symbayes.kernel.errors import InputError
from symbayes.kernel.functions import Expr
from symbayes.kernel.terms import Term


class Deduction(Rule):
    """A step from stated facts. The kinds are in `symbayes.kernel.rules.facts.witnesses`."""

    def phrases(self) -> tuple[str, str, str]:
        """The rule as programs know it, as the margin does, and the words that open a lemma."""
        raise NotImplementedError

    def check(self, before: Term, after: Term, context: Context) -> Provisos:
        from symbayes.kernel.rules.facts.deductions import check_deduction

        return check_deduction(self, before, after, context)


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
WORDS: dict[Kind, tuple[str, str, str]] = {
    "fact": ("fact", "given", "From the facts,"),
    "sum": ("sum-rule", "sum rule", "By the sum rule,"),
    "marginalisation": ("marginalisation", "marginalisation", "By the sum rule,"),
    "inclusion-exclusion": (
        "inclusion-exclusion",
        "inclusion–exclusion",
        "By inclusion–exclusion,",
    ),
    "product": ("product-rule", "product rule", "By the product rule,"),
    "bayes": ("bayes", "Bayes' theorem", "By Bayes' theorem,"),
    "total": ("total-probability", "total probability", "By the law of total probability,"),
    "independence": ("independence", "independence", "By independence,"),
}


class LeftOpen(InputError):
    """The facts are shown to allow more than one value."""


@dataclass(frozen=True)
class Instance:
    """A fact of the model, or a rule of probability written for particular events."""

    kind: Kind
    relation: Term


@dataclass(frozen=True)
class FromLemmas(Deduction):
    lemmas: tuple[Lemma, ...]

    @property
    def uses(self) -> tuple[Lemma, ...]:
        return self.lemmas


@dataclass(frozen=True)
class Put(FromLemmas):
    """Arithmetic, once the lemmas' values are put in."""

    def phrases(self) -> tuple[str, str, str]:
        return "substitution" if self.lemmas else "algebra", "", "We have"


@dataclass(frozen=True)
class Rearranged(FromLemmas):
    """An equation solved for one probability. The lemmas show that its divisor is not zero."""

    instance: Instance

    def phrases(self) -> tuple[str, str, str]:
        return WORDS[self.instance.kind]


@dataclass(frozen=True)
class Root(FromLemmas):
    """The lemmas turn the equation into one for `unknown`, and every possible root gives the value.

    A root is not possible if it breaks one of the inequalities in `limits`, or if it takes the
    value of a lemma, or of one of the `guards`, out of [0, 1].
    """

    unknown: Term
    instance: Instance
    guards: tuple[Lemma, ...] = ()
    limits: tuple[Term, ...] = ()

    @property
    def uses(self) -> tuple[Lemma, ...]:
        return self.lemmas + self.guards

    def phrases(self) -> tuple[str, str, str]:
        return "solve", "", WORDS[self.instance.kind][2]


@dataclass(frozen=True)
class Premise:
    """A relation that the lemmas make linear in the joint table. With none, the one lemma."""

    instance: Instance | None
    lemmas: tuple[Lemma, ...] = ()


@dataclass(frozen=True)
class Combination(Deduction):
    """The premises, times the multipliers, add up to the claim.

    With `opposite` multipliers too, each sum falls short of the claim only by cells of the table,
    which are not negative: so the claim holds as an inequality both ways.
    """

    premises: tuple[Premise, ...]
    multipliers: tuple[Expr, ...]
    opposite: tuple[Expr, ...] | None = None

    @property
    def uses(self) -> tuple[Lemma, ...]:
        return tuple(dict.fromkeys(x for premise in self.premises for x in premise.lemmas))

    def phrases(self) -> tuple[str, str, str]:
        return "linear-combination", "combining the facts", "Combining the facts,"


@dataclass(frozen=True)
class Bound:
    """The witness that a linear form is not negative: it is at least this sum, in every cell."""

    premises: tuple[Premise, ...]
    multipliers: tuple[Expr, ...]


@dataclass(frozen=True)
class Exclusion:
    """The witness that some events cannot all be possible: their weighted total is at most 0."""

    weights: tuple[tuple[int, Expr], ...]  # each event is a set of cells of the joint table
    bound: Bound


@dataclass(frozen=True)
class AsDraws(FromLemmas):
    """The lemmas give the joint table of the propositions on which the draws depend.

    `derivation` is in the model that draws the propositions from that table.
    """

    derivation: Derivation

    def phrases(self) -> tuple[str, str, str]:
        return "facts-as-priors", "", "With these as priors,"


@dataclass(frozen=True)
class Rewrite(FromLemmas):
    """The two terms are one formula, once each equation is solved for its subject and put in.

    A marginalisation is not a rule: it has to be one of the lemmas.
    """

    changes: tuple[tuple[Term, Instance], ...] = ()

    def phrases(self) -> tuple[str, str, str]:
        return WORDS[self.changes[0][1].kind] if self.changes else ("algebra", "algebra", "We have")


@dataclass(frozen=True)
class CounterExample:
    """A joint table, as events and their probabilities, with values for the symbols."""

    settings: tuple[tuple[str, Term], ...]
    cells: tuple[tuple[Term, Term], ...]
    left: Term
    right: Term
