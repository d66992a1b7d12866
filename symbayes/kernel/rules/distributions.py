"""A distribution, read off a lemma."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product

import sympy
from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import cases, equal
from symbayes.kernel.algebra.isolate import isolated
from symbayes.kernel.algebra.products import factorise, separated
from symbayes.kernel.algebra.values import Span, linear, put
from symbayes.kernel.context import Context, is_probability, parts, same_value, values_of
from symbayes.kernel.derivation import Summary
from symbayes.kernel.errors import require
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model import laws
from symbayes.kernel.model.domains import of_set
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.ranges import values_of_quantity
from symbayes.kernel.rules.factorisation import is_null
from symbayes.kernel.terms import TRUE, Name, Term, both, call, head, operands


@dataclass(frozen=True)
class Recognise(Summary):
    """A distribution: its table, its family, or its density.

    With a `kernel`, the function is only the numerator of Bayes' theorem for this `data` and
    `context`, and it is proportional to the kernel, as the family's density is.
    """

    kernel: Term | None = None
    data: Term = TRUE
    context: Term = TRUE

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_recognise(self, before, after, context)


@dataclass(frozen=True)
class Named(Summary):
    """A density, from the lemma that names its family."""

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_named(self, before, after, context)


def check_recognise(rule: Recognise, before: Term, after: Term, context: Context) -> None:
    require(head(before) == "Dist", "not a distribution")
    quantities, given = before.children[0].children, before.children[1]
    function, count = rule.function, len(quantities)
    ranges = function.ranges[-count:]
    require(
        set(function.ranges[:-count]) <= set(context.ranges), "the lemma has further conditions"
    )
    domains = [values_of_quantity(context.network, quantity, given) for quantity in quantities]
    require([members for _, members in ranges] == [d.members for d in domains], "values are missed")
    fresh = {name for name, _ in ranges if context.is_fresh(name, before)}
    require(len(fresh) == count, "a name is in use")
    at = [call("eq", q, Name(name)) for q, (name, _) in zip(quantities, ranges, strict=True)]
    inner = context.within(function.ranges)
    if rule.kernel is None:
        require(is_probability(function.goal, at, [given]), "the lemma is of something else")
    else:
        require(parts(given) == parts(both(rule.data, rule.context)), "a condition is lost")
        factors = operands(function.goal, "mul")
        is_joint = is_probability(function.goal, [*at, rule.data], [rule.context])
        is_bayes = len(factors) == 2 and is_probability(factors[1], at, [rule.context])
        require(
            is_joint or (is_bayes and is_probability(factors[0], [rule.data], [*at, rule.context])),
            "not Bayes",
        )
    if head(after) == "table":
        require(rule.kernel is None, "a table is not normalised")
        keys = list(product(*(domain.outcomes or () for domain in domains)))
        require(len(after.children) == len(keys) > 0, "rows are missing")
        for key, row in zip(keys, after.children, strict=True):
            label, cell = row.children
            shown = label.children if count > 1 else (label,)
            require(len(shown) == count, "rows are missing")
            pairs = zip(map(constant, shown), key, strict=True)
            require(all(same_value(a, b, context.assumed) for a, b in pairs), "rows are missing")
            mass = inner.network.numbers(function.value, dict(zip(dict(ranges), key, strict=True)))
            require(
                same_value(mass, context.network.numbers(cell), context.assumed), "a cell is wrong"
            )
    elif laws.is_named(after):
        require(count == 1 and not domains[0].is_mixed, "a family has one variable")
        _check_family(rule, ranges[0][0], of_set(ranges[0][1]).span, after, context)
    else:
        require(rule.kernel is None and inner.same(function.value, after), "not the density")


def check_named(rule: Named, before: Term, after: Term, context: Context) -> None:
    goal, law = rule.function.goal, rule.function.value
    require(head(goal) == "Dist" and laws.is_named(law), "no family is named")
    ((quantity,), given), (value,) = (
        (goal.children[0].children, goal.children[1]),
        values_of(before.children[0]).values(),
    )
    require(is_probability(before, [call("eq", quantity, value)], [given]), "another distribution")
    require(set(rule.function.ranges) <= set(context.ranges), "the lemma has further conditions")
    require(context.same(laws.mass(law, (), [value], laws.contains), after), "not its density")


def _check_family(
    rule: Recognise, name: str, span: Span | None, law: Term, context: Context
) -> None:
    network, x = context.within(rule.function.ranges).network, sympy.Symbol(name)
    require(span is not None and name not in law.names, "the parameters depend on the variable")
    assert span is not None
    for event, *_ in laws.requirements(law, ()):
        truth = network.written.expression(event)
        whole = {
            f: f.args[0] for f in truth.atoms(sympy.floor) if context.assumed.is_integer(f.args[0])
        }
        require(equal(put(truth, whole), S.One, context.assumed), "a parameter is out of range")
    own = constant(laws.support(law)).span
    require(own.is_integer == span.is_integer, "a mass is taken for a density")
    here = context.assumed.within(
        x, replace(own, open_low=not own.is_integer, open_high=not own.is_integer)
    )
    everywhere = context.assumed.within(x, Span(is_integer=own.is_integer))
    found = isolated(
        network.written.expression(rule.function.value) * span.contains(x), x, everywhere
    )
    density = network.written.expression(laws.mass(law, (), [Name(name)], lambda *_: call("true")))
    kernel = (
        found if rule.kernel is None else network.written.expression(rule.kernel) * span.contains(x)
    )
    outside = cases((found + kernel) * (1 - own.contains(x)), everywhere)
    require(
        all(c.is_zero or is_null(c.guards, x, c.assumed) for c in outside),
        "support",
    )
    if rule.kernel is None:
        require(equal(found, density, here), "the density is not that family's")
        return
    for multiple in (found / kernel, density / kernel):
        for case in cases(multiple, here):
            is_constant = not separated(factorise(case.value, case.assumed), x)[1].powers
            has_step = any(may_change_sign(g, x, own, context.assumed) for g, _ in case.guards)
            require(is_constant and not has_step, "not proportional")


def may_change_sign(subject: Expr, x: Expr, support: Span, assumed: Assumptions) -> bool:
    """Whether the subject may change its sign as x goes through the support."""
    if x not in symbols_in(subject):
        return False
    if (line := linear(subject, x)) is None or not assumed.nonzero(line[0]):
        return True
    inside = replace(support, open_low=not support.is_integer, open_high=not support.is_integer)
    return not equal(inside.contains(-line[1] / line[0]), S.Zero, assumed)
