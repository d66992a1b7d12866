"""A question as the kernel is given it."""

from __future__ import annotations

from symbayes.kernel import replay
from symbayes.kernel.derivation import Derivation
from symbayes.kernel.model.network import Network
from symbayes.kernel.terms import Term


def check(derivation: Derivation, network: Network, question: Term) -> replay.Report:
    """Raises Rejected unless the derivation leads from this question to its value."""
    return replay.check(derivation, network, question)
