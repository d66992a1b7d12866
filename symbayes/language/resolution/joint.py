"""Joint draws that fall apart into a draw for each of their variables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from symbayes.kernel.operators.structure import SETS
from symbayes.kernel.terms import (
    ONE,
    REALS,
    Term,
    Var,
    both,
    call,
    conjuncts,
    head,
    operands,
    times,
    walk,
)
from symbayes.language.resolution.statements import Define, Draw, Statement


def independently(statements: Sequence[Statement]) -> list[Statement]:
    """A joint Proportional of one factor for each variable is a draw for each.

    That matters if it is improper: a flat prior on which no data bear is then left aside.
    """
    joint = defaultdict(list)
    for line in statements:
        if isinstance(line, Draw) and len(line.targets) > 1:
            joint[line.targets].append(line)
    defined = {v.name for s in statements if joint and isinstance(s, Define) for v in _random(s)}
    apart: dict[Statement, list[Draw]] = {}
    for lines in joint.values():
        found: dict[Statement, list[Draw]]
        found = {line: _separately(line, defined) for line in lines}
        apart |= found if all(found.values()) else {}
    if not apart:
        return list(statements)
    return [each for line in statements for each in apart.get(line, [line])]


def _random(line: Define) -> tuple[Var, ...]:
    """The defined name, if it may stand for some of the variables of a draw."""
    return line.target.variables[:1] if line.value.variables else ()


def _separately(line: Draw, defined: set[str]) -> list[Draw]:
    """Nothing, unless the weight and the region both fall apart."""
    if not _is_in_own_terms(line, defined):
        return []
    weight, region = line.distribution.children
    is_set = head(region) in SETS
    top, bottom = weight.children if head(weight) == "div" else (weight, ONE)
    lists = (operands(top, "mul"), operands(bottom, "mul"), () if is_set else conjuncts(region))
    owners = {part: _owners(part, line.targets) for part in chain(*lists)}
    if any(len(own) > 1 for own in owners.values()):
        return []
    return [
        _alone(line, target, [[p for p in parts if target in owners[p]] for parts in lists])
        for target in line.targets
    ]


def _is_in_own_terms(line: Draw, defined: set[str]) -> bool:
    """Whether it is a Proportional that names its variables directly, and not in a set."""
    law, names = line.distribution, {t.name for t in line.targets if isinstance(t, Var)}
    if head(law) != "Proportional" or len(law.children) != 2:
        return False
    if head(law.children[1]) in SETS and set(law.children[1].variables) & set(line.targets):
        return False
    return all(v.name not in defined | names or v in line.targets for v in law.variables)


def _alone(line: Draw, target: Term, parts: Sequence[Sequence[Term]]) -> Draw:
    """One variable's draw, from its own factors above and below the line, and its own tests."""
    (above, below, tests), region = parts, line.distribution.children[1]
    if head(region) not in SETS:
        region = both(*tests) if tests else REALS
    law = call("Proportional", times(*above) / times(*below), region)
    return replace(line, targets=(target,), distribution=law)


def _owners(part: Term, targets: Sequence[Term]) -> list[Term]:
    """The variables that a factor is about. One that is about none goes with the first."""
    return [target for target in targets if target in walk(part)] or [targets[0]]
