"""Rules for many draws: independent items, and a random number of items."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Rule
from symbayes.kernel.errors import reject, require
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.families import FAMILIES
from symbayes.kernel.model.folding import constant, folded, is_constant
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.plates import (
    Plate,
    independent_items,
    random_totals,
)
from symbayes.kernel.spelling import is_spelt_as, parts, plain, values_of
from symbayes.kernel.terms import (
    INF,
    ONE,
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


def plate_given(network: Network, statistic: Term, given: Mapping[Term, Term]) -> Plate:
    """The items are independent given these values: the step's condition is the witness."""
    items = independent_items(network, statistic, given)
    require(set(items.shared) <= set(given), "what the items share is not given")
    upstream = network.ancestors(v for v in given if isinstance(v, Var))
    require(all(v.name not in items.private for v in upstream), "a condition is about the items")
    return items


@dataclass(frozen=True)
class Repeated(Rule):
    """Of n independent items, all hold with the product of their probabilities. If they are alike,
    a count is Binomial, a total is a convolution or has its family's law, and the largest is at
    most x with probability P(item <= x)^n.
    """

    def check(self, before: Term, after: Term, context: Context) -> None:
        network = context.network
        asked = values_of(network.terms.unfold(before.children[0])) if before.head == "P" else {}
        require(len(asked) == 1, "it is not the probability of one statistic's value")
        ((statistic, value),), given = asked.items(), before.children[1]
        fixed = values_of(network.terms.ground(given))
        items = plate_given(network, statistic, fixed)
        is_reached = context.is_member(value, items.domain.members)
        require(is_reached, "the statistic cannot take that value")
        is_observed = (items.statistic.op, plain(value)) == ("all", 1)
        require(is_observed or not items.has_density, "densities are counted as events")
        size = network.written.expression(items.size)
        require(context.assumed.nonnegative(size), "the number of items may be negative")
        require(items.has_law_at(value, network), "the total of no items is taken for a density")
        law = law_of_statistic(items, value, given, fixed)
        require(is_spelt_as(after, law), "that is not the law of the statistic")


def law_of_statistic(items: Plate, value: Term, given: Term, fixed: Mapping[Term, Term]) -> Term:
    """P(statistic = value | given), in the probabilities of one item."""
    statistic, n = items.statistic, items.size
    if statistic.op == "all":
        every = Over("prod", statistic.ranges, prob(statistic.body, given))
        return FAMILIES["Bernoulli"].density(value, every)
    if items.totals:
        return folded(items.mass_of_total(value), dict(fixed))
    item = substitute(statistic.body, {statistic.ranges[0][0]: items.extent.children[0]})
    if items.values:
        each = map(as_term, items.values)
        pairs = (call("pair", x, prob(call("eq", item, x), given)) for x in each)
        return call("convolution", value, n, call("table", *pairs))
    if statistic.op == "sum":
        return FAMILIES["Binomial"].density(value, n, prob(item, given))
    relations = ("le", "lt", "eq") if statistic.op == "max" else ("ge", "gt", "eq")
    weak, strict, same = (prob(call(relation, item, value), given) for relation in relations)
    return n * weak ** (n - 1) * same if items.domain.is_continuous else weak**n - strict**n


@dataclass(frozen=True)
class Truncate(Rule):
    """If the random number of items, `size`, is `last` or at most that, so many items will do.

    The bound may follow from a total: five items that are each at least 1 cannot add up to 4.
    """

    size: Term
    last: Term

    def check(self, before: Term, after: Term, context: Context) -> None:
        network, size, last = context.network, self.size, self.last
        if before.head not in ("P", "E") or not isinstance(size, Var):
            reject("it is not a probability or a mean with a random number of items")
        sides = [network.terms.unfold(side) for side in before.children]
        is_exact = (size, plain(last)) in parts(sides[1])
        has_density = any(random_totals(network, side) for side in sides)
        require(is_exact or not has_density, "densities of different numbers of items are merged")
        wanted = [up_to(side, size, last, is_exact=is_exact) for side in sides]
        values = network.domain(size).values
        if not is_exact and not (values and is_constant(last) and max(values) <= constant(last)):
            k = int(before.head == "E")  # the side that is known to hold
            is_bounded = any(_bounds(network, part, size, last) for part in conjuncts(sides[k]))
            require(is_bounded, "there may be more items than that")
            wanted[k] = both(wanted[k], call("le", size, last))
        is_right = is_spelt_as(after, call(before.head, *wanted))
        require(is_right, "the statistics are not those of so many items")


def _bounds(network: Network, event: Term, size: Var, last: Term) -> bool:
    """Whether one item more than `last` would already make a total too large."""
    if event.head not in ("eq", "le", "lt") or not isinstance(total := event.children[0], Over):
        return False
    i, extent = total.ranges[0]
    if total.op != "sum" or extent.children[1:] != (size,) or event.children[1].variables:
        return False
    inner = network.within([(i, call("range", extent.children[0], INF))])
    span = inner.values([call("set", inner.terms.ground(total.body))]).span
    count, most = map(inner.written.expression, (last - extent.children[0] + 2, event.children[1]))
    return span is not None and all(
        map(inner.assumed.positive, (span.low, count * span.low - most))
    )


@dataclass(frozen=True)
class Peel(Rule):
    """A total or a conjunction of one item or more is its first or last item, and the rest."""

    statistic: Term
    is_first: bool

    def check(self, before: Term, after: Term, context: Context) -> None:
        match total := self.statistic:
            case Over("sum" | "all", ((_, extent),)) if (
                extent.head == "range" and before.head == "P"
            ):
                event, given = before.children
            case _:
                reject("no item can be set apart from that")
        require(context.network.is_certain(call("le", *extent.children)), "there may be no items")
        apart = {self.statistic: peeled(total, is_first=self.is_first)}
        wanted = prob(replace(context.network.terms.unfold(event), apart), given)
        require(is_spelt_as(after, wanted), "that is not the event with one item set apart")


def up_to(term: Term, size: Var, last: Term, *, is_exact: bool) -> Term:
    """Statistics of a random number of items, written for `last` items: exactly, or at most."""
    if not term.variables:
        return term
    if not isinstance(term, Over) or term.ranges[0][1].children[1:] != (size,):
        return term.map(lambda child: up_to(child, size, last, is_exact=is_exact))
    (i, extent), body = term.ranges[0], term.body
    first = substitute(body, {i: extent.children[0]})
    if term.op in ("max", "min") and is_constant(gap := last - extent.children[0]):
        if constant(gap) < 0:  # no items: the question has been shown not to depend on this case
            return first
    idle = {"sum": ZERO, "prod": ONE, "all": call("true")}.get(term.op, first)
    body = body if is_exact else call("if", call("le", Name(i), size), body, idle)
    return Over(term.op, ((i, call("range", extent.children[0], last)), *term.ranges[1:]), body)


def peeled(statistic: Over, *, is_first: bool) -> Term:
    """A total or a conjunction, as one end item and the others."""
    (i, extent), (low, high) = statistic.ranges[0], statistic.ranges[0][1].children
    item = substitute(statistic.body, {i: low if is_first else high})
    others = Over(
        statistic.op,
        ((i, call(head(extent), *((low + 1, high) if is_first else (low, high - 1)))),),
        statistic.body,
    )
    return call("add" if statistic.op == "sum" else "and", item, others)
