"""The checker's view of a model shares only the compiled lines, and their conditionals."""

import dataclasses
from fractions import Fraction
from types import MappingProxyType, SimpleNamespace

import pytest
import sympy

from symbayes import Model
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Lemma, Step
from symbayes.kernel.errors import Rejected
from symbayes.kernel.evaluation.arithmetic import operations
from symbayes.kernel.model.domains import listed
from symbayes.kernel.model.laws import normaliser
from symbayes.kernel.terms import ONE, ZERO, Name, Over, Term, Var, call, num, prob
from symbayes.language.notation.parse import Origin, parse_expression
from symbayes.language.questions.posing import check

OPERATIONS = [operations(unevaluated=way) for way in (True, False)]  # code, and not memory
CASES = [
    ("x ~ {1: 1/3, 0: 2/3}; y | x ~ {1: 0.9, 0: 0.1}; y | not x ~ {1: 0.2, 0: 0.8}", "P(x | y)"),
    ("symbol a in (0, inf); p ~ Beta(a, 2); k ~ Binomial(5, p)", "E(p | k = 2)"),
    ("symbol n in {1..inf}; x[i] ~ Bernoulli(1/2) for i in {1..n}", "E(sum(x))"),
    ("P(A) = 0.3; P(B | A) = 0.5; P(B | not A) = 0.1", "P(A | B)"),
]


def solved(lines, question):
    model = Model.parse(lines.replace("; ", "\n"))
    result = model.ask(question)
    asked, _ = model.resolved(parse_expression(question, Origin("<test>")), {})
    return result.derivation, result.network, asked


def containers(start, *, without=()):
    """Each dict, list and set that is held by `start`, or by our own objects that it holds."""
    found, seen, waiting = [], set(map(id, (*without, *OPERATIONS))), [start]
    while waiting:
        if id(each := waiting.pop()) in seen or isinstance(each, Term):
            continue
        seen.add(id(each))
        if isinstance(each, dict | list | set):
            found.append(each)
        if isinstance(each, dict | MappingProxyType):
            waiting += each.values()
        elif isinstance(each, list | set | tuple | frozenset):
            waiting += each
        elif type(each).__module__.startswith("symbayes."):
            is_compiled = type(each).__module__.startswith("symbayes.language.compiling.")
            is_private = is_compiled and not hasattr(each, "for_kernel")
            own = getattr(each, "__dict__", {}).items()
            waiting += [x for name, x in own if not (is_private and name.startswith("_"))]
    return found


def shared(network):
    """The kernel's private memory of conditionals, which the search can only put questions to."""
    return [network._shared, *network._shared.values()]


def spoil(network):
    """Put rubbish in all that the search's view remembers, and in all that it is handed."""
    for each in containers(network, without=[network.for_kernel(), *shared(network)]):
        if isinstance(each, dict):
            each.update(dict.fromkeys(each, "rubbish"))
        else:
            each.clear()


@pytest.mark.parametrize(("lines", "question"), CASES)
def test_no_verdict_changes_when_the_searchs_view_is_spoilt(lines, question):
    derivation, network, asked = solved(lines, question)
    main = derivation.main
    fresh = dataclasses.replace(derivation, main=Lemma(main.goal, main.steps, main.ranges))
    wrong = (*main.steps[:-1], Step(main.steps[-1].rule, main.value + 1))
    forged = dataclasses.replace(derivation, main=Lemma(main.goal, wrong, main.ranges))
    provisos = check(derivation, network, asked).provisos
    spoil(network)
    assert check(fresh, network, asked).provisos == provisos
    with pytest.raises(Rejected):
        check(forged, network, asked)


@pytest.mark.parametrize(("lines", "question"), CASES)
def test_the_two_views_share_no_container(lines, question):
    _, network, _ = solved(lines, question)
    kernels = network.for_kernel()
    searchs = containers(network, without=[kernels, *shared(network)])
    assert any(searchs)
    assert set(map(id, searchs)).isdisjoint(map(id, containers(kernels)))
    assert kernels.assumed is not network.assumed


def test_a_false_formula_in_the_search_does_not_reach_the_kernel():
    _, network, _ = solved("p ~ Beta(2, 1)", "E(p)")
    density, wrong = prob(call("eq", Var("p"), num(Fraction(1, 4)))), num(7)
    vars(network)["_conditionals"] = SimpleNamespace(formula=lambda _: wrong, table=lambda _: None)
    assert Context(network).same(density, wrong)
    assert not Context(network.for_kernel()).same(density, wrong)
    assert Context(network.for_kernel()).same(density, ONE / 2)


def test_a_conditional_is_worked_out_once_for_both_views():
    _, network, _ = solved("p ~ Beta(2, 3); x ~ {1: 1/3, 0: 2/3}", "E(p)")
    ranges, x = [("t", call("()", ZERO, ONE))], prob(call("eq", Var("x"), Name("x")))
    density = prob(call("eq", Var("p"), Name("t")))
    searchs, kernels = network.within(ranges), network.for_kernel().within(ranges)
    assert searchs.formula(density) is kernels.formula(density) is not None
    assert searchs.table(x) is kernels.table(x) is not None


def test_a_formula_found_under_some_ranges_is_not_used_outside_them():
    _, network, _ = solved("p ~ Beta(2, 1)", "E(p)")
    density, outside = prob(call("eq", Var("p"), Name("t"))), {"t": 3}
    inner = network.within([("t", call("()", ZERO, ONE))])
    assert inner.numbers(density, outside) == 6
    assert network.for_kernel().numbers(density, outside) == 0


def test_the_name_of_a_total_weight_does_not_depend_on_what_has_been_read():
    lines = "symbol n in {2..inf}; m[i] ~ Proportional(m[i]^i, (0, inf)) for i in {1..n}"
    _, network, _ = solved(f"{lines}; k ~ Bernoulli(1/2)", "P(k)")
    node = network.node(Var("m", (num(2),)))
    total = normaliser(node.cases[0].law, node.targets)
    unread = type(network).of(network.statements)
    assert unread.terms.constant_for(total) == network.terms.constant_for(total) == "Z_m"
    assert unread.terms.constant_for(total.map(lambda part: part + 1)) is None


def test_what_is_derived_from_the_kernels_view_is_the_kernels():
    _, network, _ = solved("symbol a in (0, 2); x ~ Uniform(0, a)", "E(x)")
    kernels, ranges = network.for_kernel(), [("i", call("range", ONE, num(3)))]
    below = call("lt", Name("a"), ONE)
    assert network.for_kernel() is kernels is kernels.for_kernel()
    for derive in (lambda x: x.within(ranges), lambda x: x.meeting(below)[0]):
        assert derive(kernels).for_kernel() is derive(kernels) is not derive(network)
        assert derive(kernels).assumed is not derive(network).assumed


def test_a_domain_does_not_depend_on_the_ranges_under_which_it_was_first_asked_for():
    lines = "symbol a in (0, inf)\nk ~ Bernoulli(1/2)\nx ~ Uniform(0, max(a, 1))"
    network = Model.parse(lines).ask("P(k)").network.setting({"unused": ONE})
    network.within([("a", call("()", ZERO, ONE))]).domain(Var("x"))
    assert network.for_kernel().domain(Var("x")).span.high.has(sympy.Symbol("a"))


def test_statistics_whose_hashes_are_equal_have_stand_ins_of_their_own():
    _, network, _ = solved(*CASES[2])
    runs = (call("range", num(start), Name("n")) for start in (-1, -2))
    first, second = (Over("sum", (("i", run),), Var("x", (Name("i"),))) for run in runs)
    few, many = listed([0, 1]), listed([0, 1, 2])
    assert hash(first) == hash(second)
    stand_ins = network.stand_in(first, few), network.stand_in(second, many)
    assert list(map(network.domain, stand_ins)) == [few, many]


def test_a_view_is_frozen():
    _, network, _ = solved(*CASES[1])
    with pytest.raises(dataclasses.FrozenInstanceError):
        network.assumed = Assumptions()
    for mapping in (network.symbols, network.ranges, network.terms.lines):
        with pytest.raises(TypeError):
            mapping["a"] = None
