"""A few random models of each kind against the oracles. The benchmark `trust` runs thousands."""

import pytest

from symbayes import Model, Unsupported
from tests.oracles import seeds
from tests.oracles.trials import GENERATORS, QUESTIONS

COUNTS = {"finite": 30, "symbolic_chance": 10, "symbolic_size": 10, "point_masses": 8}
MAY_REFUSE = ("symbolic_size",)  # most of its sums have no closed form
ANY_QUESTION = {"grammar": 30, "grammar_in_python": 12, "two_ways": 25}


def refusals(name, seed):
    """Every other outcome than agreement or a refusal is raised."""
    text, tests = GENERATORS[name](seed)
    print(f"seed {seed}", text, sep="\n")
    found = []
    for question, agree in tests:
        print(question)
        try:
            agree(Model.parse(text))
        except Unsupported as error:
            found.append(error)
    return found


@pytest.mark.parametrize(
    ("name", "seed"),
    [
        (name, seed)
        for name in GENERATORS
        if name not in ANY_QUESTION
        for seed in seeds(COUNTS.get(name, 3))
    ],
)
def test_against_the_oracle(name, seed):
    assert not refusals(name, seed) or name in MAY_REFUSE


@pytest.mark.parametrize("name", ANY_QUESTION)
def test_any_question_is_right_and_few_are_refused(name):
    chosen = seeds(ANY_QUESTION[name])
    refused = [error for seed in chosen for error in refusals(name, seed)]
    assert len(refused) <= len(chosen) * QUESTIONS / 4, refused
