"""Numerals with decimal commas and groups of thousands. One that could be either is refused."""

from __future__ import annotations

import re

from symbayes.kernel.errors import InputError
from symbayes.language.answers.latex import TIGHT_COMMA

_EXPONENT = r"(?P<exponent>[eE][-+]?[0-9]+)?(?P<percent> ?%)?"
_SPACED = r"[1-9][0-9]{0,2}(?:[ '_][0-9]{3})+(?![0-9]| ?[!^])"


def _pattern(marks: str, *, spaced: bool) -> re.Pattern[str]:
    start = f"{_SPACED}|[0-9]+" if spaced else "[0-9]+"
    figures = rf"(?:{start}|(?=[.][0-9]))(?:[{marks}][0-9]+)*(?:[.](?![.0-9]))?"
    return re.compile(rf"(?P<figures>{figures}){_EXPONENT}")


# By whether a comma may stand in the numeral, and whether a space may.
NUMERAL = {
    (commas, spaced): _pattern(f".{TIGHT_COMMA}" + "," * commas, spaced=spaced)
    for commas in (False, True)
    for spaced in (False, True)
}
_GROUPS = {mark: re.compile(rf"[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}})+") for mark in ",."}
_SURELY_POINT = re.compile(r"[0-9][.][0-9]|(?<![\w.])[.][0-9]")
_SURELY_COMMA = re.compile(rf"(?<![\w.,])0[,{TIGHT_COMMA}][0-9]")


def usual(figures: str, whole_text: str, *, is_count: bool, is_divisor: bool) -> str:
    """The figures with a decimal point and nothing else between them.

    `is_count` says that they follow "1 in", and `is_divisor` that they follow a slash.
    """
    if figures.isdigit():
        return figures
    text = re.sub(r"[ '_]|[.]$", "", figures).replace(TIGHT_COMMA, ",")
    marks = re.sub("[0-9]", "", text)
    if not marks:
        return text
    mark = marks[-1]
    is_grouped = bool(_GROUPS[mark].fullmatch(text))
    if is_grouped and len(marks) > 1:
        return text.replace(mark, "")
    if len(marks) > 1:
        whole, _, fraction = text.rpartition(mark)
        if mark in whole or not _GROUPS[marks[0]].fullmatch(whole):
            raise InputError(f"{figures} is not one number")
        return f"{whole.replace(marks[0], '')}.{fraction}"
    if not is_grouped or (mark == "." and not (is_count and text.endswith("000"))):
        return text.replace(",", ".")
    if mark == ",":
        has_point, has_comma = _SURELY_POINT.search(whole_text), _SURELY_COMMA.search(whole_text)
        if has_comma and not has_point:
            return text.replace(",", ".")
        if not has_comma and (has_point or is_count or (is_divisor and text.endswith("000"))):
            return text.replace(",", "")
    options = f"{text.replace(mark, '')} or {text.replace(mark, '.').rstrip('0').rstrip('.')}"
    raise InputError(f"{figures} is ambiguous", f"Write {options}.")
