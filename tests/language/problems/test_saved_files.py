"""Problem files and sheet files as editors, Windows and word processors save them."""

from fractions import Fraction
from pathlib import Path

import pytest

from symbayes import InputError, load
from symbayes.api.selection import select
from symbayes.language.problems.file import parse_problem

PLAIN = """title = "Café"
model = '''
n = 3
alpha = 4/2
theta ~ Beta(alpha, 1)
H ~ {"très bien": 1/4, other: 3/4}
P(D | theta) = theta^2 * (1 - theta)^(n - 2)
'''
[[part]]
ask = 'P(theta <= 0.5, not H = "très bien" | D)'
"""
PASTED = """title = "Café"
model = '''
n\u00a0=\u00a03
α = 4÷2\t
θ ∼ Beta(α,\u202f1)
H ~ {“tre\u0300s bien”: ¼, other: ¾}\u200b
𝑃(𝐷 ∣ 𝜃) = 𝜃² × (1 – ϑ)ⁿ⁻²
'''
[[part]]
ask = 'P(θ ≤ 5×10⁻¹, ¬H = “très\u00a0bien” | D)'"""
ANSWER = Fraction(3, 4) * Fraction(3, 16)  # Beta(4, 2) has 5 x^4 - 4 x^5 below x


@pytest.mark.parametrize("text", [PLAIN, PASTED], ids=["plain", "pasted"])
@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\r")],
)
def test_how_it_was_saved_makes_no_difference(tmp_path, text, encoding, line_end):
    (tmp_path / "p.toml").write_bytes(text.replace("\n", line_end).encode(encoding))
    (tmp_path / "s.toml").write_bytes("course = 'Été'\r\nproblems = ['.\\p.toml']".encode(encoding))
    found = select(tmp_path / "s.toml")
    problem = found.items[0].problem
    assert (found.settings, problem.title) == ({"course": "Été"}, "Café")
    assert problem.solve()[0].exact == ANSWER


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (PLAIN.encode("cp1252"), "p.toml:1:13: p.toml is not UTF-8"),
        (PLAIN.encode("utf-16")[:-1], "not UTF-8"),
        (b"{\\rtf1\\ansi title = 1}", "plain text"),
        (b"PK\3\4\0\0\x08\xff", "plain text"),
        (PLAIN.replace('"Café"', "“Café”").encode(), "straight quotes"),
        (PLAIN.replace('Café"', "Café”").encode(), "straight quotes"),
        (PLAIN.replace("title ", "title\u00a0").encode(), "ordinary spaces"),
        (PLAIN.replace("ask", "\u200bask").encode(), "U+200B"),
        (PLAIN.replace('"Café"', "'Bayes' rule'").encode(), "apostrophe"),
        ((PLAIN + "set = { α = 1 }").encode(), '"α" = 1'),
        (PLAIN.replace("4/2", "4 \ufffd 2").encode(), "lost when the file was saved"),
        (b'problems = ["week1\\tests.toml"]', "single quotes"),
        (b'problems = ["week1\\coin.toml"]', "single quotes"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_cannot_be_read_is_named(tmp_path, monkeypatch, data, words):
    monkeypatch.chdir(tmp_path)
    Path("p.toml").write_bytes(data)
    with pytest.raises(InputError) as caught:
        select("p.toml")
    assert words in str(caught.value)


def test_a_hidden_extension_is_pointed_out(tmp_path):
    (tmp_path / "coin.toml.txt").write_text(PLAIN, encoding="utf-8")
    with pytest.raises(InputError, match=r"Did you mean coin\.toml\.txt"):
        load(tmp_path / "coin.toml")


@pytest.mark.parametrize("quotes", ['"', '"""'])
@pytest.mark.parametrize(
    "latex",
    [
        *(
            rf"$1 \{c}$"
            for c in ["beta", "frac12", "theta", "nu_0", "rho", "alpha", "ne 2", "to 0"]
        ),
        *(rf"$$\{c}$$" for c in ["underline x", "neg A", "text{a}", "epsilon", "bar x"]),
        *(rf"The rate \{c}" for c in ["theta", "tau_1", "rho", "beta"]),
    ],
)
def test_latex_needs_single_quotes(latex, quotes):
    with pytest.raises(InputError, match="Use single quotes") as caught:
        parse_problem(f"{PLAIN}prompt = {quotes}{latex}{quotes}")
    assert caught.value.place.line == 11
    single = quotes.replace('"', "'")
    assert parse_problem(f"{PLAIN}prompt = {single}{latex}{single}").parts[0].prompt == latex


def test_escapes_that_are_meant():
    text = r'prompt = "One\tcosts $5\nu $6.\r\n$$\nx \\beta\n$$"'
    prompt = parse_problem(PLAIN + text).parts[0].prompt
    assert prompt == "One\tcosts $5\nu $6.\r\n$$\nx \\beta\n$$"
