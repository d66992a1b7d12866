import pytest

from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import TRUE, Label, Name, Var, call, num, prob
from symbayes.language.notation.parse import parse_expression, parse_model
from symbayes.language.resolution.scope import Scope


def scope(text):
    return Scope(parse_model(text.replace("; ", "\n")))


def resolve(model, question, **options):
    return scope(model).question(parse_expression(question), **options)


def keys(line):
    return [pair.args[0] for pair in line.distribution.args]


def test_each_kind_of_name():
    found = scope(
        "x[i] ~ Poisson(r y[i] c) for i in {1..n}; c = 2; r ~ Gamma(1, 1); symbol n in {1..inf}; "
        "symbol y[i] in (0, inf) for i in {1..n}; H ~ Uniform({b, a}); P(D | H = a, F) = 1/2"
    )
    assert (found.symbols, found.labels, found.propositions) == (("n", "y"), ("b", "a"), ("D", "F"))
    y = call("index", Name("y"), Name("i"))
    assert found.statements[0].targets == (Var("x", (Name("i"),)),)
    assert found.statements[0].distribution == call("Poisson", call("mul", Var("r"), y, Var("c")))
    assert found.statements[4].target == y
    assert found.question(parse_expression("P(x = y)")) == prob(call("eq", Var("x"), Name("y")))


def test_an_index_hides_a_declared_name():
    line = scope("i = 3; x[i] = i for i in {1..i}").statements[1]
    assert (line.value, line.plates) == (Name("i'"), (("i'", call("range", num(1), Var("i"))),))


def test_labels_may_look_like_anything():
    found = scope('s ~ Uniform({A, B, E, P, None, other, true, Normal, "a b"}); t ~ Exactly(O)')
    assert found.labels == ("A", "B", "E", "P", "None", "other", "true", "Normal", "a b", "O")


def test_a_label_may_share_a_variables_name():
    model = (
        "sky ~ {rain: 0.3, sun: 0.7}; rain ~ Bernoulli(0.9 if sky = rain else 0); d = [rain, sun]"
    )
    sky, rain, data = scope(model).statements
    is_rain = call("eq", Var("sky"), Label("rain"))
    assert keys(sky) == [Label("rain"), Label("sun")]
    assert rain.distribution.args[0].args[0] == is_rain
    assert data.value == call("list", Label("rain"), Label("sun"))
    assert resolve(model, "P(rain | sky = rain)") == prob(Var("rain"), is_rain)
    assert resolve(model, "rain = sky") == call("eq", Label("rain"), Var("sky"))
    assert resolve(model, "rain = 1") == call("eq", Var("rain"), num(1))
    assert resolve(model, "sky in {rain}").args[1] == call("set", Label("rain"))
    assert resolve("a ~ {a: 1/2, b: 1/2}", "a = a") == call("eq", Var("a"), Label("a"))


def test_constants_symbols_and_numeric_variables_are_values():
    found = scope(
        "c = 2; symbol q in (0, 1); x ~ {c: 1/2, q: 1/2}; y ~ {x: 1/2, 0: 1/2}; z ~ Uniform({x, y})"
    )
    assert found.labels == ()
    assert keys(found.statements[2]) == [Var("c"), Name("q")]
    assert keys(found.statements[3]) == [Var("x"), num(0)]


def test_a_definition_introduces_labels_only_where_none_can_be_a_slip():
    base = "x ~ Bernoulli(1/2); symbol move in {stay, switch}; "
    assert scope(base + "colour = red if x else blue").labels[2:] == ("red", "blue")
    assert scope(base + 'c = stay if x else "leave"').labels[2:] == ("leave",)
    for value in ["stay if x else leave", "red if x else 0", "swich if x else red", "red"]:
        with pytest.raises(InputError, match="double quotes"):
            scope(f"{base}c = {value}")


def test_a_proof_introduces_propositions_for_itself_alone():
    found = scope("independent A, B")
    term = parse_expression("P(A | C) = P(B)")
    assert found.question(term, introduce=True).variables == (Var("A"), Var("C"), Var("B"))
    with pytest.raises(InputError, match="C is not declared"):
        found.question(term)


def test_expected_answers_may_be_tables_sets_and_distributions():
    model = "H ~ Uniform({a, b})"
    assert resolve(model, "{a: 1}") == call("table", call("pair", Label("a"), num(1)))
    assert resolve(model, "{a, b}") == call("set", Label("a"), Label("b"))
    assert resolve(model, "Beta(1, 4)") == call("Beta", num(1), num(4))
    assert resolve(model, "True") == TRUE


def test_pi_is_the_constant_unless_it_is_declared():
    assert resolve("x = 1", "pi") == call("pi")
    assert resolve("pi ~ Beta(1, 1)", "E(pi)") == call("E", Var("pi"), TRUE)


def test_a_pair_of_propositions_is_their_conjunction():
    model = "P(not (A, B)) = 1/2"
    assert resolve(model, "P((A, B))") == resolve(model, "P(A and B)")


BASE = "prize ~ Uniform({1..3}); H ~ Uniform({fair, biased}); y = [1, 2]; P(positive) = 1/2; "


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("x | H = @fiar ~ Poisson(1)", "Did you mean fair?"),
        ('x | H = @"fiar" ~ Poisson(1)', "Did you mean fair?"),
        ("x ~ Uniform({1..3} - {@prise})", "Did you mean prize?"),
        ("x ~ Uniform({prize, @prise})", "Did you mean prize?"),
        ("x ~ Uniform({1, 2, @many})", "double quotes"),
        ("x | H = fair ~ Exactly(1); x | otherwise ~ Exactly(@prise)", "Did you mean prize?"),
        ("independent H, @postive", "Did you mean positive?"),
        ("P(D | @fair) = 1", "H = fair"),
        ("x = 2 @fair", "is a label"),
        ("@prize ~ Poisson(1)", "declared twice (first on line 1)"),
        ("@prize = 2", "after the bar"),
        ("symbol @prize in (0, 1)", "no prior"),
        ("x[1] = 0; @x[1] = 1", "declared twice"),
        ("@x ~ Poisson(1) for i in {1..3}", "x[i]"),
        ("x = @prize[1]", "takes no index"),
        ("x = @y[1, 2]", "takes 1 index"),
        ("x ~ Poisson(@y)", "y[i]"),
        ("x = sum(@prize)", "needs a list"),
        ("x = 1 + {@prize}", "a set"),
        ("x = 1 + Poisson(@prize)", "a distribution"),
        ("x ~ Bernoulli(P(@positive))", "inside a draw"),
        ("x ~ {@prize, 2}", "Uniform"),
        ("x[i] = 1 for i in @y", "a set is needed"),
        ("x = @ln(2)", "Did you mean log?"),
        ("x ~ @Uniform[0, 1]", "round brackets"),
        ("x ~ Poisson(@prize) + 1", "part of a formula"),
        ("@x = _", "only in a list"),
        ("x = @e^2", "exp(1)"),
        ("a = 1; b = 2; x = @ab", "write a b"),
        ("x = @y_1", "y[1]"),
        ("P(D | positive^@c) = 1", "not A"),
        ("x ~ @prize Beta(1, 2) + Beta(2, 1)", "mixture"),
        ("@a, b ~ Dirichlet([1, 2])", "a = w[1]"),
        ("@a, b ~ Exactly([1, 2, 3])", "list of 2"),
        ("@a, b ~ Proportional(1, (0, 1)) within (0, 1/2)", "one variable"),
        ("a, b | positive ~ Proportional(a, (0, 1)); @a, b | otherwise ~ Beta(1, 1)", "jointly"),
        ("assume @prize > 1", "random variable"),
    ],
)
def test_errors_point_at_the_fault(marked, words):
    with pytest.raises(InputError) as caught:
        scope(BASE + marked.replace("@", ""))
    last = marked.split("; ")[-1]
    assert words in str(caught.value)
    assert caught.value.place.text == last.replace("@", "")
    assert caught.value.place.column == last.index("@") + 1


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("a, b ~ Uniform({u, v})", "a ~ Uniform({u, v}); b ~ Uniform({u, v})"),
        ("(a, b) | prize ~ Poisson(prize)", "a ~ Poisson(prize); b ~ Poisson(prize)"),
        ("m = 2 prize; a | prize ~ Poisson(m)", "m = 2 prize; a ~ Poisson(m)"),
        ("a | y, prize ~ Poisson(y[1] prize)", "a ~ Poisson(y[1] prize)"),
        (
            "a | H = fair, prize ~ Poisson(prize); a | prize, H = biased ~ Poisson(1)",
            "a | H = fair ~ Poisson(prize); a | H = biased ~ Poisson(1)",
        ),
    ],
)
def test_short_forms_of_a_draw(short, long):
    assert scope(BASE + short).statements == scope(BASE + long).statements


@pytest.mark.parametrize(
    "lines",
    [
        "a | not positive ~ Poisson(1); a | positive ~ Poisson(1 + positive)",
        "a | positive ~ Poisson(1)",
    ],
)
def test_a_bare_event_stays_a_case(lines):
    assert scope(BASE + lines).statements[-1].case == Var("positive")


def test_a_list_is_no_event():
    with pytest.raises(InputError, match="a list stands where an event is needed"):
        resolve("symbol n in {1..inf}; x[i] ~ Poisson(1) for i in {1..n}", "P(x)")


def test_only_a_symbol_can_be_varied():
    with pytest.raises(InputError, match="prize is not a symbol"):
        resolve(BASE, "Argmax(P(positive), prize)")
