"""A step of working that is written in probabilities, such as `P(D | H) P(H) / P(D)`."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from symbayes.kernel.errors import InputError, SymbayesError
from symbayes.kernel.terms import ONE, TRUE, Name, Term, call, head, minus, substitute
from symbayes.language.answers.context import AnswerContext, Shape
from symbayes.language.answers.items import closing, outermost
from symbayes.language.notation.parse import parse_expression

QUESTION = re.compile(r"(?<![A-Za-z])(P|Pr|Prob|E|Var|SD|Odds|p(?=\([^()]*\|)) ?[(\[]")
_ANY_QUESTION = re.compile(r"(?<![A-Za-z])(P|Pr|Prob|E|Var|SD|Odds|p) ?[(\[]")
_NEGATED = re.compile(r"(?:not |no |[¬~!] ?)(.+)|(.+?) ?(?:\^\(?[cC]\)?|'|′)|([A-Z]\w*?)bar")
_CONNECTIVES = (("or", r" or | ?[∪∨] ?"), ("and", r" and | ?[∩∧,&] ?"))
_STANDARD_NORMAL = re.compile(r"(?:(.+?) ?([<≤>≥])=? ?)?[Zz](?: ?([<≤>≥])=? ?(.+))?")
_STAND_IN = "question{}"

Reader = Callable[[str, AnswerContext], Term]


def step(text: str, context: AnswerContext, read: Reader) -> Term:
    """The formula, with its questions as they are typed: their names are not yet resolved."""
    found: dict[str, Term] = {}
    while opened := _ANY_QUESTION.search(text):
        if (end := closing(text, opened.end())) == len(text):
            raise InputError("the bracket ( is never closed")
        name = _STAND_IN.format(len(found))
        found[name] = _question(opened[1], text[opened.end() : end].strip(), context, read)
        text = f"{text[: opened.start()]}({name}){text[end + 1 :]}"
    around = replace(context, shape=Shape.NUMBER, names=context.names | set(found))
    return substitute(read(text, around), found)


def _question(word: str, inside: str, context: AnswerContext, read: Reader) -> Term:
    kind = "P" if word[0] in "Pp" else word
    standard = _STANDARD_NORMAL.fullmatch(inside) if kind == "P" and "|" not in inside else None
    if standard and (standard[2] or standard[3]) and not {"Z", "z"} & context.declared:
        return _normal_tails(standard, replace(context, shape=Shape.NUMBER), read)
    subject, *given = _split(inside, r" ?\| ?| given ")
    condition = _event(", ".join(given)) if given else TRUE
    if kind == "Odds":
        event, *rival = map(_event, _split(subject, " ?: ?"))
        return call(kind, event, rival[0] if rival else call("not", event), condition)
    return call(kind, _event(subject) if kind == "P" else _atom(subject), condition)


def _normal_tails(found: re.Match[str], context: AnswerContext, read: Reader) -> Term:
    """A Z that the model lacks is the standard normal variable of the tables."""
    low = high = None
    for end, sign, is_left in ((found[1], found[2], True), (found[4], found[3], False)):
        if end and (sign in "<≤") == is_left:
            low = call("Phi", read(end, context))
        elif end:
            high = call("Phi", read(end, context))
    return (high or ONE) if low is None else minus(high or ONE, low)


def _split(text: str, joint: str) -> list[str]:
    """At the joints that are in no bracket."""
    parts, start = [], 0
    for found in outermost(joint, text):
        parts.append(text[start : found.start()])
        start = found.end()
    return [part.strip() for part in (*parts, text[start:])]


def _event(text: str) -> Term:
    for connective, joint in _CONNECTIVES:
        if len(parts := _split(text, joint)) > 1:
            return call(connective, *map(_event, parts))
    if text.startswith("(") and closing(text, 1) == len(text) - 1:
        return _event(text[1:-1])
    if negated := _NEGATED.fullmatch(text):
        return call("not", _event(next(filter(None, negated.groups()))))
    return _atom(text)


def _atom(text: str) -> Term:
    """What the notation cannot read, such as `+` or `test positive`, is a name of the writer's."""
    try:
        term = parse_expression(re.sub(r"(?<![\w,])([A-Za-z])_(\d+) ?", r"\1[\2]", text))
    except SymbayesError:
        return Name(text)
    return (
        Name(text) if head(term) == "mul" and " " in text and not re.search(r"\d", text) else term
    )
