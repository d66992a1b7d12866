"""Why no value was derived: the facts are shown to leave it open, or the search fell short."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import chain, combinations, islice

from symbayes.facts.contradictions import as_line, bounded, is_excluded, listing, typed
from symbayes.facts.deduce import Solver
from symbayes.facts.examples import Table, apart, settings, value_in
from symbayes.facts.propagation import Known
from symbayes.facts.spelling import SpeltSpace, spelt_knowledge
from symbayes.kernel.algebra.values import is_undefined
from symbayes.kernel.errors import InputError, SymbayesError, Unsupported
from symbayes.kernel.facts.knowledge import Separation
from symbayes.kernel.facts.propositions import Independence
from symbayes.kernel.facts.relations import defined, probabilities
from symbayes.kernel.facts.sample_space import Quantity
from symbayes.kernel.functions import Expr
from symbayes.kernel.rules.facts.combinations import check_open
from symbayes.kernel.terms import Term, Var, call, head, substitute
from symbayes.printing.text import text

ATTEMPTS = 12  # at a joint table, and at values for the symbols
MOST_SUGGESTIONS = 40  # of each kind, so many are tried
MOST_NAMES = 200  # more propositions than that were not typed one by one
EFFORT = 4096  # and fewer in a large table: this, over its number of cells


class LeftOpen(InputError):
    """The facts are shown to allow more than one value."""


def impossible(given: Term) -> InputError:
    return InputError(
        f"the condition {text(given)} has probability 0",
        "Nothing can be inferred from what cannot happen. Check the data and the facts.",
    )


def refusal(solver: Solver, goal: Term) -> SymbayesError:
    network = solver.space.network
    if len(solver.field.generators) == 1 and not goal.names:
        return _numerical(solver, goal, "") or _unsolved(solver, goal)
    relations = (fact.relation for fact in solver.knowledge.constraints)
    names = sorted(call("list", goal, *relations).names & network.symbols.keys())
    for values in islice(settings(network, names), ATTEMPTS if names else 0):
        example = listing([text(call("eq", Var(n), value)) for n, value in values.items()])
        try:
            there = substitute(goal, values)
            knowledge = spelt_knowledge(network.setting(values), there)
            inner = Solver(knowledge, *probabilities(defined(there)))
            inner.saturate()
        except SymbayesError:
            continue
        if len(inner.field.generators) == 1:
            if isinstance(error := _numerical(inner, there, f"with {example}, "), LeftOpen):
                return error
    return _unsolved(solver, goal)


def _unsolved(solver: Solver, goal: Term) -> Unsupported:
    for solved in solver.solved[:1]:
        if len(solved.roots) > 1:
            shown = [text(solver.space.tidy(root)) for root in solved.roots]
            unknown = text(solver.rules.term(solved.unknown))
            return Unsupported(
                f"the facts give {unknown} as {listing(shown, 'or')}, and none was ruled out",
                "An inequality, such as P(A) < P(B), may choose between them.",
            )
    return Unsupported(
        f"no way was found to derive {text(goal)} from the facts, or to show that it is open"
    )


def _numerical(solver: Solver, goal: Term, example: str) -> InputError | None:
    space, system = solver.space, solver.system
    atoms = probabilities(defined(goal))
    conditions = [space.quantity(atom).given for atom in atoms]
    if not system.is_numeric or system.inside() is None:
        return None
    for atom, given in zip(atoms, conditions, strict=True):
        if is_excluded(system, given):
            return impossible(atom.children[1])
    found: dict[Expr, Table] = {}
    far = apart(system, space.quantity(goal)) if head(goal) == "P" and system.is_linear else ()
    for table in chain(solver.tables(ATTEMPTS, *conditions), far):
        if not is_undefined(value := space.evaluate(goal, table)):
            found.setdefault(value, table)
        if len(found) > 1:
            break
    if len(found) < 2:
        return None
    check_open(goal, list(found.values()), solver.knowledge.whole)
    detail = bounded(system, goal) if head(goal) == "P" else ""
    if not detail:
        shown = [text(space.tidy(value)) for value in sorted(found)]
        detail = f"could be {listing(shown, 'or')}, for example"
    mends = [*_misspellings(space)]
    if head(goal) == "P":
        mends.append(_suggestion(solver, space.quantity(goal), list(found.values())))
    return LeftOpen(f"the facts leave {text(goal)} open: {example}it {detail}", " ".join(mends))


def _misspellings(space: SpeltSpace) -> Iterator[str]:
    network, lines = space.network, space.network.propositions.variables_of
    names = dict.fromkeys(
        v.name for line in lines for v in line if v.name not in network.terms.lines
    )
    own = {v.name for axis in space.axes for v in axis.variables}
    for a, b in combinations(names, 2) if len(names) < MOST_NAMES else ():
        if own.isdisjoint((a, b)) or any({a, b} <= {v.name for v in line} for line in lines):
            continue
        if _look_alike(a, b):
            yield f"Is one of the propositions {a} and {b} a misspelling of the other?"


def _look_alike(a: str, b: str) -> bool:
    """Names that differ only in their numbers, such as T1 and T2, are meant to differ."""
    first, second = (name.lower().rstrip("0123456789'") for name in (a, b))
    if first == second:
        return a.lower() == b.lower()
    is_near = SequenceMatcher(None, first, second).ratio() >= 0.8 or sorted(first) == sorted(second)
    return is_near and max(len(first), len(second)) > 2


def _suggestion(solver: Solver, goal: Quantity, examples: list[Table]) -> str:
    most = min(MOST_SUGGESTIONS, EFFORT // solver.space.size)
    natural, further = _missing_facts(solver, goal)
    for quantity in islice(natural, most):
        if _settles(solver, quantity, goal, examples):
            return f"A value for {typed(solver.rules.term(quantity))} would settle it."
    for line in islice(_missing_lines(solver, goal), most):
        if _line_settles(solver, line, goal):
            return f"If it is true, the line `{as_line(line)}` would settle it."
    for quantity in islice(further, most):
        if _settles(solver, quantity, goal, examples):
            return f"A value for {typed(solver.rules.term(quantity))} would settle it."
    return "No one further fact or `independent` line was found that would settle it."


def _missing_facts(solver: Solver, goal: Quantity) -> tuple[Iterator[Quantity], Iterator[Quantity]]:
    """The gaps in the tables that the facts begin; and then others near the goal."""
    rules, constraints = solver.rules, solver.knowledge.constraints
    stated = [rules.read(p) for fact in constraints for p in probabilities(fact.relation)]
    gaps = [q for each in stated for q in rules.neighbours(each)]
    gaps += [rules.of((part,)) for partition in rules.partitions for part in partition[:-1]]
    near = [q for each in (goal, *stated) for e in rules.about(each) for q in e.quantities]
    near.sort(key=lambda q: len(text(rules.term(q))))
    gaps.sort(key=lambda q: (q.given == solver.space.all, text(rules.term(q)).startswith("P(not")))
    skipped = {goal, rules.complement(goal)}
    first, second = (
        (q for q in dict.fromkeys(each) if q not in skipped and not q.is_trivial)
        for each in (gaps, near)
    )
    return first, second


def _settles(solver: Solver, quantity: Quantity, goal: Quantity, examples: list[Table]) -> bool:
    """Whether it does so at each value that it has in the examples."""
    system = solver.system
    values = {value_in(table, quantity, system) for table in examples} - {None}
    if system.is_linear and (ends := system.bounds(quantity)) is not None:
        values = {ends[0] + (ends[1] - ends[0]) * k / 17 for k in (5, 11)}
    return len(values) > 1 and all(
        system.given(quantity, Known(value, {})).solve(goal, by_bounds=False) for value in values
    )


def _missing_lines(solver: Solver, goal: Quantity) -> Iterator[Independence]:
    """Not between two variables of which a fact gives one's probability given the other."""
    space, axes = solver.space, list(solver.space.axes)
    tied = set()
    for fact in solver.knowledge.constraints:
        for term in probabilities(fact.relation):
            sides = [space.support(space.mask(side)) for side in term.children]
            tied |= {frozenset((a, b)) for a in sides[0] for b in sides[1]}
    asked = {axis for mask in goal for axis in space.support(mask)}
    for given in ((), *((axis,) for axis in axes)):
        rest = [axis for axis in axes if axis not in given]
        own = tuple(axis for axis in rest if axis in asked)
        for members in dict.fromkeys((own, tuple(rest), *combinations(rest, 2))):
            if len(members) > 1 and tied.isdisjoint(map(frozenset, combinations(members, 2))):
                yield Independence(members, given, None)


def _line_settles(solver: Solver, line: Independence, goal: Quantity) -> bool:
    knowledge = solver.knowledge
    added = Separation.of(line, solver.space)
    wider = Solver(knowledge.keeping((*knowledge.constraints, *knowledge.separations, added)))
    wider.rules.spelt(*goal)
    is_settled = wider.system.solve(goal, by_bounds=False) is not None
    return is_settled and next(wider.tables(4, goal.given), None) is not None
