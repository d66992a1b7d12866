"""The examination of a model, before any question is put to it."""

from __future__ import annotations

from symbayes.facts.contradictions import examine_facts
from symbayes.facts.implied import implications
from symbayes.kernel.clock import tick
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.terms import Term
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.questions.soundness import check_draws
from symbayes.tactics.planner import Planner
from symbayes.tactics.tactic import Scope


def examine(network: CompiledModel) -> CompiledModel:
    """Raise the first fault of the model. Gives the model with all that its facts imply."""
    check_draws(network, _search)
    examine_facts(network)
    implied = list(implications(network))
    tick("checking the model")
    return network.adding(implied)


def _search(network: CompiledModel, goal: Term, scope: Scope) -> Lemma:
    planner = Planner(network)
    return planner.lemma(goal, scope) if scope else planner.answer(goal)
