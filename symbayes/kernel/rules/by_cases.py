"""An answer that is put together from one for each case of the symbols."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from symbayes.kernel.algebra.cases import settle
from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Derivation, Rule
from symbayes.kernel.errors import require
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.model.folding import constant
from symbayes.kernel.terms import COMPARISONS, Name, Term, call, has_question, substitute


@dataclass(frozen=True)
class ByCases(Rule):
    """Two terms are equal if they are equal in each of some cases that leave nothing out.

    The cases give one symbol each of its few values, or are an inequality and its opposite. Each
    has a derivation in the model that meets it. The answer to a whole question may leave cases
    out, and then states which.
    """

    cases: tuple[tuple[Term, Derivation], ...]

    is_by_cases = True

    def check(self, before: Term, after: Term, context: Context) -> Iterator[Term]:
        is_whole = context.is_main and before == context.goal
        provisos = _cover([condition for condition, _ in self.cases], context)
        require(is_whole or not provisos, "a case is left out")
        yield from provisos
        for condition, derivation in self.cases:
            inner, known = context.model.meeting(condition)
            for proviso in context.replay(derivation, inner, substitute(before, known)):
                is_of_this_case = known and is_whole and not has_question(proviso)
                elsewhere = call("ne", *condition.children)
                yield call("or", elsewhere, proviso) if is_of_this_case else proviso
            here = Context(inner.for_kernel(), derivation.main.ranges)
            claimed = _branch(substitute(after, known), here)
            require(here.same(claimed, derivation.main.value), "the value of a case is wrong")


def _cover(tests: Sequence[Term], context: Context) -> list[Term]:
    """The condition under which one of the cases holds; nothing, if one always does."""
    require(not any(test.variables for test in tests), "a case is about a random variable")
    kinds = tuple(test.head for test in tests)
    if set(kinds) != {"eq"}:
        is_one = len(tests) == 1 and kinds[0] in COMPARISONS
        is_pair = kinds in (("gt", "le"), ("lt", "ge")) and tests[0].children == tests[1].children
        require(is_one or is_pair, "the cases are not an inequality and its opposite")
        return list(tests) if is_one else []
    symbol = tests[0].children[0]
    domain = context.model.symbols.get(symbol.name) if isinstance(symbol, Name) else None
    values = domain.values if domain and all(t.children[0] == symbol for t in tests) else None
    require(values, "the cases are not the values of one symbol")
    shown = [constant(test.children[1]) for test in tests]
    left_out = [as_term(value) for value in values or () if value not in shown]
    if len(left_out) > 1:
        return [call("in", symbol, call("set", *map(as_term, shown)))]
    return [call("ne", symbol, value) for value in left_out]


def _branch(term: Term, context: Context) -> Term:
    """The branch that applies, of a result whose branches may be labels or sets."""
    while term.head == "if" and not context.listed(term.children[0]):
        truth = settle(context.network.written.expression(term.children[0]), context.assumed)
        if not truth.is_Integer:
            break
        term = term.children[1 if truth else 2]
    return term
