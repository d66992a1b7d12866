"""Every generator of random models, in one form: from a seed to a model and tests of it."""

from functools import partial
from random import Random

from tests.oracles import continuous, exact, finite, structures, traps

QUESTIONS = 3  # to each model


def _made(maker, agree, seed):
    random = Random(f"{maker.__name__}{seed}")
    lines, questions = maker(random)
    chosen = random.sample(list(questions.items()), QUESTIONS)
    return "\n".join(lines), [(q, partial(agree, question=q, answer=a)) for q, a in chosen]


def _finite(symbolic, seed):
    oracle = finite.FiniteModel(seed, symbolic)
    chosen = [oracle.question() for _ in range(QUESTIONS)]
    return oracle.text, [(q, partial(oracle.agree, question=q, answer=a)) for q, a in chosen]


_EXACT = (
    structures.network,
    structures.many_draws,
    structures.hidden_chain,
    traps.point_masses,
    traps.heavy_tails,
)
GENERATORS = {
    "finite": partial(_finite, ""),
    "symbolic_chance": partial(_finite, "chance"),
    "symbolic_size": partial(_finite, "size"),
    **{maker.__name__: partial(_made, maker, exact.agree) for maker in _EXACT},
    **{maker.__name__: partial(_made, maker, continuous.agree) for maker in continuous.MAKERS},
}
