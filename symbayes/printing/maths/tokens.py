"""LaTeX as tokens: a command, one end of an environment, or a character."""

from __future__ import annotations

import re
from collections.abc import Iterator

TOKEN = re.compile(r"\\(?:begin|end)\s*\{[^{}]*\}|\\[A-Za-z]+|\\.|.", re.DOTALL)


def nesting(token: str) -> int:
    """1 if the token opens a group or an environment, and -1 if it closes one."""
    if token == "{" or token.startswith(r"\begin"):
        return 1
    return -1 if token == "}" or token.startswith(r"\end") else 0


def environment_of(token: str) -> str | None:
    """The name in `\\begin{name}` or `\\end{name}`."""
    return token[token.index("{") + 1 : -1] if token[-1] == "}" and token[2:] else None


class Tokens:
    """What is left to read of a formula. Past its end, every token is the empty string."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.rest: list[str] = TOKEN.findall(source)[::-1]  # the next is last

    def pop(self) -> str:
        """The next token, even if it is a space."""
        return self.rest.pop() if self.rest else ""

    def peek(self) -> str:
        """The next token that is no space. The spaces before it are dropped."""
        while self.rest and self.rest[-1].isspace():
            self.rest.pop()
        return self.rest[-1] if self.rest else ""

    def take(self) -> str:
        return self.rest.pop() if self.peek() else ""

    def until(self, closer: str = "}") -> Iterator[str]:
        """The tokens to the end of this group or environment. The caller reads each inner one."""
        while self.rest:
            token = self.rest.pop()
            if token == closer or token.startswith(r"\end"):
                return
            yield token
