"""Putting a question to the kernel, with the means to read it."""

from __future__ import annotations

from symbayes.kernel import replay
from symbayes.kernel.derivation import Derivation
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.inner import Unmet
from symbayes.kernel.question import QuestionReader
from symbayes.kernel.terms import Term
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.questions.consistency import fact_conditions
from symbayes.language.questions.definedness import undefined_parts
from symbayes.language.questions.inner import innermost
from symbayes.language.questions.opening import opening, reopened
from symbayes.printing.text import text
from symbayes.solvers.quadrature.estimates import estimate

READER = QuestionReader(opening, reopened, innermost, undefined_parts, fact_conditions, estimate)


def check(derivation: Derivation, network: CompiledModel, question: Term) -> replay.Report:
    """Raises Rejected unless the derivation leads from this question to its value."""
    try:
        return replay.check(derivation, network, question, READER)
    except Unmet as unmet:
        cause = f"{text(unmet.question)} has a value only where {text(unmet.proviso)}"
        where = "and that is not shown of every value that it is needed at"
        raise Unsupported(f"{cause}, {where}") from None
