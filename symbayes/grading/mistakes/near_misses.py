"""Wrong answers that are right in a sense which their writers may have meant. A person decides."""

from __future__ import annotations

from itertools import product

from symbayes.grading.claims import next_value
from symbayes.grading.comparison.distributions import PAIRS, is_law
from symbayes.grading.comparison.equality import size
from symbayes.grading.comparison.rounding import as_numeral
from symbayes.grading.reference import Reference
from symbayes.kernel import families
from symbayes.kernel.terms import ONE, Label, Term, call, head, minus, num, walk
from symbayes.language.answers.context import Shape
from symbayes.language.resolution.statements import terms_of
from symbayes.language.resolution.vocabulary import numeral

_CONVERSIONS = (7, 10, 12, 24, 52, 60, 100, 365, 1000, 3600, 1_000_000)  # between usual units


def doubt(claim: Term, reference: Reference, *, has_words: bool) -> str:
    """Why the claim may be right after all, or nothing. With `has_words`, some followed it."""
    if has_words and _is_in_other_units(claim, reference):
        return "This may be the result in another unit."
    is_probability = has_words and head(reference.goal) == "P"
    if is_probability and reference.match(claim, minus(ONE, reference.value)).holds:
        return "This is one minus the result, which the words after it may mean."
    if _is_open_interval(claim, reference):
        return "This is right only if the round brackets leave out both its ends."
    if _has_two_for_quantile(claim, reference):
        return "This is right with 1.96 in place of 2."
    if _is_range_round_result(claim, reference):
        return "This may be a range that holds the result, and not a difference."
    if reference.shape is Shape.TABLE and _is_one_cell(claim, reference):
        return "This is one of the probabilities, where all are asked for."
    if word := _other_convention(claim, reference):
        return f"This is right only if it means `{word} =` for its last parameter."
    return ""


def _is_in_other_units(claim: Term, reference: Reference) -> bool:
    """Whether it is the result in minutes where hours were meant, or the like."""
    right = reference.value
    if reference.shape not in (Shape.NUMBER, Shape.INTERVAL) or head(right) == "if":
        return False
    parts = right.children if head(right) in PAIRS else (right,)
    for factor, operation in product(_CONVERSIONS, ("mul", "div")):
        values = [call(operation, part, num(factor)) for part in parts]
        if reference.match(claim, call("[]", *values) if values[1:] else values[0]).holds:
            return True
    return False


def _is_open_interval(claim: Term, reference: Reference) -> bool:
    if head(claim) != "()" or (domain := reference.discrete) is None:
        return False
    low, high = claim.children
    inside = call("[]", next_value(low, 1, domain), next_value(high, -1, domain))
    return reference.match(inside).holds


def _has_two_for_quantile(claim: Term, reference: Reference) -> bool:
    """m ± 2 s, for a 95% interval."""
    high = claim.children[-1] if head(claim) in PAIRS else claim
    if reference.shape is not Shape.INTERVAL or head(high) != "add" or len(high.children) != 2:
        return False
    middle, half = high.children
    if head(half) != "mul" or half.children[0] != num(2):
        return False
    half = call("mul", numeral("1.96"), *half.children[1:])
    return reference.match(call("[]", minus(middle, half), call("add", middle, half))).holds


def _is_range_round_result(claim: Term, reference: Reference) -> bool:
    """0.15-0.17, for 0.161."""
    if head(claim) != "add" or len(claim.children) != 2 or reference.value.names:
        return False
    low, high = claim.children[0], -claim.children[1]
    if not (as_numeral(low) and as_numeral(high)) or reference.shape is not Shape.NUMBER:
        return False
    right = reference.value
    is_inside = size(call("and", call("le", low, right), call("le", right, high)))
    return is_inside is not None and bool(is_inside.ball == 1)


def _is_one_cell(claim: Term, reference: Reference) -> bool:
    if claim.names or is_law(claim) or head(claim) == "table" or head(reference.value) != "table":
        return False
    cells = [pair.children[1] for pair in reference.value.children]
    return len(cells) == 2 and any(reference.values.match(claim, cell).holds for cell in cells)


def _other_convention(claim: Term, reference: Reference) -> str:
    """Most books give a Normal's variance. A scale or a mean counts where the model gives one."""
    if not is_law(claim) or claim.has("keyword"):
        return ""
    terms = (term for line in reference.network.statements for term in terms_of(line))
    used = {t.children[0] for term in terms for t in walk(term) if head(t) == "keyword"}
    *others, last = claim.children
    for word in families.FAMILIES[head(claim)].parameters[-1].alternatives:
        if word == "var" or Label(word) in used:
            meant = call(head(claim), *others, call("keyword", Label(word), last))
            if reference.match(meant).holds:
                return word
    return ""
