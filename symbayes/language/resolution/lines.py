"""The parts that statements of every kind have."""

from __future__ import annotations

from symbayes.kernel.terms import Name, Term, Var, head
from symbayes.language.resolution.statements import (
    Assume,
    Define,
    Draw,
    Fact,
    Independent,
    Ranged,
    Statement,
    Symbol,
)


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


def split_target(target: Term) -> tuple[str, tuple[Term, ...]]:
    """The name and the indices of a variable or an indexed symbol."""
    base, *index = target.children if head(target) == "index" else (target,)
    assert isinstance(base, Name | Var)
    return base.name, tuple(index) or target.children
