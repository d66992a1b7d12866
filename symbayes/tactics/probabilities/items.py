"""Rewording a statistic: for a bounded number of items, or with one item set apart."""

from __future__ import annotations

from math import floor

import sympy

from symbayes.kernel.derivation import Lemma
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.evaluation.quoting import quote
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.model.plates import plate, random_totals, statistics, typical
from symbayes.kernel.rules.repetition import Peel, Truncate, peeled, up_to
from symbayes.kernel.terms import (
    TRUE,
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
)
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.tactics import costs
from symbayes.tactics.tactic import Chain, tactic

MOST_PEELED = 3  # each is one more variable to sum over
MOST_ITEMS = 200  # a random number of items is written out up to this many


def random_size(network: CompiledModel, term: Term) -> Var | None:
    """The variable that says how many items some statistic of the term has."""
    ends = (s.ranges[0][1].children[-1] for s in statistics(network.terms.unfold(term)))
    return next((end for end in ends if isinstance(end, Var)), None)


@tactic("bounded count", ["P", "E"], costs.REWRITING)
def truncate(chain: Chain) -> Lemma | None:
    """Where the number of items is fixed or bounded, write the statistics for so many."""
    network, is_mean = chain.network, head(chain.term) == "E"
    size = random_size(network, call("list", *chain.term.children))
    if size is None or (not is_mean and chain.conditions.data != TRUE):
        return None
    first, given = unfolded = list(map(network.terms.unfold, chain.term.children))
    fixed, bound = network.assignments(chain.term.children[1])[0].get(size), TRUE
    if (last := fixed) is None:
        if random_totals(network, first) or random_totals(network, given):
            return None  # a density is found for each number of items in turn
        if (values := network.domain(size).values) and max(values) <= MOST_ITEMS:
            last = as_term(max(values))
        elif (last := _implied_bound(network, given if is_mean else first, size)) is not None:
            bound = call("le", size, last)
        else:
            return None
    first, given = (up_to(side, size, last, is_exact=fixed is not None) for side in unfolded)
    if [first, given] == unfolded:
        return None
    sides = (first, both(given, bound)) if is_mean else (both(first, bound), given)
    return chain.add(Truncate(size, last), call(head(chain.term), *sides)).proceed()


def _implied_bound(network: CompiledModel, event: Term, size: Var) -> Term | None:
    """A total of items that are each at least something positive limits their number."""
    for part in conjuncts(event):
        total, most = part.children if head(part) in ("eq", "le", "lt") else (part, part)
        if isinstance(total, Over) and total.op == "sum" and is_constant(most):
            (inner, item), extent = typical(network, total), total.ranges[0][1]
            values, is_row = inner.values([call("set", item)]), head(extent) == "range"
            least = values.span.low if values.span else sympy.S(0)
            if is_row and extent.children[1] == size and least.is_Rational and least > 0:
                last = floor(constant.expression(most) / least) + constant(extent.children[0]) - 1
                return num(max(last, 0)) if last <= MOST_ITEMS else None
    return None


@tactic("one item apart", ["P"], costs.REWRITING)
def peel(chain: Chain) -> Lemma | None:
    """Set apart an end item of a statistic, if the question also names it by itself."""
    network, given = chain.network, chain.term.children[1]
    totals = statistics(event := network.terms.unfold(chain.term.children[0]))
    count = sum(isinstance(step.rule, Peel) for step in chain.steps)
    if not totals or count >= MOST_PEELED or chain.conditions.data != TRUE:
        return None
    rest = both(replace(event, dict.fromkeys(totals, Name("#"))), given)
    named = network.terms.ground(rest).variables
    for total in totals:
        if total.op not in ("sum", "all") or (group := plate(network, total, {})) is None:
            continue
        ends = total.ranges[0][1].children
        indices = [v.index for v in named if v.name in group.private]
        for is_first, end in zip((True, False), ends, strict=True):
            is_named = indices and (quote(constant(end)),) in indices
            if is_named and network.is_certain(call("le", *ends)):
                apart = replace(event, {total: peeled(total, is_first=is_first)})
                return chain.add(Peel(total, is_first), prob(apart, given)).proceed()
    return None
