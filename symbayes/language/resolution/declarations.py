"""What each name in a model is: a variable, a definition, a symbol, a proposition or a label."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from symbayes.kernel.errors import InputError, Place
from symbayes.kernel.terms import QUESTIONS, TRUE, Label, Name, Over, Term, conjuncts, head, walk
from symbayes.language.resolution.statements import (
    Define,
    Draw,
    Fact,
    Independent,
    Ranged,
    Statement,
    Symbol,
    targets_of,
    value_of,
)
from symbayes.language.resolution.vocabulary import is_distribution, split_target
from symbayes.runtime.failures import did_you_mean

Kind = Literal["drawn", "ranged", "defined", "symbol", "proposition"]
TRUTH_WORDS = ("true", "True", "false", "False")

_KINDS: dict[type, Kind] = {Draw: "drawn", Ranged: "ranged", Define: "defined", Symbol: "symbol"}
_NUMBER = Term()  # stands for values that are numbers, whichever they are
_MAX_LIST_DEPTH = 8


@dataclass
class DeclaredName:
    kind: Kind
    rank: int  # the indices on its target
    depth: int  # the most indices that it takes, counting those of a value that is a list
    lines: list[Statement]


class Declarations:
    """The names that unresolved statements declare, in order."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.names: dict[str, DeclaredName] = {}
        self.labels: dict[str, None] = {}
        self.own_labels: dict[str, set[str]] = defaultdict(set)
        self._copies: dict[str, set[str]] = defaultdict(set)  # names whose values it may take
        self._numeric: set[str] = set()
        self._random: set[str] = set()

        whole: dict[object, Statement] = {}
        for statement in statements:
            for target in targets_of(statement):
                self._declare(target, statement, whole)
        self._find_lists()
        self._find_random()
        self._find_labels(statements)
        self._find_propositions(statements)
        self.ambiguous = self.labels.keys() & self.names.keys()

    def is_fixed(self, name: str) -> bool:
        """Whether the name is a constant or a symbol."""
        return name in self.names and name not in self._random

    def labels_of(self, term: Term) -> set[str]:
        """The labels that an unresolved term may take as its value."""
        names = [parts[0].name for leaf in branches(term) if (parts := split_target(leaf))]
        return {text for name in self._sources(names) for text in self.own_labels.get(name, ())}

    def depth(self, term: Term) -> int:
        """How many indices an unresolved term takes: 0 for a number, 1 for a list."""
        if parts := split_target(term):
            known = self.names.get(parts[0].name)
            return max(0, known.depth - len(parts[1])) if known else 0
        if head(term) in ("Dirichlet", "Multinomial"):
            return 1
        if head(term) in ("list", "if", "Exactly", "within"):
            return (head(term) == "list") + max(map(self.depth, term.children), default=0)
        return 0

    def new_propositions(self, term: Term, bound: Iterable[str] = ()) -> dict[str, int]:
        """The undeclared names that stand as events in the term's questions, and their ranks."""
        nodes = list(walk(term))
        taken = {*bound, *(n for node in nodes if isinstance(node, Over) for n, _ in node.ranges)}
        found: dict[str, int] = {}
        for node in nodes:
            for role, arg in zip(QUESTIONS.get(head(node), ()), node.children, strict=False):
                for name, indices in _bare_events(arg) if role in ("event", "given") else ():
                    if self._is_new(name.name) and name.name not in taken:
                        found.setdefault(name.name, len(indices))
        return found

    def _is_new(self, name: str) -> bool:
        return name not in self.names and name not in self.labels and name not in TRUTH_WORDS

    def _declare(self, target: Term, line: Statement, whole: dict[object, Statement]) -> None:
        """`whole` holds the lines that declare a target outright, with no case."""
        if (parts := split_target(target)) is None:
            raise InputError("only a name, such as x or x[i], can be declared", "", line.place)
        name, rank, kind = parts[0].name, len(parts[1]), _KINDS[type(line)]
        place = parts[0].place or line.place
        outright = not isinstance(line, Draw) or line.case == TRUE
        if outright and line.plates and not rank:
            index = line.plates[0][0]
            raise InputError(
                f"{name} is declared once for each {index}", f"Write {name}[{index}].", place
            )
        known = self.names.setdefault(name, DeclaredName(kind, rank, rank, []))
        key = (target, line.plates)
        if known.lines:
            mixed = kind != known.kind and not (rank and "symbol" not in (kind, known.kind))
            repeated = key in whole or (outright and not rank) or (target, ()) in whole
            if mixed or repeated or rank != known.rank:
                raise _declared_twice(name, whole.get(key, known.lines[0]), line, place)
        if outright:
            whole[key] = line
        if known.kind == "defined":
            known.kind = kind
        known.lines.append(line)

    def _find_lists(self) -> None:
        for _ in range(_MAX_LIST_DEPTH):
            changed = False
            for known in self.names.values():
                single = (line for line in known.lines if not _is_joint_point(line))
                values = (value for line in single if (value := value_of(line)))
                depth = known.rank + max(map(self.depth, values), default=0)
                changed |= depth != known.depth
                known.depth = depth
            if not changed:
                return

    def _find_random(self) -> None:
        users = defaultdict(list)
        for name, known in self.names.items():
            for line in known.lines:
                if isinstance(line, Define):
                    for used in line.value.names - dict(line.plates).keys():
                        users[used].append(name)
        waiting = [name for name, known in self.names.items() if known.kind in ("drawn", "ranged")]
        while waiting:
            if (name := waiting.pop()) not in self._random:
                self._random.add(name)
                waiting += users[name]

    def _sources(self, names: Iterable[str]) -> set[str]:
        found, waiting = set(), list(names)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += self._copies.get(name, ())
        return found

    def _find_labels(self, statements: Sequence[Statement]) -> None:
        new = {name: self._sort_values(name, known) for name, known in self.names.items()}
        for name, candidates in new.items():
            if candidates and not self._numeric.isdisjoint(self._sources([name])):
                candidates[:] = [text for text in candidates if isinstance(text, Label)]
            self._add_labels(name, candidates)
        for line in statements:
            if isinstance(line, Define):
                self._define_labels(line)
            for index, domain in line.plates:
                if head(domain) == "set":
                    self._add_labels(index, self._plainly_labels(domain.children))
        for name in self.names:  # a name that was not declared here may be another's label
            self.own_labels[name] |= {
                text
                for text in self._copies[name]
                if text in self.labels and text not in self.names
            }

    def _sort_values(self, name: str, known: DeclaredName) -> list[Term]:
        """Note which numbers and other names the name may equal; return its would-be labels."""
        candidates: list[Term] = []
        for line in known.lines:
            value = value_of(line) or _NUMBER
            leaves = list(_entries(value) if isinstance(line, Define) else _values(value, name))
            as_keys = head(value) == "table" and all(
                isinstance(leaf, Label) or (isinstance(leaf, Name) and not self.is_fixed(leaf.name))
                for leaf in leaves
            )
            candidates += [leaf for leaf in leaves if self._sort_value(name, leaf, line, as_keys)]
        keys = {leaf.name for leaf in candidates if isinstance(leaf, Name)}
        self._copies[name] -= keys & self.names.keys()
        return candidates

    def _sort_value(self, name: str, leaf: Term, line: Statement, as_keys: bool) -> bool:
        """Note one value that a line gives to the name. True if it may be a label of its own."""
        declares, bound = not isinstance(line, Define), dict(line.plates)
        if isinstance(leaf, Label):
            if not declares:
                self._copies[name].add(leaf.text)
            return declares
        if (parts := split_target(leaf)) is None:
            self._numeric.add(name)
            return False
        other, is_bare = parts[0].name, declares and not parts[1]
        if other in bound:
            if head(bound[other]) != "set":
                self._numeric.add(name)
            return False
        if is_bare and (as_keys or other == name):
            return True
        self._copies[name].add(other)
        return is_bare and other not in self.names

    def _add_labels(self, owner: str, labels: Iterable[Term]) -> None:
        for label in labels:
            text = label.text if isinstance(label, Label) else next(iter(label.names))
            self.labels[text] = None
            self.own_labels[owner].add(text)

    def _define_labels(self, line: Define) -> None:
        parts = split_target(line.target)
        if parts and head(line.value) == "if":
            leaves = list(branches(line.value))
            if not any(leaf.names & dict(line.plates).keys() for leaf in leaves):
                self._add_labels(parts[0].name, self._plainly_labels(leaves))

    def _plainly_labels(self, values: Sequence[Term]) -> list[Term]:
        """The quoted values; and the bare ones too, if all are new and none looks misspelt."""
        known = [*self.names, *self.labels]
        plain = len(set(values)) > 1 and all(
            isinstance(value, Label)
            or (
                isinstance(value, Name)
                and self._is_new(value.name)
                and not did_you_mean(value.name, known)
            )
            for value in values
        )
        return [value for value in values if plain or isinstance(value, Label)]

    def _find_propositions(self, statements: Sequence[Statement]) -> None:
        for line in statements:
            if isinstance(line, Fact):
                for name, rank in self.new_propositions(line.relation, dict(line.plates)).items():
                    self.names[name] = DeclaredName("proposition", rank, rank, [line])
        known = list(self.names)
        for line in statements:
            if isinstance(line, Independent):
                listed = [p for term in (*line.members, *line.given) if (p := split_target(term))]
                own = {member.name for member, _ in listed}
                for member, indices in listed:
                    others = (name for name in known if name not in own)
                    if self._is_new(member.name) and not did_you_mean(member.name, others):
                        rank = len(indices)
                        self.names[member.name] = DeclaredName("proposition", rank, rank, [line])
        self._random.update(n for n, found in self.names.items() if found.kind == "proposition")


def _is_joint_point(line: Statement) -> bool:
    """Whether it shares a list out among several names, as (x, y) ~ Exactly([0, 1]) does."""
    return isinstance(line, Draw) and len(line.targets) > 1 and head(line.distribution) == "Exactly"


def branches(term: Term) -> Iterator[Term]:
    """The values among which `a if event else b` chooses; any other term is its own."""
    if head(term) == "if":
        for branch in term.children[1:]:
            yield from branches(branch)
    else:
        yield term


def _entries(value: Term) -> Iterator[Term]:
    for leaf in branches(value):
        if head(leaf) == "list":
            for entry in leaf.children:
                yield from _entries(entry)
        elif head(leaf) != "blank":
            yield leaf


def _values(term: Term, name: str) -> Iterator[Term]:
    """The values that a distribution or a set lists for the name."""
    kind, args = head(term), term.children
    if kind in ("set", "Exactly", "table"):
        for arg in args:
            yield from branches(arg.children[0] if kind == "table" else arg)
    elif kind in ("setminus", "within") or (kind == "Uniform" and len(args) == 1):
        yield from _values(args[0], name)
    elif kind == "Proportional" and len(args) == 2:
        own = [
            part.children[1]
            for part in conjuncts(args[1])
            if head(part) == "in" and (p := split_target(part.children[0])) and p[0].name == name
        ]
        yield from _values(own[0] if own else args[1], name)
    elif kind == "if" and not any(map(is_distribution, args)):
        for branch in args[1:]:
            yield from _values(branch, name)
    else:
        yield _NUMBER


def _bare_events(event: Term) -> Iterator[tuple[Name, tuple[Term, ...]]]:
    if parts := split_target(event):
        yield parts
    elif head(event) in ("and", "or", "not", "()", "holds"):
        for child in event.children:
            yield from _bare_events(child)
    elif isinstance(event, Over) and event.op in ("all", "any"):
        yield from _bare_events(event.body)


def _declared_twice(
    name: str, first: Statement, line: Statement, place: Place | None
) -> InputError:
    where = f" (first on line {first.place.line})" if first.place else ""
    kinds = {type(first), type(line)}
    mend = "Remove one of the two, or rename it."
    if Symbol in kinds and len(kinds) > 1:
        mend = "A symbol has no prior and no value. Remove one line; a part can `set` a value."
    elif kinds == {Draw, Define}:
        mend = f"An observed value goes after the bar of a question, as in P(… | {name} = 3)."
    elif kinds == {Draw}:
        mend = f"Give every line for {name} a case, as in {name} | otherwise ~ …, and like indices."
    return InputError(f"{name} is declared twice{where}", mend, place)
