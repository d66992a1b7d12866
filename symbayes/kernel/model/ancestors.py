"""The walk from variables up to all that they depend on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.nodes import Node
from symbayes.kernel.terms import Term, Var

LONGEST = 50_000  # steps of a chain that are gone through one by one
LONGEST_SYMBOLIC = 50  # a walk from x[n] that has not ended after so many steps never will


def ancestors(
    node_of: Callable[[Var], Node], variables: Iterable[Var], fixed: Mapping[Term, Term]
) -> list[Var]:
    """Depth first, on a stack of its own, since a chain may be longer than Python's."""
    done: dict[Var, None] = {}
    path: dict[Var, Node] = {}
    stack = [iter(variables)]
    while stack:
        for variable in stack[-1]:
            if variable not in done and variable not in fixed:
                _check_path(path, variable)
                node = path[variable] = node_of(variable)
                stack.append(iter(node.parents_under(fixed) if fixed else node.parents))
                break
        else:
            stack.pop()
            if path:
                variable, node = path.popitem()
                done |= dict.fromkeys((variable,) if node.is_separable else node.targets)
    return list(done)


def _check_path(path: Mapping[Var, Node], variable: Var) -> None:
    if variable in path:
        names = " and ".join(map(name_of, list(path)[list(path).index(variable) :]))
        mend = "Let one of them be drawn first, or state the probabilities as facts."
        raise InputError(
            f"{names} depend on each other in a cycle", mend, path[variable].cases[0].place
        )
    if variable.names and len(path) > LONGEST_SYMBOLIC:
        raise Unsupported(f"{variable.name} depends on a symbolic number of others")
    if len(path) > LONGEST:
        cause = f"{variable.name} is a chain of more than the limit of {LONGEST:,} steps"
        raise Unsupported(cause, "If every step is alike, make the length a symbol.")
