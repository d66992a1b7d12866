"""Changes to every term of a line, and the renaming that keeps indices apart from other names."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import fields, replace
from typing import Any

from symbayes.kernel.terms import Name, Over, Term, call, rebound, substitute
from symbayes.language.resolution.statements import Statement, terms_of


def rewritten(line: Statement, change: Callable[[Term], Term]) -> Statement:
    def visit(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(visit, part))
        return change(part) if isinstance(part, Term) else part

    return replace(line, **{field.name: visit(getattr(line, field.name)) for field in fields(line)})


def renamed_apart(
    term: Term, taken: Collection[str], keeps: Callable[[Over, str], bool] = lambda *_: False
) -> Term:
    """The same term, in which no index has one of the `taken` names, but those that it `keeps`."""
    if not term.has(Over):
        return term
    if isinstance(term, Over) and any(name in taken for name, _ in term.ranges):
        kept = {name for name, _ in term.ranges if name in taken and keeps(term, name)}
        term = rebound(term, {}, {*taken} - kept)
    return term.map(lambda child: renamed_apart(child, taken, keeps))


def with_indices_apart(line: Statement, declared: Collection[str]) -> Statement:
    """The line, in which no index of a `for` is spelt as a declared name."""
    indices = [name for name, _ in line.plates]
    if any(name in declared for name in indices):
        body = replace(line, plates=())
        whole = rebound(Over("all", line.plates, call("list", *terms_of(body))), {}, declared)
        names = {old: Name(new) for old, (new, _) in zip(indices, whole.ranges, strict=True)}
        line = replace(rewritten(body, lambda term: substitute(term, names)), plates=whole.ranges)
    if not any(term.has(Over) for term in terms_of(line)):
        return line
    return rewritten(line, lambda term: renamed_apart(term, declared))
