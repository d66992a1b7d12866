"""A formula in symbols whose coefficients are rounded, as in 0.333 X + 1 or m + 1.96 s."""

from __future__ import annotations

from collections.abc import Callable, Collection
from fractions import Fraction

import sympy

from symbayes.grading.comparison.carried import MOST_ROUNDED, carried
from symbayes.grading.comparison.equality import same_value, samples, size, value
from symbayes.grading.comparison.match import Match
from symbayes.grading.comparison.rounding import Numeral, as_numeral, is_within
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import may_be_infinite, settle
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import is_undefined, put
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.arithmetic import lift
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.terms import Name, Num, Term, substitute, walk
from symbayes.language.resolution.vocabulary import numeral as read_exactly
from symbayes.solvers.forms.writer import Style, Writer

MOST_TERMS = 200  # of a formula that is multiplied out
_LONGEST_INTEGER = 10**15

Terms = dict[Expr, Expr]  # each part in symbols, and its coefficient
Rounds = Callable[[Numeral, Term], Match]


def by_coefficients(
    claim: Term, result: Term, assumed: Assumptions, givens: Collection[Fraction], rounds: Rounds
) -> Match:
    """Both are multiplied out. The terms with no rounded decimal must be exactly the same.

    `rounds` judges one numeral against a number.
    """
    if not any(numeral.figures > 1 for numeral in filter(None, map(as_numeral, walk(claim)))):
        return Match.DIFFERENT
    points = samples(claim.names | result.names, assumed)
    sizes = [found for point in points if (found := size(claim, point))]
    if any(found.fault == "unreal" for found in sizes):  # which multiplying out may hide
        return Match.DIFFERENT
    decimals: dict[str, Term] = {}
    marked = _marked(claim, givens, decimals)
    if len(decimals) > MOST_ROUNDED or not any(found.is_affordable for found in sizes):
        return Match.DIFFERENT
    try:
        return _Formulas(decimals, assumed, givens, rounds).match(marked, result)
    except Unsupported:
        return Match.DIFFERENT


def _marked(term: Term, givens: Collection[Fraction], decimals: dict[str, Term]) -> Term:
    """The term with a name for each decimal that may be rounded. They are added to `decimals`."""
    if not isinstance(term, Num):
        return term.map(lambda child: _marked(child, givens, decimals))
    numeral = as_numeral(term)
    if numeral is None or not numeral.has_point or numeral.figures < 2 or term.value in givens:
        return term
    decimals[name := f"#{term.text}"] = term
    return Name(name)


class _Formulas:
    def __init__(
        self,
        decimals: dict[str, Term],
        assumed: Assumptions,
        givens: Collection[Fraction],
        rounds: Rounds,
    ) -> None:
        self.decimals, self.assumed, self.givens, self.rounds = decimals, assumed, givens, rounds
        self.write = Writer(assumed, Style())
        self.typed = {sympy.Symbol(name): lift(value(term)) for name, term in decimals.items()}

    def match(self, claim: Term, result: Term) -> Match:
        a, b = lift(value(claim)), lift(value(result))
        if any(may_be_infinite(side) or is_undefined(side) for side in (a, b)):
            return Match.DIFFERENT
        mine, theirs = (self.terms(settle(side, self.assumed)) for side in (a, b))
        rough = [part for part, c in mine.items() if symbols_in(c) or _is_long_integer(c)]
        found = Match.EQUAL
        for part in rough:
            if part in mine:
                pair = self.take(part, mine), self.take(part, theirs)
                if (found := min(found, self.coefficient(*pair))) is Match.DIFFERENT:
                    return found
        if found > Match.ROUNDED:  # so it is not rounding that makes the two differ
            return Match.DIFFERENT
        rest, right = (sympy.Add(*(c * p for p, c in side.items())) for side in (mine, theirs))
        exactly = same_value(self.write(rest), self.write(right), self.assumed, is_typed=True)
        return min(found, exactly)

    def terms(self, expr: Expr) -> Terms:
        """A decimal that is not in a coefficient, as in exp(-0.25 x), is taken as exact."""
        if symbols_in(expr) <= self.typed.keys():
            return {sympy.S.One: expr}
        if expr.is_Add:
            return _collected([term for arg in expr.args for term in self.terms(arg).items()])
        if not expr.is_Mul:
            return {put(expr, self.typed): sympy.S.One}
        found = {sympy.S.One: sympy.S.One}
        for factor in map(self.terms, expr.args):
            products = [(p * q, c * d) for p, c in found.items() for q, d in factor.items()]
            found = _collected(products)
        return found

    def take(self, part: Expr, terms: Terms) -> Expr:
        """The coefficient of a part, from all the terms that are multiples of it. They go."""
        names = symbols_in(part)
        ratios = {p: simplify(p / part, self.assumed) for p in terms if symbols_in(p) == names}
        return sympy.Add(*(terms.pop(p) * r for p, r in ratios.items() if not symbols_in(r)))

    def coefficient(self, mine: Expr, theirs: Expr) -> Match:
        """An integer may be meant as exact, so it is at best close to an irrational one."""
        unknowns = list(symbols_in(mine))
        if len(unknowns) == 1 and not symbols_in(scale := mine / unknowns[0]):
            numeral = as_numeral(self.decimals[unknowns[0].name])
            assert numeral is not None
            return self.rounds(numeral, self.write(theirs / scale))
        claim, result = substitute(self.write(mine), self.decimals), self.write(theirs)
        if (found := same_value(claim, result, self.assumed, is_typed=True)) is not Match.DIFFERENT:
            return found
        if _is_long_integer(mine) and not theirs.is_Rational:
            numeral = as_numeral(read_exactly(str(abs(mine))))
            if numeral and is_within(numeral, self.write(theirs * sympy.sign(mine)), 1):
                return Match.CLOSE
        return carried(claim, result, self.assumed, self.givens)


def _is_long_integer(coefficient: Expr) -> bool:
    return bool(coefficient.is_Integer and 10 <= abs(coefficient) < _LONGEST_INTEGER)


def _collected(terms: list[tuple[Expr, Expr]]) -> Terms:
    if len(terms) > MOST_TERMS:
        raise Unsupported("it has too many terms to multiply out")
    found: Terms = {}
    for part, coefficient in terms:
        found[part] = found.get(part, sympy.S.Zero) + coefficient
    return found
