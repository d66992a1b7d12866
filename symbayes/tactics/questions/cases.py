"""One formula for answers that were found value by value."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from symbayes.kernel.algebra.cases import equal
from symbayes.kernel.derivation import Derivation
from symbayes.kernel.terms import Name, Num, Term, head
from symbayes.tactics.tactic import Chain

Case = tuple[Term, Derivation]  # a condition on the symbols, and the derivation under it
_ARITHMETIC = frozenset([Num, Name, "add", "neg", "mul", "div", "pow"])


def straight_line(chain: Chain, cases: Sequence[Case]) -> Term | None:
    """The line through the answers, if they are all alike, or are three or more and lie on one."""
    answers = [derivation.main.value for _, derivation in cases]
    if head(chain.goal) == "Dist":
        return None
    if len(set(answers)) == 1:
        return answers[0]
    points = [condition.children[1] for condition, _ in cases]
    is_plain = all(term.kinds <= _ARITHMETIC for term in (*points, *answers))
    if len(cases) < 3 or not is_plain or any(derivation.main.ranges for _, derivation in cases):
        return None
    read, assumed = chain.network.written.expression, chain.network.assumed
    xs, ys = list(map(read, points)), list(map(read, answers))
    slope = (ys[1] - ys[0]) / (xs[1] - xs[0])
    if not all(equal(ys[0] + slope * (x - xs[0]), y, assumed) for x, y in zip(xs, ys, strict=True)):
        return None
    return chain.write(sympy.expand(ys[0] + slope * (read(cases[0][0].children[0]) - xs[0])))
