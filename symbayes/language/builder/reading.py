"""SymPy expressions to unresolved terms, in the order in which a person would write them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise

import sympy
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import ITE

from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.terms import (
    FALSE,
    INF,
    ONE,
    REALS,
    TRUE,
    ZERO,
    Apply,
    Label,
    Name,
    Over,
    Term,
    call,
    head,
    num,
    operands,
    plus,
    ratio,
    times,
)
from symbayes.language.builder.forms import Construct, Expr, as_value, of_sympy_float
from symbayes.language.resolution.spellings import SYMPY_FUNCTIONS
from symbayes.language.resolution.vocabulary import MAX_DEPTH, numeral, plain_name, too_deep
from symbayes.printing.sympy_terms import SYMPY_NAMES

MAX_LISTED = 100_000  # members of a Range whose step is not 1

_HEADS = {getattr(sympy, own): name for name, own in SYMPY_NAMES.items()} | {ITE: "if"}
_CONSTANTS = {
    sympy.pi: call("pi"),
    sympy.E: call("exp", ONE),
    sympy.oo: INF,
    -sympy.oo: call("neg", INF),
    sympy.true: TRUE,
    sympy.false: FALSE,
    sympy.S.Reals: REALS,
    sympy.S.Integers: call("range", call("neg", INF), INF),
    sympy.S.Naturals: call("range", ONE, INF),
    sympy.S.Naturals0: call("range", ZERO, INF),
    sympy.S.EmptySet: call("set"),
}
_NUMERAL = re.compile(r"(-?)(\d+\.?\d*(?:[eE][-+]?\d+)?)")


def to_term(expr: object) -> Term:
    """The unresolved term for a SymPy expression, a question, or a Python value."""
    return SympyReader().read(expr)


class SympyReader:
    """Reads expressions, and remembers the user's own symbol for each name."""

    def __init__(self) -> None:
        self.symbols: dict[str, Expr] = {}
        self._depth = 0

    def read(self, value: object) -> Term:
        if self._depth > MAX_DEPTH:
            raise too_deep(None)
        self._depth += 1
        try:
            return self._read(as_value(value))
        finally:
            self._depth -= 1

    def name(self, symbol: Expr) -> str:
        name = "pi" if symbol is sympy.pi else plain_name(symbol.name)
        if isinstance(symbol, sympy.Idx):
            symbol = symbol.label
        known = self.symbols.setdefault(name, symbol)
        if known != symbol:
            raise InputError(
                f"two different SymPy symbols are called {name}",
                "Make it once. Symbols differ if they have different assumptions, or if they come "
                "from different functions: variables, symbols or IndexedBase.",
            )
        return name

    def _all(self, values: Iterable[Expr]) -> tuple[Term, ...]:
        return tuple(map(self.read, values))

    def _read(self, expr: Expr) -> Term:
        if isinstance(expr, Construct):
            return self._node(expr)
        if isinstance(expr, sympy.Symbol | sympy.IndexedBase | sympy.Idx):
            return Name(self.name(expr))
        if expr.is_Rational:
            size = ratio(num(abs(expr.p)), num(expr.q))
            return _negative(size) if expr.p < 0 else size
        if expr.is_Float:
            return self.read(of_sympy_float(expr))
        if isinstance(expr, sympy.Indexed):
            return Apply("index", self._all(expr.args))
        if expr.is_Add:
            terms = self._all(expr.as_ordered_terms())
            first = next((k for k, term in enumerate(terms) if head(term) != "neg"), 0)
            return call("add", terms[first], *terms[:first], *terms[first + 1 :])
        if expr.is_Mul or expr.is_Pow:
            return self._product(expr)
        if type(expr) in _HEADS:
            return Apply(_HEADS[type(expr)], self._all(expr.args))
        if not expr.args and expr in _CONSTANTS:
            if expr is sympy.pi:
                self.name(expr)  # a model that declares pi cannot also use the constant
            return _CONSTANTS[expr]
        return self._compound(expr)

    def _compound(self, expr: Expr) -> Term:
        if isinstance(expr, sympy.Set):
            return self._set(expr)
        if isinstance(expr, sympy.Piecewise):
            return self._piecewise(expr)
        if isinstance(expr, sympy.Sum | sympy.Product | sympy.Integral):
            return self._over(expr)
        if isinstance(expr, sympy.CRootOf):
            return self._algebraic(expr)
        if type(expr).__name__ == "Root":  # ours, or the undefined function that `sympify` makes
            return self._root(*expr.args)
        if isinstance(expr, sympy.Dict):
            return self.read(dict(sorted(expr.items(), key=sympy.default_sort_key)))
        return self._rewritten(expr)

    def _node(self, node: Construct) -> Term:
        if node.head == "label":
            return Label(node.operands[0].name)
        if node.head == "numeral":
            return _decimal(node.operands[0].name)
        if node.head == "same":
            return self.read(node.operands[0])
        if node.head in ("and", "or", "either"):
            kind = "and" if node.head == "and" else "or"
            return Apply(kind, operands(Apply(kind, self._all(node.operands)), kind))
        if node.head == "over":
            op, body, *rest = node.operands
            pairs = zip(rest[::2], rest[1::2], strict=True)
            ranges = tuple((self.name(index), self.read(domain)) for index, domain in pairs)
            return Over(op.name, ranges, self.read(body))
        return Apply(node.head, self._all(node.operands))

    def _product(self, expr: Expr) -> Term:
        negative = False
        above: list[Term] = []
        below: list[Term] = []
        for factor in expr.as_ordered_factors():
            if factor.is_Number and factor.is_extended_negative:
                negative, factor = not negative, -factor
            if factor.is_Float:
                factor = of_sympy_float(factor)
            if factor.is_Rational:
                above.append(num(factor.p))
                below.append(num(factor.q))
            elif not factor.is_Pow:
                above.append(self.read(factor))
            elif factor.exp.is_Number and factor.exp.is_negative:
                below.append(self._power(factor.base, -factor.exp))
            else:
                above.append(self._power(factor.base, factor.exp))
        size = ratio(times(*above), times(*below))
        return _negative(size) if negative else size

    def _power(self, base: Expr, exponent: Expr) -> Term:
        if exponent is sympy.S.One:
            return self.read(base)
        if exponent is sympy.S.Half:
            return call("sqrt", self.read(base))
        return call("pow", self.read(base), self.read(exponent))

    def _set(self, expr: Expr) -> Term:
        if isinstance(expr, sympy.Interval):
            shape = "[("[bool(expr.left_open)] + "])"[bool(expr.right_open)]
            return call(shape, self.read(expr.start), self.read(expr.end))
        if isinstance(expr, sympy.Range):
            start, stop, step = expr.args
            if step in (1, -1):
                return Apply("range", self._all((start, stop - step)[:: int(step)]))
            if not expr.free_symbols and expr.size <= MAX_LISTED:
                return Apply("set", self._all(expr))
        raise Unsupported(
            f"the set {expr} has no form in a model",
            "Use an Interval, a FiniteSet, integers(a, b) or without(set, …); join events with Or.",
        )

    def _piecewise(self, expr: Expr) -> Term:
        *cases, (last, condition) = expr.args
        if condition is not sympy.true:
            raise InputError(f"{expr} has no value in some cases", "End it with (value, True).")
        if len(cases) > MAX_DEPTH:
            raise too_deep(None)
        term = self.read(last)
        for value, condition in reversed(cases):
            term = call("if", self.read(condition), self.read(value), term)
        return term

    def _over(self, expr: Expr) -> Term:
        if any(len(limit) != 3 for limit in expr.limits):
            raise InputError(f"{expr} needs both its limits")
        shape, empty = ("()", 0) if isinstance(expr, sympy.Integral) else ("range", 1)
        if any((high - low + empty).is_extended_negative for _, low, high in expr.limits):
            mend = "Put the lower limit first. SymPy negates a sum or an integral that runs back."
            raise InputError(f"the limits of {expr} are the wrong way round", mend)
        ranges = tuple((self.name(x), Apply(shape, self._all(ends))) for x, *ends in expr.limits)
        op = "prod" if isinstance(expr, sympy.Product) else "sum"
        return Over(op, ranges[::-1], self.read(expr.function))

    def _root(self, function: Expr, *ends: Expr) -> Term:
        if not isinstance(function, sympy.Lambda) or len(function.variables) != 1 or len(ends) != 2:
            raise InputError("a root is written Root(Lambda(t, f), low, high)")
        own = (self.name(function.variables[0]), Apply("()", self._all(ends)))
        return Over("root", (own,), self.read(function.expr))

    def _algebraic(self, root: Expr) -> Term:
        """The polynomial is irreducible, so no end of an isolating interval is a root."""
        if not root.is_real:
            raise InputError(f"{root} is not a real number")
        ends, _ = root.poly.intervals()[root.index]
        t = sympy.Symbol("t'")
        return self._root(sympy.Lambda(t, root.poly(t)), *ends)

    def _rewritten(self, expr: Expr) -> Term:
        """A function that the notation lacks, in terms of those that it has."""
        args = self._all(expr.args)
        match type(expr):
            case sympy.UnevaluatedExpr:
                return args[0]
            case sympy.Implies:
                return call("or", call("not", args[0]), args[1])
            case sympy.Xor:
                count = plus(*(call("if", event, ONE, ZERO) for event in args))
                return call("eq", call("mod", count, num(2)), ONE)
            case sympy.Equivalent:
                links = [call("eq", a, b) for a, b in pairwise(args)]
                return call("and", *links) if len(links) > 1 else links[0]
            case sympy.KroneckerDelta:
                return call("eq", *args[:2])
            case sympy.polygamma if args[0] in (ZERO, ONE):  # what SymPy makes of these two
                return call("digamma" if args[0] == ZERO else "trigamma", args[1])
            case sympy.betainc:
                return times(call("B", *args[:2]), SYMPY_FUNCTIONS["betainc_regularized"][1](*args))
        if type(expr).__name__ in SYMPY_FUNCTIONS and not isinstance(expr, AppliedUndef):
            return SYMPY_FUNCTIONS[type(expr).__name__][1](*args)
        if not expr.args:
            raise InputError(f"{expr} is not a real number")
        raise Unsupported(
            f"SymPy's {type(expr).__name__} has no form in a model",
            "Rewrite it with exp, log, powers, gamma, binomial, erf or Piecewise.",
        )


def _negative(term: Term) -> Term:
    return call("neg", term)


def _decimal(text: str) -> Term:
    if text.lstrip("-").lower() in ("inf", "infinity"):
        size: Term = INF
    elif match := _NUMERAL.fullmatch(text):
        size = numeral(match[2])
    else:
        raise InputError(f"{text} is not a number", "For a gap in a list of data, write None.")
    return _negative(size) if text.startswith("-") else size
