"""A look at a term before any exact work: a ball for its value, and what that work would cost.

The costs are estimates in floating point. They decide what is attempted, and never a verdict.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any

from flint import arb, fmpq

from symbayes.kernel.algebra.polynomials import MAX_BITS, MAX_FACTORIAL, MAX_SHIFT
from symbayes.kernel.algebra.products import MAX_TAIL
from symbayes.kernel.balls import arithmetic as ar
from symbayes.kernel.balls.arithmetic import Ball, Exact, precision
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.operators.numeric import NUMERIC, function_of
from symbayes.kernel.terms import INF, INTERVALS, Name, Num, Over, Term, call, head, walk

MAX_ARGUMENT = 10**9  # of an exponent, or of the argument of any function but log, sqrt and abs
MAX_FUNCTIONS = 6  # nested in each other
MAX_STEPS = 5_000  # operations, once sums and products are written out
MAX_WRITTEN_BITS = 600_000
MAX_EXPANSION = 8e6  # monomials times their length in bits
_BITS = 128
_MOST_COMPARED = 30  # the highest degree of a polynomial whose sign is gone into
_LONGEST_UNSURE = 1000  # the furthest limit of a sum that cannot be gone through here
_UNEVALUATED = 64.0  # the cost of what algebra never multiplies out
_NOMINAL = arb(2.375)  # stands in for a value that is not known here

At = tuple[tuple[str, Exact], ...]


def _log(x: Ball, base: Ball = None) -> Ball:
    return x.log() if base is None else x.log() / base.log()


def _is_pole(kind: str, balls: Sequence[Ball]) -> bool:
    match kind:
        case "log":
            return any(ball.is_zero() for ball in balls)
        case "pow":
            return bool(balls[0].is_zero() and balls[1] < 0)
        case "BetaRegularized":
            return any(ball <= 0 for ball in balls[1:])
        case "factorial":
            return _is_pole("Gamma", [balls[0] + 1])
    return kind in ("Gamma", "B") and any(ball.is_integer() and ball <= 0 for ball in balls)


_RELATIONS: Mapping[str, Callable[[Ball], Ball]] = {
    "eq": ar.condition(0),
    "ne": ar.condition(-1, 1),
    "lt": ar.condition(-1),
    "le": ar.condition(-1, 0),
    "gt": ar.condition(1),
    "ge": ar.condition(0, 1),
}
_PLAIN: Mapping[str, Callable[..., Ball]] = {
    "add": lambda *parts: reduce(operator.add, parts, ar.ZERO),
    "mul": lambda *parts: reduce(operator.mul, parts, ar.ONE),
    "and": lambda *parts: reduce(operator.mul, parts, ar.ONE),
    "or": lambda *parts: 1 - reduce(operator.mul, (1 - part for part in parts), ar.ONE),
    "not": lambda truth: 1 - truth,
    "neg": operator.neg,
    "div": operator.truediv,
    "abs": abs,
    "min": lambda *parts: reduce(ar.smaller, parts),
    "max": lambda *parts: reduce(ar.larger, parts),
    "true": lambda: ar.ONE,
    "false": lambda: ar.ZERO,
}
_FUNCTIONS: Mapping[str, Callable[..., Ball]] = {
    **{name: record.ball for name, record in NUMERIC.items()},
    "pow": ar.power,
    "log": _log,
    **dict.fromkeys(["BetaRegularized", "GammaRegularized"], lambda *_: ar.UNIT),  # enough here
}
_BRANCHING = (*_RELATIONS, "abs", "min", "max")
_GAMMAS = ("Gamma", "factorial", "binomial", "B", "BetaRegularized", "GammaRegularized")


@dataclass(frozen=True)
class Size:
    """`ball` is None if the value is not known. `fault` is "", "pole" or "unreal".

    `spread` is the most bits between 1 and any part of the term: a change that is hidden in the
    term need not show at a coarser precision.
    """

    ball: Ball | None = None
    fault: str = ""
    bits: float = math.inf
    spread: float = 0.0
    is_affordable: bool = False
    is_doubtful: bool = False  # some part may have no value


@dataclass(slots=True)
class _Part:
    ball: Ball
    bits: float  # to write it out
    monomials: float = 1.0
    degree: float = 0.0
    nesting: int = 0
    largest: float = 0.0  # the size of its largest part, if it holds a logarithm


@lru_cache(maxsize=8192)
def measure(term: Term, at: At = ()) -> Size:
    """Raises Unsupported if the term is past the limits, with its names at these values."""
    with precision(_BITS):
        gauge = _Gauge(len(term.names))
        part = gauge.part(term, {name: _Part(arb(x), x.height_bits(), 1, 1) for name, x in at})
    return Size(
        part.ball if gauge.is_sure and part.ball.is_finite() else None,
        gauge.fault if gauge.is_sure else "",
        part.bits,
        gauge.spread,
        gauge.expansion <= MAX_EXPANSION and part.bits <= MAX_WRITTEN_BITS,
        gauge.is_doubtful,
    )


def apart(a: Size, b: Size) -> bool:
    """Whether the two values are certain to differ."""
    return a.ball is not None and b.ball is not None and not a.ball.overlaps(b.ball)


def _upper(ball: Ball) -> float:
    return float(ball.abs_upper()) if ball.is_finite() else math.inf


def _choices(count: float, among: float) -> float:
    """The number of monomials of degree up to `count` in `among` names."""
    size = math.lgamma(count + among + 1) - math.lgamma(count + 1) - math.lgamma(among + 1)
    return math.exp(min(size, 60))


class _Gauge:
    def __init__(self, names: int) -> None:
        self.names, self.steps = names, 0
        self.is_sure, self.is_doubtful, self.fault = True, False, ""
        self.spread = self.expansion = 0.0
        self.atoms: set[Term] = set()

    def part(self, term: Term, known: Mapping[str, _Part]) -> _Part:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise Unsupported(f"it takes more than {MAX_STEPS:,} operations, the limit")
        kind = head(term)
        if isinstance(term, Num):
            number = fmpq(term.value.numerator, term.value.denominator)
            self.spread = max(self.spread, number.height_bits())
            return _Part(arb(number), number.height_bits())
        if isinstance(term, Name) and term.name in known:
            return known[term.name]
        if isinstance(term, Over):
            return self.over(term, known)
        if kind == "if":
            return self.choice(term.children, known)
        if kind == "in" and head(term.children[1]) in (*INTERVALS, "range"):
            return self.member(term.children[0], term.children[1], known)
        return self.applied(term, [self.part(child, known) for child in term.children])

    def applied(self, term: Term, parts: Sequence[_Part]) -> _Part:
        kind = head(term)
        if kind in _BRANCHING and any(part.degree > _MOST_COMPARED for part in parts):
            self.expansion = math.inf
        if kind in _RELATIONS:
            found = self.joined("add", _RELATIONS[kind](parts[0].ball - parts[1].ball), parts)
        elif kind == "pi":
            self.atoms.add(term)
            found = _Part(arb.pi(), 2, 1, 1)
        elif kind in _PLAIN:
            if kind == "div" and parts[1].ball.is_zero():
                self.fault = self.fault or "pole"
            found = self.joined(kind, _PLAIN[kind](*(part.ball for part in parts)), parts)
        elif kind == "pow" or function_of(term):
            found = self.function(term, parts)
        else:
            self.is_sure = False
            largest = max((part.ball for part in parts), key=_upper, default=_NOMINAL)
            return self.joined("add", largest, parts or [_Part(_NOMINAL, 8, 1, 1)])
        if not found.ball.is_finite():
            self.is_doubtful = True
        elif not found.ball.is_zero():
            self.spread = max(self.spread, abs(ar.magnitude(found.ball)))
        if found.largest or kind == "log":
            found.largest = max(1, found.largest, *(_upper(p.ball) for p in (found, *parts)))
        return found

    def joined(self, kind: str, ball: Ball, parts: Sequence[_Part]) -> _Part:
        is_product = kind in ("mul", "div")
        found = _Part(ball, 1, monomials=is_product)
        for part in parts:
            found.bits += part.bits
            found.largest += part.largest
            found.nesting = max(found.nesting, part.nesting)
            if is_product:
                found.degree += part.degree
                found.monomials *= part.monomials
            else:
                found.degree = max(found.degree, part.degree)
                found.monomials += part.monomials
        dense = _choices(found.degree, self.names + len(self.atoms)) if found.degree else 1
        found.monomials = max(1, min(found.monomials, dense))
        if kind == "add":
            self.expansion += found.monomials * found.bits
        return found

    def function(self, term: Term, parts: Sequence[_Part]) -> _Part:
        kind, balls = head(term), [part.ball for part in parts]
        self.find_fault(kind, balls)
        for part in parts[kind == "pow" :]:  # an argument is multiplied out
            self.expansion += part.monomials**2 * part.bits if kind not in _GAMMAS else 0
        bounded = balls[1:] if kind == "pow" else [] if kind in ("log", "sqrt") else balls
        size = max(map(_upper, bounded), default=0.5)
        if size > MAX_ARGUMENT and not self.fault:
            what = "an exponent" if kind in ("pow", "exp") else f"the argument of {kind}"
            raise Unsupported(f"{what} is past the limit of 10^9")
        if size > MAX_ARGUMENT:
            return _Part(ar.NAN, math.inf)
        found = self.joined("mul", _FUNCTIONS[kind](*balls), parts)
        is_whole_power = (
            kind == "pow" and isinstance(term.children[1], Num) and balls[1].is_integer()
        )
        found.nesting += not is_whole_power
        if found.nesting > MAX_FUNCTIONS:
            raise Unsupported(f"functions are nested more than {MAX_FUNCTIONS} deep, the limit")
        if kind in ("erf", "Phi"):
            self.spread = max(self.spread, 1.5 * size * size)
        if kind in ("pow", "sqrt"):
            self.raised(found, term, parts, size)
        else:
            self.atom(found, term, parts, size)
        return found

    def atom(self, found: _Part, term: Term, parts: Sequence[_Part], size: float) -> None:
        """The cost of a function whose value algebra takes as one unknown."""
        kind = head(term)
        if kind.endswith("Regularized") and size <= MAX_TAIL:  # a sum of that many terms
            found.bits += 3 * size * size
        elif kind in _GAMMAS and size <= MAX_FACTORIAL:
            found.bits += len(parts) * size * math.log2(size + 2)
        elif kind == "exp":
            found.bits *= max(1, parts[0].largest)
        found.monomials, found.degree = 1, 1
        if term.names or kind not in _GAMMAS or not all(part.ball.is_integer() for part in parts):
            self.atoms.add(term)
        shapes = {"BetaRegularized": parts[1:], "GammaRegularized": parts[:1]}.get(kind, parts)
        if kind in _GAMMAS and any(part.degree for part in shapes):  # a shift makes a polynomial
            shift = min(max(_numerals(term), default=0), MAX_SHIFT)
            found.monomials = _choices(shift, max(len(term.names), 1))
            found.degree = shift + 1

    def raised(self, found: _Part, term: Term, parts: Sequence[_Part], size: float) -> None:
        base, count = parts[0], max(size, 1, parts[-1].largest if len(parts) > 1 else 0)
        is_rational = all(isinstance(t, Num) or head(t) in _PLAIN for t in walk(term.children[0]))
        is_unevaluated = (is_rational and count * (base.bits - 1) > 2 * MAX_BITS) or (
            count >= MAX_SHIFT and _is_sum_or_name(term.children[0])
        )
        found.bits += _UNEVALUATED if is_unevaluated else base.bits * count
        if is_unevaluated or len(parts) == 1 or not parts[1].ball.is_integer():
            self.atoms.add(term)
        if is_unevaluated or term.children[-1].names:
            found.monomials, found.degree = 1, 1
        else:
            found.degree = max(base.degree * count, term in self.atoms)
            found.monomials = _choices(count, base.monomials - 1)

    def find_fault(self, kind: str, balls: Sequence[Ball]) -> None:
        first, last = balls[0], balls[-1]
        is_root = kind == "sqrt" or (kind == "pow" and not last.contains_integer())
        if (is_root and first < 0) or (kind == "log" and any(ball < 0 for ball in balls)):
            self.fault = "unreal"
        elif _is_pole(kind, balls):
            self.fault = self.fault or "pole"

    def choice(self, children: Sequence[Term], known: Mapping[str, _Part]) -> _Part:
        test, branches, faults = self.part(children[0], known), [], []
        before, self.fault = self.fault, ""
        for child in children[1:]:
            branches.append(self.part(child, known))
            faults.append(self.fault)
            self.fault = ""
        taken = 1 if test.ball.is_zero() else 0 if test.ball == 1 else None
        self.fault = before or ("" if taken is None else faults[taken])
        ball = ar.either(*(b.ball for b in branches)) if taken is None else branches[taken].ball
        return self.joined("add", ball, [test, *branches])

    def member(self, x: Term, members: Term, known: Mapping[str, _Part]) -> _Part:
        (low, high), ends = members.children, head(members)
        tests = [call("lt" if ends[0] == "(" else "le", low, x)] * (low != -INF)
        tests += [call("lt" if ends[-1] == ")" else "le", x, high)] * (high != INF)
        found = self.part(call("and", *tests), known)
        if head(members) == "range" and not (ball := self.part(x, known).ball).is_integer():
            found.ball *= ar.UNIT if ball.contains_integer() else ar.ZERO
        return found

    def over(self, term: Over, known: Mapping[str, _Part]) -> _Part:
        name, domain, body = term.outermost()
        ends: list[Any] = [self.part(end, known).ball for end in domain.children]
        kind = {"sum": "add", "prod": "mul", "min": "min", "max": "max"}.get(term.op)
        if kind and head(domain) == "range" and all(e.is_integer() for e in ends):
            first, last = (_bounded(end, "a limit of a sum") for end in ends)
            parts = [
                self.part(body, {**known, name: _Part(arb(k), 8)}) for k in range(first, last + 1)
            ]
            has_value = parts or kind in ("add", "mul")
            ball = _PLAIN[kind](*(part.ball for part in parts)) if has_value else ar.NAN
            if not parts:  # the body is held to the limits all the same
                fault, parts = self.fault, [self.part(body, {**known, name: _Part(ends[0], 8)})]
                self.fault = fault
            return self.joined(kind, ball, parts)
        return self.unevaluated(term, ends, known)

    def unevaluated(self, term: Over, ends: Sequence[Ball], known: Mapping[str, _Part]) -> _Part:
        """A sum, an integral or a root that is not gone through: its body at a typical point."""
        name, domain, body = term.outermost()
        if head(domain) == "range" and (self.is_sure or max(map(_upper, ends)) > _LONGEST_UNSURE):
            raise Unsupported("the limits of a sum must be whole numbers")
        if max(map(_upper, ends), default=0) > MAX_ARGUMENT:
            raise Unsupported("a limit of an integral is past the limit of 10^9")
        self.is_sure = False
        values = iter(
            [(ends[0] + ends[1]) / 2] if head(domain) in INTERVALS else ends or [_NOMINAL]
        )
        parts = [self.part(body, {**known, name: _Part(x, 8, 1, 1)}) for x in values]
        found = self.joined("add", max((part.ball for part in parts), key=_upper), parts)
        found.nesting += 1 if term.op == "root" else 2
        if found.nesting > MAX_FUNCTIONS:
            raise Unsupported("sums and integrals are nested too deeply")
        return found


def _bounded(whole: Ball, what: str) -> int:
    if _upper(whole) > MAX_ARGUMENT:
        raise Unsupported(f"{what} is past the limit of 10^9")
    return int(whole.unique_fmpz())


def _numerals(term: Term) -> list[int]:
    return [min(int(t.value), MAX_ARGUMENT) for t in walk(term) if isinstance(t, Num)]


def _is_sum_or_name(term: Term) -> bool:
    """Whether a long power of it stays a power, whatever is done to it."""
    parts = (t for t in walk(term) if not isinstance(t, Num | Name))
    return bool(term.names) and all(head(t) in ("add", "neg", "div", "mul") for t in parts)
