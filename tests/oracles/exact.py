"""What the exact oracles share: masses as fractions, and the comparison of a result with them."""

from collections import defaultdict
from fractions import Fraction
from math import inf, isclose

import sympy
from sympy.functions.special.beta_functions import betainc_regularized

from symbayes import InputError


class Undefined(Exception):
    """The question has no answer, as when its evidence is impossible."""


def ratio(top, bottom):
    if top == bottom == 0:
        raise Undefined
    return Fraction(top, bottom) if bottom else inf


def normalised(weights):
    """The distribution of some pairs of a value and its weight."""
    masses = defaultdict(int)
    for x, weight in weights:
        if weight:
            masses[x] += weight
    if not masses:
        raise Undefined
    total = sum(masses.values())
    return {x: Fraction(mass, total) for x, mass in masses.items()}


def mean(masses):
    return sum(x * p for x, p in masses.items())


def variance(masses):
    return sum(x * x * p for x, p in masses.items()) - mean(masses) ** 2


def modes(masses):
    return {x for x, p in masses.items() if p == max(masses.values())}


def quantile(masses, level):
    return min(x for x in masses if sum(p for u, p in masses.items() if u <= x) >= level)


def random_masses(random, values):
    """Small whole weights, so that zeros and ties are common."""
    weights = [random.choice([0, 1, 1, 2, 3, 5]) for _ in values]
    weights[random.randrange(len(values))] += 1
    return {x: Fraction(k, sum(weights)) for x, k in zip(values, weights, strict=True)}


def written(masses):
    return "{" + ", ".join(f"{x}: {p}" for x, p in masses.items()) + "}"


def _whole_beta_share(a, b, _, x):
    n = a + b - 1
    return sum(sympy.binomial(n, k) * x**k * (1 - x) ** (n - k) for k in range(a, n + 1))


def plain(exact, values):
    """A result in Python's own types, once the symbols have their values."""
    if isinstance(exact, dict | sympy.Dict):
        cells = {plain(key, values): plain(cell, values) for key, cell in exact.items()}
        return {key: cell for key, cell in cells.items() if cell}
    if isinstance(exact, sympy.FiniteSet):
        return {plain(member, values) for member in exact.args}
    if isinstance(exact, sympy.Symbol) and exact.name not in values:
        return exact.name
    number = exact.subs({s: values[s.name] for s in exact.free_symbols}).doit()
    if not number.is_Rational:
        number = sympy.simplify(number.replace(betainc_regularized, _whole_beta_share))
    if number.is_Rational:
        return Fraction(number.p, number.q)
    return {sympy.oo: inf, sympy.zoo: inf, -sympy.oo: -inf}.get(number, number)


def outcome(answer):
    try:
        return answer()
    except Undefined:
        return Undefined


def compare(result, expected, values):
    if not values and not result.closed_form:  # SymPy cannot be trusted to finish an integral
        found = float(result.evalf(12))
        assert isclose(found, expected, rel_tol=1e-10), f"{found}, and not {expected}"
        return
    if result.family:
        (x,) = (s for s in result.exact.free_symbols if s.name not in values)
        found = {key: plain(result.exact, values | {x.name: key}) for key in expected}
    else:
        found = plain(result.exact, values)
    if isinstance(expected, set) and not isinstance(found, set):
        found = {found}
    assert found == expected, f"{found}, and not {expected}, at {values}"


def agree(model, question, answer):
    """The model gives exactly the answer, or says that there is none."""
    expected = outcome(answer)
    try:
        result = model.ask(question)
    except InputError:
        if expected is Undefined:
            return
        raise
    assert expected is not Undefined, f"{result!r}, where there is no answer"
    compare(result, expected, {})
