"""Questions inside questions, built in Python: their values, and the symbols that they are in."""

import pytest
import sympy
from sympy import Rational

import symbayes as sb
from symbayes import Dist, E, Model, P, Var, draw, each

MAKERS = {
    "ours": (sb.variables, sb.indexed_variables),
    "SymPy's": (sympy.symbols, sympy.IndexedBase),
}


@pytest.fixture(params=MAKERS.values(), ids=MAKERS)
def makers(request):
    return request.param


def test_a_die_and_then_that_many_coins(makers):
    X, Y = makers[0]("X Y")
    model = Model(draw(Y, sb.Uniform(range(1, 7))), draw(X, sb.Binomial(Y, 1 / 2)))
    assert model.ask(E((Y - E(Y)) ** 2)).exact == Rational(35, 12)
    assert model.ask(P(E(Y) < Y)).exact == Rational(1, 2)
    assert model.ask(E(E(X, given=Y))).exact == Rational(7, 4)
    assert model.ask(Var(E(X, given=Y))).exact == Rational(35, 48)
    mean = model.ask(E(X, given=Y)).exact
    assert [mean.subs(Y, y) * 2 for y in range(1, 7)] == [1, 2, 3, 4, 5, 6]


def test_each_value_of_a_coin(makers):
    X, Y = makers[0]("X Y")
    model = Model(draw(Y, sb.Bernoulli(1 / 3)), draw(X, sb.Binomial(1 + Y, 1 / 2)))
    assert model.ask(E(X, given=each(Y))).text() == model.ask("E(X | each Y)").text()
    assert model.ask(E(X, given=Y)).exact == 1
    mean, table = (model.ask(ask(X, given=each(Y))).exact for ask in (E, Dist))
    assert [mean.subs(Y, y) * 2 for y in (0, 1)] == [1, 2]
    assert [table[2].subs(Y, y) * 4 for y in (0, 1)] == [0, 1]
    with pytest.raises(sb.InputError, match="each"):
        model.ask(Var(E(X, given=Y)))


def test_a_posterior_in_the_items(makers):
    (theta, r, i), y = makers[0]("theta r i"), makers[1]("y")
    model = Model(
        draw(r, sb.Exponential(1)),
        draw(theta, sb.Gamma(2, r)),
        draw(y[i], sb.Poisson(theta), for_each=(i, 1, 2)),
    )
    posterior = model.ask(Dist(theta, given=[r, y]))
    assert posterior.parameters == (2 + y[1] + y[2], r + 2)
    density = posterior.exact.subs({y[1]: 1, y[2]: 0, r: 1})
    assert density.subs(theta, 1).doit() == Rational(27, 2) * sympy.exp(-3)
    assert density.subs(theta, -1) == 0
    assert model.ask(Dist(theta, given=[r, {y: [3, 1]}])).parameters == (6, r + 2)


def test_a_posterior_in_any_number_of_items(makers):
    (theta, i), y = makers[0]("theta i"), makers[1]("y")
    n = makers[0]("n", integer=True, positive=True)
    model = Model(draw(theta, sb.Gamma(2, 1)), draw(y[i], sb.Poisson(theta), for_each=(i, 1, n)))
    shape, rate = model.ask(Dist(theta, given=y)).parameters
    assert (shape.subs(n, 2).doit(), rate) == (2 + y[1] + y[2], n + 1)


def test_the_loss_of_the_best_act_after_a_test(makers):
    ill, y, act, loss = makers[0]("ill y act loss")
    model = Model(
        draw(ill, sb.Bernoulli(1 / 4)),
        draw(y, sb.Binomial(2, sb.if_else(ill, 3 / 4, 1 / 4))),
        sb.symbol(act, {"treat", "wait"}),
        sb.define(loss, sb.if_else({act: "treat"}, 1 - ill, 2 * ill)),
    )
    # In 64ths, the healthy have 27, 18, 3 for y = 0, 1, 2, and the ill have 1, 6, 9.
    assert model.ask(E(sb.Minimum(E(loss, given=y), act))).exact == Rational(2 + 12 + 3, 64)
