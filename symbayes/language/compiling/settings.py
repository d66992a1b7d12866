"""Values for symbols and constants, put into the lines of a model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from symbayes.kernel.model.laws import membership
from symbayes.kernel.terms import Term, Var, substitute
from symbayes.language.resolution.lines import split_target, targets_of
from symbayes.language.resolution.rewriting import rewritten
from symbayes.language.resolution.statements import Assume, Define, Statement, Symbol


def with_values(statements: Sequence[Statement], values: Mapping[str, Term]) -> list[Statement]:
    changed: dict[Any, Statement] = {}
    for position, line in enumerate(statements):
        name = split_target(targets_of(line)[0])[0] if isinstance(line, Define | Symbol) else ""
        if name not in values:
            changed[position] = rewritten(line, lambda term: substitute(term, values))
        elif isinstance(line, Define):
            changed[name] = Define(Var(name), values[name], place=line.place)
        elif isinstance(line, Symbol) and not line.plates and not values[name].names:
            if (members := substitute(line.domain, values)).names:  # it bounds the other symbols
                inside = membership(values[name], members, is_integer=True)
                changed[position] = Assume(inside, place=line.place)
    return list(changed.values())
