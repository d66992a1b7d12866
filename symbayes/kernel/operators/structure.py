"""The operators of arithmetic, events, lists, sets, laws and questions.

a - b is add(a, neg(b)). A family of distributions, such as Beta(a, b), has a `Family` instead.
"""

from __future__ import annotations

from symbayes.kernel.operators.record import Operator, Sort

EVENT, SET, LIST, LAW, ANY = Sort.EVENT, Sort.SET, Sort.LIST, Sort.LAW, Sort.ANY
PAIR, NUMBERS = ("number", "number"), ("number", "...")

COMPARISONS = ("lt", "le", "gt", "ge")
RELATIONS = ("eq", "ne", *COMPARISONS)
INTERVALS = ("()", "[]", "(]", "[)")

_QUESTIONS = (  # `given` is TRUE when there is no bar
    *(Operator(name, ("event", "given")) for name in ("P", "Density")),
    *(Operator(name, ("event", "event", "given")) for name in ("Odds", "BayesFactor")),
    *(Operator(name, ("quantity", "given")) for name in ("E", "Var", "SD", "Mode", "Median")),
    Operator("Cov", ("quantity", "quantity", "given")),
    *(Operator(name, ("quantity", "level", "given")) for name in ("Quantile", "Interval", "HDI")),
    Operator("Dist", ("list", "given")),
    *(Operator(n, ("question", "symbol")) for n in ("Maximum", "Argmax", "Minimum", "Argmin")),
    *(Operator(name, ("relation", "symbol")) for name in ("Solve", "Least", "Greatest")),
    Operator("Limit", ("question", "symbol", "value")),
)
_OTHERS = (
    Operator("add", NUMBERS),
    Operator("neg"),
    Operator("mul", NUMBERS),
    Operator("div", PAIR),
    Operator("pow", PAIR),
    Operator("pi", (), sympy="pi"),
    Operator("inf", (), sympy="oo"),
    Operator("min", NUMBERS, sympy="Min"),  # these two also take one list
    Operator("max", NUMBERS, sympy="Max"),
    Operator("if", ("event", "any", "any"), ANY),
    Operator("select", ("any", "..."), ANY),  # select(key, pair(key, value), ...), or 0 if none
    *(Operator(name, PAIR, EVENT, name.capitalize()) for name in RELATIONS),
    Operator("in", ("any", "set"), EVENT, "Contains"),
    Operator("not", ("event",), EVENT, "Not"),
    Operator("and", ("event", "..."), EVENT, "And"),
    Operator("or", ("event", "..."), EVENT, "Or"),
    Operator("holds", ("event",), EVENT),  # an equality in it is not to be read as a density
    Operator("true", (), EVENT, "true"),
    Operator("false", (), EVENT, "false"),
    Operator("each", ("any",), ANY),  # after the bar: it stands for its value, even if 0 or 1
    Operator("list", ("any", "..."), LIST, "Tuple"),
    Operator("blank", (), ANY),  # the `_` of a list
    Operator("index", ("list", "any", "..."), ANY),
    *(Operator(name, ("list",)) for name in ("len", "sum", "prod", "mean")),
    Operator("set", ("any", "..."), SET, "FiniteSet"),
    Operator("range", PAIR, SET),  # the integers from the first to the last
    Operator("setminus", ("set", "set"), SET, "Complement"),
    *(Operator(brackets, PAIR, SET) for brackets in INTERVALS),
    Operator("size", ("set",)),
    Operator("table", ("any", "..."), LAW),  # table(pair(value, probability), ...)
    Operator("pair", ("any", "any"), ANY),
    Operator("keyword", ("label", "any"), ANY),  # an argument of a family, as in sd = 2
    Operator("within", ("law", "set"), LAW),
    Operator("sim", ("any", "given", "law"), ANY),  # a result: the quantity has that law
    Operator("delta"),  # a point mass
    Operator("observed", PAIR),  # as `functions.Observed`
    Operator("convolution", (*PAIR, "law")),  # the mass at k of the sum of n draws from a table
)
STRUCTURE = {operator.name: operator for operator in (*_QUESTIONS, *_OTHERS)}
QUESTIONS = {operator.name: operator.arguments for operator in _QUESTIONS}
EVENTS = tuple(operator.name for operator in _OTHERS if operator.result is EVENT)
SETS = tuple(operator.name for operator in _OTHERS if operator.result is SET)
