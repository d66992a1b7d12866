"""The functions of numbers. To add one, add its record: all else that knows of it reads that."""

from __future__ import annotations

import sympy
from sympy import S, oo, pi

from symbayes.kernel import functions as fn
from symbayes.kernel.balls import arithmetic as ar
from symbayes.kernel.balls import tails
from symbayes.kernel.functions import Expr
from symbayes.kernel.operators.record import Function
from symbayes.kernel.operators.structure import PAIR
from symbayes.kernel.terms import Term

ARGUMENTS = x, y, z = sympy.symbols("#1 #2 #3")

_RECORDS = (
    Function(
        "exp",
        sympy="exp",
        node=sympy.exp,
        ball=lambda x: x.exp(),
        slopes=(sympy.exp(x),),
        directions=(1,),
        image=(S.Zero, oo),
        sign=S.One,
    ),
    Function(
        "log",  # a second argument is its base
        sympy="log",
        node=sympy.log,
        ball=ar.log,
        undefined=((0, "eq"), (0, "lt")),
        domain=(x,),
        slopes=(1 / x,),
        directions=(1,),
        image=(-oo, oo),
        sign=x - 1,
        word="log",
    ),
    Function(
        "sqrt",
        sympy="sqrt",
        definition=sympy.sqrt(x),
        ball=lambda x: ar.power(x, ar.HALF),
        undefined=((0, "lt"),),
        domain=(x,),
    ),
    Function("abs", sympy="Abs", node=fn.Abs, ball=ar.absolute),
    Function("floor", sympy="floor", node=sympy.floor, ball=ar.floor, is_step=True),
    Function("ceil", sympy="ceiling", node=sympy.ceiling, ball=ar.ceiling, is_step=True),
    Function(
        "mod", PAIR, sympy="Mod", node=sympy.Mod, ball=ar.mod, undefined=((1, "eq"),), is_step=True
    ),
    Function(
        "sin",
        sympy="sin",
        node=sympy.sin,
        ball=ar.bounded("sin"),
        slopes=(sympy.cos(x),),
        image=(-S.One, S.One),
        word="sin",
    ),
    Function(
        "cos",
        sympy="cos",
        node=sympy.cos,
        ball=ar.bounded("cos"),
        slopes=(-sympy.sin(x),),
        image=(-S.One, S.One),
        word="cos",
    ),
    Function(
        "atan",
        sympy="atan",
        node=sympy.atan,
        ball=ar.bounded("atan"),
        slopes=(1 / (1 + x**2),),
        directions=(1,),
        image=(-pi / 2, pi / 2),
        sign=x,
        word="arctan",
    ),
    Function(
        "Gamma",  # with two arguments, the name is that of a family
        sympy="gamma",
        node=fn.Gamma,
        ball=ar.gamma,
        domain=(x,),
        slopes=(fn.Gamma(x) * fn.Digamma(x),),
        letter="Gamma",
    ),
    Function(
        "digamma",
        sympy="digamma",
        node=fn.Digamma,
        ball=lambda x: x.digamma(),
        domain=(x,),
        letter="psi",
        is_internal=True,
    ),
    Function(
        "factorial",
        sympy="factorial",
        definition=fn.Gamma(x + 1),
        ball=lambda n: ar.gamma(n + 1),
        undefined=((0, "lt"),),
        domain=(x + 1,),
    ),
    Function(
        "binomial",
        PAIR,
        sympy="binomial",
        node=fn.Choose,
        ball=ar.choose,
        domain=(x + 1, y, x - y + 1),
    ),
    Function(
        "B",
        PAIR,
        sympy="beta",
        definition=fn.Gamma(x) * fn.Gamma(y) / fn.Gamma(x + y),
        ball=lambda a, b: ar.gamma(a) * ar.gamma(b) / ar.gamma(a + b),
        domain=(x, y),
    ),
    Function(
        "Phi",
        node=fn.Phi,
        ball=lambda x: sum(tails.phi(x)),
        slopes=(sympy.exp(-(x**2) / 2) / sympy.sqrt(2 * pi),),
        directions=(1,),
        image=(S.Zero, S.One),
        sign=S.One,
        letter="Phi",
    ),
    Function(
        "erf",
        sympy="erf",
        definition=2 * fn.Phi(sympy.sqrt(2) * x) - 1,
        ball=ar.bounded("erf"),
    ),
    Function(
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
    Function(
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
NUMERIC = {record.name: record for record in _RECORDS}
BY_NODE = {record.node: record for record in _RECORDS if record.node is not None}
# Those that a model can call, each with the numbers of arguments that it takes.
FUNCTIONS = {r.name: (len(r.arguments),) for r in _RECORDS if not r.is_internal} | {"log": (1, 2)}


def function_of(term: Term) -> Function | None:
    """The record of the function that a term applies. Gamma(a, b) is a law, and has none."""
    return None if term.head == "Gamma" and len(term.children) != 1 else NUMERIC.get(term.head)


def arguments_of(expr: Expr) -> dict[Expr, Expr]:
    """What to put in a formula of the record `BY_NODE[expr.func]`, to make it one about `expr`."""
    return dict(zip(ARGUMENTS, expr.args, strict=False))
