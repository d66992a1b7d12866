"""The functions of numbers. To add one, add its record: all else that knows of it reads that."""

from __future__ import annotations

from math import factorial
from typing import Any

import sympy
from sympy import S, oo, pi

from symbayes.kernel import functions as fn
from symbayes.kernel.balls import arithmetic as ar
from symbayes.kernel.balls import tails
from symbayes.kernel.functions import Expr
from symbayes.kernel.operators.record import RealFunction
from symbayes.kernel.operators.structure import PAIR
from symbayes.kernel.terms import Term

ARGUMENTS = x, y, z = sympy.symbols("#1 #2 #3")


class Trigamma(fn.Inert):
    """Trigamma(x), the derivative of Digamma(x)."""


def _elementary(name: str, **known: Any) -> RealFunction:
    """A function of one number that SymPy, FLINT and print all call by this name."""
    usual = {"sympy": name, "node": getattr(sympy, name), "ball": ar.bounded(name), "word": name}
    return RealFunction(name, **usual | known)


def _shortfall(order: ar.Ball, u: ar.Ball) -> ar.Ball:
    if not u.real > 0:
        return ar.NAN
    if (n := int(order.unique_fmpz())) == 0:
        return u.log() - u.digamma()
    return factorial(n) * type(u)(n + 1).zeta(u) - factorial(n - 1) / u**n


_RECORDS = (
    RealFunction(
        "exp",
        sympy="exp",
        node=sympy.exp,
        ball=lambda x: x.exp(),
        slopes=(sympy.exp(x),),
        directions=(1,),
        image=(S.Zero, oo),
        sign=S.One,
    ),
    _elementary(
        "log",  # a second argument is its base
        ball=ar.log,
        undefined=((0, "eq"), (0, "lt")),
        domain=(x,),
        slopes=(1 / x,),
        directions=(1,),
        image=(-oo, oo),
        sign=x - 1,
    ),
    RealFunction(
        "sqrt",
        sympy="sqrt",
        definition=sympy.sqrt(x),
        ball=lambda x: ar.power(x, ar.HALF),
        undefined=((0, "lt"),),
        domain=(x,),
    ),
    RealFunction("abs", sympy="Abs", node=fn.Abs, ball=ar.absolute),
    RealFunction("floor", sympy="floor", node=sympy.floor, ball=ar.floor, is_step=True),
    RealFunction("ceil", sympy="ceiling", node=sympy.ceiling, ball=ar.ceiling, is_step=True),
    RealFunction(
        "mod", PAIR, sympy="Mod", node=sympy.Mod, ball=ar.mod, undefined=((1, "eq"),), is_step=True
    ),
    _elementary("sin", slopes=(sympy.cos(x),), image=(-S.One, S.One)),
    _elementary("cos", slopes=(-sympy.sin(x),), image=(-S.One, S.One)),
    _elementary(
        "atan",
        slopes=(1 / (1 + x**2),),
        directions=(1,),
        image=(-pi / 2, pi / 2),
        sign=x,
        word="arctan",
    ),
    _elementary(
        "tanh", slopes=(1 - sympy.tanh(x) ** 2,), directions=(1,), image=(-S.One, S.One), sign=x
    ),
    RealFunction(
        "Gamma",  # with two arguments, the name is that of a family
        sympy="gamma",
        node=fn.Gamma,
        ball=ar.gamma,
        domain=(x,),
        slopes=(fn.Gamma(x) * fn.Digamma(x),),
        is_costly=True,
        letter="Gamma",
    ),
    RealFunction(
        "digamma",
        sympy="digamma",
        node=fn.Digamma,
        ball=lambda x: x.digamma(),
        undefined=((0, "le"),),
        domain=(x,),
        slopes=(Trigamma(x),),
        directions=(1,),
        image=(-oo, oo),
        is_costly=True,
        letter="psi",
    ),
    RealFunction(
        "trigamma",
        sympy="trigamma",
        node=Trigamma,
        ball=lambda x: type(x)(2).zeta(x) if x.real > 0 else ar.NAN,
        undefined=((0, "le"),),
        domain=(x,),
        slopes=(-1 / x**2 - fn.Shortfall(2, x),),
        directions=(-1,),
        image=(S.Zero, oo),
        is_costly=True,
        is_internal=True,
    ),
    RealFunction(
        "shortfall",
        PAIR,
        node=fn.Shortfall,
        ball=_shortfall,
        domain=(y,),
        slopes=(None, -fn.Shortfall(x + 1, y)),
        directions=(0, -1),
        image=(S.Zero, oo),
        is_internal=True,
    ),
    RealFunction(
        "factorial",
        sympy="factorial",
        definition=fn.Gamma(x + 1),
        ball=lambda n: ar.gamma(n + 1),
        undefined=((0, "lt"),),
        domain=(x + 1,),
        is_costly=True,
    ),
    RealFunction(
        "binomial",
        PAIR,
        sympy="binomial",
        node=fn.Choose,
        ball=ar.choose,
        domain=(x + 1, y, x - y + 1),
        is_costly=True,
    ),
    RealFunction(
        "B",
        PAIR,
        sympy="beta",
        definition=fn.Gamma(x) * fn.Gamma(y) / fn.Gamma(x + y),
        ball=lambda a, b: ar.gamma(a) * ar.gamma(b) / ar.gamma(a + b),
        domain=(x, y),
        is_costly=True,
    ),
    RealFunction(
        "Phi",
        node=fn.Phi,
        ball=lambda x: sum(tails.phi(x)),
        slopes=(sympy.exp(-(x**2) / 2) / sympy.sqrt(2 * pi),),
        directions=(1,),
        image=(S.Zero, S.One),
        sign=S.One,
        letter="Phi",
    ),
    RealFunction(
        "erf", sympy="erf", definition=2 * fn.Phi(sympy.sqrt(2) * x) - 1, ball=ar.bounded("erf")
    ),
    RealFunction(
        "BetaRegularized",  # the Beta(y, z) distribution function at x
        (*PAIR, "number"),
        node=fn.BetaRegularized,
        ball=lambda x, a, b: sum(tails.beta_regularized(x, 1 - x, a, b)),
        domain=(x, 1 - x, y, z),
        slopes=(
            x ** (y - 1) * (1 - x) ** (z - 1) * fn.Gamma(y + z) / (fn.Gamma(y) * fn.Gamma(z)),
            None,
            None,
        ),
        directions=(1, -1, 1),
        image=(S.Zero, S.One),
    ),
    RealFunction(
        "GammaRegularized",  # the upper tail of Gamma(x, 1) at y
        PAIR,
        node=fn.GammaRegularized,
        ball=lambda a, x: sum(tails.gamma_regularized(a, x)),
        domain=(x, y),
        slopes=(None, -(y ** (x - 1)) * sympy.exp(-y) / fn.Gamma(x)),
        directions=(1, -1),
        image=(S.Zero, S.One),
        sign=S.One,
    ),
)
NUMERIC: dict[str, RealFunction] = {record.name: record for record in _RECORDS}
BY_NODE = {record.node: record for record in _RECORDS if record.node is not None}
# Those that a model can call, each with the numbers of arguments that it takes.
FUNCTIONS = {r.name: (len(r.arguments),) for r in _RECORDS if not r.is_internal} | {"log": (1, 2)}


def function_of(term: Term) -> RealFunction | None:
    """The record of the function that a term applies. Gamma(a, b) is a law, and has none."""
    return None if term.head == "Gamma" and len(term.children) != 1 else NUMERIC.get(term.head)


def arguments_of(expr: Expr) -> dict[Expr, Expr]:
    """What to put in a formula of the record `BY_NODE[expr.func]`, to make it one about `expr`."""
    return dict(zip(ARGUMENTS, expr.args, strict=False))
