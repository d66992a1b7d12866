"""The words round an answer: those that lead up to it, its unit, and a remark after it."""

from __future__ import annotations

import re

from symbayes.language.answers.functions import family_called, function_called
from symbayes.printing.names import GREEK

HEDGE = re.compile(
    r"\b(?:or|not|no|never|maybe|perhaps|either|than)\b|n't|\\not|[<>≤≥≠;?!]", re.IGNORECASE
)
_OPENING = re.compile(
    r"(?:(?:\d?[a-h]|[ivx]{1,3})\) )?"  # the letter of the part
    r"(?:(?:so|thus|hence|therefore|only|(?:by|using|from) bayes'?s?(?: theorem| rule)?)\b,? ?)?"
    r"(?:(?:(?:the|my|final) ){0,2}(?:answer|ans|result|(?:posterior )?"
    r"(?:probability|odds|mean|mode|variance)|posterior|bayes factor|it)"
    r"(?: (?:is|are)\b:?| ?:) ?)?",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    r"(?: chance| probability| distribution"
    r"|,? ?\(?(?:to )?(?<=[ (])\d+ ?(?:s\.? ?f|d\.? ?p|sig\.? figs?|decimal places)\.?\)?)?"
    r"(?:(?<!\.)\.|(?<=\w)[,;])?$",
    re.IGNORECASE,
)
# "The posterior mean rate is", "95% credible interval:", "I get"
_SENTENCE = re.compile(
    r"((?:[A-Za-z][A-Za-z'-]* )*(?:\d\d(?:\.\d)?% (?=.*(?:[Ii]nterval|CI|HDI|HPD)))?"
    r"(?:[^\W\d][\w'-]* )*[^\W\d][\w'-]*)"
    r"(?: (?:is|are|equals|gets?|got)\b:? | ?: ?|(?<=CI) ?=? ?|(?<=interval) ?=? ?)(?=\S)"
)
_REASON = re.compile(r"[,;.:]? \(?(?:since|because|as|by|using|from|due to) [^\W\d]", re.IGNORECASE)
_SEQUEL = re.compile(r"[,;.:]? \(?(?:so|thus|hence|therefore|which|meaning|i\.e\.,?) ", re.I)
_UNIT = re.compile(
    r"(.*?[\d)\]}%…]|.*\.\.\.) ?\(?((?:[ /]?[A-Za-z°£€][A-Za-z'-]*(?:\^\(?-?\d\)?)?)+)\)?"
)
_EXCLAIMED = re.compile(r"((?<![\w/*(^])\d*\.\d+|%)!+$")  # and so no factorial
_CURRENCY = re.compile(r"[£€¥₹] ?(?=[\d.])")
# Words that make another value of the one before them, or take it back.
_CHANGING = re.compile(
    r"\b(?:(?:hundred|thousand|[mb]illion|trillion|dozen|tenth|third|quarter|fifth|sixth|seventh"
    r"|eighth|ninth|hundredth|thousandth|millionth|cent|mille|percent|root|power)s?|half|halves"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|twice|double|squared|cubed|factorial|plus"
    r"|minus|negative|times|over|divided|multiplied|less|more|fewer|least|most|above|below|under"
    r"|against|favou?rs?|odds|wrong|incorrect|false|but|unless|if|else|otherwise|except|complement"
    r"|inverse|reciprocal|inf|infinity|log|ppm|bn|recurring|repeating|truncated|shifted)\b",
    re.IGNORECASE,
)
_SHORT_WORDS = re.compile(
    r"a|an|of|in|on|to|is|be|it|he|we|[ckmn]m|[km]g|m[ls]|hr?|yr|lb|ft|°\w?|[£€]"
)


def trimmed(text: str) -> str:
    """Without "The answer is" and the like, which never bear on the value."""
    text = _EXCLAIMED.sub(r"\1", text)
    return _CLOSING.sub("", _OPENING.sub("", text, count=1), count=1).strip()


def without_words(text: str) -> tuple[str, tuple[str, ...]]:
    """The answer within a sentence, and the words of its unit.

    Words that might change or withdraw the value are left in place, and so stay unreadable.
    """
    text = _CURRENCY.sub("", text)
    if (reason := _REASON.search(text)) and not re.search(r"[=?]|\bor\b", text[reason.end() :]):
        text = text[: reason.start()]
    if (sequel := _SEQUEL.search(text)) and not _gives_another(text[sequel.end() :]):
        text = text[: sequel.start()]
    if (lead := _SENTENCE.match(text)) and _is_neutral(lead[1]) and lead[1] not in GREEK:
        text = text[lead.end() :]
    if (found := _UNIT.fullmatch(text)) and _is_neutral(found[2]):
        unit = tuple(re.findall(r"[A-Za-z°£€]+", found[2]))
        if all(map(_is_word, unit)) and found[2][0] != "/" and text[found.end(1)] in " °£€":
            return found[1], unit
    return text, ()


def _is_neutral(words: str) -> bool:
    words = re.sub(r"\bmost (?:probable|likely)\b", "", words)
    return not HEDGE.search(words) and not _CHANGING.search(words)


def _gives_another(words: str) -> bool:
    return bool(re.search(r"[\d=?]|\b(?:answer|wrong|incorrect|half|twice)\b", words))


def _is_word(word: str) -> bool:
    """Whether it is prose, and not a symbol, a product of letters or a function."""
    if word in GREEK or (family_called(word) and len(word) < 5):
        return False
    is_long = len(word) > 2 and bool(re.search("[aeiouy]|^(?:hrs|yrs|lbs|mph|pts)$", word.lower()))
    is_function = function_called(word) is not None and word not in ("min", "and")
    return (is_long and not is_function) or bool(_SHORT_WORDS.fullmatch(word))
