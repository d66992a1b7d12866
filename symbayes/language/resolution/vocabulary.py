"""The words that mean something before any model declares them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction

from symbayes.kernel import families
from symbayes.kernel.errors import InputError, Place, Unsupported
from symbayes.kernel.operators.record import Sort
from symbayes.kernel.terms import (
    QUESTIONS,
    Label,
    Name,
    Num,
    Term,
    call,
    head,
    sort_of,
)
from symbayes.language.resolution.family_words import words_of
from symbayes.runtime.failures import did_you_mean

MAX_DEPTH = 100  # levels of nesting in one formula
MAX_DIGITS = 10_000  # in one numeral; its exponent has the same bound

FAMILIES = (
    *families.FAMILIES,
    *("Exactly", "Proportional", "Categorical", "Multinomial", "Dirichlet"),
)
# These begin a call wherever they stand. The list is closed: `Word(1 - p)` is a product for any
# other word, so another family is a call only after `~`, or where `as_distribution` finds one,
# and another function only if the model has no such name: see `calls.py`.
_RESERVED = (
    *("exp", "log", "sqrt", "abs", "floor", "ceil", "mod", "factorial", "binomial", "B", "erf"),
    *("Phi", "sin", "cos", "atan", "BetaRegularized", "GammaRegularized"),
    *("Uniform", "Exactly", "Proportional", "Bernoulli", "Binomial", "Poisson", "Geometric"),
    *("NegativeBinomial", "Hypergeometric", "BetaBinomial", "Categorical", "Multinomial"),
    *("Beta", "Gamma", "Exponential", "Normal", "InverseGamma", "Pareto", "StudentT", "Cauchy"),
    *("Laplace", "LogNormal", "Dirichlet"),
)
OF_LISTS = ("len", "sum", "prod", "mean", "min", "max")
OVER_RANGES = ("sum", "prod", "min", "max", "all", "any", "integral")
CALLABLE = frozenset([*QUESTIONS, *_RESERVED, *OF_LISTS, *OVER_RANGES])

_OTHER_FAMILY_NAMES = {
    **{
        word: name
        for name in families.FAMILIES
        for word in (*words_of(name).short_names, *words_of(name).loose_names)
    },
    **dict.fromkeys(["delta", "dirac"], "Exactly"),
    "cat": "Categorical",
    "dir": "Dirichlet",
}
_OTHER_FUNCTION_NAMES = {
    **dict.fromkeys(["pr", "prob"], "P"),
    **dict.fromkeys(["c", "choose", "comb"], "binomial"),
    "ln": "log",
    "beta": "B",
    "arctan": "atan",
    "variance": "Var",
    "std": "SD",
    "expectation": "E",
}
_LONE_GREEK = re.compile(r"(?<![Ά-ώ])[Α-Ωα-ω](?![Ά-ώ])")


def plain_name(name: str) -> str:
    """One spelling for each name: α is alpha, and p₁ is p1. Greek words are left alone."""
    if name.isascii():
        return name
    return _LONE_GREEK.sub(_spell_out, unicodedata.normalize("NFKC", name))


def _spell_out(letter: re.Match[str]) -> str:
    word = unicodedata.name(letter[0], letter[0]).split()[-1].replace("LAMDA", "LAMBDA")
    return word.capitalize() if letter[0].isupper() else word.lower()


def numeral(text: str, place: Place | None = None) -> Num:
    """The exact value of a well-formed unsigned numeral such as `0.5`, `1e-5` or `10%`."""
    digits, _, exponent = text.rstrip("%").strip().replace("_", "").lower().partition("e")
    power = Decimal(exponent or 0)
    if len(digits) > MAX_DIGITS or not -MAX_DIGITS <= power <= MAX_DIGITS:
        raise Unsupported(
            f"a numeral may have at most {MAX_DIGITS} digits, and an exponent of that size",
            "Write a larger number as a power, such as 10^100000.",
            place,
        )
    value = Fraction(Decimal(f"{digits}e{power}"))
    return Num(value / 100 if text.endswith("%") else value, text)


def too_deep(place: Place | None) -> Unsupported:
    return Unsupported(
        f"this formula is nested more than {MAX_DEPTH} levels deep",
        "Give names to its inner parts, on lines of their own.",
        place,
    )


def check_depth(term: Term, place: Place | None) -> None:
    level = [term]
    for _ in range(MAX_DEPTH + 1):
        level = list({id(child): child for node in level for child in node.children}.values())
        if not level:
            return
    raise too_deep(place)


def _functions() -> Mapping[str, tuple[int, ...]]:
    """Their records bring in SymPy, which the reader does not load until it meets a call."""
    from symbayes.kernel.operators.numeric import FUNCTIONS

    return FUNCTIONS


def is_function(word: str) -> bool:
    return word in _functions()


def check_arity(function: str, count: int, place: Place | None) -> None:
    """Refuse a call of a function, or of an operation on lists, with the wrong arguments."""
    if function in ("min", "max") and count:
        return
    allowed = _functions().get(function, (1,))
    if count not in allowed:
        wanted = " or ".join(map(str, allowed)) + (" argument" + "s" * (allowed != (1,)))
        mend = f"Write a list, as in {function}([a, b, c])." if function in OF_LISTS else ""
        raise InputError(f"{function} takes {wanted}, not {count}", mend, place)


def unknown_family(name: str, place: Place | None) -> InputError:
    usual = _OTHER_FAMILY_NAMES.get(name.lower(), name)
    mend = did_you_mean(usual, FAMILIES) or (
        f"The distributions are {', '.join(FAMILIES)}. Proportional(expression, set) is any other."
    )
    return InputError(f"{name} is not a distribution", mend, place)


def nearest_function(name: str) -> str:
    """A sentence that offers the function that `name` may stand for, or nothing."""
    if name.lower() in _OTHER_FUNCTION_NAMES:
        return f"Did you mean {_OTHER_FUNCTION_NAMES[name.lower()]}?"
    return did_you_mean(name, sorted({*CALLABLE, *_functions()}))


def is_distribution(term: Term) -> bool:
    """Gamma with one argument is the function."""
    if head(term) == "Gamma":
        return len(term.children) != 1 or head(term.children[0]) == "keyword"
    return head(term) in FAMILIES or sort_of(term) is Sort.LAW


def as_distribution(term: Term, is_declared: Callable[[str], bool]) -> Term:
    """A family's name times a bracket is that distribution, unless the model has such a name."""
    if head(term) != "mul" or len(term.children) != 2:
        return term
    word, inside = term.children
    if not isinstance(word, Name) or word.name not in FAMILIES or is_declared(word.name):
        return term
    args = inside.children if head(inside) in ("()", "and") else (inside,)
    return call(word.name, *map(_as_keyword, args))


def _as_keyword(arg: Term) -> Term:
    if head(arg) == "eq" and isinstance(word := arg.children[0], Name):
        return call("keyword", Label(word.name), arg.children[1])
    return arg


def split_target(term: Term) -> tuple[Name, tuple[Term, ...]] | None:
    """The name and the indices of an unresolved `x` or `x[i]`; nothing for any other term."""
    if isinstance(term, Name):
        return term, ()
    if head(term) == "index" and isinstance(base := term.children[0], Name):
        return base, term.children[1:]
    return None
