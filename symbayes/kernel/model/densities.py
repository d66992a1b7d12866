"""The weight that an event puts on values: an indicator, or a density if it is observed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import sympy

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import Case, cases
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import is_infinite, linear
from symbayes.kernel.evaluation.arithmetic import assignments, lift
from symbayes.kernel.functions import Expr, Inert, symbols_in
from symbayes.kernel.model import laws
from symbayes.kernel.model.conditionals import WIDTH
from symbayes.kernel.model.domains import Domain, knowing, valued
from symbayes.kernel.model.folding import constant, folded
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.nodes import as_assignment
from symbayes.kernel.operators.numeric import NUMERIC, function_of
from symbayes.kernel.terms import (
    EVENTS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Over,
    Term,
    Var,
    as_integer,
    call,
    conjuncts,
    head,
    walk,
)

_STEPPED = ("select", "index", *(name for name, record in NUMERIC.items() if record.is_step))
_BOUNDED = ("sqrt", "binomial", "BetaRegularized", "GammaRegularized")  # at the edge of the domain
_KINKED = ("if", "abs", "min", "max", *_STEPPED, *EVENTS)


def is_observation(network: Network, event: Term) -> bool:
    """Whether a ground event is an equality on a continuous quantity, so that it has a density."""
    if head(event) != "eq" or event.has(Over):
        return False
    return any(network.domain(v).is_continuous for v in _numerically_used(event.children))


def _numerically_used(terms: Sequence[Term]) -> list[Var]:
    """The variables whose values reach the result, rather than only choosing between cases."""
    found = []
    for term in terms:
        if isinstance(term, Var):
            found.append(term)
        elif head(term) not in (*EVENTS, "floor", "ceil"):
            found += _numerically_used(term.children[1:] if head(term) == "if" else term.children)
    return found


def may_have_mass(network: Network, event: Term) -> bool:
    """Whether an observed value may also be a point mass, so that its WIDTH has to be kept."""
    domains = {name_of(v): network.domain(v) for v in event.variables}
    if any(domain.is_mixed for domain in domains.values()):
        return True
    difference = event.children[0] - event.children[1]
    if all(domain.is_continuous for domain in domains.values()):
        return difference.has(*_KINKED) and _may_be_flat(network, difference, domains)
    if _kinks(difference):
        return True
    value = constant.expression(valued(difference))
    lines = (linear(value, sympy.Symbol(name)) for name, d in domains.items() if d.is_continuous)
    return not any(line and line[0].is_Rational and line[0] != 0 for line in lines)


def _kinks(term: Term) -> list[Term]:
    return [part for part in walk(term) if part.head in _KINKED and part.variables]


def _may_be_flat(network: Network, term: Term, domains: Mapping[str, Domain]) -> bool:
    """Whether a function of continuous variables may be constant on some region."""
    if (kinks := _kinks(term)) and term.has(*_STEPPED):
        return True
    value, real = constant.expression(valued(term)), [*map(sympy.Symbol, domains)]
    uses = [part for part in sympy.preorder_traversal(value) if part in real]
    if all(map(_is_fold, kinks)) and len(uses) == len(set(uses)) == len(real):
        return False  # no variable can cancel, so the many cases need not be gone through
    assumed = _in_regions(network, term.variables, knowing(network.assumed, domains))
    return any(_is_flat(case, real, assumed) for case in cases(Inert(value), assumed))


def _is_fold(kink: Term) -> bool:
    """Whether it chooses among sides that all vary, as max(x, y) does and max(x, 0) does not."""
    sides = laws.entries(kink.children[0]) if len(kink.children) == 1 else kink.children
    return kink.head in ("abs", "min", "max") and all(side.variables for side in sides)


def _is_flat(case: Case, variables: Sequence[Expr], assumed: Assumptions) -> bool:
    """Whether the variables cancel, as in min(x, y) - y where y < x, on more than a boundary."""
    if not symbols_in(simplify(case.value.args[0], case.assumed)).isdisjoint(variables):
        return False
    for base, signs in case.guards:
        lines = (linear(base, x) for x in variables)
        if any(line and case.assumed.nonzero(line[0]) for line in lines):
            signs -= {0}  # a hyperplane has no volume
        assumed = assumed.given(base, signs)
    return all(signs and assumed.bounds(base).signs() for base, signs in assumed.constraints)


def _in_regions(network: Network, variables: Sequence[Var], assumed: Assumptions) -> Assumptions:
    """The assumptions, with each jointly drawn variable inside its region."""
    drawn = (network.node(v) for v in variables if not v.names and network.is_drawn(v))
    for node in dict.fromkeys(drawn):
        law = node.cases[0].law
        if len(node.cases) == 1 and head(law) == "Proportional" and head(law.children[1]) in EVENTS:
            assumed = assumed.assuming(constant.expression(valued(law.children[1])))
    return assumed


def weight(network: Network, event: Term, values: Mapping[Term, Term]) -> list[Term]:
    """The factors by which an event weighs the values of its variables."""
    factors: list[Term] = []
    known = dict(values)
    for part in conjuncts(event):
        pair = as_assignment(part)
        is_trivial = head(part) == "eq" and part.children[0] == part.children[1]
        if is_trivial or (pair is not None and known.get(pair[0]) == pair[1]):
            continue
        if is_observation(network, part):
            width = WIDTH if may_have_mass(network, part) else ONE
            left, right = (folded(side, known) for side in part.children)
            factors.append(call("observed", left - right, width))
            continue
        test = folded(part, known)
        if test not in (TRUE, ONE):
            test = test if head(test) in EVENTS else call("holds", test)
            factors.append(ZERO if test == FALSE else test)
    return factors


def is_tame(network: Network, quantity: Term) -> bool:
    """Whether a quantity is bounded or has one sign, so that its sums may be done in any order."""
    domains = {name_of(v): network.domain(v) for v in quantity.variables}
    finite = {name: d.values for name, d in domains.items() if d.values is not None}
    if len(finite) == len(domains):
        return True
    assumed = knowing(network.assumed, domains)
    labelled = {name: values for name, values in finite.items() if domains[name].span is None}
    sizes = [lift(constant(valued(quantity), known)) for known in assignments(labelled)]
    if all(map(assumed.nonnegative, sizes)) or all(assumed.nonnegative(-size) for size in sizes):
        return True
    ends = (end for d in domains.values() if d.span for end in (d.span.low, d.span.high))
    return not any(map(is_infinite, ends)) and not any(map(_may_have_pole, walk(quantity)))


def _may_have_pole(part: Term) -> bool:
    if head(part) == "div":
        return bool(part.children[1].variables)
    if head(part) == "pow":
        return bool(part.variables) and (as_integer(part.children[1]) or -1) < 0
    return bool((record := function_of(part)) and record.domain and record.name not in _BOUNDED)
