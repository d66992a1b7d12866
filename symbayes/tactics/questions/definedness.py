"""Lemmas which show that a question has a value, or the refusal of one that has none."""

from __future__ import annotations

from collections.abc import Iterator

from symbayes.kernel.algebra.cases import settle
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import Term
from symbayes.language.questions.hazards import hazards, may_be_swallowed
from symbayes.printing.text import text
from symbayes.tactics.tactic import Prover


def safeguards(planner: Prover, goal: Term) -> Iterator[Lemma]:
    """The probability of each event in which a part of the question is not defined."""
    network = planner.network
    for hazard in hazards(network, goal):
        if hazard.chance is None and may_be_swallowed(goal, hazard):
            truth = network.written.expression(planner.answer(hazard.event).value)
            if settle(truth, network.assumed) == 1:
                cause = f"{text(hazard.part)} has no value, as {text(hazard.event)}"
                raise InputError(f"{text(goal)} is not defined: {cause}")
        if hazard.chance is not None:
            lemma = planner.answer(hazard.chance)
            if not lemma.ranges and network.assumed.positive(
                settle(network.written.expression(lemma.value), network.assumed)
            ):
                cause = f"{text(hazard.part)} has no value when {text(hazard.event)}"
                raise InputError(
                    f"{text(goal)} is not defined: {cause}, which can happen",
                    "Rule that out after the bar, or give it a value with `if`.",
                )
            yield lemma
