"""A probability from the facts: by a chain of rules, by way of an unknown, or by linear algebra."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import sympy

from symbayes.facts.examples import tables, value_in
from symbayes.facts.instances import Equation, Instances, Monomial
from symbayes.facts.linear_facts import System
from symbayes.facts.propagation import Known, Propagation, effort_of, excess, lemmas_of
from symbayes.facts.quotients import UNKNOWN, Field, has_unknown
from symbayes.kernel.derivation import Lemma, Step
from symbayes.kernel.facts.knowledge import Knowledge
from symbayes.kernel.facts.roots import at_root, broken, is_out_of_range, roots
from symbayes.kernel.facts.sample_space import Quantity, probabilities
from symbayes.kernel.functions import Expr
from symbayes.kernel.rules.facts.witnesses import Put, Root
from symbayes.kernel.terms import ONE, ZERO, Term, head
from symbayes.solvers.forms.tidy import tidy

BUDGETS = (40, 400)  # the rules are written out round so many probabilities
MOST_UNKNOWNS = 8  # so many choices of the unknown are tried
MOST_EVENTS = 400  # and each is followed for so many steps
ROUNDS = 5


@dataclass(frozen=True)
class Solved:
    """An equation for one unknown, with its possible roots and what rules out the others."""

    run: Propagation
    equation: Equation
    roots: list[Expr]
    guards: list[Quantity]
    limits: list[Term]

    @property
    def effort(self) -> dict[object, int]:
        found = effort_of(self.equation, self.run.known) | {self: 20}
        for guard in self.guards:
            found.update(self.run.known[guard].effort)
        return found

    __hash__ = object.__hash__

    def step(self, value: Expr) -> Step:
        run, network = self.run, self.run.rules.space.network
        assert run.unknown is not None
        lemmas = lemmas_of(run.known[q] for q in self.equation.quantities)
        guards = lemmas_of(run.known[q] for q in self.guards)
        instance, unknown = run.rules.instance(self.equation), run.rules.term(run.unknown)
        rule = Root(lemmas, unknown, instance, guards, tuple(self.limits))
        return Step(rule, tidy(value, network.assumed, network.style))

    def value(self, quantity: Quantity) -> Expr | None:
        """What the probability is at every possible root, if that is one thing."""
        known, field = self.run.known.get(quantity), self.run.field
        if known is None:
            return None
        found = {at_root(field.expression(known.value), field.generators[0], r) for r in self.roots}
        return found.pop() if len(found) == 1 else None

    def lemma(self, quantity: Quantity) -> Lemma:
        known, goal = self.run.known[quantity], self.run.rules.term(quantity)
        steps = (Step(Put((known.lemma,)), known.lemma.value),) if known.build else ()
        return Lemma(goal, (*steps, self.step(self.value(quantity))))


class Solver:
    def __init__(self, knowledge: Knowledge, *goals: Term) -> None:
        self.knowledge, self.space = knowledge, knowledge.space
        self.rules, self.field = Instances(knowledge), Field()
        self._goals = [self.rules.read(goal) for goal in goals]
        self._facts: list[Equation] = []
        self._stated: list[Quantity] = []
        for fact in knowledge.constraints:
            self._stated += map(self.rules.read, probabilities(fact.relation))
            self.rules.split_on(fact.relation)
            if head(fact.relation) == "eq":
                self._facts.append(self._equation(fact.relation, is_stated=fact.is_stated))
        self.found: dict[Quantity, Known] = {}  # by an equation, or by linear algebra
        self.solved: list[Solved] = []  # the equations that did not give one rational root
        self._written: dict[int, list[Equation]] = {}
        self.system = System(self.rules, self.field, {})

    def _equation(self, relation: Term, *, is_stated: bool) -> Equation:
        sides: tuple[list[Monomial], list[Monomial]] = ([], [])
        for factor, unknowns in self.knowledge.monomials(self.knowledge.polynomial(relation)):
            is_right = factor.could_extract_minus_sign()
            size = self.field.number(-factor if is_right else factor)
            sides[is_right].append((size, tuple(self.space.quantities[x] for x in unknowns)))
        given = self.space.quantity(probabilities(relation)[0]).given
        context = self.space.all if is_stated else given
        return Equation("fact", tuple(sides[0]), tuple(sides[1]), context, relation)

    def equations(self, budget: int) -> list[Equation]:
        """The facts, and the rules round the probabilities nearest to them and to the goals."""
        if budget not in self._written:
            queue = list(dict.fromkeys((*self._goals, *self._stated)))
            seen, found = set(queue), dict[object, Equation]()
            for quantity in islice(queue, budget + len(queue)):
                for equation in () if quantity.is_trivial else self.rules.about(quantity):
                    found.setdefault((equation.kind, frozenset(equation.quantities)), equation)
                    queue += [q for q in equation.quantities if q not in seen]
                    seen.update(equation.quantities)
            self._written[budget] = [*self._facts, *found.values()]
        return self._written[budget]

    def _chains(self, budget: int, goal: Quantity | None) -> dict[Quantity, Known]:
        run = Propagation(self.rules, self.field, self.found)
        for quantity in () if goal in self.found else run.run(self.equations(budget)):
            if quantity == goal:
                break
        return run.known

    def derive(self, goal: Term) -> Lemma | None:
        """None says only that no derivation was found."""
        quantity = self.rules.read(goal)
        if quantity.is_trivial:
            return Lemma(goal, (Step(Put(()), ONE if quantity.joint else ZERO),))
        lemma = self._derive(quantity)
        return None if lemma is None else Lemma(goal, lemma.steps)

    def _derive(self, goal: Quantity) -> Lemma | None:
        if self.system.is_linear and self.system.solve(goal) is None:
            return None
        if not self.system.is_linear and self._is_shown_open(goal):
            return None
        if self.system.known:  # it rests on values for which chains may read better
            self.system = System(self.rules, self.field, self._chains(BUDGETS[0], None))
        for _ in range(ROUNDS):
            for budget in BUDGETS:
                if goal in (known := self._chains(budget, goal)):
                    return known[goal].lemma
            if not self.advance(known, goal):
                break
        for solved in self.solved:
            if solved.value(goal) is not None:
                return solved.lemma(goal)
        if goal not in (known := self._chains(BUDGETS[-1], goal)):
            parts = [self.rules.spelt(mask, self.space.all) for mask in goal]
            values = {q: known.get(q) or self.system.solve(q) for q in parts if not q.is_trivial}
            if all(values.values()):
                self.found |= {q: value for q, value in values.items() if value}
                known = self._chains(BUDGETS[0], goal)
        result = known.get(goal) or self.system.solve(goal)
        return None if result is None else result.lemma

    def _is_shown_open(self, goal: Quantity) -> bool:
        examples = islice(tables(self, 4, goal.given), 3)
        return len({value_in(table, goal, self.system) for table in examples}) > 1

    def saturate(self) -> None:
        """Find all that can be found, unless the facts are linear as they stand."""
        for _ in range(ROUNDS):
            if self.system.is_linear or not self.advance(self._chains(BUDGETS[-1], None), None):
                return

    def advance(self, known: dict[Quantity, Known], goal: Quantity | None) -> bool:
        """Add a value that no chain gives; False if there is none."""
        self.solved = []
        for budget in BUDGETS:
            attempts = (self._attempt(q, known, budget, goal) for q in self._unknowns(known, goal))
            self.solved = sorted(filter(None, attempts), key=lambda s: sum(s.effort.values()))
            if goal in self.found:
                return True
            if self.solved or self.system.is_linear:
                break
        for solved in self.solved:
            unknown = solved.run.unknown
            assert unknown is not None
            if len(solved.roots) == 1 and not _has_radical(solved.roots[0]):
                value = self.field.number(solved.roots[0])
                self._learn(unknown, Known(value, solved.effort, lambda: solved.lemma(unknown)))  # noqa: B023
                return True
        for quantity in list(self.system.pending()):
            if quantity in known and quantity not in self.system.known:
                self._learn(quantity, known[quantity])
                return True
        new = {q: value for q, value in self.system.known.items() if q not in known}
        self.found |= new
        return bool(new)

    def _learn(self, quantity: Quantity, known: Known) -> None:
        self.found[quantity] = known
        self.system = self.system.given(quantity, known)

    def _unknowns(self, known: dict[Quantity, Known], goal: Quantity | None) -> Iterator[Quantity]:
        stated = dict.fromkeys(self._stated)
        conditions = (self.rules.spelt(q.given, self.space.all) for q in stated)
        singles = (self.rules.of((partition[0],)) for partition in self.rules.partitions)
        joints = (self.rules.spelt(q.joint, self.space.all) for q in stated)
        own = [goal] if goal else []
        found: list[Quantity] = []
        for q in (*own, *stated, *conditions, *singles, *self.system.pending(), *joints):
            if q not in known and not q.is_trivial and self.knowledge.is_possible(q.given):
                if q not in found and self.rules.complement(q) not in found:
                    found.append(q)
        return iter(found[:MOST_UNKNOWNS])

    def _attempt(
        self, q: Quantity, known: dict[Quantity, Known], budget: int, goal: Quantity | None
    ) -> Solved | None:
        """Work on in terms of one unknown, until an equation fixes it or it cancels in the goal."""
        if goal in self.found:
            return None
        run = Propagation(self.rules, self.field, {**known, q: Known(UNKNOWN, {})}, q)
        events = islice(run.run(self.equations(budget)), MOST_EVENTS)
        for equation in events:
            if not isinstance(equation, Equation):
                if equation == goal and not has_unknown(run.known[equation].value):
                    self.found[equation] = run.known[equation]
                    return None
                continue
            if not any(has_unknown(run.known[each].value) for each in equation.quantities):
                continue
            if self.knowledge.is_possible(equation.context) and (
                rest := excess(equation, run.known)
            ):
                found = roots(self.field.expression(rest), self.field.generators[0])
                if found is None:
                    return None
                if len(found[0]) > 1 or any(map(_has_radical, found[0])):
                    for _ in events:
                        pass
                return self._sifted(run, equation, found[0])
        return None

    def _sifted(self, run: Propagation, equation: Equation, found: list[Expr]) -> Solved:
        x, space, solved = self.field.generators[0], self.space, Solved(run, equation, [], [], [])
        varying = {q: k.value for q, k in run.known.items() if has_unknown(k.value)}
        varying = {q: v for q, v in varying.items() if self.knowledge.is_possible(q.given)}
        tests = {q: self.field.expression(v) for q, v in islice(varying.items(), 40)}
        limits = [f.relation for f in self.knowledge.constraints if head(f.relation) != "eq"]
        named = {
            t: [q for p in probabilities(t) if (q := space.quantity(p)) in run.known]
            for t in limits
        }
        values = {
            space.symbol(self.rules.term(q)): self.field.expression(run.known[q].value)
            for each in named.values()
            for q in each
        }
        is_tested = len(found) > 1 or any(map(_has_radical, found))
        for root in found:
            faults = (
                q for q in tests if is_out_of_range(self.knowledge, q, at_root(tests[q], x, root))
            )
            if is_tested and (guard := next(faults, None)) is not None:
                solved.guards.append(guard)
            elif is_tested and (limit := broken(self.knowledge, limits, values, x, root)):
                solved.guards.extend(named[limit])
                solved.limits.append(limit)
            else:
                solved.roots.append(root)
        return solved


def _has_radical(root: Expr) -> bool:
    return any(not power.exp.is_Integer for power in root.atoms(sympy.Pow))
