"""The graph that a model compiles to, as it is printed."""

from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.notation.parse import parse_model
from symbayes.language.resolution.scope import Scope


def printed(lines):
    return str(CompiledModel.of(Scope(parse_model(lines.replace("; ", "\n"))).statements))


def test_it_lists_symbols_draws_parents_domains_and_plates():
    lines = (
        "symbol n in {1..inf}; symbol a in (0, inf); assume a < n; p ~ Beta(a, 1);"
        " x[i] ~ Bernoulli(p) for i in {1..n}; k = x[1] + 1;"
        " y | k = 1 ~ Uniform(0, p); y | otherwise ~ Exactly(0)"
    )
    assert printed(lines).splitlines() == [
        "symbol n in {1, 2, …}",
        "symbol a in (0, ∞)",
        "assume a < n",
        "p in (0, 1), given nothing",
        "    ~ Beta(a, 1)",
        "xᵢ in {1, 0} for i in {1, …, n}, given p",
        "    ~ Bernoulli(p)",
        "y in [0, 1], given x₁, p",
        "    | x₁ + 1 = 1 ~ Uniform(0, p)",
        "    | otherwise ~ Exactly(0)",
    ]


def test_a_plate_of_a_million_items_is_one_entry():
    lines = "z[1] ~ Bernoulli(1/2); z[t] ~ Bernoulli(0.9 if z[t-1] else 0.2) for t in {2..1000000}"
    _, _, step, _ = printed(lines).splitlines()
    assert step == "zₜ in {1, 0} for t in {2, …, 1000000}, given zₜ₋₁"


def test_a_plate_with_no_typical_item_says_so():
    assert "read item by item" in printed("g[h] ~ Bernoulli(1/2) for h in {left, right}")
