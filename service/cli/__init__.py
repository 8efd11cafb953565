"""The `parzen` command. Each subcommand imports what it needs when it runs, so that help is instant."""

import base64
import re
import secrets
from typing import Any

import click

from service.cli import roles, run, submit, work
from worker.settings import KEY_NAME, SetupError


class Parzen(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SetupError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(SetupError.EXIT_STATUS)


SERVER_COMMANDS = [roles.serve, roles.api, roles.worker]
CLIENT_COMMANDS = [submit.submit, submit.upload, work.jobs, work.show, work.cancel, work.delete]


@click.group(cls=Parzen, commands=[*SERVER_COMMANDS, run.run, *CLIENT_COMMANDS])
@click.version_option(package_name="parzen")
def main() -> None:
    """Exact kernel smoothing, as a service or on a file: density, bandwidth, KNN and regression."""


@main.command()
@click.argument("name", required=False)
@click.option("--webhook", is_flag=True, help="Make a secret for PARZEN_WEBHOOK_SECRET instead.")
def key(name: str | None, webhook: bool) -> None:
    """Make an API key.

    Prints NAME:SECRET. Add that to PARZEN_API_KEYS, and give the client the SECRET.
    """
    if webhook:
        click.echo(f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}")
    elif name and re.fullmatch(KEY_NAME, name):
        click.echo(f"{name}:{secrets.token_urlsafe(32)}")
    else:
        raise click.UsageError("Give the key a NAME of letters, digits, dots, dashes and underscores.")
