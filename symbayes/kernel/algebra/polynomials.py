"""Sums of products, multiplied out and factored in FLINT.

Every base, and every power such as p^n or 2^(1/2), becomes a generator of a polynomial ring. The
relations that the ring knows are Gamma(x + 1) = x Gamma(x), (b^(1/q))^q = b and, for integers,
log(a b) = log a + log b. Others are missed, so a sum that is shown to vanish is zero, while one
that is not may still be.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import comb, lcm, prod
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly_ctx, fmpz
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.coprime import is_large, primes, shared_factors
from symbayes.kernel.algebra.values import Ratio, order, power, ratio, rational
from symbayes.kernel.functions import Expr, symbols_in

MAX_FACTORIAL = 30_000  # inside a sum, larger factorials stay generators
MAX_BITS = 400_000  # likewise powers of numbers
MAX_TERMS = 200_000  # likewise powers of polynomials
MAX_SHIFT = 3_000  # Gamma functions further apart than this are not related

Key = tuple[Expr, Expr]  # a base, and one monomial of its exponent
Monomial = tuple[Ratio, Mapping[Key, Ratio]]


@dataclass(frozen=True)
class Factored:
    """coefficient * product of base^exponent"""

    coefficient: Ratio
    powers: Mapping[Expr, Expr] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash(frozenset(self.powers.items()))


def multiply(factors: Iterable[Factored]) -> Factored:
    coefficient = fmpq(1)
    powers: dict[Expr, Expr] = {}
    for factor in factors:
        coefficient *= factor.coefficient
        for base, exponent in factor.powers.items():
            powers[base] = powers[base] + exponent if base in powers else exponent
    if not coefficient:
        return Factored(coefficient)
    return Factored(coefficient, {b: e for b, e in powers.items() if e is not S.Zero})


def over_coprime_bases(terms: Sequence[Factored]) -> Sequence[Factored]:
    """The same products, with no factor shared between two of the integers that are raised."""
    large = frozenset(base for term in terms for base in term.powers if is_large(base))
    if len(large) < 2 or not (splits := shared_factors(large)):
        return terms

    def rebased(term: Factored) -> Factored:
        parts = [
            Factored(fmpq(1), {factor: count * exponent})
            for base, exponent in term.powers.items()
            for factor, count in splits.get(base, {base: 1}).items()
        ]
        return multiply([Factored(term.coefficient), *parts])

    return [rebased(term) for term in terms]


def written_out(term: Factored) -> Factored:
    """The same product with its factorials and powers of numbers moved into the coefficient."""
    parts = [Factored(term.coefficient)]
    for base, exponent in term.powers.items():
        whole = int(exponent.as_coeff_Add()[0].floor()) if base.is_Integer else 0
        x = base.args[0] if isinstance(base, fn.Gamma) else S.Pi
        if whole and abs(whole) * int(base).bit_length() <= MAX_BITS:
            parts.append(Factored(ratio(base) ** whole, {base: exponent - whole}))
        elif x.is_Rational and x.q <= 2 and 0 < x <= MAX_FACTORIAL and exponent.is_Integer:
            n = int(x.floor())
            if x.q == 1:
                parts.append(Factored(fmpq(fmpz.fac_ui(n - 1)) ** int(exponent)))
            else:
                value = fmpq(fmpz.fac_ui(2 * n), 4**n * fmpz.fac_ui(n))
                parts.append(Factored(value ** int(exponent), {sympy.pi: exponent / 2}))
        else:
            parts.append(Factored(fmpq(1), {base: exponent}))
    return multiply(parts)


@lru_cache(maxsize=20_000)
def split(term: Factored) -> Monomial:
    keys: dict[Key, Ratio] = {}
    for base, exponent in term.powers.items():
        for part in sympy.Add.make_args(exponent):
            multiple, monomial = part.as_coeff_Mul(rational=True)
            keys[base, monomial] = ratio(multiple)
    return term.coefficient, keys


def _joined(coefficient: Ratio, keys: Mapping[Key, Ratio]) -> Factored:
    parts = (Factored(fmpq(1), {base: rational(e) * m}) for (base, m), e in keys.items())
    return multiply([Factored(coefficient), *parts])


def _without_common(terms: Sequence[Factored]) -> tuple[Factored, list[Factored]]:
    parts = [split(term) for term in terms]
    every = {key: None for _, keys in parts for key in keys}
    least = {key: min(keys.get(key, fmpq(0)) for _, keys in parts) for key in every}
    inverse = _joined(fmpq(1), {key: -e for key, e in least.items()})
    return _joined(fmpq(1), least), [multiply([term, inverse]) for term in terms]


@lru_cache(maxsize=20_000)
def _monomials(polynomial: Expr) -> tuple[Monomial, ...] | None:
    """A base that is a sum, read back as monomials; None if it is not a plain polynomial."""
    found = []
    for term in sympy.Add.make_args(polynomial):
        coefficient, rest = term.as_coeff_Mul(rational=True)
        parts = [Factored(ratio(coefficient))]
        for factor in sympy.Mul.make_args(rest) if rest is not S.One else ():
            base, exponent = factor.args if isinstance(factor, fn.Power) else factor.as_base_exp()
            if base.is_Integer and base > 0:
                parts += [Factored(fmpq(1), {p: n * exponent}) for p, n in primes(base).items()]
            else:
                parts.append(Factored(fmpq(1), {base: exponent}))
        found.append(split(multiply(parts)))
    plain = all(e >= 0 for _, keys in found for e in keys.values())
    return tuple(found) if plain else None


class Ring:
    """The polynomial ring in which some monomials with non-negative exponents can be added."""

    def __init__(self, monomials: Sequence[Monomial]) -> None:
        self.degrees: dict[Key, Ratio] = {}
        self.roots: dict[Key, int] = defaultdict(lambda: 1)
        self.opened: dict[Key, tuple[Monomial, ...]] = {}
        self._collect(monomials)
        self._relate_logarithms()
        self.shifts = self._relate_gammas()
        keys = sorted(self.degrees, key=lambda key: (order(key[0]), order(key[1])))
        radicals = [(key, self.roots[key]) for key in keys if self.roots[key] > 1]
        radicals.sort(key=lambda radical: radical[0] not in self.opened)
        self.generators = radicals + [(key, 1) for key in keys]
        self.context = fmpq_mpoly_ctx.get(("x", max(len(self.generators), 1)), "lex")
        self.gens = dict(zip(self.generators, self.context.gens(), strict=False))
        self.wholes: dict[Key, Any] = {}

    def _collect(self, monomials: Iterable[Monomial]) -> None:
        for _, keys in monomials:
            for key, exponent in keys.items():
                base, monomial = key
                self.roots[key] = lcm(self.roots[key], int(exponent.q))
                is_new = key not in self.degrees
                self.degrees[key] = (
                    exponent if key not in self.degrees else max(self.degrees[key], exponent)
                )
                if is_new and monomial is S.One and (base.is_Add or base.is_Mul):
                    inner = _monomials(base)
                    if inner is not None:
                        self.opened[key] = inner
                        self._collect(inner)

    def _relate_logarithms(self) -> None:
        logs = [b for b, m in self.degrees if m is S.One and isinstance(b, sympy.log)]
        large = frozenset(log.args[0] for log in logs if is_large(log.args[0]))
        for n, factors in shared_factors(large).items():
            total = sympy.Add(*(count * sympy.log(factor) for factor, count in factors.items()))
            self.opened[sympy.log(n), S.One] = inner = _monomials(total) or ()
            self._collect(inner)

    def _relate_gammas(self) -> dict[Key, tuple[Key, int]]:
        """For each Gamma function, the lowest one that is a whole number of steps below it."""
        classes: dict[Expr, list[tuple[int, Key]]] = defaultdict(list)
        for key in list(self.degrees):
            if isinstance(key[0], fn.Gamma) and key[1] is S.One and self.roots[key] == 1:
                steps = int(key[0].args[0].as_coeff_Add()[0].floor())
                classes[key[0].args[0] - steps].append((steps, key))
        shifts = {}
        for members in classes.values():
            members.sort(key=lambda member: member[0])
            start, lowest = members[0]
            for steps, key in members[1:]:
                argument = _monomials(lowest[0].args[0])
                if steps - start > MAX_SHIFT or argument is None:
                    start, lowest = steps, key
                else:
                    self._collect(argument)
                    shifts[key] = (lowest, steps - start)
        return shifts

    def _whole(self, key: Key) -> Any:
        if key not in self.wholes:
            base, monomial = key
            value, degree = self.gens[key, 1], int(self.degrees[key].ceil())
            if key in self.shifts:
                lowest, steps = self.shifts[key]
                x = self.total(_monomials(lowest[0].args[0]) or ())
                value = prod((x + k for k in range(steps)), start=self.gens[lowest, 1])
            elif key in self.opened:
                inner = self.total(self.opened[key])
                used = sum(d > 0 for d in inner.degrees())
                dense = comb(degree * max(int(inner.total_degree()), 0) + used, used)
                sparse = comb(degree + len(inner), degree) if degree < MAX_SHIFT else MAX_TERMS
                if degree <= 1 or (degree < MAX_SHIFT and min(dense, sparse) < MAX_TERMS):
                    value = inner
            elif base.is_Integer and monomial is S.One and degree < 64:
                value = self.context.constant(int(base))
            self.wholes[key] = value
        return self.wholes[key]

    def total(self, monomials: Iterable[Monomial]) -> Any:
        result = self.context.constant(0)
        for coefficient, keys in monomials:
            term = self.context.constant(coefficient)
            for key, exponent in keys.items():
                whole = exponent.floor()
                term *= self._whole(key) ** int(whole)
                if exponent != whole:
                    q = self.roots[key]
                    term *= self.gens[key, q] ** int(((exponent - whole) * q).p)
            result += term
        return result

    def reduced(self, monomials: Iterable[Monomial]) -> Any:
        """The sum, with every root's power below its index."""
        result = self.total(monomials)
        for position, (key, q) in enumerate(self.generators):
            if q > 1 and result.degrees()[position] >= q:
                result = divmod(result, self.gens[key, q] ** q - self._whole(key))[1]
        return result

    def term(self, exponents: Sequence[Any], coefficient: Ratio) -> Factored:
        used = zip(self.generators, exponents, strict=False)
        parts = (_joined(fmpq(1), {key: fmpq(e, q)}) for (key, q), e in used if e)
        return multiply([Factored(coefficient), *parts])

    def expression(self, polynomial: Any) -> Expr:
        atoms = [(base, m / q) for (base, m), q in self.generators]
        return sympy.Add(
            *(
                sympy.Mul(
                    rational(coefficient),
                    *(power(b, m * int(e)) for (b, m), e in zip(atoms, powers, strict=False) if e),
                )
                for powers, coefficient in polynomial.terms()
            )
        )

    def factors(self, polynomial: Any) -> Factored:
        """Irreducible factors where that is cheap; otherwise only the content is taken out."""
        content = polynomial.term_content()
        parts = [self.term(content.monoms()[0], fmpq(1))]
        polynomial /= content
        degrees = zip(self.generators, polynomial.degrees(), strict=False)
        cheap = len(polynomial) <= 600 and all(
            d <= (120 if base.is_Symbol and m is S.One and q == 1 else 4)
            for ((base, m), q), d in degrees
        )
        if cheap:
            unit, found = polynomial.factor()
        else:
            values = polynomial.coeffs()
            unit = values[0]
            for value in values:
                unit = unit.gcd(value)
            unit = unit if values[0] > 0 else -unit
            found = [(polynomial / unit, 1)]
        for factor, count in found:
            if not factor.is_constant():
                parts.append(Factored(fmpq(1), {self.expression(factor): sympy.Integer(count)}))
        return multiply([Factored(unit), *parts])


def _prepared(terms: Sequence[Factored]) -> tuple[Factored, Ring, Any]:
    common, rests = _without_common(over_coprime_bases(terms))
    short = [written_out(rest) for rest in rests]
    if short != rests:
        common = written_out(common)
    monomials = [split(term) for term in short]
    ring = Ring(monomials)
    return common, ring, ring.reduced(monomials)


def vanishes(terms: Sequence[Factored]) -> bool:
    terms = [term for term in terms if term.coefficient]
    return not terms or (len(terms) > 1 and bool(_prepared(terms)[2].is_zero()))


@lru_cache(maxsize=20_000)
def add(terms: tuple[Factored, ...]) -> Factored:
    """The sum as one product, over a common denominator."""
    nonzero = [term for term in terms if term.coefficient]
    if len(nonzero) <= 1:
        return nonzero[0] if nonzero else Factored(fmpq(0))
    common, ring, polynomial = _prepared(nonzero)
    if polynomial.is_zero():
        return Factored(fmpq(0))
    return multiply([common, ring.factors(polynomial)])


@lru_cache(maxsize=20_000)
def as_polynomial(expr: Expr) -> tuple[list[Expr], Any] | None:
    """A multiplied-out sum as a FLINT polynomial, with the expression for each generator."""
    monomials = _monomials(expr)
    if monomials is None:
        return None
    ring = Ring(monomials)
    return [power(base, m / q) for (base, m), q in ring.generators], ring.reduced(monomials)


def by_powers(form: Factored, x: Expr) -> dict[int, Expr] | None:
    """The coefficient of each power of x in a product of polynomials; None if it is too long."""
    monomial = split(form)
    ring = Ring([monomial, (fmpq(1), {(x, S.One): fmpq(1)})])
    polynomial, position = ring.reduced([monomial]), ring.generators.index(((x, S.One), 1))
    for ((base, m), _), degree in zip(ring.generators, polynomial.degrees(), strict=False):
        if degree > 0 and x in symbols_in(base) | symbols_in(m) and (base, m) != (x, S.One):
            return None
    grouped: dict[int, dict[Any, Ratio]] = defaultdict(dict)
    for powers, c in polynomial.terms():
        grouped[int(powers[position])][(*powers[:position], 0, *powers[position + 1 :])] = c
    if any(q > 1 and key[0] == x for key, q in ring.generators) or len(polynomial) > 20_000:
        return None
    return {k: ring.expression(ring.context.from_dict(part)) for k, part in sorted(grouped.items())}
