"""The walk from variables up to all that they depend on."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import chain

from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.nodes import Node
from symbayes.kernel.terms import Term, Var

SHORT = 100  # a variable with up to this many ancestors keeps the list of them
LONGEST = 50_000
LATEST = 200  # so many walks are remembered


class Ancestors:
    """`short` is shared with the networks that know more: it has no symbolic index."""

    def __init__(self, node: Callable[[Var], Node], short: dict[Var, dict[Var, None]]) -> None:
        self._node, self.short = node, short
        self._latest: dict[Hashable, list[Var]] = {}

    def of(self, variables: Iterable[Var], fixed: Mapping[Term, Term]) -> list[Var]:
        key = (start := tuple(variables), *fixed.items())
        if (found := self._latest.get(key)) is None:
            if len(self._latest) > LATEST:
                self._latest.clear()
            found = self._latest[key] = self._walk(start, fixed)
        return found.copy()

    def note(self, variable: Var, node: Node) -> None:
        """Keep the variable's list, if those of its parents are kept."""
        if not variable.names and all(map(self.short.get, node.parents)):
            own = (variable,) if node.is_separable else node.targets
            above = dict.fromkeys(chain(*map(self.short.__getitem__, node.parents), own))
            if len(above) <= SHORT:
                self.short[variable] = above

    def _walk(self, variables: Iterable[Var], fixed: Mapping[Term, Term]) -> list[Var]:
        done: dict[Var, None] = {}
        path: dict[Var, Node] = {}
        stack, short, keys = [iter(variables)], self.short, fixed.keys()
        while True:
            for variable in stack[-1]:
                if variable in done or variable in fixed:
                    continue
                if (known := short.get(variable)) and keys.isdisjoint(known.keys()):
                    done |= known
                    continue
                if variable in path:
                    raise _cycle(list(path)[list(path).index(variable) :], path[variable])
                if variable.names and len(path) > 50:
                    raise Unsupported(f"{variable.name} depends on a symbolic number of others")
                if len(path) > LONGEST:
                    cause = (
                        f"{variable.name} is a chain of more than the limit of {LONGEST:,} steps"
                    )
                    raise Unsupported(cause, "If every step is alike, make the length a symbol.")
                node = path[variable] = self._node(variable)
                stack.append(iter(node.parents_under(fixed) if fixed else node.parents))
                break
            else:
                if not path:
                    return list(done)
                stack.pop()
                variable, node = path.popitem()
                done |= dict.fromkeys((variable,) if node.is_separable else node.targets)
                self.note(variable, node)


def _cycle(members: list[Var], node: Node) -> InputError:
    cause = f"{' and '.join(map(name_of, members))} depend on each other in a cycle"
    mend = "Let one of them be drawn first, or state the probabilities as facts."
    return InputError(cause, mend, node.cases[0].place)
