"""Seeded nonsense is read or refused: it never raises an error that symbayes did not foresee.

For a longer run: python -m tests.language.test_fuzz KIND FIRST_SEED COUNT
"""

import json
import random
import re
import sys
import time
import tomllib
import traceback
from collections import Counter

import pytest

from symbayes import Model, limits
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.language.answers.answers import read_answer
from symbayes.language.answers.context import AnswerContext, Shape
from symbayes.language.notation.parse import parse_expression, parse_model
from symbayes.language.problems.file import parse_problem
from symbayes.language.resolution.scope import Scope
from symbayes.language.resolution.vocabulary import CALLABLE
from tests.paths import DATA, GALLERY

FILES = [path.read_text("utf-8") for path in sorted(GALLERY.glob("**/*.toml"))]
GALLERY = [
    (table["model"], part["ask"])
    for table in map(tomllib.loads, FILES)
    for part in table.get("part", ())
    if "ask" in part
]
ANSWERS = [
    json.loads(line)["answer"]
    for line in (DATA / "typed-answers.jsonl").read_text("utf-8").splitlines()
]
PIECE = re.compile(r"\\?[^\W\d]\w*\(?|\d+(?:\.\d+)?|\.\.|[<>!]=|'''|\s+|.")
NOTATION = [
    *"()[]{},:|~+-*/^!=<>_#'\"\\%.;²ⁿ½α∞…·¬√\0\n\u200b",
    *(name + "(" for name in sorted(CALLABLE)),
    *(f" {word} " for word in ("for", "in", "if", "else", "not", "and", "or", "within")),
    *["symbol ", "assume ", "independent ", "otherwise", "][", ":=", "..", "x[", "var = "],
    *["x", "i", "pi", "inf", "true", '"a"', "0", "1", "-1", "0.5", "1e99", "[]", "{}", "[1, 2]"],
]
TYPED = [
    *NOTATION,
    *"$&≈∑∏∫∂±⌊⌋₂Ed ",
    *["\\" + word for word in ("frac", "sqrt", "binom", "boxed", "text", "over", "choose", "\\")],
    *[r"\begin{cases}", r"\end{cases}", "{,}", "Piecewise(", "Sum(", "Symbol(", "N(", "I_", "ln "],
    *["log_", "Indexed(", " to ", " out of ", " million", "y_", "e999", "1,000", "0,5", "C"],
]
TOML = [*"[]{}=,.'\"\\#\n", "'''", '"""', "[[part]]\n", "true", "inf", "2030-01-31", "[]", "{}"]


def kind_of(piece):
    if piece[0].isalpha():
        return "call" if piece.endswith("(") else "word"
    return "number" if piece[0].isdigit() else "space" if piece.isspace() else "sign"


def mutated(rng, text, extra):
    """Most changes swap like for like, so that the text often still parses."""
    pieces = PIECE.findall(text) or [" "]
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        at, pool = rng.randrange(len(pieces)), rng.choice([pieces, extra])
        alike = [each for each in pool if kind_of(each) == kind_of(pieces[at])]
        if alike and rng.random() < 0.6:
            pieces[at] = rng.choice(alike)
        else:
            start = rng.randrange(len(pool))
            pieces[at : at + rng.randint(0, 3)] = pool[start : start + rng.randint(0, 3)] or [" "]
    return "".join(pieces)


def soup(rng, pieces):
    return rng.choice(["", " "]).join(rng.choices(pieces, k=rng.randint(1, 10)))


def damaged_problem(rng):
    model, ask = rng.choice(GALLERY)
    if rng.random() < 0.5:
        return mutated(rng, model, NOTATION), ask
    return model, mutated(rng, ask, NOTATION + PIECE.findall(model))


def names(rng):
    model, ask = damaged_problem(rng) if rng.random() < 0.7 else (soup(rng, NOTATION), "1")
    yield model, ask
    Scope(parse_model(model)).question(parse_expression(ask))


def solving(rng):
    model, ask = damaged_problem(rng)
    yield model, ask
    with limits(seconds=2):
        Model.parse(model).ask(ask).text()


def files(rng):
    text = mutated(rng, re.sub(r"(?s)'''.*?'''", "''' '''", rng.choice(FILES)), TOML)
    yield text
    parse_problem(text)


def answers(rng):
    typed = mutated(rng, rng.choice(ANSWERS), TYPED) if rng.random() < 0.5 else soup(rng, TYPED)
    labels = frozenset(rng.choice([(), ("a", "fair")]))
    shape, any_label = rng.choice(list(Shape)), rng.random() < 0.2
    context = AnswerContext(
        shape, frozenset(["alpha", "n", "x"]), frozenset("y"), labels, any_label
    )
    yield typed, context
    read_answer(typed, context)


KINDS = {kind.__name__: kind for kind in (names, solving, files, answers)}


def outcome(kind, seed):
    """Each kind yields its input, so that a failure can show it, and then reads it."""
    trial = KINDS[kind](random.Random(seed))
    given = next(trial)
    try:
        next(trial, None)
    except (InputError, Unsupported) as error:
        assert str(error)
        return "refused"
    except Exception as error:
        error.add_note(f"seed {seed}: {given!r}")
        raise
    return "read"


@pytest.mark.parametrize(
    ("kind", "count"), [("names", 1000), ("solving", 60), ("files", 300), ("answers", 2000)]
)
def test_nonsense_is_read_or_refused(kind, count):
    found = Counter(outcome(kind, seed) for seed in range(count))
    assert min(found["read"], found["refused"]) > count / 50


if __name__ == "__main__":
    kind, first, count = sys.argv[1], *map(int, sys.argv[2:])
    tally, slowest = Counter(), (0.0, first)
    for seed in range(first, first + count):
        start = time.process_time()
        try:
            tally[outcome(kind, seed)] += 1
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            tally[where := f"{type(error).__name__} in {frame.name}:{frame.lineno}"] += 1
            if tally[where] == 1:
                traceback.print_exception(error, limit=-3, file=sys.stdout)
        slowest = max(slowest, (time.process_time() - start, seed))
    print(dict(tally), "slowest: {:.2f} s, seed {}".format(*slowest))
