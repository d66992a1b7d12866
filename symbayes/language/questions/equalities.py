"""How a question's equalities on continuous quantities are read: as events, or as densities."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import sympy
from sympy import S

from symbayes.kernel.algebra.calculus import derivative
from symbayes.kernel.algebra.values import coefficients, linear
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model.domains import knowing, valued
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.plates import observations, random_totals, statistics
from symbayes.kernel.terms import (
    ONE,
    ZERO,
    Over,
    Term,
    Var,
    both,
    call,
    conjuncts,
    head,
    replace,
)
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.solvers.forms.writer import Writer

_OF_EVENTS = ("P", "Density", "Odds", "BayesFactor")


def marked(network: CompiledModel, kind: str, args: Sequence[Term]) -> list[Term]:
    """A question's arguments, with `holds` round each equality that is not to be a density."""
    *subjects, given = args
    if not any(observations(network, event) for event in (args if kind in _OF_EVENTS else [given])):
        return list(args)
    given = _with_masses(network, given)
    if kind == "P" or (kind == "Odds" and not _are_alike(network, *subjects)):
        subjects = [_as_event(network, subject) for subject in subjects]
    elif kind in ("Density", "BayesFactor"):
        subjects = [_with_masses(network, subject) for subject in subjects]
    has_densities = kind in ("Density", "Odds", "BayesFactor")
    for events in [(subject, given) for subject in subjects] if has_densities else [(given,)]:
        parts = conjuncts(both(*events))
        _check_distinct(network, parts if kind == "BayesFactor" else [*dict.fromkeys(parts)])
    return [*subjects, given]


def _as_event(network: CompiledModel, event: Term) -> Term:
    return both(
        *(call("holds", part) if observations(network, part) else part for part in conjuncts(event))
    )


def _are_alike(network: CompiledModel, a: Term, b: Term) -> bool:
    """Whether two events give values to the same quantities, so that their densities compare."""
    if random_totals(network, both(a, b)):
        return False
    first, second = (observations(network, event) for event in (a, b))
    subjects = [{part.children[0] for part, _ in side} for side in (first, second)]
    return subjects[0] == subjects[1] and not any(is_mass for _, is_mass in first + second)


def _with_masses(network: CompiledModel, event: Term) -> Term:
    """The total of no items is a point mass, which wins over the density of one item or more."""
    parts = list(conjuncts(event))
    for k, part in enumerate(parts):
        totals = [t for t in random_totals(network, part) if _may_be_empty(network, t, event)]
        if not totals:
            continue
        idle: dict[Term, Term] = {t: ZERO if t.op == "sum" else ONE for t in totals}
        left, right = replace(network.terms.ground(part), idle).children
        gap, of_none = constant.expression(valued(left - right)), call("eq", left, right)
        if gap == 0:
            parts[k] = call("holds", part)
        elif not network.assumed.nonzero(gap) and not observations(network, of_none):
            cause = "the observed total may be that of no items, which is a point mass"
            raise Unsupported(cause, "Give the number of items, or a value for the total.")
    return both(*parts)


def _may_be_empty(network: CompiledModel, total: Over, event: Term) -> bool:
    first, last = total.ranges[0][1].children
    if total.op not in ("sum", "prod") or last in network.assignments(event)[0]:
        return False
    assumed = knowing(network.assumed, {name_of(v): network.domain(v) for v in last.variables})
    return not assumed.nonnegative(constant.expression(valued(last - first)))


def _check_distinct(network: CompiledModel, events: Sequence[Term]) -> None:
    """Refuse equalities of which one may repeat the others: it would then be a mass, unmarked."""
    seen = [part for e in events for part, is_mass in observations(network, e) if not is_mass]
    seen = [part for part in seen if not statistics(part)]
    subjects = [part.children[0] for part in seen]
    are_plain = all(isinstance(x, Var) for x in subjects) and len(set(subjects)) == len(subjects)
    if len(seen) < 2 or (are_plain and not any(part.children[1].variables for part in seen)):
        return
    if not _are_transversal(network, seen):
        raise Unsupported(
            "of the equalities on continuous quantities, one may follow from the others",
            "Leave it out, or draw its quantity by cases, with Exactly(...) where it is a copy.",
        )


def _are_transversal(network: CompiledModel, equalities: Sequence[Term]) -> bool:
    """Whether each takes away one more dimension from the continuous variables."""
    domains = {name_of(v): network.domain(v) for part in equalities for v in part.variables}
    varying = {sympy.Symbol(name) for name, domain in domains.items() if domain.is_continuous}
    discrete = set(map(sympy.Symbol, domains)) - varying
    assumed = knowing(network.assumed, domains)
    gaps = [constant.expression(valued(e.children[0] - e.children[1])) for e in equalities]

    def is_free(k: int) -> bool:
        """Whether it moves with a variable that no other has."""
        own = varying.difference(*map(symbols_in, gaps[:k] + gaps[k + 1 :]))
        return any((line := linear(gaps[k], x)) and assumed.nonzero(line[0]) for x in own)

    while (k := next(filter(is_free, range(len(gaps))), None)) is not None:
        del gaps[k]
    terms = [symbols_in(term) for gap in gaps for term in sympy.Add.make_args(gap)]
    is_switched = any(names & varying and names & discrete for names in terms)
    unknowns = sorted(varying & frozenset().union(*terms), key=str)
    return len(gaps) < 2 or (not is_switched and len(gaps) <= _rank(gaps, unknowns))


def _rank(gaps: Sequence[Expr], unknowns: Sequence[Expr]) -> int:
    """The most of the equations that can be independent."""
    lines = [[coefficients(gap, x, 1) for x in unknowns] for gap in gaps]
    slopes = [[[*line, sympy.S.Zero][1] for line in row if line] for row in lines]
    if not all(map(all, lines)) or not all(slope.is_Rational for row in slopes for slope in row):
        return len(unknowns)
    return int(sympy.Matrix(slopes).rank())


def without_density(network: CompiledModel, equality: Term) -> list[Term]:
    """The conditions on the symbols under which an equality has no density: c = 0, for c z = 0."""
    found = []
    for gap in _through_copies(network, equality.children[0] - equality.children[1]):
        if gap.names.isdisjoint(network.symbols) or gap.has(Over):
            continue
        own = {v: sympy.Symbol(name_of(v)) for v in gap.variables if v.name in network.terms.lines}
        moving = [x for v, x in own.items() if network.domain(v).is_continuous]
        value = constant.expression(valued(gap))
        slopes = [c for x in moving for c in _coefficients(_slope(value, x), list(own.values()))]
        if slopes and not any(map(network.assumed.nonzero, slopes)):
            write = Writer(network.assumed, network.style)
            found.append(both(*dict.fromkeys(call("eq", write(c), ZERO) for c in slopes)))
    return found


def _through_copies(network: CompiledModel, term: Term) -> Iterator[Term]:
    """The term, and what it is where a variable is drawn as Exactly some formula."""
    yield term
    for variable in filter(network.is_drawn, term.variables):
        node = network.node(variable)
        for law in (case.law for case in node.cases if head(case.law) == "Exactly"):
            if variable.name in network.terms.point_masses and len(node.targets) == 1:
                yield from _through_copies(network, replace(term, {variable: law.children[0]}))


def _slope(value: Expr, x: Expr) -> Expr:
    """The derivative; or, of a formula with a corner, the parts that vary."""
    try:
        return derivative(value, x)
    except Unsupported:
        return value.as_independent(x, as_Add=True)[1]


def _coefficients(expr: Expr, variables: Sequence[Expr]) -> list[Expr]:
    """The factors in the symbols alone, one for each function of the variables in a sum."""
    found: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for term in sympy.Add.make_args(sympy.expand_mul(expr)):
        factor, core = term.as_independent(*variables, as_Add=False)
        found[core] += factor
    factors = (sympy.numer(sympy.together(factor)) for factor in found.values() if factor != 0)
    return [(-f if f.could_extract_minus_sign() else f).as_content_primitive()[1] for f in factors]
