"""Integers that are too long to factor, related to each other by their common divisors."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

import sympy
from flint import fmpz

from symbayes.kernel.functions import Expr

SMALL_PRIME_BITS = 15  # factors up to this size are found by trial


@lru_cache(maxsize=20_000)
def primes(n: Expr) -> Mapping[Expr, int]:
    """The small prime factors of a positive integer, and what is left of it."""
    if int(n).bit_length() > 2000:
        return {n: 1}
    found = fmpz(int(n)).factor_smooth(SMALL_PRIME_BITS)
    return {sympy.Integer(int(p)): int(e) for p, e in found}


def is_large(base: Expr) -> bool:
    """Whether it is an integer that may be, or may divide, what `primes` leaves."""
    return bool(base.is_Integer and base.p >> SMALL_PRIME_BITS > 0)


@lru_cache(maxsize=2000)
def shared_factors(numbers: frozenset[Expr]) -> Mapping[Expr, Mapping[Expr, int]]:
    """Those of the numbers that split, each as powers of numbers that are coprime in pairs."""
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
    return {n: _in_basis(fmpz(n.p), basis) for n in numbers if n.p not in basis}


def _in_basis(n: fmpz, basis: list[fmpz]) -> dict[Expr, int]:
    powers = {}
    for base in basis:
        count = 0
        while n % base == 0:
            n, count = n // base, count + 1
        if count:
            powers[sympy.Integer(int(base))] = count
    return powers
