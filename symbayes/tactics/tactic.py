"""A lemma in the making, and the calculation that takes its last term to a value."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain, groupby
from math import prod
from typing import TYPE_CHECKING

import sympy
from sympy import S

from symbayes.kernel.algebra.asymptotics import Unclear, coefficient_at_zero, limit
from symbayes.kernel.algebra.calculus import doubt
from symbayes.kernel.algebra.cases import cases, guard, settle
from symbayes.kernel.algebra.values import is_undefined
from symbayes.kernel.balls.work import tick
from symbayes.kernel.caching import remembered
from symbayes.kernel.derivation import Lemma, Rule, Step
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import Value, assignments, lift
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.densities import WIDTH
from symbayes.kernel.model.domains import of_set
from symbayes.kernel.model.folding import chosen, constant, is_constant
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.elimination.eliminate import Eliminate
from symbayes.kernel.rules.elimination.moves import Integrate, Introduce
from symbayes.kernel.rules.probability import PointMass
from symbayes.kernel.rules.substitution import Algebra, Expand
from symbayes.kernel.terms import (
    EVENTS,
    FUNCTIONS,
    ONE,
    QUESTIONS,
    RELATIONS,
    ZERO,
    Label,
    Name,
    Num,
    Over,
    Range,
    Table,
    Term,
    Var,
    call,
    head,
    kept_on_term,
    operands,
    substitute,
    times,
    walk,
)
from symbayes.language.questions.inner import check_is_one_value
from symbayes.printing.text import text
from symbayes.solvers.elimination.eliminate import eliminate
from symbayes.solvers.elimination.product import Product
from symbayes.solvers.forms.tidy import collected, tidy
from symbayes.solvers.forms.writer import Writer, length

if TYPE_CHECKING:
    from symbayes.tactics.planner import Planner

Scope = tuple[Range, ...]
MANY = 12
FEW_CASES = 12  # a symbol with no more values is gone through, where a formula in it fails
_FORMULA = ("add", "neg", "mul", "div", "pow", "and", *RELATIONS, *FUNCTIONS)
SEPARATE_MOVES = 4  # up to this many integrals each get a line of their own


def within(scope: Scope, ranges: Sequence[Range]) -> Scope:
    return (*(pair for pair in scope if pair[0] not in dict(ranges)), *ranges)


def is_sum(term: Term) -> bool:
    return isinstance(term, Over) and term.op == "sum"


def is_plain(term: Term) -> bool:
    """Whether a term is a number or a product of symbols, which there is no need to work out."""
    if head(term) in ("div", "pow", "neg"):
        return (
            all(isinstance(part, Num) or head(part) == "neg" for part in term.children)
            and length(term) < 9
        )
    return not term.children


class Chain:
    def __init__(self, planner: Planner, goal: Term, scope: Scope) -> None:
        self.planner, self.goal, self.scope = planner, goal, scope
        self.steps: list[Step] = []

    @remembered
    def network(self) -> Network:
        return self.planner.network.within(self.scope)

    @property
    def term(self) -> Term:
        return self.steps[-1].after if self.steps else self.goal

    @property
    def lemma(self) -> Lemma:
        return Lemma(self.goal, tuple(self.steps), self.scope)

    def add(self, rule: Rule, after: Term) -> Chain:
        tick("deriving")
        if after != self.term or type(rule) is not Algebra:
            self.steps.append(Step(rule, after))
        return self

    def write(self, value: Expr) -> Term:
        """The value in its shortest form."""
        if is_undefined(value):
            if head(self.goal) == "P" and self.planner.is_aside(self.goal):
                raise Unsupported(
                    f"the derivation would need {text(self.goal)}, which has no value"
                )
            raise InputError(
                f"{text(self.goal)} is not defined", "It divides by zero, or is not real."
            )
        term = tidy(value, self.network.assumed, self.network.style)
        return call("if", term, ONE, ZERO) if head(term) in EVENTS else term

    def is_formula(self, term: Term, scope: Scope) -> bool:
        """Whether the term is one formula in its names, rather than a table of cases."""
        listed = {name for name, members in scope if of_set(members).values is not None}
        return listed.isdisjoint(term.names)

    def finish(self) -> Lemma:
        """Put in the lemmas and the model, eliminate what is summed over, and tidy up."""
        if (terms := self._written_out()) is not None:
            self.add(Expand(), terms)
        self._put_in(self._needs_lemma)
        self._model()
        if is_sum(self.term) and not self._is_worked_out():
            self._eliminate()
        return self.tidied()

    def tidied(self) -> Lemma:
        if self.is_formula(self.term, self.scope) or self._is_long_formula():
            short = self.write(self.network.written.expression(self.term))
            is_lookup = self.scope and all(type(step.rule) is Algebra for step in self.steps)
            if not is_lookup or length(short) < 0.8 * length(self.term):
                self.add(Algebra(), short)
        return self.lemma

    def _is_long_formula(self) -> bool:
        """Whether it is a short formula in names that have too many values to go through."""
        listed = self.network.listed(self.term)
        is_many = all(len(v) > MANY and self.network.ranges[n].span for n, v in listed.items())
        return is_many and self.term.kinds <= {Num, Name, *_FORMULA} and length(self.term) < 80

    def _written_out(self) -> Term | None:
        """A sum of a few products of probabilities, term by term."""
        total = self.term
        if not isinstance(total, Over) or not is_sum(total) or not total.variables:
            return None
        domains = {name: of_set(members).values or () for name, members in total.ranges}
        if not 0 < prod(map(len, domains.values())) <= 64 or not self.is_formula(total, self.scope):
            return None
        factors, terms = operands(total.body, "mul"), []
        count, width = prod(map(len, domains.values())), sum(head(f) == "P" for f in factors)
        if count > 1 and (count > 6 or count * width > 12) and width == len(factors):
            return None
        for known in assignments(domains):
            values = {name: self.value(x) for name, x in known.items()}
            each = list(
                map(self.shortened, operands(chosen(substitute(total.body, values)), "mul"))
            )
            tests = [f for f in each if head(f) in EVENTS and is_constant(f)]
            truths = {test: constant(test) for test in tests}
            if 0 not in truths.values():
                terms.append(times(*(f for f in each if truths.get(f) != 1)))
        if len(terms) == 1:
            return terms[0]
        return call("add", *terms) if 1 < len(terms) <= 6 and len(terms) * width <= 12 else None

    def value(self, value: Value) -> Term:
        """A value of a variable, in the author's style."""
        return Label(value) if isinstance(value, str) else self.write(lift(value))

    def shortened(self, term: Term) -> Term:
        """With `x = 1` as `x`, where x is 0 or 1."""
        if (
            head(term) == "eq"
            and isinstance(term.children[0], Var)
            and term.children[1] in (ZERO, ONE)
        ):
            is_drawn = self.network.terms.ground(term.children[0]) == term.children[0]
            return self.network.takes(term.children[0], term.children[1]) if is_drawn else term
        is_open = head(term) in ("P", "and", "mul") and Num in term.kinds
        return term.map(self.shortened) if is_open else term

    def _is_worked_out(self) -> bool:
        """Whether the sum is another lemma's value, which is left standing for good."""
        used = self.steps[-1].rule.uses if self.steps else ()
        return any(lemma.value == self.term for lemma in used)

    def _needs_lemma(self, term: Term, scope: Scope) -> bool:
        if head(term) != "P":
            return head(term) in QUESTIONS or (is_sum(term) and term is not self.term)
        if is_sum(self.term) and self.network.tables.conditional(term) is not None:
            return False
        is_typical = any(v.names for v in term.variables)
        network = self.planner.network.within(scope) if is_typical else self.network
        if term is self.goal or not network.is_conditional(term):
            return term is not self.goal
        return is_typical or (term is not self.term and not is_sum(self.term) and self._is_few())

    def _is_few(self) -> bool:
        found = _conditionals(self.term)
        count = len(set(map(id, found))) if len(found) < 100 else len(found)
        return count <= (3 if self.scope else 12) and self.is_formula(self.term, self.scope)

    def _put_in(self, is_wanted: Callable[[Term, Scope], bool]) -> None:
        used: dict[Lemma, None] = {}

        def visit(term: Term, scope: Scope) -> Term:
            if is_wanted(term, scope):
                lemma, value = self.planner.instance(term, scope)
                if self.goal.has("mul") and head(self.goal) not in QUESTIONS:
                    check_is_one_value(term, value)  # or 0 times it would be 0
                used[lemma] = None
                return value
            if isinstance(term, Over):
                return Over(term.op, term.ranges, visit(term.body, within(scope, term.ranges)))
            if head(term) in QUESTIONS or not term.children:
                return term
            changed = term.map(lambda child: visit(child, scope))
            return times(*changed.children) if head(term) == "mul" else changed

        after = visit(self.term, self.scope)
        if used:
            self.add(Algebra(tuple(used)), after)

    def _model(self) -> None:
        """Write out the model's conditionals, unless they are tables that say more as they are."""
        term = self.term
        scope = within(self.scope, term.ranges if isinstance(term, Over) else ())
        is_finite = all(of_set(members).values is not None for _, members in scope)
        if is_finite and len(scope) > MANY and not self.network.constants:
            return
        tables = map(self.network.tables.conditional, _conditionals(term))
        if (
            is_finite
            and len(scope) > 2
            and not self.is_formula(_summand(term), scope)
            and all(tables)
        ):
            return
        network = self.planner.network.within(scope if len(scope) < 30 else self.scope)
        formulas = {t: network.formula(t) or t for t in _conditionals(term)}
        has_total = any(f.has(Over) and any(map(is_sum, walk(f))) for f in formulas.values())
        body = _summand(term)
        is_formula = self.is_formula(body, scope)
        is_smooth = not (is_finite and len(scope) > 2) and not any(
            each.has("if", "select", "size", "in", "convolution", Table)
            for each in (*formulas.values(), body)
        )
        if formulas and (has_total or is_formula or (is_smooth and len(formulas) <= 4)):
            written = _replaced(term, formulas)
            if self.steps and type(self.steps[-1].rule) is Algebra and self.steps[-1].rule.uses:
                self.steps[-1] = Step(self.steps[-1].rule, written)
            else:
                self.add(Algebra(), written)
            if has_total:
                self._put_in(
                    lambda t, _: is_sum(t) and t is not self.term and t not in set(walk(term))
                )
        if is_formula and is_sum(self.term) and len(scope) - len(self.scope) <= 2:
            assert isinstance(self.term, Over)
            value = settle(network.written.expression(self.term.body), network.assumed)
            short = Writer(network.assumed, network.style)(collected(value, network.assumed))
            if length(short) < 0.85 * length(self.term.body):
                self.add(Algebra(), Over("sum", self.term.ranges, short))

    def _eliminate(self) -> None:
        product = Product.of(self.term)
        moves, end = eliminate(product, self.network, self.scope, self.planner.table_name)
        integrals = sum(isinstance(move, Integrate) for move in moves)
        is_one = integrals > SEPARATE_MOVES or any(isinstance(move, Introduce) for move in moves)
        is_one |= all(self.network.terms.is_vector(m.name.partition("[")[0]) for m in moves)
        runs = groupby(moves, lambda m: not is_one and isinstance(m, Integrate) and m.name)
        for run in [tuple(group) for _, group in runs]:
            product = end if run[-1] is moves[-1] else product.after(run)
            self.add(Eliminate(run), product.term)

    def shrunk(self, *, is_density: bool = False) -> Lemma:
        """The lemma, taken on to the limit in which an observed value has no width."""
        if WIDTH.name not in self.term.names or not self.is_formula(self.term, self.scope):
            return self.lemma
        width, parts = sympy.Symbol(WIDTH.name), []
        for case in cases(self.network.written.expression(self.term), self.network.assumed):
            try:
                value = limit(case.value, width, S.Zero, 1, case.assumed)
                if is_density:
                    value = coefficient_at_zero(case.value, width, case.assumed)
            except Unclear as unclear:
                cause = "whether the observed value is a point mass is not clear"
                raise doubt(cause, unclear.subject) from None
            parts.append(sympy.Mul(value, *(guard(*g) for g in case.guards)))
        return self.add(PointMass(), self.write(sympy.Add(*parts))).lemma


def _summand(term: Term) -> Term:
    return term.body if isinstance(term, Over) and is_sum(term) else term


@kept_on_term
def _conditionals(term: Term) -> tuple[Term, ...]:
    if head(term) == "P":
        return (term,)
    return tuple(chain.from_iterable(map(_conditionals, term.children))) if term.has("P") else ()


def _replaced(term: Term, formulas: dict[Term, Term]) -> Term:
    if head(term) == "P":
        return formulas[term]
    changed = term.map(lambda child: _replaced(child, formulas))
    return times(*operands(changed, "mul")) if head(changed) == "mul" else changed
