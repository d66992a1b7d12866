"""Typed text, made to print as typed in LaTeX."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from symbayes.kernel.errors import InputError
from symbayes.printing.names import GREEK
from symbayes.printing.text import printable

_SIGNS = """
    ≤le ≥ge ≠ne ≈approx ∼sim ∝propto ≡equiv ×times ÷div ±pm ∓mp ·cdot ⋅cdot ∞infty ∈in ∉notin
    ∩cap ∪cup ⊂subset ⊆subseteq ∅emptyset ∖setminus →to ←leftarrow ↔leftrightarrow ⇒Rightarrow
    ⇔Leftrightarrow ¬neg ∧wedge ∨vee ∀forall ∃exists ∑Sigma ∏Pi ∫smallint √surd ∂partial ∣mid
    ⊥perp ⋯cdots ℓell ✓checkmark ♠spadesuit ♣clubsuit ♥heartsuit ♦diamondsuit µmu ϵepsilon
    εvarepsilon ϕphi ϑvartheta ςvarsigma ⋮vdots ≪ll ≫gg ≃simeq ⩽leqslant ⩾geqslant ⊃supset
    ⊇supseteq ⟨langle ⟩rangle ‖Vert ∇nabla ∘circ ↦mapsto ⇐Leftarrow ⊤top
"""
MATHS = {  # characters that only maths mode can set
    **{letter: f"\\{name}" for name, letter in GREEK.items()},
    **{
        greek: rf"\mathrm{{{c}}}" for greek, c in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)
    },
    **{entry[0]: f"\\{entry[1:]}" for entry in _SIGNS.split()},
    **{c: f"{{}}_{{{n}}}" for c, n in zip("₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙ", "0123456789+-ijkn", strict=True)},
    **{c: f"{{}}^{{{n}}}" for c, n in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "0123456789+-n", strict=True)},
    **{c: rf"\mathbb{{{n}}}" for c, n in zip("ℕℤℚℝ", "NZQR", strict=True)},
    "ο": "o",
    "−": "-",
    "′": "{}'",
    "⅓": r"\tfrac{1}{3}",
    "⅔": r"\tfrac{2}{3}",
}
_TONOS = {
    accented: rf"\acute{{{MATHS[unicodedata.normalize('NFD', accented)[0]]}}}"
    for accented in "άέήίόύώΆΈΉΊΌΎΏ"
}
MATHS |= _TONOS | {"ϊ": r"\ddot{\iota}", "ϋ": r"\ddot{\upsilon}"}

_IN_TEXT = {
    **{c: f"\\{c}" for c in "%&_#${}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "\xa0": "~",
    "\u2009": r"\,",
    "\u202f": r"\,",
    **{c: rf"\ensuremath{{{command}}}" for c, command in MATHS.items()},
    **{c: rf"{{\fontencoding{{T1}}\selectfont {c}}}" for c in '"«»‹›‚„ÐðÞþĐđŊŋĄąĘęĮįŲų'},
}
_IN_MATHS = {
    **{c: f"\\{c}" for c in "%&_#${}"},
    "\\": r"\backslash ",
    "^": r"\hat{\ }",
    "~": r"{\sim}",
    "<": "{<}",
    ">": "{>}",
    "|": r"\vert ",
    "`": r"\grave{\ }",
    '"': "{}''",
    "*": r"{\ast}",
    **{c: f"{{{command}}}" for c, command in MATHS.items()},
}
_SETTABLE = re.compile(r"[\n -~\xa0-\u017fȘșȚț–—‘’“”‚„‹›†‡•…‰€™]")
_GAPS = "ĦħĸĿŀŉŦŧſ"  # the letters of Latin Extended-A that LaTeX does not define


def escape(typed: str) -> str:
    """For text mode."""
    return _unligated("".join(_IN_TEXT.get(c, c) for c in _normal(typed)))


@lru_cache(maxsize=4096)
def escape_in_maths(typed: str) -> str:
    """For maths mode. Commands stay outside `\\text`, where MathJax would not read them."""
    parts = re.findall(f"[{_SPECIAL}]|(?:[^{_SPECIAL}-]|-(?!-))+-?|-", _normal(typed))
    return "".join(_IN_MATHS.get(part) or rf"\text{{{part}}}" for part in parts)


def character_name(c: str) -> str:
    return f"{c} (U+{ord(c):04X}, {unicodedata.name(c, 'unnamed').lower()})"


def require_settable(source: str) -> str:
    """`source` itself, if pdflatex can set every character of it."""
    for c in dict.fromkeys(source):
        if c in _GAPS or not _SETTABLE.match(c):
            raise InputError(
                f"pdflatex cannot set the character {character_name(c)}.",
                "Replace it, or choose another format: PDF and HTML sheets set other scripts.",
            )
    return source


def _normal(typed: str) -> str:
    return unicodedata.normalize("NFC", printable(typed))


def _unligated(source: str) -> str:
    return re.sub(r"([-,'])(?=\1)", r"\1{}", source)


_SPECIAL = re.escape("".join(_IN_MATHS))
