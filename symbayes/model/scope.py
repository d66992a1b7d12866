"""Name resolution: from statements and questions as written, to ones that say what each name is.

Drawn and ranged variables, propositions and defined names become `Var`. Symbols and bound indices
stay `Name`, and an indexed symbol stays `index(Name, ...)`. Labels become `Label`.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from symbayes.core.errors import Place
from symbayes.core.terms import Term, Var
from symbayes.model.declarations import Declarations
from symbayes.model.lines import targets_of
from symbayes.model.resolve import Resolver
from symbayes.model.shorthand import written_out
from symbayes.model.statements import (
    Assume,
    Define,
    Draw,
    Fact,
    Independent,
    Ranged,
    Statement,
    Symbol,
)
from symbayes.model.vocabulary import has_question, split_target

_NO_QUESTIONS = {
    Define: "a definition",
    Draw: "a draw",
    Symbol: "a range",
    Ranged: "a range",
    Assume: "an assumption",
}


class Scope:
    """The names of one model. Nothing is evaluated."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        written = tuple(statements)
        self._known = Declarations(written)
        self.statements = written_out(map(self._resolve, written))
        names = self._known.names
        self.symbols = tuple(name for name in names if names[name].kind == "symbol")
        self.propositions = tuple(name for name in names if names[name].kind == "proposition")
        self.labels = tuple(self._known.labels)

    def question(self, term: Term, introduce: bool = False, place: Place | None = None) -> Term:
        """Resolve a question, an expected answer or a setting's value.

        With `introduce`, new bare names in events are propositions, in this term alone. `place`
        is where to report a fault in a part of the term that has no name in it.
        """
        introduced = self._known.new_propositions(term) if introduce else {}
        resolver = Resolver(self._known, place, introduced=introduced, is_asked=not introduce)
        return replace(resolver, place=place or resolver.fault(term, "").place).anything(term)

    def _resolve(self, line: Statement) -> Statement:
        outer = Resolver(self._known, line.place, _NO_QUESTIONS.get(type(line), ""))
        plates, inner = outer.over(line.plates)
        line = replace(line, plates=plates) if plates else line
        written = [parts for target in targets_of(line) if (parts := split_target(target))]
        for name, _ in written:
            if name.name in inner.bound:
                cause = f"{name.name} is both declared by this line and its index"
                raise inner.fault(name, cause, "Rename the index.")
        targets = tuple(map(inner.value, targets_of(line)))
        labels = self._known.own_labels.get(written[0][0].name, ()) if written else ()
        match line:
            case Draw():
                case = inner.event(line.case)
                distribution = inner.distribution(line.distribution, labels)
                return replace(line, targets=targets, distribution=distribution, case=case)
            case Define():
                return replace(line, target=targets[0], value=inner.value(line.value))
            case Symbol() | Ranged():
                return replace(line, target=targets[0], domain=inner.set(line.domain, labels))
            case Assume():
                return replace(line, relation=self._assumption(line.relation, inner))
            case Fact():
                if not has_question(line.relation):
                    raise inner.fault(line.relation, "a fact must be about a probability")
                return replace(line, relation=inner.event(line.relation))
            case Independent():
                members, given = (
                    tuple(_variable(term, inner) for term in side)
                    for side in (line.members, line.given)
                )
                return replace(line, members=members, given=given)
        raise TypeError(f"not a statement: {line!r}")

    def _assumption(self, relation: Term, resolver: Resolver) -> Term:
        resolved = resolver.event(relation)
        for variable in resolved.variables:
            if not self._known.is_fixed(variable.name):
                raise resolver.fault(
                    relation,
                    f"`assume` relates symbols, but {variable.name} is a random variable",
                    "Put the condition after the bar of the question.",
                )
        return resolved


def _variable(term: Term, resolver: Resolver) -> Term:
    resolved = resolver.event(term)
    if not isinstance(resolved, Var):
        raise resolver.fault(term, "`independent` lists variables and propositions, by name")
    return resolved
