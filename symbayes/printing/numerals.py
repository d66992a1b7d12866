"""The digits of exact numbers, however many there are."""

from __future__ import annotations

import re

from flint import fmpz

LONGEST = 32  # digits of an integer that is printed whole
_NUMERAL = re.compile(r"([-+]?)([0-9]*\.?[0-9]+)(?:[eE]([-+]?)0*([0-9]+))?\s*(%?)")


def digits(value: int) -> str:
    """`str(value)`, which Python itself refuses past 4300 digits."""
    return str(fmpz(value))


def read_numeral(numeral: str) -> tuple[bool, str, str, bool] | None:
    """Whether it is negative, its digits, its power of ten, and whether it is a percentage."""
    found = _NUMERAL.fullmatch(numeral.strip())
    if not found:
        return None
    mantissa = "0" + found[2] if found[2].startswith(".") else found[2]
    exponent = ("-" if found[3] == "-" else "") + found[4] if found[4] else ""
    return found[1] == "-", mantissa, exponent, bool(found[5])
