"""Whether `tanh(1 - p)` is a call or a product.

A function that is not reserved is free for use as a name. The parser cannot know which it is, so it
reads a call, and marks the run of signs and powers that holds it, such as `-2^tanh(x)!`, with the
head RUN. If the model has that name, the run is taken apart into the factors that it then spells.
"""

from __future__ import annotations

from collections.abc import Iterable, Set

from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import Apply, Name, Over, Term, both, call, head, walk
from symbayes.language.resolution.rewriting import rewritten
from symbayes.language.resolution.statements import Statement, terms_of
from symbayes.language.resolution.vocabulary import CALLABLE, is_function

RUN = "run of signs"


class Calls:
    """Settles each marked run, by the names that a model's lines use."""

    def __init__(self, lines: Iterable[Statement]) -> None:
        self._written = tuple(lines)

    def lines(self) -> tuple[Statement, ...]:
        if not any(term.has(RUN) for line in self._written for term in terms_of(line)):
            return self._written
        names = self._names()
        return tuple(rewritten(line, lambda t: _settled(t, names)) for line in self._written)

    def question(self, term: Term) -> Term:
        return _settled(term, self._names(term)) if term.has(RUN) else term

    def _names(self, *more: Term) -> set[str]:
        """Those that are spelt as a function which is not reserved."""
        terms = [*more, *(term for line in self._written for term in terms_of(line))]
        found = {name for line in self._written for name, _ in line.plates}
        found.update(*(term.names for term in terms))
        found.update(*(dict(t.ranges) for term in terms for t in walk(term) if isinstance(t, Over)))
        return set(filter(is_function, found - CALLABLE))


def _settled(term: Term, names: Set[str]) -> Term:
    if not term.has(RUN):
        return term
    if head(term) == RUN:
        first, *rest = _factors(term.children[0], names)
        return call("mul", first, *rest) if rest else first
    found = term.map(lambda child: _settled(child, names))
    if head(term) == "div" and head(term.children[1]) == RUN and head(found.children[1]) == "mul":
        raise InputError("a/b c is ambiguous", "Bracket it: (a/b) c, or a/(b c).")
    return found


def _factors(run: Term, names: Set[str]) -> list[Term]:
    match run:
        case Apply(name, args) if name in names:
            return [Name(name), _settled(both(*args), names)]
        case Apply("neg", (operand,)):
            first, *rest = _factors(operand, names)
            return [call("neg", first), *rest]
        case Apply("factorial", (operand,)):
            *rest, last = _factors(operand, names)
            return [*rest, call("factorial", last)]
        case Apply("pow", (below, above)):
            *before, base = _factors(below, names)
            exponent, *after = _factors(above, names)
            return [*before, call("pow", base, exponent), *after]
    return [_settled(run, names)]
