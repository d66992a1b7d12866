"""The density of one draw at given values, and the weight that an event puts on values."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import partial

import sympy

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import cases, settle
from symbayes.kernel.algebra.products import simplify
from symbayes.kernel.algebra.values import is_infinite, linear
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term, assignments, lift
from symbayes.kernel.facts.propositions import Open
from symbayes.kernel.functions import Expr, Inert, symbols_in
from symbayes.kernel.model import laws
from symbayes.kernel.model.domains import Domain, knowing, valued
from symbayes.kernel.model.folding import constant, fold, folded, is_constant
from symbayes.kernel.model.graph import Graph
from symbayes.kernel.model.names import name_of, value_of
from symbayes.kernel.model.nodes import Node, as_assignment
from symbayes.kernel.operators.numeric import NUMERIC, function_of
from symbayes.kernel.terms import (
    EVENTS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Label,
    Name,
    Over,
    Term,
    Var,
    as_integer,
    call,
    conjuncts,
    head,
    plus,
    times,
    walk,
)

WIDTH = Name("ε")  # of the interval round an observed value, where a point mass competes with it
FEW_CASES = 8  # more are not written out one inside another
_STEPPED = ("select", "index", *(name for name, record in NUMERIC.items() if record.is_step))
_BOUNDED = ("sqrt", "binomial", "BetaRegularized", "GammaRegularized")  # at the edge of the domain
_KINKED = ("if", "abs", "min", "max", *_STEPPED, *EVENTS)


class Conditionals:
    """The formulas for P(x = value | parents = values). `typed` finds an entry of a typed table."""

    def __init__(self, graph: Graph, typed: Callable[[Term], Term | None]) -> None:
        self._graph, self._typed = graph, typed
        self._known: dict[Hashable, Term | None] = {}

    def formula(self, term: Term) -> Term | None:
        """None unless the event is one draw, and what is given fixes its parents."""
        if term not in self._known:
            try:
                self._known[term] = self._typed(term) or self._formula(*term.children)
            except Open:
                self._known[term] = None
        return self._known[term]

    def _formula(self, event: Term, given: Term) -> Term | None:
        graph = self._graph
        if not all(map(as_assignment, (*conjuncts(event), *conjuncts(given)))):
            return None
        if event.variables and graph.is_drawn(event.variables[0]):
            own = graph.node(event.variables[0])
            if len(event.variables) > len(own.targets) or len(given.variables) > len(own.parents):
                return None
        if any(graph.terms.ground(v) != v for v in (*event.variables, *given.variables)):
            return None
        (values, rest), (known, others) = graph.assignments(event), graph.assignments(given)
        if rest or others or not values:
            return None
        return self._shared(graph.node(event.variables[0]), values, known, event)

    def _shared(
        self, node: Node, values: Mapping[Term, Term], known: Mapping[Term, Term], event: Term
    ) -> Term | None:
        """The items of a plate often have the same data, and then one formula serves them all."""
        graph, named = self._graph, (*node.targets, *node.parents)
        is_complete = values.keys() == set(node.targets) and known.keys() == set(node.parents)
        if not is_complete or event.names or node.step or any(v.names for v in named):
            return _conditional(graph, node, values, known)
        key = (node.pattern, id(graph.domain(named[0])), *map({**values, **known}.get, named))
        if key not in self._known:
            self._known[key] = _conditional(graph, node, values, known)
        return self._known[key]


def _conditional(
    graph: Graph, full: Node, values: Mapping[Term, Term], known: Mapping[Term, Term]
) -> Term | None:
    node = full.under(known)
    targets = [target for target in node.targets if target in values]
    is_complete = len(targets) == len(node.targets) or node.is_separable
    if node.parents or node.step or len(targets) < len(values) or not is_complete:
        return None
    if not set(known) <= set(full.parents):
        return None
    at = [values[target] for target in targets]
    if len(node.cases) > FEW_CASES and (parents := _tested(full)):
        rows = []  # a long table of cases is one look-up
        for case in full.cases:
            key = call("list", *((case.key or {})[parent] for parent in parents))
            rows.append(call("pair", key, _density(graph, folded(case.law, known), targets, at)))
        return call("select", call("list", *(known[parent] for parent in parents)), *rows)
    return laws.by_cases([(c.event, _density(graph, c.law, targets, at)) for c in node.cases])


def _tested(node: Node) -> list[Term]:
    """The variables to which every case gives values, if no case says anything else."""
    first, *others = [(case.key or {}).keys() for case in node.cases]
    return list(first) if all(keys == first for keys in others) else []


def _density(graph: Graph, law: Term, targets: Sequence[Var], at: Sequence[Term]) -> Term:
    choices = [arg for arg in law.children if head(arg) == "if"] if laws.is_named(law) else []
    if len(choices) == 1:  # a density for each choice of the parameter, so each is worked out once
        test, *branches = choices[0].children
        each = ([x if arg is choices[0] else arg for arg in law.children] for x in branches)
        return call("if", test, *(_density(graph, call(law.head, *x), targets, at) for x in each))
    own = (v for v, x in zip(targets, at, strict=True) if x == value_of(v))
    inside = partial(_inside, graph, {name_of(v): graph.domain(v) for v in own})
    if len(targets) > 1 and head(law) == "Proportional":
        is_mixed = any(graph.domain(v).is_mixed for v in targets)
        if is_mixed and not all(laws.is_continuous(law, v) for v in targets):
            raise Unsupported("a jointly drawn variable is discrete in only some of its cases")
    if not graph.domain(targets[0]).is_mixed:
        return laws.mass(law, targets, at, inside)
    return _mixed_density(law, targets, at, inside)


def _mixed_density(
    law: Term, targets: Sequence[Var], at: Sequence[Term], inside: laws.Test
) -> Term:
    """One case of a variable that has both a density and point masses.

    At the variable's own name, a point mass is a delta function. At an observed value the result is
    the chance of an interval of WIDTH round it, in which a point mass outweighs any density.
    """
    x, is_own = at[0], at[0] == value_of(targets[0])

    def spike(gap: Term) -> Term:
        return call("delta", gap) if is_own else call("observed", gap, WIDTH)

    if laws.is_continuous(law):
        return times(laws.mass(law, targets, at, inside), ONE if is_own else WIDTH)
    if len(targets) > 1 and head(law) == "Exactly":
        pairs = zip(at, laws.entries(law.children[0]), strict=True)
        return times(*(spike(value - point) for value, point in pairs))
    members = laws.support(law)
    if head(members) != "set":
        if not is_constant(members) or constant(members).count() is None:
            raise Unsupported(f"{name_of(targets[0])} mixes a density with an unbounded count")
        members = call("set", *map(as_term, constant(members).each()))
    atoms = []
    for k, point in enumerate(members.children):
        is_first = fold(call("not", laws.contains(point, call("set", *members.children[:k]))))
        mass = ONE if head(law) == "Exactly" else laws.mass(law, targets, [point], inside)
        hit = spike(x - point)
        if is_constant(x - point):
            hit = laws.guarded(fold(call("eq", x, point)), ONE)
        atoms.append(laws.guarded(is_first if k else TRUE, ZERO if hit == ZERO else mass * hit))
    return plus(*atoms)


def _inside(graph: Graph, own: Mapping[str, Domain], value: Term, members: Term) -> Term:
    """The event that the value is in the set, less what is known of the variables' `own` names."""
    domain = own.get(value.name) if isinstance(value, Name) else None
    if domain and domain.members == members:
        return TRUE
    has_labels = domain and domain.values and not domain.span
    is_listed = head(members) in ("set", "setminus") or has_labels
    if is_listed or (is_constant(value) and is_constant(members)):
        return laws.contains(value, members)
    assumed = knowing(graph.assumed, own)
    is_integer = assumed.is_integer(constant.expression(value))
    tests = conjuncts(laws.membership(value, members, is_integer=is_integer))
    return fold(call("and", *(test for test in tests if not _is_certain(test, graph, assumed))))


def _is_certain(test: Term, graph: Graph, assumed: Assumptions) -> bool:
    if not test.names.isdisjoint(graph.choices) or test.has("if", "abs", Label):
        return False
    return bool(settle(lift(constant(test)), assumed) == 1)


def is_observation(graph: Graph, event: Term) -> bool:
    """Whether a ground event is an equality on a continuous quantity, so that it has a density."""
    if head(event) != "eq" or event.has(Over):
        return False
    return any(graph.domain(v).is_continuous for v in _numerically_used(event.children))


def _numerically_used(terms: Sequence[Term]) -> list[Var]:
    """The variables whose values reach the result, rather than only choosing between cases."""
    found = []
    for term in terms:
        if isinstance(term, Var):
            found.append(term)
        elif head(term) not in (*EVENTS, "floor", "ceil"):
            found += _numerically_used(term.children[1:] if head(term) == "if" else term.children)
    return found


def may_have_mass(graph: Graph, event: Term) -> bool:
    """Whether an observed value may also be a point mass, so that its WIDTH has to be kept."""
    domains = {name_of(v): graph.domain(v) for v in event.variables}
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
    assumed = _in_regions(graph, event.variables, knowing(graph.assumed, domains))
    return not _slopes_in_each_case(constant.expression(difference), [*domains], assumed)


def _has_fixed_slope(term: Term, x: Expr) -> bool:
    line = linear(constant.expression(term), x)
    return line is not None and line[0].is_Rational


def _is_fold(kink: Term, names: Collection[str]) -> bool:
    """Whether it chooses among sides that all vary, as max(x, y) does and max(x, 0) does not."""
    sides = laws.entries(kink.children[0]) if len(kink.children) == 1 else kink.children
    return head(kink) in ("abs", "min", "max") and not any(s.names.isdisjoint(names) for s in sides)


def _in_regions(graph: Graph, variables: Sequence[Var], assumed: Assumptions) -> Assumptions:
    """The assumptions, with each jointly drawn variable inside its region."""
    drawn = (graph.node(v) for v in variables if not v.names and graph.is_drawn(v))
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


def weight(graph: Graph, event: Term, values: Mapping[Term, Term]) -> list[Term]:
    """The factors by which an event weighs the values of its variables."""
    factors: list[Term] = []
    known = dict(values)
    for part in conjuncts(event):
        pair = as_assignment(part)
        is_trivial = head(part) == "eq" and part.children[0] == part.children[1]
        if is_trivial or (pair is not None and known.get(pair[0]) == pair[1]):
            continue
        if is_observation(graph, part):
            width = WIDTH if may_have_mass(graph, part) else ONE
            left, right = (folded(side, known) for side in part.children)
            factors.append(call("observed", left - right, width))
            continue
        test = folded(part, known)
        if test not in (TRUE, ONE):
            test = test if head(test) in EVENTS else call("holds", test)
            factors.append(ZERO if test == FALSE else test)
    return factors


def is_tame(graph: Graph, quantity: Term) -> bool:
    """Whether a quantity is bounded or has one sign, so that its sums may be done in any order."""
    domains = {name_of(v): graph.domain(v) for v in quantity.variables}
    finite = {name: d.values for name, d in domains.items() if d.values is not None}
    if len(finite) == len(domains):
        return True
    assumed = knowing(graph.assumed, domains)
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
