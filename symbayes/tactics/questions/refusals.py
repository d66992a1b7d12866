"""Questions that have no answer, and why: impossible evidence, improper distributions."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import S

from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.calculus import doubt
from symbayes.kernel.algebra.cases import equal, is_finite, may_be_infinite, open_tests, settle
from symbayes.kernel.algebra.values import holds_any, put
from symbayes.kernel.derivation import Derivation, Lemma
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.functions import Expr, Item, symbols_in
from symbayes.kernel.model.conditionals import WIDTH
from symbayes.kernel.model.folding import is_constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.rules.elimination.eliminate import Eliminate
from symbayes.kernel.rules.elimination.moves import Integrate
from symbayes.kernel.rules.elimination.pieces import Diverges
from symbayes.kernel.rules.improper import hidden_constants, is_infinite_total
from symbayes.kernel.terms import (
    QUESTIONS,
    TRUE,
    Over,
    Term,
    Var,
    both,
    call,
    has_question,
    head,
    replace,
    walk,
)
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.questions.definedness import needed_by
from symbayes.language.questions.needed_lines import check_needed_lines, check_thresholds
from symbayes.language.resolution.statements import Draw, targets_of
from symbayes.printing.text import text
from symbayes.solvers.forms.writer import Style, Writer


def check_evidence(network: CompiledModel, lemma: Lemma, *, is_given: bool) -> None:
    """A condition that only the plan brought in is no fault of the question's."""
    value = settle(network.written.expression(lemma.value), network.assumed)
    constants = {x: S.One for x in symbols_in(value) if x.name in network.constants.values()}
    scaled = put(value, constants)
    if may_be_infinite(value) and next(open_tests(value), None) is None:
        raise _diverges(lemma)
    if may_be_infinite(value) and not holds_any(
        value, Item
    ):  # of data, the result states the condition
        raise doubt("whether the posterior is proper depends on the symbols", value)
    if constants and not symbols_in(scaled) and not is_finite(scaled):
        raise Unsupported("the posterior is not shown to be proper", "Use a proper prior.")
    if not network.assumed.nonzero(value) and equal(value, value * 0, network.assumed):
        _check_totals(network, Derivation(lemma))
        check_thresholds(network, call("P", TRUE, both(*lemma.goal.children)))
        if not is_given:
            raise Unsupported(f"the derivation would need to divide by {text(lemma.goal)} = 0")
        raise _impossible(network, *lemma.goal.children)


def _check_totals(network: CompiledModel, derivation: Derivation) -> None:
    """An improper prior whose weight depends on other variables has a constant for each value."""
    for lemma in derivation.lemmas() if network.constants else ():
        if isinstance(total := lemma.goal, Over) and is_infinite_total(lemma, network):
            lines = network.terms.lines[total.ranges[0][0].rstrip("'").partition("[")[0]]
            line = next(line for line in lines if line in network.constants)
            name = text(targets_of(line)[0])
            raise InputError(
                f"the prior of {name} is improper and depends on other variables, so the result"
                " depends on an arbitrary constant for each of their values",
                f"Give {name} a proper prior, or a weight in {name} alone.",
                line.place,
            )


def no_mean(network: CompiledModel, goal: Term, improper: frozenset[str]) -> InputError:
    """The error for a mean that diverges both ways, given the improper constants that were met."""
    informed = {v.name for v in needed_by(network, goal.children[1])}
    for line, name in network.constants.items():
        if name in improper and informed.isdisjoint(v.name for v in line.targets[0].variables):
            return _arbitrary(text(goal), line)
    cause = (
        f"the mean {text(goal)} does not exist: the distribution is proper, but both tails diverge"
    )
    return InputError(cause, "Ask for the Median or a Quantile instead.")


def _arbitrary(subject: str, line: Draw) -> InputError:
    cause = f"{subject} depends on the arbitrary constant of an improper prior"
    return InputError(cause, f"Give {text(line.targets[0])} a proper prior.", line.place)


def _impossible(network: CompiledModel, data: Term, context: Term) -> InputError:
    given = f" given {text(context)}" if context != TRUE else ""
    cause = f"the condition {text(data)} has probability 0{given}"
    for variable, value in network.assignments(data)[0].items():
        if isinstance(variable, Var) and is_constant(value) and not variable.names:
            members = network.domain(variable).members
            closed = call("[]", *members.children) if head(members) == "()" else members
            if not members.names and not network.has_member(closed, value):
                outside = f"{name_of(variable)} = {text(value)} is outside the support"
                cause += f": the data are impossible, as {outside} {text(members)}"
                break
    return InputError(
        cause, "Nothing can be inferred from what cannot happen. Check the data and the model."
    )


def _diverges(lemma: Lemma) -> InputError:
    for step in lemma.steps:
        for move in step.rule.moves if isinstance(step.rule, Eliminate) else ():
            for pieces in move.pieces.values() if isinstance(move, Integrate) else ():
                if ends := [p.method.end for p in pieces if isinstance(p.method, Diverges)]:
                    return improper(move.name, ends)
    return improper("", [])


def improper(name: str, ends: Sequence[Expr]) -> InputError:
    near = f" near {name} = {text(Writer(Assumptions(), Style())(ends[0]))}" if ends else ""
    cause = f"the posterior is improper: it cannot be normalised{near}"
    return InputError(cause, "Use a proper prior, or more data.")


def _check_infinities(network: CompiledModel, derivation: Derivation) -> None:
    """Within a sum, 0 times anything is 0. Between two answers, 0 times infinity is nothing."""
    main = derivation.main
    if "given" in QUESTIONS.get(head(main.goal), ()):
        return
    values = {x.goal: x.value for x in derivation.lemmas() if head(x.goal) in QUESTIONS}
    if not any(value.has("inf") for value in values.values()):
        return
    for part in walk(main.goal):
        sides = [replace(side, values) for side in part.children if head(part) == "mul"]
        sizes = [network.written.expression(x) for x in sides if not has_question(x)]
        if has_question(part) and any(map(may_be_infinite, sizes)):
            for size in (size for size in sizes if not may_be_infinite(size)):
                if equal(size, S.Zero, network.assumed):
                    raise InputError(f"{text(part)} is not defined: it is 0 times infinity")
                if not network.assumed.nonzero(size):
                    raise doubt("whether this is 0 times infinity depends on the symbols", size)


def arbitrary_constants(network: CompiledModel, derivation: Derivation) -> set[str]:
    """The names of priors' totals on which the result depends, openly or not."""
    if not network.constants:
        return set()
    return hidden_constants(derivation, network) | (
        derivation.main.value.names & network.terms.normalisers
    )


def check_result(network: CompiledModel, derivation: Derivation) -> None:
    """Say in the user's terms why the kernel would not pass it."""
    goal, value = derivation.main.goal, derivation.main.value
    check_needed_lines(network, goal)
    _check_totals(network, derivation)
    _check_infinities(network, derivation)
    arbitrary = arbitrary_constants(network, derivation)
    for line, name in network.constants.items():
        if name in arbitrary:
            raise _arbitrary("the Bayes factor" if goal.has("BayesFactor") else text(goal), line)
    if WIDTH.name in value.names or value.has("delta", "observed"):
        cause = "the result mixes a point mass with a density"
        raise Unsupported(cause, "Ask for each part by itself.")
