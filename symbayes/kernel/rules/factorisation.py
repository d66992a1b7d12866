"""A probability as a sum over the product of the model's conditionals, read back term by term."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import sympy

from symbayes.kernel import functions as fn
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import cases, is_finite
from symbayes.kernel.algebra.isolate import isolated
from symbayes.kernel.algebra.values import Span, linear
from symbayes.kernel.context import Context, is_probability, parts, plain, same_value, values_of
from symbayes.kernel.derivation import Lemma, Rule
from symbayes.kernel.errors import require
from symbayes.kernel.evaluation.arithmetic import assignments
from symbayes.kernel.model.densities import is_tame, weight
from symbayes.kernel.model.domains import of_set
from symbayes.kernel.model.folding import folded
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.plates import (
    Plate,
    mentioned,
    observations,
    plate,
    statistics,
    with_stand_ins,
)
from symbayes.kernel.terms import (
    COMPARISONS,
    ONE,
    TRUE,
    Name,
    Over,
    Term,
    Var,
    call,
    head,
    num,
    operands,
    times,
)


@dataclass(frozen=True)
class Factorise(Rule):
    """A probability or expectation, as a sum over the product of the model's own conditionals.

    An expectation is divided by P(data | context). If it may take either sign and is unbounded,
    `square` shows its mean square to be finite, so that the order of integration is free.
    """

    data: Term = TRUE
    context: Term = TRUE
    square: Lemma | None = None

    def check(self, before: Term, after: Term, context: Context) -> None:
        check_factorise(self, before, after, context)

    @property
    def rests_on(self) -> tuple[Lemma, ...]:
        return () if self.square is None else (self.square,)


def _above(network: Network, start: Iterable[Var], fixed: Mapping[Term, Term]) -> set[Var]:
    """Everything that is reached by going to parents, without passing a fixed variable."""
    reached: set[Var] = set()
    waiting = list(start)
    while waiting:
        variable = waiting.pop()
        if variable not in reached and variable not in fixed:
            reached.add(variable)
            node = network.node(variable)
            waiting += [*node.targets, *node.parents_under(fixed)]
    return reached


def _behind(network: Network, fixed: Mapping[Term, Term]) -> set[Var]:
    """What the fixed variables themselves tell something about."""
    nodes = [network.node(v) for v in fixed if isinstance(v, Var)]
    return _above(network, (v for n in nodes for v in (*n.targets, *n.parents_under(fixed))), fixed)


def _may_coincide(a: Iterable[Var], b: Iterable[Var]) -> bool:
    a, b = set(a), set(b)
    loose = [{v.name for v in side if v.names} for side in (a, b)]
    return bool(a & b) or any(
        v.name in names for side, names in zip((b, a), loose, strict=True) for v in side
    )


def is_screened(context: Context, event: Term, fixed: Mapping[Term, Term], other: Term) -> bool:
    """Whether the event is independent of `other`, once the fixed variables have their values."""
    network = context.network
    named = network.terms.ground(call("list", event, other, *fixed)).variables
    if not network.propositions.settle(v for v in named if not v.names):
        return False
    own = mentioned(network, event, fixed)
    own += [target for v in own if not v.names for target in network.node(v).targets]
    return not _may_coincide(own, {*_behind(network, fixed), *mentioned(network, other, fixed)})


def check_factorise(rule: Factorise, before: Term, after: Term, context: Context) -> None:
    require(head(before) in ("P", "E"), "nothing to factorise")
    (event, given), quantity = before.children, None
    if head(before) == "E":
        require(parts(given) == parts(rule.data) | parts(rule.context), "a condition is lost")
        quantity, event, given = event, rule.data, rule.context
        if event != TRUE:
            require(head(after) == "div", "not divided by the evidence")
            require(is_probability(after.children[1], [event], [given]), "the evidence is wrong")
            after = after.children[0]
    is_sum = isinstance(after, Over) and after.op == "sum"
    ranges, body = (
        (dict(after.ranges), after.body) if isinstance(after, Over) and is_sum else ({}, after)
    )
    require(all(context.is_fresh(name, before) for name in ranges), "an index is already in use")
    factors = operands(body, "mul")
    conditionals = [factor for factor in factors if head(factor) == "P"]
    network = context.network
    fixed, rest = network.assignments(given)
    require(not rest, "the condition is not a list of values")
    drawn: dict[Term, Term] = {}
    for conditional in conditionals:
        own = values_of(conditional.children[0])
        require(
            own and drawn.keys().isdisjoint(own) and fixed.keys().isdisjoint(own), "drawn twice"
        )
        drawn |= own
    groups = [
        g
        for s in drawn
        if isinstance(s, Over) and (g := plate(network, s, _known(conditionals, s)))
    ]
    stand_ins = {
        group.statistic: network.stand_in(group.statistic, group.domain) for group in groups
    }
    ground, size = (with_stand_ins(network, term, groups) for term in (event, quantity or ONE))
    require(not statistics(call("list", ground, size)), "a statistic is left unexplained")
    is_mixed = any(group.domain.is_mixed for group in groups)
    require(not (is_mixed and observations(network, event)), "a point mass is taken for a density")
    named = (v for t in (ground, size, *(c.children[1] for c in conditionals)) for v in t.variables)
    origins = [v for v in dict.fromkeys(named) if v not in stand_ins.values()]
    asked = call("list", ground, size, *fixed).variables
    is_settled = network.propositions.settle(
        v for v in asked if not v.names and v not in stand_ins.values()
    )
    require(is_settled, "the facts leave it open")
    certain = network.certain(origins, fixed)
    drawn = {stand_ins.get(subject, subject): value for subject, value in drawn.items()}  # type: ignore[call-overload]
    values = {**certain, **drawn}
    require(all(v in values for v in (*ground.variables, *size.variables)), "a variable is missing")
    _check_conditionals(network, conditionals, values, fixed, certain)
    forced = network.assignments(ground)[0]
    require(
        all(forced.get(stand_ins[g.statistic]) == ONE for g in groups if g.has_density), "a density"
    )
    domains = _check_ranges(network, drawn, forced, ranges, [*stand_ins.values()])
    wanted = [*weight(network, ground, values), *operands(folded(size, values), "mul")]
    others = [factor for factor in factors if head(factor) != "P"]
    require(same_weights(context, domains, wanted, others), "the sum is over the wrong values")
    if quantity is not None and not is_tame(network, size):
        check_square(rule.square, before, context)


def check_square(square: Lemma | None, mean: Term, context: Context) -> None:
    """A finite mean square lets the sums and integrals of a mean be done in any order."""
    quantity, given = mean.children
    goal = call("E", call("pow", quantity, num(2)), given)
    require(square is not None and square.goal == goal, "it may not converge")
    assert square is not None
    require(set(square.ranges) <= set(context.ranges), "the lemma has further conditions")
    require(is_finite(context.network.written.expression(square.value)), "it may diverge")


def _check_conditionals(
    network: Network,
    conditionals: Sequence[Term],
    values: Mapping[Term, Term],
    fixed: Mapping[Term, Term],
    certain: Mapping[Term, Term],
) -> None:
    """Each is one draw or plate, given all that it depends on; and the condition is upstream."""
    variables: list[Var] = []
    groups: list[Plate] = []
    for conditional in conditionals:
        own, known = map(values_of, conditional.children)
        require(
            all(v in values and plain(values[v]) == plain(x) for v, x in known.items()), "a parent"
        )
        first = next(iter(own))
        if isinstance(first, Var):
            node = network.node(first)
            if node.step is None:
                require(network.is_conditional(conditional), "not a conditional of the model")
            else:
                require(
                    len(own) == 1 and set(known) == set(node.parents), "not the ends of a chain"
                )
                items = (
                    v for v in values if isinstance(v, Var) and v.name == first.name and v != first
                )
                start = network.ancestors(node.parents[:1])
                require(all(v in start for v in items), "an item inside the chain is skipped")
            require(all(t in own or t not in values for t in node.targets), "a draw is split")
            variables += [v for v in own if isinstance(v, Var)]
        else:
            found = plate(network, first, known)
            require(len(own) == 1 and found is not None, "not a statistic of independent items")
            assert found is not None
            require(set(found.shared) <= set(known), "a plate lacks a parent")
            upstream = network.ancestors(v for v in known if isinstance(v, Var))
            require(all(v.name not in found.private for v in upstream), "a plate's parent is in it")
            groups.append(found)
    behind = _behind(network, fixed)
    require(not _may_coincide(variables, behind), "the condition is not upstream")
    everything = [*variables, *behind, *(v for v in certain if isinstance(v, Var))]
    private = [name for group in groups for name in group.private]
    require(len(set(private)) == len(private), "two plates share their items")
    require(
        not any(g.holds(v, network) for g in groups for v in everything),
        "an item is also named by itself",
    )
    for loose in (v for v in everything if v.names):
        for other in (v for v in everything if v.name == loose.name and v != loose):
            gaps = (
                network.written.expression(a - b)
                for a, b in zip(loose.index, other.index, strict=True)
            )
            require(any(map(network.assumed.nonzero, gaps)), "two items may be the same")


def _known(conditionals: Sequence[Term], subject: Term) -> Mapping[Term, Term]:
    """What the subject's own conditional takes as given."""
    return next(
        values_of(c.children[1]) for c in conditionals if subject in values_of(c.children[0])
    )


def _check_ranges(
    network: Network,
    drawn: Mapping[Term, Term],
    forced: Mapping[Term, Term],
    ranges: Mapping[str, Term],
    stand_ins: Sequence[Var],
) -> dict[str, tuple[Term, Term]]:
    """Each variable is summed over or has its observed value. Gives each index's two ranges.

    A point mass is a delta function at a variable's own name, and at any index of a statistic.
    """
    domains = {}
    for subject, value in drawn.items():
        require(isinstance(subject, Var), "not a variable")
        assert isinstance(subject, Var)
        if isinstance(value, Name) and value.name in ranges:
            domain = network.domain(subject)
            require(value.name not in domains, "two variables share an index")
            is_own = value.name == name_of(subject) or subject in stand_ins
            require(is_own or not domain.is_mixed, "a point mass is lost")
            domains[value.name] = (domain.members, ranges[value.name])
        else:
            require(forced.get(subject) == value, "a value was not observed")
    require(domains.keys() == ranges.keys(), "a sum has no variable")
    return domains


def same_weights(
    context: Context,
    ranges: Mapping[str, tuple[Term, Term]],
    wanted: Sequence[Term],
    found: Sequence[Term],
) -> bool:
    """Whether `wanted` over each name's whole range weighs as `found` does over its shown range."""
    counts = Counter(f for term in wanted for f in operands(term, "mul") if f != ONE)
    counts.subtract(f for f in found if f != ONE)
    if any(count < 0 for count in counts.values()):
        return False
    left = list(counts.elements())
    for name, (whole, shown) in ranges.items():
        own = [f for f in left if f.names & ranges.keys() == {name}]
        if whole != shown or own:
            left = [f for f in left if f not in own]
            own = own or [
                f for f in found if f.names & ranges.keys() == {name} and head(f) in COMPARISONS
            ]
            if not _narrows(context, name, whole, shown, times(*own)):
                return False
    return not left


def _narrows(context: Context, name: str, whole: Term, shown: Term, test: Term) -> bool:
    network, wide, narrow = context.network, of_set(whole), of_set(shown)
    if wide.values is not None and narrow.values is not None:
        return set(narrow.values) <= set(wide.values) and all(
            same_value(
                network.numbers(test, known), int(known[name] in narrow.values), context.assumed
            )
            for known in assignments({name: wide.values, **context.listed(test)})
        )
    if (
        wide.span is None
        or narrow.span is None
        or wide.span.is_integer != narrow.span.is_integer
        or head(whole) == "[]"
    ):
        return False
    x = sympy.Symbol(name)
    gap = wide.span.contains(x) * network.written.expression(test) - narrow.span.contains(x)
    assumed = context.assumed.within(x, Span(is_integer=wide.span.is_integer))
    return all(
        case.is_zero or (wide.is_continuous and is_null(case.guards, x, case.assumed))
        for case in cases(gap, assumed, lambda expr, known: isolated(expr, x, known))
    )


def is_null(
    guards: Iterable[tuple[fn.Expr, frozenset[int]]], x: fn.Expr, assumed: Assumptions
) -> bool:
    """Whether the guards leave x no room: a single point if it is continuous, else nothing."""
    guards = list(guards)
    if _is_cramped(guards, x, assumed):
        return True
    for subject, _ in guards:  # as in x y = 1, where each sign of y is a case
        if (line := linear(subject, x)) is not None and len(signs := assumed.signs(line[0])) > 1:
            each = [assumed.given(line[0], [sign]) for sign in signs]
            if all(len(known.signs(line[0])) <= 1 for known in each):
                return all(is_null(guards, x, known) for known in each)
    return False


def _is_cramped(
    guards: Iterable[tuple[fn.Expr, frozenset[int]]], x: fn.Expr, assumed: Assumptions
) -> bool:
    """Whether the guards whose slopes in x have known signs leave it no room."""
    lows: list[tuple[fn.Expr, bool]] = []  # each limit, and whether it is strict
    highs: list[tuple[fn.Expr, bool]] = []
    for subject, signs in guards:
        line = linear(subject, x)
        direction = assumed.signs(line[0]) if line is not None else ()
        if line is not None and set(direction) == {0} and assumed.signs(line[1]).isdisjoint(signs):
            return True
        if line is not None and len(direction) == 1 and 0 not in direction:
            above = {sign * min(direction) for sign in signs}
            root, is_strict = -line[1] / line[0], 0 not in above
            for side, ends in ((1, lows), (-1, highs)):
                if -side not in above:
                    ends.append((root, is_strict))
                    if is_strict and x in assumed.integers and assumed.is_integer(root):
                        ends.append((root + side, False))
    # With the guards on x among them, the facts may contradict, and then give any sign.
    apart = assumed.within(x, Span(is_integer=x in assumed.integers))
    return any(
        known.positive(low - high)
        or ((x not in assumed.integers or is_strict or is_open) and known.nonnegative(low - high))
        for known in (assumed, apart)
        for low, is_strict in lows
        for high, is_open in highs
    )
