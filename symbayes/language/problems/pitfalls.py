"""Where TOML trips up people who write mathematics, and what to tell them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symbayes.kernel.errors import InputError, Place
from symbayes.language.notation.source import SourceFile

SINGLE_QUOTES = "In double quotes a backslash begins an escape. Use single quotes: '$\\beta$'."

_MATHS = re.compile(r"\$\$.+?\$\$|\$[^$]+\$(?!\d)|\\\(.+?\\\)|\\\[.+?\\\]", re.DOTALL)
# What is left of a LaTeX command once TOML has read its first two characters as an escape. A tab
# or a line end may be meant, so outside maths only what cannot begin a word is suspect.
_LOST = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\r(?!\n)|\t(?:heta|au|imes|ilde|ext[a-z]*|frac)(?![a-z])"
    r"|\n(?:oindent|ewline|ewpage)(?![a-z])"
)
_LOST_IN_MATHS = re.compile(
    r"\t[a-z]|\n(?:u|e|eq|eg|i|ot|otin|abla|mid|[lg]eq?|less|gtr|sim|icefrac|olimits|onumber"
    r"|ewline|exists|orm|subseteq)(?![a-zA-Z])"
)
_WHERE = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.DOTALL)


def lost_backslashes(text: str) -> Iterator[int]:
    """Where a string has a control character that may have been the start of a LaTeX command."""
    yield from (found.start() for found in _LOST.finditer(text))
    for maths in _MATHS.finditer(text):
        yield from (found.start() for found in _LOST_IN_MATHS.finditer(text, *maths.span()))


def not_toml(message: str, document: SourceFile) -> InputError:
    """The error for what `tomllib` says of the document."""
    if document.text.startswith("{\\rtf") or "\0" in document.text:
        return InputError(f"{document.file} is not plain text", "Save it as plain text.")
    found = _WHERE.fullmatch(message)
    cause = found[1] if found else message
    if found and found[2]:
        line = document.text.split("\n")[int(found[2]) - 1]
        place = Place(document.file, int(found[2]), int(found[3]), line)
        mend = _mend(cause, line[: place.column - 1], line[place.column - 1 :])
    else:
        place = document.place(len(document.text.rstrip()))
        mend = _mend(cause, place.text, "") or "Is a closing quote or bracket missing?"
    return InputError(f"this is not valid TOML: {cause[0].lower()}{cause[1:]}", mend, place)


def _mend(cause: str, before: str, after: str) -> str:
    """`before` and `after` are the line on each side of the fault."""
    if "'\\'" in cause or "hex value" in cause or "Unicode scalar" in cause:
        return SINGLE_QUOTES
    if re.match(r"[“”‘’„]|[^\S \t]", after) or re.search("[”’]$", before + after):
        return "Outside its strings, TOML needs straight quotes and ordinary spaces."
    if not after[:1].isprintable():
        return f"Delete the unseen character U+{ord(after[0]):04X} there."
    if (before + after).lstrip().startswith("```"):
        return "Remove the ``` lines of the Markdown fence."
    if "overwrite" in cause or "twice" in cause:
        return "A key is given twice. Begin each part with a [[part]] line."
    if re.search(r"""= *(['"]).+\1 *$""", before) and after[:1].isalnum():
        return "A quote or an apostrophe has ended the text. Put the text between ''' and '''."
    if re.match(r"[^\W\d\x00-\x7f]", after) and re.search(r"(^|[{,])\s*[\w-]*$", before[-80:]):
        return 'Put a name with Greek or accented letters in quotes, as in "α" = 1.'
    if "after a key" in cause:
        return "Each line is key = value. Lines of a model go between model = ''' and '''."
    if "Invalid value" in cause or "after a statement" in cause or "Unclosed" in cause:
        return "Put text and formulas in quotes, as in expect = \"1/3\"; use ''' for several lines."
    return ""
