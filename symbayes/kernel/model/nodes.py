"""A draw, with its distribution in each case; and the walk from draws to their ancestors."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType

from symbayes.kernel.caching import remembered
from symbayes.kernel.errors import InputError, Place, SymbayesError, Unsupported
from symbayes.kernel.evaluation.arithmetic import Value, is_known
from symbayes.kernel.model import laws
from symbayes.kernel.model.folding import constant, folded
from symbayes.kernel.model.names import at_own, name_of
from symbayes.kernel.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    Var,
    both,
    conjuncts,
    head,
    kept_on_term,
    prob,
)

LONGEST = 50_000  # steps of a chain that are gone through one by one
LONGEST_SYMBOLIC = 50  # a walk from x[n] that has not ended after so many steps never will


@dataclass(frozen=True)
class DrawCase:
    event: Term
    law: Term
    place: Place | None = field(compare=False)
    is_otherwise: bool = False
    constant: str | None = None  # the name for a Proportional's total weight

    @remembered
    def key(self) -> Mapping[Term, Term] | None:
        """The values that the event gives to variables, if that is all that it does."""
        pairs = [as_assignment(part) for part in conjuncts(self.event)]
        found = dict(pair for pair in pairs if pair is not None and not pair[1].names)
        return MappingProxyType(found) if len(found) == len(pairs) else None


@dataclass(frozen=True, eq=False)
class Node:
    """The cases are in order: an `otherwise` comes last, with the event TRUE.

    An item of a chain at a symbolic index has no density of its own. Its parents are the `origin`:
    the start of the chain, and what all the steps share. `step` is its draw from the item before.
    """

    targets: tuple[Var, ...]
    cases: tuple[DrawCase, ...]
    step: Node | None = None
    origin: tuple[Var, ...] = ()

    @remembered
    def parents(self) -> tuple[Var, ...]:
        if self.step is not None:
            return self.origin
        named = (v for case in self.cases for t in (case.event, case.law) for v in t.variables)
        return tuple(v for v in dict.fromkeys(named) if v not in self.targets)

    @remembered
    def is_separable(self) -> bool:
        """Whether the density is known of any of the targets without the others."""
        return all(head(case.law) == "Multinomial" for case in self.cases)

    @remembered
    def conditional(self) -> Term:
        """P(targets | parents), with each variable at its own value."""
        return prob(both(*map(at_own, self.targets)), both(*map(at_own, self.parents)))

    @remembered
    def rows(self) -> Mapping[tuple[Value, ...], DrawCase] | None:
        """The case for each list of the parents' values, if each case is just one such list."""
        found = {}
        for case in self.cases if self.step is None else ():
            if case.key is None or len(case.key) != len(self.parents) or case.law.variables:
                return None
            found[tuple([constant(case.key.get(v, TRUE)) for v in self.parents])] = case
        is_plain = all(map(is_known, {x for row in found for x in row}))
        is_own = all(v not in self.targets for case in self.cases for v in case.key or ())
        is_table = is_plain and is_own and len(found) == len(self.cases)
        return MappingProxyType(found) if is_table else None

    @remembered
    def supports(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(laws.support(case.law) for case in self.cases))

    @property
    def pattern(self) -> Node:
        """The draw of which this is a copy in other variables, or else itself."""
        return self

    def parents_under(self, values: Mapping[Term, Term]) -> tuple[Var, ...]:
        """The parents that still matter, once some have values."""
        if values.keys().isdisjoint(self.parents):
            return self.parents
        rest = tuple([v for v in self.parents if v not in values])
        return self.under(values).parents if rest and self.pattern.rows is None else rest

    def under(self, values: Mapping[Term, Term]) -> Node:
        """The draw once some of its parents have values."""
        known: dict[Term, Term] = {v: values[v] for v in self.parents if v in values}
        if not known:
            return self
        if self.step is not None:
            return replace(self, origin=tuple(v for v in self.origin if v not in known))
        cases = []
        for case in self.cases:
            event = folded(case.event, known)
            if event not in (FALSE, ZERO):
                event = TRUE if event == ONE else event
                cases.append(replace(case, event=event, law=folded(case.law, known)))
            if event == TRUE:
                break
        return Node(self.targets, tuple(cases))

    def point(self, target: Var) -> Term | None:
        """The one value that the draw takes, if it is certain."""
        first = self.cases[0] if self.cases and self.step is None else None
        if first is None or first.event != TRUE or head(first.law) != "Exactly":
            return None
        value = first.law.children[0]
        value = value.children[self.targets.index(target)] if head(value) == "list" else value
        return None if value.variables else value


@kept_on_term
def as_assignment(event: Term) -> tuple[Term, Term] | None:
    """The variable and its value, if the event says no more."""
    return value_given(event, Var)


def value_given(event: Term, subject: type[Term]) -> tuple[Term, Term] | None:
    """The same, of any kind of subject."""
    kind, args = event.head, event.children
    if isinstance(event, subject):
        return event, ONE
    if kind == "not" and isinstance(args[0], subject):
        return args[0], ZERO
    if kind == "eq":
        side, value = args if args[0].variables else args[::-1]
        if isinstance(side, subject) and side.variables and not value.variables:
            return side, value
    return None


def ancestors(
    node_of: Callable[[Var], Node], variables: Iterable[Var], fixed: Mapping[Term, Term]
) -> list[Var]:
    """Depth first, on a stack of its own, since a chain may be longer than Python's."""
    done: dict[Var, None] = {}
    path: dict[Var, Node] = {}
    stack = [iter(variables)]
    while stack:
        for variable in stack[-1]:
            if variable not in done and variable not in fixed:
                longest = LONGEST_SYMBOLIC if variable.names else LONGEST
                if variable in path or len(path) > longest:
                    raise _why_unending(path, variable)
                node = path[variable] = node_of(variable)
                stack.append(iter(node.parents_under(fixed) if fixed else node.parents))
                break
        else:
            stack.pop()
            if path:
                variable, node = path.popitem()
                done |= dict.fromkeys((variable,) if node.is_separable else node.targets)
    return list(done)


def _why_unending(path: Mapping[Var, Node], variable: Var) -> SymbayesError:
    if variable in path:
        names = " and ".join(map(name_of, list(path)[list(path).index(variable) :]))
        mend = "Let one of them be drawn first, or state the probabilities as facts."
        place = path[variable].cases[0].place
        return InputError(f"{names} depend on each other in a cycle", mend, place)
    if variable.names:
        return Unsupported(f"{variable.name} depends on a symbolic number of others")
    cause = f"{variable.name} is a chain of more than the limit of {LONGEST:,} steps"
    return Unsupported(cause, "If every step is alike, make the length a symbol.")
