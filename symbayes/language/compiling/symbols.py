"""The symbols of a model: their ranges, what is assumed of them, and values for them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType

import sympy

from symbayes.kernel.algebra.assumptions import POSITIVE, Assumptions
from symbayes.kernel.algebra.values import Span
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import Members
from symbayes.kernel.model import domains
from symbayes.kernel.model.conditionals import WIDTH
from symbayes.kernel.model.domains import Domain
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.laws import membership
from symbayes.kernel.terms import FALSE, Over, Term, Var, both, conjuncts, fresh, substitute
from symbayes.language.compiling.unfold import Unfolder
from symbayes.language.resolution.rewriting import rewritten
from symbayes.language.resolution.statements import (
    Assume,
    Define,
    Draw,
    Implied,
    Statement,
    Symbol,
    name_and_indices,
    targets_of,
)


def normalisers(statements: Sequence[Statement], taken: Iterable[str]) -> dict[Draw, str]:
    """A new name for the total weight of each Proportional draw."""
    names: dict[Draw, str] = {}
    for line in statements:
        if isinstance(line, Draw) and line.distribution.head == "Proportional":
            name = "Z_" + name_and_indices(line.targets[0])[0]
            names[line] = fresh(name, [*taken, *names.values()])
    return names


def declarations(
    statements: Sequence[Statement], terms: Unfolder, constants: Iterable[str]
) -> tuple[Mapping[str, Domain], tuple[Term, ...], Assumptions]:
    """The domains of the plain symbols, the `assume` lines, and all of it as constraints.

    Raises an InputError if no values of the symbols meet the lines.
    """
    symbols, assumed = _ranges([s for s in statements if isinstance(s, Symbol)], terms)
    relations = []
    for line in statements:
        if isinstance(line, Assume):
            relation = Over("all", line.plates, line.relation) if line.plates else line.relation
            relations.append(relation)
            rest = _strike_off(symbols, terms.under(assumed).ground(relation))
            assumed = assumed.assuming(truth := constant.expression(rest))
            if truth == 0 or any(not assumed.bounds(e).signs() for e, _ in assumed.constraints):
                subject = "facts" if isinstance(line, Implied) else "assumption"
                cause = f"the {subject} cannot hold, with the values and ranges given"
                raise InputError(cause, place=line.place)
    for name in (*constants, WIDTH.name):
        assumed = assumed.given(sympy.Symbol(name), POSITIVE)
    return MappingProxyType(symbols), tuple(relations), assumed


def _ranges(lines: Sequence[Symbol], terms: Unfolder) -> tuple[dict[str, Domain], Assumptions]:
    symbols, assumed, items = {}, Assumptions(), {}
    for line in lines:
        (name, index), members = name_and_indices(line.target), terms.ground(line.domain)
        if index:
            indices = tuple(map(constant.expression, index))
            items[sympy.Symbol(name)] = indices, _span_of_items(line, members)
            continue
        found: Members = constant(members)
        if found.without and found.count() is None:
            mend = f"Give it the whole range, and add a line such as `assume {name} != 0`."
            raise Unsupported(f"the range of {name} has gaps", mend, line.place)
        symbols[name] = domains.of_set(members)
        own = domains.knowing(Assumptions(), {name: symbols[name]})
        if symbols[name].values == () or not own.bounds(sympy.Symbol(name)).signs():
            raise InputError(f"the range of {name} is empty", place=line.place)
        assumed = Assumptions(
            assumed.constraints + own.constraints, assumed.integers | own.integers
        )
    return symbols, replace(assumed, items=MappingProxyType(items))


def _span_of_items(line: Symbol, members: Term) -> Span:
    found: Members = constant(members)
    span = domains.of_set(members).span if found.span is None or found.without else found.span
    if span is None:
        raise Unsupported("an indexed symbol must range over numbers", place=line.place)
    return span


def _strike_off(symbols: dict[str, Domain], relation: Term) -> Term:
    """Strike off the listed values that an assumption rules out. Gives what else it says."""
    rest = []
    for part in conjuncts(relation):
        name = min(part.names, default="")
        values = symbols[name].values if part.names == {name} and name in symbols else None
        kept = [x for x in values or () if constant.truth(part)({name: x}) != 0]
        if values and not kept:
            return FALSE
        if values and len(kept) < len(values):
            symbols[name] = domains.listed(kept)
        if not any(isinstance(x, str) for x in values or ()):
            rest.append(part)
    return both(*rest)


def with_values(statements: Sequence[Statement], values: Mapping[str, Term]) -> list[Statement]:
    """The lines in which some symbols or constants have these values."""
    changed: dict[int | str, Statement] = {}
    for position, line in enumerate(statements):
        name = name_and_indices(targets_of(line)[0])[0] if isinstance(line, Define | Symbol) else ""
        if name not in values:
            changed[position] = rewritten(line, lambda term: substitute(term, values))
        elif isinstance(line, Define):
            changed[name] = Define(Var(name), values[name], place=line.place)
        elif isinstance(line, Symbol) and not line.plates and not values[name].names:
            if (members := substitute(line.domain, values)).names:  # it bounds the other symbols
                inside = membership(values[name], members, is_integer=True)
                changed[position] = Assume(inside, place=line.place)
    return list(changed.values())
