"""The grammar of a model's lines, over that of expressions. Each may end with plates.

    "symbol" items | "assume" items | "independent" items ["|" items]
    items ["|" items] "~" expression | items ":=" items | items

`tokens.py` reads a definition's first "=" as ":=".
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import RELATIONS, Name, Term, has_question, head, operands
from symbayes.language.notation.grammar import Parser
from symbayes.language.notation.phrases import Phrase, joined
from symbayes.language.notation.tokens import FIRST_WORDS
from symbayes.language.resolution.statements import (
    OTHERWISE,
    Assume,
    Define,
    Draw,
    Fact,
    Independent,
    Ranged,
    Statement,
    Symbol,
)
from symbayes.language.resolution.vocabulary import (
    CALLABLE,
    is_distribution,
    nearest_function,
    split_target,
)

_FORMS = "A line is a draw (X ~ …), a definition (n = …), a fact (P(A) = …) or a declaration."


def statements(parser: Parser) -> list[Statement]:
    """What one line states."""
    word = parser.take().kind if parser.kind in FIRST_WORDS else ""
    items = parser.items()
    given = parser.items_after("|") if word in ("", "independent") else []
    values: list[Phrase] = []
    if not word and (given or parser.kind == "~"):
        word, values = parser.expect("~").kind, [parser.expression()]
    elif not word and parser.kind == ":=":
        word, values = parser.take().kind, parser.items()
    plates = parser.plates()
    parser.expect("END")
    found: Sequence[Statement]
    match word:
        case "~":
            found = [_draw(items, given, values[0])]
        case ":=":
            found = [_definition(items, values)]
        case "symbol":
            found = _declarations(items, Symbol)
        case "assume":
            found = [Assume(joined(items))]
        case "independent":
            found = [Independent(_targets(items), _targets(given))]
        case _:
            found = _relation(items)
    place = parser.start.place
    return [replace(line, plates=plates, place=place) for line in found]


def _draw(items: list[Phrase], given: list[Phrase], distribution: Phrase) -> Draw:
    targets = items[0].inner if len(items) == 1 and items[0].inner else items
    case = joined(given)
    if isinstance(case, Name) and case.name == "otherwise":
        case = OTHERWISE
    return Draw(_targets(targets), distribution.term, case)


def _definition(targets: list[Phrase], values: list[Phrase]) -> Define:
    name, value = targets[0], joined(values)
    if len(targets) > 1:
        raise targets[1].fault("a line defines one name", "Give each a line of its own.")
    if is_distribution(value):
        raise values[0].fault(
            "a distribution cannot follow =",
            f"To draw {name.start.text} from it, write ~ in place of =.",
        )
    return Define(_target(name.term, name), value)


def _relation(items: list[Phrase]) -> Sequence[Statement]:
    whole = joined(items)
    if has_question(whole):
        parts = operands(whole, "and")
        if all(head(part) in (*RELATIONS, "in") and has_question(part) for part in parts):
            return [Fact(part) for part in parts]
        raise items[0].fault(
            "a fact gives the value of a probability",
            "Write P(A | B) = 0.3. A question goes in a part's `ask`, not in the model.",
        )
    if head(items[-1].term) == "in":
        return _declarations(items, Ranged)
    raise _not_a_statement(items[0])


def _targets(items: Sequence[Phrase]) -> tuple[Term, ...]:
    return tuple(_target(item.term, item) for item in items)


def _target(term: Term, phrase: Phrase) -> Term:
    if head(term) == "pi":  # a common name for a proportion, so a model may declare it
        return Name("pi", phrase.start.place)
    if split_target(term) is None:
        mend = "Write one name, such as x or x[i]. Join its words with _."
        raise phrase.fault("a name is needed here", mend)
    return term


def _declarations(items: list[Phrase], kind: Callable[[Term, Term], Statement]) -> list[Statement]:
    """`a, b in S, c in T`"""
    found: list[Statement] = []
    waiting: list[Phrase] = []
    for item in items:
        if head(item.term) != "in":
            waiting.append(item)
            continue
        target, domain = item.term.children
        targets = [*_targets(waiting), _target(target, item)]
        found += [kind(each, domain) for each in targets]
        waiting = []
    if waiting:
        raise waiting[0].fault(
            "a symbol needs a range", "Write, for example, symbol q in (0, 1) or n in {1..inf}."
        )
    return found


def _not_a_statement(phrase: Phrase) -> InputError:
    word, mend = phrase.start.text, _FORMS
    left = phrase.term.children[0] if head(phrase.term) in RELATIONS else phrase.term
    if word in CALLABLE and phrase.start.kind == "NAME":
        mend = f"Write {word}( with no space before the bracket."
    elif head(left) == "mul" and phrase.start.kind == "NAME":
        mend = f"{nearest_function(word)} {_FORMS} Join the words of a name with _.".strip()
    elif head(phrase.term) in ("and", *RELATIONS):
        mend = "For a relation among symbols, begin the line with `assume`. Data go after a bar."
    return phrase.fault("this line is not a statement", mend)
