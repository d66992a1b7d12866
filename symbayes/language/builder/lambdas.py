"""Results that `lambdify`, `subs` and `N` evaluate rightly, however large their parts.

In floats, 251! p^140 (1 - p)^110 / (140! 110!) is inf / inf. So the outermost node of such a result
is of a subclass, whose code works in mpmath and rounds once. In all else it is the plain node: its
class has the same name, which is what SymPy hashes, sorts and prints by.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from math import nan
from typing import Any

import mpmath
import sympy
from sympy.functions.special import beta_functions
from sympy.printing.pycode import MpmathPrinter

from symbayes.kernel.errors import InputError, SymbayesError
from symbayes.language.builder.forms import Expr
from symbayes.language.builder.roots import certified

MAX_FLOAT_POWER = 32  # a higher power may leave the range of floats
MAX_FLOAT_BITS = 512  # and so may the product of two longer numbers
_SPARE_BITS = (64, 128, 256, 512, 1280)  # the last can lose all of a float's range by cancellation

_BETA_SHARE = beta_functions.betainc_regularized
_UNSAFE = (  # these overflow, or are so near 1 that their complement is lost
    *(sympy.factorial, sympy.gamma, sympy.binomial, sympy.beta, sympy.uppergamma),
    *(sympy.erf, _BETA_SHARE),
)
_IN_MPMATH = (sympy.Add, sympy.Mul, sympy.Pow, sympy.exp, sympy.log, sympy.erfc, *_UNSAFE)


def for_lambdify(expr: Expr) -> Expr:
    """An equal expression, whose code does not overflow."""
    if isinstance(expr, sympy.Piecewise):
        cases = [(for_lambdify(value), condition) for value, condition in expr.args]
        return sympy.Piecewise(*cases, evaluate=False)
    if isinstance(expr, sympy.Tuple):
        return sympy.Tuple(*map(for_lambdify, expr.args))
    if isinstance(expr, sympy.Dict):
        return sympy.Dict(*((key, for_lambdify(cell)) for key, cell in expr.items()))
    if type(expr) in _WIDE and any(map(_is_unsafe, sympy.preorder_traversal(expr))):
        return _held(_WIDE[type(expr)], expr.args)
    return expr


def _is_unsafe(node: Expr) -> bool:
    if node.is_Pow:
        return not (node.exp.is_Rational and abs(node.exp) <= MAX_FLOAT_POWER)
    if node.is_Rational:
        return bool(max(abs(node.p), node.q).bit_length() > MAX_FLOAT_BITS)
    return isinstance(node, _UNSAFE)


class _Wide:
    """What is built from such a node is plain, except by substitution."""

    __slots__ = ()
    __hash__ = sympy.Basic.__hash__
    args: tuple[Expr, ...]

    @property
    def func(self) -> Any:
        return type(self).__bases__[-1]

    def _plain(self) -> Expr:
        return _held(self.func, self.args)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, self.func) and self.args == other.args

    def _eval_evalf(self, bits: int) -> Expr:
        plain = self._plain()
        if not plain.free_symbols:
            with suppress(SymbayesError):  # as for a complex number, which `subs` can make
                return certified(plain, bits)
        return plain.evalf(mpmath.libmp.prec_to_dps(bits))

    def _eval_subs(self, old: Expr, new: Expr) -> Expr:
        if new.is_Float:  # SymPy would round each part, and so 1 - erf(x) to 0
            body, inputs = self._in_inputs()
            if list(inputs) == [old]:
                function = sympy.lambdify(["mpmath", inputs[old]], body, [], printer=_Printer())
                return sympy.Float(_settled(function, new._prec, (new,)), precision=new._prec)
        return for_lambdify(self._plain()._subs(old, new))

    def _xreplace(self, rule: Any) -> tuple[Expr, bool]:
        found, is_changed = self._plain()._xreplace(rule)
        return for_lambdify(found), is_changed

    def _in_inputs(self) -> tuple[Expr, dict[Expr, Expr]]:
        inputs: dict[Expr, Expr] = {}
        return _with_inputs(self._plain(), inputs), inputs

    def _code(self, printer: Any, caller: str) -> str:
        body, inputs = self._in_inputs()
        names = ", ".join(["mpmath", *map(str, inputs.values())])
        function = f"lambda {names}: {_Printer().doprint(body)}"
        name = printer._module_format(f"{__name__}.{caller}")
        return f"{name}({', '.join([function, *map(printer._print, inputs)])})"

    def _pythoncode(self, printer: Any) -> str:
        return self._code(printer, "rounded_to_float")

    def _numpycode(self, printer: Any) -> str:
        return self._code(printer, "rounded_to_array")

    def _mpmathcode(self, printer: Any) -> str:
        return self._code(printer, "rounded_to_mpf")


class Add(_Wide, sympy.Add):  # type: ignore[misc]
    __slots__ = ()


class Mul(_Wide, sympy.Mul):  # type: ignore[misc]
    __slots__ = ()


class Pow(_Wide, sympy.Pow):  # type: ignore[misc]
    __slots__ = ()


class betainc_regularized(_Wide, beta_functions.betainc_regularized):  # type: ignore[misc]
    pass


_WIDE = {sympy.Add: Add, sympy.Mul: Mul, sympy.Pow: Pow, _BETA_SHARE: betainc_regularized}


def _with_inputs(expr: Expr, inputs: dict[Expr, Expr]) -> Expr:
    """Each part that is left to the caller's own library, such as a symbol, becomes an input."""
    if expr.is_Number or expr.is_NumberSymbol:
        return expr
    if not isinstance(expr, _IN_MPMATH):
        return inputs.setdefault(for_lambdify(expr), sympy.Symbol(f"x{len(inputs)}"))
    return _held(expr.func, [_with_inputs(arg, inputs) for arg in expr.args])


def _held(kind: Any, args: Sequence[Expr]) -> Expr:
    return kind(*args) if issubclass(kind, _BETA_SHARE) else kind(*args, evaluate=False)


class _Printer(MpmathPrinter):  # type: ignore[misc]
    """Python's own integers would divide and take powers as floats."""

    def _print_Integer(self, number: Expr) -> str:
        return f"mpmath.mpf({number.p:#x})"

    def _print_Rational(self, number: Expr) -> str:
        return f"(mpmath.mpf({number.p:#x})/{number.q:#x})"

    def _print_binomial(self, expr: Expr) -> str:
        return f"mpmath.binomial({', '.join(map(self._print, expr.args))})"

    def _print_betainc_regularized(self, expr: Expr) -> str:
        return f"mpmath.beta_share({', '.join(map(self._print, expr.args))})"


def _beta_share(context: Any, *args: Any) -> Any:
    """mpmath's own fails to converge for shapes in the thousands."""
    exact = [sympy.Rational(*mpmath.libmp.to_rational(arg._mpf_)) for arg in args]
    return context.convert(certified(_BETA_SHARE(*exact), context.prec))


@lru_cache(maxsize=32)
def _context(bits: int) -> Any:
    context = mpmath.MPContext()
    context.prec, context.beta_share = bits, partial(_beta_share, context)
    return context


def _settled(function: Callable[..., Any], bits: int, inputs: tuple[Any, ...]) -> Any:
    """The value, at more and more precision until it stays the same. It is nan if there is none."""
    last = None
    for spare in _SPARE_BITS:
        context = _context(bits + spare)
        try:
            value = function(context, *map(context.convert, inputs))
        except (ZeroDivisionError, ValueError, InputError):  # as outside a density's support
            return nan
        if value.imag or context.isnan(value):
            return nan
        if last and (value == last or abs(value - last) <= context.ldexp(abs(value), -bits)):
            break
        last = value
    return value.real


def rounded_to_float(function: Callable[..., Any], *inputs: Any) -> float:
    return float(_settled(function, 53, inputs))


def rounded_to_mpf(function: Callable[..., Any], *inputs: Any) -> Any:
    return mpmath.mpf(_settled(function, mpmath.mp.prec, inputs))


def rounded_to_array(function: Callable[..., Any], *inputs: Any) -> Any:
    import numpy  # the caller has asked lambdify for it

    if not inputs:
        return rounded_to_float(function)
    with numpy.errstate(all="ignore"):
        return numpy.vectorize(partial(rounded_to_float, function), otypes=[float])(*inputs)[()]
