"""Whether two models say the same, up to the order of lines and the way arithmetic is written.

Each term is reduced to a fingerprint. Arithmetic is evaluated modulo a large prime, with a digest
for each name and function, so that equal rational functions agree and nothing is expanded. This
compares texts, for `==` on models. It proves nothing: the kernel alone proves values equal.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from hashlib import sha256
from math import prod

import sympy

from symbayes.kernel.operators.numeric import FUNCTIONS
from symbayes.kernel.terms import (
    INF,
    INTERVALS,
    Apply,
    Label,
    Name,
    Num,
    Over,
    Range,
    Term,
    Var,
    call,
    head,
    num,
    operands,
)
from symbayes.language.builder.forms import Expr
from symbayes.language.builder.writing import to_sympy
from symbayes.language.resolution.statements import Independent, Statement, terms_of

_PRIME = 2**255 - 19
_SMALL = 1000  # ranges, factorials and binomials up to this size are written out
_ARITHMETIC = frozenset(["add", "neg", "mul", "div", "pow", "pi", *FUNCTIONS])
_UNORDERED = ("and", "or", "eq", "ne", "set", "table", "min", "max")
_MIRRORS = {"gt": "lt", "ge": "le"}
_OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}

Bound = tuple[str, ...]  # the indices in scope, outermost first


def same_statements(a: Iterable[Statement], b: Iterable[Statement]) -> bool:
    """Compare two models' resolved statements."""
    return Counter(map(_statement, a)) == Counter(map(_statement, b))


def _digest(*parts: object) -> int:
    return int.from_bytes(sha256(repr(parts).encode()).digest()) % _PRIME


def _statement(line: Statement) -> int:
    domains, bound = _ranges(line.plates, ())
    terms = terms_of(line)
    prints = [_term(term, bound) for term in terms[: len(terms) - len(line.plates)]]
    if isinstance(line, Independent):
        count = len(line.members)
        return _digest("Independent", sorted(prints[:count]), sorted(prints[count:]), domains)
    return _digest(type(line).__name__, prints, domains)


def _ranges(ranges: Iterable[Range], bound: Bound) -> tuple[list[int], Bound]:
    domains = []
    for name, domain in ranges:
        domains.append(_term(domain, bound))
        bound = (*bound, name)
    return domains, bound


def _term(term: Term, bound: Bound) -> int:
    match term:
        case Num(value):
            return value.numerator * _inverse(value.denominator) % _PRIME
        case Label(text):
            return _digest("label", text)
        case Name(name):
            return _digest("name", bound[::-1].index(name) if name in bound else name)
        case Var(name, index):
            return _digest("variable", name, [_term(i, bound) for i in index])
        case Over(op, ranges, body):
            domains, inner = _ranges(ranges, bound)
            return _digest("over", op, domains, _term(body, inner))
    if head(term) in _ARITHMETIC:
        atoms: dict[str, int] = {}
        return _value(to_sympy(_skeleton(term, bound, atoms)), atoms)
    term = _usual(term)
    if not isinstance(term, Apply):
        return _term(term, bound)
    prints = [_term(arg, bound) for arg in term.args]
    return _digest(term.head, sorted(prints) if term.head in _UNORDERED else prints)


def _usual(term: Term) -> Term:
    """One of the several ways to write an event or a set."""
    kind, args = head(term), term.children
    if kind == "not" and head(args[0]) in _OPPOSITES:
        return _usual(Apply(_OPPOSITES[head(args[0])], args[0].children))
    if kind == "not" and head(args[0]) == "not":
        return _usual(args[0].children[0])
    if kind in _MIRRORS:
        return Apply(_MIRRORS[kind], args[::-1])
    if kind in ("and", "or"):
        return Apply(kind, operands(term, kind))
    if kind in INTERVALS:
        low = "(" if args[0] == call("neg", INF) else kind[0]
        return Apply(low + (")" if args[1] == INF else kind[1]), args)
    if kind == "range" and isinstance(args[0], Num) and isinstance(args[1], Num):
        first, count = args[0].value, args[1].value - args[0].value + 1
        if count <= _SMALL:
            return call("set", *(num(first + k) for k in range(int(count))))
    if kind == "setminus":
        return _difference(*map(_usual, args)) or term
    return term


def _difference(members: Term, removed: Term) -> Term | None:
    """Of listed sets, as SymPy writes it: with the numbers that it can take out gone."""
    if not head(members) == head(removed) == "set":
        return None
    gone = {member for member in removed.children if isinstance(member, Num)}
    kept, rest = ([m for m in s.children if m not in gone] for s in (members, removed))
    if not all(isinstance(member, Num) for member in kept):
        return None
    return call("setminus", call("set", *kept), call("set", *rest)) if rest else call("set", *kept)


def _skeleton(term: Term, bound: Bound, atoms: dict[str, int]) -> Term:
    """The arithmetic of a term, with a name in place of each other part."""
    if isinstance(term, Num) or head(term) in _ARITHMETIC:
        return term.map(lambda child: _skeleton(child, bound, atoms))
    value = _term(term, bound)
    atoms[f"{value:x}"] = value
    return Name(f"{value:x}")


def _value(expr: Expr, atoms: dict[str, int]) -> int:
    if expr.is_Rational:
        return int(expr.p * _inverse(expr.q) % _PRIME)
    if expr.is_Symbol:
        return atoms[expr.name]
    if isinstance(expr, sympy.factorial | sympy.gamma | sympy.binomial) and all(
        arg.is_Rational and abs(arg) <= _SMALL for arg in expr.args
    ):
        number = expr.func(*expr.args)
        if number.func != expr.func:
            return _value(number, atoms)
    values = [_value(arg, atoms) for arg in expr.args]
    if expr.is_Add or expr.is_Mul:
        return (sum(values) if expr.is_Add else prod(values)) % _PRIME
    if expr.is_Pow and expr.exp.is_Integer:
        return pow(values[0] if expr.exp > 0 else _inverse(values[0]), abs(int(expr.exp)), _PRIME)
    return _digest(type(expr).__name__, values)


def _inverse(value: int) -> int:
    return pow(value, -1, _PRIME) if value % _PRIME else _digest("1/0")
