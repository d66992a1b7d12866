"""Finding the maths, the LaTeX and the images in an author's words, before Markdown is read.

Markdown would take the bar of $P(A|B)$ for the edge of a cell, a line of a display for an item of
a list, and the backslash of \\( for an escape.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Kind = Literal["text", "code", "maths", "display", "quoted", "image", "command", "environment"]


@dataclass(frozen=True)
class Found:
    """A stretch of the source. A command or an environment has a `name`, and an image an address.

    `bodies` are the arguments of a command, or what stands between the two ends of anything else.
    """

    kind: Kind
    start: int
    end: int
    bodies: tuple[str, ...] = ()
    name: str = ""


_IN_PARAGRAPH = r"(?!\n[ \t]*\n)"
_OPENING = re.compile(
    rf"""
    (?P<fence> ^[ \t>]*(?P<bars>```+(?=[^`\n]*$)|~~~+)[ \t]*(?P<language>\w*)[^\n]*\n
               (?P<fenced>.*?)(?:^[ \t>]*(?P=bars)[`~]*[ \t]*$|\Z) )
    | ``(?P<double_quoted>(?:{_IN_PARAGRAPH}[^`])+?)(?:''|")(?!`)
    | (?<![\w`])`(?P<quoted>\w[^`\n]*?)'(?![\w`])(?=[^`]*(?:\Z|[\s(]`))
    | (?P<code_span> (?<!`)(?P<ticks>`++)(?:{_IN_PARAGRAPH}.)+?(?<!`)(?P=ticks)(?!`) )
    | (?P<address> <?https?://[^\s<>{{}}$*\\]+ )
    | \$`(?P<ticked>[^`]+)`\$
    | \$\$(?P<dollars>(?:\\.|[^\\])+?)\$\$
    | \\\[(?P<brackets>(?:\\[^\[]|[^\\])*?)\\\]
    | \\\((?P<parentheses>(?:\\[^(]|[^\\])*?)\\\)
    | (?P<unclosed>\$\$(?!\$)(?=\s*[\\a-zA-Z]))
    | (?P<dollar>\$)
    | !\[(?P<description>(?:[^\[\]]|\[[^\[\]]*\])*)\]
      (?:\(\s*(?P<file><[^>]*>|(?:[^()"]|\([^()]*\))*)(?:"[^"]*"\s*)?\)(?:\{{[^{{}}]*\}})?|\[[^\]]*\])
    | <img\b[^<>]*?\bsrc\s*=\s*["']?(?P<img>[^"'<>\s]*)[^<>]*>
    | \\verb\*?(?P<edge>[^\w\s])(?P<verb>[^\n]*?)(?P=edge)
    | \\begin\s*\{{(?P<environment>[^{{}}]*)\}}
    | \{{\\(?P<switch>em|it|sl|bf|tt|itshape|bfseries|ttfamily)(?![a-zA-Z])\s*
    | \\(?P<accent>['"`^~](?=[a-zA-Z{{])|[=.](?=\{{))
    | \\(?P<command>[a-zA-Z]+|[,;:!@/\[\]()]|(?<=\S\\)[ ]|\\(?=[\s\[]|\Z))
    | (?P<escape>\\.)
    | (?P<tie>(?:(?<=[a-zA-Z][a-zA-Z.])|(?<=[\d$]))~(?=[\w$\\(])(?![A-Za-z]+\())
    | (?P<times>(?<=[\w)])\*+(?=[\w(]))
    | (?P<footnote>\[\^[^\]\s]+\])
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_MATHS: dict[str, Kind] = {
    "ticked": "maths",
    "parentheses": "maths",
    "dollars": "display",
    "brackets": "display",
}
_TO_DOLLAR = re.compile(
    rf"((?:{_IN_PARAGRAPH}(?:\\(?:text\w*|mbox)\{{[^{{}}]*\}}|\\.|[^\\$]))++)\$", re.DOTALL
)
_OPTION = re.compile(r"\*?(?:\[[^\]]*\])?")
_LONGEST_WORD = 80
_WORD = re.compile(r"(?<![\\\w])[^\W\d]{2,}(?![\w(])")


def scan(source: str) -> Iterator[Found]:
    """In order, each stretch that is not Markdown."""
    at = 0
    while match := _OPENING.search(source, at):
        found = _found(source, match)
        at = match.end() if found is None else found.end
        if found is not None:
            yield found


def _found(source: str, match: re.Match[str]) -> Found | None:
    start, end = match.span()
    group = match.lastgroup or ""
    inside = match[group]
    if group in _MATHS:
        return Found(_MATHS[group], start, end, (_outside_quotation(source, start, inside),))
    match group:
        case "fence" if match["language"] == "math":
            return Found("display", source.index(match["bars"], start), end, (match["fenced"],))
        case "unclosed":
            return Found("command", start, end, (), inside)
        case "dollar":
            return _between_dollars(source, start)
        case "quoted":
            return Found("quoted", start, end, (inside,), "‘’")
        case "double_quoted":
            return Found("quoted", start, end, (inside,), "“”")
        case "description" | "file":
            return Found("image", start, end, (match["description"],), match["file"] or "")
        case "img":
            return Found("image", start, end, ("",), inside)
        case "verb":
            return Found("code", start, end, (inside,))
        case "environment":
            return _environment(source, match)
        case "switch" if (close := closing_brace(source, start)) is not None:
            return Found("command", start, close + 1, (source[end:close],), inside)
        case "accent" if source[end] != "{":
            return Found("command", start, end + 1, (source[end],), inside)
        case "accent" | "command" | "switch":
            return _command(source, start, end, inside)
        case "tie":
            return Found("text", start, end, ("\xa0",))
        case "times" if _is_product(source, start):
            return Found("text", start, end, (inside,))
        case "footnote":
            return Found("command", start, end, (), "footnote")
    return None


def _outside_quotation(source: str, start: int, maths: str) -> str:
    """Maths over several lines of a quotation, less the mark that begins each."""
    is_quoted = source[source.rfind("\n", 0, start) + 1 : start].lstrip().startswith(">")
    return re.sub(r"\n[ \t]*>", "\n", maths) if is_quoted else maths


def _between_dollars(source: str, start: int) -> Found | None:
    match = _TO_DOLLAR.match(source, start + 1)
    if match is None:
        return None
    end = match.end()
    if _is_money(source[start - 1 : start], match[1], source[end : end + 1]):
        return None
    return Found("maths", start, end, (_outside_quotation(source, start, match[1]),))


def _is_money(before: str, inside: str, after: str) -> bool:
    """Whether two dollar signs belong to prices, as in `$5 or $10`, or the second opens maths."""
    opens_price = bool(re.match(r"\s*(?:[-+]?\.?\d|\\var\b)", inside))
    if opens_price and (after.isdigit() or inside[-1] in '(-/["“'):
        return True
    if before.isdigit() and not re.match(r"\s*[\\^_]|[a-zA-Z<>=+-]$", inside):
        return True
    if opens_price and re.fullmatch(r"[^\\^_=+]* [a-z]{2,} [^\\^_=+]*", inside):
        return True
    if inside == inside.strip():
        return after.isdigit() and bool(_WORD.search(inside))
    if not inside.strip() or (inside[-1].isspace() and (after.isalnum() or after == "\\")):
        return True
    has_words = bool(_WORD.search(re.sub(r"\{[^{}]*\}", "", inside)))
    return has_words and (opens_price or not re.search(r"[\\^_=]", inside))


def _is_product(source: str, star: int) -> bool:
    """Whether a star inside a word is a sign, as in `2*3*4`, and not the end of `*n*th`."""
    word = source[max(0, star - _LONGEST_WORD) : star].split()[-1]
    return not word.lstrip("(\"'“‘").startswith("*")


def closing_brace(source: str, opening: int) -> int | None:
    depth = 0
    for match in re.compile(r"\\.|[{}]", re.DOTALL).finditer(source, opening):
        depth += (match[0] == "{") - (match[0] == "}")
        if depth == 0:
            return match.start()
    return None


def _after(pattern: re.Pattern[str], source: str, at: int) -> int:
    match = pattern.match(source, at)
    return match.end() if match else at


def _command(source: str, start: int, end: int, name: str) -> Found:
    """With the arguments that follow it."""
    if name == "\\":
        return Found("command", start, _after(_OPTION, source, end), (), name)
    if not name.isalpha() and name not in "'\"`^~=.":
        return Found("command", start, end, (), name)
    arguments: list[str] = []
    at = _after(_OPTION, source, end)
    while len(arguments) < (2 if name == "href" else 1) and source[at : at + 1] == "{":
        if (close := closing_brace(source, at)) is None:
            break
        arguments.append(source[at + 1 : close])
        at = end = close + 1
    return Found("command", start, end, tuple(arguments), name)


def _environment(source: str, opening: re.Match[str]) -> Found:
    """One that is never ended has no body."""
    name, depth = opening["environment"], 0
    ends = re.compile(rf"\\(begin|end)\s*\{{{re.escape(name)}\}}")
    for match in ends.finditer(source, opening.start()):
        depth += 1 if match[1] == "begin" else -1
        if depth == 0:
            body = source[opening.end() : match.start()]
            return Found("environment", opening.start(), match.end(), (body,), name)
    return Found("environment", opening.start(), opening.end(), (), name)


def split(source: str, separator: str) -> list[str]:
    """The source cut at a pattern, but not inside maths, environments or arguments."""
    spans = [
        (found.start, found.end)
        for found in scan(source)
        if found.bodies and not re.match(separator, source[found.start : found.end])
    ]
    pieces, at = [], 0
    for match in re.finditer(separator, source):
        if not any(start <= match.start() < end for start, end in spans):
            pieces.append(source[at : match.start()])
            at = match.end()
    return [*pieces, source[at:]]
