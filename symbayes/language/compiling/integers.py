"""The ends of a range of integers: {1..n/2} stops at the last integer that it reaches."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import Value, as_term
from symbayes.kernel.model import laws
from symbayes.kernel.model.folding import is_constant
from symbayes.kernel.terms import (
    EVENTS,
    ONE,
    REALS,
    TRUE,
    ZERO,
    Label,
    Name,
    Num,
    Over,
    Term,
    Var,
    both,
    call,
    head,
)
from symbayes.language.resolution.family_words import check_arguments
from symbayes.language.resolution.statements import Define, Statement, targets_of, value_of

Lines = Mapping[str, Sequence[Statement]]  # those that declare each name
Possible = Callable[[Term], Sequence[Value] | None]  # the values of a quantity, if they are few

MOST_REACHED = 200  # a longer run of items between random ends is not written out
_IDLE = {"sum": ZERO, "prod": ONE, "all": TRUE}  # what an item that is left out counts as
_INTEGERS = (*EVENTS, "floor", "ceil", "len", "inf", "range", "Categorical", "Multinomial")
_CLOSED = (  # these give integers of integers
    *("add", "neg", "mul", "pow", "mod", "abs", "min", "max", "factorial", "binomial"),
    *("if", "select", "pair", "list", "index", "set", "sum", "prod", "Exactly"),
)


def rounded_inwards(lines: Lines, members: Term) -> Term:
    """A range, with its ends rounded where they may not be integers. Numbers round themselves."""
    first, last = members.children
    numeral = first.children[0] if head(first) == "neg" else first
    if isinstance(numeral, Num) and numeral.value.denominator > 1:
        raise InputError(
            "a range with two dots holds integers, so it cannot start at a decimal",
            "For other steps, give the first two members, as in {0.5, 1.5, ..., 9.5}.",
        )
    ends = (
        call(way, end) if not is_constant(end) and _may_be_fraction(lines, end, set()) else end
        for way, end in (("ceil", first), ("floor", last))
    )
    return call("range", *ends)


def between_fixed_ends(possible: Possible, term: Term) -> Term:
    """A statistic whose ends are formulas in variables, over all the items that they may reach.

    One whose length is just a variable is left as it is: it has an outline of its own.
    """
    assert isinstance(term, Over)
    (name, members), rest = term.ranges[0], term.ranges[1:]
    if not members.variables or members.names or head(members) != "range" or term.op == "each":
        return term
    first, last = members.children
    if is_constant(first) and isinstance(last, Var):
        return term
    lows, highs = possible(first), possible(last)
    if term.op not in _IDLE or not lows or not highs or max(highs) - min(lows) > MOST_REACHED:
        raise Unsupported(
            "the number of items is a formula in random variables",
            "Draw it on a line of its own, as in m ~ Exactly(n + 1), and use {1..m}.",
        )
    tests = (call("le", first, Name(name)), call("le", Name(name), last))
    body = Over(term.op, rest, term.body) if rest else term.body
    reached = call("range", as_term(min(lows)), as_term(max(highs)))
    return Over(term.op, ((name, reached),), call("if", both(*tests), body, _IDLE[term.op]))


def _may_be_fraction(lines: Lines, term: Term, seen: set[str]) -> bool:
    """By its form and the lines of its names. A set stands for any of its members."""
    if isinstance(term, Num | Label):
        return isinstance(term, Num) and term.value.denominator > 1
    if isinstance(term, Name | Var):
        own = () if term.name in seen else lines.get(term.name, ())
        seen.add(term.name)
        return any(_may_be_fraction(lines, _values(line, term.name), seen) for line in own)
    if isinstance(term, Over) or head(term) in _CLOSED:
        return any(_may_be_fraction(lines, child, seen) for child in term.children)
    if head(term) == "setminus":
        return _may_be_fraction(lines, term.children[0], seen)
    return head(term) not in _INTEGERS


def _values(line: Statement, name: str) -> Term:
    """The set of the values that a line gives to a name, or a formula for them."""
    value = value_of(line)
    assert value is not None
    while head(value) == "within":
        value = value.children[0]
    if head(value) == "Proportional" and not laws.is_set(value.children[-1]):
        target = next(v for t in targets_of(line) for v in t.variables if v.name == name)
        return laws.listed(value.children[-1], target) or REALS
    if laws.is_named(value) and not isinstance(line, Define):
        check_arguments(value)
    is_law = laws.is_named(value) or head(value) in ("table", "Uniform", "Proportional")
    return laws.support(value) if is_law and not isinstance(line, Define) else value
