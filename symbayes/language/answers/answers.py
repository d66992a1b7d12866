"""A whole typed answer: the words round it, and the links of a line of working."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

from symbayes.kernel.errors import InputError, SymbayesError, Unsupported
from symbayes.kernel.terms import BLANK, FALSE, ONE, TRUE, Label, Term, call, prob
from symbayes.language.answers import distributions, probabilities
from symbayes.language.answers.collections import collection
from symbayes.language.answers.context import AnswerContext, Shape
from symbayes.language.answers.formulas import formula
from symbayes.language.answers.items import items, outermost
from symbayes.language.answers.latex import plain
from symbayes.language.answers.probabilities import QUESTION
from symbayes.language.answers.words import HEDGE, trimmed, without_words
from symbayes.language.notation.signs import RAISED_DOT

MAX_LENGTH = 2000
MAX_LINKS = 12

_ABOUT = re.compile(r"(?:about|approx(?:imately|\.)?|roughly|around|ca\.)(?![a-z]) ?", re.I)
_RELATION = r"\bif\b| !=|[<>]=|=[<>]|~=|=~|==|[=≈~]"
_RESTATED = re.compile(r"(.*[^\s*/+^(-]) \((?:≈|~|=|about|approx\.?|i\.e\.,?) ?([^()]+)\)")
_FRACTION, _DECIMAL = r"\d+/\d+|\(\(\d+\)/\(\d+\)\)", r"[\d.,]+ ?%?"
_TWICE = re.compile(  # 2/3 (0.67), 0.67 (2/3) and 0.67 (67%) are not products
    rf"({_FRACTION}) \(({_DECIMAL})\)|([\d.,]+) \(([\d.,]+ ?%)\)"
    rf"|([\d.,]+ ?%) \(([\d.,/]+)\)|(\d*[.,]\d+) \(({_FRACTION})\)"
)
_RAISED_POINT = re.compile(r"\d+·\d+ ?%?$|.*(?<![\d.,])0·\d\d")
_ENTRY = re.compile(r"\b(?:P|Pr|p) ?\((?:\w+ ?= ?)?([^()|=]+?) ?(?:\|[^()]*)?\) ?[=≈:]")
_LABELLED = re.compile(r"(\w+) ?=")
_COVERAGE = re.compile(r"Pr?\(([^()|]*[<≤][^()|]*?) ?(?:\|[^()]*)?\) ?[=≈] ?(?:0?\.\d+|\d\d ?%)")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}")
_QUANTITY = re.compile(r"(?:[^\W\d]|\\)[\w\\ |,'^]*(?:/[^\W\d][\w ]*)?")
_ATOM = r"\d+|\b[a-z]\b|(?<![\w)])\([^()]*\)"
_CHOOSE = re.compile(
    r"(?<![\w.^])(?:\^\((\w+)\) ?C_(\w+)|(\d+|[a-z]) ?C ?(\d+|[a-z])"
    rf"|({_ATOM}) (?:choose|C) ({_ATOM}))(?![\w.(])"
)
_PERCENT = re.compile(r" ?per ?cent\b", re.IGNORECASE)
_OUT_OF = re.compile(
    r"(?:a )?(.+?) (?:chances? )?(?:in|out of|per(?= \d))(?: every)? (.+)", re.IGNORECASE
)
_ODDS = re.compile(r"(.+?) ?(?::|[ -]to[ -]) ?(.+?)(?: (against|on|in favou?r))?", re.IGNORECASE)
_DIFFERENTIAL = re.compile(r"(?<![^\W\d])d ?(?=[^\W\d])(?!elta)")
_SMALL = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_TRUTHS = {"true": TRUE, "yes": TRUE, "false": FALSE, "no": FALSE}


@dataclass(frozen=True)
class Link:
    """One side in a line of working, and the sign before it: = or ≈."""

    relation: str
    term: Term


def spelt(typed: str) -> str:
    """The answer in plain text, without its markup."""
    if len(typed) > MAX_LENGTH:
        raise Unsupported(f"it is longer than {MAX_LENGTH:,} characters, the limit")
    text = plain(typed).strip("` ")
    return trimmed(text[2:-2] if text.startswith("**") and text.endswith("**") else text)


def read_answer(typed: str, context: AnswerContext) -> tuple[Link, ...]:
    """What an answer equates, less a heading such as `mean =`. The last link is a value."""
    if context.shape is Shape.LABEL and (label := context.label(typed.strip())):
        return (Link("=", Label(label)),)
    return read_plain(spelt(typed), context)


def may_be_answer(typed: str) -> bool:
    """Whether it reads as an answer to some question, with the words in it as names or not."""
    with suppress(SymbayesError):
        whole = spelt(typed)
        texts = dict.fromkeys([whole, without_words(whole)[0]])
        words = frozenset(re.findall(r"[^\W\d]\w*", whole))
        stems = frozenset(word.partition("_")[0] for word in words)
        contexts = [AnswerContext(variable="x", names=names) for names in (frozenset[str](), words)]
        contexts.append(AnswerContext(variable="x", names=stems, indexed=stems))
        for text, shape, context in product(texts, Shape, contexts):
            with suppress(SymbayesError):
                return bool(read_plain(text, replace(context, shape=shape)))
    return False


def read_plain(text: str, context: AnswerContext) -> tuple[Link, ...]:
    """As `read_answer`, of what `spelt` gives."""
    if text in ("", "-"):
        raise InputError("there is no answer")
    if _RAISED_POINT.match(text):
        raise InputError(RAISED_DOT, "Write . or *.")
    if "∝" in text:
        raise InputError("it gives a value only up to a constant factor")
    if restated := _RESTATED.fullmatch(text) or _TWICE.fullmatch(text):
        text = " ≈ ".join(filter(None, restated.groups()))
    if context.shape is Shape.INTERVAL and (covered := _COVERAGE.fullmatch(text)):
        text = covered[1]
    elif not context.is_collection and re.search(r"\d ?\+-(?: |0?\.)|\+/-|±", text):
        raise InputError("it gives more than one value", "Give one answer.")
    if context.shape is Shape.TABLE and (table := _entries(text, context)):
        text = table
    elif context.is_distribution:
        text = distributions.in_pieces(distributions.as_call(text), context)
    *working, last = _sides(text)
    if len(working) >= MAX_LINKS:
        raise Unsupported(f"it has more than {MAX_LINKS} steps, the limit")
    links: list[Link] = []
    for position, (relation, side) in enumerate(working):
        if QUESTION.search(side):
            links.append(Link(relation, _in_probabilities(side, context)))
        elif position > 0 or (side and not _is_heading(side, context)):
            links.append(_link(relation, side, context))
    return (*links, _link(*last, context))


def _entries(text: str, context: AnswerContext) -> str | None:
    """`P(a) = 1/3 and P(b) = 2/3`, or `a = 1/3, b = 2/3`, with a colon after each value."""
    for entry in (_ENTRY, _LABELLED):
        keys = entry.findall(text)
        if len(keys) > 1 and (entry is _ENTRY or all(map(context.label, keys))):
            return entry.sub(r"\1:", re.sub(",? and ", "; " if ";" in text else ", ", text))
    return None


def _sides(text: str) -> Iterator[tuple[str, str]]:
    start, relation = 0, "="
    for found in outermost(_RELATION, text):
        if (sign := found[0]) == "if":
            break
        if sign in ("=", "==", "≈", "~", "~=", "=~"):
            yield relation, text[start : found.start()].strip()
            start, relation = found.end(), "=" if sign in ("=", "==") else "≈"
    yield relation, text[start:].strip()


def _outside_brackets(side: str) -> str:
    count = 1
    while count:
        side, count = _BRACKETED.subn("", side)
    return side


def _in_probabilities(side: str, context: AnswerContext) -> Term:
    """A step that cannot be read, but is no hedge and no second statement, is P of a blank."""
    outside = _outside_brackets(side)
    if HEDGE.search(outside) or re.search("[,:]", outside):
        raise InputError("it gives a probability's name and not its value")
    try:
        return probabilities.step(side, context, _value)
    except InputError:
        if re.search(r"(?<![\w^])\d", outside):
            raise
        return prob(BLANK)


def _is_heading(side: str, context: AnswerContext) -> bool:
    """Whether it only names the quantity."""
    outside = _outside_brackets(side)
    if HEDGE.search(outside) or not _QUANTITY.fullmatch(outside):
        return False
    try:
        term = _value(side, context)
    except InputError:
        return True
    if isinstance(term, Label):
        return term.text not in context.labels
    return side in context.spellings or not term.names <= context.names or _is_name(side, term)


def _is_name(side: str, term: Term) -> bool:
    return side == "E" or (len(side) == 1 and bool(term.names))


def _link(relation: str, side: str, context: AnswerContext) -> Link:
    if about := _ABOUT.match(side):
        relation, side = "≈", side[about.end() :]
    if not side:
        raise InputError(f"nothing follows the {relation} sign")
    if QUESTION.search(side):
        raise InputError("it gives a probability's name and not its value")
    return Link(relation, _value(side, context))


def _value(text: str, context: AnswerContext) -> Term:
    if context.shape is Shape.LABEL:
        words = text.rstrip("!").strip("\"'")
        if (label := context.label(words)) is not None:
            return Label(label)
        if words.lower() in _TRUTHS and not context.labels:
            return _TRUTHS[words.lower()]
        if context.labels and not context.any_label and not re.search(r"\bif\b", text):
            return Label(words)  # none of the choices
    text = _CHOOSE.sub(_binomial, _PERCENT.sub("%", text))
    if not re.search(" for | if ", text) and not context.is_collection:
        if found := _OUT_OF.fullmatch(text):
            return call("div", *(_count(side, context) for side in found.groups()))
        if "{" not in text and (found := _ODDS.fullmatch(text)):
            return _odds(found, context)
    marked = _DIFFERENTIAL.sub("∂", text) if "∫" in text else text
    if context.is_collection:
        return collection(marked, context)
    parts = items(marked, context)
    if any(part.kind in (",", "or", "and") for part in parts) and " if " not in text:
        raise InputError("it gives more than one value", "Give one answer.")
    return formula(parts, context)


def _binomial(found: re.Match[str]) -> str:
    return " binomial({}; {})".format(*filter(None, found.groups()))


def _count(text: str, context: AnswerContext) -> Term:
    """One side of "1 in 203" or "3 to 1"."""
    text = re.sub(r"^an? (?=thousand|[mb]illion)", "1 ", text.strip())
    text = re.sub(r"^[A-Za-z]+\b", lambda word: _figure(word[0]), text)
    parts = items(text, context, is_count=True)
    if any(part.kind in (",", "or", "and", ":", "in") for part in parts):
        raise InputError("it gives more than one value", "Give one answer.")
    return formula(parts, context)


def _figure(word: str) -> str:
    return str(_SMALL.index(word.lower())) if word.lower() in _SMALL else word


def _odds(found: re.Match[str], context: AnswerContext) -> Term:
    top, bottom = (_count(side, context) for side in found.groups()[:2])
    if context.shape is not Shape.ODDS:
        raise InputError(
            "it is written as odds, which the question does not ask for",
            "Write a fraction or a decimal.",
        )
    if (found[3] or "").lower() == "against":
        top, bottom = bottom, top
    return top if bottom == ONE else call("div", top, bottom)
