"""LaTeX and Unicode maths, spelt again as plain text. An unknown command is left as it is."""

from __future__ import annotations

import re
import unicodedata

from symbayes.kernel.errors import InputError
from symbayes.kernel.operators.numeric import NUMERIC
from symbayes.language.answers.context import MAX_NESTING, too_nested
from symbayes.language.notation.signs import RAISED, SIGNS, UNSEEN, VULGAR
from symbayes.printing.maths.commands import COMMANDS
from symbayes.printing.maths.tokens import Tokens
from symbayes.printing.names import GREEK

TIGHT_COMMA = "‚"  # LaTeX's {,}, which stands inside a numeral and never between arguments

_DROPPED = (
    "left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr displaystyle "
    "textstyle scriptstyle limits nolimits rm bf it ! ( ) [ ] allowbreak"
)
_AS_IN_TEXT = """
    le leq leqslant ge geq geqslant ne neq lt gt in dots ldots lfloor rfloor lceil rceil int infty
    pm propto colon varphi varepsilon lbrace rbrace cap cup wedge vee neg lnot ast mid vert lvert
    rvert quad qquad , ; : { } % _
"""
_COMMANDS = {
    **{name: COMMANDS[name].text for name in (*GREEK, *_AS_IN_TEXT.split(), " ")},
    **dict.fromkeys(_DROPPED.split(), ""),
    **dict.fromkeys(["approx", "simeq", "approxeq", "doteq", "cong"], "≈"),
    **dict(zip(["cdot", "times", "div", "sim", "sum", "prod"], "**/~∑∏", strict=True)),
    **dict(zip(["cdots", "vartheta", "thinspace"], "…θ ", strict=True)),
    **{name: f" {name}" for name in ("ln", "exp", "tan", "Pr", "min", "max")},
    **{record.word: f" {record.word}" for record in NUMERIC.values() if record.word},
}
_FRACTIONS = ("\\frac", "\\dfrac", "\\tfrac", "\\cfrac", "\\nicefrac", "\\sfrac")
_BINOMIALS = ("\\binom", "\\dbinom", "\\tbinom")
_WORDS = re.compile(r"\\(text(rm|bf|it|tt|sf|normal)?|math(rm|bf|it|sf|cal|bb)|operatorname|mbox)")
_FRAMES = ("\\boxed", "\\fbox", "\\boldsymbol", "\\bm", "\\underline", "\\num")
_WHOLE_BEFORE = re.compile(r"(?<![\w.^)])\d+\s*$")
_RAISED = re.compile(f"[{RAISED}]+")
_UNSEEN = re.compile(f"[{UNSEEN}\u200c\u200d]")
_BAR = "\N{COMBINING MACRON}"
_BARS = ("\\bar", "\\overline", "\\dot")
_RECURRING = re.compile(r"(\d*)[.,](\d*?)((?:\d[\u0304\u0305\u0307])+)(?!\d)")
_BARRED = re.compile(r"([^\W\d_])[\u0304\u0305]")
_LOWERED = re.compile("[₀-₉ᵢⱼₖₘₙₜₐ]+")
_SLANTED = re.compile("(?<![\\w)])[⁰¹²³⁴-⁹]+[⁄/][₀-₉]+")
_VULGAR = re.compile(rf"(?:(?<![\w.,^/])(\d+) ?)?([{VULGAR}])")
# A raised dot is left as it is, since it may be a decimal point.
_UNICODE = str.maketrans(
    {
        **{
            sign: usual
            for sign, usual in SIGNS.items()
            if usual in ("-", "/", "*", "~", "|", ":") and len(sign) == 1 and sign != "·"
        },
        **dict.fromkeys("≃≅≒", "≈"),
        **dict.fromkeys("“”„", '"'),
        **dict.fromkeys("‘’", "'"),
        "Σ": "∑",
        "Π": "∏",
    }
)


def plain(text: str) -> str:
    if "\\" in text or "{" in text or "$" in text:
        text = re.sub(r"(\\.)|\{,\}", lambda found: found[1] or TIGHT_COMMA, text)
        text = _Latex(text).group("", 0)
    if not text.isascii():
        text = _RECURRING.sub(_recurring, text.replace("ȳ", "y" + _BAR))
        text = _BARRED.sub(r" \1bar", text)
        text = _SLANTED.sub(lambda found: f"({unicodedata.normalize('NFKC', found[0])})", text)
        text = _VULGAR.sub(_vulgar, text)
        text = _RAISED.sub(lambda raised: f"^({raised[0]})", text)
        text = _LOWERED.sub(lambda lowered: f"_{lowered[0]} ", text)
        text = _UNSEEN.sub("", unicodedata.normalize("NFKC", text)).translate(_UNICODE)
    return " ".join(text.split())


def _recurring(found: re.Match[str]) -> str:
    """A decimal with a bar or dots over its period, as a fraction."""
    start, period = found[1] + found[2], found[3][::2]
    top = int(start + period) - int(start or 0)
    return f"({top}/{'9' * len(period)}{'0' * len(found[2])})"


def _vulgar(found: re.Match[str]) -> str:
    return f"({found[1]}+{found[2]})" if found[1] else f"({found[2]})"


class _Latex(Tokens):
    def group(self, closer: str, depth: int) -> str:
        """The text up to `closer`, or to the end."""
        if depth > MAX_NESTING:
            raise too_nested()
        out = ""
        while self.rest:
            piece = self.pop()
            if piece == closer:
                return out
            if piece in ("\\over", "\\choose"):
                below = self.group(closer, depth + 1)
                return f"(({out})/({below}))" if piece == "\\over" else f"binomial({out}; {below})"
            out += self.one(piece, out, depth + 1)
        if closer:
            raise InputError(f"a closing {closer} is missing")
        return out

    def argument(self, command: str, depth: int) -> str:
        if self.peek() in ("", "}"):
            raise InputError(f"{command} lacks an argument")
        piece = self.pop()
        return self.group("}", depth) if piece == "{" else self.one(piece, "", depth + 1)

    def last_argument(self, command: str, depth: int) -> str:
        is_digit = self.peek().isdigit()
        found = self.argument(command, depth)
        if is_digit and self.rest and self.rest[-1].isdigit():
            raise InputError(f"{command} takes one digit for an argument", "Put it in braces.")
        return found

    def one(self, piece: str, before: str, depth: int) -> str:
        if depth > MAX_NESTING:
            raise too_nested()
        if piece == "{":
            inside = self.group("}", depth)
            return f"{{{inside}}}" if inside.strip() else ""
        if piece in ("^", "_") and self.peek() == "{":
            script = self.argument(piece, depth).strip()
            is_suffix = piece == "_" and script.isalnum()
            return f"_{script} " if is_suffix else f"{piece}({script})"
        if piece[0] == "\\":
            return self.command(piece, before, depth)
        return "" if piece == "$" else piece

    def command(self, piece: str, before: str, depth: int) -> str:
        if piece in _FRACTIONS:
            return self.fraction(piece, before, depth)
        if piece in _BINOMIALS:
            return f" binomial({self.argument(piece, depth)}; {self.last_argument(piece, depth)})"
        if piece == "\\sqrt":
            if self.peek() != "[":
                return f" sqrt({self.last_argument(piece, depth)})"
            self.pop()
            degree = self.group("]", depth)
            return f"(({self.last_argument(piece, depth)})^(1/({degree})))"
        if piece in _BARS:
            inside = self.argument(piece, depth).strip()
            if inside.isdigit() or (len(inside) == 1 and piece != "\\dot"):
                return "".join(letter + _BAR for letter in inside)
            return f"{piece} ({inside})"
        if piece in _FRAMES:
            return self.framed(self.argument(piece, depth), before)
        if _WORDS.fullmatch(piece):
            gap = " " if before[-1:].isalpha() else ""
            return gap + self.argument(piece, depth)
        if piece.startswith("\\begin") and "cases" in piece:
            return self.cases(self.group(piece.replace("begin", "end"), depth))
        if piece.startswith(("\\begin", "\\end")) and re.search("align|equation|math", piece):
            self.rest = [" " if p in ("&", "\\\\") else p for p in self.rest]
            return ""
        return _COMMANDS.get(piece[1:], piece + " ")

    def fraction(self, piece: str, before: str, depth: int) -> str:
        top, bottom = self.argument(piece, depth), self.last_argument(piece, depth)
        if (top + bottom).isdigit() and (whole := _WHOLE_BEFORE.search(before[-40:])):
            cause = f"{whole[0].strip()} before {top}/{bottom} may be a sum or a product"
            raise InputError(cause, "Put + or * between them.")
        return f"(({top})/({bottom}))"

    def framed(self, inside: str, before: str) -> str:
        """A frame round a whole side adds nothing, and any other is a bracket."""
        is_alone = not before.strip() or before.rstrip()[-1] in "=≈~:" or "is" in before[-4:]
        is_last = self.peek() in ("", "$", ".", "\\)", "\\]", "\\approx", "=", "\\%")
        return inside if is_alone and is_last else f"({inside})"

    @staticmethod
    def cases(body: str) -> str:
        rows = (re.sub(r",?\s*&\s*(if\b|for\b)?", " if ", row) for row in body.split("\\\\"))
        joined = "; ".join(row for row in rows if row.strip())
        return "{" + re.sub(r"if\s+(otherwise|else)", "otherwise", joined) + "}"
