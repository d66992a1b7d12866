"""Sums and products over data, long sums and convolutions, against going through the terms."""

from collections import Counter
from fractions import Fraction
from math import comb

import pytest
import sympy
from flint import fmpq
from sympy import Rational, S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import sequences
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import Span
from symbayes.kernel.evaluation import recurrence
from tests.kernel.algebra.sampling import a, assumed, compared, i, k, m, n, p, trials, x, y

ASSUMED = assumed()
ITEM, j = fn.Item(y, i), sympy.Symbol("j")
FACTORS = [
    *(ITEM, (ITEM - x) ** 2, (a * ITEM + i) ** 3, x + 1, p**ITEM, (1 - p) ** (1 - ITEM), S(-2)),
    *(sympy.exp(-a * ITEM), (ITEM + 1) ** (a - 1), 1 / fn.Gamma(ITEM + 1)),
    *(fn.Positive(3 * a - ITEM), fn.NonNegative(2 * ITEM - x), fn.Positive(x)),
    *(fn.If(fn.Positive(x), ITEM, p), fn.If(fn.Positive(ITEM), a, S(0))),
    fn.Series(fn.If(fn.Positive(j - 1), ITEM, p), j, S(1), n),
]


@pytest.mark.parametrize(
    ("kind", "reduce"),
    [
        (fn.Series, sequences.series),
        (fn.Product, sequences.products),
        (fn.Largest, sequences.largest),
    ],
)
def test_statistics_have_the_value_of_the_terms(kind, reduce):
    count = 0
    for rng in trials(40):
        body = sympy.Mul(*rng.sample(FACTORS, 2)) + rng.choice([0, 0, 0, a])
        high = n if kind is fn.Largest else rng.choice([n, k])
        found = reduce(body, i, S(1), high)
        assert found.free_symbols <= body.free_symbols - {i} | {high}
        count += compared(kind(body, i, S(1), high), found, rng)
        compared(kind(body, i, S(1), high), simplify(found, ASSUMED), rng)
    assert count > 250


def test_a_sum_by_residues_has_the_same_terms():
    for rng in trials(15):
        body = (sympy.Mod(i + 1, rng.randrange(2, 5)) + sympy.Mod(2 * i, 3) * x) * i
        low, high = S(rng.randrange(-4, 4)), S(rng.randrange(4, 30))
        parts = sequences.by_residue(body, i, Span(low, high, is_integer=True))
        total = sum(fn.Series(part, i, span.low, span.high) for part, span in parts)
        assert compared(fn.Series(body, i, low, high), total, rng)


def _fraction(number):
    return Fraction(int(number.numerator), int(number.denominator))


def test_a_sum_by_the_ratio_of_its_terms():
    count = 0
    for rng in trials(30):
        rate, power = Rational(rng.choice([-3, 1, 2]), rng.randrange(1, 5)), rng.randrange(3)
        add = recurrence.relative_sum(
            fn.Choose(n, k) * fn.Choose(m + k, k) ** power * rate**k / (2 * k + 1), k
        )
        size, extra, low, high = rng.randrange(40, 60), rng.randrange(9), rng.randrange(5), 45
        terms = [
            comb(size, t) * comb(extra + t, t) ** power * _fraction(rate) ** t / (2 * t + 1)
            for t in range(low, high + 1)
        ]
        found = add({"n": size, "m": extra}, low, high)
        if all(terms):
            assert _fraction(found) * terms[0] == sum(terms)
            count += 1
        else:
            assert found is None
    assert count > 15


def test_a_sum_by_ratios_is_not_given_where_a_name_is_no_integer():
    add = recurrence.relative_sum(S.NegativeOne ** (2 * m * k), k)
    assert add({"m": 1}, 0, 9) == 10 and add({"m": fmpq(1, 2)}, 0, 9) is None


@pytest.mark.parametrize("held_bits", [10**8, 0])
def test_a_convolution_is_the_law_of_the_sum(held_bits, monkeypatch):
    monkeypatch.setattr(recurrence, "_MAX_HELD_BITS", held_bits)
    recurrence._power.cache_clear()
    for rng in trials(20):
        masses = tuple((face, fmpq(rng.randrange(4), 7)) for face in rng.sample(range(-3, 6), 4))
        draws, law = rng.randrange(7), {0: 1}
        for _ in range(draws):
            earlier, law = law, Counter()
            for total, mass in earlier.items():
                law.update({total + face: mass * each for face, each in masses})
        for total in rng.sample(range(-20, 33), 53):
            assert recurrence.convolution(total, draws, masses) == law.get(total, 0)
