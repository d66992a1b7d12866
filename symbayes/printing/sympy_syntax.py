"""Terms in SymPy's own syntax, whole, for other programs to read.

Free symbols are named as declared, so a reader passes `locals` to `sympify` for those that SymPy
has a use for, such as `N` and `beta`. What SymPy has no function for is written as an undefined
one: `Root(Lambda(t, f), low, high)` is the point between `low` and `high` where f changes sign,
and `Maximum(Lambda(i, f), set)` and `Minimum` are extremes over a set that cannot be listed.
"""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterable
from dataclasses import dataclass

from symbayes.kernel import terms
from symbayes.kernel.terms import (
    Apply,
    Label,
    Name,
    Num,
    Over,
    Table,
    Term,
    Var,
    call,
    head,
    is_event,
    num,
)
from symbayes.printing.names import GREEK, split_index
from symbayes.printing.numerals import digits
from symbayes.printing.sympy_terms import SYMPY_NAMES, respelt

_SUM, _SIGNED, _PRODUCT, _POWER, _ATOM = range(5)
_LITERAL = 4000  # digits; Python refuses to read an integer of more than 4300
_CONSTANTS = {"pi": "pi", "inf": "oo", "true": "True", "false": "False", "blank": "_"}
_FUNCTIONS = {
    **SYMPY_NAMES,
    "E": "Expectation",
    "Interval": "CentralInterval",
    "Limit": "LimitOf",
    "sum": "Total",
    "prod": "ProductOf",
    "len": "Length",
    "mean": "Mean",
}
_OPEN = {"[]": "Interval", "()": "Interval.open", "(]": "Interval.Lopen", "[)": "Interval.Ropen"}
_UNCLAIMED = set(GREEK) - {"beta", "gamma", "zeta", "pi", "lambda", "Lambda"}

Printed = tuple[str, int]


def sympy_syntax(term: Term) -> str:
    if isinstance(term, Label):
        return term.text
    return _Syntax(term.names).any(term)[0]


def _integer(value: int) -> Printed:
    text = digits(value)
    if len(text) <= _LITERAL:
        return text, _ATOM
    ends = reversed(range(len(text), 0, -_LITERAL))
    blocks = ((text[max(0, end - _LITERAL) : end].lstrip("0"), len(text) - end) for end in ends)
    shown = (f"{block}*10**{shift}" if shift else block for block, shift in blocks if block)
    return f"({' + '.join(shown)})", _ATOM


def _rewritten(term: Term) -> Term | None:
    match term:
        case Apply("B", (a, b)):  # SymPy's `beta` is too common a name for a symbol
            top = call("mul", call("Gamma", a), call("Gamma", b))
            return call("div", top, call("Gamma", call("add", a, b)))
        case Apply("Phi", (x,)):
            scaled = call("div", call("neg", x), call("sqrt", num(2)))
            return call("div", call("erfc", scaled), num(2))
        case Apply("holds", (inner,)) | Apply("sim", (_, _, inner)):
            return inner
    return respelt(term)


@dataclass(frozen=True)
class _Syntax:
    free: frozenset[str]
    bound: frozenset[str] = frozenset()

    def any(self, term: Term) -> Printed:
        if (other := _rewritten(term)) is not None:
            return self.any(other)
        match term:
            case Num(value) if value < 0:
                return self.any(call("neg", Num(-value)))
            case Num(value) if value.denominator == 1:
                return _integer(value.numerator)
            case Num(value):
                return f"{_integer(value.numerator)[0]}/{_integer(value.denominator)[0]}", _PRODUCT
            case Label(text):
                return self.symbol(text), _ATOM
            case Name(name) if name in self.bound:
                return self.symbol(name), _ATOM
            case Name(name):
                return self.indexed(*split_index(name)), _ATOM
            case Var(name, index):
                return self.indexed(name, index), _ATOM
            case Table(name, scope, _, free):
                return self.call(name, map(Name, (*scope, *sorted(free - set(scope))))), _ATOM
            case Over():
                return self.over(term)
            case Apply():
                return self.arithmetic(term) or (self.collection(term) or self.applied(term), _ATOM)
        raise TypeError(f"not a term: {term!r}")

    def value(self, term: Term, level: int = _SUM) -> str:
        if is_event(term):
            term = call("if", term, terms.ONE, terms.ZERO)
        text, found = self.any(term)
        return text if found >= level else f"({text})"

    def event(self, term: Term) -> str:
        return self.any(term if is_event(term) else call("ne", term, terms.ZERO))[0]

    def symbol(self, name: str) -> str:
        plain = name.isidentifier() and not keyword.iskeyword(name)
        if name in self.bound:  # no reader knows of it, so it must not be a name of SymPy's
            plain = name in _UNCLAIMED or bool(re.fullmatch(r"(?![EINOQS])[A-Za-z][0-9]*", name))
        return name if plain else f"Symbol({name!r})"

    def indexed(self, name: str, index: Iterable[Term]) -> str:
        shown = ", ".join(map(self.value, index))
        return f"Indexed({name!r}, {shown})" if shown else self.symbol(name)

    def call(self, function: str, args: Iterable[Term]) -> str:
        return f"{function}({', '.join(map(self.value, args))})"

    def arithmetic(self, term: Apply) -> Printed | None:
        match term.head, term.args:
            case "add", _:
                first, *rest = [self.value(a) for a in terms.operands(term, "add")] or ["0"]
                links = (f" - {text[1:]}" if text[0] == "-" else f" + {text}" for text in rest)
                return first + "".join(links), _SUM
            case "mul", _:
                lead, *factors = terms.operands(term, "mul") or (terms.ONE,)
                text = "*".join([self.value(lead, _SIGNED), *(self.factor(f) for f in factors)])
                return text, _SIGNED if text[0] == "-" else _PRODUCT
            case "div", (a, b):
                text = f"{self.value(a, _SIGNED)}/{self.value(b, _POWER)}"
                return text, _SIGNED if text[0] == "-" else _PRODUCT
            case "neg", (a,):
                return "-" + self.value(a, _PRODUCT), _SIGNED
            case "pow", (a, b):
                return f"{self.value(a, _ATOM)}**{self.value(b, _ATOM)}", _POWER
        return None

    def factor(self, term: Term) -> str:
        return self.value(term, _POWER if isinstance(term, Num) else _PRODUCT)

    def applied(self, term: Apply) -> str:
        kind = term.head
        match kind, term.args:
            case "pi", () if "pi" in self.free:
                return "acos(-1)"
            case _, () if kind in _CONSTANTS:
                return _CONSTANTS[kind]
            case (("not" | "and" | "or"), args):
                return f"{_FUNCTIONS[kind]}({', '.join(map(self.event, args))})"
            case "Gamma", (x,) if "gamma" in self.free:
                return self.call("factorial", [terms.minus(x, terms.ONE)])
            case "Gamma", (_, _):  # the family
                return self.call(kind, term.args)
            case "if", _:
                rows = []
                rest: Term = term
                while head(rest) == "if":
                    condition, value, rest = rest.children
                    rows.append(f"({self.value(value)}, {self.event(condition)})")
                return f"Piecewise({', '.join(rows)}, ({self.value(rest)}, True))"
            case "within", (family, domain):
                return f"Truncated({self.value(family)}, {self.domain(domain)})"
            case "keyword", (Label(key), value):
                return f"Eq(Symbol({key!r}), {self.value(value)})"
            case _, args if kind in terms.QUESTIONS:
                shown = ", ".join(self.any(arg)[0] for arg in args if arg != terms.TRUE)
                return f"{_FUNCTIONS.get(kind, kind)}({shown})"
        return self.call(_FUNCTIONS.get(kind, kind), term.args)

    def collection(self, term: Apply) -> str | None:
        """A list, a set or a table, or an entry of one."""
        match term.head, term.args:
            case "list", args:
                return f"[{', '.join(map(self.value, args))}]"
            case "set", ():
                return "EmptySet"
            case (("set" | "table"), args):
                return f"{{{', '.join(map(self.value, args))}}}"
            case "pair", (key, value):
                shown = self.call("", key.children) if head(key) == "list" else self.value(key)
                return f"{shown}: {self.value(value)}"
            case kind, args if kind in terms.INTERVALS:
                return self.call("", args)
            case (("range" | "setminus"), _):
                return self.domain(term)
            case "index", (Name(name) | Var(name, ()), *index):
                base, inner = split_index(name)
                return self.indexed(base, (*inner, *index))
            case "index", (Apply("index", inner), *index):
                return self.collection(call("index", *inner, *index))
            case "index", (items, *index):
                places = ", ".join(self.value(terms.minus(i, terms.ONE)) for i in index)
                return f"Array({self.value(items)})[{places}]"
        return None

    def domain(self, term: Term) -> str:
        match term:
            case Apply("range", (first, last)):
                return self.call("Range", [first, terms.plus(last, terms.ONE)])
            case Apply("setminus", (a, b)):
                return f"Complement({self.domain(a)}, {self.domain(b)})"
            case Apply(kind, args) if kind in _OPEN or kind == "set":
                return self.call(_OPEN.get(kind, "FiniteSet"), args)
        return self.value(term)

    def over(self, term: Over) -> Printed:
        op, (name, domain, body) = term.op, term.outermost()
        inner = _Syntax(self.free, self.bound | {name})
        x = inner.symbol(name)
        if op == "root":
            low, high = map(self.value, domain.children)
            return f"Root(Lambda({x}, {inner.value(body)}), {low}, {high})", _ATOM
        if op in ("sum", "prod") and head(domain) in ("range", *terms.INTERVALS):
            sign = "Product" if op == "prod" else "Sum" if head(domain) == "range" else "Integral"
            low, high = map(self.value, domain.children)
            return f"{sign}({inner.value(body)}, ({x}, {low}, {high}))", _ATOM
        sign = {"max": "Maximum", "min": "Minimum"}.get(op) or _FUNCTIONS[op]
        return f"{sign}(Lambda({x}, {inner.value(body)}), {self.domain(domain)})", _ATOM
