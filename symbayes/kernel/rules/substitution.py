"""Steps of algebra, in which lemmas are put in for what they are about."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from symbayes.kernel.algebra.cases import is_difference_defined, may_be_infinite
from symbayes.kernel.context import Context, parts, plain, same_value
from symbayes.kernel.derivation import Lemma, Provisos, Rule
from symbayes.kernel.errors import require
from symbayes.kernel.evaluation.arithmetic import as_term, assignments, lift, product, total
from symbayes.kernel.functions import symbols_in
from symbayes.kernel.model.domains import of_set
from symbayes.kernel.model.folding import chosen, constant, is_constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.plates import stated
from symbayes.kernel.rules.poles import check_poles
from symbayes.kernel.terms import (
    EVENTS,
    INF,
    QUESTIONS,
    ZERO,
    Name,
    Over,
    Term,
    Var,
    call,
    conjuncts,
    head,
    operands,
    substitute,
    walk,
)


@dataclass(frozen=True)
class Algebra(Rule):
    """The same value, once these lemmas and the model's own lines are put in."""

    lemmas: tuple[Lemma, ...] = ()

    @property
    def uses(self) -> tuple[Lemma, ...]:
        return self.lemmas

    def check(self, before: Term, after: Term, context: Context) -> Provisos:
        return check_algebra(self, before, after, context)


@dataclass(frozen=True)
class Expand(Rule):
    """A sum over a few values, written out term by term."""

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_expand(before, after)


@dataclass(frozen=True)
class EachValue(Algebra):
    """The same, for each value of `name` in turn."""

    name: str = ""

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_each_value(self, before, after, context)


@dataclass(frozen=True)
class Tabulate(Algebra):
    """A sum over hypotheses, row by row: the value, each factor, their product, and its share."""

    rows: tuple[tuple[Term, ...], ...] = ()

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_table(self, before, after, context)


def check_algebra(rule: Algebra, before: Term, after: Term, context: Context) -> list[Term]:
    """Gives the conditions on symbols that the step needs."""
    left, right = (with_lemmas(term, rule.lemmas, context) for term in (before, after))
    if after == INF and head(before) == "div" and all(head(p) == "P" for p in before.children):
        top, bottom = map(context.network.written.expression, left.children)
        if same_value(bottom, 0, context.assumed) and not may_be_infinite(top):
            if context.assumed.positive(top):
                return []
            is_open = symbols_in(top) and not same_value(top, 0, context.assumed)
            require(is_open and not context.listed(before), "zero is divided by zero")
            return [call("gt", before.children[0], ZERO)]
    if head(before) == "add" and any(head(part) == "neg" for part in before.children):
        means = [part for part in walk(before) if head(part) == "E" and _is_one_sided(part)]
        values = [with_lemmas(mean, rule.lemmas, context) for mean in means]
        sizes = [context.network.written.expression(v) for v in values if not context.listed(v)]
        require(is_difference_defined(sizes), "both parts of a mean may be infinite")
    changed = _questions(left) ^ _questions(right)
    is_kept = all(context.network.formula(question) is not None for question in changed)
    require(is_kept, "what is not worked out, and may be 0 or infinite, is cancelled or brought in")
    require(context.same(left, right), "the two sides are not equal")
    check_poles(left, right, context)
    return []


def _is_one_sided(mean: Term) -> bool:
    """Whether it is the mean of a positive or a negative part."""
    return head(mean.children[0]) == "max" and mean.children[0].children[1:] == (ZERO,)


def _questions(term: Term) -> set[Term]:
    if head(term) in QUESTIONS:
        return {term}
    return set().union(*(_questions(child) for child in term.children if child.variables))


def check_expand(before: Term, after: Term) -> None:
    require(isinstance(before, Over) and before.op == "sum", "there is no sum")
    assert isinstance(before, Over)
    domains = {name: of_set(members).values for name, members in before.ranges}
    require(None not in domains.values(), "the sum is not finite")
    terms = []
    for known in assignments({name: values or () for name, values in domains.items()}):
        values = {name: as_term(x) for name, x in known.items()}
        factors = operands(chosen(substitute(before.body, values)), "mul")
        if not any(head(f) in EVENTS and is_constant(f) and constant(f) == 0 for f in factors):
            terms.append(factors)
    after = chosen(after)
    shown = after.children if len(terms) > 1 and head(after) == "add" else (after,)
    spelt = [
        [[s for f in each if (s := _spelling(f)) != 1] for each in side]
        for side in (terms, (operands(term, "mul") for term in shown))
    ]
    require(spelt[0] == spelt[1], "a term is wrong")


def _spelling(term: Term) -> Hashable:
    """Equal for terms that differ only in how they write numbers and values."""
    if head(term) == "P":
        return tuple(map(parts, term.children))
    if not term.variables and not term.names and not isinstance(value := plain(term), Term):
        return value
    return (head(term), *map(_spelling, term.children)) if head(term) else term


def check_each_value(rule: EachValue, before: Term, after: Term, context: Context) -> None:
    values = context.listed(before).get(rule.name)
    require(values, "the name has no list of values")
    for value in map(as_term, values or ()):
        here = (substitute(term, {rule.name: value}) for term in (before, after))
        require(not check_algebra(rule, next(here), next(here), context), "a case has conditions")


def check_table(rule: Tabulate, before: Term, after: Term, context: Context) -> None:
    require(isinstance(before, Over) and before.op == "sum" and len(before.ranges) == 1, "no sum")
    assert isinstance(before, Over)
    (name, members), evaluate, assumed = before.ranges[0], context.network.written, context.assumed
    require(not context.listed(before), "the table depends on further names")
    listed = [constant(row[0]) for row in rule.rows]
    values = of_set(members).values or ()
    require(
        len(listed) == len(values) and set(listed) == set(values), "the rows are not the values"
    )
    whole, joints = evaluate(after), []
    for value, (_, *cells, joint, share) in zip(listed, rule.rows, strict=True):
        factors = (substitute(f, {name: as_term(value)}) for f in operands(before.body, "mul"))
        found = [evaluate(with_lemmas(factor, rule.lemmas, context)) for factor in factors]
        joints.append(product(found))
        pairs = [*zip(found, map(evaluate, cells), strict=False), (joints[-1], evaluate(joint))]
        pairs.append((joints[-1], product([evaluate(share), whole])))
        require(len(cells) == len(found), "a row has the wrong length")
        require(all(same_value(a, b, assumed) for a, b in pairs), "a cell of the table is wrong")
    require(same_value(total(joints), whole, assumed) and lift(whole) != 0, "the total is wrong")


def with_lemmas(term: Term, lemmas: Sequence[Lemma], context: Context) -> Term:
    """The term with each lemma's value wherever the lemma applies."""
    if not lemmas:
        return term
    if head(term) in QUESTIONS or isinstance(term, Over):
        for lemma in lemmas:
            if (binding := _binding(lemma, term, context)) is not None and _is_in_range(
                lemma, binding, context
            ):
                return substitute(lemma.value, binding)
        if not isinstance(term, Over):
            return term
        return Over(
            term.op, term.ranges, with_lemmas(term.body, lemmas, context.within(term.ranges))
        )
    return term.map(lambda child: with_lemmas(child, lemmas, context))


def _binding(lemma: Lemma, term: Term, context: Context) -> dict[str, Term] | None:
    """The values of the lemma's free names at which its goal is the term."""
    goal = lemma.goal
    binding: dict[str, Term] = {name: Name(name) for name, _ in lemma.ranges}
    if goal == term:
        return binding
    if head(goal) != "P" or head(term) != "P" or set(goal.variables) != set(term.variables):
        return None
    for general, special in zip(goal.children, term.children, strict=True):
        if not general.names:
            continue
        values = dict(filter(None, map(stated, conjuncts(special))))
        for subject, value in filter(None, map(stated, conjuncts(general))):
            if isinstance(value, Name) and value.name in binding and subject in values:
                binding[value.name] = values[subject] if context.is_fresh(value.name) else value
    instance = substitute(goal, binding)
    return (
        binding if list(map(parts, instance.children)) == list(map(parts, term.children)) else None
    )


def _is_in_range(lemma: Lemma, binding: dict[str, Term], context: Context) -> bool:
    ambient = dict(context.ranges)
    for name, members in lemma.ranges:
        value = binding[name]
        if value == Name(name) and ambient.get(name) == members:
            continue
        own = [v for v in lemma.goal.variables if isinstance(v, Var) and name_of(v) == name]
        is_drawn = own and context.network.terms.ground(own[0]) == own[0]
        if value != Name(name) and is_drawn and context.network.domain(own[0]).is_mixed:
            return False  # its density holds point masses, and has no value at a point
        if not context.is_member(value, members):
            return False
    return True
