"""What can be said of a wrong value, apart from the mistake behind it."""

from __future__ import annotations

from symbayes.grading.comparison.carried import is_near
from symbayes.grading.comparison.equality import witness
from symbayes.grading.comparison.rounding import as_numeral, is_truncated, is_within
from symbayes.grading.reference import Reference
from symbayes.kernel.evaluation.arithmetic import as_term, lower
from symbayes.kernel.terms import ZERO, Name, Term, head
from symbayes.language.answers.context import Shape
from symbayes.printing.text import text


def on_value(claim: Term, reference: Reference, *, has_mistake: bool) -> str:
    right = reference.value
    if reference.shape not in (Shape.NUMBER, Shape.ODDS) or head(claim) == "if":
        return ""
    if claim.names or right.names:
        point = None if has_mistake else witness(claim, right, reference.assumed)
        where = ", ".join(f"{text(Name(n))} = {text(as_term(lower(x)))}" for n, x in point or ())
        return f"It differs at {where}." if where else ""
    if numeral := as_numeral(claim):
        if numeral.figures < 2 and claim != ZERO and is_within(numeral, right, 1):
            return "It is too coarse: give at least two significant digits, or an exact form."
        if numeral.figures >= 2 and is_truncated(numeral, right):
            return "It is truncated: round the last digit, and do not cut it off."
    if not has_mistake and is_near(claim, right):
        return "It is out by less than 2%: keep exact values, and round only the last one."
    return ""
