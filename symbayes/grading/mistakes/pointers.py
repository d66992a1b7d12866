"""Where in a derivation a student should read, in words that show no value."""

from __future__ import annotations

from collections.abc import Iterator

from symbayes.kernel.derivation import Derivation, Lemma
from symbayes.kernel.rules.elimination.eliminate import Eliminate
from symbayes.kernel.rules.elimination.moves import Integrate
from symbayes.kernel.terms import ONE, has_question
from symbayes.pages.narration import phrases
from symbayes.printing.text import text

_LONGEST_LINE = 110


def _lemmas(lemma: Lemma, seen: set[Lemma]) -> Iterator[Lemma]:
    if lemma not in seen:
        seen.add(lemma)
        yield lemma
        for step in lemma.steps:
            for used in step.rule.uses:
                yield from _lemmas(used, seen)


def step_on(derivation: Derivation, topic: str) -> str:
    """The topics are opening, evidence, integral and result."""
    main = derivation.main
    told = list(_lemmas(main, set()))
    if topic == "integral":
        for lemma in told:
            for before, step in lemma.links():
                moves = step.rule.moves if isinstance(step.rule, Eliminate) else ()
                if any(isinstance(move, Integrate) for move in moves):
                    how = phrases.reason(step, before)[1]
                    return f"how {text(lemma.goal)} is worked out ({how})"
    if topic == "evidence":
        for lemma in (each for each in derivation.evidence if each in told and each.value != ONE):
            return f"how the evidence {text(lemma.goal)} is found"
    if topic == "result" or not main.steps:
        return f"the last step, which gives {text(main.goal)}"
    first = next((each for each in told if each.steps and has_question(each.steps[0].after)), main)
    step = first.steps[0]
    line = " = ".join(dict.fromkeys([text(first.goal), text(step.after)]))
    reason = phrases.reason(step, first.goal)[1]
    opening = f"the first step ({reason})" if reason else "the first step"
    is_shown = has_question(step.after) and len(line) <= _LONGEST_LINE
    return f"{opening}: {line}" if is_shown else opening
