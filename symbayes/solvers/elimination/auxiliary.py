"""New variables for parts of a factor: running totals, and the forms that conditions compare."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from math import prod

import sympy

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.products import factorise
from symbayes.kernel.algebra.values import linear
from symbayes.kernel.evaluation import arithmetic
from symbayes.kernel.evaluation.evaluator import Evaluator
from symbayes.kernel.functions import symbols_in
from symbayes.kernel.model.domains import MAX_COMBINATIONS, Domain, listed
from symbayes.kernel.rules.elimination.moves import Introduce
from symbayes.kernel.terms import REALS, Apply, Name, Term, call, head, operands, replace, walk
from symbayes.solvers.forms.writer import Style, Writer

WIDE = 4000  # a factor with more cells than this is taken apart
ASSOCIATIVE = ("add", "mul", "and", "or", "max", "min")


def cells_of(term: Term, domains: Mapping[str, Domain]) -> int:
    return prod(len(domains[n].values or [0]) for n in term.names if n in domains)


def is_wide(factor: Term, domains: Mapping[str, Domain]) -> bool:
    """A new name for a part of it would be no gain, if it has only two."""
    return len(factor.names) > 2 and cells_of(factor, domains) > WIDE


def running_total(
    factor: Term, domains: Mapping[str, Domain], name: str, evaluate: Evaluator
) -> Introduce | None:
    """Name the first small part of a wide factor that has fewer values than cells."""
    widest = max(operands(factor, "mul"), key=lambda each: cells_of(each, domains))
    for part, rewrite in _parts(widest if cells_of(widest, domains) > WIDE else factor, factor):
        if len(part.names) < 2 or not all(n in domains and domains[n].values for n in part.names):
            continue
        if (size := cells_of(part, domains)) > MAX_COMBINATIONS or part == factor:
            continue
        each = arithmetic.assignments({n: domains[n].values or () for n in sorted(part.names)})
        found = list(dict.fromkeys(map(evaluate.compile(part), each)))
        if len(found) < size and all(map(arithmetic.is_known, found)):
            output = rewrite(Name(name))
            if part.names - output.names:
                return Introduce(name, listed(found).members, (factor,), output, part)
    return None


def _parts(within: Term, factor: Term) -> Iterator[tuple[Term, Callable[[Term], Term]]]:
    """Subterms, innermost first, with the first two operands of a long sum counted as one."""
    stack = [(within, False)]
    while stack:
        node, is_done = stack.pop()
        if not isinstance(node, Apply) or len(node.names) < 2:
            continue
        if is_done:
            if node.head not in ("list", "pair", "set", "range", "setminus"):
                yield node, lambda new, old=node: replace(factor, {old: new})  # type: ignore[misc]
            continue
        stack.append((node, True))
        is_list = node.head in ("max", "min") and head(node.args[0]) == "list"
        args = node.args[0].children if is_list else node.args
        if node.head in ASSOCIATIVE and len(args) > 2 and all(len(a.names) < 2 for a in args[:2]):
            yield (
                call(node.head, *args[:2]),
                lambda new, old=node, rest=args[2:]: replace(  # type: ignore[misc]
                    factor, {old: call(old.head, new, *rest)}
                ),
            )
        stack += [(arg, False) for arg in reversed(args)]


def compared_form(
    factor: Term,
    hidden: set[str],
    name: str,
    evaluate: Evaluator,
    assumed: Assumptions,
    *,
    as_ratio: bool,
) -> Introduce | None:
    """For a linear condition on several continuous variables: name its form, or else a ratio."""
    for test in walk(factor):
        if head(test) not in ("lt", "le", "gt", "ge") or len(test.names & hidden) < 2:
            continue
        form = evaluate.expression(test.children[0] - test.children[1])
        unknowns = sorted((x for x in symbols_in(form) if x.name in hidden), key=str)
        lines = [linear(form, x) for x in unknowns]
        if any(line is None or symbols_in(line[0]) & set(unknowns) for line in lines):
            continue
        write = Writer(assumed, Style())
        if not as_ratio:
            output = replace(factor, {test: call(head(test), Name(name), write(sympy.S.Zero))})
            return Introduce(name, REALS, (factor,), output, write(form))
        if len(unknowns) == 2 and all(map(assumed.positive, unknowns)):
            x, y = unknowns
            scaled = factorise(form.subs(x, sympy.Symbol(name) * y) / y, assumed)
            if y not in frozenset().union(*map(symbols_in, scaled.powers)):
                left = write(sympy.expand(form.subs(x, sympy.Symbol(name) * y) / y))
                output = replace(factor, {test: call(head(test), left, write(sympy.S.Zero))})
                members = call("()", write(sympy.S.Zero), call("inf"))
                return Introduce(name, members, (factor,), output, write(x / y))
    return None
