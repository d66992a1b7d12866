"""The normal form: a value as a product of powers of irreducible bases."""

from __future__ import annotations

from collections import defaultdict
from typing import Protocol

import sympy
from flint import fmpq, fmpz
from sympy import S

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra import values
from symbayes.kernel.algebra.coprime import primes
from symbayes.kernel.algebra.polynomials import (
    Factored,
    add,
    multiply,
    over_coprime_bases,
    vanishes,
    written_out,
)
from symbayes.kernel.algebra.sequences import over_data, series
from symbayes.kernel.algebra.values import Span, power, ratio, rational
from symbayes.kernel.functions import Expr, symbols_in

NEAR = 6  # Gamma(x + k) / Gamma(x) is written as a polynomial up to this k
MAX_TAIL = 3000  # a Beta or Gamma tail with whole parameters is a sum, up to this many terms
MAX_SYMBOLIC_TAIL = 40
SHORT_SUM = 40  # a sum of up to this many terms is written out


class Knowledge(Protocol):
    """What the normal form needs to know about its symbols."""

    @property
    def factored(self) -> dict[Expr, Factored]: ...

    def plain_signs(self, expr: Expr) -> frozenset[int]: ...
    def is_integer(self, expr: Expr) -> bool: ...
    def within(self, symbol: Expr, span: Span) -> Knowledge: ...


def factorise(expr: Expr, assumed: Knowledge) -> Factored:
    if expr.is_Rational:
        return Factored(ratio(expr))
    if expr not in assumed.factored:
        assumed.factored[expr] = _cancel_gammas(_factorise(expr, assumed), assumed)
    return assumed.factored[expr]


def simplify(expr: Expr, assumed: Knowledge) -> Expr:
    return expr if expr.is_Atom else rebuild(factorise(expr, assumed))


def is_zero(expr: Expr, assumed: Knowledge) -> bool:
    """True if `expr` is shown to vanish identically."""
    if expr.is_Atom or values.is_undefined(expr):
        return expr is S.Zero
    return vanishes([factorise(term, assumed) for term in sympy.Add.make_args(expr)])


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
        if all(abs(multiple) * scale <= 20 for _, multiple in members):
            base = sympy.Mul(*(b ** (multiple * scale) for b, multiple in members))
            factors.append(power(base, shared / scale))
        else:
            factors += [power(b, multiple * shared) for b, multiple in members]
    return sympy.Mul(*factors)


def _cancel_gammas(form: Factored, assumed: Knowledge) -> Factored:
    """Cancel Gamma functions above and below the line that are a few steps apart."""
    gammas = {b: e for b, e in form.powers.items() if isinstance(b, fn.Gamma) and e.is_Integer}
    pairs = []
    for top in (b for b, e in gammas.items() if e > 0):
        for bottom in (b for b, e in gammas.items() if e < 0):
            gap = top.args[0] - bottom.args[0]
            if gap.is_Integer and abs(gap) <= NEAR:
                pairs.append((int(gap), top, bottom))
    parts = [form]
    for gap, top, bottom in sorted(pairs, key=lambda pair: (abs(pair[0]), values.order(pair[1]))):
        count = min(gammas[top], -gammas[bottom])
        if count > 0:
            gammas[top] -= count
            gammas[bottom] += count
            parts.append(Factored(fmpq(1), {top: -count, bottom: count}))
            start = (bottom if gap > 0 else top).args[0]
            exponent = count if gap > 0 else -count
            parts += [
                _raised(factorise(start + k, assumed), exponent, assumed) for k in range(abs(gap))
            ]
    return multiply(parts) if pairs else form


def _atom(base: Expr, exponent: Expr = S.One) -> Factored:
    return Factored(fmpq(1), {base: exponent})


def spread(exponent: Expr, assumed: Knowledge) -> Expr:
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
    terms, rest = [rational(form.coefficient)], []
    for base, count in form.powers.items():
        if base.is_Add and count.is_Integer and 0 < count <= 8:
            for _ in range(count):
                terms = sympy.Add.make_args(sympy.Add(*(t * a for t in terms for a in base.args)))
        else:
            rest.append(power(base, count))
    return [sympy.Mul(term, *rest) for term in terms]


def _whole_part(top: list[Expr], bottom: list[Expr]) -> Expr:
    """The number to take out of a fraction, so that r and r + 1 leave the same remainder.

    It is the multiple of the bottom that clears the bottom's last monomial from the top.
    """
    above, below = ({m: c for c, m in (t.as_coeff_Mul() for t in side)} for side in (top, bottom))
    last = max(below, key=values.order)
    return above.get(last, S.Zero) / below[last]


def _canonical(form: Factored, assumed: Knowledge) -> Factored:
    """Exponents that were added term by term, brought back over one denominator."""
    (form,) = over_coprime_bases([form])
    powers = {b: spread(e, assumed) if e.is_Add else e for b, e in form.powers.items()}
    return Factored(form.coefficient, {b: e for b, e in powers.items() if e is not S.Zero})


def _factorise(expr: Expr, assumed: Knowledge) -> Factored:
    if expr is S.Exp1 or expr.is_Atom:
        return _atom(expr)
    if expr.is_Mul:
        return _canonical(multiply(factorise(arg, assumed) for arg in expr.args), assumed)
    if expr.is_Add:
        return _oriented(add(tuple(factorise(arg, assumed) for arg in expr.args)), assumed)
    if isinstance(expr, sympy.exp):
        return _exponential(spread(expr.args[0], assumed), assumed)
    if expr.is_Pow and _divides_by_log(expr.exp) and assumed.plain_signs(expr.base) == {1}:
        exponent = spread(expr.exp * sympy.log(expr.base), assumed)  # 2^(log x / log 2) is x
        if not _divides_by_log(exponent):
            return _exponential(exponent, assumed)
    if expr.is_Pow or isinstance(expr, fn.Power):
        return _raised(factorise(expr.args[0], assumed), spread(expr.args[1], assumed), assumed)
    if isinstance(expr, fn.Product):
        return _product(expr, assumed)
    if isinstance(expr, fn.Series) and _is_over_data(expr):
        return _statistics(expr, assumed)
    if isinstance(expr, fn.Integral | fn.Series):
        return _linear(expr, assumed)
    if isinstance(expr, fn.Root):
        return _atom(fn.Root(simplify(expr.args[0], assumed), *expr.args[1:]))
    if isinstance(expr, fn.Largest):
        return _atom(over_data(fn.Largest, *expr.args))
    if isinstance(expr, fn.Binder | fn.If | fn.Item):
        return _atom(expr)
    plain = values.descend(expr, lambda arg: spread(arg, assumed))
    if plain.func != expr.func:
        return factorise(plain, assumed)
    opened = _opened(plain, assumed)
    if opened != plain:
        return factorise(opened, assumed)
    is_small = isinstance(plain, fn.Gamma) and plain.args[0].is_Rational and plain.args[0] <= 12
    return written_out(_atom(plain)) if is_small else _atom(plain)


def _divides_by_log(expr: Expr) -> bool:
    powers = expr.atoms(sympy.Pow) if values.holds_any(expr, sympy.log) else ()
    return any(p.exp.is_negative and values.holds_any(p.base, sympy.log) for p in powers)


def _oriented(form: Factored, assumed: Knowledge) -> Factored:
    """Turn each sum that is known to be negative round, as p - 1 to 1 - p."""
    parts = [Factored(form.coefficient)]
    for base, exponent in form.powers.items():
        if base.is_Add and exponent.is_Integer and 1 not in assumed.plain_signs(base):
            parts.append(Factored(fmpq(-1) ** int(exponent % 2), {-base: exponent}))
        else:
            parts.append(_atom(base, exponent))
    return multiply(parts)


def _raised(form: Factored, exponent: Expr, assumed: Knowledge) -> Factored:
    if not form.coefficient:
        result = power(S.Zero, exponent)
        return Factored(fmpq(0)) if result is S.Zero else _atom(result)
    size = abs(form.coefficient)
    parts, doubtful = [], []
    if exponent.is_Integer and (size.height_bits() - 1) * abs(exponent) <= values.SHORT_BITS:
        parts.append(Factored(size ** int(exponent)))
    elif exponent is S.NegativeOne:
        parts.append(Factored(1 / size))
    else:
        for n, side in ((size.p, exponent), (size.q, -exponent)):
            parts += [_atom(p, k * side) for p, k in primes(sympy.Integer(int(n))).items()]
    is_integer = assumed.is_integer(exponent)
    negative = form.coefficient < 0
    for base, count in form.powers.items():
        signs = frozenset([1]) if exponent.is_Integer else assumed.plain_signs(base)
        if 1 not in signs and count.is_Integer and (-1 in signs or negative):
            base, negative = -base, negative != bool(count % 2)
        elif is_integer:
            pass
        elif -1 in signs and count.is_Integer and count % 2 == 0:
            base = fn.Abs(base)
        elif -1 in signs:
            doubtful.append(power(base, count))
            continue
        parts.append(_atom(base, spread(count * exponent, assumed)))
    if exponent.is_Integer:
        parts.append(Factored(fmpq(-1 if negative and exponent % 2 else 1)))
    elif negative or doubtful:
        if not (is_integer and assumed.is_integer(exponent / 2)):
            parts.append(_atom(sympy.Mul(-1 if negative else 1, *doubtful), exponent))
    return multiply(parts)


def _exponential(exponent: Expr, assumed: Knowledge) -> Factored:
    parts = []
    for term in sympy.Add.make_args(exponent):
        logs = [factor for factor in sympy.Mul.make_args(term) if isinstance(factor, sympy.log)]
        if len(logs) == 1:
            parts.append(_raised(factorise(logs[0].args[0], assumed), term / logs[0], assumed))
        elif term is not S.Zero:
            parts.append(_atom(S.Exp1, term))
    return multiply(parts)


def _product(expr: Expr, assumed: Knowledge) -> Factored:
    """A product over symbolic data: what is free of the index comes out, raised to a sum."""
    body, i, low, high = expr.args
    form = factorise(body, assumed.within(i, Span(low, high, is_integer=True)))
    if not form.coefficient:
        return _atom(expr)
    count = high - low + 1
    parts = [_raised(Factored(form.coefficient), count, assumed)]
    for base, exponent in form.powers.items():
        if i not in symbols_in(base):
            parts.append(_atom(base, spread(series(exponent, i, low, high), assumed)))
            continue
        for term in sympy.Add.make_args(exponent):
            outer, inner = term.as_independent(i, as_Add=False)
            parts.append(_atom(over_data(fn.Product, power(base, inner), i, low, high), outer))
    return multiply(parts)


def _linear(expr: Expr, assumed: Knowledge) -> Factored:
    """A sum or integral of a body in normal form, with its constant factors outside."""
    body, x, low, high = expr.args
    is_integer = isinstance(expr, fn.Series)
    if is_integer and (high - low).is_Integer and high - low < SHORT_SUM:
        terms = (values.put(body, {x: low + k}) for k in range(high - low + 1))
        return factorise(sympy.Add(*terms), assumed)
    form = factorise(
        body, assumed.within(x, Span(low, high, not is_integer, not is_integer, is_integer))
    )
    outer, inner = separated(form, x)
    return multiply([outer, _atom(expr.func(rebuild(inner), x, low, high))])


def _is_over_data(total: Expr) -> bool:
    body, i, low, high = total.args
    is_finite = not (values.is_infinite(low) or values.is_infinite(high))
    return bool(
        i.name.startswith(values.INDEX.name) or (is_finite and values.holds_any(body, fn.Item))
    )


def _statistics(total: Expr, assumed: Knowledge) -> Factored:
    """A sum over symbolic data, in terms of sums of single products. They all have one index."""
    body, i, low, high = total.args
    if -1 in assumed.plain_signs(high - low + 1):  # an empty range does not have that many terms
        return _linear(over_data(fn.Series, *total.args), assumed)
    if (split := series(body, i, low, high)) != total:
        return factorise(split, assumed)
    plain = simplify(body, assumed.within(i, Span(low, high, is_integer=True)))
    split = series(plain, i, low, high)
    return factorise(split, assumed) if split.is_Add else _linear(total, assumed)


def separated(form: Factored, x: Expr) -> tuple[Factored, Factored]:
    """The part of a product that is free of x, and the rest."""
    outer, inner = {}, {}
    for base, exponent in form.powers.items():
        if x in symbols_in(base):
            inner[base] = exponent
            continue
        free, rest = (
            exponent.as_independent(x, as_Add=True) if symbols_in(exponent) else (exponent, 0)
        )
        if free != 0:
            outer[base] = free
        if rest != 0:
            inner[base] = rest
    return Factored(form.coefficient, outer), Factored(fmpq(1), inner)


def _opened(expr: Expr, assumed: Knowledge) -> Expr:
    """A function in terms of plainer ones, or itself."""
    if isinstance(expr, fn.Choose):
        n, k = expr.args
        for steps in (
            (k, n - k) if assumed.is_integer(n) and -1 not in assumed.plain_signs(n) else (k,)
        ):
            if steps.is_Integer and 0 <= steps <= NEAR:
                return sympy.Mul(*((n - j) / (j + 1) for j in range(steps)))
        if all(assumed.plain_signs(x + 1) == {1} for x in (n, k, n - k)):
            return values.gamma(n + 1) / (values.gamma(k + 1) * values.gamma(n - k + 1))
    elif isinstance(expr, sympy.log):
        return _logarithm(expr, assumed)
    elif isinstance(expr, fn.Condition):
        subject = expr.args[0].as_content_primitive()[1]
        is_turned = isinstance(expr, fn.Zero) and _leads_with_minus(subject)
        return expr.func(-subject if is_turned else subject)
    elif isinstance(expr, fn.Phi) and _leads_with_minus(expr.args[0]):
        return 1 - fn.Phi(-expr.args[0])
    elif isinstance(expr, fn.BetaRegularized):
        return _beta_tail(*expr.args)
    elif isinstance(expr, fn.GammaRegularized):
        a, x = expr.args
        if a.is_Integer and 0 < a <= (MAX_TAIL if x.is_Rational else MAX_SYMBOLIC_TAIL):
            terms = [S.One]
            for k in range(1, a):
                terms.append(terms[-1] * x / k)
            return values.exp(-x) * sympy.Add(*terms)
    elif isinstance(expr, sympy.floor | sympy.ceiling) and assumed.is_integer(expr.args[0]):
        return expr.args[0]
    return expr


def _leads_with_minus(x: Expr) -> bool:
    terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(x)]
    return bool(max(terms, key=lambda term: values.order(term[1]))[0] < 0)


def _logarithm(expr: Expr, assumed: Knowledge) -> Expr:
    form = factorise(expr.args[0], assumed)
    if form.coefficient <= 0 or any(-1 in assumed.plain_signs(base) for base in form.powers):
        return expr
    whole = _raised(Factored(form.coefficient), S.Half, assumed)  # splits it into primes
    terms = [2 * e * sympy.log(p) for p, e in whole.powers.items()]
    return sympy.Add(*terms, *(e * sympy.log(base) for base, e in form.powers.items()))


def _beta_tail(x: Expr, a: Expr, b: Expr) -> Expr:
    """With a whole b, the distribution function is x^a times a polynomial in 1 - x."""
    numeric = x.is_Rational and a.is_Rational and b.is_Rational
    most = MAX_TAIL if numeric and a + b <= 2 * MAX_TAIL else MAX_SYMBOLIC_TAIL
    if b.is_Integer and 0 < b <= most and not (a.is_Integer and a < b):
        if not numeric:
            terms = [S.One]
            for k in range(1, b):
                terms.append(sympy.Mul(terms[-1], a + k - 1, 1 - x, sympy.Rational(1, k)))
            return power(x, a) * sympy.Add(*terms)
        total, start, rest = fmpq(1), ratio(a), 1 - ratio(x)
        for k in range(b - 1, 0, -1):
            total = 1 + total * ((start + k - 1) * rest / fmpz(k))
        return power(x, a) * rational(total)
    if a.is_Integer and 0 < a <= most:
        return 1 - _beta_tail(1 - x, b, a)
    if values.order(a) > values.order(b):
        return 1 - fn.BetaRegularized(1 - x, b, a)
    return S.Half if a == b and x is S.Half else fn.BetaRegularized(x, a, b)
