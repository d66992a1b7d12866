"""Name resolution: from statements and questions as written, to ones that say what each name is.

Drawn and ranged variables, propositions and defined names become `Var`. Symbols and bound indices
stay `Name`, and an indexed symbol stays `index(Name, ...)`. Labels become `Label`.

No index is left with the name of anything declared, so that nothing can be captured later. The one
exception is meant: a sum of questions over a symbol that the model uses varies that symbol.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from symbayes.kernel.errors import Place
from symbayes.kernel.terms import Name, Over, Term, Var, has_question, head
from symbayes.language.resolution.calls import Calls
from symbayes.language.resolution.declarations import Declarations
from symbayes.language.resolution.resolve import Resolver
from symbayes.language.resolution.rewriting import renamed_apart, rewritten, with_indices_apart
from symbayes.language.resolution.shorthand import written_out
from symbayes.language.resolution.statements import (
    Assume,
    Define,
    Draw,
    Fact,
    Independent,
    Ranged,
    Statement,
    Symbol,
    targets_of,
    terms_of,
)
from symbayes.language.resolution.vocabulary import split_target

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
        self._calls = Calls(statements)
        written = self._calls.lines()
        targets = (split_target(target) for line in written for target in targets_of(line))
        self._has_pi = any(parts is not None and parts[0].name == "pi" for parts in targets)
        if self._has_pi:
            written = tuple(rewritten(line, _with_pi_as_a_name) for line in written)
        self._known = Declarations(written)
        names = self._known.names
        resolved = (with_indices_apart(self._resolve(line), names) for line in written)
        self.statements = written_out(resolved)
        self.symbols = tuple(name for name in names if names[name].kind == "symbol")
        self.propositions = tuple(name for name in names if names[name].kind == "proposition")
        self.labels = tuple(self._known.labels)

    def question(self, term: Term, introduce: bool = False, place: Place | None = None) -> Term:
        """Resolve a question, an expected answer or a setting's value.

        With `introduce`, new bare names in events are propositions, in this term alone. `place`
        is where to report a fault in a part of the term that has no name in it.
        """
        term = self._calls.question(term)
        term = _with_pi_as_a_name(term) if self._has_pi else term
        introduced = self._known.new_propositions(term) if introduce else {}
        resolver = Resolver(self._known, place, introduced=introduced, is_asked=not introduce)
        found = replace(resolver, place=place or resolver.fault(term, "").place).anything(term)
        return renamed_apart(found, {*self._known.names, *introduced}, self._varies_the_model)

    def _varies_the_model(self, total: Over, index: str) -> bool:
        is_symbol = index in self.symbols and not self._known.names[index].rank
        if not is_symbol or not has_question(total.body):
            return False
        lines = (line for line in self.statements if not isinstance(line, Symbol | Assume))
        return any(index in term.names for line in lines for term in terms_of(line))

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


def _with_pi_as_a_name(term: Term) -> Term:
    """A model may declare pi, a common name for a proportion. The constant then has no name."""
    return Name("pi") if head(term) == "pi" else term.map(_with_pi_as_a_name)


def _variable(term: Term, resolver: Resolver) -> Term:
    resolved = resolver.event(term)
    if not isinstance(resolved, Var):
        raise resolver.fault(term, "`independent` lists variables and propositions, by name")
    return resolved
