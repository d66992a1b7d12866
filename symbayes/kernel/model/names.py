"""The names by which a variable's value is known."""

from __future__ import annotations

from symbayes.kernel.model.folding import constant
from symbayes.kernel.terms import (
    Name,
    Term,
    Var,
    call,
    head,
    kept_on_term,
)


@kept_on_term
def name_of(variable: Var) -> str:
    """The name of a variable's value: `x`, `x[3]`, `x[T - 1]`."""
    if not variable.index:
        return variable.name
    return f"{variable.name}[{','.join(str(constant(i)) for i in variable.index)}]"


@kept_on_term
def value_of(variable: Var) -> Name:
    """The variable's value, under its own name."""
    return Name(name_of(variable))


@kept_on_term
def at_own(variable: Var) -> Term:
    """The event that the variable has that value."""
    return call("eq", variable, value_of(variable))


def split_target(target: Term) -> tuple[str, tuple[Term, ...]]:
    """The name and the indices of a variable or an indexed symbol."""
    base, *index = target.children if head(target) == "index" else (target,)
    assert isinstance(base, Name | Var)
    return base.name, tuple(index) or target.children
