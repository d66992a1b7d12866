"""Lemmas which show that a question has a value, or the refusal of one that has none."""

from __future__ import annotations

from collections.abc import Iterator

from symbayes.kernel.algebra.cases import settle
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import Term
from symbayes.language.questions.definedness import may_be_swallowed, undefined_parts
from symbayes.printing.text import text
from symbayes.tactics.tactic import Prover


def safeguards(planner: Prover, goal: Term) -> Iterator[Lemma]:
    """The probability of each event in which a part of the question is not defined."""
    network = planner.network
    for undefined in undefined_parts(network, goal):
        if undefined.chance is None and may_be_swallowed(goal, undefined):
            truth = network.written.expression(planner.answer(undefined.event).value)
            if settle(truth, network.assumed) == 1:
                cause = f"{text(undefined.part)} has no value, as {text(undefined.event)}"
                raise InputError(f"{text(goal)} is not defined: {cause}")
        if undefined.chance is not None:
            lemma = planner.answer(undefined.chance)
            if not lemma.ranges and network.assumed.positive(
                settle(network.written.expression(lemma.value), network.assumed)
            ):
                cause = f"{text(undefined.part)} has no value when {text(undefined.event)}"
                raise InputError(
                    f"{text(goal)} is not defined: {cause}, which can happen",
                    "Rule that out after the bar, or give it a value with `if`.",
                )
            yield lemma
