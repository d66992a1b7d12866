"""An integral that is left standing, whose digits are certified.

SymPy takes the value of a number even to print it, and its own quadrature is slow on nested
integrals and fails on a floor. The class has SymPy's name, which is what it hashes and prints by.
"""

from __future__ import annotations

from contextlib import suppress

import sympy

from symbayes.kernel.errors import SymbayesError
from symbayes.language.builder.forms import Expr
from symbayes.language.builder.roots import certified


class Integral(sympy.Integral):  # type: ignore[misc]
    __slots__ = ()
    __hash__ = sympy.Basic.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, sympy.Integral) and self.args == other.args

    def _eval_evalf(self, bits: int) -> Expr:
        if self.free_symbols:
            return None
        with suppress(SymbayesError):  # as for a function that `subs` has put in
            return certified(self, bits)
        if self.has(sympy.floor, sympy.ceiling):
            return None
        return sympy.Integral(*self.args)._evalf(bits)
