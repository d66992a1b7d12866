"""GitHub's way with maths, from its manual and from github/markup issues 1742 and 1745.

It reads the Markdown first, and then looks for dollars in what is left.
"""

import html
import re

from markdown_it import MarkdownIt

CODE = re.compile(r"(?<!\\)(`+).+?(?<!`)\1(?!`)", re.DOTALL)
MEANT = re.compile(r"\$\$(.+?)\$\$|(?<!\\)\$([^$\n]+)\$", re.DOTALL)
SHUT_OUT = re.compile(r"<(code|em|strong|a)\b.*?</\1>", re.DOTALL)
DISPLAY = re.compile(r"<p>\$\$\n([^<]+)\n\$\$</p>")
IN_LINE = re.compile(r"(?:(?<=[ (>])|^)\$([^$<\s](?:[^$<\n]*[^$<\s])?)\$(?=[ .,;:!?)%<]|$)", re.M)
REFUSED = re.compile(r"\\operatorname|[<>](?! )|(?<! )[<>]")


def tidy(maths):
    return re.sub(r" *\\*\n", "\n", maths).strip()


def unset_on_github(markdown):
    """The formulas that were meant, and that GitHub would not find whole."""
    meant = [tidy(x or y) for x, y in MEANT.findall(CODE.sub("", markdown))]
    page = MarkdownIt("commonmark").enable("table").render(markdown).replace("<br />", "")
    page = SHUT_OUT.sub("x", page)
    outside_lists = re.sub(r"(?s)<li>.*?</li>", "", page)
    found = DISPLAY.findall(outside_lists) + IN_LINE.findall(DISPLAY.sub("", page))
    found = {tidy(html.unescape(maths)) for maths in found}
    return [maths for maths in meant if maths not in found or REFUSED.search(f" {maths} ")]
