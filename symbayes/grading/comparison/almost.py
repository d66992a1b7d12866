"""Equality almost everywhere: of densities, and of functions of a continuous variable.

Neither has a value of its own at an edge, where one piece of a formula meets the next.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

import sympy

from symbayes.grading.comparison.equality import MOST_CASES, same_value, samples, size, value
from symbayes.grading.comparison.match import Match
from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import ZERO, Assumptions
from symbayes.kernel.algebra.cases import Case, cases, may_be_infinite, open_tests
from symbayes.kernel.algebra.values import coefficients, holds_any
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.arithmetic import lift
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.terms import Term

_SMOOTH = (sympy.Symbol, sympy.Add, sympy.Mul, sympy.Pow, sympy.exp, sympy.log)


def same_off_edges(
    claim: Term, result: Term, assumed: Assumptions, continuous: frozenset[str], *, is_typed: bool
) -> Match | None:
    """None if there is no edge in the `continuous` names to leave out."""
    sizes = (size(claim, point) for point in samples(claim.names | result.names, assumed))
    if is_typed and not any(found and found.is_affordable for found in sizes):
        return None
    varying = frozenset(map(sympy.Symbol, continuous))
    try:
        a, b = lift(value(claim)), lift(value(result))
        if _may_have_atoms(b, varying):
            return None
        if not (edges := _edges(a, b, varying, assumed)):
            return None
        off = assumed
        for edge in edges:
            off = off.given(edge, [-1, 1])
        found = same_value(claim, result, off, is_typed=is_typed)
        if found is not Match.UNDECIDED or may_be_infinite(a) or may_be_infinite(b):
            return found
        return Match.EQUAL if _is_zero_inside(a - b, varying, assumed) else found
    except Unsupported:
        return Match.UNDECIDED


def _edges(a: Expr, b: Expr, varying: frozenset[Expr], assumed: Assumptions) -> list[Expr]:
    subjects = [e for side in (a, b) for e, _ in open_tests(side)]
    subjects += [e for e, signs in assumed.constraints if 0 in signs]
    return [e for e in dict.fromkeys(subjects) if _is_edge(e, varying, assumed)]


def _is_zero_inside(expr: Expr, varying: frozenset[Expr], assumed: Assumptions) -> bool:
    """Whether it is proved to be zero inside each of its pieces."""
    pieces = list(islice(cases(expr, assumed), MOST_CASES + 1))
    insides = (_without_edges(piece, varying, assumed) for piece in pieces)
    return len(pieces) <= MOST_CASES and all(each is None or each.is_zero for each in insides)


def _may_have_atoms(result: Expr, varying: frozenset[Expr]) -> bool:
    """Whether the result itself singles out an edge, which may then have some probability."""
    has_equation = any(symbols_in(test) & varying for test in result.atoms(fn.Zero))
    return has_equation or holds_any(result, fn.Impulse, fn.Observed)


def _is_edge(subject: Expr, varying: frozenset[Expr], assumed: Assumptions) -> bool:
    """Whether it is zero at only a few values of some continuous name, whatever the others are."""
    for x in symbols_in(subject) & varying:
        powers = coefficients(subject, x)
        if powers is not None and any(map(assumed.nonzero, powers[1:])):
            return True
        parts = (part for part in sympy.preorder_traversal(subject) if x in symbols_in(part))
        if all(isinstance(part, _SMOOTH) for part in parts):
            own = (term for term in sympy.Add.make_args(subject) if x in symbols_in(term))
            if assumed.nonzero(sympy.Add(*own).diff(x)):
                return True
    return False


def _without_edges(case: Case, varying: frozenset[Expr], assumed: Assumptions) -> Case | None:
    """The inside of a case, or None if it has none."""
    strict = {
        (e, signs): (e, signs - ZERO)
        for e, signs in case.assumed.constraints
        if 0 in signs and _is_edge(e, varying, assumed)
    }
    if not all(signs for _, signs in strict.values()):
        return None
    constraints = tuple(strict.get(each, each) for each in case.assumed.constraints)
    inside = replace(case.assumed, constraints=constraints)
    if not all(inside.bounds(e).signs() for e, _ in inside.constraints):
        return None
    return Case(tuple(strict.get(each, each) for each in case.guards), inside, case.value)
