"""If the evidence can happen for only some values of the symbols, the question keeps to those."""

from __future__ import annotations

from collections.abc import Collection

from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import equal, open_tests, settle
from symbayes.kernel.algebra.values import holds_any
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import OutOfTime, Unsupported
from symbayes.kernel.functions import Binder, Expr, Item, NonNegative, Positive, symbols_in
from symbayes.kernel.terms import COMPARISONS, Term, head
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.printing.text import text
from symbayes.solvers.forms.support import support
from symbayes.solvers.forms.writer import Writer
from symbayes.tactics import costs
from symbayes.tactics.tactic import Framing

_SIDES = (  # the stricter first: a condition on side * subject, and the signs that it rules out
    (Positive, frozenset([-1, 0])),
    (NonNegative, frozenset([-1])),
)


class Narrower(Exception):
    """The derivation is to start again, in the model that meets the condition."""

    def __init__(self, condition: Term) -> None:
        self.condition = condition


def keep_to_possible(network: CompiledModel, evidence: Lemma, framing: Framing) -> None:
    """Narrow the symbols to where the evidence can happen, or else have their values listed."""
    free = network.symbols.keys() - framing.varied - network.choices.keys()
    if (condition := _necessary(network, evidence.value, free)) is not None:
        raise Narrower(condition)
    own = (network.symbols.keys() & evidence.value.names) - framing.optimised
    counts = (len(network.symbols[name].values or ()) for name in own)
    if any(0 < count <= costs.FEW_CASES for count in counts) and _has_gaps(network, evidence.value):
        raise Unsupported(f"{text(evidence.goal)} is 0 for some values of the symbols")


def _necessary(network: CompiledModel, evidence: Term, symbols: Collection[str]) -> Term | None:
    """An inequality among these symbols, without which the evidence has probability 0."""
    if not evidence.names or evidence.variables:
        return None
    assumed = network.assumed
    value = settle(network.written.expression(evidence), assumed)
    for subject in dict.fromkeys(test for test, _ in open_tests(value)):
        is_own = all(x.name in symbols for x in symbols_in(subject))
        if not is_own or holds_any(subject, Item, Binder) or next(open_tests(subject), None):
            continue
        for kind, excluded in _SIDES:
            for gap in (subject, -subject):
                signs = assumed.signs(gap)
                if (
                    1 in signs
                    and signs & excluded
                    and _vanishes(value, assumed.given(gap, excluded))
                ):
                    condition = Writer(assumed, network.style).event(kind(gap))
                    if head(condition) in COMPARISONS:
                        return condition
    return None


def _has_gaps(network: CompiledModel, evidence: Term) -> bool:
    """Whether some condition on the symbols makes the evidence impossible."""
    if not evidence.names or evidence.variables:
        return False
    return support(network.written.expression(evidence), network.assumed) is not None


def _vanishes(value: Expr, assumed: Assumptions) -> bool:
    try:
        return equal(value, S.Zero, assumed)
    except OutOfTime:
        raise
    except Unsupported:
        return False
