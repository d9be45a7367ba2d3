"""What `play` leaves behind: a folder of files, a line of text and an exit status."""

import shutil
import sys
import tempfile
from pathlib import Path

from arena_client.bot_zip import BadBotZipError, unpack_data
from arena_core.errors import InputError
from arena_core.resources.match import Match, Outputs
from arena_core.units import Digest
from arena_core.verdict import Fault, Reason, Verdict
from arenactl.exit_status import ExitStatus
from caching_server.client import CacheClient

VERDICT_FILE = "verdict.json"
_OURS = ("match.json", "replay.*", "game.log", "seat1", "seat2")


def check_folder(out: Path) -> None:
    """Before the match, so that a game is not played for nothing, and nobody's own files are replaced."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise InputError(
            "BadFolder", f"Cannot write to {out} ({error.strerror}). Choose another --out."
        ) from error
    if not (out / VERDICT_FILE).exists() and (taken := _earlier_files(out)):
        raise InputError(
            "BadFolder", f"{taken[0]} is in the way, and no match wrote it. Choose another --out."
        )


def save_verdict(verdict: Verdict, out: Path) -> None:
    (out / VERDICT_FILE).write_text(verdict.to_json(indent=2) + "\n", "utf-8")


async def save(match: Match, cache: CacheClient, out: Path, scratch: Path) -> None:
    async def unpack(digest: Digest | None, folder: Path) -> None:
        folder.mkdir(parents=True)
        if digest:
            await cache.download(digest, scratch / "download.zip")
            unpack_data(scratch / "download.zip", folder, max_bytes=sys.maxsize)

    status = match.status
    assert status.verdict is not None
    for earlier in _earlier_files(out):
        shutil.rmtree(earlier) if earlier.is_dir() else earlier.unlink()
    save_verdict(status.verdict, out)
    (out / "match.json").write_text(match.to_json(indent=2) + "\n", "utf-8")
    if status.inputs is None:
        return
    outputs = status.outputs or Outputs()
    if outputs.replay:
        await cache.download(outputs.replay, out / f"replay.{status.inputs.game.replay_extension}")
    if outputs.game_log:
        await cache.download(outputs.game_log, out / "game.log")
    for number, (given, made) in enumerate(zip(status.inputs.seats, outputs.seats, strict=True), 1):
        for name, digest in (("logs", made.log), ("data", made.data or given.data)):
            try:
                await unpack(digest, out / f"seat{number}" / name)
            except BadBotZipError:
                # A bot can write names that no unpacker should honour. Its files are still its author's.
                shutil.move(scratch / "download.zip", out / f"seat{number}" / f"{name}.zip")


def announce(verdict: Verdict, folder: Path | None, *, as_json: bool) -> ExitStatus:
    line = f"{verdict.result}: {verdict.message}" + (f" The files are in {folder}" if folder else "")
    print(line, file=sys.stderr if as_json or verdict.fault is not Fault.NONE else sys.stdout)
    if as_json:
        print(verdict.to_json(indent=2))
    if verdict.reason is Reason.BAD_SETTINGS:
        return ExitStatus.WRONG_USAGE
    if verdict.fault is Fault.NONE:
        return ExitStatus.DONE
    return ExitStatus.OUR_FAULT if verdict.fault.is_ours else ExitStatus.BOT_FAULT


def _earlier_files(out: Path) -> list[Path]:
    return [file for pattern in _OURS for file in out.glob(pattern)]
