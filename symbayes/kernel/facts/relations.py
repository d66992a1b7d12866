"""Relations between probabilities, as terms."""

from __future__ import annotations

from symbayes.kernel.errors import Unsupported
from symbayes.kernel.terms import QUESTIONS, Term, call, head, prob

SIGNS = {"eq": {0}, "ge": {0, 1}, "gt": {1}, "le": {0, 1}, "lt": {1}}  # of the `excess`
_NEGATED = {"ne": "eq", "ge": "lt", "le": "gt"}


def excess(relation: Term) -> Term:
    """The side that is said to be the larger, less the other."""
    left, right = relation.children
    return right - left if head(relation) in ("le", "lt") else left - right


def defined(term: Term) -> Term:
    """With odds, Bayes factors and densities written as probabilities."""
    kind, args = head(term), term.children
    if kind == "Odds":
        return call("div", prob(args[0], args[2]), prob(args[1], args[2]))
    if kind == "BayesFactor":
        return call("div", prob(args[2], args[0]), prob(args[2], args[1]))
    if kind in ("P", "Density"):
        return prob(*args)
    if kind in QUESTIONS:
        raise Unsupported(f"facts and identities are about probabilities, and {kind} is not one")
    return term.map(defined)


def opposite(event: Term) -> Term | None:
    """The event as whose negation this one is read: A for `not A`, and x < 1 for x >= 1."""
    if head(event) in _NEGATED:
        return call(_NEGATED[head(event)], *event.children)
    return event.children[0] if head(event) == "not" else None


def probabilities(term: Term) -> list[Term]:
    if head(term) == "P":
        return [term]
    return list(dict.fromkeys(p for child in term.children for p in probabilities(child)))
