"""Terms in the operators that SymPy has. Both its syntax and its objects are made from these."""

from __future__ import annotations

from symbayes.kernel.operators.numeric import NUMERIC
from symbayes.kernel.operators.structure import INTERVALS, STRUCTURE
from symbayes.kernel.terms import (
    INF,
    ONE,
    ZERO,
    Apply,
    Name,
    Num,
    Over,
    Table,
    Term,
    call,
    head,
    num,
    substitute,
)

MOST_LISTED = 1000  # members of a range that is written out
SYMPY_NAMES = {name: record.sympy for name, record in (STRUCTURE | NUMERIC).items() if record.sympy}


def respelt(term: Term) -> Term | None:
    """The same value with another outermost operator, if SymPy lacks this one and has that."""
    match term:
        case Over():
            return _over(term)
        case Apply("BetaRegularized", (x, a, b)):
            return call("betainc_regularized", a, b, ZERO, x)
        case Apply("GammaRegularized", (a, x)):
            return call("div", call("uppergamma", a, x), call("Gamma", a))
        case Apply("in", (x, members)):
            return _membership(x, members)
        case Apply("len", (Apply("list", items),)):
            return num(len(items))
        case Apply("mean", (Apply("list", items),)):
            return call("div", call("add", *items), num(len(items)))
        case Apply(("sum" | "prod" | "min" | "max") as op, (Apply("list", items),)):
            return call({"sum": "add", "prod": "mul"}.get(op, op), *items)
    return None


def _membership(x: Term, members: Term) -> Term | None:
    """As relations, which `subs` and `lambdify` can decide."""
    kind, parts = head(members), members.children
    if kind == "set":
        return call("or", *(call("eq", x, member) for member in parts))
    if kind == "setminus":
        return call("and", call("in", x, parts[0]), call("not", call("in", x, parts[1])))
    if kind not in (*INTERVALS, "range"):
        return None
    tests = [call("eq", call("mod", x, ONE), ZERO)] if kind == "range" else []
    if parts[0] != -INF:
        tests.append(call("gt" if kind[0] == "(" else "ge", x, parts[0]))
    if parts[1] != INF:
        tests.append(call("lt" if kind[-1] == ")" else "le", x, parts[1]))
    return call("and", *tests)


def _over(term: Over) -> Term | None:
    if not term.ranges:
        return term.body
    op, (name, domain, body) = term.op, term.outermost()
    if op in ("all", "any"):
        count = Over("sum", ((name, domain),), call("not", body) if op == "all" else body)
        return call("eq" if op == "all" else "gt", count, ZERO)
    if op in ("sum", "prod") and head(domain) == "setminus":
        whole, removed = domain.children
        kept = call("if", call("in", Name(name), removed), ZERO if op == "sum" else ONE, body)
        return Over(op, ((name, whole),), kept)
    match domain:
        case Apply("set", listed):
            members = list(dict.fromkeys(listed))
        case Apply("range", (Num(a), Num(b))) if op in ("min", "max") and b - a < MOST_LISTED:
            members = list(map(num, range(int(a), int(b) + 1)))
        case _:
            return None
    items = (substitute(body, {name: member}) for member in members)
    return None if body.has(Table) else call(op, call("list", *items))
