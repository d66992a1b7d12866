"""Real derivations with one part corrupted, and forged ones: the checker must reject each."""

import subprocess
import sys
from dataclasses import dataclass, replace
from random import Random

import pytest

import symbayes
from symbayes.kernel import derivation as rules
from symbayes.kernel import terms
from symbayes.kernel.derivation import Derivation, Lemma, Piece, Step
from symbayes.kernel.errors import Rejected
from symbayes.kernel.replay import check
from symbayes.kernel.terms import ONE, TRUE, Name, Num, Over, Table, call, num, operands, walk
from symbayes.language.questions.opening import opening
from tests.oracles import seeds
from tests.oracles.derivations import (
    COIN,
    DOORS,
    PROBLEMS,
    alone,
    nodes,
    resolve,
    solved,
    swapped,
)


def reject(name, corrupted):
    _, network, question = solved(name)
    with pytest.raises(Rejected):
        check(corrupted, network, question)


def first(name, kind, test=lambda node: True):
    return next(node for node in nodes(solved(name)[0], kind) if test(node))


def link(name, kind):
    """The first step by that kind of rule, with its lemma."""
    lemmas = solved(name)[0].lemmas() + list(solved(name)[0].evidence)
    return next((lemma, s) for lemma in lemmas for s in lemma.steps if type(s.rule) is kind)


def ending_in(name, lemma, step, new):
    """With one more lemma, which stops at the new step: so no later step can be what rejects it."""
    derivation = solved(name)[0]
    before = lemma.steps[: next(k for k, s in enumerate(lemma.steps) if s is step)]
    cut = replace(lemma, steps=(*before, new))
    extra = Lemma(ONE, (Step(rules.Algebra((cut,)), ONE),))
    return replace(derivation, evidence=(extra, *derivation.evidence))


def reject_step(name, kind, after=lambda term: term, rule=lambda rule: rule):
    lemma, step = link(name, kind)
    check(ending_in(name, lemma, step, step), *solved(name)[1:])
    reject(name, ending_in(name, lemma, step, Step(rule(step.rule), after(step.after))))


def numerals(term, path=()):
    """Not those of a membership test, which may be widened where 1/k! is zero anyway."""
    if isinstance(term, Num):
        yield path
    for k, child in enumerate(() if terms.head(term) == "in" else term.children):
        yield from numerals(child, (*path, k))


def raised(term, path):
    """With the number at that place larger by two: by one, C(5, 2) would keep its value."""
    if not path:
        return num(term.value + 2)
    children = list(term.children)
    children[path[0]] = raised(children[path[0]], path[1:])
    remaining = iter(children)
    return term.map(lambda _: next(remaining))


def changing(test, change):
    def corrupt(term):
        part = next(part for part in walk(term) if test(part))
        return terms.replace(term, {part: change(part)})

    return corrupt


def has_head(kind):
    return lambda term: terms.head(term) == kind


def is_sum(term):
    return isinstance(term, Over)


def over(members):
    return changing(is_sum, lambda s: replace(s, ranges=((s.ranges[0][0], members),)))


UNCONDITIONAL = changing(
    lambda t: terms.head(t) == "P" and t.children[1] != TRUE, lambda p: terms.prob(p.children[0])
)
HALF = ONE / 2


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_true_derivation_is_accepted(name):
    check(*solved(name))  # raises Rejected otherwise


@pytest.mark.parametrize(
    ("name", "kind", "corrupt"),
    [
        ("doors", rules.Bayes, UNCONDITIONAL),
        ("doors", rules.Bayes, lambda t: t.children[0]),
        ("doors", rules.Bayes, changing(has_head("mul"), lambda m: m.children[0])),
        ("doors", rules.Marginalise, UNCONDITIONAL),
        ("doors", rules.Marginalise, over(call("range", ONE, num(2)))),
        ("doors", rules.Tabulate, lambda t: ONE / 3),
        ("overlap", rules.ProductRule, changing(has_head("and"), lambda t: t.children[0])),
        ("test", rules.Definition, lambda t: call("div", *t.children[::-1])),
        ("test", rules.Expand, lambda t: t.children[0]),
        ("network", rules.Factorise, UNCONDITIONAL),
        ("network", rules.Factorise, lambda s: replace(s, ranges=s.ranges[1:])),
        (
            "network",
            rules.Factorise,
            lambda s: replace(s, body=terms.times(*operands(s.body, "mul")[:-1])),
        ),
        ("network", rules.Factorise, lambda s: replace(s, ranges=(s.ranges[0], *s.ranges))),
        ("network", rules.Eliminate, lambda t: t * 2),
        ("mode", rules.Marginalise, over(call("()", terms.ZERO, HALF))),
        ("mode", rules.Optimise, lambda t: HALF),
        ("mode", rules.Optimise, lambda t: call("set", t, ONE)),
        ("family", rules.Recognise, lambda t: call("Beta", num(9), num(5))),
        ("family", rules.Recognise, lambda t: call("Gamma", *t.children)),
        ("doors-table", rules.Recognise, lambda t: call("table", *t.children[:2])),
        ("doors-table", rules.Recognise, changing(has_head("div"), lambda t: HALF)),
        ("line", rules.Named, lambda t: t * 2),
        ("variance", rules.Definition, lambda t: t.children[0]),
        ("linear", rules.Linearity, lambda t: t.children[0]),
        ("interval", rules.Definition, lambda t: call("[]", *t.children[::-1])),
        ("region", rules.Factorise, changing(has_head("lt"), lambda t: call("gt", *t.children))),
        ("region", rules.Factorise, changing(has_head("lt"), lambda t: ONE)),
        ("quantile", rules.Invert, lambda t: t * 2),
        ("quantile", rules.Invert, lambda t: t / 2),
        ("median", rules.Invert, lambda t: t + 1),
        ("median", rules.Invert, lambda t: t - 1),
        ("narrowest", rules.Narrowest, lambda t: call("[]", t.children[0], num(2))),
        ("best", rules.Optimise, lambda t: t / 2),
        ("choice", rules.Optimise, lambda t: terms.Label("stay")),
        ("root", rules.Solve, lambda t: ONE / 3),
        ("root", rules.Solve, lambda t: call("set", ONE / 3, t)),
        ("least", rules.Solve, lambda t: t + 1),
        ("least", rules.Solve, lambda t: t - 1),
        ("limit", rules.Limit, lambda t: HALF),
        ("count", rules.Repeated, changing(has_head("binomial"), lambda t: ONE)),
        ("chain", rules.Induction, lambda t: 1 - t),
        ("random-length", rules.Truncate, changing(has_head("le"), lambda t: TRUE)),
        ("improper", rules.Improper, lambda t: ONE),
        ("cases", rules.ByCases, lambda t: t.children[1]),
    ],
)
def test_a_wrong_line(name, kind, corrupt):
    reject_step(name, kind, after=corrupt)


def test_a_wrong_exponent():
    lemma = first("family", Lemma, lambda each: any(map(has_head("pow"), walk(each.value))))
    higher = changing(has_head("pow"), lambda t: t.children[0] ** (t.children[1] + 1))
    step = lemma.steps[-1]
    reject("family", ending_in("family", lemma, step, replace(step, after=higher(step.after))))


def test_a_density_is_not_taken_for_a_mass():
    derivation = solved("mass")[0]
    step = first("mass", Step, lambda s: isinstance(s.rule, rules.PointMass))
    lemma = first("mass", Lemma, lambda each: any(s is step for s in each.steps))
    cut = replace(lemma, steps=(*lemma.steps[: lemma.steps.index(step)], Step(step.rule, HALF)))
    reject("mass", swapped(derivation, lemma, cut))


@pytest.mark.parametrize("column", [0, 1, 2, 3, 4])
def test_a_wrong_cell_of_the_printed_table(column):
    def corrupt(rule):
        row, *rest = rule.rows
        return replace(rule, rows=((*row[:column], row[column] + 1, *row[column + 1 :]), *rest))

    reject_step("doors", rules.Tabulate, rule=corrupt)


def test_a_missing_row_of_the_printed_table():
    reject_step("doors", rules.Tabulate, rule=lambda rule: replace(rule, rows=rule.rows[:-1]))


@pytest.mark.parametrize("name", ["network", "dice"])
@pytest.mark.parametrize("fault", ["doubled", "claimed zero"])
def test_a_wrong_cell_of_an_eliminated_table(name, fault):
    """The table is changed wherever it is used, and the derivation stops at its first use."""
    lemma, step = link(name, rules.Eliminate)
    move = next(m for m in reversed(step.rule.moves) if isinstance(m.output, Table))
    (key, cell), *rest = move.output.cells.items()
    cells = dict(rest if fault == "claimed zero" else [(key, 2 * cell), *rest])
    table = replace(move.output, cells=cells)
    after = terms.replace(step.after, {move.output: table})
    reject(name, ending_in(name, lemma, step, Step(swapped(step.rule, move.output, table), after)))


@pytest.mark.parametrize(
    ("name", "kind", "corrupt"),
    [
        ("network", rules.SumOut, lambda m: replace(m, inputs=m.inputs[1:])),
        ("network", rules.SumOut, lambda m: replace(m, members=call("set", ONE))),
        ("sum", rules.SolveFor, lambda m: replace(m, value=m.value + 1)),
        ("total", rules.Introduce, lambda m: replace(m, meaning=m.meaning + 1)),
        ("total", rules.Introduce, lambda m: replace(m, members=call("range", ONE, num(3)))),
        ("family", Piece, lambda p: replace(p, high=p.high / 2)),
        ("family", Piece, lambda p: replace(p, low=p.low - 1)),
        ("family", Piece, lambda p: replace(p, parameters=(*p.parameters[:-1], p.high + 8))),
        ("family", Piece, lambda p: replace(p, identity="gamma")),
        ("family", Piece, lambda p: replace(p, identity="by-inspection")),
        ("family", Piece, lambda p: replace(p, body=2 * p.body)),
        ("family", Piece, lambda p: replace(p, identity="diverges")),
        ("quantile", Piece, lambda p: replace(p, change="minus")),
        ("series", Piece, lambda p: replace(p, low=p.low + 1)),
        ("region", Piece, lambda p: replace(p, parameters=(p.parameters[0], 2 * p.parameters[1]))),
        ("line", Piece, lambda p: replace(p, parameters=p.parameters[:1])),
        ("chain", rules.Induction, lambda r: replace(r, power=r.power[::-1])),
        ("random-length", rules.Truncate, lambda r: replace(r, last=r.last - 1)),
        ("choice", rules.ByCases, lambda r: replace(r, cases=r.cases[1:])),
        ("doors", rules.Bayes, lambda r: replace(r, data=TRUE)),
        ("mode", rules.Optimise, lambda r: replace(r, function=solved("mode")[0].evidence[0])),
    ],
)
def test_a_wrong_witness(name, kind, corrupt):
    old = first(name, kind)
    reject(name, swapped(solved(name)[0], old, corrupt(old)))


@pytest.mark.parametrize("change", [lambda p: p[1:], lambda p: p[:-1], lambda p: (*p, p[0])])
def test_a_missing_or_repeated_piece_of_a_region(change):
    move = first("pieces", rules.Integrate, lambda m: len(m.pieces.get((), ())) > 1)
    corrupted = replace(move, pieces={(): change(move.pieces[()])})
    reject("pieces", swapped(solved("pieces")[0], move, corrupted))


@pytest.mark.parametrize("name", ["doors", "mean", "mode", "evidence", "line"])
def test_the_evidence_must_be_shown_possible(name):
    reject(name, replace(solved(name)[0], evidence=()))


def test_a_result_for_one_case_alone_says_so():
    derivation, network, question = solved("cases")
    rule = first("cases", rules.ByCases)
    one = swapped(derivation, rule, replace(rule, cases=rule.cases[1:]))
    assert check(one, network, question).provisos == [rule.cases[1][0]]


def test_an_unknown_rule():
    @dataclass(frozen=True)
    class Obviously(rules.Rule):
        pass

    reject_step("doors", rules.Bayes, rule=lambda rule: Obviously())


def test_a_derivation_that_stops_short():
    derivation = solved("doors")[0]
    short = replace(derivation.main, steps=derivation.main.steps[:1])
    reject("doors", replace(derivation, main=short))


@pytest.mark.parametrize(
    ("name", "model", "question"),
    [
        ("doors", DOORS, "P(prize = 1 | opened = 3)"),
        ("doors", DOORS, "P(opened = 3 | prize = 2)"),
        ("doors", DOORS, "P(prize = 2)"),
        ("doors", DOORS.replace("{1, prize}", "{1}"), None),
        ("mean", COIN.replace("2, 3", "3, 2"), None),
        ("mean", COIN.replace("10", "11"), None),
        ("network", PROBLEMS["network"][0].replace("0.5 c", "0.5 a"), None),
        ("chain", PROBLEMS["chain"][0].replace("0.6, rain: 0.4", "0.5, rain: 0.5"), None),
        ("test", PROBLEMS["test"][0].replace("0.2", "0.3"), None),
    ],
)
def test_another_question_or_another_model(name, model, question):
    term, network = resolve(model, question or PROBLEMS[name][1])
    with pytest.raises(Rejected):
        check(solved(name)[0], network, term)


def forge(model, text, build):
    question, network = resolve(model, text)
    with pytest.raises(Rejected):
        check(build(opening(network, question)), network, question)


def test_a_dropped_condition_that_matters():
    """Given c, which they both cause, a tells something about b."""
    model = "a ~ Bernoulli(1/2); b ~ Bernoulli(1/2); c ~ Bernoulli((1 + a + b) / 4)"
    _, network = resolve(model, "P(b)")
    a, b, c = map(terms.Var, "abc")
    at = call("eq", c, Name("c"))
    after = terms.summed([("c", network.domain(c).members)], terms.prob(b, at) * terms.prob(at, a))
    lemma = Lemma(terms.prob(b, a), (Step(rules.Marginalise(c, a), after),))
    with pytest.raises(Rejected, match="dropped"):
        check(Derivation(lemma), network, lemma.goal)


def test_an_answer_for_part_of_a_symbols_range():
    ranges = (("n", call("set", ONE)),)
    steps = Step(rules.Algebra(), HALF)
    model = "symbol n in {1..inf}; a ~ Bernoulli(1/(n + 1))"
    forge(model, "P(a)", lambda goal: alone(goal, steps, ranges=ranges))


def test_a_summary_of_a_lemma_for_part_of_a_symbols_range():
    model = "symbol n in {1..inf}; a ~ Bernoulli(1/(n + 1))"
    narrow = ("n", call("set", ONE))
    true = symbayes.Model.parse("a ~ Bernoulli(1/2)").ask("Dist(a)").derivation.main
    rule, table = true.steps[-1].rule, true.value
    function = replace(
        rule.function,
        steps=(Step(rules.Algebra(), HALF),),
        ranges=(narrow, *rule.function.ranges),
    )
    forge(model, "Dist(a)", lambda goal: alone(goal, Step(replace(rule, function=function), table)))


def test_evidence_that_is_possible_only_in_an_empty_range():
    def build(goal):
        empty = (("j", call("range", ONE, terms.ZERO)),)
        evidence = Lemma(terms.prob(goal.children[1]), (Step(rules.Algebra(), Name("j")),), empty)
        return alone(goal, Step(rules.Algebra(), HALF), evidence=(evidence,))

    forge("a ~ Bernoulli(0); b ~ Bernoulli(a/2)", "P(b | a)", build)


def test_evidence_that_is_never_worked_out():
    def build(goal):
        evidence = Lemma(terms.prob(goal.children[1]), ())
        return alone(goal, Step(rules.Algebra(), HALF), evidence=(evidence,))

    forge("c ~ Bernoulli(0); a ~ Exactly(c); b ~ Bernoulli(a/2)", "P(b | a)", build)


def test_an_answer_that_depends_on_an_improper_priors_constant():
    derivation, network, _ = solved("improper")
    lemma = next(each for each in derivation.evidence if "Z_r" in each.value.names)
    with pytest.raises(Rejected):
        check(Derivation(lemma), network, call("Density", *lemma.goal.children))


def every_step(name):
    derivation = solved(name)[0]
    lemmas = dict.fromkeys([*derivation.lemmas(), *derivation.evidence])
    return [(lemma, step) for lemma in lemmas for step in lemma.steps]


@pytest.mark.parametrize("seed", seeds(4))
@pytest.mark.parametrize("name", PROBLEMS)
def test_one_number_changed_in_one_step(name, seed):
    random = Random(f"{name}{seed}")
    places = [(*pair, path) for pair in every_step(name) for path in numerals(pair[1].after)]
    lemma, step, path = random.choice(places)
    if seed % 4 == 0:
        check(ending_in(name, lemma, step, step), *solved(name)[1:])
    reject(name, ending_in(name, lemma, step, replace(step, after=raised(step.after, path))))


def test_the_checker_does_not_import_the_engine():
    """The package's own __init__ imports everything, so a bare stand-in takes its place."""
    script = (
        "import sys, types; package = sys.modules['symbayes'] = types.ModuleType('symbayes');"
        f"package.__path__ = {list(symbayes.__path__)}; import symbayes.kernel.replay;"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120).split()
    assert "symbayes.kernel.rules.elimination.identities" in loaded
    assert {"symbayes.solvers.elimination", "symbayes.tactics"}.isdisjoint(loaded)
