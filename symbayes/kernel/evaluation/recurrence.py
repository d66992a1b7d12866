"""Long finite sums done quickly: by the ratio of each term to the last, and by convolution."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from math import prod
from typing import Any

from flint import fmpq, fmpq_poly, fmpz

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.products import factorise
from symbayes.kernel.algebra.values import Ratio, choose_by_gammas, put
from symbayes.kernel.clock import most_cells, past, tick
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.arithmetic import NUMBER, Value, lower
from symbayes.kernel.functions import Expr, symbols_in

_MAX_HELD_BITS = 10**8  # up to this size, all the coefficients of a power are held at once
Adder = Callable[[Mapping[str, Value], int, int], Ratio | None]


def convolution(k: Value, n: Value, masses: tuple[tuple[int, Value], ...]) -> Value:
    """The mass at k of the sum of n draws: a coefficient of the n-th power of a polynomial."""
    if not all(isinstance(x, NUMBER) for x in (k, n, *(mass for _, mass in masses))):
        raise Unsupported("the sum of many draws has no formula in symbols", "Set their values.")
    table = {value: mass for value, mass in masses if mass}
    if not table:
        return int(n == 0 == k)
    least, most = min(table), max(table)
    position = k - n * least
    if not isinstance(position, int) or not 0 <= position <= n * (most - least):
        return 0
    if n * (most - least) > most_cells.get():
        raise past("cells", f"the sum of {n:,} draws has more values than the limit on cells")
    return lower(_power(tuple(table.get(j, 0) for j in range(least, most + 1)), n)[position])


@lru_cache(maxsize=64)
def _power(coefficients: tuple[Value, ...], n: int) -> Any:
    polynomial = fmpq_poly(list(coefficients))
    bits = n * n * polynomial.degree() * fmpz(polynomial.numer()(1)).bit_length()
    return polynomial**n if bits <= _MAX_HELD_BITS else _LongPower(polynomial, n)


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

    That function gives None where a term is zero or the names are not all integers.
    """
    term = put(body, {c: choose_by_gammas(*c.args) for c in body.atoms(fn.Choose)})
    form = factorise(put(term, {k: k + 1}) / term, Assumptions(integers=symbols_in(body)))
    lines = [({"1": int(form.coefficient.p)}, 1), ({"1": int(form.coefficient.q)}, -1)]
    for base, count in form.powers.items():
        parts = base.as_coefficients_dict().items()
        is_line = all(c.is_Integer and (x.is_Symbol or x == 1) for x, c in parts)
        if not is_line or not count.is_Integer:
            return None
        lines.append(({str(x): int(c) for x, c in parts}, int(count)))

    def add(known: Mapping[str, Value], low: int, high: int) -> Ratio | None:
        values = {**known, "1": 1, k.name: 0}
        if not all(isinstance(values.get(x.name), int) for x in symbols_in(body)):
            return None
        above: list[Sequence[int]] = []
        below: list[Sequence[int]] = []
        for line, count in lines:
            slope, start = line.get(k.name, 0), sum(c * values[name] for name, c in line.items())
            ends = (start + slope * (high - 1), start + slope * (low - 1))
            run = range(*ends, -slope) if slope else [start] * (high - low)
            (above if count > 0 else below).extend([run] * abs(count))
        return _nested(map(prod, zip(*above, strict=True)), map(prod, zip(*below, strict=True)))

    return add


def _nested(tops: Iterable[int], bottoms: Iterable[int]) -> Ratio | None:
    """1 + r1 (1 + r2 (1 + ...)), from the last ratio to the first."""
    top = bottom = 1
    for p, q in zip(tops, bottoms, strict=True):
        if not p or not q:
            return None
        bottom *= q
        top = top * p + bottom
    return fmpq(top, bottom)
