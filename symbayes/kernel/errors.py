"""The ways in which a question can go unanswered."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NoReturn


@dataclass(slots=True, unsafe_hash=True)  # not frozen, which is slow: every name has one
class Place:
    """A position in the user's text. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    text: str  # the whole line

    def show(self) -> str:
        """The line with a caret under the column, cut to a width that fits a terminal."""
        start = max(0, self.column - 70)
        shown = self.text[start : start + 110].replace("\t", " ")
        return f"    {shown}\n    {' ' * (self.column - 1 - start)}^"


class SymbayesError(Exception):
    """An error with its cause, the likely mend, and the place where it is known."""

    exit_status = 3

    def __init__(self, cause: str, mend: str = "", place: Place | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.mend = mend
        self.place = place

    def __str__(self) -> str:
        lines = [self.cause]
        if (place := self.place) is not None:
            lines = [f"{place.file}:{place.line}:{place.column}: {self.cause}", place.show()]
        return "\n".join([*lines, self.mend] if self.mend else lines)


class InputError(SymbayesError):
    """The model, the question or the file is at fault."""

    exit_status = 2


class Unsupported(SymbayesError):
    """The input is sound, but past what symbayes can do or past a stated limit."""


class OutOfTime(Unsupported):
    """The limit on time was reached."""


class Rejected(SymbayesError):
    """A fault in symbayes, such as a step that the checker refused. No answer is given."""

    reason = ""  # the condition of the kernel that failed, if that is the fault


def require(truth: object, reason: str) -> None:
    """A condition of the kernel. Each has a reason of its own, and a test that makes it fail."""
    if not truth:
        reject(reason)


def reject(reason: str) -> NoReturn:
    mend = "This is a fault in symbayes, not in the problem. No answer is given."
    error = Rejected(f"the checker rejected a step: {reason}", mend)
    error.reason = reason
    raise error
