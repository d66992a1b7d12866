"""Long finite sums done quickly: by the ratio of each term to the last, and by convolution."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from math import prod
from typing import Any

import sympy
from flint import fmpq, fmpq_poly, fmpz

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.products import factorise
from symbayes.kernel.algebra.values import Ratio, put
from symbayes.kernel.balls.work import tick
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.arithmetic import NUMBER, Value, lower
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.runtime import limits

WHOLE_POWER = 10**8  # bits, up to which a power of a polynomial is held whole
Adder = Callable[[Mapping[str, Value], int, int], Ratio | None]


def convolution(k: Value, n: Value, masses: tuple[tuple[int, Value], ...]) -> Value:
    """The mass at k of the sum of n draws: a coefficient of the n-th power of a polynomial."""
    if not all(isinstance(x, NUMBER) for x in (k, n, *(mass for _, mass in masses))):
        raise Unsupported("the sum of many draws has no formula in symbols", "Set their values.")
    table = {value: mass for value, mass in masses if mass}
    if not table:
        return int(n == 0 == k)
    position = k - n * min(table)
    if not isinstance(position, int) or not 0 <= position <= n * (max(table) - min(table)):
        return 0
    return lower(
        _power(tuple(table.get(j, 0) for j in range(min(table), max(table) + 1)), n)[position]
    )


@lru_cache(maxsize=64)
def _power(coefficients: tuple[Value, ...], n: int) -> Any:
    polynomial = fmpq_poly(list(coefficients))
    bits = n * n * polynomial.degree() * fmpz(polynomial.numer()(1)).bit_length()
    if n * polynomial.degree() > limits.current().cells:
        raise limits.past(
            "cells", f"the sum of {n:,} draws has more values than the limit on cells"
        )
    return polynomial**n if bits <= WHOLE_POWER else _LongPower(polynomial, n)


class _LongPower:
    """The coefficients of q = p^n, one after another from p q' = n p' q, with a few kept."""

    def __init__(self, polynomial: Any, n: int) -> None:
        self._p, self._n, self._bottom = polynomial.numer().coeffs(), n, polynomial.denom() ** n
        self._start = self._latest = (0, (self._p[0] ** n,))

    def __getitem__(self, position: int) -> Ratio:
        p, n, latest = self._p, self._n, self._latest
        k, q = latest if position > latest[0] - len(latest[1]) else self._start
        while k < position:
            tick("adding many draws")
            k += 1
            terms = (((n + 1) * j - k) * p[j] * c for j, c in enumerate(q[: len(p) - 1], 1))
            q = (sum(terms) // (k * p[0]), *q[: 2 * len(p)])
        self._latest = k, q
        return fmpq(q[k - position], self._bottom)


def relative_sum(body: Expr, k: Expr) -> Adder | None:
    """A function that gives the sum from `low` to `high`, divided by its first term.

    That function gives None where a term is zero or the names do not all have whole values.
    """
    as_gammas = {
        c: fn.Gamma(c.args[0] + 1) / (fn.Gamma(c.args[1] + 1) * fn.Gamma(c.args[0] - c.args[1] + 1))
        for c in body.atoms(fn.Choose)
    }
    term = put(body, as_gammas)
    form = factorise(
        put(term, {k: k + 1}) / term, Assumptions(integers=frozenset(symbols_in(body)))
    )
    lines = []
    for base, count in form.powers.items():
        parts = {str(x): c for x, c in base.as_coefficients_dict().items() if x.is_Symbol or x == 1}
        is_line = len(parts) == len(sympy.Add.make_args(base)) and count.is_Integer
        if not is_line or not all(c.is_Integer for c in parts.values()):
            return None
        lines.append(({name: int(c) for name, c in parts.items()}, int(count)))
    scale = form.coefficient

    def add(known: Mapping[str, Value], low: int, high: int) -> Ratio | None:
        values = {**known, "1": 1, k.name: 0}
        if not all(isinstance(values.get(name), int) for line, _ in lines for name in line):
            return None
        sides: tuple[list[range | list[int]], ...] = ([], [])
        for line, count in lines:
            slope, start = line.get(k.name, 0), sum(c * values[name] for name, c in line.items())
            ends = (start + slope * (high - 1), start + slope * (low - 1))
            run = range(*ends, -slope) if slope else [start] * (high - low)
            sides[count < 0].extend([run] * abs(count))
        above, below = (
            [*side, [int(n)] * (high - low)]
            for side, n in zip(sides, (scale.p, scale.q), strict=True)
        )
        top = bottom = 1
        for p, q in zip(
            map(prod, zip(*above, strict=True)), map(prod, zip(*below, strict=True)), strict=True
        ):
            if not p or not q:
                return None
            bottom *= q
            top = top * p + bottom
        return fmpq(top, bottom)

    return add
