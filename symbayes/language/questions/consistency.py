"""The conditions under which a question's facts can all hold, which its result has to state."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from symbayes.kernel.errors import OutOfTime, Rejected, Unsupported
from symbayes.kernel.functions import symbols_in
from symbayes.kernel.model.folding import constant
from symbayes.kernel.rules.facts.combinations import Feasibility, check_range
from symbayes.kernel.terms import (
    QUESTIONS,
    TRUE,
    Term,
    Var,
    both,
    call,
    conjuncts,
    head,
    prob,
    walk,
)
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.questions.definedness import needed_by
from symbayes.language.resolution.statements import CONSISTENT, Assume, Implied, Statement


@dataclass(frozen=True)
class Witnessed(Implied):
    """`witness` finds, for the kernel to check, the evidence that the relation is exact."""

    witness: Callable[[CompiledModel, Term], Feasibility] = field(kw_only=True, compare=False)


def as_written(network: CompiledModel) -> CompiledModel:
    """The model without what the search has found its facts to imply."""
    lines = [line for line in network.statements if not isinstance(line, Implied)]
    return network.restated(lines) if len(lines) < len(network.statements) else network


def fact_conditions(network: CompiledModel, question: Term) -> Iterator[Term]:
    """All that the search has assumed, but for the checked range of a symbol that is varied."""
    lines = [line for line in network.statements if isinstance(line, Implied)]
    if not lines and not network.propositions.relations:
        return
    varying = (part for part in walk(question) if "symbol" in QUESTIONS.get(head(part), ()))
    varied = frozenset().union(*(part.children[1].names for part in varying))
    lines += _unexamined(network, lines) if varied else []
    if not lines:
        return
    needed = needed_by(network, question)
    named = question.names | _names_in_draws(network, needed) | _names_in_facts(network, needed)
    symbols = _tied(network, named)
    for line in lines:
        if not set(needed).isdisjoint(line.about) or line.relation.names & symbols:
            yield from _conditions(network, line, varied)


def _conditions(network: CompiledModel, line: Implied, varied: frozenset[str]) -> Iterator[Term]:
    in_facts, further = _names_in_facts(network, line.about) & varied, line.further
    if in_facts and further != TRUE:
        raise Unsupported(
            f"the values of {min(in_facts)} for which the facts can all hold were not found",
            "Narrow its range to values at which they hold.",
            line.place,
        )
    parts = [part for part in conjuncts(line.relation) if part.names]
    if in_facts or varied & (line.relation.names | _names_in_draws(network, line.about)):
        if isinstance(line, Witnessed) and _is_exact(_examined(network), line):
            parts = [part for part in parts if not part.names & varied]
        elif further == TRUE:
            further = CONSISTENT
    yield from (condition for condition in (both(*parts), further) if condition != TRUE)


def _examined(network: CompiledModel) -> tuple[Statement, ...]:
    """The lines that the search was given: without its findings, or any case taken since."""
    lines = network.statements
    end = next(k for k, line in enumerate(lines) if isinstance(line, Implied))
    return (*lines[:end], *(line for line in lines[end:] if not isinstance(line, Assume)))


@lru_cache(maxsize=32)
def _is_exact(lines: tuple[Statement, ...], line: Witnessed) -> bool:
    """Whether the kernel agrees that the facts can hold just where the line's relation does."""
    network, about = CompiledModel.of(lines), call("list", *map(prob, line.about))
    try:
        condition = constant.expression(network.terms.ground(line.relation))
        check_range(condition, line.witness(network, about), network.for_kernel(), about)
    except OutOfTime:
        raise
    except (Rejected, Unsupported):
        return False
    return True


def _unexamined(network: CompiledModel, lines: list[Implied]) -> list[Implied]:
    """A line that says nothing, for each group of facts that has none and is not a table."""
    propositions, known = network.propositions, {v for line in lines for v in line.about}
    stated = {v for variables in propositions.variables_of for v in variables} - known
    return [
        Implied(TRUE, tuple(group))
        for k, group in enumerate(propositions.groups)
        if not stated.isdisjoint(group) and not propositions.is_table(k)
    ]


def _names_in_facts(network: CompiledModel, about: Sequence[Term]) -> frozenset[str]:
    facts = zip(network.propositions.relations, network.propositions.variables_of, strict=True)
    own = call("list", *(fact for (fact, _), each in facts if not set(each).isdisjoint(about)))
    return own.names | network.terms.ground(own).names


def _names_in_draws(network: CompiledModel, variables: Iterable[Term]) -> frozenset[str]:
    plain = (v for v in variables if isinstance(v, Var) and not v.names)
    nodes = (network.node(v) for v in plain if not network.propositions.is_free(v))
    return frozenset().union(*(c.event.names | c.law.names for node in nodes for c in node.cases))


def _tied(network: CompiledModel, symbols: frozenset[str]) -> frozenset[str]:
    """With the symbols that ranges and assumptions tie them to."""
    ties = [{x.name for x in symbols_in(expr)} for expr, _ in network.assumed.constraints]
    for _ in ties:
        symbols = symbols.union(*(names for names in ties if names & symbols))
    return symbols
