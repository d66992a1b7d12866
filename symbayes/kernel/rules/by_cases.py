"""An answer that is put together from one for each case of the symbols."""

from __future__ import annotations

from dataclasses import dataclass

from symbayes.kernel.algebra.cases import settle
from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Derivation, Provisos, Rule
from symbayes.kernel.errors import require
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.model.folding import constant
from symbayes.kernel.replay import check
from symbayes.kernel.terms import (
    COMPARISONS,
    Name,
    Term,
    call,
    head,
    substitute,
)
from symbayes.language.questions.opening import reopened
from symbayes.language.resolution.vocabulary import has_question


@dataclass(frozen=True)
class ByCases(Rule):
    """For each of some conditions on the symbols, a derivation in the model that meets it.

    The conditions give one symbol each of its few values, or are an inequality and its opposite.
    The last step of a whole derivation may leave cases out, and the result then states which.
    """

    cases: tuple[tuple[Term, Derivation], ...]

    is_by_cases = True

    def check(self, before: Term, after: Term, context: Context) -> Provisos:
        provisos: list[Term] = []
        tests = [condition for condition, _ in self.cases]
        kinds, left = tuple(map(head, tests)), tests[0].children[0]
        is_whole = context.is_main and before == context.goal
        if set(kinds) == {"eq"}:
            domain = context.model.symbols.get(left.name if isinstance(left, Name) else "")
            require(domain is not None and domain.values is not None, "the values are not few")
            assert domain is not None
            shown = [constant(c.children[1]) for c in tests if c.children[0] == left]
            left_out = [value for value in domain.values or () if value not in shown]
            require(len(shown) == len(tests) and (is_whole or not left_out), "a value is left out")
            if len(left_out) == 1:
                provisos.extend([call("ne", left, as_term(left_out[0]))])
            elif left_out:
                provisos.extend([call("in", left, call("set", *map(as_term, shown)))])
        elif len(tests) == 1:
            require(is_whole and kinds[0] in COMPARISONS, "a case is left out")
            provisos.extend(tests)
        else:
            is_opposite = kinds in (("gt", "le"), ("lt", "ge"))
            require(is_opposite and len({c.children for c in tests}) == 1, "a case is left out")
        for condition, derivation in self.cases:
            inner, known = context.model.meeting(condition)
            report = check(derivation, inner, substitute(reopened(before), known))
            provisos.extend(
                call("or", call("ne", *condition.children), proviso)
                if known and is_whole and not has_question(proviso)
                else proviso
                for proviso in report.provisos
            )
            here = Context(inner, derivation.main.ranges)
            claimed = folded_choice(substitute(after, known), here)
            require(here.same(claimed, derivation.main.value), "a case is wrong")
        return provisos


def folded_choice(term: Term, context: Context) -> Term:
    """The branch that applies, of a result whose branches may be labels or sets."""
    while head(term) == "if" and not context.listed(term.children[0]):
        truth = settle(context.network.written.expression(term.children[0]), context.assumed)
        if not truth.is_Integer:
            break
        term = term.children[1 if truth else 2]
    return term
