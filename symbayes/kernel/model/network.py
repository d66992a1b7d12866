"""A graph of draws with their conditional probabilities, as formulas and as numbers."""

from __future__ import annotations

from symbayes.kernel.caching import remembered
from symbayes.kernel.evaluation.evaluator import Evaluator
from symbayes.kernel.facts.propositions import Propositions
from symbayes.kernel.model.densities import Conditionals
from symbayes.kernel.model.graph import Graph
from symbayes.kernel.model.tables import Tables
from symbayes.kernel.terms import Term


class Network(Graph):
    """The model as the kernel and the solvers see it."""

    @remembered
    def written(self) -> Evaluator:
        """Evaluates a term as far as its form allows: a factorial stays a factorial."""
        return Evaluator(unevaluated=True, lookup=self.formula)

    @remembered
    def numbers(self) -> Evaluator:
        """Evaluates a term all the way."""
        return Evaluator(unevaluated=False, lookup=self._quickest)

    @remembered
    def tables(self) -> Tables:
        return self.outer.tables if self.outer else Tables(self)

    @remembered
    def propositions(self) -> Propositions:
        return self.outer.propositions if self.outer else Propositions(self, self.terms.facts)

    @remembered
    def _conditionals(self) -> Conditionals:
        return Conditionals(self, self.tables.entry)

    def formula(self, term: Term) -> Term | None:
        """P(x = value | parents = values), as the model's own line gives it."""
        return self._conditionals.formula(term) if term.head == "P" else None

    def is_conditional(self, term: Term) -> bool:
        """Whether the model's own line gives this probability."""
        return bool(self.tables.conditional(term) or self.formula(term))

    def _quickest(self, term: Term) -> Term | None:
        table = self.tables.conditional(term)
        return table if table is not None and not table.scope else self.formula(term)
