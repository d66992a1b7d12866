"""What is known of an operator."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

Sort = Enum("Sort", ["NUMBER", "EVENT", "LABEL", "SET", "LIST", "LAW", "ANY"])

# The sort of an argument, by its role. A "symbol" is bound by the question that it is part of.
ROLES = {
    **dict.fromkeys(["number", "quantity", "level", "value", "question", "symbol"], Sort.NUMBER),
    **dict.fromkeys(["event", "given", "relation"], Sort.EVENT),
    **{sort.name.lower(): sort for sort in Sort},
}


@dataclass(frozen=True)
class Operator:
    """The head of an `Apply`. `arguments` are roles, and a last `...` repeats the one before."""

    name: str
    arguments: tuple[str, ...] = ("number",)
    result: Sort = Sort.NUMBER
    sympy: str = ""  # the name of SymPy's own function for it, if that takes the same arguments

    def sort_at(self, position: int) -> Sort:
        last = len(self.arguments) - (2 if "..." in self.arguments else 1)
        return ROLES[self.arguments[min(position, last)]]


@dataclass(frozen=True, kw_only=True)
class RealFunction(Operator):
    """A real function of numbers. A formula here is in SymPy, in the symbols `numeric.ARGUMENTS`.

    Whatever is left out is not known, and nothing is concluded from it.
    """

    node: Any = None  # the SymPy class that stands for it in an exact value
    definition: Any = None  # if it has no node: a formula for it
    # Its value on balls: not finite unless it is defined or, on complex balls, analytic throughout.
    ball: Callable[..., Any]
    undefined: tuple[tuple[int, str], ...] = ()  # (k, "lt"): it has no value if argument k is < 0
    is_step: bool = False  # it jumps, and so is nowhere taken to be continuous
    domain: tuple[Any, ...] = ()  # where these formulas are positive, it is continuous, and:
    slopes: tuple[Any, ...] = ()  # has these partial derivatives (None for one that is not known)
    directions: tuple[int, ...] = ()  # rises (1) or falls (-1) strictly with each argument, or 0
    image: tuple[Any, Any] | None = None  # has this infimum and supremum
    sign: Any = None  # a formula that has its sign wherever it is defined
    is_costly: bool = False  # SymPy, left to itself, would work it out at any length
    letter: str = ""  # it is printed as this Greek letter,
    word: str = ""  # or as this word, which takes no brackets in `log x`; or else by its name
    is_internal: bool = False  # it arises in working, and a model cannot call it
