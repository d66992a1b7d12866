"""Where the lines of a model have no value, as Bernoulli(a / (a + b)) has none at a + b = 0."""

from __future__ import annotations

from collections.abc import Iterator, Set
from contextlib import suppress

from symbayes.kernel.errors import Unsupported
from symbayes.kernel.model.nodes import DrawCase, Node
from symbayes.kernel.model.plates import mentioned
from symbayes.kernel.operators.numeric import NUMERIC
from symbayes.kernel.terms import (
    ONE,
    TRUE,
    Over,
    Term,
    Var,
    both,
    call,
    has_question,
    head,
    negation,
)
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.compiling.standard import plain
from symbayes.language.questions.definedness import (
    faults_of,
    is_risky,
    is_ruled_out_by_guard,
)
from symbayes.language.questions.degeneracy import emptiness
from symbayes.language.questions.lengths import absences, absences_over, is_uncertain
from symbayes.language.resolution.lines import terms_of
from symbayes.language.resolution.statements import Draw

_PARTIAL = ("div", "pow", "index", *(name for name, each in NUMERIC.items() if each.undefined))


def faults_behind(network: CompiledModel, question: Term) -> list[tuple[Term, Term]]:
    """The parts of those lines that the question needs, each with the event in which it fails."""
    risky = _risky_names(network)
    relations = network.propositions.relations if network.symbols else []
    if not risky and not any(is_risky(relation) for relation, _ in relations):
        return []
    needed = needed_by(network, question)
    found = [
        pair
        for (relation, _), own in zip(relations, network.propositions.variables_of, strict=False)
        if not set(own).isdisjoint(needed)
        for pair in faults_of(network, network.terms.ground(relation), TRUE)
        if not pair[1].variables and not has_question(pair[1])
    ]
    for variable in needed:
        if variable.name in risky and not variable.names:
            found += _of_draw(network, network.node(variable))
    for name in dict.fromkeys(v.name for v in needed if v.names and v.name in risky):
        for line in network.terms.lines[name]:
            found += _of_plate(network, line) if isinstance(line, Draw) else []
    return found


def needed_by(network: CompiledModel, term: Term) -> list[Var]:
    """The variables on which a term and its questions depend, or to which facts tie them."""
    term = _opened(term)
    with suppress(Unsupported):
        if not network.propositions.groups:
            return mentioned(network, term, {})
    return list(network.propositions.linked(network.terms.variables(term)))


def _opened(term: Term) -> Term:
    """With each question as a list of what it is about, so that its definitions can be read."""
    if not has_question(term):
        return term
    parts = map(_opened, term.children)
    return term.map(_opened) if isinstance(term, Over) else call("list", *parts)


def _risky_names(network: CompiledModel) -> frozenset[str]:
    """The drawn names whose lines may hold a hazard, by their form alone."""
    if "risky" not in network.notes:
        kinds: dict[str, bool] = {}
        for name, lines in network.terms.lines.items():
            terms = (t for line in lines for t in terms_of(line)[1:])
            kinds[name] = any(map(_is_partial, terms))
        defined = {n for n, lines in network.terms.lines.items() if not isinstance(lines[0], Draw)}
        has_formula = any(kinds[name] for name in defined) or network.terms.of_random_length
        network.notes["risky"] = frozenset(
            name
            for name, lines in network.terms.lines.items()
            if any(isinstance(line, Draw) for line in lines) and (kinds[name] or has_formula)
        )
    return frozenset(network.notes["risky"])


def _is_partial(term: Term) -> bool:
    if term.has("within", "Proportional") or (term.has(*_PARTIAL) and is_risky(term)):
        return True
    return any(i.variables for v in term.variables for i in v.index)


def _of_draw(network: CompiledModel, node: Node) -> list[tuple[Term, Term]]:
    """A condition on the symbols alone is stated whichever case arises."""
    parents = tuple(network.propositions.domain(v).members for v in node.parents)
    is_alike = not any(is_uncertain(network, v) for v in node.parents)
    if is_alike and (kind := ("defined", node.pattern, parents)) in network.sound:
        return []
    exists = [negation(e) for target in node.targets for e in absences(network, target)]
    own = (pair for case in node.cases for pair in _of_case(network, node, case, exists))
    about_others = (pair for pair in own if set(node.targets).isdisjoint(pair[1].variables))
    found = [pair for pair in about_others if not is_ruled_out_by_guard(network, pair[1])]
    if is_alike and not found:
        network.sound.add(kind)
    return found


def _of_case(
    network: CompiledModel, node: Node, case: DrawCase, exists: list[Term]
) -> Iterator[tuple[Term, Term]]:
    earlier = [negation(c.event) for c in node.cases if c is not case and case.is_otherwise]
    guard = both(*exists, case.event, *earlier)
    yield from faults_of(network, case.event, both(*exists))
    empty = ((case.law, event) for event in emptiness(network, case.law, node.targets))
    for part, event in (*faults_of(network, case.law, TRUE), *empty):
        yield part, both(guard, event) if event.variables else event


def _of_plate(network: CompiledModel, line: Draw) -> list[tuple[Term, Term]]:
    """Of a line for a symbolic or random number of items, those that hold for all alike."""
    whole, indices = call("list", line.case, line.distribution), dict(line.plates).keys()
    found = [
        (line.targets[0], event)
        for event in absences_over(network, line.plates, whole)
        if not is_ruled_out_by_guard(network, event)
    ]
    for part in _shared(line.distribution, indices):
        found += faults_of(network, network.terms.ground(part), TRUE)
    if line.distribution.names.isdisjoint(indices) and line.distribution.has("within"):
        law = plain(network.terms.ground(line.distribution))
        found += [(law, e) for e in emptiness(network, law, line.targets[0].variables[:1])]
    return found


def _shared(term: Term, indices: Set[str]) -> list[Term]:
    if term.names.isdisjoint(indices):
        return [term]
    if head(term) == "if" or isinstance(term, Var | Over):
        return []
    own = [t for t in term.children if t.names.isdisjoint(indices)]
    quotient = (
        [call("div", ONE, own[0])] if head(term) == "div" and own == [term.children[1]] else []
    )
    return [*quotient, *(part for child in term.children for part in _shared(child, indices))]
