"""The term that each form of expression stands for, or the reason that it stands for none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from math import lcm

from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.operators.structure import SETS
from symbayes.kernel.terms import (
    EVENTS,
    INTERVALS,
    QUESTIONS,
    TRUE,
    Apply,
    Label,
    Num,
    Over,
    Range,
    Term,
    as_integer,
    call,
    head,
)
from symbayes.language.notation.tokens import Token
from symbayes.language.resolution.undeclared import other_question
from symbayes.language.resolution.vocabulary import FAMILIES, OVER_RANGES, check_arity, numeral

MAX_STEPS = 10_000

_RELATIONS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_QUESTION_FORMS = {
    **dict.fromkeys(["P", "Density"], "event | condition"),
    **dict.fromkeys(["Odds", "BayesFactor"], "A : B | data"),
    **dict.fromkeys(["Quantile", "Interval", "HDI"], "X, 0.95 | condition"),
    **dict.fromkeys(["E", "Var", "SD", "Mode", "Median", "Dist"], "X | condition"),
    "Cov": "X, Y | condition",
}


@dataclass(slots=True)
class Phrase:
    """A term and its first token. `inner` holds the items of a phrase in round brackets."""

    term: Term
    start: Token
    inner: tuple[Phrase, ...] = ()

    def fault(self, cause: str, mend: str = "") -> InputError:
        return InputError(cause, mend, self.start.place)

    @property
    def is_numeral(self) -> bool:
        """Whether it is a bare numeral, perhaps with a sign."""
        term = self.term.children[0] if head(self.term) == "neg" else self.term
        return isinstance(term, Num) and not self.inner


def terms(phrases: Sequence[Phrase]) -> tuple[Term, ...]:
    return tuple([phrase.term for phrase in phrases])


def as_set(term: Term) -> Term:
    """Where a set is wanted, `[a, b]` is an interval."""
    return Apply("[]", term.children) if head(term) == "list" and len(term.children) == 2 else term


def joined(items: list[Phrase]) -> Term:
    """Items with commas between, as one event."""
    if len(items) <= 1:
        return items[0].term if items else TRUE
    for item in items:
        if item.is_numeral:
            raise item.fault(
                "a comma here means `and`, which joins events and not numbers",
                "Write a list as [1, 2, 3], a set as {1, 2, 3}, and numbers as 1000 or 0.5.",
            )
    parts = [
        item.term.children if head(item.term) == "and" and not item.inner else (item.term,)
        for item in items
    ]
    return Apply("and", tuple(term for part in parts for term in part))


def applied(operator: str, start: Token, *operands: Phrase) -> Phrase:
    return Phrase(Apply(operator, terms(operands)), start)


def connective(operands: list[Phrase], signs: list[str]) -> Term:
    return Apply(signs[0], terms(operands))


def comparison(operands: list[Phrase], signs: list[str]) -> Term:
    links = []
    for sign, (left, right) in zip(signs, pairwise(terms(operands)), strict=True):
        if sign in _RELATIONS:
            links.append(Apply(_RELATIONS[sign], (left, right)))
        else:
            member = call("in", left, as_set(right))
            links.append(member if sign == "in" else call("not", member))
    return call("and", *links) if len(links) > 1 else links[0]


def total(operands: list[Phrase], signs: list[str]) -> Term:
    """A sum of numbers, or a difference of sets."""
    first, *rest = terms(operands)
    if "+" not in signs and head(as_set(first)) in SETS and head(as_set(rest[0])) in SETS:
        for term in rest:
            first = call("setminus", as_set(first), as_set(term))
        return first
    signed = (t if s == "+" else call("neg", t) for s, t in zip(signs, rest, strict=True))
    return call("add", first, *signed)


def product(operands: list[Phrase], signs: list[str]) -> Term:
    """The sign between operands that stand side by side is empty."""
    factors, divided = [operands[0].term], False
    for sign, (left, right) in zip(signs, pairwise(operands), strict=True):
        if not sign:
            _check_juxtaposition(left, right, divided)
        if divided := sign == "/":
            factors = [call("div", _product(factors), right.term)]
        else:
            factors.append(right.term)
    return _product(factors)


def brackets(opener: Token, items: list[Phrase], closer: Token) -> Phrase:
    shape = opener.kind + closer.kind
    if shape == "[]":
        return applied("list", opener, *items)
    if shape == "()" and items:
        events = any(head(item.term) in EVENTS for item in items)
        term = Apply("()", terms(items)) if len(items) == 2 and not events else joined(items)
        return Phrase(term, opener, tuple(items))
    if len(items) == 2:
        return applied(shape, opener, *items)
    if not items:
        raise InputError("these brackets are empty", "", opener.place)
    raise InputError(
        f"this {shape[0]} is closed by {shape[1]}",
        "Brackets must match, except round an interval such as (0, 1].",
        opener.place,
    )


def braces(opener: Token, members: list[Phrase]) -> Phrase:
    heads = {head(member.term) for member in members}
    if "span" in heads:
        return Phrase(_range(members), opener)
    if "pair" in heads and len(heads) > 1:
        raise next(member for member in members if head(member.term) != "pair").fault(
            "each entry of a table is a value, a colon and a probability",
            "Write {a: 0.3, b: 0.7}, with points and not commas in the decimals.",
        )
    if len(members) == 1 and heads == {"add"} and len(ends := members[0].term.children) == 2:
        low, high = (as_integer(end) or 0 for end in ends)
        if 0 <= low < -high and isinstance(ends[0], Num):
            raise members[0].fault("a dash here subtracts", f"Write {{{low}..{-high}}}.")
    return applied("table" if "pair" in heads else "set", opener, *members)


def reduction(token: Token, body: Phrase, ranges: tuple[Range, ...]) -> Phrase:
    if token.text not in OVER_RANGES:
        mend = f"Only {', '.join(OVER_RANGES)} run over a range."
        raise InputError(f"{token.text} takes no `for`", mend, token.place)
    for _, domain in ranges:
        if head(domain) in SETS and (head(domain) in INTERVALS) != (token.text == "integral"):
            _check_domain(token, domain)
    op = "sum" if token.text == "integral" else token.text
    return Phrase(Over(op, ranges, body.term), token)


def called(token: Token, items: list[Phrase], against: list[Phrase], given: list[Phrase]) -> Phrase:
    """`name(items : against | given)`"""
    name, args = token.text, list(terms(items))
    if name in QUESTIONS:
        return Phrase(_question(token, items, against, given), token)
    if against or given:
        raise (against or given)[0].fault(
            f"{name} takes no {'colon' if against else 'bar'}",
            "A draw's condition goes before the ~, as in X | H = fair ~ Binomial(n, 1/2)."
            if name in FAMILIES
            else other_question(name) or "Separate its arguments with commas.",
        )
    if name in ("all", "any", "integral"):
        domain = "(0, 1)" if name == "integral" else "{1..n}"
        mend = f"Write {name}(… for i in {domain})."
        raise InputError(f"{name} needs a `for`", mend, token.place)
    if name not in FAMILIES:
        check_arity(name, len(args), token.place)
    elif name == "Proportional" and len(args) > 2 and head(args[1]) in EVENTS:
        args[1:] = [joined(items[1:])]
    elif (name, len(args)) in (("Uniform", 1), ("Proportional", 2)):
        args[-1] = as_set(args[-1])
    return Phrase(call(name, *args), token)


def _product(factors: list[Term]) -> Term:
    return call("mul", *factors) if len(factors) > 1 else factors[0]


def _check_juxtaposition(left: Phrase, right: Phrase, after_division: bool) -> None:
    if left.is_numeral and right.is_numeral:
        raise right.fault(
            "two numerals stand side by side",
            "Put a comma or an operator between them. Write 1 000 as 1000, and 1 1/2 as 3/2.",
        )
    if after_division:
        raise right.fault("a/b c is ambiguous", "Bracket it: (a/b) c, or a/(b c).")
    if isinstance(left.term, Label) or isinstance(right.term, Label):
        raise right.fault("something is missing before this", "Is it a comma, or an = sign?")


def _check_domain(token: Token, domain: Term) -> None:
    if token.text == "integral" and head(domain) != "setminus":
        mend = "Write (a, b), or use sum for a set in braces."
        raise InputError("an integral runs over an interval", mend, token.place)
    if token.text not in ("integral", "min", "max"):
        mend = "Write {1..n} for the whole numbers from 1 to n, or use integral for an interval."
        raise InputError(f"{token.text} runs over a set in braces", mend, token.place)


def _range(members: list[Phrase]) -> Term:
    """{a..b} or {a, …, b}; or {0.1, 0.2, …, 0.9}, whose first members set the step."""
    *leading, last = terms(members)
    if not leading and last.children:
        return Apply("range", last.children)
    if len(leading) > 1 and leading.pop() == call("span"):
        values = list(map(_signed_value, leading))
        steps = {None if a is None or b is None else b - a for a, b in pairwise(values)}
        if not {*map(head, leading), head(last)} & {"span", "pair"}:
            is_integer = (values[0] or 0) % 1 == 0
            if not steps or (steps == {1} and is_integer):
                return call("range", leading[0], last)
            first, step, end = values[0], steps.pop(), _signed_value(last)
            if first is not None and step and not steps and end is not None:
                return _stepped(first, step, end, members[-1])
    raise members[0].fault(
        "a range stands alone in its braces, and goes up in equal steps",
        "Write {1..n}, or {0.1, 0.2, ..., 0.9} with numerals, or list every member.",
    )


def _signed_value(term: Term) -> Fraction | None:
    sign, size = (-1, term.children[0]) if head(term) == "neg" else (1, term)
    return sign * size.value if isinstance(size, Num) else None


def _stepped(first: Fraction, step: Fraction, last: Fraction, end: Phrase) -> Term:
    count = (last - first) / step
    if count < 1 or count.denominator != 1:
        raise end.fault("the steps do not reach this member", "Check the first two, and the last.")
    scale = lcm(first.denominator, step.denominator)
    if count > MAX_STEPS or (abs(first) + abs(last) + 1) * scale >= 10**18:
        cause = f"a range in steps other than 1 is limited to {MAX_STEPS:,} steps and 18 digits"
        raise Unsupported(cause, "Draw k from {0..n}, and define x = k / n.", end.start.place)
    places = next(k for k in range(64) if 10**k % scale == 0)

    def member(value: Fraction) -> Term:
        size = numeral(f"{Decimal(f'{abs(value) * 10**places}e-{places}'):f}")
        return call("neg", size) if value < 0 else size

    return call("set", *(member(first + k * step) for k in range(int(count) + 1)))


def _question(
    token: Token, items: list[Phrase], against: list[Phrase], given: list[Phrase]
) -> Term:
    name, roles = token.text, QUESTIONS[token.text]
    compares = roles[:2] == ("event", "event")
    args = terms(items)
    if items and compares:
        event = joined(items)
        args = (event, joined(against) if against else call("not", event))
    elif items and roles[0] == "event":
        args = (joined(items),)
    elif items and roles[0] == "list":
        args = (Apply("list", args),)
    conditional = roles[-1] == "given"
    stray = (against and not compares) or (given and not conditional)
    if stray or len(args) + conditional != len(roles):
        form = _QUESTION_FORMS.get(name, ", ".join(roles))
        raise InputError(f"{name} has the wrong arguments", f"Write {name}({form}).", token.place)
    return call(name, *args, joined(given)) if conditional else call(name, *args)
