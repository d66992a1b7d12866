"""The shape of an integrand or summand, as a function of its variable."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import sympy
from flint import fmpq
from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.polynomials import Factored
from symbayes.kernel.algebra.products import factorise, rebuild, separated, simplify
from symbayes.kernel.algebra.values import coefficients, exp, linear, power, put
from symbayes.kernel.errors import Rejected
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.rules.elimination.identities import INTEGRALS, SERIES, Extent
from symbayes.kernel.rules.elimination.pieces import ByIdentity, Method, Piece
from symbayes.solvers.forms.powers import by_powers


@dataclass(frozen=True)
class LinearFactor:
    """The factor (slope * (x - root))^exponent, whose base is `base`."""

    base: Expr
    slope: Expr
    root: Expr
    exponent: Expr

    @property
    def is_polynomial(self) -> bool:
        return bool(self.exponent.is_Integer and self.exponent > 0)

    @property
    def scale(self) -> Expr:
        return power(self.slope, self.exponent)

    @property
    def value(self) -> Expr:
        return power(self.base, self.exponent)


@dataclass(frozen=True)
class Integrand:
    """constant * lines * polynomials * exp(exponent) * others, for x between low and high."""

    x: Expr
    low: Expr
    high: Expr
    assumed: Assumptions  # they do not mention x
    here: Assumptions  # with x between its limits
    constant: Expr
    lines: Sequence[LinearFactor]
    polynomials: dict[Expr, Expr]
    exponent: Expr
    others: dict[Expr, Expr]
    extent: Extent

    @property
    def varying(self) -> Expr:
        """All but the constant."""
        powers = (power(*pair) for pair in (*self.polynomials.items(), *self.others.items()))
        return sympy.Mul(*(line.value for line in self.lines), *powers, exp(self.exponent))

    def piece(self, size: Expr, body: Expr, value: Expr, method: Method) -> Piece:
        """A multiple of a body whose total between these limits is the value."""
        return Piece(S.One, self.low, self.high, size * body, size * value, method)

    def by_identity(self, name: str, terms: Iterable[Sequence[Expr]]) -> list[Piece] | None:
        """A piece for each term, which is a size and the parameters of the kernel's identity.

        None if the identity's conditions are not met.
        """
        identity = (SERIES if self.extent.is_integer else INTEGRALS)[name]
        try:
            return [
                self.piece(size, *identity(self.extent, *at), ByIdentity(name, size, tuple(at)))
                for size, *at in terms
            ]
        except Rejected:
            return None

    def powers_of_x(self) -> dict[Expr, Expr] | None:
        """The exponent as {k: coefficient of x^k}; None if it has other terms."""
        found: dict[Expr, Expr] = {}
        for term in sympy.Add.make_args(self.exponent) if self.exponent != 0 else ():
            outer, inner = term.as_independent(self.x, as_Add=False)
            base, k = inner.as_base_exp()
            if base != self.x or self.x in symbols_in(k):
                return None
            found[k] = found.get(k, S.Zero) + outer
        return {k: simplify(c, self.assumed) for k, c in found.items()}

    def remainder(self, used: Sequence[LinearFactor], centre: Expr) -> dict[int, Expr] | None:
        """All but the `used` lines, as a polynomial in x - centre; None if they are not one."""
        rest = [line for line in self.lines if line not in used]
        if not all(line.is_polynomial for line in rest):
            return None
        powers = {**self.polynomials, **{line.base: line.exponent for line in rest}}
        if not powers:
            return {0: S.One}
        moved = sympy.Mul(*(power(put(b, {self.x: self.x + centre}), e) for b, e in powers.items()))
        outer, inner = separated(factorise(moved, self.assumed), self.x)
        found = by_powers(inner, self.x)
        return found and {k: rebuild(outer) * c for k, c in found.items()}


def shape_of(
    body: Expr, x: Expr, low: Expr, high: Expr, assumed: Assumptions, *, is_integer: bool
) -> Integrand:
    extent = Extent(x, low, high, assumed, is_integer)
    here = extent.here
    constants, varying = [], []
    for factor in sympy.Mul.make_args(body):
        if isinstance(factor, sympy.exp):
            free, rest = factor.args[0].as_independent(x, as_Add=True)
            constants.append(exp(free))
            varying.append(exp(rest))
        else:
            (varying if x in symbols_in(factor) else constants).append(factor)
    outer, inner = separated(factorise(sympy.Mul(*varying), here), x)
    lines, polynomials, others, exponent = [], {}, {}, S.Zero
    for base, count in inner.powers.items():
        if x not in symbols_in(base) and assumed.positive(base):
            exponent += sympy.Add(*(t * sympy.log(base) for t in sympy.Add.make_args(count)))
        elif x not in symbols_in(count) and (line := linear(base, x)) and assumed.nonzero(line[0]):
            lines.append(LinearFactor(base, line[0], simplify(-line[1] / line[0], assumed), count))
        elif count.is_Integer and count > 0 and _is_polynomial(base, x):
            polynomials[base] = count
        else:
            others[base] = count
    constant = sympy.Mul(*constants, rebuild(outer))
    return Integrand(
        x, low, high, assumed, here, constant, lines, polynomials, exponent, others, extent
    )


def _is_polynomial(base: Expr, x: Expr) -> bool:
    return base.is_Add and by_powers(Factored(fmpq(1), {base: S.One}), x) is not None


def completed_square(
    quadratic: Expr, x: Expr, assumed: Assumptions
) -> tuple[Expr, Expr, Expr] | None:
    """(a, m, c) such that the quadratic is a (x - m)^2 + c."""
    found = coefficients(quadratic, x, 2)
    if found is None or len(found) < 3:
        return None
    c, b, a = (simplify(k, assumed) for k in found)
    if not assumed.nonzero(a):
        return None
    return a, simplify(-b / (2 * a), assumed), simplify(c - b * b / (4 * a), assumed)


def distributed(body: Expr, shape: Integrand) -> Iterator[list[Expr]]:
    """Ways to write the body as a sum of simpler terms."""
    x = shape.x
    factors = sympy.Mul.make_args(body)
    for k, factor in enumerate(factors):
        base, count = factor.as_base_exp()
        if base.is_Add and x in symbols_in(base) and count.is_Integer and count > 0:
            if coefficients(base, x) is None:
                rest = sympy.Mul(*factors[:k], power(base, count - 1), *factors[k + 1 :])
                yield [term * rest for term in base.args]
                return
    for base, count in shape.others.items():
        if base.is_Add and count.is_Integer and count > 0:
            rest = rebuild(factorise(body / base, shape.here))
            yield [term * rest for term in base.args]
            return
