"""What facts imply of their symbols: P(A) = 0.7 and P(A or B) = q hold only if 0.7 <= q <= 1."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import sympy
from flint import fmpq

from symbayes.facts.contradictions import is_numerical, is_special, listing
from symbayes.facts.deduce import Solver
from symbayes.facts.examples import tables
from symbayes.facts.linear_facts import System
from symbayes.facts.projection import Condition, Projection
from symbayes.facts.propagation import Known
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.inequalities import ANY_SIGN
from symbayes.kernel.errors import InputError, OutOfTime, Unsupported
from symbayes.kernel.facts.knowledge import Knowledge, knowledge_of
from symbayes.kernel.facts.roots import at_root
from symbayes.kernel.functions import Expr, NonNegative, Positive, Zero
from symbayes.kernel.model.folding import fold
from symbayes.kernel.model.network import Network
from symbayes.kernel.terms import TRUE, Term, Var, call, prob
from symbayes.language.resolution.statements import CONSISTENT, Implied
from symbayes.solvers.forms.writer import Writer

ATTEMPTS = 12  # at a joint table that satisfies nonlinear facts
MOST_ALTERNATIVES = 4  # regions of the symbols that a result lists
MOST_CELLS = 32  # of a table that is worked out in full at an irrational root


def implications(network: Network) -> Iterator[Implied]:
    """A line for each group of facts that may fail to hold, for all that is known of its symbols.

    Facts in numbers have been searched for a contradiction already.
    """
    propositions = network.propositions
    for k, group in enumerate(propositions.groups):
        try:
            if not group or propositions.is_table(k):
                continue
            knowledge = knowledge_of(network, *map(prob, group))
            if not any(fact.is_stated or not fact.is_drawn for fact in knowledge.constraints):
                continue
            line = _implied(knowledge, tuple(group))
        except OutOfTime:
            raise
        except Unsupported:
            continue  # it is refused when a question needs it
        if line.relation != TRUE or line.further != TRUE:
            yield line


def _implied(knowledge: Knowledge, group: tuple[Var, ...]) -> Implied:
    network, solver = knowledge.space.network, Solver(knowledge)
    place = next((f.place for f in reversed(knowledge.constraints) if not f.is_drawn), None)
    line = Implied(TRUE, group, CONSISTENT, place=place)
    if all(is_numerical(knowledge, fact) for fact in knowledge.constraints):
        is_shown = solver.system.is_linear or _has_table(solver)
        return replace(line, further=TRUE) if is_shown else line
    try:
        solver.saturate()
        if is_special(solver.system):  # what it derived for other values means nothing
            return line
        regions = [c.region for c in Projection(solver.system).cases(network.assumed) if c.region]
        if not regions and network.symbols and solver.system.known:
            return line  # those values may have been found by dividing by something that is 0
        if not regions:
            raise InputError(_never(knowledge), "Check the facts and the ranges.", place)
        conditions = _common(regions, network.assumed)
        line = replace(line, relation=_written(conditions, network))
        assumed = _given(network.assumed, conditions)
        cases = Projection(_linear(solver.system)).cases(assumed)
    except OutOfTime:
        raise
    except Unsupported:
        return line
    if all(case.region is case.assumed for case in cases):
        return replace(line, further=TRUE)
    regions = [case.region for case in cases if case.region]
    if not solver.system.is_linear or not 0 < len(regions) <= MOST_ALTERNATIVES:
        return line
    options = (_written(_common([region], assumed), network) for region in regions)
    return replace(line, further=fold(call("or", *options)))


def _never(knowledge: Knowledge) -> str:
    network = knowledge.space.network
    names = sorted(
        {n for f in knowledge.constraints for n in f.relation.names & {*network.symbols}}
    )
    ranges = f", whatever the value of {listing(names)} in its range" if names else ""
    return f"the facts cannot all hold{ranges}"


def _given(assumed: Assumptions, conditions: list[Condition]) -> Assumptions:
    for expr, signs in conditions:
        assumed = assumed.given(expr, signs)
    return assumed


def _common(regions: list[Assumptions], assumed: Assumptions) -> list[Condition]:
    """The conditions that hold in every one of the regions, less any that the others imply."""
    subjects = (expr for region in regions for expr, _ in region.constraints)
    found = []
    for expr in dict.fromkeys(subjects):
        signs = frozenset().union(*(region.signs(expr) for region in regions))
        if not assumed.signs(expr) <= signs:
            found.append((expr, signs))
    for condition in sorted(found, key=lambda pair: -pair[0].count_ops()):
        others = [other for other in found if other != condition]
        if _given(assumed, others).signs(condition[0]) <= condition[1]:
            found = others
    return found


def _written(conditions: list[Condition], network: Network) -> Term:
    truths: list[Expr] = []
    for expr, signs in conditions:
        side = 1 if 1 in signs else -1
        if signs == {0} or signs == ANY_SIGN - {0}:
            truths.append(Zero(expr) if 0 in signs else 1 - Zero(expr))
        else:
            truths.append((NonNegative if 0 in signs else Positive)(side * expr))
    return Writer(network.assumed, network.style).event(sympy.Mul(*truths)) if truths else TRUE


def _linear(system: System) -> System:
    """The system, with even chances for whatever else it needs to know to be linear."""
    while not system.is_linear:
        quantity = next((q for q in system.pending() if q not in system.known), None)
        if quantity is None:
            raise Unsupported("the facts are not linear")
        system = system.given(quantity, Known(fmpq(1, 2), {}))
    return system


def _has_table(solver: Solver) -> bool:
    """Whether a joint table is found that satisfies nonlinear facts in numbers."""
    knowledge, space = solver.knowledge, solver.space
    if next(tables(solver, ATTEMPTS), None) is not None:
        return True
    cells = [prob(space.cell(k)) for k in range(space.size) if space.size <= MOST_CELLS]
    solver = Solver(knowledge, *cells)
    solver.saturate()
    if next(tables(solver, ATTEMPTS), None) is not None:
        return True
    for solved in solver.solved if cells else ():
        known = [solved.run.known.get(space.quantity(cell)) for cell in cells]
        values = [solver.field.expression(each.value) for each in known if each]
        for root in solved.roots if all(known) else ():
            if knowledge.allows([at_root(x, solver.field.generators[0], root) for x in values]):
                return True
    return False
