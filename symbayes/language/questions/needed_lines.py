"""The mistakes in a model that show only once it is known which lines a question needs."""

from __future__ import annotations

from symbayes.kernel.errors import InputError
from symbayes.kernel.model.folding import folded
from symbayes.kernel.terms import FALSE, TRUE, TWIN, Term, both, call, has_question
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.questions.definedness import needed_by
from symbayes.language.questions.opening import conditions
from symbayes.printing.text import text


def check_needed_lines(network: CompiledModel, goal: Term) -> None:
    _check_deferred(network, goal)
    check_thresholds(network, goal)


def _check_deferred(network: CompiledModel, goal: Term) -> None:
    """Make the checks of the model that were put off, on the lines that the question needs."""
    if not network.deferred:
        return
    needed = {v.name for v in needed_by(network, goal)}
    own = {name.replace(TWIN, "") for name in needed}
    for pending in [pending for pending in network.deferred if pending[0] in own]:
        pending[1]()
        network.deferred.remove(pending)


def check_thresholds(network: CompiledModel, goal: Term) -> None:
    """Cases may miss or share a point of a continuous variable, unless that point is observed."""
    if not network.has_thresholds:
        return
    for given in conditions(goal):
        if has_question(given) or not given.names <= network.symbols.keys():
            continue
        fixed = network.assignments(given)[0]
        for variable in filter(network.is_drawn, needed_by(network, goal)):
            node = network.node(variable)
            tested = [v for v in node.parents if v in fixed and network.domain(v).is_continuous]
            if not tested or node.cases[0].event == TRUE:
                continue
            events = [folded(case.event, fixed) for case in node.cases if not case.is_otherwise]
            is_missed = len(events) == len(node.cases) and set(events) == {FALSE}
            if is_missed or events.count(TRUE) > 1:
                at = text(both(*(call("eq", v, fixed[v]) for v in tested)))
                count = "no" if is_missed else "more than one"
                raise InputError(
                    f"{count} case of {text(variable)} covers {at}",
                    "Put that value in exactly one case.",
                    node.cases[-1].place,
                )
