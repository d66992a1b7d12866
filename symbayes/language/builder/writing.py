"""Results as genuine SymPy. Factorials, Gammas, binomials and big powers are not multiplied out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import sympy

from symbayes.kernel.errors import Unsupported
from symbayes.kernel.operators.numeric import NUMERIC
from symbayes.kernel.operators.record import Sort
from symbayes.kernel.operators.structure import EVENTS, INTERVALS, QUESTIONS, STRUCTURE
from symbayes.kernel.terms import (
    Apply,
    Label,
    Name,
    Num,
    Over,
    Range,
    Term,
    Var,
    both,
    call,
    head,
    times,
)
from symbayes.language.builder.forms import Expr
from symbayes.language.builder.integrals import Integral
from symbayes.language.builder.lambdas import for_lambdify
from symbayes.language.builder.roots import Root, algebraic_root
from symbayes.language.resolution.vocabulary import is_distribution
from symbayes.printing.sympy_terms import SYMPY_NAMES, respelt

MAX_POWER_BITS = 128  # a power of numbers that is longer than this stays a power

_FUNCTIONS = {name: getattr(sympy, own) for name, own in SYMPY_NAMES.items()}
_HELD = {_FUNCTIONS[name] for name, record in NUMERIC.items() if record.is_costly}


def to_sympy(term: Term, symbols: Mapping[str, Expr] | None = None) -> Expr:
    """The term in SymPy, with the user's own symbol for each name that has one."""
    return for_lambdify(_Writer(symbols or {}).any(term))


def density_to_sympy(formula: Term, ranges: Iterable[Range], symbols: Mapping[str, Expr]) -> Expr:
    """A density or a mass that is `formula` where each name is in its set, and 0 elsewhere."""
    writer = _Writer(symbols)
    density = writer.number(formula)
    inside = [
        writer.any(
            call("in", Name(name), _with_ends(writer, density, writer.symbol(name), members))
        )
        for name, members in ranges
    ]
    return for_lambdify(sympy.Piecewise((density, sympy.And(*inside)), (0, True)))


def _with_ends(writer: _Writer, density: Expr, x: Expr, members: Term) -> Term:
    """An interval holds those of its ends at which the formula has a value."""
    if head(members) not in INTERVALS:
        return members
    low, high = (_has_value(density, x, writer.number(end)) for end in members.children)
    return Apply("(["[low] + ")]"[high], members.children)


def _has_value(formula: Expr, x: Expr, point: Expr) -> bool:
    """Only the factors in x are worked out: the others may be large."""
    varying = [factor for factor in sympy.Mul.make_args(formula) if factor.has(x)]
    return bool(point.is_finite is not False) and not any(
        factor.subs(x, point).has(sympy.nan, sympy.zoo) for factor in varying
    )


class _Writer:
    def __init__(self, symbols: Mapping[str, Expr]) -> None:
        self.symbols = symbols

    def symbol(self, name: str) -> Expr:
        return self.symbols[name] if name in self.symbols else sympy.Symbol(name)

    def base(self, term: Term) -> Expr:
        found = self.any(term)
        return sympy.IndexedBase(found) if isinstance(found, sympy.Symbol) else found

    def number(self, term: Term) -> Expr:
        found = self.any(term)
        if isinstance(found, sympy.logic.boolalg.Boolean) and not isinstance(found, sympy.Expr):
            return sympy.Piecewise((1, found), (0, True))
        return found

    def event(self, term: Term) -> Expr:
        found = self.any(term)
        is_number = isinstance(found, sympy.Expr) and not isinstance(found, sympy.Symbol)
        return sympy.Ne(found, 0) if is_number else found

    def set(self, term: Term) -> Expr:
        kind = head(term)
        if kind in INTERVALS:
            return sympy.Interval(*map(self.number, term.children), kind[0] == "(", kind[1] == ")")
        return self.any(term)

    def any(self, term: Term) -> Expr:
        if (other := respelt(term)) is not None:
            return self.any(other)
        match term:
            case Num(value):
                return sympy.Rational(value.numerator, value.denominator)
            case Label(text):
                own = self.symbols.get(text)
                return own if isinstance(own, sympy.Symbol) else sympy.Symbol(text)
            case Name(name) | Var(name, ()):
                return self.symbol(name)
            case Var(name, index):
                return self.base(Name(name))[tuple(map(self.number, index))]
            case Over():
                return self.over(term)
            case Apply():
                found = self.collection(term)
                return self.applied(term) if found is None else found
        raise Unsupported(f"a {type(term).__name__.lower()} has no form in SymPy")

    def collection(self, term: Apply) -> Expr | None:
        """A list, a set or a table, or what is read from one."""
        kind, args = term.head, term.args
        match kind:
            case "index" if isinstance(base := self.base(args[0]), sympy.IndexedBase):
                return base[tuple(map(self.number, args[1:]))]
            case "[]":
                return sympy.Tuple(*map(self.any, args))
            case "()" | "(]" | "[)":
                return self.set(term)
            case "range":
                return sympy.Range(self.number(args[0]), self.number(args[1]) + 1)
            case "table":
                return sympy.Dict(*(tuple(map(self.any, pair.children)) for pair in args))
            case "sum" | "prod" | "mean" | "len" | "min" | "max" if len(args) == 1:
                return sympy.Function(kind)(self.any(args[0]))  # its length is the model's to know
        return None

    def applied(self, term: Apply) -> Expr:
        kind, args = term.head, term.args
        if kind == "mul" and 0 < len(tests := [a for a in args if head(a) in EVENTS]) < len(args):
            rest = self.number(times(*(arg for arg in args if arg not in tests)))
            return sympy.Piecewise((rest, self.event(both(*tests))), (0, True))
        if kind == "holds":
            return self.event(args[0])
        if kind == "if":
            then, otherwise = map(self.number, args[1:])
            return sympy.Piecewise((then, self.event(args[0])), (otherwise, True))
        if kind in QUESTIONS or is_distribution(term):
            return sympy.Function(kind)(*map(self.any, args))
        record = STRUCTURE.get(kind)
        if record is None or not record.sympy or "number" in record.arguments:
            return _arithmetic(kind, [self.number(arg) for arg in args])
        as_sort = {Sort.EVENT: self.event, Sort.SET: self.set}
        parts = (as_sort.get(record.sort_at(k), self.any)(arg) for k, arg in enumerate(args))
        return _FUNCTIONS[kind](*parts) if record.arguments else _FUNCTIONS[kind]

    def over(self, term: Over) -> Expr:
        name, domain, rest = term.outermost()
        x, body = self.symbol(name), self.number(rest)
        if term.op == "root":
            interval = self.set(domain)
            found = None if _is_held(body) else algebraic_root(body, x, interval)
            ends = interval.inf, interval.sup
            return Root(sympy.Lambda(x, body), *ends) if found is None else found
        if term.op not in ("sum", "prod"):
            return sympy.Function(term.op)(sympy.Lambda(x, body), self.set(domain))
        limits = (x, *map(self.number, domain.children))
        if term.op == "prod":
            return sympy.Product(body, limits)
        return (Integral if head(domain) in INTERVALS else sympy.Sum)(body, limits)


def _is_held(expr: Expr) -> bool:
    """Whether SymPy's automatic evaluation could multiply out some part of the expression."""
    return any(
        (node.is_Pow and node.base.is_Rational and node.exp.is_Rational and _is_big(*node.args))
        or (type(node) in _HELD and not node.free_symbols)
        for node in sympy.preorder_traversal(expr)
    )


def _is_big(base: Expr, exponent: Expr) -> bool:
    bits = max(abs(base.p), base.q).bit_length()
    return bool(
        exponent not in (1, -1) and bits > 1 and bits * max(abs(exponent), 1) > MAX_POWER_BITS
    )


def _arithmetic(kind: str, args: list[Expr]) -> Expr:
    free = not any(map(_is_held, args))
    if kind == "exp" and args[0].has(sympy.log):  # SymPy would turn exp(n log 2) into 2^n
        free = False
    match kind:
        case "add":
            return _join(sympy.Add, args, free)
        case "mul":
            return _join(sympy.Mul, args, free)
        case "neg":
            return _join(sympy.Mul, [sympy.S.NegativeOne, *args], free)
        case "div":
            below = [_power(factor, sympy.S.NegativeOne) for factor in sympy.Mul.make_args(args[1])]
            return _join(sympy.Mul, [args[0], *below], free)
        case "pow":
            return _power(*args)
        case "sqrt":
            return _power(args[0], sympy.S.Half)
        case "log":
            logs = [sympy.log(arg, evaluate=free) for arg in args]
            return _arithmetic("div", logs) if len(logs) == 2 else logs[0]
        case "Phi":
            scaled = _arithmetic("div", [args[0], sympy.sqrt(2)])
            total = _arithmetic("add", [sympy.S.One, _arithmetic("erf", [scaled])])
            return _arithmetic("div", [total, sympy.Integer(2)])
        case "betainc_regularized":
            return sympy.betainc_regularized(*args)
        case "uppergamma":
            return sympy.uppergamma(*args, evaluate=False)
    if kind in _FUNCTIONS:
        return _FUNCTIONS[kind](*args, evaluate=free and _FUNCTIONS[kind] not in _HELD)
    raise Unsupported(f"{kind} has no form in SymPy")


def _join(operation: Callable[..., Any], args: list[Expr], free: bool) -> Expr:
    if free:
        return operation(*args)
    parts = [part for arg in args for part in (arg.args if type(arg) is operation else [arg])]
    number = operation(*(part for part in parts if part.is_Rational))
    leading = [] if number == operation() else [number]
    return operation(*leading, *(part for part in parts if not part.is_Rational), evaluate=False)


def _power(base: Expr, exponent: Expr) -> Expr:
    if base.is_Rational and exponent.is_Rational:
        return sympy.Pow(base, exponent, evaluate=not _is_big(base, exponent))
    if base.is_Pow and exponent == -1 and base.exp.is_Rational:
        return _power(base.base, -base.exp)
    scale = base.as_coeff_Mul()[0]  # SymPy would raise a coefficient to the power at once
    big = scale.is_Rational and exponent.is_Rational and _is_big(scale, exponent)
    return sympy.Pow(base, exponent, evaluate=not (big or _is_held(base) or _is_held(exponent)))
