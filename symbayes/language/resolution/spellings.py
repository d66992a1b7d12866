"""SymPy's functions that the notation lacks, in terms of those that it has."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from symbayes.kernel.terms import ONE, ZERO, Term, call, minus, plus, ratio, times


def _gamma(x: Term) -> Term:
    return call("Gamma", x)


def _beta_share(a: Term, b: Term, low: Term, high: Term) -> Term:
    below = ZERO if low == ZERO else call("BetaRegularized", low, a, b)
    return minus(call("BetaRegularized", high, a, b), below)


# By SymPy's name: the number of arguments, and the term that they make.
SYMPY_FUNCTIONS: Mapping[str, tuple[int, Callable[..., Term]]] = {
    "tan": (1, lambda x: ratio(call("sin", x), call("cos", x))),
    "erfc": (1, lambda x: minus(ONE, call("erf", x))),
    "loggamma": (1, lambda x: call("log", _gamma(x))),
    "RisingFactorial": (2, lambda a, n: ratio(_gamma(plus(a, n)), _gamma(a))),
    "FallingFactorial": (2, lambda n, k: times(call("binomial", n, k), call("factorial", k))),
    "uppergamma": (2, lambda a, x: times(_gamma(a), call("GammaRegularized", a, x))),
    "lowergamma": (2, lambda a, x: times(_gamma(a), minus(ONE, call("GammaRegularized", a, x)))),
    "betainc_regularized": (4, _beta_share),
}
