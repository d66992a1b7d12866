"""`symbayes new`."""

from __future__ import annotations

import os
from pathlib import Path

import click

from symbayes.cli.outcome import Outcome, outcome_of
from symbayes.cli.running import finish, show
from symbayes.kernel.errors import InputError


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def new(file: Path) -> None:
    """Write a commented starter problem that solves as it stands."""
    finish(show(outcome_of("new:write", file)))


def write(outcome: Outcome, file: Path) -> None:
    from importlib.resources import files

    from symbayes.runtime.output import save

    if os.path.lexists(file):
        raise InputError(f"{file} exists already", "Choose another name.")
    starter = files("symbayes.cli").joinpath("starter.toml").read_text(encoding="utf-8")
    name = click.format_filename(file.name)
    save({file: starter.replace("THIS_FILE", name).encode()}, ())
    outcome.text = f"Wrote {file}. Solve it with: symbayes solve {file}\n"
