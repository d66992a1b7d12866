"""Sets as they are in one trial."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random
from typing import Any

from symbayes.kernel.errors import Unsupported

MAX_LISTED = 1_000_000


class FloatSet:
    def __contains__(self, x: Any) -> bool:
        raise NotImplementedError

    def each(self) -> Iterable[Any]:
        raise Unsupported("a sum or a weight over infinitely many values cannot be simulated")

    def size(self) -> int:
        return sum(1 for _ in self.each())

    def pick(self, random: Random) -> Any:
        """One member, each as likely as another."""
        return random.choice(list(self.each()))


class Listed(FloatSet):
    def __init__(self, *members: Any) -> None:
        self._members = dict.fromkeys(members)

    def __contains__(self, x: Any) -> bool:
        return x in self._members

    def each(self) -> Iterable[Any]:
        return self._members

    def size(self) -> int:
        return len(self._members)


class Integers(FloatSet):
    def __init__(self, first: Any, last: Any) -> None:
        self._first: Any = first if first == -math.inf else math.ceil(first)
        self._last: Any = last if last == math.inf else math.floor(last)

    def __contains__(self, x: Any) -> bool:
        return not isinstance(x, str) and self._first <= x <= self._last and x % 1 == 0

    def each(self) -> Iterable[Any]:
        if self._last - self._first == math.inf:
            return super().each()
        if self.size() > MAX_LISTED:
            raise Unsupported(f"a simulation goes through at most {MAX_LISTED:,} values of a set")
        return range(self._first, self._last + 1)

    def size(self) -> int:
        return int(max(0, self._last - self._first + 1))

    def pick(self, random: Random) -> Any:
        return random.randrange(self._first, self._last + 1)


@dataclass(frozen=True)
class FloatInterval(FloatSet):
    brackets: str
    low: Any
    high: Any

    def __contains__(self, x: Any) -> bool:
        if isinstance(x, str):
            return False
        at_end = (x == self.low and self.brackets[0] == "[") or (
            x == self.high and self.brackets[1] == "]"
        )
        return bool(at_end or self.low < x < self.high)


@dataclass(frozen=True)
class Difference(FloatSet):
    whole: FloatSet
    without: FloatSet

    def __contains__(self, x: Any) -> bool:
        return x in self.whole and x not in self.without

    def each(self) -> Iterable[Any]:
        return [x for x in self.whole.each() if x not in self.without]

    def size(self) -> int:
        if not isinstance(self.without, Listed):
            return super().size()
        return self.whole.size() - sum(x in self.whole for x in self.without.each())

    def pick(self, random: Random) -> Any:
        for _ in range(20):  # so that a million doors are not listed
            if (x := self.whole.pick(random)) not in self.without:
                return x
        return super().pick(random)
