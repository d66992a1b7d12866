"""An inner question may be replaced by its value.

Theorem. If g(v) is the value of a question at V = v, for all v outside a set that has probability 0
given C, then g(V) may stand for that question in any other that is given C.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from symbayes.kernel.context import Context
from symbayes.kernel.derivation import Derivation, Inner
from symbayes.kernel.errors import Unsupported, require
from symbayes.kernel.model.network import Network
from symbayes.kernel.terms import INTERVALS, TRUE, ZERO, Over, Term, call, head, prob
from symbayes.language.questions.arguments import Function
from symbayes.language.questions.inner import Site, excluded, is_almost_sure
from symbayes.language.resolution.vocabulary import has_question
from symbayes.printing.text import text


def exceptions(
    inner: Inner, site: Site, function: Function, provisos: Iterable[Term], network: Network
) -> Iterator[tuple[Derivation, Term]]:
    """For each condition on the arguments, the derivation and the question that show it is met."""
    shown = iter(inner.exceptions)
    for proviso in provisos:
        if not function.is_about_arguments(proviso):
            continue
        if has_question(proviso):
            if not is_almost_sure(network, site, function, proviso):
                raise _unsure(site, proviso)
            continue
        derivation = next(shown, None)
        require(derivation is not None, "an inner question is not shown to have a value")
        assert derivation is not None
        is_null = Context(network, derivation.main.ranges).same(derivation.main.value, ZERO)
        require(is_null, "an inner question may have no value")
        yield derivation, prob(call("holds", excluded(function, proviso)), site.given or TRUE)


def passed_on(
    site: Site, function: Function, provisos: Iterable[Term], network: Network
) -> Iterator[Term]:
    """The conditions on symbols alone. One on an index is a condition on every term of its sum."""
    for proviso in provisos:
        if function.is_about_arguments(proviso):
            continue
        proviso = function.in_variables(proviso)
        if proviso.names & site.varied or (site.varied and has_question(proviso)):
            raise _unsure(site, proviso)  # the optimum may lie just where it fails
        for name, members in reversed(site.indices):
            if name not in proviso.names:
                continue
            if head(proviso) == "ne" and proviso.names == {name} and head(members) in INTERVALS:
                if not has_question(proviso):  # single points weigh nothing in an integral
                    break
            is_evidence = head(proviso) == "gt" and head(proviso.children[0]) == "P"
            free = network.symbols.keys() if has_question(proviso) else proviso.names
            if not is_evidence and free <= dict(site.indices).keys():
                raise _unsure(site, proviso)
            proviso = Over("all", ((name, members),), proviso)
        else:
            yield proviso


def _unsure(site: Site, proviso: Term) -> Unsupported:
    cause = f"{text(site.question)} has a value only where {text(proviso)}"
    return Unsupported(f"{cause}, and that is not shown of every value that it is needed at")
