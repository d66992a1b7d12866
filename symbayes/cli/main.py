"""The commands and their arguments. Nothing heavy is imported until a command runs."""

from __future__ import annotations

import io
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any

import click

from symbayes.cli.check import check
from symbayes.cli.errors import report
from symbayes.cli.limits import limit_option
from symbayes.cli.mark import mark
from symbayes.cli.sheet import sheet
from symbayes.core.collector import collect_less
from symbayes.core.errors import InputError


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="symbayes")
def main() -> None:
    """Exact, machine-checked Bayesian derivations.

    Exit status: 0 done; 1 an `expect` fails, or an answer is not right; 2 the input is at fault;
    3 the input is sound, but past what symbayes can do.
    """
    collect_less()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")


for command in (check, mark, sheet):
    main.add_command(command)


@main.command()
@click.argument("file", type=click.Path(path_type=Path))
def new(file: Path) -> None:
    """Write a commented starter problem that solves as it stands."""
    starter = files("symbayes.cli").joinpath("starter.toml").read_text(encoding="utf-8")
    try:
        with file.open("x", encoding="utf-8") as out:
            out.write(starter.replace("THIS_FILE", file.name))
    except FileExistsError:
        sys.exit(report(InputError(f"{file} exists already", "Choose another name.")))
    except OSError as error:
        sys.exit(report(InputError(f"{file} cannot be written: {error.strerror}")))
    click.echo(f"Wrote {file}. Solve it with: symbayes solve {file}")


@main.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@click.option("--ask", metavar="QUESTION", help="Ask this of the model, in place of the parts.")
@click.option(
    "--set", "settings", metavar="NAME=VALUE", multiple=True, help="Set a symbol or a constant."
)
@click.option(
    "--digits",
    type=click.IntRange(min=1),
    default=4,
    show_default=True,
    help="Significant digits of each decimal.",
)
@click.option(
    "--detail", type=click.Choice(["brief", "normal", "full"]), default="normal", show_default=True
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "latex", "markdown", "json"]),
    default="text",
    show_default=True,
)
@click.option(
    "--background",
    metavar="NAME",
    default="",
    help="Show this background information in every probability, as in P(H | D, I).",
)
@click.option(
    "--simulate",
    metavar="N",
    type=click.IntRange(min=1),
    help="Also play the game N times, and set the estimate beside the exact value.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="The seed of --simulate.")
@limit_option
def solve(paths: tuple[str, ...], **options: Any) -> None:
    """Derive every part of each problem, and verify each `expect`."""
    from symbayes.cli.solve import Options, run

    sys.exit(run(paths, Options(**options)))
