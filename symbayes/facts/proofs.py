"""An identity as one chain of rewritings, or a joint table in which it fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace as changed
from itertools import combinations_with_replacement, islice
from random import Random

import sympy

from symbayes.facts.deduce import Solver
from symbayes.facts.examples import Table, settings, tables
from symbayes.facts.rewriting import Move, Search, cut
from symbayes.kernel.derivation import Lemma, Step
from symbayes.kernel.errors import SymbayesError
from symbayes.kernel.facts.knowledge import Knowledge, knowledge_of
from symbayes.kernel.facts.sample_space import SampleSpace, cells, probabilities, vanishes
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.facts.witnesses import CounterExample, Instance, Rewrite
from symbayes.kernel.terms import (
    ONE,
    ZERO,
    Over,
    Term,
    both,
    call,
    conjuncts,
    head,
    operands,
    plus,
    prob,
    replace,
    substitute,
    walk,
)
from symbayes.language.questions.claims import opened, setting_of
from symbayes.solvers.forms.tidy import tidy
from symbayes.solvers.forms.writer import Style, length

SMALL_TABLES = 120  # so many tables of small whole weights are tried before any other


def proof_of(network: Network, claim: Term) -> Lemma | None:
    claim = opened(network, claim)
    knowledge, (left, right) = setting_of(network, claim), claim.children
    if head(claim) == "eq":
        return _equation(knowledge, left, right)
    if head(claim) in ("le", "ge"):
        difference = left - right if head(claim) == "ge" else right - left
        if (surplus := _surplus(knowledge, difference)) is not None:
            return _equation(knowledge, difference, surplus)
    return None


def _surplus(knowledge: Knowledge, difference: Term) -> Term | None:
    """The difference as a sum of probabilities with no negative coefficient, if it is one."""
    space = knowledge.space
    value = space.read(difference)
    own = space.unknowns(value)
    if not own or not all(x in space.quantities for x in own):
        return None if own or not space.network.assumed.nonnegative(value) else space.write(value)
    conditions = {space.quantities[x].given for x in own}
    given = min(conditions) if len(conditions) == 1 else space.all
    form = knowledge.linear(value) if value.is_polynomial(*own) else None
    if form is None or not all(factor.is_Rational for factor in form.values()):
        return None
    masks: dict[sympy.Rational, int] = {}
    for cell in cells(given):
        weight = sympy.Add(*(factor for mask, factor in form.items() if mask >> cell & 1))
        masks[weight] = masks.get(weight, 0) | 1 << cell
    if min(masks) < 0:
        return None
    terms, condition = [], space.terms[own[0]].children[1]
    for weight, mask in sorted(masks.items()):
        for event in _boxes(space, mask, given) if weight else ():
            kept = [part for part in conjuncts(event) if space.mask(part) & given != given]
            terms.append(space.write(weight) * prob(both(*kept), condition))
    return plus(*terms) if terms else ZERO


def _boxes(space: SampleSpace, mask: int, within: int) -> Iterator[Term]:
    """Disjoint lists of values that make up the event."""
    if mask == within:
        yield both()
    elif mask:
        masks = ((a, space.axes[a]) for a in space.support(mask) + space.support(within))
        axis, parts = next(
            (a, m) for a, m in masks if within not in (within & x for x in m.values())
        )
        for value, part in parts.items():
            for rest in _boxes(space, mask & part, within & part) if within & part else ():
                yield both(space.literal(axis, value), rest)


def _equation(knowledge: Knowledge, left: Term, right: Term) -> Lemma | None:
    search = Search(knowledge, call("eq", left, right))
    moves = search.proof()
    if moves is None:
        return None
    (forth, there), (back, here) = (_side(search, side, moves) for side in (left, right))
    steps = [Step(rule, term) for rule, term in zip(forth, there[1:], strict=True)]
    if there[-1] != here[-1]:
        if not _is_zero(search, there[-1] - here[-1]):
            return None
        if (
            steps
            and (not back or length(here[-1]) < length(there[-1]))
            and _is_alike(there[-1], here[-1], search)
        ):
            steps[-1] = changed(steps[-1], after=here[-1])
        elif not (back and _is_alike(there[-1], here[-1], search)):
            steps.append(Step(Rewrite(()), here[-1]))
    steps += [Step(rule, term) for rule, term in zip(back[::-1], here[-2::-1], strict=True)]
    return Lemma(left, tuple(steps))


def _is_zero(search: Search, term: Term) -> bool:
    return vanishes(search.space.read(term))


def _is_alike(a: Term, b: Term, search: Search) -> bool:
    """Whether one term is the other in another order or spelling."""
    return bool(search.space.read(a) == search.space.read(b))


def _side(search: Search, start: Term, moves: Sequence[Move]) -> tuple[list[Rewrite], list[Term]]:
    """The lines of one side. Moves by one rule that do not build on each other share a line."""
    runs: list[list[Move]] = []
    terms, current = [start], search.canonical(start)
    for move in moves:
        after = replace(current, {move.subject: move.formula})
        if after == current or _is_zero(search, after - current):
            current = after
            continue
        last = runs[-1] if runs else []
        is_apart = all(
            m.instance.kind == move.instance.kind
            and move.subject not in set(walk(m.formula))
            and m.subject not in set(walk(move.formula))
            and not isinstance(move.subject, Over)
            for m in last
        )
        if last and is_apart and len(last) < 8:
            last.append(move)
            terms.pop()
        else:
            runs.append([move])
        current = after
        terms.append(_tidied(search.space, after))
    rules = []
    for run in runs:
        lemmas = (_marginalisation(search, m.instance) for m in run if _is_derived(m))
        rules.append(Rewrite(tuple(lemmas), tuple((m.subject, m.instance) for m in run)))
    return rules, terms


def _is_derived(move: Move) -> bool:
    return move.instance.kind == "marginalisation"


def _tidied(space: SampleSpace, term: Term) -> Term:
    """With what cancels taken out."""
    value = space.read(term)
    forms = [term, *(space.write(v) for v in (value, sympy.factor(value), sympy.cancel(value)))]
    return min(forms, key=lambda form: length(form) * (0.9 if form is term else 1))


def _marginalisation(search: Search, instance: Instance) -> Lemma:
    """The sum of P(X, Y) over Y is that of P(Y | X) P(X), which is P(X)."""
    whole, total = instance.relation.children
    event, given = whole.children
    if isinstance(total, Over):
        joints = [total.body]
        values = [e for e in conjuncts(total.body.children[0]) if total.ranges[0][0] in e.names]
    else:
        joints = list(operands(total, "add"))
        values = cut(search.knowledge, instance.relation) or []
    factors = [prob(value, both(event, given)) for value in values]
    unit = Over("sum", total.ranges, factors[0]) if isinstance(total, Over) else plus(*factors)
    products = tuple(
        (joint, Instance("product", call("eq", joint, factor * whole)))
        for joint, factor in zip(joints, factors, strict=True)
    )
    rule = Instance("sum", call("eq", unit, ONE))
    subject = unit if isinstance(total, Over) else factors[-1]
    middle = call("mul", whole, unit) if isinstance(total, Over) else call("mul", unit, whole)
    steps = (Step(Rewrite((), products), middle), Step(Rewrite((), ((subject, rule),)), whole))
    return Lemma(total, steps)


def counter_example(network: Network, claim: Term, *, is_quick: bool) -> CounterExample | None:
    for values in islice(settings(network, _symbols(network, claim)), 1 if is_quick else 6):
        try:
            inner = network.setting(values)
            there = opened(inner, substitute(claim, values))
            knowledge = knowledge_of(inner, there)
            table = next(
                (
                    t
                    for t in islice(_tables(knowledge, there), 4 if is_quick else None)
                    if knowledge.holds(there, t) is False
                ),
                None,
            )
        except SymbayesError:
            continue
        if table is not None:
            space, style = knowledge.space, Style(inner.style.names, inner.style.decimals)
            entries = tuple(
                (space.cell(k), tidy(x, inner.assumed, style)) for k, x in enumerate(table)
            )
            left, right = (
                tidy(space.evaluate(s, table), inner.assumed, style) for s in there.children
            )
            return CounterExample(tuple(values.items()), entries, left, right)
    return None


def _symbols(network: Network, claim: Term) -> list[str]:
    """Those that the claim, the ranges of its variables or the facts may depend on."""
    propositions = network.propositions
    variables = [v for v in claim.variables if network.terms.ground(v) == v]
    if not all(map(propositions.is_free, variables)) or propositions.relations:
        return sorted(network.symbols)
    ranges = (network.domain(variable).members for variable in variables)
    return sorted(call("list", claim, *ranges).names & network.symbols.keys())


def _tables(knowledge: Knowledge, claim: Term) -> Iterator[Table]:
    """Those with small whole weights, then any that the facts allow."""
    size, rng = knowledge.space.size, Random(0)
    weights = [list(w) for w in islice(combinations_with_replacement((1, 2, 3), size), 1, 7)]
    for k in range(SMALL_TABLES if size <= 16 else 10):
        weights.append([rng.randint(k % 4 < 3, 3 + k // 30) for _ in range(size)])
    for each in sorted(
        filter(any, weights), key=lambda w: (0 in w, sum(w) not in (10, 20), sum(w))
    ):
        table = [sympy.Rational(weight, sum(each)) for weight in each]
        if knowledge.allows(table):
            yield table
    solver = Solver(knowledge)
    solver.saturate()
    conditions = [knowledge.space.quantity(p).given for p in probabilities(claim)]
    if len(solver.field.generators) == 1:
        yield from tables(solver, 24, *conditions)
