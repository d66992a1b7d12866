"""The names by which a variable's value is known."""

from __future__ import annotations

from symbayes.kernel.model.folding import constant
from symbayes.kernel.terms import Name, Term, Var, call, kept_on_term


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
