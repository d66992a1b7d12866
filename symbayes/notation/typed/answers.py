"""A whole typed answer: the words round it, and the links of a line of working."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from symbayes.core.errors import InputError, Unsupported
from symbayes.core.terms import FALSE, ONE, TRUE, Label, Term, call, head, minus, plus
from symbayes.notation.signs import RAISED_DOT
from symbayes.notation.typed.context import Context, Shape
from symbayes.notation.typed.formulas import LIST, formula, separated
from symbayes.notation.typed.items import Item, group, items
from symbayes.notation.typed.latex import plain

MAX_LENGTH = 2000
MAX_LINKS = 12

_OPENING = re.compile(
    r"(?:(?:so|thus|hence|therefore)\b,? ?)?"
    r"(?:(?:(?:the|my|final) ){0,2}(?:answer|ans|result|(?:posterior )?"
    r"(?:probability|odds|mean|mode|variance)|posterior|bayes factor|it)"
    r"(?: (?:is|are)\b:?| ?:) ?)?",
    re.IGNORECASE,
)
_ABOUT = re.compile(r"(?:about|approx(?:imately|\.)?|roughly|around|ca\.)(?![a-z]) ?", re.I)
_CLOSING = re.compile(
    r"(?: chance| probability| distribution| ?\((?:to )?\d+ ?(?:s\.? ?f|d\.? ?p)\.?\))?"
    r"(?:(?<!\.)\.)?$",
    re.IGNORECASE,
)
_RELATION = re.compile(r"[(\[{]|[)\]}]|\bif\b| !=|[<>]=|=[<>]|~=|=~|==|[=≈~]")
_RESTATED = re.compile(r"(.*[^\s*/+^(-]) \((?:≈|~|=|about|approx\.?|i\.e\.,?) ?([^()]+)\)")
_TWICE = re.compile(  # 2/3 (0.67), 0.67 (67%) and 67% (2/3) are not products
    r"(\d+/\d+) \(([\d.,]+ ?%?)\)|([\d.,]+) \(([\d.,]+ ?%)\)|([\d.,]+ ?%) \(([\d.,/]+)\)"
)
_RAISED_POINT = re.compile(r"\d+·\d+ ?%?$|.*(?<![\d.,])0·\d\d")
_ENTRY = re.compile(r"\b(?:P|Pr|p) ?\((?:\w+ ?= ?)?([^()|=]+?) ?(?:\|[^()]*)?\) ?[=≈:]")
_SUPPORT = re.compile(r"(.+?)(?:,? (?:for|where|when)|,) ((?:[^ ,]+ ?[<≤>≥]=? ?){1,2}[^ ,]+)")
_DASHED = re.compile(r"^([\d.,]+%?) ?--? ?([\d.,]+%?)$")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}")
_PROBABILITY = re.compile(r"(?<![A-Za-z])(?:P|Pr|Prob|E|Var|Odds) ?[(\[]|p\([^()]*\|")
_QUANTITY = re.compile(r"(?:[^\W\d]|\\)[\w\\ |,'^]*(?:/[^\W\d][\w ]*)?")
_HEDGE = re.compile(
    r"\b(?:or|not|no|never|maybe|either|than)\b|n't|\\not|[<>≤≥≠;?!]", re.IGNORECASE
)
_ATOM = r"\d+|\b[a-z]\b|(?<![\w)])\([^()]*\)"
_CHOOSE = re.compile(
    r"(?<![\w.^])(?:\^\((\w+)\) ?C_(\w+)|(\d+|[a-z]) ?C ?(\d+|[a-z])"
    rf"|({_ATOM}) (?:choose|C) ({_ATOM}))(?![\w.(])"
)
_PERCENT = re.compile(r" ?per ?cent\b", re.IGNORECASE)
_OUT_OF = re.compile(r"(?:a )?(.+?) (?:chances? )?(?:in|out of)(?: every)? (.+)", re.IGNORECASE)
_ODDS = re.compile(r"(.+?) ?(?::|[ -]to[ -]) ?(.+?)(?: (against|on|in favou?r))?", re.IGNORECASE)
_DIFFERENTIAL = re.compile(r"(?<![^\W\d])d ?(?=[^\W\d])(?!elta)")
_SMALL = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_TRUTHS = {"true": TRUE, "yes": TRUE, "false": FALSE, "no": FALSE}


@dataclass(frozen=True)
class Link:
    """One value in a line of working, and the sign before it: = or ≈."""

    relation: str
    term: Term


def read_answer(typed: str, context: Context) -> tuple[Link, ...]:
    """The values that an answer equates, less any that only name the quantity, as P(H | D) does."""
    if len(typed) > MAX_LENGTH:
        raise Unsupported(f"it is longer than {MAX_LENGTH:,} characters, the limit")
    if (label := context.label(typed.strip())) and context.shape is Shape.LABEL:
        return (Link("=", Label(label)),)
    text = plain(typed).strip("` ")
    if text.startswith("**") and text.endswith("**"):
        text = text[2:-2]
    text = _CLOSING.sub("", _OPENING.sub("", text, count=1), count=1).strip()
    if text in ("", "-"):
        raise InputError("there is no answer")
    if _RAISED_POINT.match(text):
        raise InputError(RAISED_DOT, "Write . or *.")
    if "∝" in text:
        raise InputError("it gives a value only up to a constant factor")
    if restated := _RESTATED.fullmatch(text) or _TWICE.fullmatch(text):
        text = " ≈ ".join(filter(None, restated.groups()))
    if context.shape is Shape.TABLE and len(_ENTRY.findall(text)) > 1:
        text = _ENTRY.sub(r"\1:", text)
    if context.shape is Shape.DENSITY and (limited := _SUPPORT.fullmatch(text)):
        is_law = re.search(r"[A-Z][a-z]+ ?\([^()]*,[^()]*\)$", limited[1])
        text = text if is_law else f"{limited[1]} if {limited[2]} else 0"
    *working, last = _sides(text)
    if len(working) >= MAX_LINKS:
        raise Unsupported(f"it has more than {MAX_LINKS} steps, the limit")
    links: list[Link] = []
    for position, (relation, side) in enumerate(working):
        is_first = position == 0
        if not ((is_first and not side) or _is_heading(side, context, is_first=is_first)):
            links.append(_link(relation, side, context))
    return (*links, _link(*last, context))


def _sides(text: str) -> Iterator[tuple[str, str]]:
    depth, start, relation = 0, 0, "="
    for found in _RELATION.finditer(text):
        sign = found[0]
        depth += (sign in "([{") - (sign in ")]}")
        if sign == "if" and depth == 0:
            break
        if depth == 0 and sign in ("=", "==", "≈", "~", "~=", "=~"):
            yield relation, text[start : found.start()].strip()
            start, relation = found.end(), "=" if sign in ("=", "==") else "≈"
    yield relation, text[start:].strip()


def _is_heading(side: str, context: Context, *, is_first: bool) -> bool:
    """Whether it names the quantity, or restates it in probabilities, and so has no value."""
    outside, count = side, 1
    while count:
        outside, count = _BRACKETED.subn("", outside)
    if _HEDGE.search(outside):
        return False
    if _PROBABILITY.search(side):
        return not re.search(r"(?<![\w^])\d|[-+,]" if is_first else r"[,:]|[^\W\d]{5}", outside)
    if not is_first or not _QUANTITY.fullmatch(outside):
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


def _link(relation: str, side: str, context: Context) -> Link:
    if about := _ABOUT.match(side):
        relation, side = "≈", side[about.end() :]
    if not side:
        raise InputError(f"nothing follows the {relation} sign")
    if _PROBABILITY.search(side):
        raise InputError("it gives a probability's name and not its value")
    return Link(relation, _value(side, context))


def _value(text: str, context: Context) -> Term:
    if context.shape is Shape.LABEL:
        words = text.rstrip("!").strip("\"'")
        if (label := context.label(words)) is not None:
            return Label(label)
        if words.lower() in _TRUTHS and not context.labels:
            return _TRUTHS[words.lower()]
        if context.labels and not context.any_label and not re.search(r"\bif\b", text):
            return Label(words)  # none of the choices
    text = _CHOOSE.sub(_binomial, _PERCENT.sub("%", text))
    if " for " not in text and not context.is_collection:
        if found := _OUT_OF.fullmatch(text):
            return call("div", *(_count(side, context) for side in found.groups()))
        if "{" not in text and (found := _ODDS.fullmatch(text)):
            return _odds(found, context)
    if context.shape is Shape.INTERVAL:
        text = re.sub(r"^(?:from|between) ", "", text).replace("+/-", "±")
        text = _DASHED.sub(r"\1; \2", text)
        text = re.sub(r" (?:to|and) | ?(?:<=?|≤) ?[^\W\d]\w* ?(?:<=?|≤) ?", "; ", text)
    parts = items(_DIFFERENTIAL.sub("∂", text) if "∫" in text else text, context)
    if context.is_collection:
        return _collection(parts, context)
    if any(part.kind in (",", "or", "and") for part in parts) and " if " not in text:
        raise InputError("it gives more than one value", "Give one answer.")
    return formula(parts, context)


def _binomial(found: re.Match[str]) -> str:
    return " binomial({}; {})".format(*filter(None, found.groups()))


def _count(text: str, context: Context) -> Term:
    """One side of "1 in 203" or "3 to 1"."""
    text = re.sub(r"^an? (?=thousand|[mb]illion)", "1 ", text.strip())
    text = re.sub(r"^[A-Za-z]+\b", lambda word: _figure(word[0]), text)
    parts = items(text, context, is_count=True)
    if any(part.kind in (",", "or", "and", ":", "in") for part in parts):
        raise InputError("it gives more than one value", "Give one answer.")
    return formula(parts, context)


def _figure(word: str) -> str:
    return str(_SMALL.index(word.lower())) if word.lower() in _SMALL else word


def _odds(found: re.Match[str], context: Context) -> Term:
    top, bottom = (_count(side, context) for side in found.groups()[:2])
    if context.shape is not Shape.ODDS:
        raise InputError(
            "it is written as odds, which the question does not ask for",
            "Write a fraction or a decimal.",
        )
    if (found[3] or "").lower() == "against":
        top, bottom = bottom, top
    return top if bottom == ONE else call("div", top, bottom)


def _collection(parts: list[Item], context: Context) -> Term:
    """An interval, a set or a table, with or without its brackets."""
    if context.shape is Shape.INTERVAL and len(sides := separated(parts, "±")) == 2:
        middle, half = (formula(side, context) for side in sides)
        return call("list", minus(middle, half), plus(middle, half))
    is_enclosed = len(parts) == 1 and parts[0].kind == "GROUP"
    inner = parts[0].inner if is_enclosed else parts
    runs = separated(inner, ",", "and", "or") if context.shape is Shape.SET else [inner]
    if len(runs) > 1:
        inner = [item for run in runs if run for item in (Item(","), *run)][1:]
    kinds = {item.kind for item in inner}
    if "otherwise" in kinds or not kinds & {",", ":"}:
        term = formula([group(*parts)] if context.shape is Shape.INTERVAL else parts, context)
        is_single = head(term) == "set" and context.shape is Shape.TABLE
        return term.children[0] if is_single and term.children else term
    brackets = "{}" if ":" in kinds or context.shape is Shape.SET else LIST
    return formula([Item("GROUP", brackets, inner=inner)], context)
