"""Corrupted and forged steps: the kernel must reject each."""

from dataclasses import replace

import pytest
import sympy

from symbayes.kernel import terms
from symbayes.kernel.derivation import Step
from symbayes.kernel.rules.summaries.limits import Limit
from symbayes.kernel.rules.summaries.optima import Optimise
from symbayes.kernel.rules.summaries.quantiles import Invert, Narrowest
from symbayes.kernel.rules.summaries.roots import Solve
from symbayes.kernel.terms import ONE, ZERO, Over, call, num
from tests.kernel.forging import HALF, at_each, first, forged, reject, reject_step
from tests.oracles.derivations import (
    alone,
    solved,
    swapped,
)


@pytest.mark.parametrize(
    ("name", "kind", "corrupt"),
    [
        ("mode", Optimise, lambda t: HALF),
        ("mode", Optimise, lambda t: call("set", t, ONE)),
        ("quantile", Invert, lambda t: t * 2),
        ("quantile", Invert, lambda t: t / 2),
        ("median", Invert, lambda t: t + 1),
        ("median", Invert, lambda t: t - 1),
        ("narrowest", Narrowest, lambda t: call("[]", t.children[0], num(2))),
        ("best", Optimise, lambda t: t / 2),
        ("choice", Optimise, lambda t: terms.Label("stay")),
        ("root", Solve, lambda t: ONE / 3),
        ("root", Solve, lambda t: call("set", ONE / 3, t)),
        ("least", Solve, lambda t: t + 1),
        ("least", Solve, lambda t: t - 1),
        ("limit", Limit, lambda t: HALF),
    ],
)
def test_a_wrong_line(name, kind, corrupt):
    reject_step(name, kind, after=corrupt)


@pytest.mark.parametrize(
    ("name", "kind", "corrupt"),
    [
        ("mode", Optimise, lambda r: replace(r, function=solved("mode")[0].evidence[0])),
    ],
)
def test_a_wrong_witness(name, kind, corrupt):
    old = first(name, kind)
    reject(name, swapped(solved(name)[0], old, corrupt(old)))


@forged("x ~ Normal(1, 1/4)", "HDI(x, 0.9)", "density is taken for a mass")
def test_the_heights_of_a_density_are_added_up_as_masses(goal, planner):
    return alone(goal, Step(Narrowest(at_each(planner, "eq")), call("[]", ONE, ONE)))


@forged("x ~ Binomial(4, 1/2)", "HDI(x, 0.8)", "not values")
def test_an_interval_is_wider_than_its_values(goal, planner):
    return alone(goal, Step(Narrowest(at_each(planner, "eq")), call("[]", HALF, num(7) / 2)))


@forged("symbol a in (1, 2); x ~ Uniform(0, a)", "Quantile(x, 0.9)", "not crossed")
def test_a_quantile_is_a_root_where_there_is_none(goal, planner):
    cdf = at_each(planner, "le")
    root = Over("root", (("t", call("()", ZERO, HALF)),), cdf.value - goal.children[1])
    return alone(
        goal,
        Step(Invert(cdf, sympy.S.Zero, sympy.S.Half, sympy.Symbol("t") / sympy.Symbol("a")), root),
    )
