"""Every generator of random models, in one form: from a seed to a model and tests of it."""

from functools import partial
from random import Random

from tests.oracles import continuous, exact, finite, invariance, spelling, structures, traps
from tests.oracles.grammar import Grammar
from tests.oracles.stories import Story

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


def _from_grammar(spell, seed):
    grammar = Grammar(seed)

    def agree(formula, model):
        grammar.agree(model, formula, spell)

    chosen = [grammar.question() for _ in range(QUESTIONS)]
    return grammar.text, [(spelling.text(formula), partial(agree, formula)) for formula in chosen]


def _in_two_ways(seed):
    story = Story(seed)
    return story.text, [invariance.agree(story) for _ in range(QUESTIONS)]


_EXACT = (
    structures.network,
    structures.many_draws,
    structures.hidden_chain,
    traps.point_masses,
    traps.heavy_tails,
)
GENERATORS = {
    "grammar": partial(_from_grammar, spelling.text),
    "grammar_in_python": partial(_from_grammar, spelling.python),
    "two_ways": _in_two_ways,
    "finite": partial(_finite, ""),
    "symbolic_chance": partial(_finite, "chance"),
    "symbolic_size": partial(_finite, "size"),
    **{maker.__name__: partial(_made, maker, exact.agree) for maker in _EXACT},
    **{maker.__name__: partial(_made, maker, continuous.agree) for maker in continuous.MAKERS},
}
