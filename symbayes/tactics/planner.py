"""From a question to its derivation: each kind of goal has its outline, and lemmas are shared."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from symbayes.kernel.algebra.calculus import Undecided
from symbayes.kernel.algebra.cases import may_be_infinite, open_tests
from symbayes.kernel.algebra.products import factorise
from symbayes.kernel.derivation import Derivation, Lemma
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.functions import Positive, symbols_in
from symbayes.kernel.model import laws
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.plates import mentioned, observations, stated
from symbayes.kernel.rules.by_cases import ByCases
from symbayes.kernel.rules.facts.witnesses import LeftOpen
from symbayes.kernel.rules.probability import Improper
from symbayes.kernel.rules.substitution import Algebra
from symbayes.kernel.terms import (
    QUESTIONS,
    TRUE,
    Label,
    Name,
    Term,
    Var,
    both,
    call,
    conjuncts,
    head,
    kept_on_term,
    prob,
    substitute,
    walk,
)
from symbayes.language.questions.opening import conditions, opening, reopened
from symbayes.language.resolution.statements import Assume
from symbayes.printing.text import text
from symbayes.solvers.forms.writer import Writer, length
from symbayes.solvers.integration.definite import Divergent
from symbayes.tactics import facts, optima, quantiles
from symbayes.tactics.distributions.masses import distribution
from symbayes.tactics.expectations import means as expectations
from symbayes.tactics.probabilities import hypotheses as probabilities
from symbayes.tactics.questions import refusals
from symbayes.tactics.questions.cases import Case, straight_line
from symbayes.tactics.questions.definedness import safeguards
from symbayes.tactics.questions.inner import from_inside
from symbayes.tactics.questions.narrowing import Narrower, has_gaps, necessary
from symbayes.tactics.tactic import FEW_CASES, Chain, Scope, is_sum

Outline = Callable[[Chain], Lemma]
OUTLINES: Mapping[str, Outline] = {
    "P": probabilities.probability,
    **dict.fromkeys(["Odds", "BayesFactor"], probabilities.ratio),
    "E": expectations.expectation,
    **dict.fromkeys(["Var", "SD", "Cov", "Median", "Interval"], expectations.by_definition),
    "Dist": distribution,
    "Quantile": quantiles.quantile,
    "HDI": quantiles.narrowest,
    **dict.fromkeys(["Mode", "Maximum", "Argmax", "Minimum", "Argmin"], optima.optimum),
    **dict.fromkeys(["Solve", "Least", "Greatest"], optima.solve),
    "Limit": optima.limit_of,
}
MOST_SPLITS = 4
_SHAPES = ("set", "[]", "table")


def derive(
    network: Network,
    question: Term,
    listed: frozenset[str] = frozenset(),
    varied: frozenset[str] = frozenset(),
) -> Derivation:
    """The `listed` symbols are gone through value by value. The `varied` keep all their range."""
    inner, plain = from_inside(network, question, derive)
    assumed: list[Term] = []
    while True:
        try:
            derivation = _plain(network.meeting_all(assumed), plain, listed, varied)
        except Narrower as narrower:
            if narrower.condition in assumed:
                raise Unsupported(
                    "the values at which the evidence can happen are not clear"
                ) from None
            assumed.append(narrower.condition)
        else:
            return replace(derivation, inner=tuple(inner), asked=question, assumed=tuple(assumed))


def _plain(
    network: Network, question: Term, listed: frozenset[str], varied: frozenset[str]
) -> Derivation:
    """A long normalising constant is first left as a name, in the hope that it cancels."""
    goal = opening(network, question)
    planner = Planner(network, listed, varied, names_constants=True)
    try:
        derivation = planner.derivation(goal)
        is_done = planner.named_totals.isdisjoint(derivation.main.value.names)
    except Undecided as error:
        if planner.named_totals.isdisjoint(x.name for x in symbols_in(error.subject)):
            raise
        is_done = False
    if not is_done:
        derivation = (planner := Planner(network, listed, varied)).derivation(goal)
    refusals.check_result(network, derivation, planner.improper)
    return derivation


def _varied_in(goal: Term) -> frozenset[str]:
    varying = (part for part in walk(goal) if "symbol" in QUESTIONS.get(head(part), ()))
    return frozenset().union(*(part.children[1].names for part in varying))


@kept_on_term
def key(term: Term) -> Hashable:
    """Equal for two spellings of one probability."""
    if head(term) != "P":
        return term
    return tuple(map(_said, term.children))


@kept_on_term
def _said(event: Term) -> frozenset[Hashable]:
    return frozenset([stated(part) or part for part in conjuncts(event)])


class Planner:
    def __init__(
        self,
        network: Network,
        listed: frozenset[str] = frozenset(),
        varied: frozenset[str] = frozenset(),
        *,
        names_constants: bool = False,
    ) -> None:
        self.network, self.listed, self.names_constants = network, listed, names_constants
        self.varied = varied
        self.improper: set[str] = set()  # the constants that stand for infinite totals
        self.by_cases: set[Term] = set()
        self._lemmas: dict[Hashable, Lemma] = {}
        self._general: dict[Hashable, Lemma] = {}  # those that hold for every value of a name
        self._given: list[set[Term]] = []  # what the question itself conditions on
        self._evidence: dict[Lemma, None] = {}
        self._tables = count(1)
        self._goal: Term | None = None  # the whole question

    @property
    def named_totals(self) -> set[str]:
        """The names that may stand for the finite totals of priors."""
        return set(self.network.constants.values()) - self.improper

    def is_aside(self, goal: Term) -> bool:
        """Whether it is the plan's, and no part of the question."""
        return self._goal is not None and goal not in walk(self._goal)

    def table_name(self) -> str:
        return f"g{next(self._tables)}"

    def derivation(self, goal: Term) -> Derivation:
        self._given = [set(conjuncts(given)) for given in conditions(goal)]
        self.varied |= _varied_in(goal) if self.network.symbols else frozenset()
        self._goal, nulls = goal, tuple[Lemma, ...]()
        if self.listed.isdisjoint(self.network.symbols):  # or else each case has its own
            apart = Planner(self.network)
            apart._given = self._given
            nulls = tuple(safeguards(apart, goal))
        main = self.answer(goal)
        if head(goal) == "P" and not main.ranges:
            is_density = any(mixed for _, mixed in observations(self.network, goal.children[0]))
            main = self.resumed(main, goal).shrunk(is_density=is_density)
        for given in conditions(goal, frozenset(self.by_cases)):
            if not any(
                key(prob(both(*e.goal.children))) == key(prob(given)) for e in self._evidence
            ):
                self.evidence(given, TRUE, ())
        return Derivation(self.resumed(main, goal).lemma, tuple(self._evidence), nulls)

    def resumed(self, lemma: Lemma, goal: Term) -> Chain:
        chain = Chain(self, goal, lemma.ranges)
        chain.steps = list(lemma.steps)
        if not chain.steps or (len(chain.steps) == 1 and type(chain.steps[0].rule) is Algebra):
            chain.tidied() if head(chain.term) not in ("[]", "set") else None
        return chain

    def answer(self, goal: Term) -> Lemma:
        """A lemma for a whole question. Facts may fix it though they leave its parts open."""
        try:
            return self._answer(goal)
        except (LeftOpen, Unsupported) as error:
            return facts.as_a_whole(Chain(self, goal, ()), error)

    def _answer(self, goal: Term) -> Lemma:
        """Symbols that cannot stay symbolic are gone through."""
        free = [name for name in self.network.symbols if self._depends(goal, name)]
        chosen = [name for name in self.network.symbols if name in self.listed]
        chosen += [name for name in free if name in self.network.choices]
        if not chosen:
            try:
                return self.lemma(goal, ())
            except Unsupported as error:
                domains = self.network.symbols
                chosen = [n for n in free if 0 < len(domains[n].values or ()) <= FEW_CASES]
                if not chosen:
                    return self._by_sign(goal, error)
        name, domain = chosen[0], self.network.symbols[chosen[0]]
        cases = [call("eq", Name(name), as_term(value)) for value in domain.values or ()]
        found = self._cases(goal, cases, may_leave_out=goal == self._goal)
        line = straight_line(Chain(self, goal, ()), found) if name in self.listed else None
        return self._joined(goal, found, {name: domain.members}, line).lemma

    def _by_sign(self, goal: Term, error: Unsupported) -> Lemma:
        """Where the way on depends on a comparison of symbols, take each side of it."""
        known, depth = (
            self.network.assumed,
            sum(s.place is None for s in self.network.statements if isinstance(s, Assume)),
        )
        if not isinstance(error, Undecided) or depth >= MOST_SPLITS:
            raise error
        test = next(open_tests(error.subject), (error.subject,))[0]
        base = next((b for b in factorise(test, known).powers if len(known.signs(b)) > 1), test)
        own = {x.name for x in symbols_in(base)}
        if not own <= self.network.terms.lines.keys() - _varied_in(goal):
            raise error
        side = 1 if 1 in known.signs(base) else -1
        first = Writer(known, self.network.style).event(Positive(side * base))
        other = call({"gt": "le", "lt": "ge"}[head(first)], *first.children)
        try:
            found = self._cases(goal, [first, other], may_leave_out=goal == self._goal)
        except InputError:
            if goal == self._goal:
                raise
            raise error from None
        chain = self._joined(goal, found, {})
        is_number = not chain.term.has(Label, *_SHAPES)
        return chain.tidied() if is_number and len(found) > 1 else chain.lemma

    def _cases(self, goal: Term, conditions: Sequence[Term], *, may_leave_out: bool) -> list[Case]:
        """A whole question that has no answer in some cases is answered in the others."""
        found, faults = [], []
        varied = self.varied if may_leave_out else self.varied.union(self.network.symbols)
        for condition in conditions:
            try:
                inner, known = self.network.meeting(condition)
                question = substitute(reopened(goal), known)
                found.append((condition, derive(inner, question, self.listed, varied)))
            except InputError as error:
                if not may_leave_out:
                    raise
                faults.append(error)
        if not found:
            raise faults[0]
        return found

    def _joined(
        self, goal: Term, found: list[Case], ranges: dict[str, Term], formula: Term | None = None
    ) -> Chain:
        self.by_cases.add(goal)
        names = (name for _, case in found for name, _ in case.main.ranges)
        ranges |= {name: self.network.symbols[name].members for name in names}  # a case cuts them
        values = [(condition, case.main.value) for condition, case in found]
        after = formula or laws.by_cases([*values[:-1], (TRUE, values[-1][1])])
        return Chain(self, goal, tuple(ranges.items())).add(ByCases(tuple(found)), after)

    def _depends(self, goal: Term, name: str) -> bool:
        roles = QUESTIONS.get(head(goal), ())
        if "symbol" in roles and goal.children[1] == Name(name):
            return False
        if "given" not in roles:
            return goal == Name(name) or any(self._depends(child, name) for child in goal.children)
        if len(self.network.symbols[name].values or ()) not in range(1, 1000):
            return False
        subject = call("list", *goal.children)
        if name in self.network.terms.ground(subject).names:
            return True
        if any(name in relation.names for relation, _ in self.network.propositions.relations):
            return True
        if not self.network.propositions.settle(self.network.terms.ground(subject).variables):
            return False
        lines = self.network.terms.lines
        reached = mentioned(self.network, subject, {})
        cases = (
            c
            for v in reached
            if not v.names and v.name in lines
            for c in self.network.node(v).cases
        )
        return any(name in case.event.names | case.law.names for case in cases)

    def lemma(self, goal: Term, scope: Scope, outline: Outline | None = None) -> Lemma:
        names = set(goal.names)
        for name, members in reversed(scope):
            names |= members.names if name in names else frozenset()
        scope = tuple(pair for pair in scope if pair[0] in names)
        known = (key(goal), frozenset(scope))
        if known not in self._lemmas:
            chain = Chain(self, goal, scope)
            default = self._total if is_sum(goal) else Chain.finish
            self._lemmas[known] = (outline or OUTLINES.get(head(goal), default))(chain)
            if scope:
                self._general.setdefault(key(goal), self._lemmas[known])
        return self._lemmas[known]

    def prefer(self, lemma: Lemma) -> None:
        """Use this lemma from now on, in place of an earlier one with its goal."""
        self._general[key(lemma.goal)] = lemma

    def _total(self, chain: Chain) -> Lemma:
        """A sum or integral; if it normalises a prior, it may be named instead."""
        name = chain.network.constant_for(chain.goal)
        try:
            lemma = Chain(self, chain.goal, chain.scope).finish()
            is_infinite = (
                may_be_infinite(chain.network.written.expression(lemma.value)) if name else False
            )
        except Divergent:
            if name is None:
                raise
            is_infinite = True
        if name is None or not (is_infinite or (self.names_constants and length(lemma.value) > 30)):
            return lemma
        self.improper |= {name} if is_infinite else set()
        return chain.add(Improper(), Name(name)).lemma

    def instance(self, term: Term, scope: Scope) -> tuple[Lemma, Term]:
        """A lemma that covers the term, and its value there: a general one, if there is one."""
        network = self.network.within(scope) if len(scope) < 30 else self.network
        wider = self._general.get(key(term))
        if wider is not None and all(
            network.has_member(s, Name(n)) for n, s in wider.ranges if (n, s) not in scope
        ):
            return wider, wider.value
        ranged = {name for lemma in self._general.values() for name in lemma.goal.names}
        for side, event in enumerate(term.children if head(term) == "P" and ranged else ()):
            for part in conjuncts(event):
                variable, value = stated(part) or (None, part)
                if not isinstance(variable, Var) or (name := name_of(variable)) not in ranged:
                    continue
                if value == Name(name):
                    continue
                rest = [
                    call("eq", variable, Name(name)) if p is part else p for p in conjuncts(event)
                ]
                sides = [both(*rest) if k == side else e for k, e in enumerate(term.children)]
                general = self._general.get(key(prob(*sides)))
                if general is not None and self.lies_in(network, value, general, variable):
                    found = substitute(general.value, {name: value})
                    chain = Chain(self, term, scope)
                    if chain.is_formula(found, scope):
                        found = chain.write(network.written.expression(found))
                    return general, found
        lemma = self.lemma(term, scope)
        return lemma, lemma.value

    @staticmethod
    def lies_in(network: Network, value: Term, lemma: Lemma, variable: Var) -> bool:
        (_, members), *more = lemma.ranges
        return (
            not more
            and not network.domain(variable).is_mixed
            and network.has_member(members, value)
        )

    def _keep_to_possible(self, evidence: Lemma) -> None:
        """Narrow the symbols to where the evidence can happen, or else go through their values."""
        network = self.network
        free = network.symbols.keys() - self.varied - network.choices.keys()
        if (condition := necessary(network, evidence.value, free)) is not None:
            raise Narrower(condition)
        own = (network.symbols.keys() & evidence.value.names) - _varied_in(self._goal or TRUE)
        counts = (len(network.symbols[name].values or ()) for name in own)
        if any(0 < count <= FEW_CASES for count in counts) and has_gaps(network, evidence.value):
            raise Unsupported(f"{text(evidence.goal)} is 0 for some values of the symbols")

    def evidence(
        self, data: Term, context: Term, scope: Scope, outline: Outline | None = None
    ) -> Lemma:
        """P(data | context), refused if it is zero or infinite, and recorded for the checker."""
        if (
            outline is None
            and context == TRUE
            and (found := facts.condition(self, data)) is not None
        ):
            self._evidence[found] = None
            return found
        if context != TRUE and context.names.isdisjoint(dict(scope)):
            self.evidence(context, TRUE, ())
        goal = prob(data, context)
        try:
            lemma = self.lemma(goal, scope, outline)
        except Divergent as error:
            raise refusals.improper(error.name, error.ends) from None
        if lemma not in self._evidence and not lemma.ranges:
            said = set(conjuncts(both(data, context)))
            is_given = any(said <= given for given in self._given)
            if is_given and self._goal is not None:
                self._keep_to_possible(lemma)
            refusals.check_evidence(self.network, lemma, is_given=is_given)
            self._evidence[lemma] = None
        return lemma
