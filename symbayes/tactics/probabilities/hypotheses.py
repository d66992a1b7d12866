"""Outlines for a probability or a density: Bayes' theorem, marginalisation, the product rule."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from symbayes.kernel.algebra.cases import equal, may_be_infinite, open_tests
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.model import laws
from symbayes.kernel.model.densities import weight
from symbayes.kernel.model.folding import constant
from symbayes.kernel.model.names import at_own, name_of
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.plates import mentioned, observations
from symbayes.kernel.rules.factorisation import Factorise
from symbayes.kernel.rules.probability import Bayes, Definition, Marginalise, ProductRule
from symbayes.kernel.rules.substitution import Algebra, EachValue, Tabulate
from symbayes.kernel.terms import (
    INF,
    TRUE,
    Name,
    Over,
    Term,
    Var,
    both,
    call,
    head,
    operands,
    plus,
    prob,
    substitute,
    walk,
)
from symbayes.printing.text import text
from symbayes.solvers.integration.definite import Divergent
from symbayes.tactics.distributions.masses import by_family
from symbayes.tactics.factorisation import (
    Values,
    divided,
    factorised,
    is_upstream,
    narrowed,
    plates,
    without,
)
from symbayes.tactics.facts import from_facts
from symbayes.tactics.probabilities.repetition import (
    induction,
    peel,
    random_size,
    repeated,
    truncate,
)
from symbayes.tactics.tactic import Chain, is_plain, within

TABLE_ROWS = 12  # more hypotheses than this are summed without a table
FEW_HIDDEN = 3  # with more hidden variables than this, the engine chooses the order


def probability(chain: Chain) -> Lemma:
    network, (event, given) = chain.network, chain.goal.children
    if not network.propositions.settle(mentioned_directly(network, chain.goal)):
        return from_facts(chain)
    if (formula := network.formula(chain.goal)) is not None:
        if is_plain(formula):
            return chain.add(Algebra(), formula).lemma
        return (
            chain.finish()
            if chain.is_formula(formula, chain.scope) or formula.has(Over)
            else chain.lemma
        )
    if (along := induction(chain)) is not None:
        return along
    data, context = divided(network, event, given)
    if data == TRUE:
        return marginal(chain, None)
    posterior(chain, data, context)
    return chain.lemma if any(m for _, m in observations(network, event)) else chain.shrunk()


def mentioned_directly(network: Network, question: Term) -> list[Var]:
    return [v for v in network.terms.variables(*question.children) if not v.names]


def ratio(chain: Chain) -> Lemma:
    a, b, given = chain.goal.children
    if head(chain.goal) == "Odds":
        pair = prob(a, given), prob(b, given)
    else:
        pair = prob(given, a), prob(given, b)
        for hypothesis in (a, b):
            chain.planner.evidence(hypothesis, TRUE, chain.scope)
    chain.add(Definition(), call("div", *pair))
    found = [chain.planner.instance(side, chain.scope) for side in pair]
    top, bottom = (chain.network.written.expression(value) for _, value in found)
    assumed = chain.network.assumed
    if not assumed.nonzero(bottom) and equal(bottom, bottom * 0, assumed):
        if equal(top, bottom, assumed):
            raise InputError(f"{text(chain.term)} is 0/0: both probabilities are zero")
        if not may_be_infinite(top) and (assumed.positive(top) or not chain.scope):
            return chain.add(Algebra(tuple(lemma for lemma, _ in found)), INF).lemma
    chain.finish()
    return chain.shrunk()


def hidden(network: Network, event: Term, fixed: Values) -> list[Var]:
    """What has to be summed out; the items of a plate count as one variable or as none."""
    lifted = network.terms.unfold(event)
    groups = plates(network, lifted, fixed)
    found = list(dict.fromkeys(mentioned(network, without(lifted, groups), fixed)))
    known = {
        *network.assignments(event)[0],
        *network.certain([v for v in found if not v.names], fixed),
    }
    return [v for v in found if v not in known and not v.names]


def general(chain: Chain, variable: Var, goal: Term) -> Lemma:
    """A lemma that holds for every value of the variable."""
    own = (name_of(variable), chain.network.domain(variable).members)
    return chain.planner.lemma(goal, within(chain.scope, [own]))


def is_closed(lemma: Lemma, name: str) -> bool:
    """Whether no sum or integral that depends on the name is left standing."""
    return not any(
        isinstance(part, Over)
        and part.op == "sum"
        and name in part.names
        and head(part.ranges[0][1]) != "set"
        for part in walk(lemma.value)
    )


def _is_statistic(total: Over) -> bool:
    return total.body.has("index") or head(total.ranges[0][1]) == "set"


def marginal(chain: Chain, hypothesis: Var | None) -> Lemma:
    """P(event | context), by way of the hypothesis if there is one."""
    network = chain.network
    fixed = network.assignments(chain.goal.children[1])[0]
    if hypothesis is None:
        truncate(chain, fixed)
        peel(chain)
    event, context = chain.term.children
    if (counted := repeated(chain, fixed)) is not None:
        return counted
    hypothesis = hypothesis or random_size(network, event)
    unknown = hidden(network, event, fixed)
    if hypothesis is None and 0 < len(unknown) <= FEW_HIDDEN and not chain.scope:
        first = unknown[0]
        decides = any(network.domain(v).is_mixed for v in unknown[1:])
        is_cause = first not in network.terms.ground(event).variables
        if (len(unknown) == 1 or decides) and is_cause and _is_few(network, first):
            hypothesis = first
    if hypothesis is None or name_of(hypothesis) in chain.goal.names:
        return chain.add(Factorise(), factorised(network, event, fixed)).finish()
    at, domain = at_own(hypothesis), network.domain(hypothesis)
    ranges = ((name_of(hypothesis), domain.members),)
    if is_upstream(network, {**fixed, hypothesis: at.children[1]}, event):
        body = call("mul", prob(event, both(at, context)), prob(at, context))
        if not _by_value(network, hypothesis, unknown):
            general(chain, hypothesis, body.children[0])
    else:
        body = prob(both(at, event), context)
        general(chain, hypothesis, body)
    return summed_over(
        chain.add(Marginalise(hypothesis), Over("sum", ranges, body)), hypothesis, is_evidence=True
    )


def _is_few(network: Network, variable: Var) -> bool:
    return 0 < len(network.domain(variable).values or ()) <= TABLE_ROWS


def _by_value(network: Network, hypothesis: Var, unknown: list[Var]) -> bool:
    """Whether each hypothesis deserves a derivation of its own likelihood."""
    count, others = (
        len(network.domain(hypothesis).values or ()),
        [v for v in unknown if v != hypothesis],
    )
    is_rich = any(network.domain(v).values is None for v in others)
    return 0 < count <= (4 if is_rich or not others else 2) and len(others) <= (
        FEW_HIDDEN if is_rich else 1
    )


def _at(chain: Chain, term: Term, variable: Var, value: Term) -> Term:
    return chain.shortened(substitute(term, {name_of(variable): value}))


def summed_over(chain: Chain, variable: Var, *, is_evidence: bool = False) -> Lemma:
    """Finish a sum over one variable: term by term, in a table, or by the engine."""
    total = chain.term
    assert isinstance(total, Over)
    members = constant(total.ranges[0][1])
    count = members.count() if chain.network.domain(variable).values is not None else None
    if count is None or count > TABLE_ROWS or not chain.is_formula(total, chain.scope):
        return chain.finish()
    if count <= 2 or not is_evidence:
        return chain.finish()
    values = list(map(chain.value, members.each()))
    evaluate, rows = chain.network.written.expression, []
    used: dict[Lemma, None] = {}
    for value in values:
        found = [
            chain.planner.instance(_at(chain, f, variable, value), chain.scope)
            for f in operands(total.body, "mul")
        ]
        used |= dict.fromkeys(lemma for lemma, _ in found)
        cells = [cell for _, cell in found]
        rows.append((value, *cells, chain.write(evaluate(call("mul", *cells)))))
    whole = chain.write(evaluate(plus(*(row[-1] for row in rows))))
    goes_by_cases = next(open_tests(evaluate(whole)), None) is not None  # and so would each share
    if evaluate(whole) == 0 or may_be_infinite(evaluate(whole)) or goes_by_cases:
        return chain.finish()
    shares = (chain.write(evaluate(row[-1]) / evaluate(whole)) for row in rows)
    table = tuple((*row, share) for row, share in zip(rows, shares, strict=True))
    return chain.add(Tabulate(tuple(used), table), whole).lemma


def posterior(chain: Chain, data: Term, context: Term) -> Lemma:
    network, planner, (event, given) = chain.network, chain.planner, chain.goal.children
    fixed = network.assignments(context)[0]
    if context != TRUE:
        planner.evidence(context, TRUE, chain.scope)
    values, rest = network.assignments(event)
    variables = network.terms.ground(event).variables
    single = variables[0] if len(variables) == 1 and not variables[0].names else None
    if single is not None and (single in fixed or single in network.assignments(data)[0]):
        single = None
    is_value = single is not None and not rest and len(values) == 1
    if (
        single is not None
        and is_value
        and network.has_member(network.domain(single).members, values[single])
    ):
        own = Name(name_of(single))
        is_cause = is_upstream(network, {**fixed, single: own}, data)
        if is_cause and (values[single] == own or not network.domain(single).is_mixed):
            return _bayes(chain, single, data, context)
        is_finite = all(network.domain(v).values for v in hidden(network, data, fixed))
        if is_finite and _is_few(network, single) and _screen(chain, data, context) is None:
            planner.evidence(data, context, chain.scope, partial(marginal, hypothesis=single))
    elif single is not None and not is_value and by_posterior(chain, single, data, context):
        tests = weight(network, network.terms.ground(event), {single: Name(name_of(single))})
        members, tests = narrowed(network, {name_of(single): network.domain(single)}, tests)
        body = (
            call("mul", *tests, prob(at_own(single), given))
            if tests
            else prob(at_own(single), given)
        )
        return summed_over(
            chain.add(Marginalise(single), Over("sum", tuple(members.items()), body)), single
        )
    if (cause := _screen(chain, data, context)) is not None and (
        _is_either(chain, cause) or by_posterior(chain, cause, data, context)
    ):
        at = at_own(cause)
        body = call("mul", prob(event, both(at, context)), prob(at, given))
        ranges = ((name_of(cause), network.domain(cause).members),)
        return summed_over(chain.add(Marginalise(cause, data), Over("sum", ranges, body)), cause)
    planner.evidence(data, context, chain.scope)
    joint = prob(both(event, data), context)
    return chain.add(ProductRule(data, context), call("div", joint, prob(data, context))).finish()


def _is_either(chain: Chain, variable: Var) -> bool:
    """Whether it has two values, whose posteriors are then each derived in numbers."""
    return len(chain.network.domain(variable).values or ()) == 2 and not chain.scope


def _bayes(chain: Chain, hypothesis: Var, data: Term, context: Term) -> Lemma:
    network, event = chain.network, chain.goal.children[0]
    fixed, name = network.assignments(context)[0], name_of(hypothesis)
    likelihood = prob(data, both(at_own(hypothesis), context))
    outline: Callable[[Chain], Lemma] | None = partial(marginal, hypothesis=hypothesis)
    if _by_value(network, hypothesis, hidden(network, data, fixed)):
        if name in chain.goal.names:
            chain.planner.lemma(likelihood, chain.scope, partial(_each_value, variable=hypothesis))
    elif network.domain(hypothesis).values is None:
        try:
            prior = prob(at_own(hypothesis), context)  # a mixture may be a sum, left standing
            factors = [likelihood] if network.is_conditional(prior) else [likelihood, prior]
            if not all(is_closed(general(chain, hypothesis, f), name) for f in factors):
                outline = None
        except (Unsupported, Divergent):
            outline = None
    chain.planner.evidence(data, context, chain.scope, outline)
    top = call("mul", prob(data, both(event, context)), prob(event, context))
    return chain.add(Bayes(data, context), call("div", top, prob(data, context))).finish()


def _each_value(chain: Chain, variable: Var) -> Lemma:
    if chain.network.formula(chain.goal) is not None:
        return probability(chain)
    name, cases, used = name_of(variable), [], []
    for value in map(as_term, chain.network.domain(variable).values or ()):
        used.append(chain.planner.lemma(_at(chain, chain.goal, variable, value), chain.scope))
        cases.append((call("eq", Name(name), value), used[-1].value))
    return chain.add(EachValue(tuple(used), name), laws.by_cases(cases)).lemma


def _screen(chain: Chain, data: Term, context: Term) -> Var | None:
    """The one variable through which alone the data bear on the event, if there is one."""
    network, event = chain.network, chain.goal.children[0]
    fixed = network.assignments(context)[0]
    own, theirs = mentioned(network, event, fixed), set(mentioned(network, data, fixed))
    direct, observed = network.terms.ground(event).variables, network.assignments(data)[0]
    shared = [v for v in dict.fromkeys(own) if v in theirs and not v.names]
    for cause in reversed(shared if len(shared) <= FEW_HIDDEN else []):
        at = {**fixed, cause: Name(name_of(cause))}
        is_free = (
            cause not in direct and cause not in observed and name_of(cause) not in chain.goal.names
        )
        if is_free and is_upstream(network, at, event, data):
            return cause
    return None


def by_posterior(chain: Chain, variable: Var, data: Term, context: Term) -> bool:
    """Whether to derive the variable's distribution first: if so, it is derived."""
    network = chain.network
    if name_of(variable) in chain.goal.names:
        return False
    unknown = hidden(
        network, both(data, call("eq", variable, variable)), network.assignments(context)[0]
    )
    others = [network.domain(v) for v in unknown if v not in network.node(variable).targets]
    if network.domain(variable).values is None:
        if len(others) > FEW_HIDDEN or any(len(d.values or ()) > TABLE_ROWS for d in others):
            return False
    try:
        lemma = general(chain, variable, prob(at_own(variable), chain.term.children[-1]))
    except (Unsupported, Divergent):
        return False
    domain = network.domain(variable)
    if data != TRUE and domain.values is None and not domain.is_mixed and not chain.scope:
        if not any(
            isinstance(part, Over) and not _is_statistic(part) for part in walk(lemma.value)
        ):
            by_family(chain, variable, chain.term.children[-1])
    return is_closed(lemma, name_of(variable))
