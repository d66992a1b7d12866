"""Joint draws that fall apart into a draw for each of their variables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from symbayes.kernel.terms import (
    ONE,
    REALS,
    TRUE,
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
from symbayes.language.resolution.vocabulary import SETS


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
    law, names = line.distribution, {t.name for t in line.targets if isinstance(t, Var)}
    if head(law) != "Proportional" or len(law.children) != 2:
        return []
    if any(v.name in defined | names and v not in line.targets for v in law.variables):
        return []
    weight, region = law.children
    top, bottom = weight.children if head(weight) == "div" else (weight, ONE)
    lists = (operands(top, "mul"), operands(bottom, "mul"), conjuncts(region))
    if head(region) in SETS:
        lists = (*lists[:2], ())
    owners = {part: _owners(part, line.targets) for parts in (*lists, [region]) for part in parts}
    if any(len(owners[part]) > 1 for parts in lists for part in parts):
        return []
    if head(region) in SETS and not set(region.variables).isdisjoint(line.targets):
        return []
    draws = []
    for target in line.targets:
        above, below, tests = ([p for p in parts if target in owners[p]] for parts in lists)
        own = region if head(region) in SETS else both(*tests)
        law = call("Proportional", times(*above) / times(*below), REALS if own == TRUE else own)
        draws.append(replace(line, targets=(target,), distribution=law))
    return draws


def _owners(part: Term, targets: Sequence[Term]) -> list[Term]:
    """The variables that a factor is about. One that is about none goes with the first."""
    return [target for target in targets if target in walk(part)] or [targets[0]]
