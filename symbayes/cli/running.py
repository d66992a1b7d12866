"""Doing a command's work in the worker process, under `--limit`, and showing what it came to."""

from __future__ import annotations

import sys
from typing import Any, NoReturn

import click

from symbayes.cli.outcome import Outcome, outcome_of
from symbayes.kernel.errors import InputError
from symbayes.runtime.limits import Limits, limits


def run(work: str, /, *args: Any, where: str = "", **options: Any) -> Outcome:
    """The outcome of the work: done in this process, if the command was given no worker."""
    worker = click.get_current_context().obj
    if worker is None:
        return outcome_of(work, *args, where=where, **options)
    try:
        outcome: Outcome = worker().call(outcome_of, work, *args, where=where, **options)
    except Exception as error:
        outcome = Outcome()
        outcome.fail(error, where)
    return outcome


def show(outcome: Outcome) -> Outcome:
    click.echo(outcome.text, nl=False)
    for message in outcome.warnings:
        click.echo(f"warning: {message}", err=True)
    for message in outcome.errors:
        click.echo(f"error: {message}", err=True)
    if outcome.remark:
        click.echo(outcome.remark, err=True)
    return outcome


def finish(*outcomes: Outcome) -> NoReturn:
    """The exit status of a fault in the input comes before any other."""
    statuses = {status for outcome in outcomes for status in outcome.statuses}
    sys.exit(next((status for status in (2, 3, 1) if status in statuses), 0))


def _set_limits(context: click.Context, _: click.Parameter, settings: tuple[str, ...]) -> None:
    for setting in settings:
        name, _equals, value = setting.partition("=")
        try:
            context.with_resource(limits(**{name.strip(): float(value.replace(",", ""))}))
        except ValueError:
            raise click.BadParameter(f"{setting} is not NAME=NUMBER, as in seconds=600.") from None
        except InputError as error:
            raise click.BadParameter(f"{error.cause}. {error.mend}".strip()) from None


limit_option = click.option(
    "--limit",
    metavar="NAME=N",
    multiple=True,
    callback=_set_limits,
    expose_value=False,
    help="Change a limit. The defaults, with sizes in MB: "
    + ", ".join(f"{name}={value}" for name, value in Limits()._asdict().items())
    + ".",
)
