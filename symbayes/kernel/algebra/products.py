"""The normal form: a value as a product of powers of irreducible bases."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache
from typing import Protocol

import sympy
from flint import fmpq
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import polynomials, values
from symbayes.kernel.algebra.polynomials import Factored, atom, by_primes, multiply, written_out
from symbayes.kernel.algebra.sequences import over_data, series
from symbayes.kernel.algebra.values import power, ratio, rational
from symbayes.kernel.functions import Expr, symbols_in

NEAR = 6  # Gamma(x + k) / Gamma(x) is written as a polynomial up to this k
MAX_TAIL = 3000  # a Beta or Gamma tail with integer parameters is a sum, up to this many terms
MAX_SYMBOLIC_TAIL = 40  # or up to this many, if it is in symbols
SHORT_SUM = 40  # a sum of up to this many terms is written out
_SMALL_GAMMA = 12  # Gamma(x) is a plain number up to this x
_HIGHEST_OPENED = 8  # the highest power of a sum that is multiplied out in an exponent
_HIGHEST_JOINED = 20  # the highest power of a prime that shares a base with others


class Premises(Protocol):
    """What the normal form needs of `Assumptions`, which in turn decides signs by it."""

    def __hash__(self) -> int: ...
    def plain_signs(self, expr: Expr) -> frozenset[int]: ...
    def is_integer(self, expr: Expr) -> bool: ...
    def inside(self, binder: Expr) -> Premises: ...


@lru_cache(maxsize=50_000)
def factorise(expr: Expr, assumed: Premises) -> Factored:
    """The normal form. It has the value of `expr` wherever both are defined."""
    if expr.is_Atom:
        return Factored(ratio(expr)) if expr.is_Rational else atom(expr)
    return _cancel_gammas(_factorise(expr, assumed), assumed)


def simplify(expr: Expr, assumed: Premises) -> Expr:
    return expr if expr.is_Atom else rebuild(factorise(expr, assumed))


def is_zero(expr: Expr, assumed: Premises) -> bool:
    """True if `expr` is shown to vanish identically."""
    if expr.is_Atom or values.is_undefined(expr):
        return expr is S.Zero
    return polynomials.cancel([factorise(term, assumed) for term in sympy.Add.make_args(expr)])


def rebuild(form: Factored) -> Expr:
    """Back to an expression, with the primes that share an exponent under one base."""
    factors = [rational(form.coefficient)]
    numbers: dict[Expr, list[tuple[Expr, Expr]]] = defaultdict(list)
    for base, exponent in form.powers.items():
        if base.is_Integer and base > 0 and not exponent.is_Rational:
            multiple, shared = exponent.as_content_primitive()
            if shared.could_extract_minus_sign():
                multiple, shared = -multiple, -shared
            numbers[shared].append((base, multiple))
        else:
            factors.append(power(base, exponent))
    for shared, members in numbers.items():
        scale = sympy.ilcm(1, *(multiple.q for _, multiple in members))
        if all(abs(multiple) * scale <= _HIGHEST_JOINED for _, multiple in members):
            base = sympy.Mul(*(b ** (multiple * scale) for b, multiple in members))
            factors.append(power(base, shared / scale))
        else:
            factors += [power(b, multiple * shared) for b, multiple in members]
    return sympy.Mul(*factors)


def _cancel_gammas(form: Factored, assumed: Premises) -> Factored:
    """Cancel Gamma functions above and below the line that are a few steps apart."""
    gammas = {b: e for b, e in form.powers.items() if isinstance(b, fn.Gamma) and e.is_Integer}
    tops, bottoms = ([b for b, e in gammas.items() if side * e > 0] for side in (1, -1))
    gaps = ((top.args[0] - bottom.args[0], top, bottom) for top in tops for bottom in bottoms)
    pairs = [(int(gap), a, b) for gap, a, b in gaps if gap.is_Integer and abs(gap) <= NEAR]
    parts = [form]
    for gap, top, bottom in sorted(pairs, key=lambda pair: (abs(pair[0]), values.order(pair[1]))):
        count = min(gammas[top], -gammas[bottom])
        if count > 0:
            gammas[top] -= count
            gammas[bottom] += count
            parts.append(Factored(fmpq(1), {top: -count, bottom: count}))
            start = (bottom if gap > 0 else top).args[0]
            exponent = count if gap > 0 else -count
            steps = (factorise(start + k, assumed) for k in range(abs(gap)))
            parts += [_raised(step, exponent, assumed) for step in steps]
    return multiply(parts) if pairs else form


def spread(exponent: Expr, assumed: Premises) -> Expr:
    """An exponent or argument as a number plus monomials, over one denominator if it has any."""
    if exponent.is_Atom or all(t.as_coeff_Mul()[1].is_Atom for t in sympy.Add.make_args(exponent)):
        return exponent
    form = written_out(factorise(exponent, assumed))
    below = {b: -e for b, e in form.powers.items() if e.is_Integer and e < 0}
    if not any(base.is_Add for base in below):
        return sympy.Add(*_monomials(form))
    top = _monomials(multiply([form, Factored(fmpq(1), below)]))
    bottom = _monomials(Factored(fmpq(1), below))
    whole = _whole_part(top, bottom)
    rest = sympy.Add.make_args(sympy.Add(*top, *(-whole * term for term in bottom)))
    divisor = [power(base, -count) for base, count in below.items()]
    return sympy.Add(whole, *(sympy.Mul(term, *divisor) for term in rest))


def _monomials(form: Factored) -> list[Expr]:
    """The terms of a product when its sums are multiplied out."""
    sums, rest = [rational(form.coefficient)], []
    for base, count in form.powers.items():
        if base.is_Add and count.is_Integer and 0 < count <= _HIGHEST_OPENED:
            sums += [base] * int(count)
        else:
            rest.append(power(base, count))
    return [sympy.Mul(term, *rest) for term in values.multiplied_out(sums)]


def _whole_part(top: list[Expr], bottom: list[Expr]) -> Expr:
    """The number to take out of a fraction, so that r and r + 1 leave the same remainder.

    It is the multiple of the bottom that clears the bottom's last monomial from the top.
    """
    above, below = ({m: c for c, m in (t.as_coeff_Mul() for t in side)} for side in (top, bottom))
    last = max(below, key=values.order)
    return above.get(last, S.Zero) / below[last]


def _canonical(form: Factored, assumed: Premises) -> Factored:
    """Exponents that were added term by term, brought back over one denominator."""
    (form,) = polynomials.over_coprime_bases([form])
    powers = {b: spread(e, assumed) if e.is_Add else e for b, e in form.powers.items()}
    return Factored(form.coefficient, {b: e for b, e in powers.items() if e is not S.Zero})


def _factorise(expr: Expr, assumed: Premises) -> Factored:
    match expr:
        case sympy.Mul(args=factors):
            return _canonical(multiply(factorise(factor, assumed) for factor in factors), assumed)
        case sympy.Add(args=terms):
            return _oriented(polynomials.add(tuple(factorise(t, assumed) for t in terms)), assumed)
        case sympy.Pow(args=(base, exponent)) | fn.Power(args=(base, exponent)):
            return _power(base, exponent, assumed)
        case sympy.exp(args=(exponent,)):
            return _exponential(spread(exponent, assumed), assumed)
        case fn.Product():
            return _product(expr, assumed)
        case fn.Series() if _is_over_data(expr):
            return _statistics(expr, assumed)
        case fn.Integral() | fn.Series():
            return _linear(expr, assumed)
        case fn.Root(args=(body, *rest)):
            return atom(fn.Root(simplify(body, assumed), *rest))
        case fn.Largest():
            return atom(over_data(fn.Largest, *expr.args))
        case fn.If() | fn.Item():
            return atom(expr)
    plain = values.descend(expr, lambda arg: spread(arg, assumed))
    if plain.func != expr.func:
        return factorise(plain, assumed)
    if (opened := _opened(plain, assumed)) != plain:
        return factorise(opened, assumed)
    is_number = isinstance(plain, fn.Gamma) and plain.args[0].is_Rational
    return written_out(atom(plain)) if is_number and plain.args[0] <= _SMALL_GAMMA else atom(plain)


def _power(base: Expr, exponent: Expr, assumed: Premises) -> Factored:
    if _divides_by_log(exponent) and assumed.plain_signs(base) == {1}:
        natural = spread(exponent * sympy.log(base), assumed)  # 2^(log x / log 2) is x
        if not _divides_by_log(natural):
            return _exponential(natural, assumed)
    return _raised(factorise(base, assumed), spread(exponent, assumed), assumed)


def _divides_by_log(expr: Expr) -> bool:
    powers = expr.atoms(sympy.Pow) if values.holds_any(expr, sympy.log) else ()
    return any(p.exp.is_negative and values.holds_any(p.base, sympy.log) for p in powers)


def _oriented(form: Factored, assumed: Premises) -> Factored:
    """Turn each sum that is known to be negative round, as p - 1 to 1 - p."""
    parts = [Factored(form.coefficient)]
    for base, exponent in form.powers.items():
        if base.is_Add and exponent.is_Integer and 1 not in assumed.plain_signs(base):
            parts.append(Factored(fmpq(-1) ** int(exponent % 2), {-base: exponent}))
        else:
            parts.append(atom(base, exponent))
    return multiply(parts)


def _raised(form: Factored, exponent: Expr, assumed: Premises) -> Factored:
    """(a b)^e is a^e b^e if e is an integer or a is not negative. Other factors stay together."""
    if not form.coefficient:
        result = power(S.Zero, exponent)
        return Factored(fmpq(0)) if result is S.Zero else atom(result)
    parts, together = [_raised_number(abs(form.coefficient), exponent)], []
    is_integer, is_negative = assumed.is_integer(exponent), form.coefficient < 0
    for base, count in form.powers.items():
        signs = frozenset([1]) if exponent.is_Integer else assumed.plain_signs(base)
        if 1 not in signs and count.is_Integer and (-1 in signs or is_negative):
            base, is_negative = -base, is_negative != bool(count % 2)
        elif -1 in signs and not is_integer:
            if not count.is_even:
                together.append(power(base, count))
                continue
            base = fn.Abs(base)
        parts.append(atom(base, spread(count * exponent, assumed)))
    side = -1 if is_negative else 1
    if exponent.is_Integer:
        parts.append(Factored(fmpq(side) ** int(exponent % 2)))
    elif together or (is_negative and not assumed.is_integer(exponent / 2)):
        parts.append(atom(sympy.Mul(side, *together), exponent))
    return multiply(parts)


def _raised_number(size: values.Ratio, exponent: Expr) -> Factored:
    """A power of a positive number: a number if it is short, and otherwise powers of primes."""
    is_short = exponent.is_Integer and (size.height_bits() - 1) * abs(exponent) <= values.SHORT_BITS
    if is_short or exponent is S.NegativeOne:
        return Factored(size ** int(exponent))
    return multiply([by_primes(int(size.p), exponent), by_primes(int(size.q), -exponent)])


def _exponential(exponent: Expr, assumed: Premises) -> Factored:
    parts = []
    for term in sympy.Add.make_args(exponent):
        logs = [factor for factor in sympy.Mul.make_args(term) if isinstance(factor, sympy.log)]
        if len(logs) == 1:
            parts.append(_raised(factorise(logs[0].args[0], assumed), term / logs[0], assumed))
        elif term is not S.Zero:
            parts.append(atom(S.Exp1, term))
    return multiply(parts)


def _product(expr: Expr, assumed: Premises) -> Factored:
    """A product over symbolic data: what is free of the index comes out, raised to a sum."""
    body, i, low, high = expr.args
    form = factorise(body, assumed.inside(expr))
    if not form.coefficient:
        return atom(expr)
    count = high - low + 1
    parts = [_raised(Factored(form.coefficient), count, assumed)]
    for base, exponent in form.powers.items():
        if i not in symbols_in(base):
            parts.append(atom(base, spread(series(exponent, i, low, high), assumed)))
            continue
        for term in sympy.Add.make_args(exponent):
            outer, inner = term.as_independent(i, as_Add=False)
            parts.append(atom(over_data(fn.Product, power(base, inner), i, low, high), outer))
    return multiply(parts)


def _linear(expr: Expr, assumed: Premises) -> Factored:
    """A sum or integral of a body in normal form, with its constant factors outside."""
    body, x, low, high = expr.args
    if isinstance(expr, fn.Series) and (high - low).is_Integer and high - low < SHORT_SUM:
        terms = (values.put(body, {x: low + k}) for k in range(high - low + 1))
        return factorise(sympy.Add(*terms), assumed)
    outer, inner = separated(factorise(body, assumed.inside(expr)), x)
    return multiply([outer, atom(expr.func(rebuild(inner), x, low, high))])


def _is_over_data(total: Expr) -> bool:
    body, i, low, high = total.args
    is_finite = not (values.is_infinite(low) or values.is_infinite(high))
    return bool(
        i.name.startswith(values.INDEX.name) or (is_finite and values.holds_any(body, fn.Item))
    )


def _statistics(total: Expr, assumed: Premises) -> Factored:
    """A sum over symbolic data, in terms of sums of single products. They all have one index."""
    body, i, low, high = total.args
    if -1 in assumed.plain_signs(high - low + 1):  # an empty range does not have that many terms
        return _linear(over_data(fn.Series, *total.args), assumed)
    if (split := series(body, i, low, high)) != total:
        return factorise(split, assumed)
    split = series(simplify(body, assumed.inside(total)), i, low, high)
    return factorise(split, assumed) if split.is_Add else _linear(total, assumed)


def separated(form: Factored, x: Expr) -> tuple[Factored, Factored]:
    """The part of a product that is free of x, and the rest."""
    outer, inner = {}, {}
    for base, exponent in form.powers.items():
        free = S.Zero if x in symbols_in(base) else exponent.as_independent(x, as_Add=True)[0]
        if free != 0:
            outer[base] = free
        if free != exponent:
            inner[base] = exponent - free
    return Factored(form.coefficient, outer), Factored(fmpq(1), inner)


def _opened(expr: Expr, assumed: Premises) -> Expr:
    """A function in terms of plainer ones, or itself."""
    match expr:
        case fn.Choose(args=(n, k)):
            return _binomial(n, k, assumed)
        case sympy.log():
            return _logarithm(expr, assumed)
        case fn.Condition(args=(x,)):
            subject = x.as_content_primitive()[1]
            is_turned = isinstance(expr, fn.Zero) and _leads_with_minus(subject)
            return expr.func(-subject if is_turned else subject)
        case fn.Phi(args=(x,)) if _leads_with_minus(x):
            return 1 - fn.Phi(-x)
        case fn.BetaRegularized():
            return _beta_tail(*expr.args)
        case fn.GammaRegularized(args=(a, x)):
            if a.is_Integer and 0 < a <= (MAX_TAIL if x.is_Rational else MAX_SYMBOLIC_TAIL):
                return values.exp(-x) * _partial_sum(S.One, 0, x, a)
        case sympy.floor(args=(x,)) | sympy.ceiling(args=(x,)) if assumed.is_integer(x):
            return x
    return expr


def _binomial(n: Expr, k: Expr, assumed: Premises) -> Expr:
    is_symmetric = assumed.is_integer(n) and -1 not in assumed.plain_signs(n)
    for steps in (k, n - k) if is_symmetric else (k,):
        if steps.is_Integer and 0 <= steps <= NEAR:
            return sympy.Mul(*((n - j) / (j + 1) for j in range(steps)))
    is_inside = all(assumed.plain_signs(x + 1) == {1} for x in (n, k, n - k))
    return values.choose_by_gammas(n, k) if is_inside else fn.Choose(n, k)


def _leads_with_minus(x: Expr) -> bool:
    terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(x)]
    return bool(max(terms, key=lambda term: values.order(term[1]))[0] < 0)


def _logarithm(expr: Expr, assumed: Premises) -> Expr:
    form = factorise(expr.args[0], assumed)
    if form.coefficient <= 0 or any(-1 in assumed.plain_signs(base) for base in form.powers):
        return expr
    top, bottom = int(form.coefficient.p), int(form.coefficient.q)
    powers = multiply([by_primes(top, S.One), by_primes(bottom, -S.One), form]).powers
    return sympy.Add(*(exponent * sympy.log(base) for base, exponent in powers.items()))


def _beta_tail(x: Expr, a: Expr, b: Expr) -> Expr:
    """With an integer b, the distribution function is x^a times a polynomial in 1 - x."""
    numeric = x.is_Rational and a.is_Rational and b.is_Rational
    most = MAX_TAIL if numeric and a + b <= 2 * MAX_TAIL else MAX_SYMBOLIC_TAIL
    if b.is_Integer and 0 < b <= most and not (a.is_Integer and a < b):
        return power(x, a) * _partial_sum(a, 1, 1 - x, b)
    if a.is_Integer and 0 < a <= most:
        return 1 - _beta_tail(1 - x, b, a)
    if values.order(a) > values.order(b):
        return 1 - fn.BetaRegularized(1 - x, b, a)
    return S.Half if a == b and x is S.Half else fn.BetaRegularized(x, a, b)


def _partial_sum(a: Expr, step: int, x: Expr, count: int) -> Expr:
    """That many terms of 1 + a x + a (a + step) x^2/2! + a (a + step) (a + 2 step) x^3/3! + ..."""
    if a.is_Rational and x.is_Rational:
        total, start, point = fmpq(1), ratio(a), ratio(x)
        for k in range(count - 1, 0, -1):
            total = 1 + total * ((start + step * (k - 1)) * point / k)
        return rational(total)
    terms = [S.One]
    for k in range(1, count):
        terms.append(sympy.Mul(terms[-1], a + step * (k - 1), x, sympy.Rational(1, k)))
    return sympy.Add(*terms)
