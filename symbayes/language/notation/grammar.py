"""The grammar of expressions, read by recursive descent.

    expression   operation ["if" operation "else" expression | "within" sum] | KEYWORD expression
    operation    operands with signs between, loosest first: or, and, not, comparisons, + -, * /
    signed       ("+" | "-") signed | atom ["!"] ["^" signed]
    atom         NUMBER | NAME | LABEL | INDEX items "]" | call | brackets | braces
    call         CALL [items [":" items] ["|" items] | expression plates] ")"
    brackets     ("(" | "[") [items [","]] (")" | "]")
    braces       "{" [member ("," member)* [","]] "}"
    member       expression [(":" | "..") expression] | ".."
    items        expression ("," expression)*
    plates       ("for" NAME "in" sum ("," NAME "in" sum)*)*

Operands side by side are a product. `tokens.py` reads `name[`, a known `name(` and a distribution's
`name =` as INDEX, CALL and KEYWORD. A parser generator is not used, since building its tables at
each start takes longer than solving most problems.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import BLANK, INF, QUESTIONS, Label, Name, Num, Range, call
from symbayes.language.notation import phrases
from symbayes.language.notation.phrases import Phrase, applied, as_set, terms
from symbayes.language.notation.tokens import Token
from symbayes.language.resolution.calls import RUN
from symbayes.language.resolution.undeclared import nearest_question
from symbayes.language.resolution.vocabulary import CALLABLE, FAMILIES, MAX_DEPTH, numeral, too_deep

_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT = range(1, 7)
_BEGINS_ATOM = frozenset(["NUMBER", "NAME", "LABEL", "INDEX", "CALL", "(", "[", "{"])
_LEVELS = {
    "or": _OR,
    "and": _AND,
    **dict.fromkeys(["=", "!=", "<", "<=", ">", ">=", "in", "not in"], _COMPARISON),
    **dict.fromkeys(["+", "-"], _SUM),
    **dict.fromkeys(["*", "/", *_BEGINS_ATOM], _PRODUCT),
}
_OPERATIONS = {
    _OR: phrases.connective,
    _AND: phrases.connective,
    _COMPARISON: phrases.comparison,
    _SUM: phrases.total,
    _PRODUCT: phrases.product,
}
_IN_RUNS = ("neg", "pow", "factorial")
_CONSTANTS = {"pi": call("pi"), "inf": INF, "_": BLANK}
_MISPLACED = {
    "|": "One bar goes inside a question, as in P(A | B), or before a ~. For |x|, write abs(x).",
    "!": "Write `not A` for a negation, and (n!)! for a factorial's factorial.",
    "~": "A draw is a line of its own: X ~ distribution. Write `not A` for a negation.",
    "..": "A range goes in braces, as in {1..n}.",
    ":": "A colon belongs in a table, {a: 1/2, b: 1/2}, or in Odds(A : B). A range is {1..n}.",
    "for": "`for` ends a line, or stands inside sum, prod, min, max, all, any or integral.",
    **dict.fromkeys(["if", "else"], "Write `a if event else b`."),
    "not": "Put `and` or a comma before it, or bracket it: (not A).",
    "=": "A definition has one name on its left; a draw by cases is X | event ~ distribution.",
}


class Parser:
    """Reads tokens, the last of which is END. Each method reads the rule that it is named after."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self._at = 0
        self._numerals: dict[str, Num] = {}
        self._unreserved: set[str] = set()  # the functions called so far that may be names
        self.start = tokens[0]
        self.kind = tokens[0].kind  # of the next token

    def take(self) -> Token:
        self._at += 1
        self.kind = self._tokens[self._at].kind
        return self._tokens[self._at - 1]

    def accept(self, kind: str) -> bool:
        if self.kind != kind:
            return False
        self.take()
        return True

    def expect(self, *kinds: str) -> Token:
        if self.kind not in kinds:
            raise self._unexpected(wants_operand=False)
        return self._tokens[-1] if self.kind == "END" else self.take()

    def items(self) -> list[Phrase]:
        found = [self.expression()]
        while self.accept(","):
            found.append(self.expression())
        return found

    def items_after(self, sign: str) -> list[Phrase]:
        return self.items() if self.accept(sign) else []

    def plates(self) -> tuple[Range, ...]:
        found: list[Range] = []
        while self.accept("for") or (found and self.accept(",")):
            name = self.take() if self.kind == "NAME" else None
            if name is None or not self.accept("in"):
                mend = "Write `for i in {1..n}`. A density is x ~ Proportional(3 x^2, (0, 1))."
                raise InputError("`for` needs a name, `in` and a set", mend, self._next.place)
            if len(found) == MAX_DEPTH:
                raise too_deep(name.place)
            found.append((name.text, as_set(self._operation(_SUM).term)))
        return tuple(found)

    def expression(self) -> Phrase:
        if self.kind == "KEYWORD":
            token = self.take()
            return Phrase(call("keyword", Label(token.text), self.expression().term), token)
        first = self._operation(_OR)
        if self.kind == "if":
            self.take()
            event = self._operation(_OR)
            if self.kind in ("END", ")", "]", "}", ",", "for"):
                raise InputError("an `if` has no `else`", _MISPLACED["if"], self._next.place)
            self.expect("else")
            return applied("if", first.start, event, first, self.expression())
        if self.kind == "within":
            self.take()
            domain = as_set(self._operation(_SUM).term)
            return Phrase(call("within", first.term, domain), first.start)
        return first

    def _operation(self, loosest: int) -> Phrase:
        if self.kind == "not" and loosest <= _NOT:
            found = applied("not", self.take(), self._operation(_NOT))
        else:
            found = self._signed()
            if self._unreserved and found.term.head in (*_IN_RUNS, *self._unreserved):
                found = self._marked(found)
        while (level := _LEVELS.get(self.kind, 0)) >= loosest:
            operands, signs = [found], []
            while _LEVELS.get(self.kind) == level:
                signs.append("" if self.kind in _BEGINS_ATOM else self.take().kind)
                operands.append(self._operation(level + 1))
            found = Phrase(_OPERATIONS[level](operands, signs), found.start)
        return found

    def _marked(self, run: Phrase) -> Phrase:
        return applied(RUN, run.start, run) if run.term.has(*self._unreserved) else run

    def _signed(self) -> Phrase:
        if self.kind in ("+", "-"):
            sign, operand = self.take(), self._signed()
            return applied("neg", sign, operand) if sign.kind == "-" else Phrase(operand.term, sign)
        found = self._atom()
        if self.kind == "!":
            self.take()
            found = applied("factorial", found.start, found)
        if self.kind == "^":
            self.take()
            found = applied("pow", found.start, found, self._signed())
        return found

    def _atom(self) -> Phrase:
        if self.kind not in _BEGINS_ATOM:
            raise self._unexpected(wants_operand=True)
        token = self.take()
        match token.kind:
            case "NAME":
                return Phrase(_CONSTANTS.get(token.text) or Name(token.text, token.place), token)
            case "NUMBER":
                return Phrase(self._numeral(token), token)
            case "LABEL":
                return Phrase(Label(token.text), token)
            case "INDEX":
                indices = terms(self.items())
                self.expect("]")
                return Phrase(call("index", Name(token.text, token.place), *indices), token)
            case "CALL":
                return self._call(token)
            case "{":
                return phrases.braces(token, self._listed(self._member, "}")[0])
        return self._brackets(token)

    def _brackets(self, opener: Token) -> Phrase:
        follows_family = self._at > 1 and self._tokens[self._at - 2].text in FAMILIES
        items, closer = self._listed(self.expression, ")", "]")
        is_no_event = len(items) > 1 and any(item.is_numeral for item in items)
        if follows_family and is_no_event and opener.kind + closer.kind == "()":
            return applied("()", opener, *items)  # its parameters, for `as_distribution` to find
        return phrases.brackets(opener, items, closer)

    def _numeral(self, token: Token) -> Num:
        """A list of data repeats a few numerals many times."""
        if token.text not in self._numerals:
            self._numerals[token.text] = numeral(token.text, token.place)
        return self._numerals[token.text]

    def _call(self, token: Token) -> Phrase:
        if token.text not in CALLABLE and token.text not in FAMILIES:
            self._unreserved.add(token.text)
        items = [] if self.kind == ")" else self.items()
        if len(items) == 1 and (ranges := self.plates()):
            self.expect(")")
            return phrases.reduction(token, items[0], ranges)
        against, given = self.items_after(":"), self.items_after("|")
        self.expect(")")
        return phrases.called(token, items, against, given)

    def _listed(self, member: Callable[[], Phrase], *closers: str) -> tuple[list[Phrase], Token]:
        """Members with commas between, and the bracket that ends them."""
        found = []
        while self.kind not in closers:
            found.append(member())
            if not self.accept(","):
                break
        return found, self.expect(*closers)

    def _member(self) -> Phrase:
        if self.kind == "..":
            return applied("span", self.take())
        first = self.expression()
        if self.kind not in (":", ".."):
            return first
        joint = "pair" if self.take().kind == ":" else "span"
        return applied(joint, first.start, first, self.expression())

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

    def _unexpected(self, *, wants_operand: bool) -> InputError:
        token, before = self._next, self._tokens[: self._at]
        cause, mend = f"`{token.text}` was not expected here", _MISPLACED.get(token.kind, "")
        kinds = [each.kind for each in before]
        if token.kind == "END" and not before:
            cause = "there is nothing here to read"
        elif token.kind in ("END", ")", "]", "}", ",") and before and wants_operand:
            cause = f"something is missing after `{before[-1].text}`"
            if token.kind == "END":
                mend = "A statement goes on to the next line only while a bracket is open."
        elif token.kind == "|" and wants_operand and kinds[-1:] in (["+"], ["-"]):
            cause = f"something is missing after `{before[-1].text}`"
            mend = "An event has a name, such as positive."
        elif token.kind == "|" and not wants_operand and (name := _caller(before)):
            what = "needs ( directly after it" if name.text in QUESTIONS else "is not a question"
            return InputError(f"{name.text} {what}", nearest_question(name.text), name.place)
        elif token.kind == "END":
            cause = "the text ends too soon"
            if "|" in kinds:
                mend = "A draw by cases is X | event ~ distribution."
        elif token.text.isalpha() and token.kind == token.text and wants_operand:
            mend = f'`{token.text}` is a word of the notation. As a label, write "{token.text}".'
        return InputError(cause, mend, token.place)


def _caller(before: Sequence[Token]) -> Token | None:
    """The name before the innermost bracket that is open, unless it is a known function's."""
    depth = 0
    for at in reversed(range(len(before))):
        depth += before[at].nesting
        if depth > 0:
            name = before[at - (before[at].kind in ("(", "[") and at > 0)]
            return name if name.kind in ("NAME", "INDEX") else None
    return None
