"""The `--limit` option, which every command that does work has."""

from __future__ import annotations

import click

from symbayes.kernel.errors import InputError
from symbayes.runtime.limits import Limits, limits


def _apply(context: click.Context, _: click.Parameter, settings: tuple[str, ...]) -> None:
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
    callback=_apply,
    expose_value=False,
    help="Change a limit. The defaults, with sizes in MB: "
    + ", ".join(f"{name}={value}" for name, value in Limits()._asdict().items())
    + ".",
)
