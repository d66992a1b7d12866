"""Problems, tools and the command, for the tests of sheets."""

import importlib.util
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from symbayes.cli.sheet import sheet as command
from tests.paths import GALLERY

SCREENING = r"""title = "Screening"
statement = 'A share \var{rate} of people are ill, and a test flags $\var{alarm}$ of the others.'
model = '''
rate = 0.0137
alarm = 2%
P(ill) = rate  # so the answer is near 0.4
P(positive | ill) = 0.99
P(positive | not ill) = alarm
'''

[variants]
rate = { from = 0.01, to = 0.05, step = 0.005 }
alarm = ["1%", "2%", "5%"]

[[part]]
prompt = "How probable is a positive result?"
ask = "P(positive)"
expect = "0.033289"
marks = 1

[[part]]
prompt = "How probable is illness after one?"
ask = "P(ill | positive)"
expect = "0.99 rate / (0.99 rate + alarm (1 - rate))"
marks = 2.5
"""


def _absent(name):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


@pytest.fixture
def needs():
    """Skip, or fail in CI, unless these modules are installed."""

    def needs(*modules):
        for module in modules:
            if importlib.util.find_spec(module) is None:
                _absent(module)

    return needs


@pytest.fixture
def program():
    """The path of the first of these programs that is installed."""
    return lambda *names: next(filter(None, map(shutil.which, names)), None) or _absent(names[0])


@pytest.fixture
def pdf_text(program):
    def pdf_text(path):
        command = [program("pdftotext"), path, "-"]
        run = subprocess.run(command, capture_output=True, check=True, timeout=120)
        return " ".join(run.stdout.decode().split())

    return pdf_text


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file in the working folder, which is an empty one."""
    monkeypatch.chdir(tmp_path)

    def write(text, name="problem.toml"):
        Path(name).write_text(text, encoding="utf-8")
        return name

    return write


@pytest.fixture
def screening_text():
    return SCREENING


@pytest.fixture
def screening(write):
    return write(SCREENING, "screening.toml")


@pytest.fixture
def sheet():
    """Run `symbayes sheet`, and require this exit status."""

    def sheet(*arguments, status=0):
        result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return sheet


@pytest.fixture
def gallery():
    return GALLERY
