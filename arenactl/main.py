"""The entry point. It turns every explained error into one line and an exit status."""

import sys

import typer

from arena_core.errors import ExplainedError, InputError
from arenactl.commands import demo, play, run, server, services
from arenactl.exit_status import ExitStatus

app = typer.Typer(
    help="Play bot-versus-bot matches, on Kubernetes or on this machine.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (demo.demo, play.play, run.run, services.operator, services.cache):
    app.command()(command)
app.add_typer(server.app, name="server")


def main() -> None:
    try:
        app()
    except ExplainedError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(ExitStatus.WRONG_USAGE if isinstance(error, InputError) else ExitStatus.OUR_FAULT)
