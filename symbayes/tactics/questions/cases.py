"""A question in one formula, or else for each value of a symbol in turn."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from symbayes.kernel.algebra.cases import equal
from symbayes.kernel.derivation import Derivation, Lemma
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.model import laws
from symbayes.kernel.model.plates import mentioned
from symbayes.kernel.rules.by_cases import ByCases
from symbayes.kernel.terms import QUESTIONS, TRUE, Name, Num, Term, call, head, substitute
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.questions.opening import reopened
from symbayes.tactics import costs
from symbayes.tactics.tactic import Chain, Scope, tactic

Case = tuple[Term, Derivation]  # a condition on the symbols, and the derivation under it
MOST_VALUES = 999  # a symbol with more is never gone through
_ARITHMETIC = frozenset([Num, Name, "add", "neg", "mul", "div", "pow"])


@tactic("directly", ["question"], costs.LOOK_UP)
def directly(chain: Chain) -> Lemma | None:
    """With the symbols left as symbols."""
    return None if _listed(chain) else chain.planner.lemma(chain.goal, ())


@tactic("cases", ["question"], costs.VIA_LEMMA, is_remedy=True)
def by_values(chain: Chain) -> Lemma | None:
    """For a symbol that is listed, or has few values."""
    if chain.failure is not None and not isinstance(chain.failure, Unsupported):
        return None
    if not (names := symbols_to_list(chain)):
        return None
    name, domain = names[0], chain.network.symbols[names[0]]
    found = in_cases(chain, [call("eq", Name(name), as_term(x)) for x in domain.values or ()])
    line = _straight_line(chain, found) if name in chain.planner.framing.listed else None
    return joined(chain, found, ((name, domain.members),), line).lemma


def _listed(chain: Chain) -> list[str]:
    """The symbols that cannot stay symbolic: those that the question lists, and labels."""
    network, listed = chain.network, chain.planner.framing.listed
    labels = [name for name in network.choices if _depends(network, chain.goal, name)]
    return [name for name in network.symbols if name in listed] + labels


def symbols_to_list(chain: Chain) -> list[str]:
    symbols = chain.network.symbols
    few = [name for name in symbols if 0 < len(symbols[name].values or ()) <= costs.FEW_CASES]
    return _listed(chain) or [name for name in few if _depends(chain.network, chain.goal, name)]


def _depends(network: CompiledModel, goal: Term, name: str) -> bool:
    roles = QUESTIONS.get(head(goal), ())
    if "symbol" in roles and goal.children[1] == Name(name):
        return False
    if "given" not in roles:
        return goal == Name(name) or any(_depends(network, part, name) for part in goal.children)
    if len(network.symbols[name].values or ()) > MOST_VALUES:
        return False
    subject = call("list", *goal.children)
    ground, relations = network.terms.ground(subject), network.propositions.relations
    if name in ground.names or any(name in relation.names for relation, _ in relations):
        return True
    if not network.propositions.settle(ground.variables):
        return False
    lines = network.terms.lines
    drawn = (v for v in mentioned(network, subject, {}) if not v.names and v.name in lines)
    cases = (case for variable in drawn for case in network.node(variable).cases)
    return any(name in case.event.names | case.law.names for case in cases)


def in_cases(chain: Chain, conditions: Sequence[Term]) -> list[Case]:
    """A whole question that has no answer in some cases is answered in the others."""
    planner, found, faults = chain.planner, [], []
    is_whole, framing = chain.goal == planner.question, planner.framing
    varied = framing.varied if is_whole else framing.varied.union(chain.network.symbols)
    for condition in conditions:
        try:
            inner, known = chain.network.meeting(condition)
            question = substitute(reopened(chain.goal), known)
            found.append((condition, planner.derive(inner, question, framing.listed, varied)))
        except InputError as error:
            if not is_whole:
                raise
            faults.append(error)
    if not found:
        raise faults[0]
    return found


def joined(chain: Chain, found: list[Case], scope: Scope, formula: Term | None = None) -> Chain:
    """The cases as one value, for all values of the symbols that they go through."""
    names = (name for _, case in found for name, _ in case.main.ranges)
    ranges = dict(scope) | {name: chain.network.symbols[name].members for name in names}
    values = [(condition, case.main.value) for condition, case in found]
    after = formula or laws.by_cases([*values[:-1], (TRUE, values[-1][1])])
    return Chain(chain.planner, chain.goal, tuple(ranges.items())).add(ByCases(tuple(found)), after)


def _straight_line(chain: Chain, cases: Sequence[Case]) -> Term | None:
    """The line through the answers, if they are all alike, or are three or more and lie on one."""
    answers = [derivation.main.value for _, derivation in cases]
    if head(chain.goal) == "Dist":
        return None
    if len(set(answers)) == 1:
        return answers[0]
    points = [condition.children[1] for condition, _ in cases]
    is_plain = all(term.kinds <= _ARITHMETIC for term in (*points, *answers))
    if len(cases) < 3 or not is_plain or any(derivation.main.ranges for _, derivation in cases):
        return None
    read, assumed = chain.network.written.expression, chain.network.assumed
    xs, ys = list(map(read, points)), list(map(read, answers))
    slope = (ys[1] - ys[0]) / (xs[1] - xs[0])
    if not all(equal(ys[0] + slope * (x - xs[0]), y, assumed) for x, y in zip(xs, ys, strict=True)):
        return None
    return chain.write(sympy.expand(ys[0] + slope * (read(cases[0][0].children[0]) - xs[0])))
