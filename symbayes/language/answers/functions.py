"""The functions and distributions that an answer may name, in the terms of the notation."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from symbayes.kernel.errors import InputError
from symbayes.kernel.families import FAMILIES
from symbayes.kernel.operators.numeric import FUNCTIONS, NUMERIC
from symbayes.kernel.terms import (
    ONE,
    RELATIONS,
    TRUE,
    Apply,
    Label,
    Name,
    Num,
    Over,
    Term,
    call,
    head,
    num,
)
from symbayes.language.resolution.family_words import check_arguments, words_of
from symbayes.language.resolution.spellings import SYMPY_FUNCTIONS
from symbayes.language.resolution.vocabulary import check_arity

Builder = Callable[..., Term]
E = call("exp", ONE)


def _over(op: str, shape: str) -> Builder:
    def build(body: Term, limits: Term) -> Term:
        match limits:
            case Apply("list", (Name(name), low, high)):
                return Over(op, ((name, call(shape, low, high)),), body)
        raise InputError("a sum or an integral needs its variable and both its limits")

    return build


def _root(function: Term, low: Term, high: Term) -> Term:
    match function:
        case Apply("pair", (Name(name), body)):
            return Over("root", ((name, call("()", low, high)),), body)
    raise InputError("a root is written Root(Lambda(t, f), low, high)")


def _piecewise(*rows: Term) -> Term:
    if any(head(row) != "list" or len(row.children) != 2 for row in rows):
        raise InputError("each case of Piecewise is a value and a condition")
    (found, last), *others = (row.children for row in reversed(rows))
    if last != TRUE:
        raise InputError("the last case of Piecewise must have the condition True")
    for value, condition in others:
        found = call("if", condition, value, found)
    return found


def _symbol(name: Term) -> Term:
    if not isinstance(name, Label):
        raise InputError("the name of a symbol goes in quotes")
    return Name(name.text)


def _named(kind: str) -> Builder:
    return lambda *args: call(kind, *args)


# In lower case: the number of arguments, or None for any, and the term that they make.
_REWRITTEN: Mapping[str, tuple[int | None, Builder]] = {
    **{name.lower(): entry for name, entry in SYMPY_FUNCTIONS.items()},
    "ln": (1, _named("log")),
    "log10": (1, lambda x: call("log", x, num(10))),
    "log2": (1, lambda x: call("log", x, num(2))),
    "cbrt": (1, lambda x: call("pow", x, call("div", ONE, num(3)))),
    "s": (1, lambda x: x),
    "integer": (1, lambda x: x),
    "rational": (2, _named("div")),
    "pow": (2, _named("pow")),
    "i_": (3, lambda a, b, x: call("BetaRegularized", x, a, b)),
    "sum": (2, _over("sum", "range")),
    "product": (2, _over("prod", "range")),
    "integral": (2, _over("sum", "()")),
    "root": (3, _root),
    "lambda": (2, _named("pair")),
    "piecewise": (None, _piecewise),
    "symbol": (1, _symbol),
    "indexed": (None, lambda name, *index: call("index", _symbol(name), *index)),
    **{word: (None, _named(word)) for word in ("and", "or")},
    "not": (1, _named("not")),
    "trigamma": (1, _named("trigamma")),  # only a result can hold it
    **{relation: (2, _named(relation)) for relation in RELATIONS},
}
_USUAL = {
    **{name.lower(): name for name in (*FUNCTIONS, "min", "max")},
    **{
        other.lower(): name
        for name in FUNCTIONS
        for other in (NUMERIC[name].sympy, NUMERIC[name].word, NUMERIC[name].letter)
        if other
    },
    **{name: name for name in _REWRITTEN},
    **dict.fromkeys(["c", "ncr", "nck", "choose", "comb", "combin", "binom"], "binomial"),
    **dict.fromkeys(["rf", "pochhammer"], "risingfactorial"),
    **dict.fromkeys(["ff", "npr", "perm"], "fallingfactorial"),
    "fact": "factorial",
    "power": "pow",
    "fraction": "rational",
    "pnorm": "Phi",
    "q": "GammaRegularized",
}
# In lower case, these are likelier to be something else.
_CAPITALS = ("b", "c", "q", "s", "phi", "and", "or", "not")
_FAMILY = {
    **{word: name for name in FAMILIES for word in (name.lower(), *words_of(name).short_names)},
    "n": "N",
    "norm": "Normal",
    "g": "Gamma",
    "ig": "InverseGamma",
    "nb": "NegativeBinomial",
    "negbinom": "NegativeBinomial",
    "negbinomial": "NegativeBinomial",
    "poi": "Poisson",
    "ber": "Bernoulli",
    "expo": "Exponential",
}
# What books call the first and second parameters of a family that has no such names of its own.
_BY_POSITION = {"alpha": 0, "a": 0, "beta": 1, "b": 1}
ONE_ARGUMENT = frozenset(
    [name for name, counts in FUNCTIONS.items() if counts == (1,)]
    + [name for name, (count, _) in _REWRITTEN.items() if count == 1]
)
_WORDS = [name for name, record in NUMERIC.items() if record.word]
BRACKETLESS = (*_WORDS, "ln", "log10", "log2", "exp", "sqrt", "tan")
TAKE_TUPLES = ("sum", "product", "integral", "piecewise")
LAW = "~"  # begins the name of a distribution, to tell it from a function


def function_called(word: str) -> str | None:
    return None if word in _CAPITALS else _USUAL.get(word.lower())


def family_called(word: str, *, is_discrete: bool = False) -> str | None:
    """B(a, b) is a Beta distribution of a continuous variable, and a binomial one of a count."""
    if word == "B":
        return LAW + ("Binomial" if is_discrete else "Beta")
    found = None if word == "g" else _FAMILY.get(word.lower())
    return found and LAW + found


def is_of_one_parameter(called: str) -> bool:
    """Whether a comma in the brackets of this function or distribution is a decimal comma."""
    family = FAMILIES.get(called[1:]) if called.startswith(LAW) else None
    return called in ONE_ARGUMENT or (family is not None and len(family.parameters) == 1)


def applied(name: str, args: tuple[Term, ...]) -> Term:
    if name.startswith(LAW):
        return _law(name[1:], args)
    if not args:
        raise InputError(f"{name} has nothing to apply to")
    if name not in _REWRITTEN:
        check_arity(name, len(args), None)
        return Apply(name, args)
    count, build = _REWRITTEN[name]
    if count not in (None, len(args)):
        raise InputError(f"{name} takes {count} argument{'s' * (count != 1)}, not {len(args)}")
    return build(*args)


def _with_usual_keyword(family: str, arg: Term) -> Term:
    match arg:
        case Apply("keyword", (Label(word), given)):
            family = "Normal" if family == "N" else family
            names = [parameter.name for parameter in FAMILIES[family].parameters]
            usual = {"lambda": "rate", "std": "sd", "probability": "p"}
            usual |= words_of(family).other_keywords
            if names[0] == "shape" and len(names) == 2:
                usual |= {letter: names[k] for letter, k in _BY_POSITION.items()}
            return call("keyword", Label(usual.get(word, word)), given)
    return arg


def _is_square(term: Term) -> bool:
    return head(term) == "pow" and term.children[1] == num(2)


def _law(family: str, args: tuple[Term, ...]) -> Term:
    if len(args) == 1 and family in ("Gamma", "Uniform"):  # the function; uniform on a set
        return call(family, *args)
    args = tuple(_with_usual_keyword(family, arg) for arg in args)
    if family == "Normal" and args and _is_square(args[-1]):
        family = "N"
    if family == "N":
        family, spread = "Normal", args[-1]
        if _is_square(spread) and isinstance(spread.children[0], Num):
            args = (*args[:-1], call("keyword", Label("sd"), spread.children[0]))
        elif _is_square(spread):
            args = (*args[:-1], call("keyword", Label("var"), spread))
        elif head(spread) != "keyword" and spread != ONE:
            raise InputError(
                "N(a, b) may give a variance or a standard deviation",
                "Write Normal(a, var = b) or Normal(a, sd = b).",
            )
    law = Apply(family, args)
    check_arguments(law)
    return law
