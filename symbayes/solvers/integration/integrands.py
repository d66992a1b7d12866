"""The shape of an integrand or summand, as a function of its variable."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import sympy
from flint import fmpq
from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.asymptotics import Unclear
from symbayes.kernel.algebra.polynomials import Factored
from symbayes.kernel.algebra.products import factorise, rebuild, separated, simplify
from symbayes.kernel.algebra.values import coefficients, exp, is_undefined, linear, power, put
from symbayes.kernel.errors import Rejected
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.rules.elimination.identities import INTEGRALS, SERIES, Extent
from symbayes.kernel.rules.elimination.pieces import Antiderivative, ByIdentity, Piece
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
class Integrand(Extent):
    """size * lines * polynomials * exp(exponent) * others, for x between low and high."""

    size: Expr
    lines: Sequence[LinearFactor]
    polynomials: dict[Expr, Expr]
    exponent: Expr
    others: dict[Expr, Expr]

    @property
    def varying(self) -> Expr:
        """All but the size."""
        powers = (power(*pair) for pair in (*self.polynomials.items(), *self.others.items()))
        return sympy.Mul(*(line.value for line in self.lines), *powers, exp(self.exponent))

    def by_primitive(self, kind: type[Antiderivative], found: Expr) -> list[Piece] | None:
        """The piece with this antiderivative or antidifference; None if the kernel would refuse."""
        method = kind(self.size, found)
        try:
            value = method.increase(replace(self, high=self.high + 1) if self.is_integer else self)
        except (Rejected, Unclear):
            return None
        body = self.size * self.varying
        return (
            None
            if is_undefined(value)
            else [Piece(S.One, self.low, self.high, body, value, method)]
        )

    def by_identity(self, name: str, terms: Iterable[Sequence[Expr]]) -> list[Piece] | None:
        """A piece for each term, which is a size and the parameters of the kernel's identity.

        None if the identity's conditions are not met.
        """
        identity = (SERIES if self.is_integer else INTEGRALS)[name]
        pieces = []
        for size, *parameters in terms:
            try:
                body, value = identity(self, *parameters)
            except Rejected:
                return None
            method = ByIdentity(name, size, tuple(parameters))
            pieces.append(Piece(S.One, self.low, self.high, size * body, size * value, method))
        return pieces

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


def shape_of(body: Expr, at: Extent) -> Integrand:
    x, assumed = at.x, at.assumed
    constants, varying = [], []
    for factor in sympy.Mul.make_args(body):
        if isinstance(factor, sympy.exp):
            free, rest = factor.args[0].as_independent(x, as_Add=True)
            constants.append(exp(free))
            varying.append(exp(rest))
        else:
            (varying if x in symbols_in(factor) else constants).append(factor)
    outer, inner = separated(factorise(sympy.Mul(*varying), at.here), x)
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
    factors = sympy.Mul(*constants, rebuild(outer)), lines, polynomials, exponent, others
    return Integrand(x, at.low, at.high, assumed, at.is_integer, *factors)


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


def distributed(body: Expr, shape: Integrand) -> list[Expr] | None:
    """The body as a sum of simpler terms."""
    x = shape.x
    factors = sympy.Mul.make_args(body)
    for k, factor in enumerate(factors):
        base, count = factor.as_base_exp()
        if base.is_Add and x in symbols_in(base) and count.is_Integer and count > 0:
            if coefficients(base, x) is None:
                rest = sympy.Mul(*factors[:k], power(base, count - 1), *factors[k + 1 :])
                return [term * rest for term in base.args]
    for base, count in shape.others.items():
        if base.is_Add and count.is_Integer and count > 0:
            rest = rebuild(factorise(body / base, shape.here))
            return [term * rest for term in base.args]
    return None
