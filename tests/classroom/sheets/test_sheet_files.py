import os
from pathlib import Path

import pytest

from symbayes import InputError, load
from symbayes.classroom.sheets.sheet import Sheet

SHEET = """title = "Week 3"
course = "Inference"
date = 2030-01-31
paper = "Letter"
numbering = "1.1"
start = 4
instructions = "Answer *all* of them."
problems = ["../screening.toml", { file = '..\\screening.toml', parts = [2], space = "1in" }]
"""


@pytest.fixture
def listing(screening, write):
    Path("sheets").mkdir()
    return write(SHEET, "sheets/week.toml")


def test_a_sheet_file_lists_problems_and_holds_settings(listing, sheet):
    sheet(listing, "-o", "out.tex", "--show", "questions", "--course", "Other")
    text = Path("out.tex").read_text("utf-8")
    wanted = ["letterpaper", r"Other\hfill 31 January 2030", "Week 3", "Total: 6 marks", "[4.2]"]
    wanted += [r"\emph{all}", r"5\quad Screening", "3.5 marks", "1 mark}", "{72.0bp}"]
    assert [each for each in wanted if each not in text] == []


def test_python_takes_problems_and_the_same_settings(screening):
    Sheet([load(screening)], screening, numbering="1i", digits=6).write("out.md", "answers")
    text = Path("out.md").read_text("utf-8")
    assert text.count("**(ii)**") == text.count("0.407432") == 2
    with pytest.raises(InputError, match="Did you mean paper"):
        Sheet(screening, papre="a4")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("course", "cours", "week.toml:2:1: unknown key cours"),
        ("problems", "problem", "Did you mean problems?"),
        ("Letter", "a5", 'paper must be "a4" or "letter"'),
        ("1in", "1 foot", "space must be a length"),
        ("[2]", "[3]", "has no part 3"),
        ("[2]", "[2, 2]", "listed twice"),
        ("parts", "part", "Did you mean parts?"),
        ('"../screening.toml"', '"gone.toml"', "week.toml:8:13: cannot read"),
        ('"../screening.toml"', '"week.toml"', "is a sheet file"),
        ('"../screening.toml"', "7", "problems must be a list"),
        ("start = 4", 'templates = "none"', "no folder of templates"),
    ],
)
def test_faulty_sheet_files(listing, write, sheet, old, new, words):
    assert words in sheet(write(SHEET.replace(old, new), listing), "-o", "out.md", status=2)


def test_templates_can_be_replaced(screening, write, sheet):
    sheet("--copy-templates", "mine")
    assert "exists already" in sheet("--copy-templates", "mine", status=2)
    write("<< sheet.title >>: << sheet.copies[0].marks | marks >>", "mine/sheet.md.jinja")
    sheet(screening, "-o", "out.md", "--templates", "mine")
    assert Path("out.md").read_text("utf-8") == "Problem sheet: 3.5 marks"
    for broken in ("\n<< sheet.nothing >>", "\n<% if %>"):
        write(broken, "mine/sheet.md.jinja")
        said = sheet(screening, "-o", "out.md", "--templates", "mine", status=2)
        assert "sheet.md.jinja:2" in said


def test_a_failed_build_leaves_the_earlier_output(screening, screening_text, write, sheet):
    write("earlier", "out.md")
    wrong = write(screening_text.replace("0.033289", "0.04"))
    said = sheet(screening, wrong, "-o", "out.md", "--show", "questions", status=1)
    assert "`expect` does not hold" in said
    assert Path("out.md").read_text("utf-8") == "earlier"
    assert sorted(os.listdir()) == ["out.md", "out.partial.md", "problem.toml", "screening.toml"]
    assert "Wrote out.partial.md, without the problems that failed" in said
    assert Path("out.partial.md").read_text("utf-8").count("Screening") == 1


def test_no_output_overwrites_an_input(listing, screening, screening_text, write, sheet):
    assert "one of the inputs" in sheet(write(screening_text, "p.md"), "-o", "./p.md", status=2)
    os.link(screening, "link.md")
    assert "one of the inputs" in sheet(listing, "-o", "link.md", status=2)


@pytest.mark.parametrize(
    ("out", "words"),
    [
        ("out.txt", "End its name in"),
        (".", "is a folder"),
        ("screening.toml/out.md", "cannot be written"),
        ("out-{n}.md", "needs variants"),
    ],
)
def test_outputs_that_are_refused(screening, sheet, out, words):
    assert words in sheet(screening, "-o", out, status=2)
