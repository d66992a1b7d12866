"""`symbayes check`. Nothing heavy is imported until it runs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from symbayes.cli.outcome import Outcome
from symbayes.cli.running import finish, limit_option, run, show
from symbayes.kernel.errors import InputError

if TYPE_CHECKING:
    from symbayes.api.result import Result


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("answer")
@click.option("--against", metavar="VALUE", help="The right answer, read like a typed one.")
@click.option(
    "--symbol", "symbols", metavar="RANGE", multiple=True, help="As in 'n in {1..inf}' or 'k <= n'."
)
@click.option("--problem", metavar="FILE", help="Judge against a part of this problem.")
@click.option("--part", metavar="K", type=int, help="The part, counted from 1.")
@click.option("--variant", metavar="N", type=int, help="The variant of the problem, from 1.")
@click.option("--seed", metavar="S", default=0, show_default=True, help="The seed of the variants.")
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True
)
@limit_option
def check(**options: Any) -> None:
    """Judge one typed answer, and name the mistake behind a wrong one.

    The exit status is 0 if it is exact or correctly rounded, and 1 for any other verdict.
    """
    problem = options["problem"]
    if (options["against"] is None) == (problem is None):
        raise click.UsageError("Give either --against VALUE or --problem FILE.")
    if problem is None and (options["part"], options["variant"]) != (None, None):
        raise click.UsageError("--part and --variant go with --problem.")
    if problem is not None and options["symbols"]:
        raise click.UsageError("--symbol goes with --against: a problem has its own symbols.")
    finish(show(run("check:judge", where=problem or "", **options)))


def judge(
    outcome: Outcome,
    answer: str,
    against: str | None,
    symbols: tuple[str, ...],
    problem: str | None,
    form: str,
    **which: Any,
) -> None:
    import json

    from symbayes.api import checking

    reference = against if problem is None else _result(problem, **which)
    verdict = checking.check(answer, reference, symbols)
    outcome.text = (json.dumps(verdict.json()) if form == "json" else str(verdict)) + "\n"
    outcome.statuses.add(0 if verdict.is_right else 1)


def _result(path: str, part: int | None, variant: int | None, seed: int) -> Result:
    from symbayes.api import variants
    from symbayes.api.checking import solved
    from symbayes.api.problem import load

    problem = load(path) if variant is None else variants.variant(load(path), seed, variant)
    count = len(problem.parts)
    if (part is None and count > 1) or (part is not None and not 1 <= part <= count):
        asked = (each.ask or each.prove for each in problem.parts)
        listed = (f"  {k}  {entry.text}" for k, entry in enumerate(asked, 1) if entry)
        cause = f"{path} has {count} parts" if part is None else f"{path} has no part {part}"
        raise InputError(cause, "\n".join(["Choose one with --part:", *listed]))
    return solved(problem, problem.parts[(part or 1) - 1])
