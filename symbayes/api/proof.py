"""An identity, proved or refuted."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import sympy

from symbayes.api.pages import Printable
from symbayes.facts.proofs import counter_example, proof_of
from symbayes.kernel.derivation import Lemma
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.facts.knowledge import knowledge_of
from symbayes.kernel.functions import Expr
from symbayes.kernel.model.network import Network
from symbayes.kernel.rules.facts.proofs import check_counter_example, check_proof
from symbayes.kernel.rules.facts.witnesses import CounterExample
from symbayes.kernel.terms import Term, conjuncts, head, substitute
from symbayes.language.questions.claims import opened
from symbayes.pages.narration.narrate import Detail
from symbayes.pages.narration.proof_pages import proof_page, refutation_page
from symbayes.pages.page import Page
from symbayes.printing.sympy_syntax import sympy_syntax
from symbayes.printing.text import text


@dataclass(frozen=True, eq=False, repr=False)
class Proof(Printable):
    """Only the checker's approval makes one: get it from `Model.prove` or `Problem.solve`.

    `links` are the relations of the claim, each with its proof; or the one that is refuted.
    """

    ask: str
    network: Network
    links: tuple[tuple[Term, Lemma | CounterExample], ...]
    expect_holds: None = None

    @property
    def counter_example(self) -> CounterExample | None:
        return next((x for _, x in self.links if isinstance(x, CounterExample)), None)

    @property
    def holds(self) -> bool:
        return self.counter_example is None

    @property
    def exact(self) -> Expr:
        return sympy.true if self.holds else sympy.false

    def _page(self, detail: Detail, digits: int) -> Page:
        pages = (self._link_page(claim, found, detail) for claim, found in self.links)
        return tuple(block for page in pages for block in page)

    def _link_page(self, claim: Term, found: Lemma | CounterExample, detail: Detail) -> Page:
        if isinstance(found, Lemma):
            return proof_page(opened(self.network, claim), found, detail)
        network = self.network.setting(dict(found.settings))
        claim = opened(network, substitute(claim, dict(found.settings)))
        knowledge = knowledge_of(network, claim)
        has_model = bool(knowledge.constraints or knowledge.separations)
        return refutation_page(claim, found, has_model=has_model)

    def _record(self, digits: int) -> dict[str, Any]:
        example = self.counter_example
        return {
            "ask": self.ask,
            "exact": str(self.holds),
            "closed_form": True,
            "latex": rf"\text{{{str(self.holds).lower()}}}",
            "decimal": None,
            "expect_holds": None,
            "counter_example": example
            and {
                "symbols": {name: sympy_syntax(value) for name, value in example.settings},
                "table": {text(event): sympy_syntax(value) for event, value in example.cells},
                "left": sympy_syntax(example.left),
                "right": sympy_syntax(example.right),
            },
        }

    def __repr__(self) -> str:
        return f"<Proof {self.ask}: {self.holds}>"


def prove(network: Network, claim: Term, shown: str) -> Proof:
    """A chain such as a = b = c holds if each link does."""
    links = conjuncts(claim) if head(claim) == "and" else (claim,)
    proofs = []
    for link in links:
        opened(network, link)
        found = (
            counter_example(network, link, is_quick=True)
            or proof_of(network, link)
            or counter_example(network, link, is_quick=False)
        )
        if isinstance(found, CounterExample):
            check_counter_example(found, network, link)
            return Proof(shown, network, ((link, found),))
        if found is None:
            has_facts = bool(network.propositions.relations)
            raise Unsupported(
                f"neither a proof nor a counter-example was found for {text(link)}",
                "A proof uses the two rules and independence, but not the facts: for what follows"
                " from those, use `ask`." * has_facts,
            )
        check_proof(found, network, link)
        proofs.append((link, found))
    return Proof(shown, network, tuple(proofs))
