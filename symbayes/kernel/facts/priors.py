"""A model whose propositions are drawn from the joint table that its facts give them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from symbayes.kernel.evaluation.arithmetic import as_term, assignments
from symbayes.kernel.model.network import Network
from symbayes.kernel.terms import ONE, ZERO, Term, Var, both, call, conjuncts, head, prob


def free_causes(network: Network, question: Term) -> list[Var] | None:
    """The propositions behind a mean or a question about draws, if no fact is about a draw."""
    propositions = network.propositions
    named = network.terms.ground(call("list", *question.children)).variables
    if any(v.names for v in named):
        return None
    if head(question) == "P" and all(map(propositions.is_free, named)):
        return None
    stated = {v for line in propositions.lines for v in line}
    if not all(map(propositions.is_free, stated.intersection(propositions.linked(named)))):
        return None
    found = [v for v in propositions.with_causes(named) if propositions.is_free(v)]
    return found if found and all(network.domain(v).values for v in found) else None


def _rows(network: Network, variables: list[Var]) -> Iterator[tuple[Var, Term, list[Term]]]:
    for k, variable in enumerate(variables):
        earlier = {str(j): network.domain(v).values or () for j, v in enumerate(variables[:k])}
        for known in assignments(earlier):
            parts = (network.takes(variables[int(j)], as_term(x)) for j, x in known.items())
            yield variable, both(*parts), list(map(as_term, network.domain(variable).values or ()))


def needed(network: Network, variables: list[Var], values: Mapping[Term, Term]) -> Iterable[Term]:
    """The probabilities of each variable given those before it, as far as `values` allow them.

    `values` may grow as they are gone through: nothing is needed given what cannot happen.
    """
    for variable, given, members in _rows(network, variables):
        if not _is_null(given, values):
            yield from (prob(network.takes(variable, x), given) for x in members)


def _is_null(given: Term, values: Mapping[Term, Term]) -> bool:
    parts = conjuncts(given)
    return any(values.get(prob(part, both(*parts[:k]))) == ZERO for k, part in enumerate(parts))


def with_priors(network: Network, variables: list[Var], values: Mapping[Term, Term]) -> Network:
    draws = []
    for variable, given, members in _rows(network, variables):
        if _is_null(given, values):
            shares: list[Term] = [ONE, *[ZERO] * (len(members) - 1)]
        else:
            shares = [values[prob(network.takes(variable, x), given)] for x in members]
        law = call("table", *(call("pair", *pair) for pair in zip(members, shares, strict=True)))
        draws.append((variable, law, given))
    inner: Network = network.propositions.facts.with_draws(draws)
    return inner
