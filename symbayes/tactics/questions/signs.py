"""Where the way on depends on a comparison of symbols, each side of it in turn."""

from __future__ import annotations

from symbayes.kernel.algebra.calculus import Undecided
from symbayes.kernel.algebra.cases import open_tests
from symbayes.kernel.algebra.products import factorise
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import InputError
from symbayes.kernel.functions import Positive, symbols_in
from symbayes.kernel.terms import QUESTIONS, Label, Term, call, head, walk
from symbayes.language.resolution.statements import Assume
from symbayes.solvers.forms.writer import Writer
from symbayes.tactics import costs
from symbayes.tactics.calculation.endings import simplified
from symbayes.tactics.questions.cases import in_cases, joined, symbols_to_list
from symbayes.tactics.tactic import Chain, tactic

MOST_SPLITS = 4  # each doubles the number of derivations


@tactic("cases", ["question"], costs.VIA_LEMMA, is_remedy=True)
def by_sign(chain: Chain) -> Lemma | None:
    network, error, known = chain.network, chain.failure, chain.network.assumed
    if not isinstance(error, Undecided) or symbols_to_list(chain):
        return None
    if sum(isinstance(s, Assume) and s.place is None for s in network.statements) >= MOST_SPLITS:
        return None
    test = next(open_tests(error.subject), (error.subject,))[0]
    base = next((b for b in factorise(test, known).powers if len(known.signs(b)) > 1), test)
    free = network.terms.lines.keys() - optimised_in(chain.goal)
    if not {x.name for x in symbols_in(base)} <= free:
        return None
    side = 1 if 1 in known.signs(base) else -1
    first = Writer(known, network.style).event(Positive(side * base))
    other = call({"gt": "le", "lt": "ge"}[head(first)], *first.children)
    try:
        found = in_cases(chain, [first, other])
    except InputError:
        if chain.goal == chain.planner.question:
            raise
        return None
    chain = joined(chain, found, ())
    is_number = not chain.term.has(Label, "set", "[]", "table")
    return (simplified(chain) if is_number and len(found) > 1 else chain).lemma


def optimised_in(goal: Term) -> frozenset[str]:
    """The symbols that a question varies, such as p in Argmax(f, p)."""
    varying = (part for part in walk(goal) if "symbol" in QUESTIONS.get(head(part), ()))
    return frozenset().union(*(part.children[1].names for part in varying))
