"""From the lines that declare a variable to its draw."""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable, Iterator, Mapping, Sequence

from symbayes.kernel.caching import remembered
from symbayes.kernel.errors import InputError, SymbayesError, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.evaluation.quoting import quote
from symbayes.kernel.model import laws
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.nodes import DrawCase, Node
from symbayes.kernel.terms import (
    ONE,
    TRUE,
    Name,
    Over,
    Term,
    Var,
    both,
    call,
    num,
    replace,
    substitute,
    walk,
)
from symbayes.language.compiling.standard import plain
from symbayes.language.compiling.unfold import Unfolder
from symbayes.language.resolution.statements import OTHERWISE, Draw, Statement

Instances = Sequence[tuple[Statement, Mapping[str, Term]]]


class Draws:
    """The items of a plate are mostly alike, so one is read in full and the others are renamed."""

    def __init__(self, terms: Unfolder) -> None:
        self._terms = terms
        self._slots: dict[int, tuple[Var, ...] | None] = {}
        self._patterns: dict[Hashable, tuple[Node, tuple[Var, ...]]] = {}

    def of(self, variable: Var, constants: Mapping[Draw, str]) -> Node:
        terms = self._terms
        is_vector = terms.is_vector(variable.name)
        item = Var(variable.name, variable.index[:-1]) if is_vector else variable
        found = list(terms.instances(item))
        likeness = None if is_vector else self._likeness(variable, found)
        if likeness is None:
            return _read(terms, variable, item, found, constants)
        key, named = likeness
        if key not in self._patterns:
            self._patterns[key] = _read(terms, variable, item, found, constants), named
            return self._patterns[key][0]
        pattern, old = self._patterns[key]
        return _Renamed(pattern, dict(zip(old, named, strict=True)))

    def _likeness(self, variable: Var, found: Instances) -> tuple[Hashable, tuple[Var, ...]] | None:
        """A key that items share if their draws differ only in these variables."""
        key: list[Hashable] = []
        named = {variable: 0}
        if not found or variable.names:
            return None
        for line, binding in found:
            if id(line) not in self._slots:
                self._slots[id(line)] = _slots(line)
            if (slots := self._slots[id(line)]) is None:
                return None
            key.append(id(line))
            try:
                values = [_filled(self._terms, slot, binding) for slot in slots]
            except SymbayesError:  # in a branch that this item may not take
                return None
            for value in values:
                places = [named.setdefault(v, len(named)) for v in value.variables]
                if any(v.names for v in value.variables):
                    return None
                if isinstance(value, Var):
                    key.append(places[0])
                else:
                    blanks = (Name(f"#{place}") for place in places)
                    key.append(replace(value, dict(zip(value.variables, blanks, strict=True))))
        return tuple(key), tuple(named)


class _Renamed(Node):
    """Its cases are written only if they are wanted: a table of numbers is the pattern's."""

    pattern: Node = None  # type: ignore[assignment]
    _names: dict[Term, Term]

    def __init__(self, pattern: Node, names: Mapping[Var, Var]) -> None:
        vars(self).update(
            pattern=pattern,
            _names=names,
            targets=tuple([names[v] for v in pattern.targets]),
            parents=tuple([names[v] for v in pattern.parents]),
            is_separable=pattern.is_separable,
        )

    @remembered
    def cases(self) -> tuple[DrawCase, ...]:
        return tuple(
            dataclasses.replace(
                c, event=replace(c.event, self._names), law=replace(c.law, self._names)
            )
            for c in self.pattern.cases
        )


def _slots(line: Statement) -> tuple[Var, ...] | None:
    """The variables of a plate's line, if the plate's indices occur only in them."""
    if not isinstance(line, Draw) or not line.plates or len(line.targets) > 1:
        return None
    whole, indices = call("list", line.case, line.distribution), dict(line.plates).keys()
    slots = tuple(dict.fromkeys(_outermost(whole)))
    is_steady = replace(whole, dict.fromkeys(slots, ONE)).names.isdisjoint(indices)
    return slots if is_steady and not whole.has(Over) else None


def _outermost(term: Term) -> Iterator[Var]:
    if isinstance(term, Var):
        yield term
    else:
        for child in term.children:
            yield from _outermost(child)


def _filled(terms: Unfolder, slot: Var, binding: Mapping[str, Term]) -> Term:
    """The same as grounding the slot with its indices put in, but quick where they are sums."""
    if slot.index and len(slot.variables) == 1 and slot.names <= binding.keys():
        known = {name: constant(value) for name, value in binding.items()}
        index = [constant(position, known) for position in slot.index]
        if all(type(position) is int for position in index):
            return terms.ground(Var(slot.name, tuple(map(as_term, index))))
    return terms.ground(substitute(slot, binding))


def _read(
    terms: Unfolder, variable: Var, item: Var, found: Instances, constants: Mapping[Draw, str]
) -> Node:
    name, is_vector = variable.name, terms.is_vector(variable.name)
    cases = []
    drawn: tuple[Var, ...] = (variable,)
    for line, binding in found:
        if not isinstance(line, Draw):
            cause = f"{name_of(variable)} has a range but no distribution"
            raise InputError(cause, f"Draw it, as in {name} ~ Uniform(...).", line.place)
        if len(line.targets) > 1:
            drawn = tuple(terms.ground(substitute(t, binding)).variables[0] for t in line.targets)
        try:
            law = plain(terms.ground(substitute(line.distribution, binding)), drawn)
            is_last = line.case == OTHERWISE
            event = TRUE if is_last else terms.ground(substitute(line.case, binding))
            if any(isinstance(t, Over) and t.variables for t in walk(both(event, law))):
                raise Unsupported("a draw depends on a symbolic number of variables")
        except SymbayesError as error:
            error.place = error.place or line.place
            raise
        cases.append(DrawCase(event, law, line.place, is_last, constants.get(line)))
        if is_vector:
            count = len(law.children[-1].children)
            drawn = tuple(Var(name, (*item.index, num(k + 1))) for k in range(count))
    if not cases:
        raise InputError(f"there is no {name_of(variable)}", place=terms.lines[name][0].place)
    node = Node(drawn, tuple(sorted(cases, key=lambda case: case.is_otherwise)))
    is_chain = variable.names and any(parent.name == name for parent in node.parents)
    return _along_chain(terms, node, [line for line, _ in found]) if is_chain else node


def _along_chain(terms: Unfolder, step: Node, lines: list[Statement]) -> Node:
    (variable,), plates = step.targets[:1], {line.plates for line in lines}
    previous = Var(variable.name, (quote(constant(variable.index[-1] - 1)),))
    shared = [parent for parent in step.parents if parent != previous]
    (i, extent), *more = plates.pop() or [("", TRUE)]
    parts = (t for line in lines if isinstance(line, Draw) for t in (line.case, line.distribution))
    is_steady = all(i not in replace(t, dict.fromkeys(t.variables, ONE)).names for t in parts)
    is_plain = all(terms.target(line, variable.name) == (Name(i),) for line in lines)
    has_own = any(v.names or v.name == variable.name for v in shared)
    supports = (laws.support(case.law) for case in step.cases)
    if (
        plates
        or more
        or has_own
        or not (is_steady and is_plain)
        or any(s.variables for s in supports)
    ):
        cause = f"{variable.name} is a chain of symbolic length whose steps are not one table"
        raise Unsupported(cause, "Give the length a value with `set`.")
    start = Var(
        variable.name,
        (quote(constant(terms.ground(extent).children[0] - 1)),),
    )
    return Node(step.targets, step.cases, step, (start, *shared))
