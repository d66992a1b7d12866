"""Values at which an equation says nothing of its variables, or a distribution has no weight."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import sympy
from sympy import S

from symbayes.kernel.algebra.calculus import derivative
from symbayes.kernel.algebra.cases import equal
from symbayes.kernel.algebra.values import Span, is_infinite, is_undefined
from symbayes.kernel.errors import SymbayesError, Unsupported
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model import laws
from symbayes.kernel.model.domains import knowing, of_set, valued
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.terms import (
    INF,
    INTERVALS,
    ZERO,
    Name,
    Over,
    Term,
    Var,
    both,
    call,
    head,
    negation,
    replace,
)
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.solvers.forms.writer import Writer


def flatness(network: CompiledModel, equality: Term) -> list[Term]:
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
        for case in (
            node.cases
            if variable.name in network.terms.declared.point_masses and len(node.targets) == 1
            else ()
        ):
            if head(case.law) == "Exactly":
                yield from _through_copies(network, replace(term, {variable: case.law.children[0]}))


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


def emptiness(network: CompiledModel, law: Term, targets: Sequence[Var]) -> list[Term]:
    """The events in which a truncated or Proportional draw has no weight.

    Either its set misses the support, or a parameter is at 0 or at an end of its range, where a
    family's support shrinks to a point.
    """
    if head(law) not in ("within", "Proportional") or len(targets) > 1:
        return []
    spans = {Name(n): d.span for n, d in network.symbols.items() if n in law.names}
    subjects: dict[Term, Span | None] = {**spans}  # type: ignore[dict-item]
    for variable in law.variables:
        if variable not in targets and not network.propositions.domain(variable).is_continuous:
            subjects[variable] = network.propositions.domain(variable).span
    write = Writer(network.assumed, network.style)
    return _misses(law) + [
        call("eq", subject, write(value))
        for subject, span in subjects.items()
        for value in (_edges(network, subject, span) if span else ())
        if _has_no_weight(network, replace(law, {subject: write(value)}), targets)
    ]


def _misses(law: Term) -> list[Term]:
    """The events in which the set is empty, or lies to one side of the support."""
    region, support = law.children[1], laws.support(law)
    if not {head(region), head(support)} <= {"range", *INTERVALS}:
        return []
    meets, misses = ("le", "lt") if head(support) == "range" else ("lt", "le")
    lows, highs = zip(region.children, support.children, strict=True)
    pairs = dict.fromkeys([(lows[0], highs[0]), (lows[0], highs[1]), (lows[1], highs[0])])
    events = (  # one about symbols is stated by its opposite
        call(misses, high, low) if (low - high).variables else negation(call(meets, low, high))
        for low, high in pairs
        if INF not in (-low, high)
    )
    return [event for event in events if not is_constant(event)]


def _edges(network: CompiledModel, subject: Term, span: Span) -> list[Expr]:
    x = constant.expression(valued(subject))
    assumed = network.assumed if isinstance(subject, Name) else network.assumed.within(x, span)
    ends = (end for end in (span.low, span.high, S.Zero) if not is_infinite(end))
    return [end for end in dict.fromkeys(ends) if not assumed.nonzero(x - end)]


def _has_no_weight(network: CompiledModel, law: Term, targets: Sequence[Var]) -> bool:
    try:
        total = valued(laws.normaliser(law, targets))
        parents = {name_of(v): network.domain(v) for v in law.variables if v not in targets}
        assumed = knowing(network.assumed, parents)
        value = constant.expression(total)
        if isinstance(total, Over) and symbols_in(body := constant.expression(total.body)):
            name, members = total.ranges[0]
            if is_constant(members) and equal(
                body, S.Zero, knowing(assumed, {name: of_set(members)})
            ):
                return True
        return not is_undefined(value) and equal(value, S.Zero, assumed)
    except SymbayesError:
        return False
