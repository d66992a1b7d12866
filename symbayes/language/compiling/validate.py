"""What a model must satisfy to mean anything: its cases, its parameters, its tables."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, product
from math import prod

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.cases import cases, is_zero_here, settle
from symbayes.kernel.errors import InputError, Place, SymbayesError
from symbayes.kernel.evaluation.arithmetic import Value, as_term, assignments, is_known, lift
from symbayes.kernel.evaluation.evaluator import Compiled
from symbayes.kernel.functions import Expr, symbols_in
from symbayes.kernel.model import laws
from symbayes.kernel.model.domains import MAX_COMBINATIONS, Domain, knowing, valued
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.nodes import DrawCase, Node
from symbayes.kernel.terms import TRUE, Label, Term, Var, both, call, head, negation, replace, walk
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.compiling.requirements import REPEATS, Requirement, requirements
from symbayes.solvers.forms.points import Point, at, points
from symbayes.solvers.quadrature.digits import decimal

FEW_SUSPECTS = 30  # more than so many doubtful combinations are put to the engine as one
FEW_CHOICES = 4  # each `if` doubles the work of the quick test
_EITHER_WAY = (
    "To count it each time, write a table, {a: 1/3, b: 1/3, c: 1/3}."
    " To count it once, write Proportional(1, {a, b, c})."
)


@dataclass(frozen=True)
class Doubt:
    """The model is at fault if the event can happen, which only the engine can tell."""

    event: Term
    error: InputError
    is_in_range: bool = True  # some values in the variables' ranges are known to bring it about


@dataclass(frozen=True)
class Forbidden:
    """The event must not happen. `cause` may have a {} for the value of `subject`."""

    event: Term
    cause: str
    mend: str
    place: Place | None
    subject: Term | None = None


def doubts(network: CompiledModel, node: Node) -> Iterator[Doubt]:
    """Raise the faults of a draw that are certain, and yield those that may never arise."""
    kind = _kind(network, node)
    if kind in network.sound:
        return
    is_typed = network.terms.is_typed(node)
    for rule in () if is_typed else (*_case_rules(network, node), *_parameter_rules(network, node)):
        for doubt in _examine(network, node, rule):
            kind = None
            yield doubt
    if kind is not None:
        network.sound.add(kind)


def _kind(network: CompiledModel, node: Node) -> Hashable:
    """Equal for items of a plate that stand or fall together; None if that is not clear."""
    if not node.targets[0].index or not all(map(network.is_drawn, node.parents)):
        return None
    if any(s.variables for v in node.parents for s in network.node(v).pattern.supports):
        return None
    return node.pattern, *[network.node(v).pattern.supports for v in node.parents]


def _case_rules(network: CompiledModel, node: Node) -> Iterator[Forbidden]:
    name = name_of(node.targets[0])
    stated = [case for case in node.cases if not case.is_otherwise]
    if len(node.cases) - len(stated) > 1:
        raise InputError(f"{name} has two `otherwise` cases", place=node.cases[-1].place)
    if _is_full_table(network, stated):
        return
    for first, second in combinations(stated, 2):
        a, b = first.key, second.key
        if a is None or b is None or all(constant(a[v]) == constant(b[v]) for v in a if v in b):
            event = both(first.event, second.event)
            cause = f"{name} is drawn twice" if event == TRUE else f"the cases of {name} overlap"
            yield Forbidden(event, cause, "Each case must exclude the others.", second.place)
    if len(stated) == len(node.cases) and all(case.event != TRUE for case in stated):
        uncovered = both(*(negation(case.event) for case in stated))
        mend = f"Add that case, or a line `{node.targets[0].name} | otherwise ~ ...`."
        yield Forbidden(uncovered, f"no case of {name} covers", mend, stated[0].place)


def _is_full_table(network: CompiledModel, stated: Sequence[DrawCase]) -> bool:
    """Whether there is just one case for each list of the parents' values."""
    keys = [case.key for case in stated if case.key is not None]
    if not keys or len(keys) < len(stated) or any(key.keys() != keys[0].keys() for key in keys):
        return False
    parents = [v for v in keys[0] if isinstance(v, Var)]
    rows = {tuple(constant(key[v]) for v in parents) for key in keys}
    columns = [network.domain(v).values or () for v in parents]
    return len(rows) == len(keys) == prod(map(len, columns)) and rows == set(product(*columns))


def _always_holds(network: CompiledModel, event: Term) -> bool:
    """A quick test, in which a choice between two values is simply each of them."""
    if is_constant(event):
        return bool(constant(event) == 1)
    choices = [part for part in walk(event) if head(part) == "if"]
    if 0 < len(choices) <= FEW_CHOICES:
        each = (replace(event, {choices[0]: branch}) for branch in choices[0].children[1:])
        return all(_always_holds(network, one) for one in each)
    if (key := ("always holds", event)) not in network.notes:
        network.notes[key] = _holds_in_range(network, event)
    return bool(network.notes[key])


def _holds_in_range(network: CompiledModel, event: Term) -> bool:
    domains = {name_of(v): network.domain(v) for v in event.variables}
    values = {name: d.values or () for name, d in domains.items()}
    if not event.names and 0 < prod(map(len, values.values())) <= FEW_SUSPECTS:
        with suppress(SymbayesError):
            if all(truth == 1 for truth in map(constant.truth(valued(event)), assignments(values))):
                return True
    is_numeric = all(d.span for d in domains.values()) and event.names.isdisjoint(network.choices)
    if not is_numeric or event.has("if", "index", "select", "size", Label):
        return False
    return bool(settle(constant.expression(valued(event)), knowing(network.assumed, domains)) == 1)


def _parameter_rules(network: CompiledModel, node: Node) -> Iterator[Forbidden]:
    name = name_of(node.targets[0])
    for case in node.cases:
        earlier = [negation(c.event) for c in node.cases if c is not case and case.is_otherwise]
        for required in requirements(case.law, node.targets):
            if not _always_holds(network, required.event):
                event = both(case.event, *earlier, negation(required.event))
                cause, mend = _told(required, name, head(case.law))
                yield Forbidden(event, cause, mend, case.place, required.subject)


def _told(required: Requirement, name: str, kind: str) -> tuple[str, str]:
    """The cause and the mend, where the draw of `name` from that kind of law breaks it."""
    subject, role, fault = required.subject, required.role, required.fault
    if role == "probability" and subject is not None:
        if subject.variables and kind != "table":
            source = name_of(subject.variables[0])
            cause = f"{source} can put the probability of the {kind} {name} outside [0, 1]"
            return cause, f"Give {source} a distribution that keeps it inside, such as a Beta."
        if is_constant(subject) and is_known(p := constant(subject)) and p > 1:
            cause = f"the probability {{}} is above 1, in the line for {name}"
            return cause, "For a percentage, add the % sign."
    shown = "" if subject is None or "{}" in fault else " ({})"
    cause = f"the {role} {'for' if role == 'table' else 'of'} {name}{shown} {fault}"
    return cause, _EITHER_WAY if fault == REPEATS else ""


def _supports(network: CompiledModel, event: Term, node: Node) -> Iterator[Term]:
    """What the event's variables say about each other, as k <= n does for a Binomial count."""
    for variable in event.variables:
        cases = () if variable in node.targets else network.node(variable).cases
        members = laws.support(cases[0].law) if len(cases) == 1 else TRUE
        if members.variables and set(members.variables) <= set(event.variables):
            yield laws.membership(variable, members, is_integer=True)


def _examine(network: CompiledModel, node: Node, rule: Forbidden) -> Iterator[Doubt]:
    possible = both(rule.event, *_supports(network, rule.event, node))
    variables, domains = {name_of(v): v for v in possible.variables}, _domains(network, possible)
    truth = constant.truth(valued(possible))
    finite = {name: d.values for name, d in domains.items() if d.values is not None}
    is_long = any(len(values) > FEW_SUSPECTS for values in finite.values())
    if is_long and all(d.span for d in domains.values()):
        if _is_impossible(lift(truth({})), knowing(network.assumed, domains)):
            return
    if prod(map(len, finite.values())) > MAX_COMBINATIONS:
        yield Doubt(rule.event, _error(rule, {}), is_in_range=False)
        return
    rest = {name: d for name, d in domains.items() if name not in finite}
    assumed = knowing(network.assumed, rest)
    suspects = list(_suspects(truth, finite, assumed))
    parents = {name: v for name, v in variables.items() if v not in node.targets}
    if len(suspects) > FEW_SUSPECTS and parents == variables:
        yield Doubt(rule.event, _error(rule, {}))
        return
    for known, found in suspects:
        example = _example(found, assumed)
        if rest and parents == variables:
            event = both(_as_event(known, parents), rule.event)
            yield Doubt(event, _error(rule, known), example is not None)
        elif example is not None:
            yield Doubt(_as_event(known, parents), _error(rule, known | example))


def _domains(network: CompiledModel, event: Term) -> dict[str, Domain]:
    """Those of its variables, and of its symbols whose values are labels."""
    domains = {name_of(v): network.domain(v) for v in event.variables}
    return domains | {name: d for name, d in network.choices.items() if name in event.names}


def _suspects(
    truth: Compiled, finite: Mapping[str, Sequence[Value]], assumed: Assumptions
) -> Iterator[tuple[dict[str, Value], Expr]]:
    """The listed values at which the fault is not ruled out, with what is left of it at each."""
    for known in assignments(finite):
        if (found := truth(known)) != 0 and not _is_impossible(lift(found), assumed):
            yield known, lift(found)


def _example(truth: Expr, assumed: Assumptions) -> dict[str, Value] | None:
    """Values of the symbols at which the fault arises, if some are found."""
    for point in _trials(truth, assumed):
        if at(truth, point, assumed) == 1:
            return {x.name: value for x, value in point.items() if x in symbols_in(truth)}
    return None


def _trials(truth: Expr, assumed: Assumptions) -> Iterator[Point]:
    """Points across the ranges, and then inside each case in which the fault would arise."""
    yield from points(symbols_in(truth), assumed, 40)
    for case in cases(truth, assumed):
        yield from points(symbols_in(truth), case.assumed, 3)


def _is_impossible(truth: Expr, assumed: Assumptions) -> bool:
    return all(is_zero_here(case.value, case.assumed) for case in cases(truth, assumed))


def _as_event(known: dict[str, Value], variables: dict[str, Var]) -> Term:
    return both(
        *(call("eq", v, as_term(known[name])) for name, v in variables.items() if name in known)
    )


def _error(rule: Forbidden, known: dict[str, Value]) -> InputError:
    cause = rule.cause
    if "{}" in cause and rule.subject is not None:
        value = constant(valued(rule.subject), known)
        is_number = is_known(value) or not symbols_in(value)
        cause = cause.replace("{}", _show(value)) if is_number else cause.replace(" ({})", "")
        cause = cause.replace("{}", "something else")
    where = ", ".join(f"{name} = {_show(value)}" for name, value in known.items())
    if cause.endswith(" covers"):
        cause += f" {where or 'every value of its conditions'}"
    elif where:
        cause += f" when {where}"
    mend = rule.mend or (
        "Narrow the range of the symbol, or add an `assume` line." * bool(rule.event.names)
    )
    return InputError(cause, mend, rule.place)


def _show(value: Value) -> str:
    if isinstance(value, int | str):
        return str(value)
    shown = decimal(lift(value), 10)
    return shown.rstrip("0").rstrip(".") if "." in shown and "e" not in shown else shown
