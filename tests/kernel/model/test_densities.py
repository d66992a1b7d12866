"""An observed quantity keeps its width wherever it may have a point mass."""

import pytest

from symbayes import Model
from symbayes.kernel.model.densities import may_have_mass
from symbayes.language.notation.parse import Origin, parse_expression

LINES = """
x ~ Uniform(0, 1)
y ~ Uniform(-1, 1)
z ~ Uniform(0, 1)
k ~ Bernoulli(1/3)
c = 0
"""


def has_mass(quantity):
    model = Model.parse(LINES)
    event, _ = model.resolved(parse_expression(f"{quantity} = 0", Origin("<test>")), {})
    network = model.ask("P(k)").network.for_kernel()
    return may_have_mass(network, network.terms.ground(event))


@pytest.mark.parametrize(
    "quantity",
    [
        "max(y, 0)",
        "abs(y) + y",
        "min(x, z) - z",
        "max(c x, y)",
        "max(x / x, y + 1)",
        "(x if y > 0 else 0)",
        "floor(2 x) + c y",
        "k x",
        "k + c x",
    ],
)
def test_a_quantity_that_is_constant_on_some_region_has_a_point_mass(quantity):
    assert has_mass(quantity)


@pytest.mark.parametrize(
    "quantity",
    [
        "x y",
        "max(x, y, z)",
        "max(x, y) - min(x, y)",
        "max(x, y, z) - min(x, y, z)",
        "min(x, z) / max(x, z)",
        "max(x, 0)",
        "(x if y > 0 else z)",
        "k + 2 x",
    ],
)
def test_one_that_is_constant_only_on_boundaries_has_none(quantity):
    assert not has_mass(quantity)
