"""Each condition of the kernel has a reason of its own, and a test that expects that reason."""

import ast
from collections import Counter

from tests.paths import ROOT


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def conditions():
    """The reason of each `require` and `reject`, with its place."""
    for path in sorted((ROOT / "symbayes" / "kernel").rglob("*.py")):
        for node in nodes(path) if path.name != "errors.py" else ():
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("require", "reject"):
                reason = getattr(node.args[-1], "value", None)
                yield reason, f"{path.relative_to(ROOT)}:{node.lineno}"


def test_each_condition_has_a_reason_of_its_own():
    counts = Counter(reason for reason, _ in conditions())
    assert [pair for pair in conditions() if counts[pair[0]] > 1 or pair[0] is None] == []


def test_each_reason_is_expected_by_a_test():
    tests = (ROOT / "tests" / "kernel").rglob("test_*.py")
    texts = {node.value for path in tests for node in nodes(path) if isinstance(node, ast.Constant)}
    assert [pair for pair in conditions() if pair[0] not in texts] == []
