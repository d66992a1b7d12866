"""An identity as it opens a proof, and the joint table in which it is read."""

from __future__ import annotations

from collections.abc import Iterator

from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.facts.independence import separations
from symbayes.kernel.facts.knowledge import SIGNS, Knowledge
from symbayes.kernel.facts.sample_space import SampleSpace, defined, elements, probabilities
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.model.network import Network
from symbayes.kernel.terms import (
    INTERVALS,
    QUESTIONS,
    REALS,
    Name,
    Over,
    Term,
    Var,
    call,
    conjuncts,
    head,
    plus,
    substitute,
    times,
    walk,
)

FEW_VALUES = 12  # a variable with more is read through the events that name it


def opened(network: Network, claim: Term) -> Term:
    """With odds as quotients, short sums written out, and one index for the sums over one set."""
    if head(claim) not in SIGNS:
        raise InputError("the claim is not an equation or an inequality between probabilities")
    for part in walk(claim):
        for event in conjuncts(part.children[0]) if head(part) == "P" else ():
            if head(event) == "eq" and _point(network, event) is not None:
                cause = f"{event.variables[0].name} is continuous, so one value has probability 0"
                raise InputError(cause, "Write Density(...) for its density.")
    return defined(_summed(network, claim, {}))


def _summed(network: Network, term: Term, indices: dict[Term, str]) -> Term:
    if head(term) in QUESTIONS:
        return term
    if not isinstance(term, Over):
        found = network.terms.ground(term) if isinstance(term, Var) else term
        return found.map(lambda child: _summed(network, child, indices))
    (name, members), rest = term.ranges[0], term.ranges[1:]
    members, body = network.terms.ground(members), term.body
    body = Over(term.op, rest, body) if rest else body
    count = constant(members).count() if is_constant(members) else None
    if count is not None and count <= FEW_VALUES and term.op in ("sum", "prod"):
        each = (substitute(body, {name: as_term(x)}) for x in constant(members).each())
        return (plus if term.op == "sum" else times)(*(_summed(network, t, indices) for t in each))
    if term.op != "sum":
        raise Unsupported(f"the claim takes {term.op} over a symbolic or long range")
    subjects = (t.children[0] for t in walk(body) if t.children[1:] == (Name(name),))
    usual = indices.setdefault(call("list", members, next(subjects, members)), name)
    if usual not in body.names:
        name, body = usual, substitute(body, {name: Name(usual)})
    return Over("sum", ((name, members),), _summed(network, body, indices))


def _point(network: Network, event: Term) -> Var | None:
    """The continuous variable of an equality."""
    if head(event) not in ("eq", "ne", "in"):
        return None
    if head(event) == "in" and head(event.children[1]) not in ("set", "range", "setminus"):
        return None
    variables = network.terms.ground(event).variables
    return next((v for v in variables if network.domain(v).is_continuous), None)


def is_meaningful(network: Network, probability: Term) -> bool:
    """A density names each continuous variable's value once, and under no `not` or `or`."""
    parts = [part for side in probability.children for part in conjuncts(side)]
    points = [
        (event, variable)
        for part in parts
        for event in elements(network.terms.ground(part))
        if (variable := _point(network, event)) is not None
    ]
    return len({variable for _, variable in points}) == len(points) and all(
        event in parts
        and head(event) == "eq"
        and event.children[0] == variable
        and not event.children[1].variables
        and not network.domain(variable).is_mixed
        for event, variable in points
    )


def covers(network: Network, variable: Term, members: Term) -> bool:
    """Whether a sum or integral over the set takes in each value of the variable once."""
    if not isinstance(variable, Var) or network.terms.ground(variable) != variable:
        return False
    domain = network.domain(variable)
    if domain.is_continuous:
        is_same = members.children == domain.members.children or members == REALS
        return is_same and head(members) in INTERVALS and not domain.is_mixed
    return members == domain.members


def _is_finite(network: Network, variable: Var) -> bool:
    return not variable.names and 0 < len(network.domain(variable).values or ()) <= FEW_VALUES


def _axes(network: Network, term: Term) -> Iterator[Term]:
    for probability in probabilities(term):
        if not is_meaningful(network, probability):
            raise Unsupported("a density must give each continuous variable one value, as x = t")
        for event in (
            e for side in probability.children for e in elements(network.terms.ground(side))
        ):
            if any(v.names for v in event.variables) or any(
                isinstance(t, Over) for t in walk(event)
            ):
                raise Unsupported("the claim is about a symbolic number of propositions")
            if not event.names and all(_is_finite(network, v) for v in event.variables):
                yield from event.variables
            elif isinstance(event, Var):
                raise InputError(f"{event.name} is not 0 or 1, so it is not an event")
            else:
                yield event


def setting_of(network: Network, claim: Term) -> Knowledge:
    """The claim's own events, and the variables given which some of them are independent."""
    axes = dict.fromkeys(_axes(network, claim))
    for _ in network.propositions.independences:
        for line in network.propositions.independences:
            own = {v for axis in axes for v in axis.variables}
            if sum(not own.isdisjoint(member.variables) for member in line.members) > 1:
                given = (v for term in line.given for v in term.variables)
                axes |= dict.fromkeys(v for v in given if v not in own and _is_finite(network, v))
    space = SampleSpace(network, axes)
    return Knowledge(space, (), tuple(separations(space)))
