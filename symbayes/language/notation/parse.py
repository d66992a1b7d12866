"""Notation to unresolved statements and terms. `resolution.scope` resolves their names."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from symbayes.kernel.terms import Term
from symbayes.language.notation import lines, tokens
from symbayes.language.notation.grammar import Parser
from symbayes.language.notation.phrases import joined
from symbayes.language.notation.source import Origin, Source
from symbayes.language.notation.tokens import Token
from symbayes.language.resolution.statements import Statement, terms_of
from symbayes.language.resolution.vocabulary import MAX_DEPTH, check_depth, too_deep

__all__ = ["Origin", "parse_expression", "parse_model", "parse_tokens"]

T = TypeVar("T")
_SHALLOW = MAX_DEPTH // 2  # tokens, since none adds more than two levels


def parse_model(text: str, origin: Origin | None = None) -> tuple[Statement, ...]:
    """The statements of a model, in order."""
    found = []
    for line in tokens.statements(Source(text, origin or Origin("<model>"))):
        for statement in _read(line, lines.statements):
            for term in terms_of(statement) if len(line) > _SHALLOW else ():
                check_depth(term, statement.place)
            found.append(statement)
    return tuple(found)


def parse_expression(text: str, origin: Origin | None = None) -> Term:
    """A question, an event, a value, a set or a distribution."""
    return parse_tokens(tokens.expression(Source(text, origin or Origin("<expression>"))))


def parse_tokens(line: list[Token]) -> Term:
    """The expression that some tokens spell. The last of them is END."""
    term = _read(line, _whole)
    check_depth(term, line[0].place)
    return term


def _whole(parser: Parser) -> Term:
    items = parser.items()
    parser.expect("END")
    return joined(items)


def _read(line: list[Token], rule: Callable[[Parser], T]) -> T:
    try:
        return rule(Parser(line))
    except RecursionError:
        raise too_deep(line[0].place) from None
