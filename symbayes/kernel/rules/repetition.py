"""Rules for many draws: like items, a random number of items, and chains of symbolic length."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import sympy

from symbayes.kernel.algebra.cases import equal
from symbayes.kernel.algebra.products import factorise
from symbayes.kernel.algebra.values import order, put
from symbayes.kernel.context import Context, parts, plain, same_value, values_of
from symbayes.kernel.derivation import Provisos, Rule
from symbayes.kernel.errors import require
from symbayes.kernel.evaluation.arithmetic import as_term, assignments
from symbayes.kernel.families import FAMILIES
from symbayes.kernel.functions import symbols_in
from symbayes.kernel.model.chains import COUNTING, STEPS, transitions
from symbayes.kernel.model.folding import constant, folded, is_constant
from symbayes.kernel.model.plates import peeled, plate, random_totals, up_to
from symbayes.kernel.model.totals import moments, quadratic
from symbayes.kernel.terms import (
    INF,
    ZERO,
    Name,
    Over,
    Term,
    Var,
    both,
    call,
    conjuncts,
    head,
    prob,
    replace,
    substitute,
)
from symbayes.solvers.forms.writer import Writer


@dataclass(frozen=True)
class Moments(Rule):
    """The mean of a quadratic in a total of independent items, whose variances add."""

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_moments(before, after, context)


@dataclass(frozen=True)
class Repeated(Rule):
    """The law of a statistic of independent items, from the law of one item."""

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_repeated(before, after, context)


@dataclass(frozen=True)
class Truncate(Rule):
    """The random number of items, `size`, is known to be `last` or to be at most that."""

    size: Term
    last: Term

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_truncate(self, before, after, context)


@dataclass(frozen=True)
class Peel(Rule):
    """The first or the last item of a statistic, set apart from the rest."""

    statistic: Term
    is_first: bool

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_peel(self, before, after, context)


@dataclass(frozen=True)
class Induction(Rule):
    """`power` is a chain's table for n steps: it is right for one, and carries over to n + 1."""

    power: tuple[tuple[Term, ...], ...]

    def check(self, before: Term, after: Term, context: Context) -> Provisos:
        return check_induction(self, before, after, context)


def check_repeated(before: Term, after: Term, context: Context) -> None:
    require(head(before) == "P", "not a probability")
    event, given = before.children
    network, asked, fixed = (
        context.network,
        values_of(context.network.terms.unfold(event)),
        values_of(context.network.terms.ground(given)),
    )
    require(len(asked) == 1, "not one statistic")
    ((statistic, value),) = asked.items()
    found = plate(network, statistic, fixed)
    require(found is not None and set(found.shared) <= set(fixed), "the items are not independent")
    assert found is not None
    upstream = network.ancestors(v for v in fixed if isinstance(v, Var))
    require(all(v.name not in found.private for v in upstream), "a condition is about the items")
    require(context.is_member(value, found.domain.members), "the statistic cannot take that value")
    op, n, body = found.statistic.op, found.size, found.statistic.body
    require((op, plain(value)) == ("all", 1) or not found.has_density, "a density is counted")
    require(context.assumed.nonnegative(network.written.expression(n)), "there may be no items")
    i, extent = found.statistic.ranges[0]
    item = substitute(body, {i: extent.children[0]})

    def chance(relation: str) -> Term:
        return prob(call(relation, item, value), given)

    if op == "all":
        mass = FAMILIES["Bernoulli"].density(
            value, Over("prod", found.statistic.ranges, prob(body, given))
        )
    elif found.totals:
        require(found.has_law_at(value, network), "a point mass is taken for a density")
        mass = folded(found.mass_of_total(value), dict(fixed))
    elif found.values:
        each = [call("eq", item, as_term(x)) for x in found.values]
        mass = call(
            "convolution",
            value,
            n,
            call("table", *(call("pair", e.args[1], prob(e, given)) for e in each)),
        )
    elif op == "sum":
        mass = FAMILIES["Binomial"].density(value, n, prob(item, given))
    elif found.domain.is_continuous:
        mass = n * chance("le" if op == "max" else "ge") ** (n - 1) * chance("eq")
    else:
        mass = (
            chance("le" if op == "max" else "ge") ** n - chance("lt" if op == "max" else "gt") ** n
        )
    require(after == mass, "that is not the law of the statistic")


def check_moments(before: Term, after: Term, context: Context) -> None:
    require(head(before) == "E", "not a mean")
    found = quadratic(context.network, *before.children)
    require(found is not None and not found.unknown, "the items are not independent")
    assert found is not None
    names = Name("#mean"), Name("#variance")
    claimed = replace(
        after, dict(zip(moments(found.total, before.children[1]), names, strict=True))
    )
    require(not claimed.variables, "those are not the moments of the total")
    mean, variance = (sympy.Symbol(name.name) for name in names)
    powers = zip(found.factors, (1, mean, variance + mean**2), strict=False)
    wanted = sympy.Add(*(factor * power for factor, power in powers))
    is_right = equal(context.network.written.expression(claimed), wanted, context.assumed)
    require(is_right, "that is another quantity")


def check_truncate(rule: Truncate, before: Term, after: Term, context: Context) -> None:
    network, size, last = context.network, rule.size, rule.last
    require(head(before) == head(after) and head(before) in ("P", "E"), "not the same question")
    assert isinstance(size, Var)
    first, given = map(network.terms.unfold, before.children)
    is_exact = (size, plain(last)) in parts(given)
    has_density = any(random_totals(network, side) for side in (first, given))
    require(is_exact or not has_density, "a density is taken for a mass")
    sides = [up_to(side, size, last, is_exact=is_exact) for side in (first, given)]
    values = network.domain(size).values
    if not is_exact and not (values and is_constant(last) and max(values) <= constant(last)):
        position = int(head(before) == "E")
        event = (first, given)[position]
        require(any(_limits(context, part, size, last) for part in conjuncts(event)), "no bound")
        sides[position] = both(sides[position], call("le", size, last))
    require(list(after.children) == sides, "the statistics are not those of so many items")


def check_peel(rule: Peel, before: Term, after: Term, context: Context) -> None:
    total = rule.statistic
    require(
        head(before) == "P" and isinstance(total, Over) and total.op in ("sum", "all"), "no total"
    )
    assert isinstance(total, Over)
    extent, (event, given) = total.ranges[0][1], before.children
    require(head(extent) == "range" and len(total.ranges) == 1, "its items are not in a row")
    require(context.network.is_certain(call("le", *extent.children)), "there may be no items")
    apart = replace(
        context.network.terms.unfold(event), {total: peeled(total, is_first=rule.is_first)}
    )
    require(after == prob(apart, given), "that is another event")


def _limits(context: Context, event: Term, size: Var, last: Term) -> bool:
    """Whether one item more than `last` would already make a total too large."""
    if head(event) not in ("eq", "le", "lt") or not isinstance(total := event.children[0], Over):
        return False
    i, extent = total.ranges[0]
    if total.op != "sum" or extent.children[1:] != (size,) or event.children[1].variables:
        return False
    inner = context.network.within([(i, call("range", extent.children[0], INF))])
    span = inner.values([call("set", inner.terms.ground(total.body))]).span
    count, most = map(inner.written.expression, (last - extent.children[0] + 2, event.children[1]))
    return (
        span is not None
        and inner.assumed.positive(span.low)
        and inner.assumed.positive(count * span.low - most)
    )


def check_induction(rule: Induction, before: Term, after: Term, context: Context) -> list[Term]:
    """Gives the conditions under which the table divides by nothing that is zero."""
    require(head(before) == "P", "not a probability")
    network, (asked, known) = context.network, map(values_of, before.children)
    ((target, value),) = asked.items()
    assert isinstance(target, Var)
    node = network.node(target)
    require(node.step is not None and set(known) == set(node.parents), "not the ends of a chain")
    states, matrix = transitions(network, node, known)
    n, size = sympy.Symbol(STEPS), len(states)
    assumed = context.assumed.within(n, COUNTING)
    power = [[network.written.expression(entry) for entry in row] for row in rule.power]
    require([len(row) for row in power] == [size] * size, "the table has the wrong size")
    for u, v in product(range(size), repeat=2):
        onward = sympy.Add(*(power[u][w] * matrix[w][v] for w in range(size)))
        require(
            equal(put(power[u][v], {n: sympy.S.One}), matrix[u][v], assumed), "the first step fails"
        )
        require(equal(put(power[u][v], {n: n + 1}), onward, assumed), "the inductive step fails")
    start = node.parents[0]
    steps = {n: network.written.expression(target.index[-1] - start.index[-1])}
    for names in assignments(context.listed(before)):
        ends = [constant(end, names) for end in (known[start], value)]
        require(
            ends[0] in states and all(isinstance(end, int | str) or end in states for end in ends),
            "no state",
        )
        u = states.index(ends[0])
        wanted = put(power[u][states.index(ends[1])], steps) if ends[1] in states else 0
        require(same_value(wanted, network.written(after, names), context.assumed), "wrong entry")
    powers = (p for row in power for entry in row for p in entry.atoms(sympy.Pow))
    divisors = {b for p in powers if p.exp.is_negative for b in factorise(p.base, assumed).powers}
    write, symbols = Writer(assumed, network.style), set(map(sympy.Symbol, network.symbols))
    doubtful = (b for b in divisors if symbols_in(b) <= symbols and not assumed.nonzero(b))
    return [call("ne", write(base), ZERO) for base in sorted(doubtful, key=order)]
