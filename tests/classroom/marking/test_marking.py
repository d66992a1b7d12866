"""Marking a class."""

import csv
import datetime
import sys
from fractions import Fraction

import openpyxl
import pytest
from click.testing import CliRunner

from symbayes.api.marking import mark
from symbayes.api.problem import load
from symbayes.api.variants import variant
from symbayes.cli.mark import mark as command
from symbayes.kernel.errors import InputError, Unsupported
from symbayes.runtime.limits import limits

PROBLEM = """
model = '''
faces = 6
P(ill) = 1/10
P(positive | ill) = 9/10
P(positive | not ill) = 1/20
die ~ Uniform({1..faces})
'''
[[part]]
ask = "P(ill | positive)"
marks = 2.5
[[part]]
ask = "P(die = 1)"
"""
PLAIN = "name,Q1,Q2\nZoë Müller,2/3,0.17\nJosé García,90%,\nRenée Côté,no idea,1/6\n"
VERDICTS = [["exact", "rounded"], ["wrong", "blank"], ["unreadable", "exact"]]


@pytest.fixture
def problem(tmp_path):
    (tmp_path / "test.toml").write_text(PROBLEM, encoding="utf-8")
    return tmp_path / "test.toml"


@pytest.fixture
def marked(problem, tmp_path):
    def marked(text, output=None, encoding="utf-8", **options):
        (tmp_path / "class.csv").write_bytes(text.encode(encoding))
        return mark(problem, tmp_path / "class.csv", output and tmp_path / output, **options)

    return marked


def verdicts(marks):
    return [[each.verdict for each in script.answers] for script in marks.scripts]


def test_marks_feedback_and_what_is_left_for_a_person(marked, tmp_path):
    marks = marked(PLAIN, "out.csv")
    assert verdicts(marks) == VERDICTS
    assert [script.total for script in marks.scripts] == [Fraction(7, 2), 0, 1]
    assert marks.mistakes(0) == {"transposed-conditional": 1}
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        first, second, third = csv.DictReader(file)
    assert (first["name"], first["total"], first["part 1 mark"]) == ("Zoë Müller", "3.5", "2.5")
    assert "P(positive | ill)" in second["part 1 feedback"]
    assert (third["part 1 mark"], third["to review"]) == ("", "part 1")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN, "utf-8-sig"),
        (PLAIN, "cp1252"),
        (PLAIN.replace("é", "e\u0301"), "utf-8"),
        (PLAIN.replace(",", "\t"), "utf-16"),
        (PLAIN.replace(",", ";").replace("0.17", "0,17").replace("\n", "\r\n"), "utf-8"),
        ("sep=;\n" + PLAIN.replace(",", ";"), "utf-8"),
        ("Quiz 1, autumn\n\n" + PLAIN.replace("\n", "\n,,\n\n"), "utf-8"),
        (PLAIN + ",Total,3\nOverall average,,1.5\n", "utf-8"),
        (f"```\n{PLAIN}```".replace(",", " | ").replace("Q2\n", "Q2\n--|:-:|--\n"), "utf-8"),
        ("Course:,Inference,Term 1\n" + PLAIN, "utf-8"),
        (PLAIN.replace("name,Q1,Q2", "Étudiant,Maladie,Dé"), "utf-8"),
    ],
)
def test_how_the_file_was_saved_makes_no_difference(marked, text, encoding):
    marks = marked(text, encoding=encoding)
    assert verdicts(marks) == VERDICTS
    assert marks.scripts[1].name == "José García"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffSurname,First name,Email address,State,Grade/10.00,Question 1,Response 1,"
        "Right answer 1,Response 2\nLee,Ann,a@example.org,Finished,0,Ill?,'=2/3,0.9,-\n",
        'name,id,section,attempt,"1041: Ill, or not?",1.0,1042: Die,1.0,n correct,score\n'
        "Lee Ann,7,A,1,2/3,0.0,,0.0,0,0\n",
        '"Timestamp","Username","Your name","Ill?","Ill? [Score]","A one?"\n'
        '"2025/01/02 10:00","a@example.org","Lee Ann","2/3","-- / 1",""\n',
        "Q2,student,Q1\n,Lee Ann,2/3\n",
        "1b,name,1a,tutor\n,Lee Ann,2/3,Kim\n",
        "Q1(x),name,Q1(ix)\n,Lee Ann,2/3\n",
        "Q1.10,name,Q1.9\n,Lee Ann,2/3\n",
        "Response 2,Response 1,State,Started,Completed,Grade/10.00,Surname\n-,2/3,,,,0,Lee Ann\n",
        'Nachname,Vorname,E-Mail,Status,Begonnen,Beendet,Dauer,"Bewertung/10,00",Antwort 1,'
        'Antwort 2\nLee,Ann,a@example.org,Beendet,2. Januar,2. Januar,10 Minuten,"0,00",2/3,-\n',
        "Surname,First name,Grade/10.00,Response 1\nLee,Ann,0,part 1: 2/3; part 2:\n",
        "nombre,identificador,sección,7: Lea.,0.0,8: ¿Enfermo?,1.0,9: Dado,1.0,puntaje\n"
        "Lee Ann,7,A,,,2/3,0.0,,0.0,0\n",
        "Name,ID,Attempt,ItemID,ItemType,Ill?,EarnedPoints,Status,ItemID,ItemType,Die?,"
        "EarnedPoints,Status,OverallScore\nLee Ann,7,1,101,essay,"
        "<p>2&nbsp;&times; 3<sup>-1</sup></p>,0,Graded,102,essay,<p> </p>,0,Graded,0\n",
        "ID,Start time,Completion time,Email,Name,Total points,Quiz feedback,Ill?,Points - Ill?,"
        "Feedback - Ill?,Die?,Points - Die?,Feedback - Die?\n1,1/2/26,1/2/26,,Lee Ann,,,2/3,1\n",
        "Id,Startzeit,Fertigstellungszeit,E-Mail,Nom,Krank?,Punkte – Krank?,Feedback – Krank?,"
        "Eins?,Punkte – Eins?,Feedback – Eins?\n1,1.2.26,1.2.26,,Lee Ann,2/3,1\n",
        "ID,Start time,Completion time,Email,Name,Ill?,Die?\n1,1/2/26,1/2/26,,Lee Ann,2/3\n",
    ],
    ids=lambda text: text[:24],
)
def test_exports(marked, text):
    marks = marked(text)
    assert verdicts(marks) == [["exact", "blank"]]
    assert "Lee Ann" in marks.scripts[0].name


def test_answers_are_not_taken_for_names(marked):
    text = "Krankheit,Würfel,Wer\n2/3,1/6,1001\n"
    with pytest.raises(InputError, match="--student"):
        marked(text)
    assert verdicts(marked(text, students=["Wer"])) == [["exact", "exact"]]


def test_a_workbook_is_measured_unpacked(problem, tmp_path):
    book = openpyxl.Workbook()
    for number in range(5):
        book.active.append([number, f"{number}" * 30_000])
    book.save(tmp_path / "class.xlsx")
    with limits(responses=0.1), pytest.raises(Unsupported, match="unpacks to more than"):
        mark(problem, tmp_path / "class.xlsx")


def test_named_columns(marked):
    text = "Wer,Würfel,Notiz,Krankheit\nAnn,1/6,spät,2/3\n"
    with pytest.raises(InputError, match="3 columns of answers were found"):
        marked(text)
    assert verdicts(marked(text, answers=["krankheit", "2"])) == [["exact", "exact"]]
    assert [task.name for task in marked(text, answers=["-", "B"]).tasks] == ["part 2"]
    with pytest.raises(InputError, match="Did you mean Krankheit"):
        marked(text, answers=["Krankeit", "2"])


def test_no_row_is_dropped_or_misread(marked):
    marks = marked("name,Q1,Q2\nAnn,2-Mar,1/6/2025\nAnn,0,67,1/6\n,2/3\n")
    assert verdicts(marks) == [["unreadable"] * 2, ["unreadable"] * 2, ["exact", "blank"]]
    assert "date" in marks.scripts[0].answers[1].feedback
    assert "Ann (rows 2, 3)" in marks.notes[0]
    with pytest.raises(InputError, match="where the header should be"):
        marked("Ann,2/3,1/6\nBob,1/2,1/6\n")
    with pytest.raises(InputError, match=r"class\.csv:2"):
        marked('name,Q1,Q2\nAnn,"2/3,1/6\nBob,1/2,1/6\n')


def test_xlsx_in_and_out(problem, tmp_path):
    book = openpyxl.Workbook()
    rows = [["Quiz 1"], [], ["name", "Q1", "Q2"], ["Ann", datetime.date(2025, 2, 3), 1 / 6]]
    for row in [*rows, ["Bob", 0.667, "=1/6"], ["Cy", "=C4*4", "#N/A"]]:
        book.active.append(row)
    book.active["B5"].number_format = "0.0%"
    book.save(tmp_path / "class.xlsx")
    marks = mark(problem, tmp_path / "class.xlsx", tmp_path / "out.xlsx")
    assert verdicts(marks) == [["unreadable", "rounded"], ["rounded", "exact"], ["unreadable"] * 2]
    out = openpyxl.load_workbook(tmp_path / "out.xlsx")
    cells = {cell.value: cell.data_type for row in out["marks"] for cell in row}
    assert cells["=1/6"] == cells["66.7%"] == cells["#N/A"] == "s"
    assert out["to review"].max_row == 4


def test_text_stays_text_in_csv(marked, tmp_path):
    marked("name,Q1,Q2\n@Ann,=1+1,-1/6\n", "out.csv")
    written = (tmp_path / "out.csv").read_text(encoding="utf-8-sig")
    assert all(f"'{text}" in written for text in ("@Ann", "=1+1", "-1/6"))


def test_outputs_are_safe(marked, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="one of the inputs"):
        marked(PLAIN, "class.csv")
    (tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(InputError):
        marked("name,Q1\nAnn,1\n", "out.csv")
    assert (tmp_path / "out.csv").read_text() == "earlier"
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(Unsupported, match=r'pip install "\.\[xlsx\]"'):
        marked(PLAIN, "out.xlsx")


def test_each_student_is_judged_by_their_own_variant(marked, problem):
    problem.write_text(PROBLEM + '[variants]\nfaces = "{7..60}"\n', encoding="utf-8")
    one, two = (variant(load(problem), 5, number).values["faces"].value for number in (1, 2))
    text = f"name,Blatt,Q1,Q2\nAnn,1,,1/{one}\nBob,2,,1/{two}\nCy,2,,1/{one}\nDi,,,1/{one}\n"
    marks = marked(text, seed=5, variant="Blatt")
    assert [row[1] for row in verdicts(marks)] == ["exact", "exact", "wrong", "unreadable"]
    with pytest.raises(InputError, match="--variant"):
        marked(text, seed=5)
    with pytest.raises(InputError, match="no seed"):
        marked(text, variant="Blatt")


def test_a_variant_that_was_never_made_is_left_for_a_person(marked, problem):
    problem.write_text(PROBLEM + '[variants]\nfaces = "{7..60}"\n', encoding="utf-8")
    faces = variant(load(problem), 5, 30).values["faces"].value
    text = f"name,variant,Q1,Q2\nAnn,30,2/3,1/{faces}\nBob,29,2/3,0.9\nCy,31,2/3,0.9\n"
    for options, why in (({"variants": 30}, "only 30 were made"), ({}, "--variants")):
        marks = marked(text, seed=5, **options)
        assert [script.answers[1].mark for script in marks.scripts] == [1, 0, None]
        assert why in marks.scripts[2].answers[1].feedback


def test_reports_in_which_each_part_has_its_own_variant(marked, problem):
    """The text of a question that has been sat is a stored format."""
    problem.write_text(
        "statement = 'A die has \\var{n} faces.'\n"
        'model = "n = 6\\ndie ~ Uniform({1..n})"\n'
        "variants = { n = [4, 8] }\npart = [{ prompt = 'A one?', ask = 'P(die = 1)' },"
        "{ prompt = 'The mean?', ask = 'E(die)', marks = 2 }]",
        encoding="utf-8",
    )
    asked = "   _Give a decimal number, to at least 3 significant digits._"
    first = "A die has {} faces.   A one?" + asked
    second = "A die has {} faces.   Earlier parts asked:   *   A one?   -----   The mean?" + asked
    moodle = (
        "Last name,Grade/10.00,Question 1,Response 1,Question 2,Response 2\n"
        f'Ann,10.00,"{first.format(4)}",0.25,"{second.format(8)}",4.5\n'
        f'Bob,0.00,"{first.format(8)}",0.25,"{second.format(4)}",4.5\n'
    )
    assert [script.total for script in marked(moodle).scripts] == [3, 0]

    # With other words, only an answer that Canvas found right can show its variant.
    canvas = (
        "name,101: A,1.0,105: B,2.0,102: C,1.0,104: D,2.0,score\n"
        "Ann,0.25,1.0,4.5,2.0,,,,,3.0\nBob,,,,,0.125,1.0,4.5,0.0,1.0\n"
    )
    for options, expected in (({"seed": 0}, [[1, 2], [1, None]]), ({}, [[None, None]] * 2)):
        scripts = marked(canvas, **options).scripts
        assert [[each.mark for each in script.answers] for script in scripts] == expected


def test_what_an_export_leaves_in_doubt_goes_to_a_person(marked):
    canvas = marked("name,101: Die,1.0,102: Ill,2.5\nAnn,0.167,1.0,0.9,0.0\n")
    assert verdicts(canvas) == [["undecided", "wrong"]]
    assert "Canvas gave this full marks" in canvas.scripts[0].answers[0].feedback
    cloze = "part 1: 2/3; part 2: 1/6"
    moodle = marked(f"Surname,Response 1\nAnn,{cloze}\nBob,{cloze}\nCy,{cloze}; part 2: 1\n")
    assert verdicts(moodle)[1:] == [["exact"] * 2, ["unreadable"] * 2]
    items = "ItemID,ItemType,Q,EarnedPoints,Status"
    images = "1,essay,<p><img src=a></p>,0,,2,essay,<img data-equation-content='\\frac16'>,0,"
    assert verdicts(marked(f"Name,{items},{items}\nAnn,{images}\n")) == [["unreadable", "exact"]]
    with pytest.raises(InputError, match="not the students' responses"):
        marked("Surname,Right answer 1,Right answer 2\nAnn,0.667,0.167\n")
    with pytest.raises(InputError, match="Grades report"):
        marked("Surname,Grade/10.00,Q. 1 /5.00,Q. 2 /5.00\nAnn,5.00,5.00,0.00\n")


def test_a_sheet_file_gives_the_order_of_parts_and_the_seed(problem, tmp_path):
    problem.write_text(PROBLEM + '[variants]\nfaces = "{7..60}"\n', encoding="utf-8")
    sheet, responses = tmp_path / "week.toml", tmp_path / "class.csv"
    sheet.write_text('variants = 2\nseed = 5\nproblems = [{ file = "test.toml", parts = [2, 1] }]')
    faces = variant(load(problem), 5, 2).values["faces"].value
    responses.write_text(f"name,variant,Q1,Q2\nAnn,2,1/{faces},2/3\n")
    assert verdicts(mark(sheet, responses)) == [["exact", "exact"]]
    assert verdicts(mark(sheet, responses, seed=6)) == [["wrong", "exact"]]


def test_the_command(problem, tmp_path):
    (tmp_path / "class.csv").write_text(PLAIN, encoding="utf-8")
    args = [str(problem), "--responses", str(tmp_path / "class.csv"), "-o"]
    found = CliRunner().invoke(command, [*args, str(tmp_path / "out.csv")])
    assert (found.exit_code, found.stderr) == (0, "")
    assert "commonest mistakes: transposed-conditional (1)" in found.stdout
    assert "row 4, Renée Côté, part 1: no idea" in found.stdout
    assert CliRunner().invoke(command, [*args, str(tmp_path / "out.pdf")]).exit_code == 2
