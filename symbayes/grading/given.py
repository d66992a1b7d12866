"""A reference that is given as a value, with no problem behind it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from symbayes.grading import claims
from symbayes.grading.comparison.distributions import is_law
from symbayes.grading.reference import Reference
from symbayes.kernel.errors import InputError, SymbayesError
from symbayes.kernel.model import laws
from symbayes.kernel.terms import REALS, Name, Term, call, head
from symbayes.language.answers.answers import read_answer
from symbayes.language.answers.context import AnswerContext, Shape
from symbayes.language.answers.latex import plain
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.notation.parse import Origin, parse_model
from symbayes.language.resolution.scope import Scope
from symbayes.language.resolution.statements import Statement, Symbol

_SHAPES = {
    Shape.TABLE: re.compile(r"\{[^;]*:.*\}"),
    Shape.SET: re.compile(r"\{[^{}]*,[^{}]*\}"),
    Shape.INTERVAL: re.compile(r"[(\[].*[,;].*[)\]]"),
    Shape.DENSITY: re.compile(r"(?!Exp\b)[A-Z][A-Za-z]+ ?\(.*\)"),
    Shape.LABEL: re.compile(r"[^\W\d]\w*|\"[^\"]*\""),
}


def declared(symbols: Sequence[str]) -> list[Statement]:
    """From lines such as `n in {1..inf}` and `k <= n`."""
    found: list[Statement] = []
    for line in symbols:
        word = "assume" if re.search("[<>≤≥≠]|!=", line) and " in " not in line else "symbol"
        line = line if line.split()[:1] == [word] else f"{word} {line}"
        found += parse_model(line, Origin("--symbol"))
    return found


def from_text(text: str, statements: Sequence[Statement]) -> Reference:
    """Read like a typed answer. Its brackets tell what kind of answer it is."""
    network, spelt = _network(statements), plain(text[:5000])
    indexed = frozenset(x.name for x in network.assumed.items)
    names = frozenset(network.symbols) | indexed
    for shape in (shape for shape, form in _SHAPES.items() if form.fullmatch(spelt)):
        is_open = shape in (Shape.TABLE, Shape.SET) or (shape is Shape.LABEL and len(spelt) > 1)
        try:
            term = read_answer(text, AnswerContext(shape, names, indexed, any_label=is_open))[
                -1
            ].term
        except InputError:
            continue
        if Reference(term, network).shape is shape and (head(term) != "list" or term.children[1:]):
            return from_term(term, statements)
    try:
        term = read_answer(text, AnswerContext(Shape.ODDS, names, indexed))[-1].term
    except SymbayesError as error:
        raise type(error)(f"the reference cannot be read: {error.cause}", error.mend) from None
    return from_term(term, statements)


def from_term(term: Term, statements: Sequence[Statement]) -> Reference:
    """A symbol that is not declared is any real number."""
    network = _network(statements)
    known = {*network.symbols, *(x.name for x in network.assumed.items)}
    if strays := sorted(term.names - known):
        network = _network([*statements, *(Symbol(Name(name), REALS) for name in strays)])
    ranges = [(name, domain.members) for name, domain in network.choices.items()]
    if is_law(term):
        spare = [name for name in network.symbols if name not in term.names]
        members = REALS if laws.is_continuous(term) else call("range", *REALS.children)
        ranges.append((spare[0] if len(spare) == 1 else "x" if "x" not in known else "x'", members))
    reference = Reference(term, network, tuple(ranges))
    try:
        return replace(reference, value=claims.claim(term, reference))
    except SymbayesError as error:
        raise type(error)(f"the reference cannot be used: {error.cause}", error.mend) from None


def _network(statements: Sequence[Statement]) -> CompiledModel:
    return CompiledModel.of(Scope(statements).statements)
