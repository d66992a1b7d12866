"""From a sheet to a platform's quiz, and from its report to marks that agree with its own."""

from pathlib import Path

import pytest

from symbayes import Sheet, mark
from symbayes.kernel.errors import InputError
from tests.classroom.sheets.platforms import sit_canvas, sit_moodle

COIN = r"""title = 'A run of \var{run}'
statement = '''
A **bent** coin's bias $p<1$ is uniform, and it's been tossed {1:NM:=3} times & more:

| heads | tails |
| --- | --- |
| \var{h} | \var{t} |
'''
model = '''
h = 3
t = 4
run = 2
p ~ Uniform(0, 1)
heads ~ Binomial(h + t, p)
next ~ Binomial(run, p)
rare ~ Binomial(40 + h, 1/3)
'''
[variants]
h = "{3..9}"
t = "{1..9}"
run = [2, 3]

[[part]]
prompt = "Find the posterior."
ask = "Dist(p | heads = h)"
[[part]]
prompt = "How probable is it that the run is all heads?"
ask = "P(next = run | heads = h)"
marks = 2
[[part]]
ask = "P(rare = 40 + h)"
marks = 2
"""
DIE = "model = 'die ~ Uniform({1..7})'\n[[part]]\nask = 'P(die < 3)'\nmarks = 3\n"
GERMAN = ('Nachname,Vorname,E-Mail-Adresse,Status,Begonnen,Beendet,Dauer,"Bewertung/10,00"',)
GERMAN += ("Frage {}", "Antwort {}", "Richtige Antwort {}", "Teil {}: {}")
JAPANESE = ("姓,名,メールアドレス,状態,開始日時,受験完了,所要時間,評点/10.00",)
JAPANESE += ("問題 {}", "解答 {}", "正解 {}", "パート{}: {}")
FRENCH = ('Nom,Prénom,Adresse de courriel,État,Commencé le,Terminé,Durée,"Note/10,00"',)
FRENCH += ("Question {}", "Réponse {}", "Réponse correcte {}", "partie {} : {}")


def typed(value):
    return f"{value:.3f}" if value < 0 else f"{value:#.3g}"


def right(text, keys):
    return [typed(key) for key in keys]


def nearly(text, keys):
    """Within the quiz's tolerance, but with wrong digits after the third."""
    return [f"{key + 1e-4 * min(abs(key), 1):.9f}" for key in keys]


def wrong(text, keys):
    return [typed(key * 1.3) for key in keys]


def last_only(text, keys):
    return [""] * (len(keys) - 1) + [typed(keys[-1])]


def silent(text, keys):
    return [""] * len(keys)


CLASS = [right, nearly, wrong, last_only, silent, right, wrong, right]


@pytest.fixture
def week(write, screening):
    write(COIN, "coin.toml"), write(DIE, "die.toml")
    listed = "problems = ['screening.toml', 'die.toml', 'coin.toml']"
    return write(f"variants = 3\nseed = 4\n{listed}", "week.toml")


def export(source, out, **settings):
    Sheet(source, **settings).write(out, "answers", executor=1, left_out=lambda _: None)
    return out


def earned(marks):
    return [[x.mark if x.mark is None else x.mark > 0 for x in s.answers] for s in marks.scripts]


def given(scores):
    return [[points > 0 for points in student] for student in scores]


@pytest.mark.parametrize(("out", "sit"), [("quiz.xml", sit_moodle), ("quiz.zip", sit_canvas)])
def test_the_marks_are_those_of_the_platform(week, out, sit):
    scores = sit(export(week, out), "report.csv", CLASS)
    marks = mark(week, "report.csv")
    assert earned(marks) == given(scores)
    assert [script.total for script in marks.scripts[:3]] == [10.5, 10.5, 0]
    assert "Not in the quiz, and not marked: part 3.1." in marks.notes

    doubtful = mark(week, "report.csv", seed=5)
    assert earned(doubtful)[2] == [None, None, False, None, None, None]
    assert "no variant from 1 to 3 of seed 5" in doubtful.scripts[2].answers[0].feedback

    for name, before, after in (
        ("screening", "How probable", "How likely"),
        ("coin", "bent", "bad"),
    ):
        file = Path(f"{name}.toml")
        file.write_text(file.read_text("utf-8").replace(before, after), "utf-8")
    assert earned(mark(week, "report.csv")) == given(scores)


def test_moodle_gives_one_variant_to_all_the_parts(screening):
    sit_moodle(export(screening, "quiz.xml", variants=4), "report.csv", [right] * 12)
    marks = mark(screening, "report.csv")  # the text shows that the seed was 0
    assert {(script.variant, script.total) for script in marks.scripts} == {
        (variant, 3.5) for variant in "1234"
    }


@pytest.mark.parametrize(("suffix", "sit"), [("xml", sit_moodle), ("zip", sit_canvas)])
def test_a_numbered_quiz_gives_one_variant_to_all_the_parts(write, suffix, sit):
    export(coin := write(COIN), f"quiz-{{n}}.{suffix}", variants=2, seed=9)
    sit(f"quiz-2.{suffix}", "report.csv", [right, wrong])
    marks = mark(coin, "report.csv", seed=9, variants=2)
    assert [(script.variant, script.total) for script in marks.scripts] == [("2", 4), ("2", 0)]


@pytest.mark.parametrize("words", [GERMAN, FRENCH, JAPANESE], ids=["de", "fr", "ja"])
def test_any_language_and_any_choice_of_columns(screening, words):
    export(screening, "quiz.xml", variants=3, seed=2)
    for shown in ((0, 1, 2), (0, 1), (1, 2)):
        students = [right, wrong, last_only, silent]
        scores = sit_moodle("quiz.xml", "report.csv", students, shown, words)
        marks = mark(screening, "report.csv", seed=2, variants=3)
        assert earned(marks) == given(scores)
        assert marks.scripts[0].name == "Test S0 s0@example.org"


@pytest.mark.parametrize("options", [{}, {"seed": 2}])
def test_a_report_that_does_not_show_the_variant_is_left_for_a_person(screening, options):
    export(screening, "quiz.xml", variants=3, seed=2)
    sit_moodle("quiz.xml", "report.csv", [right, silent], shown=[1])
    marks = mark(screening, "report.csv", "marks.csv", **options)
    assert earned(marks) == [[None, None], [False, False]]
    assert "with its question text" in marks.scripts[0].answers[0].feedback
    assert ",2,,3.5," in Path("marks.csv").read_text("utf-8")  # no total, rather than 0


def test_a_quiz_with_no_variants_and_no_question_text(write):
    coin = write(COIN)
    sit_moodle(export(coin, "quiz.xml"), "report.csv", [right, nearly, wrong], shown=[1])
    with pytest.raises(InputError, match="question text"):
        mark(coin, "report.csv")
    marks = mark(coin, "report.csv", answers=["-", "Response 1", "Response 2"], variants=0)
    assert earned(marks) == [[True, True], [None, True], [False, False]]
    assert "logarithm" in marks.scripts[0].answers[1].feedback


def test_a_model_that_was_changed_after_the_quiz_fails_nobody(write):
    sit_moodle(
        export(write(DIE.replace("model", "statement = 'A die.'\nmodel")), "quiz.xml"),
        "report.csv",
        [right],
    )
    file = Path("problem.toml")
    file.write_text(file.read_text("utf-8").replace("7", "8"), "utf-8")
    assert earned(mark(file, "report.csv")) == [[None]]


def test_variants_that_differ_in_a_word_are_not_taken_for_each_other(write):
    urn = write(
        "statement = 'An urn has 1 red ball and 3 blue. How probable is \\var{wanted}?'\n"
        "model = '''\nball ~ {red: 1/4, blue: 3/4}\nwanted = red\n'''\n"
        "variants = { wanted = ['red', 'blue'] }\n"
        "part = [{ prompt = 'Say.', ask = 'P(ball = wanted)' }]"
    )
    sit_moodle(export(urn, "quiz.xml", variants=2), "report.csv", [right] * 6, shown=(0, 1))
    assert earned(mark(urn, "report.csv", variants=2)) == [[True]] * 6
    assert {x for (x,) in earned(mark(urn, "report.csv", variants=0))} == {True, None}
