"""A few random models of each kind against the oracles. The benchmark `trust` runs thousands."""

import pytest

from symbayes import Model, Unsupported
from tests.oracles import seeds
from tests.oracles.trials import GENERATORS

COUNTS = {
    "grammar": 30,
    "grammar_in_python": 12,
    "two_ways": 25,
    "finite": 30,
    "symbolic_chance": 10,
    "symbolic_size": 10,
    "point_masses": 8,
}
MAY_REFUSE = ("symbolic_size", "grammar", "grammar_in_python", "two_ways")  # they ask anything


@pytest.mark.parametrize(
    ("name", "seed"), [(name, seed) for name in GENERATORS for seed in seeds(COUNTS.get(name, 3))]
)
def test_against_the_oracle(name, seed):
    text, tests = GENERATORS[name](seed)
    print(text)
    for question, agree in tests:
        print(question)
        try:
            agree(Model.parse(text))
        except Unsupported:
            if name not in MAY_REFUSE:
                raise
