"""What Python or SymPy decided before the model was read is refused, if it leaves a trace."""

import pytest
import sympy
from sympy import Abs, IndexedBase, Piecewise, Rational, Symbol, oo

import symbayes as sb
from symbayes import E, InputError, Model, P, Uniform, define, draw, fact

X, Y, H, a, i = sb.variables("X Y H a i")
x = sb.indexed_variables("x")
positive, whole = Symbol("z", positive=True), Symbol("k", integer=True, positive=True)
items = IndexedBase("y", positive=True)

GAME = [
    draw(X, sb.Binomial(6, 1 / 2)),
    draw(Y, Uniform(range(1, 7))),
    fact(P(a), 0.5),
]


def exact(question, *lines, **options):
    return Model(*lines).ask(question, **options).exact


@pytest.mark.parametrize(
    ("question", "lines"),
    [
        (E(Abs(positive)), [draw(positive, sb.Normal(0, 1))]),
        (P((whole >= 1) & (whole <= 2)), [draw(whole, sb.Binomial(2, 0.5))]),
        (E(sympy.floor(whole)), [draw(whole, Uniform(1, 2))]),
        (E(Abs(positive)), [GAME, define(positive, X - Y)]),
        (E(Abs(items[1])), [draw(items[i], sb.Normal(0, 1), for_each=(i, 1, whole))]),
        (E(Y * Abs(items[2])), [GAME, define(items, [1, -2])]),
        (E(x[0]), [draw(x[whole], sb.Poisson(sympy.Max(whole, 1)), for_each=(whole, 0, 3))]),
        (E(Y * sympy.Sum(Abs(whole), (whole, -1, 1))), GAME),
        (E(Y * Abs(positive)), [GAME, sb.symbol(positive, (-1, 1))]),
        (E(Y * (-1) ** (even := Symbol("n", even=True)) + even), GAME),
    ],
)
def test_an_assumption_that_the_model_breaks_is_refused(question, lines):
    with pytest.raises(InputError, match="which the model does not ensure"):
        exact(question, lines)


def test_assumptions_are_held_to_a_parsed_model_and_to_what_is_set():
    with pytest.raises(InputError, match="z was made with positive=True"):
        Model.parse("z ~ Normal(0, 1)").ask(E(Abs(positive)))
    with pytest.raises(InputError, match="z was made with positive=True"):
        exact(E(Y * Abs(positive)), GAME, sb.symbol(positive, (-1, 1)), set={positive: -0.5})


@pytest.mark.parametrize(
    ("question", "lines", "value"),
    [
        (E(positive), [draw(H, sb.Beta(1, 1)), draw(positive, Uniform(0, H))], "1/4"),
        (E(positive**2), [draw(positive, sb.within(sb.Normal(0, 1), (0, oo)))], "1"),
        (E(whole), [draw(whole, sb.Geometric(0.25))], "4"),
        (E(positive), [GAME, define(positive, X + Y)], "13/2"),
        (E(items[1]), [GAME, draw(items[whole], sb.Exponential(2), for_each=(whole, 1, Y))], "1/2"),
        (
            E(positive),
            [GAME, draw(positive, sb.Exactly(1), a), draw(positive, Uniform(0, 1), sb.otherwise)],
            "3/4",
        ),
    ],
)
def test_an_assumption_that_the_model_keeps_does_no_harm(question, lines, value):
    assert exact(question, lines) == Rational(value)


def test_assumptions_are_held_to_the_model_of_a_proof():
    claim = sympy.Eq(P((whole >= 1) & (whole <= 2)), P(whole <= 2), evaluate=False)
    with pytest.raises(InputError, match="k was made with positive=True"):
        Model(sb.variable(whole, {0, 1, 2, 3})).prove(claim)


def test_a_question_about_a_symbol_alone_is_refused():
    with pytest.raises(InputError, match="no random variable"):
        exact(E(Piecewise((1, Symbol("X") == 1), (positive, True))), GAME)


@pytest.mark.parametrize("question", [P({H: 1}), P(H != 1), P(sb.among(H, {1, 2})), "P(1 = H)"])
def test_a_number_is_not_taken_for_the_label_that_spells_it(question):
    model = Model(draw(H, {"0": 0.3, "1": 0.7}))
    assert model.ask(P(H == "1")).exact == Rational(7, 10)
    with pytest.raises(InputError, match='the label "1"'):
        model.ask(question)
