"""A formula of `meaning`, written in the notation and in Python."""

import re

import sympy

import symbayes as sb
from tests.oracles.finite import RELATIONS
from tests.oracles.meaning import QUESTIONS, VARYING

_INFIX = ("+", "-", "*", "/", "^", "and", "or", *RELATIONS)


def text(formula):
    kind, *operands = formula
    if kind in ("number", "label", "name", "variable"):
        word = str(operands[0])
        return f"({word})" if re.search(r"[-/=]", word) else word
    if kind == "over":
        reduction, index, low, high, body = operands
        return f"{reduction}({text(body)} for {index} in {{{low}..{high}}})"
    if kind in QUESTIONS:
        *subjects, (events, bare) = operands
        between = " : " if kind in ("Odds", "BayesFactor") else ", "
        given = ", ".join([*map(text, events), *(f"each {text(part)}" for part in bare)])
        return f"{kind}({between.join(map(text, subjects))}{' | ' * bool(given)}{given})"
    if kind in VARYING:
        return f"{kind}({text(operands[0])}, j)"
    first, *rest = parts = list(map(text, operands))
    if kind in _INFIX:
        return "(" + f" {kind} ".join(parts) + ")"
    return {
        "neg": f"(-{first})",
        "not": f"(not {first})",
        "indicator": first,
        "factorial": f"({first}!)",
        "in": f"({first} in {{{', '.join(rest)}}})",
        "if": f"({parts[1 % len(parts)]} if {first} else {parts[-1]})",
    }.get(kind, f"{kind}({', '.join(parts)})")


def _variable(word):
    """Such as `a`, `b[2]` or `sum(b)`."""
    if found := re.fullmatch(r"(\w+)\((\w+)\)", word):
        statistic = {"sum": sb.total, "max": sb.largest, "min": sb.smallest}[found[1]]
        return statistic(sympy.IndexedBase(found[2]))
    name, _, index = word.rstrip("]").partition("[")
    return sympy.IndexedBase(name)[int(index)] if index else sympy.Symbol(name)


_PYTHON = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b,
    "^": lambda a, b: a**b,
    "neg": lambda a: -a,
    "and": lambda a, b: sb.holds(a) & sb.holds(b),
    "or": sb.either,
    "not": lambda a: ~sb.holds(a),
    "in": lambda x, *members: sb.among(x, set(members)),
    "if": sb.if_else,
    "indicator": sb.indicator,
    "=": sb.equal,
    "!=": lambda a, b: ~sb.equal(a, b),
    **{sign: RELATIONS[sign] for sign in ("<", "<=", ">", ">=")},
    "mod": sympy.Mod,
    "abs": sympy.Abs,
    "ceil": sympy.ceiling,
    "min": sympy.Min,
    "max": sympy.Max,
}
_REDUCTIONS = {
    "sum": sb.total,
    "prod": sb.product,
    "min": sb.smallest,
    "max": sb.largest,
    "all": sb.all_of,
    "any": sb.any_of,
}


def python(formula):
    kind, *operands = formula
    match kind:
        case "number":
            return sympy.Rational(operands[0])
        case "label":
            return sb.label(operands[0])
        case "name" | "variable":
            return _variable(operands[0])
        case "over":
            reduction, index, low, high, body = operands
            return _REDUCTIONS[reduction](python(body), (sympy.Symbol(index), low, high))
    if kind in QUESTIONS:
        *subjects, (events, bare) = operands
        given = [*map(python, events), *(sb.each(python(part)) for part in bare)]
        ask = sb.CredibleInterval if kind == "Interval" else getattr(sb, kind)
        return ask(*map(python, subjects), given=given or None)
    if kind in VARYING:
        return getattr(sb, kind)(python(operands[0]), sympy.Symbol("j"))
    return (_PYTHON.get(kind) or getattr(sympy, kind))(*map(python, operands))
