"""Refusing a question where Python or SymPy may have changed what its author wrote.

SymPy simplifies by a symbol's assumptions before symbayes sees the expression: `Abs(x)` is `x` if x
is positive. That is sound only if the model keeps x positive.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

import sympy

from symbayes.kernel.errors import InputError, Place, Unsupported
from symbayes.kernel.evaluation.arithmetic import lift
from symbayes.kernel.model import laws
from symbayes.kernel.model.domains import Domain
from symbayes.kernel.model.folding import is_constant
from symbayes.kernel.model.ranges import values_of_quantity
from symbayes.kernel.terms import BLANK, QUESTIONS, TRUE, Over, Range, Term, call, head, walk
from symbayes.language.builder.forms import Expr
from symbayes.language.builder.questions import no_variable
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.compiling.standard import plain
from symbayes.language.resolution.statements import (
    Define,
    Draw,
    Ranged,
    Statement,
    Symbol,
    name_and_indices,
    targets_of,
    terms_of,
)
from symbayes.printing.text import text

_PLAINEST = (  # the assumptions that a message names first
    *("positive", "negative", "nonnegative", "nonpositive", "nonzero"),
    *("prime", "even", "odd", "integer", "real"),
)
_REAL = sympy.Dummy(real=True).assumptions0  # what holds of every number in a model

Flags = Mapping[str, bool]
Typical = Sequence[Expr]  # what holds of each of these holds of every value


def check_subjects(question: Term) -> None:
    """Refuse a resolved question about symbols alone, whose variables may have been lost."""
    for node in walk(question):
        for role, arg in zip(QUESTIONS.get(head(node), ()), node.children, strict=False):
            if role in ("event", "quantity", "list") and not arg.variables:
                raise no_variable(head(node), text(arg))


def check_assumptions(
    network: CompiledModel, question: Term, values: Mapping[str, Term], symbols: Mapping[str, Expr]
) -> None:
    """`values` are those that were set, and `symbols` are the user's own, by name."""
    assumed = {name: found for name, own in symbols.items() if (found := _assumptions(own))}
    if not assumed:
        return
    for line in network.statements:
        for target in targets_of(line):
            if (name := name_and_indices(target)[0]) in assumed:
                bounds = _bounds(_inside(network, line.plates), line, target)
                _check(name, assumed[name], bounds, line.place)
        for term in terms_of(line):
            _check_indices(network, Over("sum", line.plates, term), assumed, line.place)
    _check_indices(network, question, assumed, None)
    for name, value in values.items():
        if name in assumed and is_constant(value):
            sets = (call("set", entry) for entry in _entries(value))
            _check(name, assumed[name], [_typical(network, network.values(sets))], None)


def _assumptions(own: Expr) -> Flags:
    return {key: value for key, value in own.assumptions0.items() if _REAL.get(key) != value}


def _inside(network: CompiledModel, ranges: Iterable[Range]) -> CompiledModel:
    """The network in which each index lies in its set, however long a random length may be."""
    for name, members in ranges:
        network = network.within([(name, _domain(network, members).members)])
    return network


def _domain(network: CompiledModel, members: Term) -> Domain:
    return network.values([network.terms.ground(members)])


def _check_indices(
    network: CompiledModel, term: Term, assumed: Mapping[str, Flags], place: Place | None
) -> None:
    if not term.has(Over):
        return
    if not isinstance(term, Over):
        for child in term.children:
            _check_indices(network, child, assumed, place)
        return
    for name, members in term.ranges:
        if name in assumed:
            _check(name, assumed[name], [_typical(network, _domain(network, members))], place)
        network = _inside(network, [(name, members)])
    _check_indices(network, term.body, assumed, place)


def _bounds(network: CompiledModel, line: Statement, target: Term) -> Iterator[Typical]:
    """Bounds, each of which holds for all the values that the line gives to its target."""
    ground = network.terms.ground
    if isinstance(line, Symbol | Ranged):
        yield _typical(network, _domain(network, line.domain))
    elif isinstance(line, Define):
        with suppress(Unsupported):
            found = [values_of_quantity(network, x, TRUE) for x in _entries(ground(target))]
            yield [x for domain in found for x in _typical(network, domain)]
    elif isinstance(line, Draw):
        law = plain(ground(line.distribution))
        yield _typical(network, _domain(network, laws.support(law)))
        if head(law) == "within":
            yield _typical(network, _domain(network, law.children[1]))


def _entries(value: Term) -> list[Term]:
    if head(value) != "list":
        return [] if value == BLANK else [value]
    return [entry for part in value.children for entry in _entries(part)]


def _check(name: str, assumed: Flags, bounds: Iterable[Typical], place: Place | None) -> None:
    bounds = list(bounds)
    for key in sorted(assumed, key=lambda key: (not assumed[key], (*_PLAINEST, key).index(key))):
        if not any(all(getattr(x, f"is_{key}") is assumed[key] for x in xs) for xs in bounds):
            raise InputError(
                f"{name} was made with {key}={assumed[key]}, which the model does not ensure",
                f"SymPy simplifies by assumptions, so make {name} without that one.",
                place,
            )


def _typical(network: CompiledModel, domain: Domain) -> Typical:
    """The numbers of a domain, or a symbol with the assumptions that all of them meet."""
    if domain.values is not None:
        return [lift(x) for x in domain.values if not isinstance(x, str)]
    span, assumed = domain.span, network.assumed
    assert span is not None
    skips_zero = domain.is_continuous and not domain.is_mixed  # one point has no probability
    known = {
        "integer": span.is_integer,
        "nonzero": skips_zero,
        "positive": span.low.is_finite is not False and assumed.positive(span.low),
        "nonnegative": span.low.is_finite is not False and assumed.nonnegative(span.low),
        "negative": span.high.is_finite is not False and assumed.positive(-span.high),
        "nonpositive": span.high.is_finite is not False and assumed.nonnegative(-span.high),
    }
    return [sympy.Dummy(real=True, **{key: True for key in known if known[key]})]
