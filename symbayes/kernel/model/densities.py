"""The weight that an event puts on values: an indicator, or a density if it is observed."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

import sympy

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import cases
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import is_infinite, linear
from symbayes.kernel.evaluation.arithmetic import assignments, lift
from symbayes.kernel.functions import Expr, Inert, symbols_in
from symbayes.kernel.model import laws
from symbayes.kernel.model.conditionals import WIDTH as WIDTH  # moved
from symbayes.kernel.model.domains import knowing, valued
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
    difference = valued(event.children[0] - event.children[1])
    kinks = [t for t in walk(difference) if head(t) in _KINKED and not t.names.isdisjoint(domains)]
    if not all(domain.is_continuous for domain in domains.values()):
        symbols = [sympy.Symbol(name) for name, domain in domains.items() if domain.is_continuous]
        return bool(kinks) or not any(_has_fixed_slope(difference, x) for x in symbols)
    if all(_is_fold(kink, domains) for kink in kinks):
        return difference.has(*_KINKED) and _is_flat_somewhere(difference, domains)
    if difference.has(*_STEPPED):
        return True
    assumed = _in_regions(network, event.variables, knowing(network.assumed, domains))
    return not _slopes_in_each_case(constant.expression(difference), [*domains], assumed)


def _has_fixed_slope(term: Term, x: Expr) -> bool:
    line = linear(constant.expression(term), x)
    return line is not None and line[0].is_Rational


def _is_fold(kink: Term, names: Collection[str]) -> bool:
    """Whether it chooses among sides that all vary, as max(x, y) does and max(x, 0) does not."""
    sides = laws.entries(kink.children[0]) if len(kink.children) == 1 else kink.children
    return head(kink) in ("abs", "min", "max") and not any(s.names.isdisjoint(names) for s in sides)


def _in_regions(network: Network, variables: Sequence[Var], assumed: Assumptions) -> Assumptions:
    """The assumptions, with each jointly drawn variable inside its region."""
    drawn = (network.node(v) for v in variables if not v.names and network.is_drawn(v))
    for node in dict.fromkeys(drawn):
        law = node.cases[0].law
        if len(node.cases) == 1 and head(law) == "Proportional" and head(law.children[1]) in EVENTS:
            assumed = assumed.assuming(constant.expression(valued(law.children[1])))
    return assumed


def _slopes_in_each_case(value: Expr, names: Sequence[str], assumed: Assumptions) -> bool:
    """Whether each case that is more than a point is a line or a curve in some variable."""
    variables = [sympy.Symbol(name) for name in names]
    for case in cases(Inert(value), assumed):
        lines = (linear(base, x) for base, signs in case.guards if signs == {0} for x in variables)
        is_point = any(line and case.assumed.nonzero(line[0]) for line in lines)
        formula = simplify(case.value.args[0], case.assumed)
        if not is_point and symbols_in(formula).isdisjoint(variables):
            return False
    return True


def _is_flat_somewhere(term: Term, names: Collection[str]) -> bool:
    """Whether its variables cancel on one side of a fold, as in min(x, y) - y."""
    value = constant.expression(term)
    uses = [x for x in sympy.preorder_traversal(value) if x.is_Symbol and x.name in names]
    if len(set(uses)) == len(uses):
        return False
    for case in cases(Inert(value), Assumptions()):
        if symbols_in(simplify(case.value.args[0], case.assumed)).isdisjoint(uses):
            inside = Assumptions(tuple((base, signs - {0}) for base, signs in case.guards))
            if all(signs and inside.bounds(base).signs() for base, signs in inside.constraints):
                return True
    return False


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
