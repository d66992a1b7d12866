"""Maths that is safe inside Markdown, for GitHub, Jupyter and pandoc with pdflatex alike.

GitHub reads the Markdown before the maths, and so drops the backslash of `\\,` or `\\%` and takes
`_` and `*` for emphasis. pandoc hands the maths to pdflatex as it stands, so it can hold no command
that only MathJax has, and no character that pdflatex lacks.
"""

from __future__ import annotations

import re
from decimal import Decimal

from symbayes.printing.breaks import unmarked
from symbayes.printing.escape import MATHS, escape_in_maths
from symbayes.printing.maths.tokens import TOKEN

_PORTABLE = {
    **MATHS,
    **dict.fromkeys([r"\,", r"\:"], r"\thinspace"),
    **dict.fromkeys([r"\;", "~", "\xa0"], "\\ "),
    **dict.fromkeys(["<", r"\lt"], " < "),  # with no spaces, GitHub sees a tag
    **dict.fromkeys([">", r"\gt"], " > "),
    r"\!": r"\negthinspace",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "|": r"\vert",
    r"\|": r"\Vert",
    "*": r"\ast",
    "\\\\": r"\cr",
    r"\_": r"\underline{\enspace}",
    r"\&": r"\And",
    r"\#": r"\sharp",
    # These two signs have no spelling that both can read, so they are drawn.
    r"\%": r"{{}^{\circ}\mkern-3mu/\mkern-3mu{} _ {\circ}}",
    r"\$": r"{\mathrm{S}\mkern-7.5mu\vert\mkern2.5mu}",
}
_WORDS = re.compile(r"\\(text(?:rm|bf|it|tt)?)\s*\{((?:[^{}\\]|\\[a-z]+|\\.)*)\}")
_WORDS_OR_TOKEN = re.compile(r"\\text(?:rm|bf|it|tt)?\{[^{}\\]*\}|" + TOKEN.pattern, re.DOTALL)
_IN_WORDS = {r"\quad": " ", r"\qquad": " ", r"\dots": "...", r"\ldots": "...", r"\!": "", "~": " "}
_COLUMNS = re.compile(r"(\\begin\{array\}\s*\{[lcr| ]*\})")


def without_percentages(maths: str) -> str:
    """The maths of a derivation, with a numeral such as 2.5% as the 0.025 that it stands for."""

    def as_decimal(found: re.Match[str]) -> str:
        return f"{Decimal(found[1] + 'e-2'):f}"

    return re.sub(r"(?<![\d.])(\d+(?:\.\d+)?)\\%", as_decimal, unmarked(maths))


def portable(maths: str) -> str:
    """The same maths, with nothing in it that Markdown would act on."""
    maths = re.sub(r"\\operatorname\*?", r"\\mathrm", unmarked(maths))  # GitHub refuses it
    pieces = _COLUMNS.split(_WORDS.sub(_plain_words, maths))
    shown = "".join(piece if k % 2 else _spelt(piece) for k, piece in enumerate(pieces))
    shown = re.sub(r"(?<=[^\\]) {2,}", " ", shown)
    shown = re.sub(r"(?m)^ *(?=[-+>=])", "{}", shown) if "\n" in shown else shown
    return shown + "{}" if shown.endswith("\\ ") else shown.strip()


def _plain_words(found: re.Match[str]) -> str:
    """Words in maths, with every sign moved outside them, where MathJax can read it."""
    tokens = TOKEN.findall(found[2])
    words = "".join(_IN_WORDS.get(x, " " if x in (r"\,", r"\;", r"\:") else x[-1]) for x in tokens)
    shown = escape_in_maths(words).replace("](", r"]}\text{(")  # or it would be a link
    shown = shown.replace(r"\text{", f"\\{found[1]}{{")
    return shown if shown.count("\\") == 1 else f"{{{shown}}}"


def _spelt(maths: str) -> str:
    tokens = _WORDS_OR_TOKEN.findall(maths)
    shown = ""
    for token, following in zip(tokens, [*tokens[1:], " "], strict=False):
        if token == "_" and not shown[-1:].isalnum():
            shown += " _ "
        elif token == "]" and following in "(:":
            shown += "] "
        elif token in _PORTABLE and (token, following) != ("\\\\", "\n"):
            spelt = _PORTABLE[token].replace("}_", "} _ ")
            is_joined = shown[-1:].isalpha() and spelt[0].isalpha()
            shown += " " * is_joined + spelt + " " * (spelt[-1].isalpha() and following.isalnum())
        elif len(token) == 1 and not token.isascii():
            shown += rf"\text{{{token}}}"
        else:
            shown += token
    return shown
