"""The lines of a model, as the notation and the builder both produce them."""

from __future__ import annotations

from dataclasses import dataclass, field

from symbayes.kernel.errors import Place
from symbayes.kernel.terms import TRUE, Name, Range, Term, Var, call, head

OTHERWISE = call("otherwise")
CONSISTENT = call("consistent")  # that the facts can all hold, where it is not known when they do


@dataclass(frozen=True, kw_only=True)
class Statement:
    """`plates` are the `for` clauses that end the line, outermost first."""

    plates: tuple[Range, ...] = ()
    place: Place | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Define(Statement):
    """`target = value`: a constant, a list, or a function of variables."""

    target: Term
    value: Term


@dataclass(frozen=True)
class Symbol(Statement):
    """`symbol target in domain`"""

    target: Term
    domain: Term


@dataclass(frozen=True)
class Assume(Statement):
    """`assume relation`"""

    relation: Term


@dataclass(frozen=True)
class Implied(Assume):
    """A relation without which the facts `about` some variables cannot hold. No one types it.

    They can hold wherever it and the `further` condition do, which no range can express.
    """

    about: tuple[Term, ...] = ()
    further: Term = TRUE


@dataclass(frozen=True)
class Draw(Statement):
    """`targets | case ~ distribution`. The case is TRUE, OTHERWISE or an event."""

    targets: tuple[Term, ...]
    distribution: Term
    case: Term = TRUE


@dataclass(frozen=True)
class Fact(Statement):
    """A relation between probabilities, such as `P(A | B) = 0.3`."""

    relation: Term


@dataclass(frozen=True)
class Independent(Statement):
    """`independent members | given`"""

    members: tuple[Term, ...]
    given: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Ranged(Statement):
    """`target in domain`: a variable with no distribution."""

    target: Term
    domain: Term


def targets_of(statement: Statement) -> tuple[Term, ...]:
    """What the statement declares."""
    if isinstance(statement, Draw):
        return statement.targets
    return (statement.target,) if isinstance(statement, Define | Symbol | Ranged) else ()


def value_of(statement: Statement) -> Term | None:
    """The value, range or distribution that the statement gives its targets."""
    if isinstance(statement, Draw):
        return statement.distribution
    if isinstance(statement, Symbol | Ranged):
        return statement.domain
    return statement.value if isinstance(statement, Define) else None


def terms_of(statement: Statement) -> tuple[Term, ...]:
    """Every term in the statement, in a fixed order, ending with the sets of its plates."""
    found = list(targets_of(statement))
    if (value := value_of(statement)) is not None:
        found.append(value)
    if isinstance(statement, Draw):
        found.append(statement.case)
    elif isinstance(statement, Assume | Fact):
        found.append(statement.relation)
    elif isinstance(statement, Independent):
        found += [*statement.members, *statement.given]
    return (*found, *(domain for _, domain in statement.plates))


def name_and_indices(target: Term) -> tuple[str, tuple[Term, ...]]:
    """The name and the indices of a resolved variable or indexed symbol."""
    base, *index = target.children if head(target) == "index" else (target,)
    assert isinstance(base, Name | Var)
    return base.name, tuple(index) or target.children
