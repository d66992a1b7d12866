"""A derivation as data: lemmas, each a chain of equal terms with a rule on every link.

A rule carries its witness, so that the checker need only go forwards from it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from symbayes.kernel.functions import Expr
from symbayes.kernel.terms import TRUE, Range, Table, Term


class Rule:
    """Why one term equals the next."""

    @property
    def uses(self) -> tuple[Lemma, ...]:
        return ()


@dataclass(frozen=True)
class Step:
    rule: Rule
    after: Term


@dataclass(frozen=True, eq=False)
class Lemma:
    """`goal` equals each step's term in turn, for all values of the names in `ranges`."""

    goal: Term
    steps: tuple[Step, ...]
    ranges: tuple[Range, ...] = ()

    @property
    def value(self) -> Term:
        return self.steps[-1].after if self.steps else self.goal

    def links(self) -> Iterator[tuple[Term, Step]]:
        """Each step with the term before it."""
        return zip((self.goal, *(step.after for step in self.steps)), self.steps, strict=False)


@dataclass(frozen=True, eq=False)
class Inner:
    """A question inside another, with its own derivation.

    Its `value` is a number, or a function of random variables. The derivation is in a `model` that
    has symbols for those. Where it has no value, the `exceptions` show the probability to be 0.
    """

    question: Term
    value: Term
    derivation: Derivation
    model: Any  # a Network, for the page: the checker makes its own
    exceptions: tuple[Derivation, ...] = ()


@dataclass(frozen=True, eq=False)
class Derivation:
    """`evidence` holds the probability of everything that the question conditions on.

    `safeguards` holds that of each event in which a part of the question has no value. The
    goal of `main` is what is left of the question `asked`, once the `inner` ones have their values.
    """

    main: Lemma
    evidence: tuple[Lemma, ...] = ()
    safeguards: tuple[Lemma, ...] = ()
    inner: tuple[Inner, ...] = ()
    asked: Term | None = None
    assumed: tuple[Term, ...] = ()  # inequalities among the symbols, which the result states

    def lemmas(self) -> list[Lemma]:
        """The main lemma, and all that it rests on."""
        found: dict[Lemma, None] = {}
        waiting = [self.main]
        while waiting:
            if (lemma := waiting.pop()) not in found:
                found[lemma] = None
                waiting += [used for step in lemma.steps for used in step.rule.uses]
        return list(found)


# The rules of probability


@dataclass(frozen=True)
class Definition(Rule):
    """Odds, Bayes factors, variances and the like, in terms of probabilities and expectations."""


@dataclass(frozen=True)
class Bayes(Rule):
    """P(A | D, C) = P(D | A, C) P(A | C) / P(D | C)"""

    data: Term
    context: Term = TRUE


@dataclass(frozen=True)
class ProductRule(Rule):
    """P(A | D, C) = P(A, D | C) / P(D | C)"""

    data: Term
    context: Term = TRUE


@dataclass(frozen=True)
class Marginalise(Rule):
    """P(A | C) = the sum over x of P(A | x, C) P(x | C), or of P(A, x | C); likewise E(f | C).

    Where x alone decides A or f, its value stands in place of the first factor. Where x screens A
    off from `dropped`, a part of C, that part is left out of the first factor. Where f may take
    either sign, `square` shows its mean square to be finite.
    """

    variable: Term
    dropped: Term = TRUE
    square: Lemma | None = None


@dataclass(frozen=True)
class Factorise(Rule):
    """A probability or expectation, as a sum over the product of the model's own conditionals.

    An expectation is divided by P(data | context). If it may take either sign and is unbounded,
    `square` shows its mean square to be finite, so that the order of integration is free.
    """

    data: Term = TRUE
    context: Term = TRUE
    square: Lemma | None = None


@dataclass(frozen=True)
class Linearity(Rule):
    """The mean of a sum is the sum of the means, and constant factors come out."""


@dataclass(frozen=True)
class Moments(Rule):
    """The mean of a quadratic in a total of independent items, whose variances add."""


@dataclass(frozen=True)
class Repeated(Rule):
    """The law of a statistic of independent items, from the law of one item."""


@dataclass(frozen=True)
class Truncate(Rule):
    """The random number of items, `size`, is known to be `last` or to be at most that."""

    size: Term
    last: Term


@dataclass(frozen=True)
class Peel(Rule):
    """The first or the last item of a statistic, set apart from the rest."""

    statistic: Term
    is_first: bool


@dataclass(frozen=True)
class Induction(Rule):
    """`power` is a chain's table for n steps: it is right for one, and carries over to n + 1."""

    power: tuple[tuple[Term, ...], ...]


class Deduction(Rule):
    """A step from stated facts. The kinds are in `symbayes.kernel.rules.facts.witnesses`."""

    def phrases(self) -> tuple[str, str, str]:
        """The rule as programs know it, as the margin does, and the words that open a lemma."""
        raise NotImplementedError


@dataclass(frozen=True)
class Improper(Rule):
    """The total weight of a Proportional prior, named as a positive constant."""


@dataclass(frozen=True)
class PointMass(Rule):
    """The limit as the interval round an observed value shrinks: a mass outweighs a density."""


# Calculation


@dataclass(frozen=True)
class Algebra(Rule):
    """The same value, once these lemmas and the model's own lines are put in."""

    lemmas: tuple[Lemma, ...] = ()

    @property
    def uses(self) -> tuple[Lemma, ...]:
        return self.lemmas


@dataclass(frozen=True)
class Expand(Rule):
    """A sum over a few values, written out term by term."""


@dataclass(frozen=True)
class EachValue(Algebra):
    """The same, for each value of `name` in turn."""

    name: str = ""


@dataclass(frozen=True)
class Tabulate(Algebra):
    """A sum over hypotheses, row by row: the value, each factor, their product, and its share."""

    rows: tuple[tuple[Term, ...], ...] = ()


@dataclass(frozen=True)
class Piece:
    """Where `guard` is 1, the sum or integral of `body` from `low` to `high` is `value`.

    `identity` names an entry of the checker's table, and `parameters` instantiate it. It applies
    after the `change` of variable, if there is one: x becomes `-x`, `exp x` or `log x`.
    """

    guard: Expr
    low: Expr
    high: Expr
    body: Expr
    value: Expr
    identity: str
    parameters: tuple[Expr, ...] = ()
    change: str = ""


@dataclass(frozen=True)
class Move:
    """As `name` runs over `members`, the factors `inputs`, all that mention it, give `output`."""

    name: str
    members: Term
    inputs: tuple[Term, ...]
    output: Term


@dataclass(frozen=True)
class SumOut(Move):
    """A finite sum, value by value."""


@dataclass(frozen=True)
class SolveFor(Move):
    """The first input is an equation that leaves the variable the one `value`."""

    value: Term


@dataclass(frozen=True)
class Integrate(Move):
    """A sum or integral by formula. There are pieces for each cell of the names in `scope`."""

    scope: tuple[str, ...] = ()
    pieces: Mapping[tuple[Any, ...], tuple[Piece, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class IntegrateParametric(Integrate):
    """The cells differ only in some exponents. The pieces hold for all, and come to `formula`."""

    formula: Term = TRUE


@dataclass(frozen=True)
class Introduce(Move):
    """A new name for the part `meaning` of the inputs, which need not be all that have it."""

    meaning: Term


@dataclass(frozen=True)
class Convolve(Introduce):
    """The meaning is a sum with terms for each of the `summed`, and they occur nowhere else.

    They go, with their own `factors`, and `table` gives the weight of each total.
    """

    summed: tuple[Range, ...]
    factors: tuple[Term, ...]
    table: Table


@dataclass(frozen=True)
class Eliminate(Rule):
    """Variables summed or integrated out of a product of factors, one move after another."""

    moves: tuple[Move, ...]


# Summaries of a function that a lemma gives

# For a function and the two ends of its range, points that cut the range into cells, in each of
# which interval arithmetic shows its signs.
Cuts = tuple[tuple[tuple[Expr, Expr, Expr], tuple[Expr, ...]], ...]


@dataclass(frozen=True)
class Summary(Rule):
    """The term is read off `function`, a lemma that holds for all values of some name."""

    function: Lemma

    @property
    def uses(self) -> tuple[Lemma, ...]:
        return (self.function,)


@dataclass(frozen=True)
class Recognise(Summary):
    """A distribution: its table, its family, or its density.

    With a `kernel`, the function is only the numerator of Bayes' theorem for this `data` and
    `context`, and it is proportional to the kernel, as the family's density is.
    """

    kernel: Term | None = None
    data: Term = TRUE
    context: Term = TRUE


@dataclass(frozen=True)
class Named(Summary):
    """A density, from the lemma that names its family."""


@dataclass(frozen=True)
class Optimise(Summary):
    """The greatest or least value, or where it is taken. `slope` is the logarithmic derivative.

    `rivals` pairs the position of each peak that loses with that of a higher one. The mode of a
    count may have a `window` of integers, outside which all the mass is less than the mode's.
    """

    slope: Term | None = None
    cuts: Cuts = ()
    rivals: tuple[tuple[int, int], ...] = ()
    window: range | None = None


@dataclass(frozen=True)
class Invert(Summary):
    """A quantile. The function is the mass of few values, or else the distribution function.

    In the second case the quantile lies in (low, high], where that function has one formula.
    """

    low: Expr = None
    high: Expr = None


@dataclass(frozen=True)
class Narrowest(Summary):
    """The highest-density interval, from the density and the distribution function."""

    cumulative: Lemma | None = None
    cuts: Cuts = ()

    @property
    def uses(self) -> tuple[Lemma, ...]:
        return (self.function,) if self.cumulative is None else (self.function, self.cumulative)


@dataclass(frozen=True)
class Solve(Summary):
    """Where a relation holds. The function is its left side less its right side.

    For the least integer, the signs need be known only as far as `reach`.
    """

    cuts: Cuts = ()
    reach: Expr = None


@dataclass(frozen=True)
class Limit(Summary):
    """The limit of the function, from its leading term."""


@dataclass(frozen=True)
class ByCases(Rule):
    """For each of some conditions on the symbols, a derivation in the model that meets it.

    The conditions give one symbol each of its few values, or are an inequality and its opposite.
    The last step of a whole derivation may leave cases out, and the result then states which.
    """

    cases: tuple[tuple[Term, Derivation], ...]
