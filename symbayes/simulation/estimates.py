"""From trials to an estimate of a question's value, with its standard error.

The trials are dealt into groups. Every part of a question is worked out from all the trials, and
again with each group left out; the spread of those replicates is the jackknife's standard error.
"""

from __future__ import annotations

import heapq
import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from random import Random

from symbayes.kernel import families
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.model import laws
from symbayes.kernel.model.network import Network
from symbayes.kernel.operators.numeric import NUMERIC
from symbayes.kernel.terms import (
    QUESTIONS,
    TRUE,
    Term,
    Var,
    both,
    call,
    has_question,
    head,
)
from symbayes.printing.text import text
from symbayes.runtime import limits
from symbayes.simulation.formulas import OPERATIONS, Compiler, require_values
from symbayes.simulation.samplers import sampler_of
from symbayes.simulation.trials import MIN_HITS, Game, Sample, effective_size

MIN_TRIALS = 100
MIN_EFFECTIVE = 50  # trials that meet the evidence
GROUPS = 100

_SMOOTH = {"add", "neg", "mul", "div", "pow", "min", "max"}
_SMOOTH |= {name for name, record in NUMERIC.items() if not record.is_step}
_MORE = "Ask for more trials."

Replicates = list[float]  # from all the trials, then without each group


@dataclass(frozen=True)
class Estimate:
    """A question may take several runs of `trials` each: the counts are of the poorest run."""

    value: float
    standard_error: float
    trials: int
    kept: int  # the trials that agree with the evidence
    effective: float  # the equal trials that those are worth; without weights, `kept`
    method: str  # "direct sampling", "rejection sampling" or "likelihood weighting"


def simulate(network: Network, question: Term, trials: int, seed: int = 0) -> Estimate:
    """Estimate a question, as it opens a derivation, from that many trials of the model.

    Raises Unsupported, with the reason, where no honest estimate and error can be given.
    """
    if trials < MIN_TRIALS:
        raise InputError(f"a simulation needs at least {MIN_TRIALS} trials")
    if trials > (most := int(limits.current().trials)):
        raise limits.past("trials", f"a simulation has at most {most:,} trials")
    estimator = _Estimator(network, trials, seed, question)
    try:
        value, *others = estimator.replicates(question)
        centre = math.fsum(others) / GROUPS
        error = math.hypot(*(x - centre for x in others)) * math.sqrt((GROUPS - 1) / GROUPS)
    except (ArithmeticError, ValueError):
        value = error = math.nan
    if not math.isfinite(value + error):
        raise Unsupported("the estimate is not defined, or is past what a float can hold")
    samples = estimator.samples
    if not samples:
        raise Unsupported("there is nothing to simulate")
    poorest = min(samples, key=lambda sample: sample.effective)
    method = "rejection sampling" if any(s.is_rejecting for s in samples) else "direct sampling"
    method = "likelihood weighting" if any(s.is_weighted for s in samples) else method
    error = max(error, estimator.least_error)
    return Estimate(value, error, trials, len(poorest.weights), poorest.effective, method)


class _Estimator:
    def __init__(self, network: Network, trials: int, seed: int, question: Term) -> None:
        self._network, self._trials, self._question = network, trials, question
        self._game = Game(network, Random(seed))
        self._done: dict[Term, Replicates] = {}
        self.samples: list[Sample] = []
        self.least_error = 0.0

    def replicates(self, term: Term) -> Replicates:
        if term not in self._done:
            self._done[term] = self._replicates(term)
        return self._done[term]

    def _replicates(self, term: Term) -> Replicates:
        kind, args = head(term), term.children
        if not has_question(term):
            return [self._constant(term)] * (GROUPS + 1)
        match kind:
            case "P":
                return self._probability(term)
            case "Odds":
                sample = self._play(args[2], *(call("holds", event) for event in args[:2]))
                for event, column in zip(args, sample.columns, strict=False):
                    if _hits(sample, column) < MIN_HITS:
                        raise Unsupported(f"too few trials have {text(event)}", _MORE)
                return _each(OPERATIONS["div"], *(_mean(sample, c) for c in sample.columns))
            case "BayesFactor":
                (top, order), (bottom, other) = (self._log_chance(args[2], h) for h in args[:2])
                if order != other:
                    raise Unsupported("the data have a mass on one side and a density on the other")
                return _each(lambda a, b: _exp(a - b), top, bottom)
            case "E" | "Var" | "Cov":
                return self._moment(kind, args[:-1], args[-1])
            case "SD":
                return _each(math.sqrt, self.replicates(call("Var", *args)))
            case "Median" | "Quantile":
                level = 0.5 if kind == "Median" else self._constant(args[1])
                return _quantile(self._play(args[-1], args[0]), level)
        if kind not in _SMOOTH:
            what = kind if kind in QUESTIONS else "this kind of question"
            raise Unsupported(f"{what} is not estimated by simulation")
        return _each(OPERATIONS[kind], *map(self.replicates, args))

    def _constant(self, term: Term) -> float:
        if has_question(term):
            raise Unsupported("a level that is itself a question is not simulated")
        return float(Compiler(self._network).number(self._network.terms.ground(term))({}))

    def _play(self, evidence: Term, *quantities: Term) -> Sample:
        require_values(call("list", evidence, *quantities))
        sample = self._game.play(evidence, quantities, self._trials)
        if sample.effective < MIN_EFFECTIVE:
            kept = (
                f"only {len(sample.weights):,} of {self._trials:,} trials agree with the evidence"
            )
            if len(sample.weights) >= MIN_EFFECTIVE:
                kept = f"the weighted trials are worth only {sample.effective:.0f} equal ones"
            raise Unsupported(f"{kept}, and {MIN_EFFECTIVE} are needed", _MORE)
        if _is_heavy_tailed(sample.weights, sample.effective):
            raise Unsupported(
                "a few trials rule the weights, as when their variance is infinite", _MORE
            )
        self.samples.append(sample)
        return sample

    def _probability(self, term: Term) -> Replicates:
        event, given = term.children
        require_values(term)
        if not self._game.has_density(event):
            sample = self._play(given, call("holds", event))
            (column,) = sample.columns
            hits, misses = _hits(sample, column), _hits(sample, [1 - x for x in column])
            if min(hits, misses) >= MIN_HITS:
                return _mean(sample, column)
            if hits < MIN_HITS and self._game.has_values(event):
                runs = len(self.samples)
                try:
                    return _each(_exp, self._log_chance(event, given)[0])
                except Unsupported:
                    del self.samples[runs:]
            if term != self._question:
                raise Unsupported(f"too few trials decide {text(term)} each way", _MORE)
            self.least_error = math.sqrt(min(hits, misses) + 2) / sample.effective
            return _mean(sample, column)
        return _each(_exp, self._log_chance(event, given)[0])

    def _log_chance(self, event: Term, given: Term) -> tuple[Replicates, int]:
        """The log of P(event, given) / P(given), and how many dimensions it is a density in."""
        top, order = self._log_evidence(both(given, event))
        bottom, other = self._log_evidence(given)
        return _each(lambda a, b: a - b, top, bottom), order - other

    def _log_evidence(self, event: Term) -> tuple[Replicates, int]:
        if event == TRUE:
            return [0.0] * (GROUPS + 1), 0
        sample = self._play(event)
        size, extra = divmod(sample.trials, GROUPS)
        counts = [sample.trials, *(sample.trials - size - (g < extra) for g in range(GROUPS))]
        totals = _totals(sample, sample.weights)
        logs = [math.log(t / n) + sample.log_scale for t, n in zip(totals, counts, strict=True)]
        return logs, sample.densities

    def _moment(self, kind: str, quantities: Sequence[Term], given: Term) -> Replicates:
        cause = f"{text(call(kind, *quantities, given))} has no standard error"
        if given == TRUE and kind != "Cov":
            if self._tail_index(quantities[0]) <= (2 if kind == "E" else 4):
                raise Unsupported(f"{cause}: its estimate has infinite variance")
        sample = self._play(given, *quantities)
        means = [_mean(sample, column) for column in sample.columns]
        gaps = [[x - m[0] for x in c] for c, m in zip(sample.columns, means, strict=True)]
        terms = gaps[0] if kind == "E" else [a * b for a, b in zip(gaps[0], gaps[-1], strict=True)]
        sizes = (w * abs(x) for w, x in zip(sample.weights, terms, strict=True))
        if _is_heavy_tailed(sizes, sample.effective):
            raise Unsupported(f"{cause}: a few trials rule it, as when the variance is infinite")
        observed = self._network.assignments(given)[0].keys()
        for quantity, column in zip(quantities, sample.columns, strict=True):
            usual = sorted(column[:: len(column) // 50])[25]
            may_vary = not observed >= set(self._network.terms.ground(quantity).variables)
            if may_vary and _hits(sample, [float(x != usual) for x in column]) < MIN_HITS:
                raise Unsupported(f"{cause}: too few trials differ from the rest", _MORE)
        if kind == "E":
            return means[0]
        first, last = means[0][0], means[-1][0]
        moments = _mean(sample, terms), means[0], means[-1]
        if call(kind, *quantities, given) == self._question:
            # The variance of a fair coin has no error of the first order, only this of the second.
            self.least_error = math.sqrt(2) * abs(moments[0][0]) / sample.effective
        return _each(lambda product, a, b: product - (a - first) * (b - last), *moments)

    def _tail_index(self, quantity: Term) -> float:
        """The order from which the moments of a plain draw are infinite, if its line shows it."""
        variable = self._network.terms.ground(quantity)
        if not isinstance(variable, Var) or len(cases := self._network.node(variable).cases) > 1:
            return math.inf
        law = cases[0].law
        tail_index = sampler_of(head(law)).tail_index if laws.is_named(law) else None
        if tail_index is None:
            return math.inf
        index = tail_index(*families.standard(law))
        return math.inf if index.variables else self._constant(index)


def _each(operation: Callable[..., float], *arguments: Replicates) -> Replicates:
    return list(map(operation, *arguments))


def _exp(x: float) -> float:
    if x < -700:
        raise OverflowError("too small for a float")
    return math.exp(x)


def _totals(sample: Sample, values: Iterable[float]) -> Replicates:
    groups = [0.0] * GROUPS
    for number, value in zip(sample.numbers, values, strict=True):
        groups[number % GROUPS] += value
    total = math.fsum(groups)
    return [total, *(total - group for group in groups)]


def _mean(sample: Sample, column: Sequence[float]) -> Replicates:
    if min(column) == max(column):
        return [column[0]] * (GROUPS + 1)
    products = (w * x for w, x in zip(sample.weights, column, strict=True))
    return _each(OPERATIONS["div"], _totals(sample, products), _totals(sample, sample.weights))


def _hits(sample: Sample, column: Sequence[float]) -> float:
    """The effective number of trials in which an event holds."""
    return effective_size([w for w, x in zip(sample.weights, column, strict=True) if x])


def _quantile(sample: Sample, level: float) -> Replicates:
    """Woodruff's method: the error of the distribution function there, over its slope."""
    if min(level, 1 - level) * sample.effective < MIN_HITS:
        raise Unsupported("too few trials lie beyond that quantile", _MORE)
    (column,) = sample.columns
    values, weights = zip(*sorted(zip(column, sample.weights, strict=True)), strict=True)
    running = list(accumulate(weights))

    def position(share: float) -> int:
        return min(bisect_left(running, share * running[-1]), len(values) - 1)

    found = values[position(level)]
    below = _mean(sample, [float(x <= found) for x in column])
    if below[0] == 1:
        below = _mean(sample, [float(x < found) for x in column])
    reach = 3 * math.hypot(*(share - below[0] for share in below))
    if not reach:
        return [found] * (GROUPS + 1)
    step = max(abs(values[position(level + side * reach)] - found) for side in (-1, 1))
    return [found - (share - below[0]) * step / reach for share in below]


def _is_heavy_tailed(sizes: Iterable[float], effective: float) -> bool:
    """Whether Hill's estimate puts the tail index below 2. A few repeated values have no tail."""
    count = max(20, int(math.sqrt(effective)))
    *top, edge = heapq.nlargest(count + 1, sizes)
    if not edge or len(set(top)) < count / 2:
        return False
    return sum(math.log(size / edge) for size in top) > count / 2
