"""Estimates of how wide TeX sets a formula, in ems of Computer Modern, erring on the wide side."""

from __future__ import annotations

import string
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from symbayes.printing.breaks import unmarked
from symbayes.printing.maths.typed import TOKEN

_RELATIONS = {"=", "<", ">"} | {
    f"\\{name}" for name in ("ne", "le", "ge", "in", "notin", "sim", "approx", "propto", "to")
}
_SPACED = {  # the width of the sign, and of the space round it outside scripts
    **dict.fromkeys(_RELATIONS, (0.78, 0.56)),
    **dict.fromkeys(["+", "-", r"\times", r"\setminus"], (0.78, 0.45)),
    ",": (0.28, 0.17),
    ":": (0.28, 0.56),
    r"\mid": (0.28, 0.56),
    r"\bmod": (1.92, 0.56),
    **dict.fromkeys([r"\cdots", r"\ldots"], (1.2, 0.34)),
    **dict.fromkeys([r"\log", r"\sin", r"\cos", r"\exp", r"\lim"], (1.53, 0.25)),
    r"\min": (1.67, 0.34),
    r"\max": (1.87, 0.34),
    r"\arctan": (2.8, 0.34),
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
    r"\,": 0.17,
    r"\;": 0.28,
    "\\ ": 0.34,
    r"\quad": 1.0,
    r"\qquad": 2.0,
    r"\infty": 1.0,
    r"\%": 0.84,
    r"\left": 0.5,
    r"\right": 0.5,
    r"\_": 0.6,
    r"\bigl": 0.1,
    r"\bigr": 0.1,
    r"\biggl": 0.36,
    r"\biggr": 0.36,
    r"\displaystyle": 0.0,
}
_WRAPPERS = {r"\overline": 0.0, r"\bar": 0.0, r"\sqrt": 1.0, r"\boxed": 0.75, r"\mathit": 0.0}
_UPRIGHT = {r"\text": 0.0, r"\mathrm": 0.0, r"\operatorname": 0.17}
_STACKS = {r"\frac": 0.25, r"\tfrac": 0.25, r"\binom": 1.5}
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
    return _group(iter(TOKEN.findall(unmarked(source))), 1.0)


def _group(tokens: Iterator[str], size: float) -> float:
    """Reads up to the brace that closes the group. In `cases`, adds up the widest cells."""
    total, column, widest = 0.0, 0, [0.0, 0.0]
    small = 0.8 if size == 1 else 0.68  # small sizes are cut wider than their height suggests
    nucleus, scripts, limits = 0.0, 0.0, False
    for token in tokens:
        if (plain := _PLAIN.get(token)) is not None:
            nucleus, scripts, limits = size * plain, 0.0, False
            total += nucleus
            continue
        if token == "}" or token.startswith(r"\end"):
            break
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


def _argument(tokens: Iterator[str], size: float) -> float:
    return _atom(next(tokens, " "), tokens, size)


def _atom(token: str, tokens: Iterator[str], size: float) -> float:
    if token == "{":
        return _group(tokens, size)
    if token.startswith(r"\begin"):
        return _group(tokens, size) + (0.0 if "aligned" in token else 2.4)
    if token in _STACKS:
        inner = min(size, 0.8) if token == r"\tfrac" else size
        return max(_argument(tokens, inner), _argument(tokens, inner)) + _STACKS[token]
    if token in _WRAPPERS:
        return _argument(tokens, size) + _WRAPPERS[token]
    if token in _UPRIGHT:
        letters = "".join(iter(lambda: next(tokens, "}"), "}")).lstrip("*{")
        return size * text_width(letters) + _UPRIGHT[token]
    if token in _SPACED:
        sign, space = _SPACED[token]
        return size * sign + space * (size == 1)
    if token in (r"\sum", r"\prod", r"\int"):
        return size * (1.0 if token == r"\int" else 1.45) + 0.34
    usual = 0.85 if token.lstrip("\\")[:1].isupper() else 0.62 if len(token) > 1 else 0.58
    return size * _PLAIN.get(token, usual)
