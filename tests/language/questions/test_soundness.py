"""A model is taken as sound only on a lemma that the kernel passes."""

import pytest

from symbayes.kernel.derivation import Lemma, Step
from symbayes.kernel.errors import InputError, Rejected
from symbayes.kernel.rules.substitution import Algebra
from symbayes.kernel.terms import ZERO
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.notation.parse import parse_model
from symbayes.language.questions.soundness import check_draws
from symbayes.language.resolution.scope import Scope
from symbayes.tactics.planner import Planner

SOUND = "a ~ Bernoulli(1/2)\nb ~ Bernoulli((1 - a)/2)\nc ~ Bernoulli(a + b)"
UNSOUND = SOUND.replace("(1 - a)/2", "1/2")


def compiled(lines):
    return CompiledModel.of(Scope(parse_model(lines)).statements)


def test_a_fault_is_raised_only_if_it_can_arise():
    asked = []

    def search(network, goal, ranges):
        asked.append(goal)
        return Planner(network).answer(goal)

    check_draws(compiled(SOUND), search)
    assert asked
    with pytest.raises(InputError, match="outside"):
        check_draws(compiled(UNSOUND), search)


@pytest.mark.parametrize("about", [lambda goal: goal, lambda goal: ZERO])
def test_a_false_or_idle_lemma_does_not_make_a_model_sound(about):
    def search(network, goal, ranges):
        return Lemma(about(goal), (Step(Algebra(), ZERO),))

    with pytest.raises(Rejected):
        check_draws(compiled(UNSOUND), search)
