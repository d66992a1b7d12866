"""Putting a failure into words for the user."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from symbayes.kernel.errors import Rejected, SymbayesError, Unsupported

ASK_FOR_LESS = "Ask for less: a smaller model, values for the symbols, or fewer digits."

Failed = Callable[[Exception], object]  # told of each failure, so that the rest can go on


class ExpectFails(SymbayesError):
    """The author's own answer is not the result, or an identity is false."""

    exit_status = 1


def explained(error: Exception) -> SymbayesError:
    """Any exception as one of ours. One that nothing foresaw says where it arose."""
    if isinstance(error, SymbayesError):
        return error
    if isinstance(error, MemoryError):
        return Unsupported("there is not enough memory for this", ASK_FOR_LESS)
    where, trace = "", error.__traceback__
    while trace is not None:
        if (module := trace.tb_frame.f_globals.get("__name__", "")).startswith("symbayes"):
            where = f" in {module}, line {trace.tb_lineno}"
        trace = trace.tb_next
    what = f"{type(error).__name__}: {str(error)[:200]}".rstrip(": ")
    return Rejected(f"symbayes failed{where} ({what})", "This is a fault in symbayes.")


def naming(path: str, error: Exception) -> SymbayesError:
    """The error explained, and made to name the file if it does not say where it is."""
    found = explained(error)
    if found.place is None and path not in found.cause:
        found.cause = f"{path}: {found.cause}"
    return found


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing if none is near."""
    from difflib import get_close_matches

    by_lower = {name.lower(): name for name in known}
    near = get_close_matches(word.lower(), by_lower, n=1)
    return f"Did you mean {by_lower[near[0]]}?" if near else ""
