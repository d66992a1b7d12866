"""Limits, the worker process that holds work to them, and commands as processes of their own."""

import _thread
import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

import symbayes
from symbayes.api.problem import Problem
from symbayes.classroom.sheets.jobs import Workers
from symbayes.cli.main import main
from symbayes.grading.judge import Judge
from symbayes.runtime.limits import Limits
from symbayes.runtime.worker import Worker
from tests import stubborn
from tests.paths import ROOT

DOORS = ROOT / "derivations/founding/three-doors.toml"
COMMAND = [sys.executable, "-m", "symbayes"]
COIN = "x ~ Bernoulli(1/4)"
ENDLESS = "k ~ Geometric(1/10^12)", "E(sin(k^2))"
PATIENCE = 120  # seconds to wait for another process
posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals or /dev/stdin")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


@pytest.fixture
def interruptible():
    """A shell starts a background job with SIGINT ignored, and Python leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def run(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def problem(name, model, *asks):
    parts = "".join(f"[[part]]\nask = '{ask}'\n" for ask in asks)
    Path(name).write_text(f"model = '''\n{model}\n'''\n{parts}", encoding="utf-8")
    return name


def responses(*rows):
    Path("class.csv").write_text("\n".join(rows), encoding="utf-8")
    return "--responses", "class.csv", "-o", "marks.csv"


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return found


def test_a_limit_is_raised_by_a_flag_or_from_python():
    args = "solve", problem("a.toml", COIN, "P(x = 1)/3"), "--format", "json", "--digits", 10_001
    refused = run(*args)
    assert refused.exit_code == 3
    assert "--limit digits=N" in refused.stderr
    raised = json.loads(run(*args, "--limit", "digits=2e4").stdout)
    assert raised["parts"][0]["decimal"] == "0.08" + "3" * 10_000
    result = symbayes.load("a.toml").solve()[0]
    with symbayes.limits(digits=5), pytest.raises(symbayes.Unsupported, match="at most 5"):
        result.decimal(6)
    assert result.decimal(6) == "0.0833333"


@pytest.mark.parametrize("setting", ["secnds=1", "seconds", "seconds=0", "seconds=nan", "file=inf"])
def test_a_limit_that_makes_no_sense(setting):
    assert run("solve", DOORS, "--limit", setting).exit_code == 2


def test_the_manual_states_each_default():
    page = (ROOT / "docs/limits.md").read_text(encoding="utf-8")
    assert [n for n, x in Limits()._asdict().items() if f"| `{n}` | {x:,} " not in page] == []


@pytest.mark.parametrize("command", ["solve", "check", "sheet", "mark"])
@pytest.mark.parametrize(
    ("model", "ask", "words"),
    [
        ("x ~ Bernoulli(1/9^9^9^9)", "P(x = 1)", "exponent is larger than the limit"),
        (COIN, f"P(x = {'(' * 50_000}1{')' * 50_000})", "more than 100 levels"),
        (*ENDLESS, "limit of 0.1 seconds"),
    ],
    ids=["tower", "brackets", "endless"],
)
def test_every_command_refuses_what_is_past_a_limit(command, model, ask, words):
    path = problem("a.toml", model, ask)
    args = {
        "solve": [path],
        "check": ["0.5", "--problem", path],
        "sheet": [path, "-o", "out.md"],
        "mark": [path, *responses("name,answer", "Ada,0.5")],
    }
    limit = ["--limit", "seconds=0.1"] if "seconds" in words else []
    result = run(command, *args[command], *limit)
    assert (result.exit_code, result.stdout) == (3, "")
    assert words in result.stderr
    assert sorted(os.listdir()) == ["a.toml", "class.csv"]


def test_a_sheet_reports_every_bad_file_and_keeps_the_rest():
    good, bad = problem("a.toml", COIN, "P(x = 0)"), problem("b.toml", COIN, "P(x = 0 | x = 2)")
    result = run("sheet", "missing.toml", bad, good, "-o", "out.md")
    assert result.exit_code == 2
    assert result.stderr.count("error: ") == 2
    assert r"\frac{3}{4}" in Path("out.partial.md").read_text(encoding="utf-8")
    assert not Path("out.md").exists()


def test_marking_goes_on_past_a_part_with_no_result():
    good, bad = problem("a.toml", COIN, "P(x = 0)"), problem("b.toml", COIN, "P(x = 0 | x = 2)")
    result = run("mark", bad, good, *responses("name,Q1,Q2", "Ada,0,3/4"))
    assert result.exit_code == 2
    assert "b.toml:" in result.stderr
    marks = Path("marks.csv").read_text(encoding="utf-8")
    assert marks.index("undecided") < marks.index("exact")
    with pytest.raises(symbayes.InputError):
        symbayes.mark([bad, good], "class.csv")


def test_an_unexpected_exception_loses_one_part_or_one_answer(monkeypatch):
    solve_part, judge = Problem.solve_part, Judge.__call__
    path = problem("a.toml", COIN, "E(x)", "P(x = 0)")
    with monkeypatch.context() as patch:
        patch.setattr(
            Problem,
            "solve_part",
            lambda self, part, *rest: {}[7] if "E" in part.ask.text else solve_part(self, part),
        )
        result = run("solve", path)
    assert result.exit_code == 3
    assert "KeyError: 7" in result.stderr
    assert "3/4" in result.stdout
    monkeypatch.setattr(Judge, "__call__", lambda self, x: {}[7] if x == "1" else judge(self, x))
    responses("name,Q1,Q2", "Ada,1,3/4")
    (script,) = symbayes.mark(path, "class.csv").scripts
    assert [answer.verdict for answer in script.answers] == ["undecided", "exact"]


def test_python_code_is_stopped_and_its_process_goes_on():
    with Worker() as worker, symbayes.limits(seconds=0.01):
        process = worker.call(os.getpid)
        found = worker.call(stubborn.each, stubborn.spin, os.getpid)
    assert found == ["the limit of 0.01 seconds was reached", process]
    assert not psutil.pid_exists(process)


@pytest.mark.parametrize(
    ("work", "words"),
    [
        (stubborn.hold_the_interpreter, "limit of 0.01 seconds"),
        (stubborn.hoard, "limit of 100 MB of memory"),
        (stubborn.crash, "cut off"),
    ],
)
def test_work_that_ends_its_process_loses_nothing_else(work, words):
    with Worker() as worker, symbayes.limits(seconds=0.01, memory=100, cells=7):
        before, cause, after = worker.call(stubborn.each, stubborn.cells, work, stubborn.cells)
    assert words in cause
    assert before == after == 7


def test_limits_reach_the_workers_of_a_sheet():
    with Workers(1) as workers, symbayes.limits(cells=7):
        assert workers.submit(stubborn.cells).result(PATIENCE) == 7


def test_an_interrupted_worker_removes_its_drafts(tmp_path, interruptible):
    Path("first.txt").write_text("old", encoding="utf-8")

    def interrupt_once_there_is_a_draft():
        if until(lambda: len(os.listdir(tmp_path)) > 1):
            _thread.interrupt_main()

    threading.Thread(target=interrupt_once_there_is_a_draft, daemon=True).start()
    with Worker() as worker, pytest.raises(KeyboardInterrupt):
        process = worker.call(os.getpid)
        worker.call(stubborn.save_slowly, tmp_path)
    assert os.listdir() == ["first.txt"]
    assert Path("first.txt").read_text(encoding="utf-8") == "old"
    assert not psutil.pid_exists(process)


@posix
def test_ctrl_c_leaves_nothing(interruptible):
    command = subprocess.Popen(
        [*COMMAND, "sheet", problem("a.toml", *ENDLESS), "-o", "out.md"],
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    (worker,) = until(psutil.Process(command.pid).children)
    assert until(lambda: worker.cpu_times().user > 0.3)
    os.killpg(command.pid, signal.SIGINT)
    _, said = command.communicate(timeout=PATIENCE)
    assert (said.strip(), command.returncode) == (b"Interrupted.", 130)
    assert not worker.is_running()
    assert os.listdir() == ["a.toml"]


@posix
def test_a_console_that_is_not_utf_8_and_a_problem_on_standard_input():
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252"}
    text = "model = 'θ ~ Uniform(0, 1)'\n[[part]]\nask = 'E(θ)'".encode()
    done = subprocess.run(
        [*COMMAND, "solve", "/dev/stdin", "é.toml".encode(), "--ask", "E(θ^2)".encode()],
        input=text,
        env=os.environ | plain,
        capture_output=True,
        timeout=PATIENCE,
    )
    assert "1/3 ≈ 0.3333" in done.stdout.decode()
    assert (done.returncode, done.stderr.decode()[:26]) == (2, "error: cannot read é.toml:")


@posix
def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(
        [*COMMAND, "solve", DOORS], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as command:
        command.stdout.close()
        assert (command.wait(PATIENCE), command.stderr.read()) == (141, b"")


def test_solving_imports_nothing_that_only_other_commands_need():
    script = (
        "import sys, symbayes, symbayes.cli.solving; symbayes.load(sys.argv[1]).solve()[0].text();"
        "print(*sys.modules)"
    )
    command = [sys.executable, "-c", script, DOORS]
    loaded = subprocess.check_output(command, text=True, timeout=PATIENCE).split()
    others = [
        "chardet",
        "click",
        "jinja2",
        "matplotlib",
        "numpy",
        "psutil",
        "symbayes.grading.judge",
    ]
    others += ["symbayes.classroom", "symbayes.simulation"]
    assert set(others) & set(loaded) == set()
