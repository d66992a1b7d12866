"""The verdict on a typed answer."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Literal

from symbayes.algebra.arithmetic import as_term, lower
from symbayes.core.errors import InputError, SymbayesError, Unsupported
from symbayes.core.terms import ZERO, Name, Over, Term, head
from symbayes.core.watch import bounded, piece
from symbayes.grade import claims
from symbayes.grade.equality import witness
from symbayes.grade.match import Match
from symbayes.grade.mistakes import Diagnosis, sentences
from symbayes.grade.reference import Reference
from symbayes.grade.rounding import as_numeral, is_truncated, is_within
from symbayes.grade.working import follow, is_near
from symbayes.notation.typed import Link, Shape
from symbayes.numeric import time_limit
from symbayes.render.latex import latex
from symbayes.render.text import printable, text

Kind = Literal["exact", "rounded", "wrong", "unreadable", "undecided"]
SECONDS = 0.5  # of processor time for the digits of one answer's sums and integrals
_MOST_REMEMBERED = 20_000
_WRONG = "This is not the result."
_LATEX = {"=": "=", "≈": r"\approx"}
_lock = threading.RLock()  # what algebra remembers about symbols is not safe to share


@dataclass(frozen=True)
class Verdict:
    """`read_as` is LaTeX, and `read_as_text` the same for a terminal.

    `proved` is false if the verdict rests on digits alone, and when there is none. `failed_link`
    counts from 1 the first link of a line of working that does not hold.
    """

    verdict: Kind
    read_as: str
    proved: bool
    message: str
    mistakes: tuple[str, ...] = ()
    read_as_text: str = ""
    failed_link: int | None = None

    @property
    def is_right(self) -> bool:
        return self.verdict in ("exact", "rounded")

    def __str__(self) -> str:
        """What `symbayes check` prints."""
        named = f" ({', '.join(self.mistakes)})" if self.mistakes else ""
        read_as = [f"Read as: {self.read_as_text}"] if self.read_as_text else []
        return "\n".join([self.verdict + named, *read_as, self.message])

    def json(self) -> dict[str, Any]:
        """What `symbayes check --format json` prints."""
        return {
            "verdict": self.verdict,
            "read_as": self.read_as,
            "proved": self.proved,
            "mistakes": list(self.mistakes),
            "message": self.message,
            "failed_link": self.failed_link,
        }


def unreadable(error: SymbayesError) -> Verdict:
    message = f"This cannot be read: {error.cause}. {error.mend}".strip()
    return Verdict("unreadable", "", False, printable(message))


class Judge:
    """Judges any number of answers against one reference."""

    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self.diagnosis = Diagnosis(reference)
        self._verdicts: dict[str, Verdict] = {}
        self._is_open = reference.value.has(Over)

    def __call__(self, typed: str) -> Verdict:
        with _lock:
            if typed not in self._verdicts:
                if len(self._verdicts) >= _MOST_REMEMBERED:
                    self._verdicts.clear()
                self._verdicts[typed] = self._in_time(typed)
            return self._verdicts[typed]

    def _in_time(self, typed: str) -> Verdict:
        try:
            with piece(("answer", typed)), bounded():
                return self._judge(typed)
        except Unsupported as error:
            return Verdict("undecided", "", False, f"This was not judged: {error.cause}.")

    def explain(self, claim: Term) -> str:
        """Why a claim that was not typed by a student is wrong, if that can be told."""
        with _lock:
            codes, message = self._wrong(claim, is_typed=False)
        message = message.replace("You computed", "It is", 1)
        return f"{message} ({', '.join(codes)})" if codes else message

    def _judge(self, typed: str) -> Verdict:
        try:
            links = claims.read(typed, self.reference)
            shown, plain = (_line(links, *style) for style in ((latex, _LATEX), (text, {})))
        except SymbayesError as error:
            return unreadable(error)
        except RecursionError:
            return unreadable(InputError("it is nested too deeply"))
        failed = None
        try:
            with self._bounded(links):
                match, message, last, failed = self._match(links)
        except InputError as error:
            return unreadable(error)
        except (SymbayesError, RecursionError, OverflowError, ValueError):
            # SymPy raises the last two on very long numbers.
            match, message, last = Match.UNDECIDED, "", links[-1].term
        if match is Match.DIFFERENT:
            codes, why = self._wrong(last) if last is not None else ((), "")
            message = " ".join(filter(None, [message or _WRONG * (not codes), why]))
            return Verdict("wrong", shown, True, message, codes, plain, failed)
        kind, proved, usual = _OUTCOMES[match]
        return Verdict(kind, shown, proved, message or usual, (), plain, failed)

    def _bounded(self, links: Sequence[Link]) -> AbstractContextManager[None]:
        """The digits of the reference's own integrals take what they take, and are kept."""
        has_own = any(link.term.has(Over) for link in links)
        return nullcontext() if self._is_open and not has_own else time_limit(SECONDS)

    def _match(self, links: Sequence[Link]) -> tuple[Match, str, Term | None, int | None]:
        """The match, anything to add, the value to diagnose, and the link that fails."""
        reference, working = self.reference, follow(links, self.reference)
        if working.failed is not None:
            before, after = links[working.failed - 1], links[working.failed]
            step = f"{text(before.term)} {after.relation} {text(after.term)}"
            if working.match is Match.UNDECIDED:
                message = f"Link {working.failed} of the working, {step}, could not be checked."
                return working.match, message, None, working.failed
            message = f"Link {working.failed} of the working does not hold: {step}."
            if reference.match(before.term).holds:
                return working.match, f"{message} Up to there it is right.", None, working.failed
            if reference.match(links[-1].term).holds:
                message += " The last value is right, but does not follow."
                return working.match, message, None, working.failed
            return working.match, message, before.term, working.failed
        match = max(map(reference.match, working.answers))
        if match is Match.DIFFERENT and len(links) > len(working.answers):
            if any(reference.match(link.term).holds for link in links):
                message = "The working holds the result, but ends in a rough value for it."
                return Match.UNDECIDED, message, None, None
        return match, "", working.answers[0], None

    def _wrong(self, claim: Term, *, is_typed: bool = True) -> tuple[tuple[str, ...], str]:
        mistakes = self.diagnosis.of(claim, is_typed=is_typed)
        try:
            with self._bounded(()):
                remark = self._remark(claim, has_mistake=bool(mistakes))
        except SymbayesError:
            remark = ""
        message = " ".join(filter(None, [sentences(mistakes), remark]))
        return tuple(mistake.code for mistake in mistakes), message

    def _remark(self, claim: Term, *, has_mistake: bool) -> str:
        reference, right = self.reference, self.reference.value
        if reference.shape not in (Shape.NUMBER, Shape.ODDS) or head(claim) == "if":
            return ""
        if claim.names or right.names:
            point = None if has_mistake else witness(claim, right, reference.network.facts)
            where = ", ".join(
                f"{text(Name(n))} = {text(as_term(lower(x)))}" for n, x in point or ()
            )
            return f"It differs at {where}." if where else ""
        if numeral := as_numeral(claim):
            if numeral.figures < 2 and claim != ZERO and is_within(numeral, right, 1):
                return "It is too coarse: give at least two significant digits, or an exact form."
            if numeral.figures >= 2 and is_truncated(numeral, right):
                return "It is truncated: round the last digit, and do not cut it off."
        if not has_mistake and is_near(claim, right):
            return "It is out by less than 2%: keep exact values, and round only the last one."
        return ""


_OUTCOMES: dict[Match, tuple[Kind, bool, str]] = {
    Match.EQUAL: ("exact", True, "This is exactly right."),
    Match.AGREES: ("exact", False, "This agrees with the result to many digits, though unproved."),
    Match.ROUNDED: ("rounded", True, "This is right to the digits shown."),
    Match.UNDECIDED: (
        "undecided",
        False,
        "This was shown neither to equal the result nor to differ.",
    ),
}


def _line(links: Sequence[Link], show: Any, signs: dict[str, str]) -> str:
    rest = (f" {signs.get(link.relation, link.relation)} {show(link.term)}" for link in links[1:])
    return "".join([show(links[0].term), *rest])
