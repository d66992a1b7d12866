"""The names of a model, as an answer may use them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from symbayes.kernel.errors import SymbayesError
from symbayes.kernel.terms import TWIN, Name, Num, Term, Var, call, head, substitute, walk
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.resolution.scope import Scope
from symbayes.language.resolution.statements import Define, terms_of


class Names:
    def __init__(self, network: CompiledModel) -> None:
        self.network = network

    @cached_property
    def scope(self) -> Scope:
        return Scope(
            replace(line, **{f.name: _unresolved(getattr(line, f.name)) for f in fields(line)})
            for line in self.network.statements
        )

    def resolved(self, term: Term) -> Term:
        """A term of the notation, with the values that the part sets."""
        return self.scope.question(_unresolved(substitute(term, self.network.settings)))

    @cached_property
    def constants(self) -> Mapping[str, Term]:
        """The numbers and formulas that have names: the model's own, and those that are set."""
        found = dict(self.network.settings)
        for name, (line, *others) in self.network.terms.lines.items():
            if isinstance(line, Define) and line.target == Var(name) and not others:
                try:
                    value = self.network.terms.ground(line.target)
                except SymbayesError:
                    continue
                if not value.variables and head(value) != "list":
                    found[name] = value
        return found

    @cached_property
    def arguments(self) -> frozenset[str]:
        """The variables of which the result is a function, as E(X | Y) is of Y."""
        return frozenset(n.removesuffix(TWIN) for n in self.network.terms.lines if TWIN in n)

    def numbers(self, question: Term) -> frozenset[Fraction]:
        """Those that the problem states, and their complements. None of them is a rounding."""
        terms = [question, *(t for line in self.network.statements for t in terms_of(line))]
        stated = {part.value for term in terms for part in walk(term) if isinstance(part, Num)}
        return frozenset(stated | {1 - number for number in stated})


def _unresolved(part: Any) -> Any:
    """A term, or a tuple that holds terms, with its variables as mere names again."""
    if isinstance(part, tuple):
        return tuple(map(_unresolved, part))
    if not isinstance(part, Term) or not part.variables:
        return part
    if isinstance(part, Var):
        name = Name(part.name)
        return call("index", name, *_unresolved(part.index)) if part.index else name
    return part.map(_unresolved)
