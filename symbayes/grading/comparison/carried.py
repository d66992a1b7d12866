"""Rounding that is carried through a formula, as in 1 - 0.9772 or 10 + 1.96 × 2."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import lru_cache

import sympy
from flint import arb

from symbayes.grading.attempts import attempt
from symbayes.grading.comparison.equality import samples, size, value
from symbayes.grading.comparison.match import Match
from symbayes.grading.comparison.rounding import as_numeral
from symbayes.grading.comparison.sizes import At
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import may_be_infinite
from symbayes.kernel.algebra.values import is_undefined, rational
from symbayes.kernel.balls.arithmetic import precision
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.arithmetic import lift
from symbayes.kernel.functions import Expr
from symbayes.kernel.terms import Num, Over, Term, replace, walk
from symbayes.solvers.forms.points import at
from symbayes.solvers.quadrature import digits

NEAR = 50  # two values are near if they differ by less than one part in this
MOST_ROUNDED = 12  # numerals in one formula
_POINTS, _DIGITS, _FORMULA_DIGITS = 4, 10, 20
_NO_ASSUMPTIONS = Assumptions()
_TAILS = ("BetaRegularized", "GammaRegularized")


def carried(claim: Term, result: Term, assumed: Assumptions, givens: Collection[Fraction]) -> Match:
    """For a formula that differs from the result: whether its own rounding accounts for that.

    Numerals of two digits leave so much room that a wrong formula may fit as well. So may one in
    symbols, which is tried at a few points only.
    """
    points = samples(claim.names | result.names, assumed)[:_POINTS]
    if not _meet(claim, _rounded(claim, givens, 2), result, {}, points, assumed):
        return Match.DIFFERENT
    if claim.names or result.names:
        balls = [(_ball(claim, point, assumed), _ball(result, point, assumed)) for point in points]
        is_seen = any(a is not None and b is not None and not a.overlaps(b) for a, b in balls)
        return Match.CLOSE if is_seen else Match.DIFFERENT
    is_tight = _meet(claim, _rounded(claim, givens, 3), result, {}, points, assumed)
    return Match.ROUNDED if is_tight and is_near(claim, result) else Match.CLOSE


def may_be_equal(a: Term, b: Term, assumed: Assumptions, givens: Collection[Fraction]) -> bool:
    """Whether two sides of a line of working can have one value, before they were rounded."""
    points = samples(a.names | b.names, assumed)[:_POINTS]
    of_a, of_b = _rounded(a, givens, 2), _rounded(b, givens, 2)
    shared = of_a.keys() & of_b.keys()  # a numeral that is only copied explains no change
    of_a, of_b = ({n: half for n, half in own.items() if n not in shared} for own in (of_a, of_b))
    return _meet(a, of_a, b, of_b, points, assumed)


def is_near(a: Term, b: Term, parts: int = NEAR) -> bool:
    if a.names or b.names:
        return False
    x, y = _ball(a, (), _NO_ASSUMPTIONS), _ball(b, (), _NO_ASSUMPTIONS)
    with precision(128):
        return x is not None and y is not None and bool(abs(x - y) * parts <= abs(y))


def _rounded(term: Term, givens: Collection[Fraction], figures: int) -> dict[Num, Fraction]:
    """The decimals of at least so many digits, each with half of its last place."""
    found = {}
    for part in walk(term):
        if isinstance(part, Num) and part.value not in givens and (numeral := as_numeral(part)):
            if numeral.has_point and numeral.figures >= figures and abs(numeral.place) < 1000:
                found[part] = Fraction(10) ** numeral.place / 2
    return found if len(found) <= MOST_ROUNDED else {}


def _meet(
    a: Term,
    of_a: dict[Num, Fraction],
    b: Term,
    of_b: dict[Num, Fraction],
    points: Sequence[At],
    assumed: Assumptions,
) -> bool:
    if not points or not (of_a or of_b):
        return False
    for point in points:
        mine, theirs = _reach(a, of_a, point, assumed), _reach(b, of_b, point, assumed)
        if mine is None or theirs is None or mine[1] < theirs[0] or theirs[1] < mine[0]:
            return False
    return True


def _reach(
    term: Term, halves: dict[Num, Fraction], point: At, assumed: Assumptions
) -> tuple[arb, arb] | None:
    """The least and greatest values, as each numeral moves to the end that lowers or raises it."""

    def moved(steps: dict[Num, Fraction]) -> arb | None:
        changes: dict[Term, Term] = {n: Num(n.value + step) for n, step in steps.items()}
        return _ball(replace(term, changes), point, assumed)

    if (middle := _ball(term, point, assumed)) is None:
        return None
    raising = {}
    for numeral, half in halves.items():
        if (above := moved({numeral: half})) is None:
            return None
        raising[numeral] = -half if above < middle else half
    low, high = moved({n: -step for n, step in raising.items()}), moved(raising)
    return None if low is None or high is None else (low, high)


def _ball(term: Term, point: At, assumed: Assumptions) -> arb | None:
    found = size(term, point)
    if found is None or found.ball is not None or not term.has(Over, "index", *_TAILS):
        return None if found is None else found.ball
    if not term.names:
        return _by_digits(lift(value(term)), _DIGITS)
    if not found.is_affordable:
        return None
    there = at(lift(value(term)), {sympy.Symbol(name): rational(x) for name, x in point}, assumed)
    if is_undefined(there) or may_be_infinite(there):
        return None
    return _by_digits(there, _FORMULA_DIGITS)


@lru_cache(maxsize=256)
def _by_digits(number: Expr, count: int) -> arb | None:
    """For a root, an integral, a tail or a list of data, of which the quick look gives no ball."""
    with attempt(Unsupported):
        shown = digits.decimal(number, count)
        with precision(128):
            return arb(shown) * arb(1, 10.0 ** (1 - count))
    return None
