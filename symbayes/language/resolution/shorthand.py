"""The textbook's short forms of a draw, written out. They take and give resolved statements."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from symbayes.kernel.errors import InputError
from symbayes.kernel.operators.structure import SETS
from symbayes.kernel.terms import (
    ONE,
    REALS,
    TRUE,
    Name,
    Term,
    Var,
    both,
    call,
    conjuncts,
    head,
    num,
    operands,
    times,
    walk,
)
from symbayes.language.resolution.statements import Define, Draw, Statement

Definitions = dict[str, list[Term]]


def written_out(statements: Iterable[Statement]) -> tuple[Statement, ...]:
    lines = list(statements)
    definitions: Definitions = defaultdict(list)
    for line in lines:
        if isinstance(line, Define):
            definitions[_name(line.target)].append(line.value)
    lines = [each for line in lines for each in _separately(line, definitions)]
    _check_joint(lines)
    parents = _listed_parents(lines, definitions)
    lines = [
        replace(line, case=both(*(part for part in conjuncts(line.case) if part not in listed)))
        if isinstance(line, Draw) and (listed := parents.get(_name(line.targets[0])))
        else line
        for line in lines
    ]
    return tuple(_independently([*map(_with_repeats_counted, lines)]))


def _name(target: Term) -> str:
    return target.name if isinstance(target, Var) else ""


def _separately(line: Statement, definitions: Definitions) -> Sequence[Statement]:
    """`X, Y ~ Poisson(2)` draws each by itself. Only Proportional and Exactly can be joint."""
    if not isinstance(line, Draw) or len(line.targets) == 1:
        return [line]
    law, count = line.distribution, len(line.targets)
    while head(law) == "within":
        law = law.children[0]
    if head(law) in ("Dirichlet", "Multinomial"):
        first = _name(line.targets[0])
        raise InputError(
            f"{head(law)} draws one list, and not {count} names",
            f"Write w ~ {head(law)}(…), and then {first} = w[1] and so on.",
            line.place,
        )
    if head(law) not in ("Proportional", "Exactly"):
        return [replace(line, targets=(target,)) for target in line.targets]
    if law is not line.distribution:
        mend = "Give the region as an event, as in Proportional(x y, 0 < x < y < 1)."
        raise InputError("`within` truncates one variable, not several", mend, line.place)
    for point in law.children if head(law) == "Exactly" else ():
        values = definitions.get(_name(point), [point])
        if any((head(value), len(value.children)) != ("list", count) for value in values):
            mend = "Write, for example, (x, y) ~ Exactly([0, 1])."
            raise InputError(f"{count} names need a list of {count} values", mend, line.place)
    return [line]


def _check_joint(lines: Sequence[Statement]) -> None:
    together: dict[Term, tuple[Term, ...]] = {}
    for line in (line for line in lines if isinstance(line, Draw)):
        for target in line.targets:
            if together.setdefault(target, line.targets) != line.targets:
                raise InputError(
                    f"{_name(target)} is drawn jointly in one case, and otherwise in another",
                    "Give each case the same names in the same order, and a Proportional.",
                    line.place,
                )


def _listed_parents(lines: Sequence[Statement], definitions: Definitions) -> dict[str, set[Term]]:
    """For each drawn name, the parts of its cases that only name a parent.

    In `X | p ~ Binomial(n, p)`, p is no event: the line holds for every value of p. That is so of
    a variable that stands bare in each of X's cases, and that their distributions use.
    """
    cases: dict[str, list[Draw]] = defaultdict(list)
    for line in lines:
        if isinstance(line, Draw) and line.case != TRUE:
            cases[_name(line.targets[0])].append(line)
    found = {}
    for name, draws in cases.items():
        bare = {part for part in conjuncts(draws[0].case) if _is_bare(part)}
        for draw in draws[1:] if bare else ():
            bare.intersection_update(conjuncts(draw.case))
        if bare:
            found[name] = bare.intersection(_used([d.distribution for d in draws], definitions))
    return found


def _is_bare(term: Term) -> bool:
    return isinstance(term, Var | Name) or head(term) == "index"


def _used(laws: list[Term], definitions: Definitions) -> Iterator[Term]:
    """What the laws name, at first hand or through definitions. To name x[i] is to name x."""
    waiting, seen = list(laws), set()
    while waiting:
        for node in filter(_is_bare, walk(waiting.pop())):
            yield node
            if isinstance(node, Var) and node.name not in seen:
                seen.add(node.name)
                waiting += definitions.get(node.name, ())
                yield Var(node.name)


def _with_repeats_counted(line: Statement) -> Statement:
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


def _independently(statements: Sequence[Statement]) -> list[Statement]:
    """A joint Proportional of one factor for each variable is a draw for each.

    That matters if it is improper: a flat prior on which no data bear is then left aside.
    """
    joint = defaultdict(list)
    for line in statements:
        if isinstance(line, Draw) and len(line.targets) > 1:
            joint[line.targets].append(line)
    defined = {v.name for s in statements if joint and isinstance(s, Define) for v in _random(s)}
    apart: dict[Statement, list[Draw]] = {}
    for lines in joint.values():
        found: dict[Statement, list[Draw]]
        found = {line: _fallen_apart(line, defined) for line in lines}
        apart |= found if all(found.values()) else {}
    if not apart:
        return list(statements)
    return [each for line in statements for each in apart.get(line, [line])]


def _random(line: Define) -> tuple[Var, ...]:
    """The defined name, if it may stand for some of the variables of a draw."""
    return line.target.variables[:1] if line.value.variables else ()


def _fallen_apart(line: Draw, defined: set[str]) -> list[Draw]:
    """Nothing, unless the weight and the region both fall apart."""
    if not _is_in_own_terms(line, defined):
        return []
    weight, region = line.distribution.children
    is_set = head(region) in SETS
    top, bottom = weight.children if head(weight) == "div" else (weight, ONE)
    lists = (operands(top, "mul"), operands(bottom, "mul"), () if is_set else conjuncts(region))
    owners = {part: _owners(part, line.targets) for part in chain(*lists)}
    if any(len(own) > 1 for own in owners.values()):
        return []
    return [
        _alone(line, target, [[p for p in parts if target in owners[p]] for parts in lists])
        for target in line.targets
    ]


def _is_in_own_terms(line: Draw, defined: set[str]) -> bool:
    """Whether it is a Proportional that names its variables directly, and not in a set."""
    law, names = line.distribution, {t.name for t in line.targets if isinstance(t, Var)}
    if head(law) != "Proportional" or len(law.children) != 2:
        return False
    if head(law.children[1]) in SETS and set(law.children[1].variables) & set(line.targets):
        return False
    return all(v.name not in defined | names or v in line.targets for v in law.variables)


def _alone(line: Draw, target: Term, parts: Sequence[Sequence[Term]]) -> Draw:
    """One variable's draw, from its own factors above and below the line, and its own tests."""
    (above, below, tests), region = parts, line.distribution.children[1]
    if head(region) not in SETS:
        region = both(*tests) if tests else REALS
    law = call("Proportional", times(*above) / times(*below), region)
    return replace(line, targets=(target,), distribution=law)


def _owners(part: Term, targets: Sequence[Term]) -> list[Term]:
    """The variables that a factor is about. One that is about none goes with the first."""
    return [target for target in targets if target in walk(part)] or [targets[0]]
