"""The ways in which a sum or an integral gets no digits."""

from symbayes.kernel.errors import Unsupported


class Unsettled(Unsupported):
    """A method could not vouch for a sum, a root or an integral."""


class NotConvergent(Unsettled):
    """A sum or an integral is proved not to converge."""
