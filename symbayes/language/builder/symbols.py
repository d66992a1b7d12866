"""Variables of symbayes's own: SymPy symbols, with the operators of `Equating`.

`variables("x")` differs from `sympy.Symbol("x")`. Were they equal, SymPy's cache would put one for
the other, and `subs`, which compares classes, would then miss it.
"""

from __future__ import annotations

import sympy

from symbayes.language.builder.forms import Equating, Expr


class ModelSymbol(Equating, sympy.Symbol):  # type: ignore[misc]
    __slots__ = ()


class ModelIndexed(Equating, sympy.Indexed):  # type: ignore[misc]
    pass


class ModelIndexedBase(Equating, sympy.IndexedBase):  # type: ignore[misc]
    def __getitem__(self, indices: object) -> Expr:
        return ModelIndexed(*super().__getitem__(indices).args)


def variables(names: str, **assumptions: bool) -> Expr:
    """SymPy symbols for which `==` makes an event, and `and`, `or`, `not` and `if` are refused.

    The arguments are those of `sympy.symbols`.

    >>> k, H = variables("k H")
    >>> (k == 140) & (H != "fair")
    And(Eq(k, 140), Ne(H, fair))
    """
    return sympy.symbols(names, cls=ModelSymbol, **assumptions)


def indexed_variables(names: str, **assumptions: bool) -> Expr:
    """As `variables`, for names that take an index. Each is a SymPy `IndexedBase`.

    >>> x = indexed_variables("x")
    >>> x[1] == x[2]
    Eq(x[1], x[2])
    """
    return sympy.symbols(names, cls=ModelIndexedBase, **assumptions)
