"""Plays one match, through the same lifecycle as a claimed one, and keeps its files."""

import tempfile
from pathlib import Path

from arena_core.channel import Address
from arena_core.resources.match import MatchSpec
from arena_core.verdict import Fault, Reason, Verdict
from arena_games.catalog import GameFolder
from arenactl.authors import results
from arenactl.authors.entrants import Files
from arenactl.authors.venues import open_venue
from arenactl.authors.where import Where
from arenactl.progress_display import showing_progress

# The message says all that there is to know about these.
_SELF_EXPLAINING = (
    Reason.BAD_BOT_ZIP,
    Reason.BAD_BOT_DATA,
    Reason.BAD_SETTINGS,
    Reason.RUNTIME_MISSING,
    Reason.NO_ISOLATION,
)


async def play_one(
    game: GameFolder,
    where: Where,
    spec: MatchSpec,
    files: Files,
    out: Path | None,
    channel: Address | None = None,
    replay: Path | None = None,
) -> tuple[Verdict, Path | None]:
    """People play over `channel`, and `replay` gets a copy to show them."""
    with showing_progress(tells_verdicts=False) as progress:
        if channel:
            progress.hide()  # It would draw over what they type.
        async with open_venue(
            game,
            where,
            settings=spec.settings,
            logs=out,
            listener=progress.match_changed,
            on_step=progress.step_reached,
            channel=channel,
        ) as venue:
            for file in files.values():
                await venue.upload(file)
            async with venue.playing("play", spec) as match:
                verdict = match.status.verdict
                assert verdict is not None
                if replay and match.status.outputs and match.status.outputs.replay:
                    await venue.cache.download(match.status.outputs.replay, replay)
                if out is None and verdict.fault is not Fault.NONE and verdict.reason not in _SELF_EXPLAINING:
                    out = Path(tempfile.mkdtemp(prefix="arena-match-"))  # The failure may not come again.
                if out:
                    # First, since a file may lie in what saving the results replaces.
                    results.keep_inputs(files, out)
                    await results.save(match, venue.cache, out)
                return verdict, out
