"""Random formulas, random points, and values in mpmath that owe nothing to the kernel's algebra.

Set SYMBAYES_TRIALS to a number to run that many times as many trials.
"""

import os
import random
from fractions import Fraction
from functools import cache

import mpmath
import sympy
from sympy import Rational, S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.values import Span

mp = mpmath.mp.clone()
mp.dps = 70
NOISE = mp.mpf(10) ** -55  # a sum that cancels this far is taken to be zero

p, q, a, x, n, k, m, y, i = sympy.symbols("p q a x n k m y i")


def assumed():
    """0 < p < 1, 0 <= q <= 1, a > 0, x real; integers n >= 1, 0 <= k <= n, m and y[i] >= 0."""
    found = Assumptions(items={y: ((i,), Span(S(0), is_integer=True))})
    for symbol, span in [
        (p, Span(S(0), S(1), True, True)),
        (q, Span(S(0), S(1))),
        (a, Span(S(0), open_low=True)),
        (n, Span(S(1), is_integer=True)),
        (k, Span(S(0), n, is_integer=True)),
        (m, Span(is_integer=True)),
    ]:
        found = found.within(symbol, span)
    return found


def trials(count):
    """A seeded generator of random numbers for each trial."""
    return map(random.Random, range(count * int(os.environ.get("SYMBAYES_TRIALS", "1"))))


def points(rng, count=8):
    """Points at which the assumptions hold. Ends of ranges, zeros and ties are common."""
    for _ in range(count):
        share = Fraction(rng.randrange(1, 12), 12)
        size = rng.randrange(1, 6)
        yield {
            p: share,
            q: rng.choice([0, 1, share, Fraction(rng.randrange(98), 97)]),
            a: rng.choice([1, 2, share, Fraction(rng.randrange(1, 99), 17)]),
            x: rng.choice(
                [0, 1, -1, share, *(Fraction(rng.randrange(-40, 40), d) for d in (4, 13))]
            ),
            n: size,
            k: rng.randrange(size + 1),
            m: rng.randrange(-3, 4),
            y: [rng.randrange(4) for _ in range(12)],
        }


POSITIVES = [p, 1 - p, a, a + n, 2 * a + 1, p / a, n - k + 1, S(2) / 3, S(6), S.Pi]
LEAVES = [p, q, 1 - q, a, x, x, n, k, m, n - k, x - p, p - 1, S(1), S(2), Rational(-1, 3)]
SMOOTH = [
    lambda u, v, w: u + v,
    lambda u, v, w: u - v,
    lambda u, v, w: u - w,
    lambda u, v, w: u * v,
    lambda u, v, w: u * v + w,
    lambda u, v, w: u / w,
    lambda u, v, w: w / u,
    lambda u, v, w: u**2 - v,
    lambda u, v, w: u**n,
    lambda u, v, w: u**k,
    lambda u, v, w: u**m,
    lambda u, v, w: w**u,
    lambda u, v, w: sympy.sqrt(u),
    lambda u, v, w: sympy.sqrt(w * u**2),
    lambda u, v, w: (u * v) ** Rational(3, 2),
    lambda u, v, w: u * w ** (a - 1),
    lambda u, v, w: sympy.exp(u) - v,
    lambda u, v, w: sympy.exp(u * sympy.log(w)),
    lambda u, v, w: sympy.log(u * w),
    lambda u, v, w: sympy.log(u**2),
    lambda u, v, w: fn.Gamma(w + 2) / fn.Gamma(w) - u,
    lambda u, v, w: u * fn.Gamma(w + 1) - v * fn.Gamma(w),
    lambda u, v, w: fn.Gamma(u),
    lambda u, v, w: u * fn.Gamma(Rational(7, 2)),
    lambda u, v, w: fn.Phi(u) - v,
    lambda u, v, w: sympy.atan(u) + v,
    lambda u, v, w: sympy.sin(u) - w,
    lambda u, v, w: u * fn.BetaRegularized(p, w, S(3)),
    lambda u, v, w: u - fn.BetaRegularized(q, w, a),
    lambda u, v, w: u - fn.GammaRegularized(S(3), w),
]
COUNTING = [
    lambda u, v, w: u * fn.Choose(n, k),
    lambda u, v, w: fn.Choose(n, m) - u,
    lambda u, v, w: fn.Choose(u, S(2)),
    lambda u, v, w: sympy.floor(u) - v,
    lambda u, v, w: sympy.ceiling(u) - v,
    lambda u, v, w: sympy.Mod(m, 3) - u,
    lambda u, v, w: fn.Series((fn.Item(y, i) - u) ** 2, i, S(1), n),
    lambda u, v, w: fn.Series(w * i + u, i, k, m),
    lambda u, v, w: fn.Product(w ** fn.Item(y, i) * u, i, S(1), n),
    lambda u, v, w: fn.Largest(fn.Item(y, i), i, S(1), n) - u,
]
BRANCHING = [
    lambda u, v, w: fn.Abs(u) - v,
    lambda u, v, w: fn.Max(u, v),
    lambda u, v, w: fn.Min(u, v),
    lambda u, v, w: u * fn.Positive(v),
    lambda u, v, w: w * fn.NonNegative(u) + v,
    lambda u, v, w: u * fn.Zero(v),
    lambda u, v, w: fn.If(fn.NonNegative(u), v, w),
]
EVERY = SMOOTH + COUNTING + BRANCHING


def formula(rng, depth, builders=EVERY):
    if not depth:
        return rng.choice(LEAVES)
    u, v = formula(rng, depth - 1, builders), formula(rng, rng.randrange(depth), builders)
    found = rng.choice(builders)(u, v, rng.choice(POSITIVES))
    return u if found.has(S.NaN, S.ComplexInfinity, sympy.I) else found


class NoValue(Exception):
    """It is undefined or not real there, or too large or small to be worked out well."""


def value(expr, point):
    """None if it has no value there."""
    try:
        return _value(expr, point)
    except (NoValue, ZeroDivisionError, ValueError):
        return None


def sign(number):
    return int(mp.sign(number))


def close(u, v, digits=35):
    return abs(u - v) <= mp.mpf(10) ** -digits * max(1, abs(u), abs(v))


def _snapped(number):
    return mp.nint(number) if number and abs(number - mp.nint(number)) < NOISE else number


def _total(*terms):
    found = mp.fsum(terms)
    return found if terms and abs(found) > NOISE * max(map(abs, terms)) else mp.zero


def _choose(top, bottom):
    return mp.zero if mp.isint(bottom) and bottom < 0 else mp.binomial(top, bottom)


def _phi(z):
    if abs(z) > 9:  # its distance from 0 or 1 would be taken for noise
        raise NoValue
    return mp.ncdf(z)


_FUNCTIONS = {
    sympy.Add: _total,
    sympy.Mul: lambda *factors: mp.fprod(factors),
    sympy.Pow: mp.power,
    fn.Power: mp.power,
    sympy.exp: mp.exp,
    sympy.log: mp.log,
    sympy.sin: lambda u: mp.chop(mp.sin(u), NOISE),
    sympy.cos: lambda u: mp.chop(mp.cos(u), NOISE),
    sympy.atan: mp.atan,
    sympy.floor: mp.floor,
    sympy.ceiling: mp.ceil,
    sympy.Mod: lambda u, v: u - v * mp.floor(u / v),
    sympy.Abs: abs,
    fn.Abs: abs,
    fn.Max: max,
    fn.Min: min,
    fn.Gamma: mp.gamma,
    fn.Digamma: mp.digamma,
    fn.Choose: _choose,
    fn.Phi: _phi,
    fn.BetaRegularized: cache(lambda u, s, t: mp.betainc(s, t, 0, u, regularized=True)),
    fn.GammaRegularized: cache(lambda s, u: mp.gammainc(s, u, regularized=True)),
    fn.Positive: lambda u: mp.mpf(u > 0),
    fn.NonNegative: lambda u: mp.mpf(u >= 0),
    fn.Zero: lambda u: mp.mpf(u == 0),
}
_BINDERS = {fn.Series: lambda terms: _total(*terms), fn.Product: mp.fprod, fn.Largest: max}


def _value(expr, point):
    if expr.is_Symbol:
        return mp.convert(point[expr])
    if expr.is_Rational:
        return mp.mpf(expr.p) / expr.q
    if expr in (S.Pi, S.Exp1):
        return +mp.pi if expr is S.Pi else +mp.e
    if isinstance(expr, fn.Item):
        return mp.mpf(point[y][int(_value(expr.args[1], point))])
    if isinstance(expr, fn.If):
        return _value(expr.args[1 if _value(expr.args[0], point) else 2], point)
    if expr.func in _BINDERS:
        body, index, *ends = expr.args
        low, high = (int(_value(end, point)) for end in ends)
        return _BINDERS[expr.func](
            [_value(body, {**point, index: j}) for j in range(low, high + 1)]
        )
    if expr.func not in _FUNCTIONS:
        raise NoValue
    found = _FUNCTIONS[expr.func](*(_value(arg, point) for arg in expr.args))
    if isinstance(found, mp.mpc) or (found and not 1e-20 < abs(found) < 1e20):
        raise NoValue
    return _snapped(found)


def compared(first, second, rng):
    """Asserts that they agree wherever both have values. Returns at how many points that was."""
    count = 0
    for point in points(rng):
        u, v = value(first, point), value(second, point)
        if u is not None and v is not None:
            assert close(u, v), (first, second, point)
            count += 1
    return count
