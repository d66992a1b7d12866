"""Estimates of how wide TeX sets a formula, in ems of Computer Modern, erring on the wide side."""

from __future__ import annotations

import string
import unicodedata
from functools import lru_cache

from symbayes.printing.breaks import unmarked
from symbayes.printing.maths.commands import Command, command
from symbayes.printing.maths.tokens import Tokens

_SPACED = {  # the characters that have space round them, outside scripts
    **dict.fromkeys("=<>", Command(width=0.78, space=0.56)),
    **dict.fromkeys("+-", Command(width=0.78, space=0.45)),
    ",": Command(width=0.28, space=0.17),
    ":": Command(width=0.28, space=0.56),
}
_PLAIN = {
    **dict.fromkeys(string.ascii_lowercase, 0.58),
    **dict.fromkeys(string.ascii_uppercase, 0.85),
    **dict.fromkeys("0123456789/", 0.5),
    **dict.fromkeys(".!|[]';", 0.29),
    **dict.fromkeys("()", 0.39),
    **dict.fromkeys("ijlt", 0.43),
    "m": 0.88,
    "w": 0.75,
    "M": 1.08,
    "W": 1.09,
    "N": 0.92,
    "H": 0.92,
    "P": 0.79,
    " ": 0.0,
    "\n": 0.0,
}
_LETTERS = {
    **dict.fromkeys("il.,:;!'[]|", 0.28),
    **dict.fromkeys("fjI -", 0.34),
    **dict.fromkeys("rst()", 0.4),
    **dict.fromkeys("cez", 0.45),
    **dict.fromkeys("ago0123456789/", 0.5),
    **dict.fromkeys("w<>+=&@%#", 0.8),
    "m": 0.84,
    "M": 0.92,
    "W": 1.03,
    "—": 1.0,
    "…": 1.2,
}


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    """Of plain upright text."""
    letters = (c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    return sum(_LETTERS.get(c, 0.56 if c.islower() or c == "_" else 0.78) for c in letters)


@lru_cache(maxsize=4096)
def width(source: str) -> float:
    """Of the maths that the LaTeX printer writes, in display style."""
    return _group(Tokens(unmarked(source)), 1.0)


def _group(tokens: Tokens, size: float) -> float:
    """Reads up to the brace that closes the group. In `cases`, adds up the widest cells."""
    total, column, widest = 0.0, 0, [0.0, 0.0]
    small = 0.8 if size == 1 else 0.68  # small sizes are cut wider than their height suggests
    nucleus, scripts, limits = 0.0, 0.0, False
    for token in tokens.until():
        if (plain := _PLAIN.get(token)) is not None:
            nucleus, scripts, limits = size * plain, 0.0, False
            total += nucleus
            continue
        if token in ("_", "^"):
            script = _argument(tokens, small) + (-nucleus if limits else 0.06)
            total += max(0.0, script - scripts)
            scripts = max(scripts, script)
            continue
        if token in ("&", "\\\\"):
            widest[column] = max(widest[column], total)
            total, column = 0.0, int(token == "&")
            continue
        if token == "*" and limits:
            continue
        limits = token in (r"\sum", r"\prod", r"\min", r"\max", r"\lim")
        nucleus, scripts = _atom(token, tokens, size), 0.0
        total += nucleus
        nucleus -= 0.34 * limits
    widest[column] = max(widest[column], total)
    return sum(widest)


def _argument(tokens: Tokens, size: float) -> float:
    return _atom(tokens.pop() or " ", tokens, size)


def _atom(token: str, tokens: Tokens, size: float) -> float:
    if token == "{":
        return _group(tokens, size)
    if token.startswith(r"\begin"):
        return _group(tokens, size) + (0.0 if "aligned" in token else 2.4)
    record = _SPACED.get(token) or command(token)
    if record.width is None:
        usual = 0.85 if token.lstrip("\\")[:1].isupper() else 0.62 if len(token) > 1 else 0.58
        return size * _PLAIN.get(token, usual)
    match record.shape:
        case "stack":
            inner = min(size, 0.8) if token == r"\tfrac" else size
            return max(_argument(tokens, inner), _argument(tokens, inner)) + record.width
        case "frame":
            return _argument(tokens, size) + record.width
        case "words":
            letters = "".join(iter(lambda: tokens.pop() or "}", "}")).lstrip("*{")
            return size * text_width(letters) + record.width
    is_spaced = size == 1 or record.shape == "large"
    return size * record.width + record.space * is_spaced
