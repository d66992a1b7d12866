"""The symbols that stand for the value of a continuous quantity, as y does in E(X | Y = y)."""

from __future__ import annotations

from symbayes.grading.attempts import attempt
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.model import laws
from symbayes.kernel.model.domains import Domain
from symbayes.kernel.model.ranges import values_of_quantity
from symbayes.kernel.terms import QUESTIONS, TRUE, Name, Term, Var, conjuncts, head, replace, walk
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.resolution.statements import Assume, Symbol, terms_of


def continuous_values(network: CompiledModel, question: Term) -> frozenset[str]:
    """Those in which the answer is defined only almost everywhere. They serve for nothing else.

    There are none unless they have a joint density: X = max(X, Y) has probability 1/2.
    """
    bars = (t.children[-1] for t in walk(question) if "given" in QUESTIONS.get(head(t), ()))
    events = {event for given in bars for event in conjuncts(given) if event.has("eq")}
    observed = {event for event in events if _observes(network, event)}
    if not observed:
        return frozenset()
    fixed = _fixed(network, events)
    if len(fixed) > 1 and not all(_has_density(network, quantity) for quantity in fixed):
        return frozenset()
    lines = (line for line in network.statements if not isinstance(line, Symbol | Assume))
    others = [term for line in lines for term in terms_of(line)]
    others += [replace(question, dict.fromkeys(observed, TRUE)), *fixed]
    names = frozenset(name for event in observed for name in event.children[1].names)
    return names.difference(*(term.names for term in others))


def _fixed(network: CompiledModel, events: set[Term]) -> set[Term]:
    """The quantities that the events equate with something, but for discrete ones."""
    equations = (part for event in events for part in walk(event) if head(part) == "eq")
    sides = {side for equation in equations for side in equation.children if side.variables}
    return {quantity for quantity in sides if not _is_discrete(network, quantity)}


def _observes(network: CompiledModel, event: Term) -> bool:
    if head(event) != "eq" or not isinstance(symbol := event.children[1], Name):
        return False
    if (own := network.symbols.get(symbol.name)) is None or not own.is_continuous:
        return False
    domain = _values(network, event.children[0])
    return domain is not None and domain.is_continuous and not domain.is_mixed


def _is_discrete(network: CompiledModel, quantity: Term) -> bool:
    domain = _values(network, quantity)
    return domain is not None and not domain.is_continuous and not domain.is_mixed


def _has_density(network: CompiledModel, quantity: Term) -> bool:
    """Whether it is drawn from a continuous family, whatever its parents are."""
    if not isinstance(quantity, Var) or quantity.index or network.terms.depth(quantity.name):
        return False
    cases = network.node(quantity).cases if network.is_drawn(quantity) else ()
    return bool(cases) and all(laws.is_named(c.law) and laws.is_continuous(c.law) for c in cases)


def _values(network: CompiledModel, quantity: Term) -> Domain | None:
    with attempt(InputError, Unsupported):
        return values_of_quantity(network, quantity, TRUE)
    return None
