"""The maths that an author types: what is allowed, and how it reads as text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from symbayes.kernel.errors import InputError, did_you_mean
from symbayes.kernel.terms import Term
from symbayes.printing.escape import MATHS, escape
from symbayes.printing.maths.respelling import TOKEN as TOKEN
from symbayes.printing.maths.respelling import respelt
from symbayes.printing.names import GREEK
from symbayes.printing.text import printable

_SIGNS = """
    leq≤ geq≥ neq≠ lt< gt> ll≪ gg≫ leqslant≤ geqslant≥ simeq≃ cong≅ dots… ldots… vdots⋮ ddots⋱
    dotsc… dotsb⋯ sumΣ prodΠ int∫ iint∬ bigcup∪ bigcap∩ rightarrow→ mapsto↦ implies⇒ iff⇔ Leftarrow⇐
    lnot¬ land∧ lor∨ supset⊃ supseteq⊇ varnothing∅ vert| lvert| rvert| Vert‖ lVert‖ rVert‖ mid|
    lbrace{ rbrace} langle⟨ rangle⟩ lfloor⌊ rfloor⌋ lceil⌈ rceil⌉ prime′ circ∘ ast* star⋆ bullet•
    nabla∇ top⊤ bot⊥ colon: backslash\\ varphiφ varrhoρ varpiϖ oplus⊕ otimes⊗ nmid∤ not¬ muμ
    Longrightarrow⟹ Longleftarrow⟸ Longleftrightarrow⟺ longrightarrow⟶ longleftarrow⟵ uparrow↑
    downarrow↓ triangleq≜ doteq≐ lesssim≲ gtrsim≳ succ≻ prec≺ succeq⪰ preceq⪯ subsetneq⊊ ni∋
    complement∁ parallel∥ nsim≁ therefore∴ because∵ dagger† triangle△ square□ odot⊙ diamond⋄
"""
READ_AS = {
    **{command[1:]: sign for sign, command in MATHS.items() if command[1:].isalpha()},
    **GREEK,
    **{entry[:-1]: entry[-1] for entry in _SIGNS.split()},
    **{name: name for name in re.findall(r"\w+", "log ln exp sin cos tan arctan arcsin arccos")},
    **{name: name for name in re.findall(r"\w+", "sinh cosh tanh min max sup inf lim arg det Pr")},
    **{name: name for name in re.findall(r"\w+", "gcd cot sec csc lg dim deg limsup liminf")},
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
    mathbin mathrel mathop mathfrak
"""
READ_AS |= dict.fromkeys(_SILENT.split(), "")
ACCENTS = {"bar": "\u0304", "overline": "\u0305", "hat": "\u0302", "widehat": "\u0302"}
ACCENTS |= {"tilde": "\u0303", "widetilde": "\u0303", "vec": "\u20d7", "dot": "\u0307"}
ACCENTS |= {"ddot": "\u0308", "check": "\u030c"}
_FRACTIONS, _BINOMIALS = ("frac", "tfrac", "dfrac"), ("binom", "tbinom", "dbinom")
COMMANDS = {*READ_AS, *ACCENTS, *_FRACTIONS, *_BINOMIALS, "sqrt", "overset", "underset"}
_WORD = "\0"  # round the name of a function, which must not run into a letter
_MATHJAX_ONLY = {r"\lt": "<", r"\gt": ">"}
ENVIRONMENTS = ("aligned", "gathered", "cases", "array", "matrix", "pmatrix", "bmatrix", "vmatrix")
_IN_TEXT = re.compile(r"\\(?:text(?:rm|bf|it|tt)?)\s*\{((?:[^{}]|\{[^{}]*\})*)\}")


@dataclass(frozen=True)
class Typed(Term):
    """An author's maths, which `vetted` has passed, where a term is expected."""

    source: str


def vetted(source: str, *, is_display: bool = False) -> str:
    """The maths on one line, if it is balanced and uses only commands that print something."""
    source = re.sub(" +", " ", printable(source)).strip()

    def refuse(cause: str, mend: str) -> InputError:
        return InputError(f"The maths ${source}$ {cause}.", mend)

    if "^^" in source:
        raise refuse("contains ^^, which is not allowed", "Write a power as x^{2}.")
    tokens: list[str] = []
    opened: list[str] = []
    plain = respelt(source, is_display=is_display)
    for words in _IN_TEXT.findall(plain):
        if command := re.search(r"\\(?!q?quad\b|l?dots\b)[a-zA-Z]+", words):
            raise refuse(f"has {command[0]} inside \\text", "Close the \\text{...} before it.")
    for token in TOKEN.findall(plain):
        environment = re.fullmatch(r"\\(begin|end)\s*\{(.*)\}", token)
        if environment and environment[2] not in ENVIRONMENTS:
            raise refuse(f"uses {token}, which is not allowed", f"Use {', '.join(ENVIRONMENTS)}.")
        if token == "{" or (environment and environment[1] == "begin"):
            opened.append(environment[2] if environment else "")
        elif token == "}" or environment:
            if not opened or opened.pop() != (environment[2] if environment else ""):
                raise refuse(f"has a {token} that closes nothing", "Balance its braces.")
        elif token == "`" or (token[0] == "\\" and token[1:] not in COMMANDS):
            near = did_you_mean(token, sorted(f"\\{x}" for x in COMMANDS)) if token[4:] else ""
            name = f"For a name in upright letters, write \\operatorname{{{token[1:]}}}."
            raise refuse(f"uses {token}, which is not allowed", f"{near} {name}".strip())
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
    text = _group(iter(TOKEN.findall(source)))
    text = re.sub(rf"(?<=\w){_WORD}+(?=\w)", " ", text).replace(_WORD, "")
    return re.sub(" +(?=[ ;])", "", text).strip()


def _group(tokens: Iterator[str], end: str = "}") -> str:
    text = ""
    for token in tokens:
        if token == end or token.startswith(r"\end"):
            break
        text += _read(token, tokens)
    return text


def _argument(tokens: Iterator[str]) -> str:
    return _read(next((token for token in tokens if token != " "), " "), tokens).strip()


def _tight(text: str) -> str:
    text = text.strip(_WORD)
    return text if re.fullmatch(r"[0-9.]+|[^\W\d]+|.", text) else f"({text})"


def _read(token: str, tokens: Iterator[str]) -> str:
    if token == "{":
        return _group(tokens)
    if token in ("^", "_"):
        return token + _tight(_argument(tokens))
    if token[0] != "\\":
        return " " if token in ("&", "~") else token
    name = token[1:]
    if name.startswith("begin"):
        return _environment(name[name.index("{") + 1 : -1], tokens)
    if name in ("left", "right"):
        return _argument(tokens).replace(".", "")
    if name == "operatorname":
        word = _argument(tokens)
        return _WORD + (_argument(tokens) if word == "*" else word) + _WORD
    if name.startswith(("text", "math")) and name != "textstyle":
        return _read(next((token for token in tokens if token != " "), " "), tokens)
    if name == "not":
        return unicodedata.normalize("NFC", _argument(tokens) + "\u0338")
    if name == "pmod":
        return f" (mod {_argument(tokens)})"
    if name in ("overset", "underset"):
        script = _tight(_argument(tokens))
        return _argument(tokens) + ("^" if name == "overset" else "_") + script
    if name in _FRACTIONS:
        return f"({_tight(_argument(tokens))}/{_tight(_argument(tokens))})"
    if name in _BINOMIALS:
        return f"C({_argument(tokens)}, {_argument(tokens)})"
    if name in ACCENTS:
        return "".join(letter + ACCENTS[name] for letter in _argument(tokens))
    if name == "sqrt":
        if (first := _argument(tokens)) != "[":
            return "√" + _tight(first)
        degree = _tight(_group(tokens, "]"))
        return f"{_tight(_argument(tokens))}^(1/{degree})"
    sign = READ_AS.get(name, "")
    return _WORD + sign + _WORD if len(sign) > 1 and sign.isalpha() else sign


def _environment(name: str, tokens: Iterator[str]) -> str:
    """Its rows are parted by semicolons, and but for those of an alignment, its cells by commas."""
    if name == "array":
        _argument(tokens)
    if name in ("aligned", "gathered"):
        return _group(tokens).strip("; ")
    cells = _group(("," if token == "&" else token) for token in tokens).strip("; ")
    ends = {"cases": "{}", "bmatrix": "[]", "vmatrix": "||"}.get(name, "()")
    return ends[0] + re.sub(" *, *", ", ", cells) + ends[1]
