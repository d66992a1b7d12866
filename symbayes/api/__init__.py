"""The public Python interface."""

from symbayes import builder
from symbayes.api.checking import Marks, Verdict, check, mark
from symbayes.api.model import Model
from symbayes.api.problem import Problem, load
from symbayes.api.proof import Proof
from symbayes.api.result import Result
from symbayes.builder import *  # noqa: F403
from symbayes.core.errors import InputError, Rejected, SymbayesError, Unsupported
from symbayes.core.limits import limits

__all__ = [
    "InputError",
    "Marks",
    "Model",
    "Problem",
    "Proof",
    "Rejected",
    "Result",
    "SymbayesError",
    "Unsupported",
    "Verdict",
    "check",
    "limits",
    "load",
    "mark",
]
__all__ += builder.__all__
