"""A mean by its definition: over one variable, over all of them, or as a difference of two."""

from __future__ import annotations

from symbayes.kernel.algebra.cases import is_difference_defined, is_finite, may_be_infinite
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.evaluation.arithmetic import assignments
from symbayes.kernel.model.densities import is_tame
from symbayes.kernel.model.folding import folded
from symbayes.kernel.model.names import at_own, name_of
from symbayes.kernel.model.plates import Plate, statistics, with_stand_ins
from symbayes.kernel.rules.factorisation import Factorise
from symbayes.kernel.rules.probability import Definition, Marginalise
from symbayes.kernel.terms import TRUE, ZERO, Name, Over, Term, call, prob, times
from symbayes.printing.text import text
from symbayes.tactics import costs
from symbayes.tactics.expectations.means import grounded, is_infinite_throughout, mean_tactic
from symbayes.tactics.factorisation import factorised, plates
from symbayes.tactics.probabilities.posterior import has_closed_posterior
from symbayes.tactics.questions.refusals import no_mean
from symbayes.tactics.tactic import Chain


@mean_tactic("posterior", costs.VIA_LEMMA)
def over_its_distribution(chain: Chain) -> Lemma | None:
    """For a function of one variable."""
    network, ground, (data, _, fixed) = chain.network, grounded(chain), chain.conditions
    if len(ground.variables) != 1 or statistics(ground):
        return None
    x = ground.variables[0]
    if x in fixed or x in network.assignments(data)[0] or not has_closed_posterior(chain, x):
        return None
    body = times(folded(ground, {x: Name(name_of(x))}), prob(at_own(x), chain.term.children[1]))
    total = Over("sum", ((name_of(x), network.domain(x).members),), body)
    return chain.add(Marginalise(x), total).finish()


@mean_tactic("product rule", costs.LAST_RESORT)
def over_everything(chain: Chain) -> Lemma | None:
    """One sum over all the ancestors, where that converges absolutely."""
    square, (data, context, fixed) = _mean_square(chain), chain.conditions
    if square is not None and not _is_finite(chain, square):
        return None
    top = factorised(chain.network, data, fixed, chain.term.children[0])
    after = top if data == TRUE else call("div", top, prob(data, context))
    return chain.add(Factorise(data, context, square), after).finish()


@mean_tactic("positive and negative parts", costs.LAST_RESORT)
def by_parts(chain: Chain) -> Lemma | None:
    """Where the mean square does not show that it converges."""
    if (square := _mean_square(chain)) is None or _is_finite(chain, square):
        return None
    quantity, given = chain.term.children
    parts = [call("E", call("max", side, ZERO), given) for side in (quantity, -quantity)]
    values = [chain.planner.lemma(part, chain.scope).value for part in parts]
    if all(is_infinite_throughout(chain, value) for value in values):
        raise no_mean(chain.network, chain.goal, chain.planner.improper)
    sizes = list(map(chain.network.written.expression, values))
    if is_difference_defined(sizes):
        return chain.add(Definition(), parts[0] - parts[1]).finish()
    if any(map(may_be_infinite, sizes)):
        raise Unsupported(f"{text(chain.goal)} diverges one way, and may diverge the other way too")
    raise Unsupported(f"{text(chain.goal)} may diverge both ways")


def summarised(chain: Chain) -> tuple[Term, list[Plate]]:
    """The quantity with a variable for each statistic of known law, and the plates of those.

    All that is given is first shown to be possible.
    """
    grounded(chain)
    network, quantity, (data, context, fixed) = (
        chain.network,
        chain.term.children[0],
        chain.conditions,
    )
    if data != TRUE:
        chain.planner.evidence(data, context, chain.scope)
    groups = plates(network, network.terms.unfold(call("list", quantity, data)), fixed)
    return with_stand_ins(network, quantity, groups), groups


def _mean_square(chain: Chain) -> Lemma | None:
    """None if the mean is known to exist without it."""
    (quantity, given), (size, _) = chain.term.children, summarised(chain)
    if statistics(size) or is_tame(chain.network, size):
        return None
    return chain.planner.lemma(call("E", quantity**2, given), chain.scope)


def _is_finite(chain: Chain, lemma: Lemma) -> bool:
    cells = assignments(chain.network.listed(lemma.value))
    return all(is_finite(chain.network.written.expression(lemma.value, cell)) for cell in cells)
