"""Text to tokens, a statement at a time."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from symbayes.kernel.errors import InputError, Place, Unsupported
from symbayes.language.notation.signs import RAISED, RAISED_DOT, SIGNS, STRAY, UNSEEN, VULGAR
from symbayes.language.notation.source import Source
from symbayes.language.resolution.vocabulary import (
    CALLABLE,
    FAMILIES,
    MAX_DEPTH,
    is_function,
    plain_name,
    too_deep,
    unknown_family,
)

MAX_NAME = 1000  # characters

_TOKEN = re.compile(
    rf"""[^\S\n\r\u2028\u2029]*+(?:
      (?P<name>[^\W\d{RAISED}{VULGAR}](?:[^\W{RAISED}{VULGAR}]++|[\u0300-\u036f{UNSEEN}])*+)
    | (?P<number>(?:[0-9]+(?:_[0-9]{{3}}(?![0-9]))*(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?
                 (?:%|[ \u00a0\u2009\u202f]%(?![ ]*+(?!if\b|else\b|for\b)[\w(]))?)
    | (?P<label>"[^"\r\n]*"|[“„”][^"“”\r\n]*["“”]|(?<![\w)\]])(?:'[^'\r\n]*'|‘[^’\r\n]*’))
    | (?P<end>[\n\r\u2028\u2029]\s*+|\Z)
    | (?P<skip>\#[^\n\r\u2028\u2029]*|[\u200c\u200d{UNSEEN}])
    | (?P<raised>[{RAISED}]+)
    | (?P<vulgar>[{VULGAR}])
    | (?P<sign>\.\.\.?|\*\*|[=<>:]=|!=(?!=)|&&|\|\||=[<>]|<>|√\(|.)
    )""",
    re.VERBOSE,
)
_WIDE = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # as East Asian keyboards type ASCII
_RAISED_POINT = re.compile(rf"(?<![\w.^·/])[0-9]++·[0-9]++(?![.·^!{RAISED}])")
_WORDS = frozenset(["for", "in", "if", "else", "not", "and", "or"])
FIRST_WORDS = frozenset(["symbol", "assume", "independent"])
_CLOSERS = {"(": ")]", "[": ")]", "{": "}", "CALL": ")", "INDEX": "]"}
_PLAIN = frozenset(",:|+-*/^")  # signs that are the same wherever they stand
_TAKE_KEYWORDS = frozenset(FAMILIES) - {"Exactly", "Proportional"}
_BRACKET_NEXT = re.compile(r"\s*\(")


@dataclass(slots=True)
class Token:
    """`kind` is a sign or keyword in its usual spelling, or a word in capitals in the grammar."""

    kind: str
    text: str
    offset: int
    source: Source

    @property
    def nesting(self) -> int:
        """1 if it opens a bracket, and -1 if it closes one."""
        return (self.kind in _CLOSERS) - (self.kind in (")", "]", "}"))

    @property
    def place(self) -> Place:
        return self.source.place(self.offset)


def statements(source: Source) -> Iterator[list[Token]]:
    """The tokens of each statement, closed by an END token."""
    for line in _Lexer(source).lines(by_line=True):
        first, second = line[0], line[1]
        starts_term = second.kind in ("NAME", "INDEX", "CALL", "NUMBER", "(", "-", "not", "END")
        if first.kind == "NAME" and first.text in FIRST_WORDS and starts_term:
            first.kind = first.text
        elif all(token.kind != "~" for token in line):
            after = line[_after_target(line)]
            if after.kind == "=" and first.kind in ("NAME", "INDEX"):
                after.kind = ":="
        yield line


def expression(source: Source) -> list[Token]:
    """All the tokens, closed by an END token. Line ends mean nothing here."""
    lines = list(_Lexer(source).lines(by_line=False))
    return lines[0] if lines else [Token("END", "", 0, source)]


def _after_target(line: list[Token]) -> int:
    depth = 0
    for position, token in enumerate(line[:-1]):
        depth += token.nesting
        if depth == 0:
            return position + 1
    return 0


def _plain(name: str) -> str:
    return plain_name(re.sub(f"[{UNSEEN}]", "", name))


class _Lexer:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text if source.text.isascii() else source.text.translate(_WIDE)
        self.line: list[Token] = []
        self.open: list[Token] = []

    def lines(self, by_line: bool) -> Iterator[list[Token]]:
        text, at, last = self.text, 0, 0
        while match := _TOKEN.match(text, at):
            group = match.lastgroup or ""
            word, start, at = match[group], match.start(group), match.end()
            if group == "end":
                if self.open and not word:
                    raise self.unclosed(self.open[-1])
                if self.line and not self.open and (by_line or not word):
                    self.add("END", "", last)
                    yield self.line
                    self.line = []
                if not word:
                    return
            elif group != "skip":
                if word in _PLAIN:
                    self.line.append(Token(word, word, start, self.source))
                elif group == "sign":
                    at = self.sign(word, start, at)
                elif group == "name":
                    at = self.name(word if word.isascii() else _plain(word), start, at)
                elif group == "number":
                    self.number(word, start)
                elif group == "label":
                    typed = self.source.text[start + 1 : at - 1].replace("\u00a0", " ")
                    self.add("LABEL", unicodedata.normalize("NFC", typed), start)
                else:
                    self.spelt_out(word, start, is_raised=group == "raised")
                last = at

    def add(self, kind: str, text: str, offset: int) -> None:
        token = Token(kind, text, offset, self.source)
        self.line.append(token)
        if kind in _CLOSERS:
            self.open.append(token)
            if len(self.open) > MAX_DEPTH:
                raise too_deep(token.place)

    def previous(self, back: int = 1) -> str:
        return self.line[-back].kind if len(self.line) >= back else ""

    def number(self, word: str, start: int) -> None:
        padded = word[0] == "0" and word[1:2].isdigit()
        if padded and self.previous(2) == "NUMBER" and self.text[start - 1] == ",":
            raise InputError(
                "a comma cannot stand inside a number",
                "Write 1000 with no separator, and 0.05 with a point.",
                self.line[-1].place,
            )
        if self.text.startswith("·", start + len(word)) and _RAISED_POINT.match(self.text, start):
            place = self.source.place(start + len(word))
            raise InputError(RAISED_DOT, "Write . or *.", place)
        self.add("NUMBER", word.replace("−", "-"), start)

    def spelt_out(self, word: str, start: int, *, is_raised: bool) -> None:
        """A superscript such as ⁿ⁻ᵏ is ^(n-k), and ½ is (1/2)."""
        if not is_raised and self.previous() == "NUMBER":
            mend = "Write 1½ as 3/2, or put + or * between them."
            raise InputError("two numerals stand side by side", mend, self.source.place(start))
        spelt = f"{'^' * is_raised}({unicodedata.normalize('NFKC', word)})"
        for piece in re.findall(r"[0-9]+|.", spelt):
            kind = SIGNS.get(piece, "NUMBER" if piece.isdigit() else "NAME")
            self.line.append(
                Token(kind, word if kind == "^" else plain_name(piece), start, self.source)
            )

    def name(self, word: str, start: int, end: int) -> int:
        text, previous = self.text, self.previous()
        following = text[end : end + 1]
        if len(word) > MAX_NAME:
            cause = f"a name may have at most {MAX_NAME:,} characters"
            raise Unsupported(cause, "", self.source.place(start))
        if word == "in" and previous == "not":
            self.line[-1].kind = self.line[-1].text = "not in"
        elif word in _WORDS or (word == "within" and previous in (")", "}")):
            self.add(word, word, start)
        elif previous == "~" and not self.open and (bracket := _BRACKET_NEXT.match(text, end)):
            if word not in FAMILIES:
                raise unknown_family(word, self.source.place(start))
            self.add("CALL", word, start)
            return bracket.end()
        elif following == "[" or (following == "(" and (word in CALLABLE or is_function(word))):
            self.add("INDEX" if following == "[" else "CALL", word, start)
            return end + 1
        else:
            self.add("NAME", word, start)
        return end

    def sign(self, word: str, start: int, end: int) -> int:
        kind = SIGNS.get(word)
        if word == "∞":
            self.add("NAME", "inf", start)
        elif word == "√(":
            self.add("CALL", "sqrt", start)
        elif kind is None:
            shown = f"`{word}`" if word.isprintable() else f"the character U+{ord(word[0]):04X}"
            cause = f"{shown} cannot be read here"
            raise InputError(cause, STRAY.get(word, ""), self.source.place(start))
        elif kind in (")", "]", "}"):
            if self.close(kind, start).kind == "INDEX" and self.text.startswith("[", end):
                self.open.append(Token("INDEX", "", end, self.source))  # x[i][j] is x[i, j]
                self.add(",", "][", start)
                return end + 1
            self.add(kind, word, start)
        elif word == "=" and self.after_keyword():
            self.line[-1].kind = "KEYWORD"
        elif kind == "~" and self.open and self.open[-1].place.line < self.source.place(start).line:
            raise self.unclosed(self.open[-1])
        else:
            self.add(kind, word, start)
        return end

    def after_keyword(self) -> bool:
        """Whether the last token is a name that begins an argument of a distribution."""
        if not self.open or self.open[-1].kind != "CALL" or self.previous() != "NAME":
            return False
        return self.open[-1].text in _TAKE_KEYWORDS and self.previous(2) in ("CALL", ",")

    def close(self, closer: str, offset: int) -> Token:
        if not self.open:
            place = self.source.place(offset)
            raise InputError(f"this {closer} closes nothing", "Remove it, or open it.", place)
        if closer not in _CLOSERS[self.open[-1].kind]:
            raise self.unclosed(self.open[-1])
        return self.open.pop()

    def unclosed(self, opener: Token) -> InputError:
        sign = {"CALL": "(", "INDEX": "["}.get(opener.kind, opener.kind)
        closer = ")]}"["([{".index(sign)]
        named = opener.kind != sign and opener.text
        return InputError(
            f"the bracket {f'after {opener.text}' if named else sign} is never closed",
            f"Add the missing {closer} to match it.",
            self.source.place(self.text.find(sign, opener.offset)),
        )
