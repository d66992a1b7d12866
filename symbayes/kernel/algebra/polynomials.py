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
from functools import lru_cache, reduce
from math import comb, lcm, prod
from types import MappingProxyType
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly_ctx, fmpz
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.values import Ratio, order, power, ratio, rational
from symbayes.kernel.functions import Expr

MAX_FACTORIAL = 30_000  # inside a sum, larger factorials stay generators
MAX_BITS = 400_000  # likewise powers of numbers
MAX_TERMS = 200_000  # likewise powers of polynomials
MAX_SHIFT = 3_000  # Gamma functions further apart than this are not related
_TRIAL_BITS, _MAX_TRIED_BITS = 15, 2000  # primes this short are sought, in integers this short
_MAX_FACTORED_TERMS, _MAX_FACTORED_DEGREE = 600, 120  # past these, factoring takes too long

Key = tuple[Expr, Expr]  # a base, and one monomial of its exponent
Monomial = tuple[Ratio, Mapping[Key, Ratio]]


@dataclass(frozen=True)
class Factored:
    """coefficient * product of base^exponent"""

    coefficient: Ratio
    powers: Mapping[Expr, Expr] = field(default_factory=dict)

    def __post_init__(self) -> None:
        vars(self)["powers"] = MappingProxyType(dict(self.powers))

    def __hash__(self) -> int:
        return hash(frozenset(self.powers.items()))


def atom(base: Expr, exponent: Expr = S.One) -> Factored:
    return Factored(fmpq(1), {base: exponent})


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


@lru_cache(maxsize=20_000)
def by_primes(n: int, exponent: Expr) -> Factored:
    """n^exponent, as powers of the small prime factors of n and of what is left of it."""
    found = fmpz(n).factor_smooth(_TRIAL_BITS) if n.bit_length() <= _MAX_TRIED_BITS else [(n, 1)]
    return multiply(atom(sympy.Integer(int(p)), int(count) * exponent) for p, count in found)


def _shared_factors(bases: Iterable[Expr]) -> dict[Expr, dict[Expr, int]]:
    """Those long integers that split, each as powers of integers that are coprime in pairs."""
    numbers = {n for n in bases if n.is_Integer and n.p >> _TRIAL_BITS > 0}
    basis: list[fmpz] = []
    waiting = sorted(fmpz(n.p) for n in numbers)
    while waiting:
        n = waiting.pop()
        other = next((b for b in basis if b.gcd(n) > 1), None)
        if other is None:
            basis.append(n)
        elif other != n:
            basis.remove(other)
            common = other.gcd(n)
            waiting += [part for part in (common, other // common, n // common) if part > 1]
    return {
        n: {S(int(b)): sympy.multiplicity(int(b), n) for b in basis if n.p % b == 0}
        for n in numbers
        if n.p not in basis
    }


def over_coprime_bases(terms: Sequence[Factored]) -> Sequence[Factored]:
    """The same products, with no factor shared between two of the integers that are raised."""
    splits = _shared_factors(base for term in terms for base in term.powers)

    def rebased(term: Factored) -> Factored:
        parts = [
            atom(factor, count * exponent)
            for base, exponent in term.powers.items()
            for factor, count in splits.get(base, {base: 1}).items()
        ]
        return multiply([Factored(term.coefficient), *parts])

    return [rebased(term) for term in terms] if splits else terms


def written_out(term: Factored) -> Factored:
    """The same product with its factorials and powers of numbers moved into the coefficient."""
    parts = [Factored(term.coefficient)]
    for base, exponent in term.powers.items():
        whole = int(exponent.as_coeff_Add()[0].floor()) if base.is_Integer else 0
        x = base.args[0] if isinstance(base, fn.Gamma) else S.Pi
        if whole and abs(whole) * int(base).bit_length() <= MAX_BITS:
            parts.append(Factored(ratio(base) ** whole, {base: exponent - whole}))
        elif x.is_Integer and 0 < x <= MAX_FACTORIAL and exponent.is_Integer:
            parts.append(Factored(fmpq(fmpz.fac_ui(x.p - 1)) ** int(exponent)))
        elif x.is_Rational and x.q == 2 and 0 < x <= MAX_FACTORIAL and exponent.is_Integer:
            value = fmpq(fmpz.fac_ui(x.p - 1), 2 ** (x.p - 1) * fmpz.fac_ui(x.p // 2))
            parts.append(Factored(value ** int(exponent), {sympy.pi: exponent / 2}))
        else:
            parts.append(atom(base, exponent))
    return multiply(parts)


@lru_cache(maxsize=20_000)
def split(term: Factored) -> Monomial:
    keys: dict[Key, Ratio] = {}
    for base, exponent in term.powers.items():
        for part in sympy.Add.make_args(exponent):
            multiple, monomial = part.as_coeff_Mul(rational=True)
            keys[base, monomial] = ratio(multiple)
    return term.coefficient, MappingProxyType(keys)


def _joined(coefficient: Ratio, keys: Mapping[Key, Ratio]) -> Factored:
    parts = (atom(base, rational(e) * m) for (base, m), e in keys.items())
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
            is_natural = base.is_Integer and base > 0
            parts.append(by_primes(base.p, exponent) if is_natural else atom(base, exponent))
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
        self.values: dict[Key, Any] = {}

    def _collect(self, monomials: Iterable[Monomial]) -> None:
        for _, keys in monomials:
            for key, exponent in keys.items():
                base, monomial = key
                self.roots[key] = lcm(self.roots[key], int(exponent.q))
                is_new = key not in self.degrees
                self.degrees[key] = exponent if is_new else max(self.degrees[key], exponent)
                if is_new and monomial is S.One and (base.is_Add or base.is_Mul):
                    self._open(key, base)

    def _open(self, key: Key, polynomial: Expr) -> None:
        """Let the key stand for the polynomial, and not for a generator of its own."""
        if (inner := _monomials(polynomial)) is not None:
            self.opened[key] = inner
            self._collect(inner)

    def _relate_logarithms(self) -> None:
        logs = [b for b, m in self.degrees if m is S.One and isinstance(b, sympy.log)]
        for n, factors in _shared_factors(log.args[0] for log in logs).items():
            total = sympy.Add(*(count * sympy.log(factor) for factor, count in factors.items()))
            self._open((sympy.log(n), S.One), total)

    def _relate_gammas(self) -> dict[Key, tuple[Key, int]]:
        """For each Gamma function, the lowest one that is an integer number of steps below it."""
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

    def _value(self, key: Key) -> Any:
        """The key as a polynomial, by a relation if it has one that is not too long."""
        if key not in self.values:
            base, monomial = key
            value, degree = self.gens[key, 1], int(self.degrees[key].ceil())
            if key in self.shifts:
                lowest, steps = self.shifts[key]
                x = self.total(_monomials(lowest[0].args[0]) or ())
                value = prod((x + k for k in range(steps)), start=self.gens[lowest, 1])
            elif key in self.opened:
                inner = self.total(self.opened[key])
                value = inner if degree <= 1 or _is_short_power(inner, degree) else value
            elif base.is_Integer and monomial is S.One and degree < 64:
                value = self.context.constant(int(base))
            self.values[key] = value
        return self.values[key]

    def total(self, monomials: Iterable[Monomial]) -> Any:
        result = self.context.constant(0)
        for coefficient, keys in monomials:
            term = self.context.constant(coefficient)
            for key, exponent in keys.items():
                whole = exponent.floor()
                term *= self._value(key) ** int(whole)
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
                result = divmod(result, self.gens[key, q] ** q - self._value(key))[1]
        return result

    def expression(self, polynomial: Any) -> Expr:
        terms = []
        for exponents, coefficient in polynomial.terms():
            used = zip(self.generators, exponents, strict=False)
            powers = (power(base, m * int(e) / q) for ((base, m), q), e in used if e)
            terms.append(sympy.Mul(rational(coefficient), *powers))
        return sympy.Add(*terms)

    def factors(self, polynomial: Any) -> Factored:
        """Irreducible factors where that is cheap; otherwise only the content is taken out."""
        content = polynomial.term_content()
        used = zip(self.generators, content.monoms()[0], strict=False)
        parts = [_joined(fmpq(1), {key: fmpq(e, q)}) for (key, q), e in used if e]
        polynomial /= content
        degrees = zip(self.generators, polynomial.degrees(), strict=False)
        is_cheap = len(polynomial) <= _MAX_FACTORED_TERMS and all(
            d <= (_MAX_FACTORED_DEGREE if base.is_Symbol and m is S.One and q == 1 else 4)
            for ((base, m), q), d in degrees
        )
        if is_cheap:
            unit, found = polynomial.factor()
        else:
            unit = reduce(fmpq.gcd, polynomial.coeffs())
            unit = unit if polynomial.leading_coefficient() > 0 else -unit
            found = [(polynomial / unit, 1)]
        parts += [atom(self.expression(f), S(int(n))) for f, n in found if not f.is_constant()]
        return multiply([Factored(unit), *parts])


def _is_short_power(polynomial: Any, exponent: int) -> bool:
    """Whether the power has few terms, counted as a dense polynomial or as a sparse one."""
    if exponent >= MAX_SHIFT:
        return False
    used = sum(d > 0 for d in polynomial.degrees())
    dense = comb(exponent * max(int(polynomial.total_degree()), 0) + used, used)
    return min(dense, comb(exponent + len(polynomial), exponent)) < MAX_TERMS


def _prepared(terms: Sequence[Factored]) -> tuple[Factored, Ring, Any]:
    common, rests = _without_common(over_coprime_bases(terms))
    short = [written_out(rest) for rest in rests]
    if short != rests:
        common = written_out(common)
    monomials = [split(term) for term in short]
    ring = Ring(monomials)
    return common, ring, ring.reduced(monomials)


def cancel(terms: Sequence[Factored]) -> bool:
    """Whether the terms are shown to add up to zero."""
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


def as_polynomial(expr: Expr) -> tuple[list[Expr], Any] | None:
    """A multiplied-out sum as a FLINT polynomial, with the expression for each generator."""
    monomials = _monomials(expr)
    if monomials is None:
        return None
    ring = Ring(monomials)
    return [power(base, m / q) for (base, m), q in ring.generators], ring.reduced(monomials)
