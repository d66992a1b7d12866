"""The conditions under which a question's facts can all hold, which its result has to state."""

from __future__ import annotations

from collections.abc import Iterator

from symbayes.kernel.errors import Unsupported
from symbayes.kernel.model.network import Network
from symbayes.kernel.terms import QUESTIONS, TRUE, Term, both, conjuncts, head, walk
from symbayes.language.questions.line_faults import needed_by
from symbayes.language.resolution.statements import Implied


def fact_conditions(network: Network, question: Term) -> Iterator[Term]:
    """An optimum or a root already keeps its own symbol to where the facts can hold."""
    lines = [line for line in network.statements if isinstance(line, Implied)]
    needed = set(needed_by(network, question)) if lines else set()
    drawn = (network.node(v) for v in needed if not v.names and not network.propositions.is_free(v))
    parts = (t for node in drawn for case in node.cases for t in (case.event, case.law))
    symbols = question.names.union(*(part.names for part in parts))
    varied = {
        name
        for part in (walk(question) if lines else ())
        if "symbol" in QUESTIONS.get(head(part), ())
        for name in part.children[1].names
    }
    for line in lines:
        if needed.isdisjoint(line.about) and line.relation.names.isdisjoint(symbols):
            continue
        if stated := [p for p in conjuncts(line.relation) if p.names and not p.names & varied]:
            yield both(*stated)
        if line.further != TRUE:
            _check_fixed(network, line, varied)
            yield line.further


def _check_fixed(network: Network, line: Implied, varied: set[str]) -> None:
    propositions = network.propositions
    for (relation, _), own in zip(propositions.relations, propositions.variables_of, strict=True):
        names = (relation.names | network.terms.ground(relation).names) & varied
        if names and not set(own).isdisjoint(line.about):
            raise Unsupported(
                f"the values of {min(names)} for which the facts can all hold were not found",
                "Narrow its range to values at which they hold.",
                line.place,
            )
