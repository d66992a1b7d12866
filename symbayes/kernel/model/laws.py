"""Support and density of whatever may stand to the right of `~`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from symbayes.kernel import families
from symbayes.kernel.algebra.values import is_infinite
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term, is_known
from symbayes.kernel.families import FAMILIES
from symbayes.kernel.model.folding import constant, fold, folded, is_constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.terms import (
    FALSE,
    INF,
    INTERVALS,
    ONE,
    REALS,
    TRUE,
    ZERO,
    Apply,
    Name,
    Over,
    Term,
    Var,
    as_integer,
    both,
    call,
    head,
    num,
    plus,
    replace,
    substitute,
    times,
)
from symbayes.language.compiling import regions
from symbayes.language.compiling.regions import is_set as is_set

_ARITY = {"Exactly": 1, "Categorical": 1, "Dirichlet": 1, "Multinomial": 2, "Proportional": 2}
REPEATS = "lists one value twice"
_FEW = 4  # up to this many cases are written out as cases


def is_named(law: Term) -> bool:
    return head(law) in FAMILIES and not (head(law) == "Uniform" and len(law.children) == 1)


def plain(law: Term, targets: Sequence[Var] = ()) -> Term:
    """The same distribution in a standard form: Categorical as a table, Uniform by its ends."""
    kind, args = head(law), law.children
    if kind == "within":
        whole_law = plain(args[0], targets)
        if is_continuous(whole_law) and is_set(args[1]) and not regions.is_interval(args[1]):
            raise InputError(
                "a continuous distribution has no weight on a set of separate values",
                "Truncate it to an interval, such as (0, 3); or write Proportional(weight, set).",
            )
        return call(kind, whole_law, args[1])
    if len(args) != _ARITY.get(kind, len(args)):
        raise InputError(f"{kind} takes {_ARITY[kind]}, not {len(args)}, values")
    if kind in ("Categorical", "Dirichlet", "Multinomial") and head(args[-1]) != "list":
        rows = args[-1].children[0].children if head(args[-1]) == "index" else ()
        if not rows or any(head(row) != "list" for row in rows):
            raise InputError(f"{kind} needs a list, one entry for each kind")
        columns = zip(*(row.children for row in rows), strict=False)
        entries = (call("index", call("list", *c), *args[-1].children[1:]) for c in columns)
        args = (*args[:-1], call("list", *entries))
    if kind == "Categorical":
        return call("table", *(call("pair", num(k + 1), p) for k, p in enumerate(args[0].children)))
    if kind == "Uniform" and targets and head(args[0]) == "setminus" and is_continuous(law):
        return _on_region(ONE, args[0], targets)
    if kind == "Proportional" and targets:
        return _on_region(args[0], args[1], targets)
    if kind == "Uniform" and len(args) == 1 and head(args[0]) in INTERVALS:
        return call("Uniform", *args[0].children)
    if kind == "Uniform" and len(args) == 1 and head(args[0]) == "list":
        raise InputError(
            "Uniform takes a set or two ends", "Write Uniform({a, b}) or Uniform(a, b)."
        )
    if not is_named(law) and kind not in (*_ARITY, "table", "Uniform"):
        raise Unsupported(f"{kind or 'this'} cannot be used as a distribution")
    return Apply(kind, args)


def _on_region(weight: Term, region: Term, targets: Sequence[Var]) -> Term:
    """One discrete variable has a set for its region, and several have an event."""
    if len(targets) == 1 and is_set(region):
        while head(region) == "setminus" and (regions.is_interval(region) or region.names):
            region, gap = region.children
            weight = guarded(call("not", call("in", targets[0], gap)), weight)
        return call("Proportional", weight, region)
    region = regions.standard(regions.as_event(region, targets), targets)
    if len(targets) > 1 or (members := regions.support(region, targets[0])) == REALS:
        return call("Proportional", weight, region)
    return call("Proportional", guarded(regions.beyond_sets(region, targets), weight), members)


def support(law: Term, target: Var | None = None) -> Term:
    """A set that holds every value that the draw can take; for a list, any one entry.

    The variables of a joint Proportional may each have their own: `target` says whose is meant.
    """
    kind, args = head(law), law.children
    if is_named(law):
        return FAMILIES[kind].support(*families.standard(law))
    if kind == "table":
        return call("set", *dict.fromkeys(pair.children[0] for pair in args))
    if kind == "Exactly":
        return call("set", *entries(args[0]))
    if kind == "Multinomial":
        return call("range", ZERO, args[0])
    if kind == "Dirichlet":
        return call("[]", ZERO, ONE)
    if kind == "Proportional":
        if is_set(args[1]):
            return args[1]
        return REALS if target is None else regions.support(args[1], target)
    return support(args[0]) if kind == "within" else args[0]


def entries(value: Term) -> tuple[Term, ...]:
    return value.children if head(value) == "list" else (value,)


def is_continuous(law: Term, target: Var | None = None) -> bool:
    return regions.is_interval(support(law, target))


def select(key: Term, pairs: Sequence[tuple[Term, Term]]) -> Term:
    """The value that goes with `key`, or 0. The values of a key that is listed twice add up."""
    are_distinct = all(is_constant(k) for k, _ in pairs) and not is_constant(key)
    if not are_distinct or len({constant(k) for k, _ in pairs}) < len(pairs):
        return plus(*(guarded(fold(call("eq", key, k)), value) for k, value in pairs))
    if len(pairs) > _FEW:
        return call("select", key, *(call("pair", *pair) for pair in pairs))
    return by_cases([(call("eq", key, k), value) for k, value in pairs])


def by_cases(cases: Sequence[tuple[Term, Term]]) -> Term:
    """The value of the first case that holds, or 0."""
    result: Term = ZERO
    for test, value in reversed(cases):
        result = value if test == TRUE else call("if", test, value, result)
    return result


def guarded(event: Term, value: Term) -> Term:
    """`value` where the event holds, and 0 elsewhere even if `value` is not defined there."""
    if event == FALSE or value == ZERO:
        return ZERO
    return value if event == TRUE else times(value, event)


def membership(x: Term, members: Term, *, is_integer: bool) -> Term:
    """`x in members`, as inequalities where it can be."""
    kind, ends = head(members), members.children
    if kind in INTERVALS or (kind == "range" and is_integer):
        low = call("lt" if kind[0] == "(" else "le", ends[0], x)
        high = call("lt" if kind[-1] == ")" else "le", x, ends[1])
        tests = [fold(test) for test, end in ((low, -ends[0]), (high, ends[1])) if end != INF]
        return fold(call("and", *tests))
    return contains(x, members)


def contains(x: Term, members: Term) -> Term:
    return fold(call("in", x, members))


def size(members: Term) -> Term:
    if is_constant(members) and is_known(count := constant(members).size()):
        return as_term(count)
    if head(members) == "range" and (start := as_integer(members.children[0])) is not None:
        last = members.children[1]
        return last - (start - 1) if start > 0 else last + (1 - start)
    return call("size", members)


Test = Callable[[Term, Term], Term]  # the event that a value lies in a set


def mass(law: Term, targets: Sequence[Var], values: Sequence[Term], inside: Test) -> Term:
    """The mass or density of the targets' values. A Multinomial's targets may be some of them."""
    kind, args, x = head(law), law.children, values[0]
    if kind == "table":
        return select(x, [(pair.children[0], pair.children[1]) for pair in args])
    if kind == "Exactly":
        same = (fold(call("eq", *pair)) for pair in zip(values, entries(args[0]), strict=True))
        return guarded(fold(call("and", *same)), ONE)
    if kind == "Multinomial":
        return _multinomial(law, targets, values, inside)
    if kind == "Dirichlet":
        rest = ONE - plus(*values)
        on_simplex = fold(call("eq", rest, ZERO)) if is_constant(rest) else TRUE
        tests = fold(call("and", on_simplex, *(inside(w, support(law)) for w in values)))
        density = families.dirichlet(values, args[0].children)
        return guarded(tests, density if is_constant(rest) else density * call("delta", rest))
    if kind in ("Proportional", "within"):
        return _normalised(law, targets, values, inside)
    test = inside(x, support(law))
    if not is_named(law):
        return guarded(test, ONE / size(args[0]))
    return guarded(test, FAMILIES[kind].density(x, *families.standard(law)))


def _multinomial(law: Term, targets: Sequence[Var], values: Sequence[Term], inside: Test) -> Term:
    n, every = law.children[0], law.children[1].children
    chances = [every[(as_integer(target.index[-1]) or 0) - 1] for target in targets]
    tests = [inside(k, support(law)) for k in values]
    if len(chances) == len(every):
        tests.append(fold(call("eq", fold(plus(*values)), n)))
    else:  # the other kinds are one kind
        rest = n - sum(values, ZERO)
        tests.append(fold(call("ge", rest, ZERO)))
        values, chances = [*values, rest], [*chances, ONE - plus(*chances)]
    return guarded(fold(call("and", *tests)), families.multinomial(values, n, chances))


def _normalised(law: Term, targets: Sequence[Var], values: Sequence[Term], inside: Test) -> Term:
    first, region = law.children

    def weight(at: Sequence[Term], within: Test) -> Term:
        known: dict[Term, Term] = dict(zip(targets, at, strict=True))
        test = within(at[0], region) if is_set(region) else folded(region, known)
        is_truncated = head(law) == "within"
        return guarded(
            test, mass(first, targets, at, within) if is_truncated else replace(first, known)
        )

    return weight(values, inside) / normaliser(law, targets)


def normaliser(law: Term, targets: Sequence[Var]) -> Term:
    """The total weight of a Proportional or truncated draw."""
    first, region = law.children
    names = [Name((name_of(t) if len(targets) > 1 else t.name) + "'") for t in targets]
    known: dict[Term, Term] = dict(zip(targets, names, strict=True))
    if head(law) == "within":
        body = mass(first, targets, names, lambda *_: TRUE)
        body = guarded(membership(names[0], region, is_integer=False), body)
    else:
        rest = TRUE if is_set(region) else regions.beyond_sets(region, targets)
        body = replace(guarded(rest, first), known)
    if head(members := support(law)) == "set" and not is_constant(members):
        return _total_over(members.children, names[0].name, body)
    sets = (support(law, target) for target in targets)
    return Over("sum", tuple(zip((name.name for name in names), sets, strict=True)), body)


def _total_over(members: Sequence[Term], name: str, weight: Term) -> Term:
    """A sum over members that may be equal, in which each value counts once."""
    terms = []
    for k, member in enumerate(members):
        is_new = fold(call("and", *(fold(call("ne", member, other)) for other in members[:k])))
        terms.append(guarded(is_new, substitute(weight, {name: member})))
    return plus(*terms)


def _is_larger(members: Term) -> bool:
    """Whether it is a fixed set less fewer values than it has, whichever those are."""
    removed = 0
    while head(members) == "setminus" and head(members.children[1]) == "set":
        members, removed = members.children[0], removed + len(members.children[1].children)
    count = constant(members).size() if is_constant(members) else None
    return isinstance(count, int) and count > removed


def requirements(law: Term, targets: Sequence[Var]) -> Iterator[tuple[Term, Term | None, str, str]]:
    """What the parameters must satisfy: the event, the term at fault, its role, and the fault."""
    kind, args = head(law), law.children
    if kind == "within":
        yield from requirements(args[0], targets)
    elif is_named(law):
        for parameter, word, arg in families.arguments(law):
            event, fault = parameter.requirement(arg)
            role = parameter.meaning if word == parameter.name else word
            if arg.has("inf") and is_constant(arg) and is_infinite(constant.expression(arg)):
                mend = "For an improper prior, write Proportional(weight, set)."
                raise InputError(f"the {role} of a {kind} distribution cannot be infinite", mend)
            yield event, arg, {"var": "variance"}.get(role, role), fault
        if (relation := FAMILIES[kind].relation) is not None:
            event, fault = relation(*families.standard(law))
            yield event, None, f"{kind} distribution", fault
    elif kind == "Uniform":
        members = args[0].children[0] if head(args[0]) == "setminus" else args[0]
        if head(members) == "range" and INF in (members.children[1], -members.children[0]):
            mend = "For an improper prior, write Proportional(1, set)."
            raise InputError("no distribution is uniform over infinitely many values", mend)
        if head(args[0]) != "set" or not args[0].children:
            if not _is_larger(args[0]):
                yield call("gt", call("size", args[0]), ZERO), None, "set", "is empty"
        if head(members) == "set" and len(members.children) > 2 and not members.names:
            sizes = call("set", ONE, num(len(members.children)))  # then both readings agree
            yield call("in", call("size", members), sizes), None, "set", REPEATS
    elif kind == "Dirichlet":
        for shape in args[0].children:
            event, fault = families.positive(shape)
            yield event, shape, "shape", fault
    elif kind in ("table", "Multinomial"):
        chances = [p.children[1] for p in args] if kind == "table" else args[1].children
        if kind == "Multinomial":
            event, fault = families.count(args[0])
            yield event, args[0], "number of trials", fault
        for chance in chances:
            event, fault = families.probability(chance)
            yield event, chance, "probability", fault
        yield call("eq", plus(*chances), ONE), plus(*chances), "table", "sums to {}, not 1"
    elif kind == "Proportional":
        region = regions.as_event(args[1], targets)
        negative = call("not", both(region, call("lt", args[0], ZERO)))
        yield negative, None, "weight", "is negative"
