"""Facts that cannot all hold, and the fewest of them that show it."""

from __future__ import annotations

from collections.abc import Sequence

from symbayes.facts.deduce import Solver
from symbayes.facts.examples import tables
from symbayes.facts.linear_facts import System, indicator
from symbayes.kernel.algebra.values import rational
from symbayes.kernel.errors import InputError, OutOfTime, Place, Unsupported
from symbayes.kernel.facts.independence import Separation
from symbayes.kernel.facts.knowledge import Constraint, Knowledge, knowledge_of
from symbayes.kernel.facts.propositions import Independence
from symbayes.kernel.facts.sample_space import probabilities
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.facts.verdicts import check_bounds, check_exclusion
from symbayes.kernel.terms import Label, Term, Var, head, prob, replace
from symbayes.printing.text import text
from symbayes.solvers.forms.writer import Writer

Item = Constraint | Separation
MOST_NAMED = 8


def examine_facts(network: Network) -> None:
    """Raise an InputError if the facts contradict each other."""
    propositions = network.propositions
    for k, group in enumerate(propositions.groups):
        try:
            if propositions.is_table(k) and not _may_rule_out(network, group):
                continue
            if group:
                knowledge = knowledge_of(network, *map(prob, group))
                if is_contradictory(_numerical(knowledge)):
                    raise contradiction(_numerical(knowledge))
        except OutOfTime:
            raise
        except Unsupported:
            continue  # it is refused when a question needs it


def _may_rule_out(network: Network, group: list[Var]) -> bool:
    """Whether tables of propositions have a zero, so that some condition may be impossible."""
    if not all(map(network.propositions.is_free, group)):
        return False
    rows = (pair for v in group for case in network.node(v).cases for pair in case.law.children)
    return any(not p.children[1].variables and network.numbers(p.children[1]) == 0 for p in rows)


def is_numerical(knowledge: Knowledge, fact: Constraint) -> bool:
    parts = knowledge.monomials(knowledge.polynomial(fact.relation))
    return all(factor.is_Rational for factor, _ in parts)


def _numerical(knowledge: Knowledge) -> Knowledge:
    facts = (fact for fact in knowledge.constraints if is_numerical(knowledge, fact))
    return knowledge.keeping((*facts, *knowledge.separations))


def is_contradictory(knowledge: Knowledge) -> bool:
    """False says only that no contradiction was found."""
    solver = Solver(knowledge)
    if solver.system.inside() is None:
        return True
    if solver.system.is_linear or not knowledge.constraints:
        return False
    if next(tables(solver, 3), None) is not None:
        return False
    solver.saturate()
    return any(not solved.roots for solved in solver.solved) or solver.system.inside() is None


def is_excluded(system: System, *events: int) -> bool:
    """Whether the checker agrees that the facts cannot hold with these events possible."""
    if (found := system.exclusion(*events)) is not None:
        check_exclusion(found, system.knowledge, events)
    return found is not None


def limits(system: System, term: Term) -> tuple[Expr, Expr] | None:
    """The checked bounds of a probability under linear facts, if its condition is possible."""
    ends = system.extremes(system.space.quantity(term)) if system.is_linear else None
    if ends is None:
        return None
    low, high = rational(ends[0].value), rational(-ends[1].value)
    check_bounds(term, (low, high), [system.bound(end.prices) for end in ends], system.knowledge)
    return low, high


def is_special(system: System) -> bool:
    """Whether the facts contradict each other, unless their symbols satisfy some equation."""
    return not system.is_numeric and not system.reduced(indicator(system.space.all))[0]


def check_symbols(solver: Solver) -> None:
    """Refuse facts that could hold only for special values of their symbols."""
    if is_special(solver.system):
        raise InputError(
            "the facts cannot all hold, unless the symbols take special values",
            "Drop a fact, or write P(...) in place of a symbol that the facts fix.",
        )


def contradiction(knowledge: Knowledge) -> InputError:
    items: list[Item] = [*knowledge.constraints, *knowledge.separations]
    size = max(1, len(items) // 2)
    while size:  # leave out what is not needed, in ever smaller runs
        for start in reversed(range(0, len(items), size)):
            rest = items[:start] + items[start + size :]
            if is_contradictory(knowledge.keeping(rest)):
                items = rest
        size //= 2
    solver = Solver(knowledge.keeping(items))
    if not is_excluded(solver.system):
        solver.saturate()
        is_excluded(solver.system)  # if it is not, an equation has no root in range
    named = [item for item in items if item.place is not None] or items
    own = [item for item in named if not (isinstance(item, Constraint) and item.is_drawn)] or named
    last = max(own, key=lambda item: item.place.line if item.place else 0)
    cause, mend = _cause(knowledge.keeping(items), items, last)
    return InputError(cause, mend, last.place)


def typed(term: Term) -> str:
    """With names as they are typed, so that it can be copied into a model."""
    return text(replace(term, {v: Label(name_of(v)) for v in term.variables if not v.names}))


def as_line(line: Independence) -> str:
    given = f" | {', '.join(map(typed, line.given))}" if line.given else ""
    return f"independent {', '.join(map(typed, line.members))}{given}"


def _source(place: Place | None) -> str:
    """The author's own line, where it is one whole statement."""
    line = place.text[place.column - 1 :].partition("#")[0].strip() if place else ""
    is_balanced = sum(map(line.count, "([{")) == sum(map(line.count, ")]}"))
    return (
        line if is_balanced and not any(mark in line for mark in (" for ", '"', "''", "\\")) else ""
    )


def _name(item: Item) -> str:
    if isinstance(item, Constraint):
        return _source(item.place) or typed(item.relation)
    if item.line is None:
        return "the independence of the draws"
    return f"`{_source(item.place) or as_line(item.line)}`"


def listing(names: Sequence[str], word: str = "and") -> str:
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} more"]
    return f"{', '.join(names[:-1])} {word} {names[-1]}" if len(names) > 1 else names[0]


def _cause(knowledge: Knowledge, items: list[Item], last: Item) -> tuple[str, str]:
    space = knowledge.space
    names = list(dict.fromkeys(map(_name, items)))
    lines = sorted({str(item.place.line) for item in items if item.place}, key=int)
    where = f"See lines {listing(lines)}." if len(lines) > 1 else ""
    cause = f"{listing(names)} {'contradict each other' if len(names) > 1 else 'cannot hold'}"
    rest = knowledge.keeping(item for item in items if item is not last)
    for fact in knowledge.constraints:
        others = Solver(knowledge.keeping(item for item in items if item is not fact)).system
        for term in probabilities(fact.relation) if fact.is_stated else ():
            if others.is_linear and is_excluded(others, space.quantity(term).given):
                reason = f"{text(term)} is conditioned on an event that cannot happen."
                return cause, f"{reason} {where}".strip()
    atoms = probabilities(last.relation) if isinstance(last, Constraint) else []
    if len(atoms) != 1 or not isinstance(last, Constraint):
        return cause, where
    value = next((side for side in last.relation.children if side != atoms[0]), atoms[0])
    if len(items) == 1 and head(last.relation) == "eq" and not probabilities(value):
        if (number := space.read(value)) > 1:
            return f"the probability {text(value)} is above 1, in {names[0]}", (
                "For a percentage, add the % sign." if number <= 100 else ""
            )
        if number < 0:
            return f"the probability {text(value)} is negative, in {names[0]}", ""
    system = Solver(rest).system
    if len(items) > 1 and (ends := limits(system, atoms[0])):
        where = f"By the rest alone, {bounded(knowledge, atoms[0], ends)}. {where}".strip()
    return cause, where


def bounded(knowledge: Knowledge, term: Term, ends: Sequence[Expr]) -> str:
    network = knowledge.space.network
    low, high = (text(Writer(network.assumed, network.style)(end)) for end in ends)
    return f"{text(term)} " + (f"is {low}" if low == high else f"lies between {low} and {high}")
