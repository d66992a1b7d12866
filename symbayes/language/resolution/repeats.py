"""Sets in which a member is typed twice, as the balls of an urn or the faces of a die are."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import Term, call, head, num
from symbayes.language.resolution.statements import Draw, Statement


def counted(line: Statement) -> Statement:
    """Uniform({red, red, blue}) is the table {red: 2/3, blue: 1/3}."""
    if not isinstance(line, Draw):
        return line
    law = _counted(line.distribution, line)
    return line if law is line.distribution else replace(line, distribution=law)


def _counted(law: Term, line: Draw) -> Term:
    kind, args = head(law), law.children
    if kind == "within":
        return law.map(lambda part: _counted(part, line))
    if kind not in ("Uniform", "Proportional") or not args:
        return law
    members = args[-1]
    while head(members) == "setminus":
        members = members.children[0]
    counts = Counter(members.children if head(members) == "set" else ())
    if len(counts) == counts.total():
        return law
    if kind == "Proportional" or members is not args[-1]:
        raise InputError(
            "a member of this set is listed twice, and it is not clear whether it counts twice",
            "List it once; or number the items, {1..5}, and define what each number stands for.",
            line.place,
        )
    shares = (call("pair", x, num(count) / counts.total()) for x, count in counts.items())
    return call("table", *shares)
