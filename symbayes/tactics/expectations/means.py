"""What the tactics for an expectation share: how they begin and end, and the test of a mean."""

from __future__ import annotations

from collections.abc import Callable

from symbayes.kernel.algebra.calculus import doubt
from symbayes.kernel.algebra.cases import is_finite, may_be_infinite, open_tests
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.rules.expectation import may_diverge
from symbayes.kernel.terms import ONE, TRUE, Over, Term, both, head, prob
from symbayes.printing.text import text
from symbayes.solvers.integration.definite import Divergent
from symbayes.tactics import costs
from symbayes.tactics.calculation.endings import shrunk
from symbayes.tactics.questions.refusals import no_mean
from symbayes.tactics.tactic import Argument, Chain, Tactic, tactic


def mean_tactic(name: str, cost: int) -> Callable[[Argument], Tactic]:
    """A tactic for E, in which a divergent integral is explained and the data's width cancels."""

    def decorate(argue: Argument) -> Tactic:
        def attempt(chain: Chain) -> Lemma | None:
            try:
                lemma = argue(chain)
            except Divergent as error:
                if error.both_ways:
                    raise no_mean(chain.network, chain.goal, chain.planner.improper) from None
                cause = f"the integral over {error.name} diverges for some values of the rest"
                raise Unsupported(cause) from None
            return None if lemma is None else shrunk(chain, lemma)

        return Tactic(name, ("E",), cost, attempt)

    return decorate


def grounded(chain: Chain) -> Term:
    """The quantity in drawn variables, once the context is shown to be possible."""
    quantity = chain.term.children[0]
    ground = chain.network.terms.ground(quantity)
    if head(ground) == "list":
        raise InputError(f"{text(quantity)} is a list", "Ask about one entry, or about the sum.")
    if chain.conditions.context != TRUE:
        chain.planner.evidence(chain.conditions.context, TRUE, chain.scope)
    return ground


def bound_on(chain: Chain, total: Over, size: Term) -> Lemma | None:
    """The lemma that the size of an infinite series is finite, if its signs call for one."""
    if not may_diverge(chain.network, total):
        return None
    lemma = Chain(chain.planner, size, chain.scope).finish()
    if not is_finite(chain.network.written.expression(lemma.value)):
        raise Unsupported(f"the series {text(total)} is not shown to converge")
    return lemma


def is_infinite_throughout(chain: Chain, mean: Term) -> bool:
    """Raises Undecided if it is infinite for only some values of the symbols."""
    value = chain.network.written.expression(mean)
    if may_be_infinite(value) and next(open_tests(value), None) is not None:
        raise doubt(f"whether {text(chain.goal)} exists depends on the symbols", value)
    return may_be_infinite(value)


@tactic("facts", ["open E"], costs.THEOREM)
def of_open_facts(chain: Chain) -> Lemma:
    """A refusal, which says what is left open if even the variables' joint probability is."""
    network = chain.network
    variables = [v for v in network.terms.variables(*chain.goal.children) if not v.names]
    chain.planner.lemma(prob(both(*(network.takes(v, ONE) for v in variables))), chain.scope)
    raise Unsupported("an expectation needs facts that are a table of priors and likelihoods")
