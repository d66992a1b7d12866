"""The functions that densities are written with. Each leaves out what a person would."""

from __future__ import annotations

from collections.abc import Sequence

from symbayes.kernel.terms import ONE, ZERO, Term, as_integer, call, head, num, times

TWO, PI = num(2), call("pi")


def exp(x: Term) -> Term:
    return ONE if x == -ZERO else call("exp", x)


def factorial(n: Term) -> Term:
    return ONE if as_integer(n) in (0, 1) else call("factorial", n)


def gamma(x: Term) -> Term:
    return ONE if as_integer(x) in (1, 2) else call("Gamma", x)


def choose(n: Term, k: Term) -> Term:
    return ONE if k in (ZERO, n) else call("binomial", n, k)


def beta(a: Term, b: Term) -> Term:
    return ONE if a == b == ONE else call("B", a, b)


def square(x: Term) -> Term:
    if head(x) == "div":
        return square(x.children[0]) / square(x.children[1])
    return x.children[0] if head(x) == "sqrt" else x**2


def sqrt(x: Term) -> Term:
    return call("sqrt", x)


def reciprocal(x: Term) -> Term:
    return ONE / x


def multinomial(counts: Sequence[Term], n: Term, chances: Sequence[Term]) -> Term:
    """The mass of counts that add up to n."""
    ways = factorial(n) / times(*map(factorial, counts))
    return times(ways, *(p**k for p, k in zip(chances, counts, strict=True)))


def dirichlet(shares: Sequence[Term], shapes: Sequence[Term]) -> Term:
    """The density of shares that add up to 1."""
    constant = gamma(sum(shapes, ZERO)) / times(*map(gamma, shapes))
    return times(constant, *(w ** (a - 1) for w, a in zip(shares, shapes, strict=True)))
