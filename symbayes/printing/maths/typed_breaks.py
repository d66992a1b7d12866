"""Where an author's long formula, such as a list of data, can be cut to fit the page."""

from __future__ import annotations

import re

from symbayes.printing.breaks import AT_SUM, break_lines, chunks
from symbayes.printing.maths.respelling import TOKEN
from symbayes.printing.measure import width

_SIGNS = {"+", "-", "=", r"\approx", r"\propto", r"\le", r"\ge", r"\times", r"\cdot"}
_THOUSANDS = re.compile(r"\d,000(?!\d)")
_FIXED = {r"\left": r"\bigl", r"\middle": r"\big", r"\right": r"\bigr"}
_GAPS = {r"\quad", r"\qquad", r"\;", "\\ ", "~"}


def with_breaks(maths: str, room: float) -> str:
    """With break marks. Brackets that would grow round more than a line are given a fixed size."""
    tokens = TOKEN.findall(maths)
    marked = _marked(tokens)
    if max(map(width, chunks(marked))) > room:
        return _marked([_FIXED.get(token, token) for token in tokens])
    return marked


def _marked(tokens: list[str]) -> str:
    """A mark goes before each sign, and after each comma or gap, that is inside no group."""
    shown, depth, last = "", 0, ""
    for k, token in enumerate(tokens):
        in_numeral = _THOUSANDS.match("".join(tokens[max(k - 2, 0) : k + 4]))
        follows_value = last.isalnum() or last in (")", "]", "}", "!")
        is_place = (token in _SIGNS and follows_value) or (last in (",", *_GAPS) and not in_numeral)
        if depth == 0 and is_place and token not in (" ", "^", "_", *_GAPS):
            shown += AT_SUM
        shown += token
        depth += token in ("{", r"\left") or token.startswith(r"\begin")
        depth -= token in ("}", r"\right") or token.startswith(r"\end")
        last = last if token == " " else token
    return shown


def in_rows(maths: str, room: float) -> str:
    """A display, on several rows if it is wider than `room` ems and can be cut."""
    if width(maths) <= room:
        return maths
    rows = break_lines(with_breaks(maths, room), width, room, room, "")
    if len(rows) == 1:
        return maths
    return "\\begin{gathered} {}" + " \\\\ {}".join(rows) + " \\end{gathered}"
