from fractions import Fraction

import pytest

from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.terms import Name, walk
from symbayes.language.notation.parse import parse_expression
from symbayes.language.problems.file import parse_problem, read_problem
from symbayes.runtime.limits import limits

COIN = r"""title = "A spun coin"  # ask = "not this"
tags = ["beta"]
statement = '''It shows $\theta$.
[[part]]
'''
model = '''
symbol alpha in (0, inf)
p ~ Beta(alpha, alpha)
'''

[[part]]
prompt = "The mean?\nIt costs $5\nor $6."
ask = "E(p)"
set = { "α" = "1/2" }
expect = 0.250
marks = 1.5

[[part]]
prove = "P(A) = P(\u0041 | \"x\" = y)"
[part.set]
alpha = -1e-3
y = [1, 2.50]
"""


def test_a_file_is_read_exactly(tmp_path):
    path = tmp_path / "coin.toml"
    path.write_bytes(COIN.replace("\n", "\r\n").encode("utf-8-sig"))
    problem = read_problem(path)
    first, second = problem.parts
    assert (problem.title, problem.tags, problem.source) == ("A spun coin", ("beta",), "")
    assert [line.place.line for line in problem.statements] == [7, 8]
    assert (first.ask.term, first.prove) == (parse_expression("E(p)"), None)
    assert (first.ask.place.file, first.ask.place.line, first.ask.place.column) == (
        str(path),
        13,
        8,
    )
    assert (first.expect.text, first.expect.term.text) == ("0.250", "0.250")
    assert (first.marks, second.marks) == (Fraction(3, 2), None)
    assert first.settings["alpha"].term == parse_expression("1/2")
    assert second.settings["alpha"].term == parse_expression("-0.001")
    assert second.settings["y"].term.args[1].text == "2.50"
    assert second.settings["y"].key.line == 22


def test_places_allow_for_escapes():
    term = parse_problem(COIN).parts[1].prove.term
    (y,) = (node for node in walk(term) if node == Name("y"))
    assert (y.place.line, y.place.text[y.place.column - 1]) == (19, "y")


def test_places_allow_for_folded_lines():
    problem = parse_problem('model = """\nx = \\\n    y"""\npart = [{ask = "x"}]')
    place = problem.statements[0].value.place
    assert (place.line, place.column) == (3, 5)


PART = 'model = "x = 1"\n[[part]]\nask = "x"\n'


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        (PART + '@expected = "1"', "Did you mean expect?"),
        (PART + '@answer = "1"', "Did you mean expect?"),
        (PART + '@title = "t"', "above the first [[part]]"),
        ('@modle = ""\n[[part]]\nask = "1"', "Did you mean model?"),
        ('@model = ""', "no part"),
        ('model = ""\n[@part]\nask = "1"', "[[part]]"),
        (PART + "[[@part]]\nmarks = 1", "neither ask nor prove"),
        ('model = ""\npart = [{ask = "1"}, {@asks = "1"}]', "Did you mean ask?"),
        (PART + "@marks = -1", "marks must be"),
        (PART + "@expect = 2020-01-02", "expect must be"),
        (PART + "@expect = nan", "expect must be"),
        (PART + "set = { @a.b = 1 }", "set must be"),
        (PART + "expect = 1@/3", "in quotes"),
        (PART + "expect = @“1”", "straight quotes"),
        (PART + 'expect = "1/2 @x"', "ambiguous"),
        (PART + 'expect = "@"', "nothing here"),
        (PART + r'prompt = "$@\beta$"', "single quotes"),
        (PART + r'prompt = "$2 @\times 3$"', "single quotes"),
        (PART + r'prompt = "$@\nu$"', "single quotes"),
        (PART + r'prompt = "$\a@lpha$"', "single quotes"),
        ("model = '''\nx = 1\ny ~ Poisson@(x\n'''\n[[part]]\nask = 'x'", "never closed"),
    ],
)
def test_errors_point_into_the_file(marked, words):
    with pytest.raises(InputError) as caught:
        parse_problem(marked.replace("@", ""), "f.toml")
    before = marked[: marked.index("@")].split("\n")
    place = caught.value.place
    assert words in str(caught.value)
    assert (place.file, place.line, place.column) == ("f.toml", len(before), len(before[-1]) + 1)


@pytest.mark.parametrize(
    "value",
    ["1e999999999", "1e" + "9" * 30, "9" * 5000, "0x" + "f" * 5000, "[" * 2000 + "]" * 2000],
    ids=len,
)
def test_values_past_the_limits(value):
    with pytest.raises(Unsupported):
        parse_problem(f"{PART}expect = {value}")


def test_files_that_cannot_be_read(tmp_path):
    path = tmp_path / "p.toml"
    with pytest.raises(InputError, match="cannot read"):
        read_problem(path)
    with pytest.raises(InputError, match="is a folder"):
        read_problem(tmp_path)
    path.write_text(PART, encoding="utf-8")
    with limits(file=1e-5), pytest.raises(Unsupported, match="larger than"):
        read_problem(path)
