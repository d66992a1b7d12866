"""Answers of several values: an interval, a set or a table, with or without its brackets."""

from __future__ import annotations

import re

from symbayes.kernel.terms import BLANK, Term, call, head
from symbayes.language.answers.context import AnswerContext, Shape
from symbayes.language.answers.formulas import LIST, formula, separated
from symbayes.language.answers.items import Lexeme, group, items

_NUMERAL = r"-?[\d.,]*\d(?: ?%)?"
_LEAD = re.compile(r"^(?:[^\W\d]\w* ?(?:∈|in |lies in |is in ) ?|(?:from|between) )")
_DASHED = re.compile(rf"^([(\[]?{_NUMERAL}) ?--? ?({_NUMERAL}[)\]]?%?)$")
_BETWEEN = re.compile(r"(.+?) ?(<=?|≤|>=?|≥) ?[^\W\d][\w\[\]]* ?(<=?|≤|>=?|≥) ?(.+)")
_ONE_PERCENT_SIGN = re.compile(
    r"([(\[]?-?[\d.,]*\d)( ?[;,±] ?-?[\d.,]*\d)(?: ?%([)\]]?)|([)\]]) ?%)"
)
_RELATIONS = {"<": "lt", "<=": "le", "≤": "le"}
_REVERSED = {">": "lt", ">=": "le", "≥": "le"}


def collection(text: str, context: AnswerContext) -> Term:
    if context.shape is Shape.INTERVAL:
        return _interval(text, context)
    parts = items(text, context)
    inner = _inside(parts)
    runs = separated(inner, ",", "and", "or") if context.shape is Shape.SET else [inner]
    if len(runs) > 1:
        inner = [item for run in runs if run for item in (Lexeme(","), *run)][1:]
    kinds = {item.kind for item in inner}
    if "otherwise" in kinds or not kinds & {",", ":"}:
        term = formula(parts, context)
        is_single = head(term) == "set" and context.shape is Shape.TABLE
        return term.children[0] if is_single and term.children else term
    brackets = "{}" if ":" in kinds or context.shape is Shape.SET else LIST
    return formula([Lexeme("GROUP", brackets, inner=inner)], context)


def _inside(parts: list[Lexeme]) -> list[Lexeme]:
    return parts[0].inner if len(parts) == 1 and parts[0].kind == "GROUP" else parts


def _interval(text: str, context: AnswerContext) -> Term:
    """Its brackets are kept, and `a < x < b` is that event of a blank, for the ends may matter."""
    text = _LEAD.sub("", text).replace("+/-", "±").replace("+-", "±")
    if (found := _BETWEEN.fullmatch(text)) and (event := _inequalities(found, context)):
        return event
    if " if " not in text:
        text = re.sub(r" (?:to|and) ", "; ", _DASHED.sub(r"\1; \2", text))
    if shared := _ONE_PERCENT_SIGN.fullmatch(text):  # 50 to 62%
        text = f"{shared[1]}%{shared[2]}%{shared[3] or shared[4] or ''}"
    parts = items(text, context)
    inner = _inside(parts)
    if len(sides := separated(inner, "±")) == 2:
        middle, half = (formula(side, context) for side in sides)
        return call("[]", call("add", middle, call("neg", half)), call("add", middle, half))
    kinds = {item.kind for item in inner}
    if "otherwise" in kinds or not kinds & {",", ".."}:
        return formula([group(*parts)], context)
    brackets = parts[0].text if inner is not parts else "[]"
    if ".." in kinds:
        return formula([Lexeme("GROUP", "{}", inner=inner)], context)
    ends = formula([Lexeme("GROUP", LIST, inner=inner)], context).children
    return call(brackets if brackets in ("()", "(]", "[)") and len(ends) == 2 else "list", *ends)


def _inequalities(found: re.Match[str], context: AnswerContext) -> Term | None:
    signs, ends = [found[2], found[3]], _interval(f"{found[1]}; {found[4]}", context).children
    if len(ends) == 2 and set(signs) <= set(_RELATIONS):
        return _between(*ends, *(_RELATIONS[sign] for sign in signs))
    if len(ends) == 2 and set(signs) <= set(_REVERSED):
        return _between(*ends[::-1], *(_REVERSED[sign] for sign in signs[::-1]))
    return None


def _between(low: Term, high: Term, below: str, above: str) -> Term:
    return call("and", call(below, low, BLANK), call(above, BLANK, high))
