"""More of `arenactl server`, for whoever hosts an arena."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena_core.errors import InputError
from arenactl.commands.arena_folder import Folder
from arenactl.commands.options import KeepOption
from arenactl.exit_status import ExitStatus

if TYPE_CHECKING:
    from arena_server.hosting.backups import Outcome
    from arena_server.options import Options

app = typer.Typer()
_STANDARD = Path("-")


@app.command()
def reset_password(context: typer.Context, user: str, folder: Folder = None) -> None:
    """Print a link at which a user sets a new password. It works once."""
    from arena_server.startup import open_arena

    open_arena(folder or context.obj)
    from arena_server.accounts.passwords import reset_link
    from arena_server.models import User

    if not (found := User.objects.filter(username=user).first()):
        raise InputError(
            "UnknownUser", f"There is no user {user!r}. Add one with `arenactl server add-user`."
        )
    print(reset_link(found, origin="http://127.0.0.1:8000"))


@app.command()
def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The tar to write, or - for standard output.")],
    keep: KeepOption = None,
    folder: Folder = None,
) -> None:
    """Write the whole arena to one file, even while it runs. Keep the file as private as the arena."""
    from arena_server.hosting.backups import back_up
    from arena_server.options import read_options

    options = read_options(folder or context.obj)
    if keep:
        _back_up_in_series(options, file, keep)
    elif file == _STANDARD:
        _tell("Backed up", back_up(options, sys.stdout.buffer))
    else:
        _tell("Backed up", _back_up_to(file, options))


def _back_up_to(file: Path, options: "Options") -> "Outcome":
    from arena_server.hosting.backups import back_up
    from arenactl.backup_files import writing

    with writing(file) as draft:
        return back_up(options, draft)


def _back_up_in_series(options: "Options", folder: Path, keep: int) -> None:
    """Neither an empty arena nor a backup with files missing may push out a whole one."""
    from arena_server.hosting.backups import is_empty
    from arenactl.backup_files import Series

    whole, incomplete = (Series(folder, name, ".tar") for name in ("arena", "incomplete-arena"))
    if is_empty(options):
        print("The arena is empty, so nothing was written or deleted.", file=sys.stderr)
        return
    outcome = _back_up_to(file := whole.next_file(), options)
    if outcome.missing:
        file = file.replace(incomplete.next_file())
    whole.keep_newest(keep)
    incomplete.keep_newest(1 if outcome.missing else 0)
    print(file)
    _tell("Backed up", outcome)


@app.command()
def restore(
    context: typer.Context,
    file: Annotated[
        typer.FileBinaryRead,
        typer.Argument(help="What `backup` wrote, even compressed, or - for standard input."),
    ],
    folder: Folder = None,
) -> None:
    """Fill an empty arena from a backup. It may have another database or file store than the first had."""
    from arena_server.hosting import backups
    from arena_server.options import read_options
    from arenactl.standard_input import discard_the_rest

    try:
        _tell("Restored", backups.restore(read_options(folder or context.obj), file))
    finally:
        if file is sys.stdin.buffer:
            discard_the_rest()


def _tell(done: str, outcome: "Outcome") -> None:
    print(f"{done} the database and {outcome.files} files.", file=sys.stderr)
    if outcome.missing:
        print(
            f"{len(outcome.missing)} more were not there, such as files/{outcome.missing[0]}. "
            "If they were replaced during the backup, another backup will be whole.",
            file=sys.stderr,
        )
        raise typer.Exit(ExitStatus.MISSED)
