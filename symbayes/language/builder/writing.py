"""Results as genuine SymPy. Factorials, Gammas, binomials and big powers are not multiplied out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import sympy
from sympy.functions.special.beta_functions import betainc_regularized

from symbayes.kernel.errors import Unsupported
from symbayes.kernel.terms import (
    EVENTS,
    INTERVALS,
    QUESTIONS,
    Apply,
    Label,
    Name,
    Num,
    Over,
    Range,
    Term,
    Var,
    both,
    head,
    times,
)
from symbayes.language.builder.forms import Expr
from symbayes.language.builder.integrals import Integral
from symbayes.language.builder.lambdas import for_lambdify
from symbayes.language.builder.roots import Root, algebraic_root
from symbayes.language.resolution.vocabulary import is_distribution

MAX_POWER_BITS = 128  # a power of numbers that is longer than this stays a power

_CONSTANTS = {"pi": sympy.pi, "inf": sympy.oo, "true": sympy.true, "false": sympy.false}
_HELD = {
    "factorial": sympy.factorial,
    "Gamma": sympy.gamma,
    "digamma": sympy.digamma,
    "binomial": sympy.binomial,
    "B": sympy.beta,
}
_FUNCTIONS = {
    "exp": sympy.exp,
    "abs": sympy.Abs,
    "floor": sympy.floor,
    "ceil": sympy.ceiling,
    "mod": sympy.Mod,
    "erf": sympy.erf,
    "sin": sympy.sin,
    "cos": sympy.cos,
    "atan": sympy.atan,
    "min": sympy.Min,
    "max": sympy.Max,
}
_RELATIONS = {
    "eq": sympy.Eq,
    "ne": sympy.Ne,
    "lt": sympy.Lt,
    "le": sympy.Le,
    "gt": sympy.Gt,
    "ge": sympy.Ge,
}
_LOGIC = {"and": sympy.And, "or": sympy.Or, "not": sympy.Not}


def to_sympy(term: Term, symbols: Mapping[str, Expr] | None = None) -> Expr:
    """The term in SymPy, with the user's own symbol for each name that has one."""
    return for_lambdify(_Writer(symbols or {}).any(term))


def density_to_sympy(formula: Term, ranges: Iterable[Range], symbols: Mapping[str, Expr]) -> Expr:
    """A density or a mass that is `formula` where each name is in its set, and 0 elsewhere."""
    writer = _Writer(symbols)
    density = writer.number(formula)
    inside = [
        writer.member(x := writer.symbol(name), _with_ends(writer, density, x, members))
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

    def member(self, x: Expr, members: Term) -> Expr:
        """`x in members` as relations, which `subs` and `lambdify` can decide."""
        kind, args = head(members), members.children
        if kind == "setminus":
            return sympy.And(self.member(x, args[0]), sympy.Not(self.member(x, args[1])))
        if kind == "set":
            return sympy.Or(*(sympy.Eq(x, self.any(each)) for each in args))
        if kind not in (*INTERVALS, "range"):
            return sympy.Contains(x, self.set(members))
        low, high = map(self.number, args)
        tests = [sympy.Eq(sympy.Mod(x, 1), 0)] if kind == "range" else []
        if low is not -sympy.oo:
            tests.append(x > low if kind[0] == "(" else x >= low)
        if high is not sympy.oo:
            tests.append(x < high if kind[-1] == ")" else x <= high)
        return sympy.And(*tests)

    def any(self, term: Term) -> Expr:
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
                return self.structure(term)
        raise Unsupported(f"a {type(term).__name__.lower()} has no form in SymPy")

    def structure(self, term: Apply) -> Expr:
        kind, args = term.head, term.args
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        if kind in _LOGIC:
            return _LOGIC[kind](*map(self.event, args))
        match kind:
            case "mul" if 0 < len(tests := [a for a in args if head(a) in EVENTS]) < len(args):
                rest = self.number(times(*(arg for arg in args if arg not in tests)))
                return sympy.Piecewise((rest, self.event(both(*tests))), (0, True))
            case "holds":
                return self.event(args[0])
            case "if":
                then, otherwise = map(self.number, args[1:])
                return sympy.Piecewise((then, self.event(args[0])), (otherwise, True))
            case "in":
                return self.member(self.number(args[0]), args[1])
            case "index":
                found = self.base(args[0])
                if isinstance(found, sympy.IndexedBase):
                    return found[tuple(map(self.number, args[1:]))]
            case "[]" | "list":
                return sympy.Tuple(*map(self.any, args))
            case "set":
                return sympy.FiniteSet(*map(self.any, args))
            case "()" | "(]" | "[)":
                return self.set(term)
            case "range":
                return sympy.Range(self.number(args[0]), self.number(args[1]) + 1)
            case "setminus":
                return sympy.Complement(*map(self.set, args))
            case "table":
                return sympy.Dict(*(tuple(map(self.any, pair.children)) for pair in args))
            case "sum" | "prod" | "mean" | "len" | "min" | "max" if len(args) == 1:
                return self.of_list(kind, args[0])
        if kind in QUESTIONS or is_distribution(term):
            return sympy.Function(kind)(*map(self.any, args))
        return _arithmetic(kind, [self.number(arg) for arg in args])

    def of_list(self, kind: str, values: Term) -> Expr:
        if head(values) != "list":  # its length is the model's to know
            return sympy.Function(kind)(self.any(values))
        entries = [self.number(entry) for entry in values.children]
        if kind == "len":
            return sympy.Integer(len(entries))
        found = _arithmetic({"sum": "add", "mean": "add", "prod": "mul"}.get(kind, kind), entries)
        return _arithmetic("div", [found, sympy.Integer(len(entries))]) if kind == "mean" else found

    def over(self, term: Over) -> Expr:
        (name, domain), *inner = term.ranges
        rest = Over(term.op, tuple(inner), term.body) if inner else term.body
        x, body, kind = self.symbol(name), self.number(rest), head(domain)
        if term.op == "root":
            interval = self.set(domain)
            found = None if _is_held(body) else algebraic_root(body, x, interval)
            ends = interval.inf, interval.sup
            return Root(sympy.Lambda(x, body), *ends) if found is None else found
        if kind == "set":
            values = [body.xreplace({x: self.any(member)}) for member in domain.children]
        elif kind == "setminus":
            raise Unsupported("a sum over a difference of sets has no form in SymPy")
        else:
            limits = (x, *map(self.number, domain.children))
            if term.op == "sum":
                return (Integral if kind in INTERVALS else sympy.Sum)(body, limits)
            if term.op == "prod":
                return sympy.Product(body, limits)
            if term.op in ("all", "any"):
                every = term.op == "all"
                return sympy.Eq(sympy.Product(body if every else 1 - body, limits), int(every))
            return sympy.Function(term.op)(sympy.Lambda(x, body), self.set(domain))
        if term.op in ("all", "any"):
            return (sympy.And if term.op == "all" else sympy.Or)(*(sympy.Ne(v, 0) for v in values))
        return _arithmetic({"sum": "add", "prod": "mul"}.get(term.op, term.op), values)


def _is_held(expr: Expr) -> bool:
    """Whether SymPy's automatic evaluation could multiply out some part of the expression."""
    return any(
        (node.is_Pow and node.base.is_Rational and node.exp.is_Rational and _is_big(*node.args))
        or (type(node) in _HELD.values() and not node.free_symbols)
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
    if kind in _HELD:
        return _HELD[kind](*args, evaluate=False)
    if kind in _FUNCTIONS or kind in _RELATIONS:
        return {**_FUNCTIONS, **_RELATIONS}[kind](*args, evaluate=free)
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
        case "BetaRegularized":
            return betainc_regularized(args[1], args[2], 0, args[0])
        case "GammaRegularized":
            tail = sympy.uppergamma(*args, evaluate=False)
            return _arithmetic("div", [tail, _arithmetic("Gamma", args[:1])])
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
