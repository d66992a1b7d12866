"""The replay of a proof from the sum and product rules, and of a counter-example."""

from __future__ import annotations

import sympy
from sympy import S

from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import require
from symbayes.kernel.facts.knowledge import Knowledge, knowledge_of
from symbayes.kernel.facts.sample_space import probabilities, vanishes
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.facts.schemas import check_instance
from symbayes.kernel.rules.facts.witnesses import CounterExample, Instance, Rewrite
from symbayes.kernel.terms import ONE, Name, Over, Term, call, head, operands, substitute
from symbayes.language.questions.claims import covers, is_meaningful, opened, setting_of


def check_proof(lemma: Lemma, network: Network, claim: Term) -> None:
    """An equation is a chain from its left side to its right.

    An inequality is a chain from its larger side less its smaller to what cannot be negative.
    """
    claim = opened(network, claim)
    knowledge, (left, right) = setting_of(network, claim), claim.children
    if head(claim) == "eq":
        require((lemma.goal, lemma.value) == (left, right), "it proves something else")
    else:
        require(head(claim) in ("le", "ge"), "a strict inequality is not proved so")
        difference = left - right if head(claim) == "ge" else right - left
        require(lemma.goal == difference, "it proves something else")
        space, value = knowledge.space, knowledge.space.read(lemma.value)
        signs = network.assumed
        for x in space.unknowns(value):
            require(x in space.quantities, "a sum is left")
            signs = signs.given(x, (0, 1))
        require(signs.nonnegative(value), "it may be negative")
    _replay(lemma, knowledge)


def _replay(lemma: Lemma, knowledge: Knowledge) -> None:
    space = knowledge.space
    for before, step in lemma.links():
        rule = step.rule
        require(isinstance(rule, Rewrite), "the rule is not known")
        assert isinstance(rule, Rewrite)
        for used in rule.lemmas:
            _replay(used, knowledge)
        terms = call("list", before, step.after, *(i.relation for _, i in rule.changes))
        is_sound = all(is_meaningful(space.network, p) for p in probabilities(terms))
        require(is_sound, "a density is taken for a probability")
        values = {}
        for subject, instance in rule.changes:
            _check_rule(instance, rule, knowledge)
            x, left, right = map(space.read, (subject, *instance.relation.children))
            divisor = sympy.diff(left - right, x) if x.is_Symbol else S.Zero
            require(divisor != 0 and not divisor.has(x), "the equation is not solved for that")
            values[x] = -(left - right).xreplace({x: S.Zero}) / divisor
        first, second = (space.read(term, values) for term in (before, step.after))
        require(vanishes(first - second), "the two sides are not equal")


def _check_rule(instance: Instance, rule: Rewrite, knowledge: Knowledge) -> None:
    space, (left, right) = knowledge.space, instance.relation.children
    require(head(instance.relation) == "eq", "a rule is an equation")
    if instance.kind == "marginalisation":
        shown = [(space.read(x.value), space.read(x.goal)) for x in rule.lemmas]
        require((space.read(left), space.read(right)) in shown, "marginalisation is not derived")
    elif instance.kind == "sum" and isinstance(left, Over):
        require(left.op == "sum" and len(left.ranges) == 1 and right == ONE, "not the sum rule")
        require(head(left.body) == "P", "not the sum rule")
        (name, members), (event, given) = left.ranges[0], left.body.children
        require(head(event) == "eq" and event.children[1] == Name(name), "not the sum rule")
        require(name not in given.names, "the condition changes from term to term")
        require(covers(space.network, event.children[0], members), "the sum misses some values")
    else:
        require(instance.kind in ("sum", "product", "independence"), "it is not one of the rules")
        is_partition = right == ONE and all(head(part) == "P" for part in operands(left, "add"))
        require(instance.kind != "sum" or is_partition, "not the sum rule")
        check_instance(instance, knowledge)


def check_counter_example(example: CounterExample, network: Network, claim: Term) -> None:
    values = dict(example.settings)
    require(values.keys() <= network.symbols.keys(), "that is not a symbol")
    point = {
        sympy.Symbol(name): network.numbers.expression(x)
        for name, x in values.items()
        if name not in network.choices
    }
    for expr, signs in network.assumed.constraints:
        found = network.assumed.signs(expr.xreplace(point))
        require(not found.isdisjoint(signs), "a symbol is out of its range")
    require(
        all(x.is_Integer for n, x in point.items() if n in network.assumed.integers), "not whole"
    )
    network = network.setting(values)
    claim = opened(network, substitute(claim, values))
    knowledge = knowledge_of(network, claim)
    space, table = knowledge.space, [S.Zero] * knowledge.space.size
    for event, probability in example.cells:
        mask = space.mask(event)
        require(mask.bit_count() == 1, "an entry is not one cell of the table")
        table[mask.bit_length() - 1] += space.read(probability)
    require(all(x.is_Rational for x in table), "an entry is not a number")
    require(knowledge.allows(table), "the table breaks the model")
    require(knowledge.holds(claim, table) is False, "the claim holds in the table")
    for side, shown in zip(claim.children, (example.left, example.right), strict=True):
        require(vanishes(space.evaluate(side, table) - space.read(shown)), "a side is misstated")
