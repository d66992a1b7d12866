"""Outlines for many draws: like items, a random number of items, and chains of symbolic length."""

from __future__ import annotations

from math import floor

import sympy

from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.families import FAMILIES
from symbayes.kernel.model import laws
from symbayes.kernel.model.chains import COUNTING, STEPS, transitions
from symbayes.kernel.model.folding import constant, folded, is_constant
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.plates import (
    Plate,
    peeled,
    plate,
    random_totals,
    stated,
    statistics,
    up_to,
)
from symbayes.kernel.rules.repetition import Induction, Peel, Repeated, Truncate
from symbayes.kernel.terms import (
    ZERO,
    Name,
    Over,
    Term,
    Var,
    both,
    call,
    conjuncts,
    head,
    num,
    prob,
    replace,
    substitute,
)
from symbayes.printing.text import text
from symbayes.solvers.elimination.matrix_powers import matrix_power
from symbayes.solvers.forms.tidy import tidy
from symbayes.tactics.factorisation import Values, plates
from symbayes.tactics.tactic import Chain

MOST_PEELED = 3
MOST_ITEMS = 200  # a random number of items is written out up to this many


def repeated(chain: Chain, fixed: Values) -> Lemma | None:
    """The law of one statistic, where the context fixes all that its items share."""
    network, (event, context) = chain.network, chain.term.children
    event = network.terms.unfold(event)
    statistic, value = stated(event) or (None, event)
    if not isinstance(statistic, Over) or len(conjuncts(network.terms.ground(context))) != len(
        fixed
    ):
        return None
    groups = plates(network, event, fixed)
    if not groups or not set(groups[0].shared) <= set(fixed):
        return None
    if not network.has_member(groups[0].domain.members, value):
        return None
    if not groups[0].has_law_at(value, network):
        return None
    if not network.assumed.nonnegative(network.written.expression(groups[0].size)):
        raise Unsupported(f"the range of {text(statistic)} may run backwards", "Narrow its ends.")
    return chain.add(Repeated(), _law(groups[0], value, context, fixed)).finish()


def _law(group: Plate, value: Term, context: Term, fixed: Values) -> Term:
    statistic, n = group.statistic, group.size
    if statistic.op == "all":
        every = Over("prod", statistic.ranges, prob(statistic.body, context))
        return FAMILIES["Bernoulli"].density(value, every)
    if group.totals:
        return folded(group.mass_of_total(value), dict(fixed))
    i, extent = statistic.ranges[0]
    item = substitute(statistic.body, {i: extent.children[0]})
    if group.values:
        pairs = (
            call("pair", x, prob(call("eq", item, x), context)) for x in map(as_term, group.values)
        )
        return call("convolution", value, n, call("table", *pairs))
    if statistic.op == "sum":
        return FAMILIES["Binomial"].density(value, n, prob(item, context))
    weak, strict, same = (
        prob(call(relation, item, value), context)
        for relation in (("le", "lt", "eq") if statistic.op == "max" else ("ge", "gt", "eq"))
    )
    return n * weak ** (n - 1) * same if group.domain.is_continuous else weak**n - strict**n


def random_size(network: Network, term: Term) -> Var | None:
    """The variable that says how many items some statistic of the term has."""
    ends = (s.ranges[0][1].children[-1] for s in statistics(network.terms.unfold(term)))
    return next((end for end in ends if isinstance(end, Var)), None)


def truncate(chain: Chain, fixed: Values) -> None:
    """Where the number of items is fixed or bounded, write the statistics for so many."""
    network = chain.network
    while (size := random_size(network, call("list", *chain.term.children))) is not None:
        first, given = map(network.terms.unfold, chain.term.children)
        last = fixed.get(size)
        if last is None and any(random_totals(network, side) for side in (first, given)):
            return  # a density is found for each number of items in turn
        bound: tuple[Term, ...] = ()
        if last is None and (values := network.domain(size).values) and max(values) <= MOST_ITEMS:
            last = as_term(max(values))
        if last is None:
            last = _implied_bound(network, given if head(chain.term) == "E" else first, size)
            bound = (call("le", size, last or ZERO),)
        if last is None:
            return
        first, given = (up_to(side, size, last, is_exact=size in fixed) for side in (first, given))
        sides = (
            (first, both(given, *bound))
            if head(chain.term) == "E"
            else (both(first, *bound), given)
        )
        chain.add(Truncate(size, last), call(head(chain.term), *sides))


def peel(chain: Chain) -> None:
    """Set apart the end items of a statistic that the question also names by themselves."""
    network = chain.network
    for _ in range(MOST_PEELED):
        event, given = network.terms.unfold(chain.term.children[0]), chain.term.children[1]
        if not (totals := statistics(event)):
            return
        named = network.terms.ground(
            both(replace(event, dict.fromkeys(totals, Name("#"))), given)
        ).variables
        ends = (
            (total, is_first)
            for total in totals
            if total.op in ("sum", "all") and (group := plate(network, total, {})) is not None
            for is_first, end in zip((True, False), total.ranges[0][1].children, strict=True)
            if any(
                v.name in group.private and v.index == (network.terms.index(constant(end)),)
                for v in named
            )
            and network.is_certain(call("le", *total.ranges[0][1].children))
        )
        if (found := next(ends, None)) is None:
            return
        apart = replace(event, {found[0]: peeled(found[0], is_first=found[1])})
        chain.add(Peel(*found), prob(apart, given))


def _implied_bound(network: Network, event: Term, size: Var) -> Term | None:
    """A total of items that are each at least something positive limits their number."""
    for part in conjuncts(event):
        total, most = part.children if head(part) in ("eq", "le", "lt") else (part, part)
        if isinstance(total, Over) and total.op == "sum" and is_constant(most):
            i, extent = total.ranges[0]
            inner = network.within([(i, call("range", extent.children[0], call("inf")))])
            values = inner.values([call("set", inner.terms.ground(total.body))])
            least = values.span.low if values.span else sympy.S(0)
            if extent.children[1] == size and least.is_Rational and least > 0:
                last = floor(constant.expression(most) / least) + constant(extent.children[0]) - 1
                return num(max(last, 0)) if last <= MOST_ITEMS else None
    return None


def induction(chain: Chain) -> Lemma | None:
    """From the start of a chain to an item a symbolic number of steps on."""
    network, (event, given) = chain.network, chain.goal.children
    (target, value), known = stated(event) or (None, event), network.assignments(given)
    node = (
        network.node(target)
        if isinstance(target, Var) and network.terms.ground(target) == target
        else None
    )
    if node is None or node.step is None or known[1] or set(known[0]) != set(node.parents):
        return None
    assert isinstance(target, Var)
    states, matrix = transitions(network, node, known[0])
    start = node.parents[0]
    assumed = network.assumed.within(sympy.Symbol(STEPS), COUNTING)
    power = matrix_power(matrix, sympy.Symbol(STEPS), assumed)
    rows = tuple(tuple(tidy(entry, assumed, network.style) for entry in row) for row in power)
    steps = {STEPS: target.index[-1] - start.index[-1]}
    keys = list(map(as_term, states))
    after = laws.select(
        known[0][start],
        [
            (
                u,
                laws.select(
                    value, [(v, substitute(p, steps)) for v, p in zip(keys, row, strict=True)]
                ),
            )
            for u, row in zip(keys, rows, strict=True)
        ],
    )
    return chain.add(Induction(rows), after).tidied()
