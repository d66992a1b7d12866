"""Whatever reads or checks a model stops at the time limit, in the caller's own process too."""

from pathlib import Path

import pytest

import symbayes

NO_TIME = 1e-9  # seconds: over by the first look at the clock
MODELS = {
    "a parameter": "x ~ Uniform({1..n})\ny ~ Uniform({1..3})\nw ~ Binomial(x - y + 3, 1/2)",
    "a long plate": "x[i] ~ Bernoulli(1/(i + n)) for i in {1..5000}",
    "facts": "P(A) = 1/2\nP(B) = 1/n\nP(A or B) = 2/3",
}
ENTRIES = {
    "parse": lambda model: symbayes.Model.parse(model),
    "load": lambda _: symbayes.load("a.toml"),
    "Sheet": lambda _: symbayes.Sheet("a.toml"),
    "mark": lambda _: symbayes.mark("a.toml", "class.csv"),
}


@pytest.fixture(params=MODELS)
def model(request, tmp_path, monkeypatch):
    """Its problem file shows a constant, so that reading the file checks the model."""
    monkeypatch.chdir(tmp_path)
    model = "n = 3\n" + MODELS[request.param]
    rest = "[variants]\nn = [3, 4]\n[[part]]\nask = 'P(n = 3)'"
    Path("a.toml").write_text(f"statement = '\\var{{n}}'\nmodel = '''{model}'''\n{rest}")
    Path("class.csv").write_text("name,Q1\nAda,1")
    return model


@pytest.mark.parametrize("entry", ENTRIES)
def test_reading_a_model_stops_at_the_limit(model, entry):
    with symbayes.limits(seconds=NO_TIME), pytest.raises(symbayes.Unsupported, match="seconds"):
        ENTRIES[entry](model)


@pytest.mark.parametrize("model", ["a parameter"], indirect=True)
def test_a_variant_stops_at_the_limit_and_can_be_drawn_again(model):
    problem = symbayes.load("a.toml")
    with symbayes.limits(seconds=NO_TIME), pytest.raises(symbayes.Unsupported, match="seconds"):
        symbayes.variant(problem, 0, 1)
    assert symbayes.variant(problem, 0, 1).solve()[0].exact in (0, 1)
