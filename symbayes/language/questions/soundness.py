"""Whether a model is sound: each validity condition has to fail with probability 0.

The search finds a lemma for that probability, and the kernel checks it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from symbayes.kernel.clock import tick
from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Lemma, Step
from symbayes.kernel.errors import InputError, OutOfTime, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.model.nodes import Node
from symbayes.kernel.replay import check_step
from symbayes.kernel.rules.substitution import Algebra
from symbayes.kernel.terms import TRUE, ZERO, Range, Term, Var, call, head, prob, substitute
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.compiling.validate import Doubt, doubts
from symbayes.language.questions.posing import READER
from symbayes.language.resolution.statements import Define, Draw, Symbol
from symbayes.printing.text import text
from symbayes.runtime import limits
from symbayes.solvers.integration.definite import Divergent

WHOLE_PLATE = 20_000  # of a longer plate of draws, only the ends are examined in advance
QUICK = 100_000  # cells; a check that needs a larger table waits until a question needs its line


# Finds a lemma for a goal, for all values in the ranges. Nothing that it gives is trusted.
Search = Callable[[CompiledModel, Term, tuple[Range, ...]], Lemma]


def check_draws(network: CompiledModel, search: Search) -> None:
    """Raise the first fault of the model's draws and definitions."""
    seen: set[Node] = set()
    for line in (line for line in network.statements if isinstance(line, Draw | Define)):
        target = line.targets[0] if isinstance(line, Draw) else line.target
        for ranges, item in _items(network, target, line.plates, ()):
            tick("checking the model")
            inner = network.within(ranges)
            try:
                if isinstance(line, Draw):
                    _examine(inner, inner.terms.ground(item).variables, ranges, seen, search)
                elif not ranges:
                    inner.terms.ground(item)  # refuses a definition that has no meaning
            except InputError as error:
                error.place = error.place or line.place
                raise
            except OutOfTime:
                raise
            except Unsupported:
                continue  # it is refused when a question needs it
    propositions = network.propositions
    for k, group in enumerate(propositions.groups):
        if propositions.is_table(k):
            _examine(network, filter(propositions.is_free, group), (), seen, search)


def check_value(network: CompiledModel, name: str, values: Mapping[str, Term]) -> None:
    """Refuse a value that is set for a symbol outside its range."""
    line, value = network.terms.lines[name][0], network.terms.ground(values[name])
    if value.variables:
        raise InputError(f"{name} is set to something random")
    if not isinstance(line, Symbol):
        return
    members = network.terms.ground(substitute(line.domain, values))
    if (head(value) == "list") != bool(line.plates):
        raise InputError(f"{name} takes {'a list' if line.plates else 'one value'}")
    if line.plates:
        size = constant(network.terms.ground(substitute(line.plates[0][1], values))).count()
        if size != len(value.children):
            raise InputError(
                f"{name} needs {size or 'a set number of'} entries, not {len(value.children)}"
            )
    for item in value.children if line.plates else [value]:
        if members.names and not item.names and not line.plates:  # the rest is assumed of those
            is_inside = not network.is_certain(call("not", call("in", item, members)))
        else:
            is_own = members.names & set(dict(line.plates))
            is_inside = bool(is_own) or network.has_member(members, item)
        if not is_inside:
            raise InputError(f"{name} = {text(item)} is outside its range {text(members)}")


def _items(
    network: CompiledModel, target: Term, plates: tuple[Range, ...], ranges: tuple[Range, ...]
) -> Iterable[tuple[tuple[Range, ...], Term]]:
    """The items that a line declares; of a symbolic plate, a typical one."""
    if not plates:
        yield ranges, target
        return
    (name, members), rest = plates[0], plates[1:]
    members = network.terms.ground(members)
    count = constant(members).count() if is_constant(members) else None
    if count is None:
        members = call("range", members.children[0], call("inf")) if members.variables else members
        yield from _items(network, target, rest, (*ranges, (name, members)))
        return
    values = (
        constant(members).each() if count <= 100_000 else [constant(e) for e in members.children]
    )
    for value in values if count <= WHOLE_PLATE else (*values[:2], values[-1]):
        known = {name: as_term(value)}
        inner = tuple((n, substitute(s, known)) for n, s in rest)
        yield from _items(network, substitute(target, known), inner, ranges)


def _examine(
    network: CompiledModel,
    variables: Iterable[Var],
    ranges: tuple[Range, ...],
    seen: set[Node],
    search: Search,
) -> None:
    for variable in variables:
        node = network.node(variable)
        if node in seen:
            continue
        seen.add(node)
        drawn = (p for p in node.parents if not p.names and not network.propositions.is_free(p))
        if variable in node.parents or any(network.node(p) not in seen for p in drawn):
            network.ancestors([variable])  # refuses a cycle
        for doubt in doubts(network, node):
            try:
                with limits.limits(cells=min(limits.current().cells, QUICK)):
                    _settle(network, doubt, ranges, search)
            except OutOfTime:
                raise
            except Unsupported:
                later = partial(_settle, network, doubt, ranges, search)
                network.deferred.append((variable.name, later))


def _settle(
    network: CompiledModel, doubt: Doubt, ranges: tuple[Range, ...], search: Search
) -> None:
    """Raise the doubt's error if the fault can arise, and Unsupported if that is not known."""
    try:
        if doubt.event == TRUE or _can_happen(network, doubt, ranges, search):
            raise doubt.error
    except OutOfTime:
        raise
    except Unsupported as error:
        raise Unsupported(
            f"the model may be sound, but it could not be ruled out that {doubt.error.cause}",
            f"In checking that, {error.cause}. {error.mend}".strip(),
            doubt.error.place,
        ) from None


def _can_happen(
    network: CompiledModel, doubt: Doubt, ranges: tuple[Range, ...], search: Search
) -> bool:
    goal = prob(call("holds", doubt.event))
    try:
        lemma = search(network, goal, ranges)
    except Divergent as error:
        if doubt.is_in_range:
            return True
        raise Unsupported(f"the integral over {error.name} has no value") from None
    if not Context(network, lemma.ranges).same(lemma.value, ZERO):
        return True
    declared = {*ranges, *((name, domain.members) for name, domain in network.symbols.items())}
    citing = Step(Algebra((lemma,)), ZERO)
    if not declared.issuperset(lemma.ranges) or check_step(
        goal, citing, network, lemma.ranges, READER
    ):
        raise Unsupported(f"{text(goal)} is shown to be 0 for only some values of the symbols")
    return False
