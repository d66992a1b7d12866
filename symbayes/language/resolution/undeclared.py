"""What a name that is not declared was likely meant to be."""

from __future__ import annotations

import re

from symbayes.kernel.terms import QUESTIONS, Name
from symbayes.language.resolution.declarations import Declarations
from symbayes.language.resolution.vocabulary import CALLABLE, is_function, nearest_function
from symbayes.runtime.failures import did_you_mean

_OTHER_SPELLINGS = {
    **dict.fromkeys(["oo", "Inf", "infinity", "Infinity", "infty"], "Write inf."),
    **dict.fromkeys(["AND", "OR", "NOT", "And", "Or", "Not"], "Write it in lower case."),
    "e": "For Euler's number write exp(1), and exp(x) for its powers.",
    "otherwise": "`otherwise` stands alone between a draw's bar and its ~.",
}
_OTHER_QUESTIONS = {
    **dict.fromkeys(["pr", "prob", "probability"], "P"),
    **dict.fromkeys(["mean", "expectation", "expected"], "E"),
    **dict.fromkeys(["v", "variance"], "Var"),
    **dict.fromkeys(["std", "stdev"], "SD"),
    **dict.fromkeys(["posterior", "prior", "predictive", "distribution", "pdf", "pmf"], "Dist"),
    **dict.fromkeys(["credibleinterval", "ci"], "Interval"),
    **dict.fromkeys(["likelihood", "evidence", "f"], "Density"),
    **dict.fromkeys(["corr", "cor", "correlation"], "Cov(X, Y) / (SD(X) SD(Y))"),
    "p": "P, or Dist",
    "map": "Mode",
    "hpd": "HDI",
    "bf": "BayesFactor",
}


def other_question(name: str) -> str:
    """A sentence that offers the question that others call by this name, or nothing."""
    usual = _OTHER_QUESTIONS.get(name.lower())
    return f"Did you mean {usual}?" if usual else ""


def nearest_question(name: str) -> str:
    if name in QUESTIONS:
        return f"Write {name}(…), with round brackets and no space before them."
    return (
        other_question(name)
        or did_you_mean(name, QUESTIONS)
        or f"The questions are {', '.join(QUESTIONS)}."
    )


def mend(term: Name, known: Declarations, others: list[str], *, may_be_label: bool) -> str:
    """`others` are the bound names and new propositions that are in scope."""
    name = term.name
    near = did_you_mean(name, [*known.labels, *known.names, *others])
    if term.place is None:
        return (
            f"{near} To keep it symbolic, add symbol({name}, Interval.open(0, oo)) with its "
            f'range, or make it with assumptions: Symbol("{name}", positive=True).'
        ).strip()
    line, start = term.place.text, term.place.column - 1
    after = re.sub(r"^\w+", "", line[start:])[:1]
    if line[start - 1 : start + 1] in ("^c", "^C") or line[start : start + 1] == "ᶜ":
        return "For the complement of A, write `not A`."
    is_callable = name in CALLABLE or is_function(name)
    if is_callable and (after == "[" or (len(name) > 1 and not near)):
        return f"As a function it takes round brackets, with no space before them: {name}(…)."
    if after in ("(", "[") and len(name) > 1 and (question := other_question(name)):
        return question
    if apart := _run_together(name, known, others, near):
        return apart
    if name in _OTHER_SPELLINGS:
        return _OTHER_SPELLINGS[name]
    if after == "(":
        near, may_be_label = near or nearest_function(name), False
    near = near or f"Draw it ({name} ~ …), define it ({name} = …), or add symbol {name} in …."
    return near + " If it is a new label, put it in double quotes." * may_be_label


def _run_together(name: str, known: Declarations, others: list[str], near: str) -> str:
    """How to write it, if it is a name and an index, or two names; or else nothing."""
    declared = {*known.names, *others}
    for cut in range(1, min(len(name), 40)):
        first, rest = name[:cut], name[cut:].removeprefix("_")
        is_indexed = first in known.names and known.names[first].depth
        if is_indexed and (rest.isdecimal() or rest in declared):
            return f"For an entry, write {first}[{rest}]."
        if {first, rest} <= declared:
            return f"{near} For a product, write {first} {rest}.".strip()
    return ""
