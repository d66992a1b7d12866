"""The maths that an author types between dollars: what is allowed, and how it reads as text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from symbayes.core.errors import InputError, did_you_mean
from symbayes.core.terms import Term
from symbayes.render.escape import MATHS, escape
from symbayes.render.names import GREEK
from symbayes.render.text import printable

TOKEN = re.compile(r"\\(?:begin|end)\s*\{[^{}]*\}|\\[A-Za-z]+|\\.|.", re.DOTALL)
_SIGNS = """
    leq≤ geq≥ neq≠ lt< gt> ll≪ gg≫ leqslant≤ geqslant≥ simeq≃ cong≅ dots… ldots… vdots⋮ ddots⋱
    dotsc… dotsb⋯ sumΣ prodΠ int∫ iint∬ bigcup∪ bigcap∩ rightarrow→ mapsto↦ implies⇒ iff⇔ Leftarrow⇐
    lnot¬ land∧ lor∨ supset⊃ supseteq⊇ varnothing∅ vert| lvert| rvert| Vert‖ lVert‖ rVert‖ mid|
    lbrace{ rbrace} langle⟨ rangle⟩ lfloor⌊ rfloor⌋ lceil⌈ rceil⌉ prime′ circ∘ ast* star⋆ bullet•
    nabla∇ top⊤ bot⊥ colon: backslash\\ varphiφ varrhoρ varpiϖ oplus⊕ otimes⊗ nmid∤ not¬ muμ
"""
READ_AS = {
    **{command[1:]: sign for sign, command in MATHS.items() if command[1:].isalpha()},
    **GREEK,
    **{entry[:-1]: entry[-1] for entry in _SIGNS.split()},
    **{name: name for name in re.findall(r"\w+", "log ln exp sin cos tan arctan arcsin arccos")},
    **{name: name for name in re.findall(r"\w+", "sinh cosh tanh min max sup inf lim arg det Pr")},
    "gcd": "gcd",
    "bmod": " mod ",
    "pmod": " mod ",
    "quad": " ",
    "qquad": " ",
    "\\": "; ",
    **dict.fromkeys(",;: ", " "),
    **{c: c for c in "%&_#${}"},
    "|": "‖",
    "!": "",
}
_SILENT = """
    left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr limits nolimits
    displaystyle textstyle text textrm textbf textit texttt mathrm mathbf mathit mathsf mathtt
    mathcal mathbb boldsymbol operatorname boxed underline underbrace overbrace substack hline
    mathbin mathrel mathop
"""
READ_AS |= dict.fromkeys(_SILENT.split(), "")
ACCENTS = {"bar": "\u0304", "overline": "\u0305", "hat": "\u0302", "widehat": "\u0302"}
ACCENTS |= {"tilde": "\u0303", "widetilde": "\u0303", "vec": "\u20d7", "dot": "\u0307"}
_FRACTIONS, _BINOMIALS = ("frac", "tfrac", "dfrac"), ("binom", "tbinom", "dbinom")
_COMMANDS = {*READ_AS, *ACCENTS, *_FRACTIONS, *_BINOMIALS, "sqrt"}
_MATHJAX_ONLY = {r"\lt": "<", r"\gt": ">"}
_ENVIRONMENTS = ("aligned", "gathered", "cases", "array", "matrix", "pmatrix", "bmatrix", "vmatrix")


@dataclass(frozen=True)
class Typed(Term):
    """An author's maths, which `vetted` has passed, where a term is expected."""

    source: str


def vetted(source: str) -> str:
    """The maths on one line, if it is balanced and uses only commands that print something."""
    source = printable(source).strip()

    def refuse(cause: str, mend: str) -> InputError:
        return InputError(f"The maths ${source}$ {cause}.", mend)

    if "^^" in source:
        raise refuse("contains ^^, which is not allowed", "Write a power as x^{2}.")
    tokens: list[str] = []
    opened: list[str] = []
    for token in TOKEN.findall(source):
        environment = re.fullmatch(r"\\(begin|end)\s*\{(.*)\}", token)
        if environment and environment[2] not in _ENVIRONMENTS:
            raise refuse(f"uses {token}, which is not allowed", f"Use {', '.join(_ENVIRONMENTS)}.")
        if token == "{" or (environment and environment[1] == "begin"):
            opened.append(environment[2] if environment else "")
        elif token == "}" or environment:
            if not opened or opened.pop() != (environment[2] if environment else ""):
                raise refuse(f"has a {token} that closes nothing", "Balance its braces.")
        elif token == "`" or (token[0] == "\\" and token[1:] not in _COMMANDS):
            near = did_you_mean(token, sorted(f"\\{name}" for name in _COMMANDS))
            raise refuse(f"uses {token}, which is not allowed", near)
        elif token == "\\\\" and not opened:
            raise refuse("uses \\\\ outside an environment", "Put it in \\begin{aligned}.")
        literal = token in ("%", "#", "$") or (token == "&" and not any(opened))
        tokens.append("\\" + token if literal else token)
    if opened:
        raise refuse("leaves a brace or an environment open", "Balance its braces.")
    return "".join(tokens)


def settable(maths: str) -> str:
    """An author's maths, with commands for the characters that maths mode lacks."""

    def spelt(found: re.Match[str]) -> str:
        letter = found[0]
        return (
            rf"\ensuremath{{{MATHS[letter]}}}" if letter in MATHS else rf"\text{{{escape(letter)}}}"
        )

    maths = "".join(_MATHJAX_ONLY.get(token, token) for token in TOKEN.findall(maths))
    return re.sub(r"[^\x00-\x7f]", spelt, maths)


def as_plain_text(source: str) -> str:
    """Vetted maths, as it reads in a terminal."""
    return re.sub(" +", " ", _group(iter(TOKEN.findall(source)))).strip()


def _group(tokens: Iterator[str]) -> str:
    return "".join(_read(token, tokens) for token in iter(lambda: next(tokens, "}"), "}"))


def _argument(tokens: Iterator[str]) -> str:
    return _read(next((token for token in tokens if token != " "), " "), tokens).strip()


def _tight(text: str) -> str:
    return text if re.fullmatch(r"[0-9.]+|[^\W\d]+|.", text) else f"({text})"


def _read(token: str, tokens: Iterator[str]) -> str:
    if token == "{":
        return _group(tokens)
    if token in ("^", "_"):
        return token + _tight(_argument(tokens))
    if token[0] != "\\":
        return " " if token in ("&", "~") else token
    name = token[1:]
    if name in _FRACTIONS:
        return f"({_tight(_argument(tokens))}/{_tight(_argument(tokens))})"
    if name in _BINOMIALS:
        return f"C({_argument(tokens)}, {_argument(tokens)})"
    if name in ACCENTS:
        return "".join(letter + ACCENTS[name] for letter in _argument(tokens))
    if name == "sqrt":
        return "√" + _tight(_argument(tokens))
    return READ_AS.get(name, "(" if name.startswith("begin") else ")")
