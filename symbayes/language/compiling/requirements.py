"""What the parameters of a distribution must satisfy, and the words for each fault."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from symbayes.kernel import families
from symbayes.kernel.algebra.values import is_infinite
from symbayes.kernel.errors import InputError
from symbayes.kernel.families import record
from symbayes.kernel.model import laws
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.terms import INF, ONE, ZERO, Term, Var, both, call, head, num, plus
from symbayes.language.compiling.standard import as_event
from symbayes.language.resolution.family_words import words_of

REPEATS = "lists one value twice"
_FAULTS: dict[Callable[[Term], Term], str] = {
    record.positive: "is negative or zero, and must be positive",
    record.not_negative: "is negative",
    record.probability: "is outside [0, 1]",
    record.chance: "is outside (0, 1]",
    record.count: "is not a whole number from 0 up",
    record.real: "is not finite",
}


@dataclass(frozen=True)
class Requirement:
    """If the event fails, "the `role` `fault`", and `subject` is the term to blame."""

    event: Term
    role: str
    fault: str
    subject: Term | None = None


def requirements(law: Term, targets: Sequence[Var]) -> Iterator[Requirement]:
    kind, args = head(law), law.children
    if kind == "within":
        yield from requirements(args[0], targets)
    elif laws.is_named(law):
        yield from _of_family(law)
    elif kind == "Uniform":
        yield from _of_uniform(args[0])
    elif kind == "Dirichlet":
        yield from (_of(shape, "shape", record.positive) for shape in args[0].children)
    elif kind == "Multinomial":
        yield _of(args[0], "number of trials", record.count)
        yield from _of_chances(args[1].children)
    elif kind == "table":
        yield from _of_chances([pair.children[1] for pair in args])
    elif kind == "Proportional":
        is_negative = both(as_event(args[1], targets), call("lt", args[0], ZERO))
        yield Requirement(call("not", is_negative), "weight", "is negative")


def _of(subject: Term, role: str, test: Callable[[Term], Term]) -> Requirement:
    return Requirement(test(subject), role, _FAULTS.get(test, "is out of range"), subject)


def _of_family(law: Term) -> Iterator[Requirement]:
    kind = head(law)
    for parameter, word, arg in families.arguments(law):
        role = parameter.meaning if word == parameter.name else word
        if arg.has("inf") and is_constant(arg) and is_infinite(constant.expression(arg)):
            mend = "For an improper prior, write Proportional(weight, set)."
            raise InputError(f"the {role} of a {kind} distribution cannot be infinite", mend)
        yield _of(arg, "variance" if role == "var" else role, parameter.requirement)
    if (relation := families.FAMILIES[kind].relation) is not None:
        event = relation(*families.standard(law))
        yield Requirement(event, f"{kind} distribution", words_of(kind).unrelated)


def _of_chances(chances: Sequence[Term]) -> Iterator[Requirement]:
    for chance in chances:
        yield _of(chance, "probability", record.probability)
    total = plus(*chances)
    yield Requirement(call("eq", total, ONE), "table", "sums to {}, not 1", total)


def _of_uniform(members: Term) -> Iterator[Requirement]:
    full = members.children[0] if head(members) == "setminus" else members
    if head(full) == "range" and INF in (full.children[1], -full.children[0]):
        mend = "For an improper prior, write Proportional(1, set)."
        raise InputError("no distribution is uniform over infinitely many values", mend)
    if not (head(members) == "set" and members.children) and not _is_larger(members):
        yield Requirement(call("gt", call("size", members), ZERO), "set", "is empty")
    if head(full) == "set" and len(full.children) > 2 and not full.names:
        sizes = call("set", ONE, num(len(full.children)))  # then both readings agree
        yield Requirement(call("in", call("size", full), sizes), "set", REPEATS)


def _is_larger(members: Term) -> bool:
    """Whether it is a fixed set less fewer values than it has, whichever those are."""
    removed = 0
    while head(members) == "setminus" and head(members.children[1]) == "set":
        members, removed = members.children[0], removed + len(members.children[1].children)
    count = constant(members).size() if is_constant(members) else None
    return isinstance(count, int) and count > removed
