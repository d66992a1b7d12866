"""A typed formula as a term: its items are put in the order that the grammar expects."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import FALSE, TRUE, Name, Term, call, head
from symbayes.language.answers import functions
from symbayes.language.answers.context import MAX_NESTING, AnswerContext, Shape, too_nested
from symbayes.language.answers.items import Lexeme, group
from symbayes.language.notation.parse import parse_tokens
from symbayes.language.notation.source import Origin, Source
from symbayes.language.notation.tokens import Token

_SOURCE = Source("", Origin("<answer>"))
_CONSTANTS = {"#e": functions.E, "#true": TRUE, "#false": FALSE}
_FENCED = {"||": "abs", "⌊⌋": "floor", "⌈⌉": "ceil"}
LIST = "<>"  # the brackets of a group that is known to be a list
_ATOMS = ("NUMBER", "NAME", "GROUP")
_FUNCTION = "@"  # a function reaches the grammar as an indexed name that begins with this


def formula(parts: Sequence[Lexeme], context: AnswerContext) -> Term:
    spelt = [*_Arranger(context).sequence(parts, 0), ("END", "")]
    tokens = [Token(kind, text or kind, 0, _SOURCE) for kind, text in spelt]
    return _finished(parse_tokens(tokens))


def _finished(term: Term) -> Term:
    if isinstance(term, Name):
        return _CONSTANTS.get(term.name, term)
    term = term.map(_finished)
    kind, args = head(term), term.children
    if kind == "index" and isinstance(args[0], Name) and args[0].name.startswith(_FUNCTION):
        return functions.applied(args[0].name[1:], args[1:])
    return call("exp", args[1]) if kind == "pow" and args[0] == functions.E else term


def separated(parts: Sequence[Lexeme], *kinds: str) -> list[list[Lexeme]]:
    """The runs of items between those of these kinds."""
    runs: list[list[Lexeme]] = [[]]
    for part in parts:
        if part.kind in kinds:
            runs.append([])
        else:
            runs[-1].append(part)
    return runs


def _kind(parts: Sequence[Lexeme], at: int) -> str:
    return parts[at].kind if 0 <= at < len(parts) else ""


def _as_list(item: Lexeme, before: str) -> Lexeme:
    is_tuple = before in ("", ",") and any(inner.kind == "," for inner in item.inner)
    return Lexeme("GROUP", LIST, inner=item.inner) if is_tuple else item


class _Arranger:
    """Yields the kind and the text of each token."""

    def __init__(self, context: AnswerContext) -> None:
        self.context = context

    def sequence(self, parts: Sequence[Lexeme], depth: int) -> Iterator[tuple[str, str]]:
        if depth > MAX_NESTING:
            raise too_nested()
        at = 0
        while at < len(parts):
            part, after = parts[at], _kind(parts, at + 1)
            at += 1
            if part.kind == "FUNCTION":
                arguments, at = self.arguments(parts, at)
                yield from self.call(part.text, arguments, depth)
            elif part.kind == "CALL":
                yield "CALL", part.text
                yield from self.sequence(parts[at].inner, depth + 1)
                yield ")", ""
                at += 1
            elif part.text in self.context.indexed and after == "GROUP" and parts[at].text == "[]":
                yield "INDEX", part.text
                yield from self.sequence(parts[at].inner, depth + 1)
                yield "]", ""
                at += 1
            elif part.kind in ("∑", "∏", "∫"):
                rewritten, at = self.binder(parts, at)
                yield from self.sequence(rewritten, depth + 1)
            elif part.kind == "GROUP":
                is_key = after == ":" and len(separated(part.inner, ",")) > 1
                before = _kind(parts, at - 2)
                yield from self.group(part, depth, is_list=is_key, is_set=before == "in")
            else:
                if part.text == "#e" and after == "^":
                    self.check_exponent(parts, at + 1 + (_kind(parts, at + 1) == "-"))
                yield part.kind, part.text

    def group(
        self, part: Lexeme, depth: int, *, is_list: bool, is_set: bool
    ) -> Iterator[tuple[str, str]]:
        inner, opener, closer = part.inner, part.text[0], part.text[1]
        if part.text in _FENCED:
            yield from self.call(_FENCED[part.text], inner, depth)
            return
        has_commas = any(item.kind == "," for item in inner)
        if part.text == "{}" and _kind(inner, len(inner) - 1) == "otherwise":
            inner = [Lexeme("else") if item.text == ";" else item for item in inner[:-1]]
            opener, closer = "(", ")"
        elif is_list or part.text == LIST:
            opener, closer = "[", "]"
        elif not is_set and not has_commas and part.text in ("{}", "[]"):
            is_braced = self.context.shape in (Shape.SET, Shape.TABLE) and depth == 0
            if not (is_braced and opener == "{"):
                opener, closer = "(", ")"
        yield opener, ""
        yield from self.sequence(inner, depth + 1)
        yield closer, ""

    def call(self, name: str, inner: Sequence[Lexeme], depth: int) -> Iterator[tuple[str, str]]:
        if name in functions.TAKE_TUPLES:
            inner = [_as_list(item, _kind(inner, at - 1)) for at, item in enumerate(inner)]
        yield "INDEX", _FUNCTION + name
        yield from self.sequence(inner, depth + 1)
        yield "]", ""

    @staticmethod
    def check_exponent(parts: Sequence[Lexeme], at: int) -> None:
        is_bare = _kind(parts, at) in ("NUMBER", "NAME")
        if is_bare and _kind(parts, at + 1) == "NAME" and not parts[at + 1].spaced:
            raise InputError("it is not clear where the power of e ends", "Bracket the exponent.")

    def arguments(self, parts: Sequence[Lexeme], at: int) -> tuple[list[Lexeme], int]:
        """What a function applies to, with or without brackets, and where that ends."""
        name, base = parts[at - 1].text, []
        if name in ("log", "i_") and _kind(parts, at) == "_" and _kind(parts, at + 1) in _ATOMS:
            base, at = [Lexeme(","), parts[at + 1]], at + 2
        if _kind(parts, at) == "GROUP" and parts[at].text not in _FENCED:
            return [*parts[at].inner, *base], at + 1
        start = at
        while _kind(parts, at) == "FUNCTION":
            at += 1
        if _kind(parts, at) not in _ATOMS:
            raise InputError(f"{name} has nothing to apply to")
        at += 1 + (_kind(parts, at + 1) == "!")
        if _kind(parts, at) == "^" and name != "sqrt":
            at += 2 + (_kind(parts, at + 1) == "-")
        following = _kind(parts, at)
        is_product = following in _ATOMS and (name != "sqrt" or not parts[at].spaced)
        if is_product or (following == "/" and name != "sqrt" and not parts[at].spaced):
            raise InputError(f"it is not clear how much {name} applies to", "Use brackets.")
        return [*parts[start:at], *base], at

    def binder(self, parts: Sequence[Lexeme], at: int) -> tuple[list[Lexeme], int]:
        """∑_(k=0)^n … up to the next + or -, or ∫_a^b … dx, in SymPy's spelling."""
        sign, ends = parts[at - 1].kind, {}
        while _kind(parts, at) in ("_", "^") and _kind(parts, at + 1) in _ATOMS:
            ends[parts[at].kind] = parts[at + 1]
            at += 2
        end = _end_of_body(parts, at, sign)
        body, variable, low = list(parts[at:end]), parts[end + 1 : end + 2], [ends.get("_")]
        if any(p.kind == sign and _kind(body, k - 1) == "/" for k, p in enumerate(body)):
            raise InputError(f"it is not clear where {sign} ends", "Use brackets.")
        lists = [part for part in _flattened(body) if part.text in self.context.indexed]
        if sign != "∫" and "^" not in ends and lists:
            return self.over_items(sign, body, lists[0]), end
        if sign == "∫":
            end += 2
        elif "_" in ends and len(sides := separated(ends["_"].inner, "=")) == 2:
            variable, low = sides[0], [group(*sides[1])]
        else:
            variable = []
        if len(ends) < 2 or not variable or low[0] is None:
            raise InputError(f"{sign} needs its variable and both its limits")
        limits = group(*variable, Lexeme(","), low[0], Lexeme(","), ends["^"])
        name = {"∑": "sum", "∏": "product", "∫": "integral"}[sign]
        return [Lexeme("FUNCTION", name), group(*body, Lexeme(","), limits)], end

    @staticmethod
    def over_items(sign: str, body: list[Lexeme], items: Lexeme) -> list[Lexeme]:
        """∑ y and ∑ y_i^2 run over all the items of y."""
        if body == [items]:
            return [Lexeme("CALL", {"∑": "sum", "∏": "prod"}[sign]), group(items)]
        indices = [part.inner for part in _flattened(body) if part.text == "[]"]
        if not indices or [item.kind for item in indices[0]] != ["NAME"]:
            raise InputError(f"{sign} needs its variable and both its limits")
        ends = [
            Lexeme(","),
            Lexeme("NUMBER", "1"),
            Lexeme(","),
            Lexeme("CALL", "len"),
            group(items),
        ]
        name = {"∑": "sum", "∏": "product"}[sign]
        return [Lexeme("FUNCTION", name), group(*body, Lexeme(","), group(*indices[0], *ends))]


def _end_of_body(parts: Sequence[Lexeme], start: int, sign: str) -> int:
    stops = ("∂",) if sign == "∫" else ("+", "-", ",", "else", "if")
    for at in range(start + 1, len(parts)):
        if parts[at].kind in stops and parts[at - 1].kind != "^":
            return at
    return len(parts)


def _flattened(parts: Sequence[Lexeme]) -> Iterator[Lexeme]:
    for part in parts:
        yield part
        yield from _flattened(part.inner)
