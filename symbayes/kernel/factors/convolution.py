"""The weights of a total of independent integers, as a product of generating functions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from math import lcm
from typing import Any

from flint import fmpq_poly

from symbayes.kernel.clock import tick
from symbayes.kernel.evaluation.arithmetic import NUMBER, Value, assignments
from symbayes.kernel.factors.cells import Weights
from symbayes.kernel.factors.factor import Factors
from symbayes.kernel.terms import Term, call

Steps = Mapping[str, Sequence[int]]  # what each name adds to the total, at each of its values


def totals(steps: Steps) -> range:
    return range(sum(map(min, steps.values())), sum(map(max, steps.values())) + 1)


def convolved(
    factors: Factors, steps: Steps, own: Mapping[str, Sequence[Term]], shared: Sequence[str]
) -> Weights | None:
    """A table over the `shared` names and the total; None unless the weights are rational.

    The weight of a name's value is the product of its `own` terms.
    """
    products = {n: call("mul", *(factors.stored(term) or term for term in own[n])) for n in steps}
    weights = {name: factors.network.numbers.compile(term) for name, term in products.items()}
    axes, rows = {name: factors.values[name] for name in shared}, []
    for known in assignments(axes):
        items: Counter[tuple[Value, ...]] = Counter()
        for name, each in steps.items():
            tick("adding many draws")
            least = min(each)
            coefficients: list[Value] = [0] * (max(each) - least + 1)
            for x, step in zip(factors.values[name], each, strict=True):
                if not isinstance(weight := weights[name]({**known, name: x}), NUMBER):
                    return None
                coefficients[step - least] += weight
            items[tuple(coefficients)] += 1
        rows.append(_multiplied([fmpq_poly(list(item)) ** n for item, n in items.items()]))
    last, common = tuple(totals(steps)), lcm(*(int(row.denom()) for row in rows))
    numerators: list[int] = []
    for row in rows:
        numerators += map(int, (row * common).numer().coeffs())
        numerators += [0] * (len(last) - row.length())
    return Weights([*axes.values(), last], numerators, common)


def _multiplied(polynomials: Sequence[Any]) -> Any:
    """By halves, so that only the last few products are long."""
    tick("adding many draws")
    if not (half := len(polynomials) // 2):
        return polynomials[0]
    return _multiplied(polynomials[:half]) * _multiplied(polynomials[half:])
