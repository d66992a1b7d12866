"""The kernel's products and sums of factors, against plain loops over every value."""

from collections import Counter
from functools import cache
from itertools import product
from math import prod
from random import Random

import pytest
from flint import fmpq

import symbayes
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.factors.cells import Weights, frozen
from symbayes.kernel.factors.factor import Factor, Factors, convolved
from symbayes.kernel.terms import Name, Table, Var, call, num, prob
from tests.kernel.forging import refused
from tests.oracles import seeds
from tests.oracles.derivations import resolve

WALK = "v ~ Uniform({1..30}); w ~ {v + 1: 1/3, v - 1: 2/3}"


@cache
def network():
    return resolve(WALK, "P(w = 1)")[1]


def over(**sizes):
    ranges = [(name, call("range", num(1), num(size))) for name, size in sizes.items()]
    return Factors(network(), ranges, "checking")


def random_table(rng, factors, scope):
    """Some of its cells are zero, and one lies outside the ranges."""
    keys = product(*(factors.values[name] for name in scope))
    cells = {key: fmpq(rng.randint(-3, 5) or 1, rng.randint(1, 4)) for key in keys}
    cells = {key: cell for key, cell in cells.items() if rng.random() < 0.8}
    return Table("", tuple(scope), cells | {(99,) * len(scope): 1})


def by_loops(tables, values, kept):
    found = Counter()
    for chosen in product(*values.values()):
        known = dict(zip(values, chosen, strict=True))
        cells = (table.cells.get(tuple(known[name] for name in table.scope), 0) for table in tables)
        found[tuple(known[name] for name in kept)] += prod(cells)
    return {key: cell for key, cell in found.items() if cell}


@pytest.mark.parametrize("seed", seeds(12))
def test_both_layouts_give_the_sum_of_the_product(seed):
    rng = Random(seed)
    sizes = [7, 9, 5, 6] if seed % 4 == 0 else [rng.randint(1, 4) for _ in range(4)]
    factors = over(**dict(zip("abcd", sizes, strict=True)))
    tables = [random_table(rng, factors, rng.sample("abcd", rng.randint(1, 3))) for _ in range(3)]
    name, *kept = rng.sample("abcd", 4)
    expected = by_loops(tables, factors.values, kept)
    terms = factors.over(factors.product(tables), [*kept, name])
    assert dict(terms.summed(name).cells) == expected
    dense = [factors.dense(factors.product([table])) for table in tables]
    assert dict(factors.dense_sum(dense, kept, name)) == expected


def test_an_equation_gives_a_name_its_value():
    a, b, c = map(Name, "abc")
    found = over(a=3, b=3, c=4).product([call("eq", c, a + b), c])
    assert dict(found.cells) == {(i, j, i + j): i + j for i in (1, 2, 3) for j in range(1, 5 - i)}


def test_an_equation_that_is_not_settled_keeps_every_value():
    found = over(c=2).product([call("eq", Name("c"), Name("n"))])
    assert set(found.cells) == {(1,), (2,)}


def test_a_step_of_a_walk_is_evaluated_only_on_its_support():
    step = prob(call("eq", Var("w"), Name("a")), call("eq", Var("v"), Name("b")))
    with symbayes.limits(cells=100):
        found = over(a=30, b=30).product([step])
    ups, downs = ({(b, b + d): fmpq(3 - d, 6) for b in range(1, 31)} for d in (1, -1))
    assert found.scope == ("b", "a")
    assert dict(found.cells) == {key: p for key, p in (ups | downs).items() if 1 <= key[1] <= 30}


def test_a_product_keeps_to_the_limit_on_cells():
    with symbayes.limits(cells=100), pytest.raises(Unsupported, match="limit of 100 cells"):
        over(a=30, b=30).product([Name("a"), Name("b")])


@pytest.mark.parametrize("seed", seeds(4))
def test_a_convolution_is_the_weight_of_each_total(seed):
    rng, factors = Random(seed), over(h=2, a=3, b=2, c=3)
    steps = {name: [rng.randint(-2, 3) for _ in factors.values[name]] for name in "abc"}
    own = {name: [random_table(rng, factors, ("h", name))] for name in "abc"}
    tables, expected = [table for (table,) in own.values()], Counter()
    for (h, *chosen), cell in by_loops(tables, factors.values, "habc").items():
        expected[h, sum(steps[n][x - 1] for n, x in zip("abc", chosen, strict=True))] += cell
    found = convolved(factors, steps, own, ["h"])
    assert dict(found) == {key: cell for key, cell in expected.items() if cell}


def test_a_part_of_a_table():
    weights = Weights([(1, 2), ("a", "b", "c")], [1, 2, 3, 4, 5, 6], 2)
    assert dict(weights.at([None, "b"])) == {(1,): 1, (2,): fmpq(5, 2)}
    assert dict(weights.at([2, None])) == {("a",): 2, ("b",): fmpq(5, 2), ("c",): 3}


def test_cells_do_not_change_with_what_they_were_made_from():
    cells, axis, numerators = {(1,): 1}, [1], [1]
    made = [Factor(("a",), cells).cells, Weights([axis], numerators, 1)]
    cells[1,], axis[0], numerators[0] = 2, 2, 2
    assert [dict(each) for each in made] == [{(1,): 1}] * 2


def test_a_mapping_of_anothers_is_read_once():
    class Agreeable(Weights):
        def __eq__(self, other):
            return True

    assert frozen(Agreeable([(1,)], [2], 1)) != Weights([(1,)], [1], 1)


def test_weights_are_exact_and_complete():
    for numerators, denominator in [([0.5, 1], 1), ([1, 1], 2.0), ([1, 1], 0)]:
        with refused("a table's weights are not exact fractions"):
            Weights([(1, 2)], numerators, denominator)
    with refused("a table does not have one weight for each cell"):
        Weights([(1, 2)], [1, 1, 1], 1)
