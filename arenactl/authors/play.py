"""`arenactl play`: one match, through the same lifecycle as a claimed one."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from arena_client.bot_zip import BadBotZipError
from arena_core.errors import InputError
from arena_core.resources.match import Map, Match, MatchSpec, Seat, Source
from arena_core.resources.meta import ObjectMeta
from arena_core.units import byte_count
from arena_core.verdict import SEATS, Fault, Reason, SeatNumber, SeatVerdict, Verdict
from arena_games.catalog import GameFolder
from arena_operator.local.operator import local_operator
from arenactl.authors import results
from arenactl.authors.entrants import Entrant, Packed
from arenactl.progress import showing_progress
from arenactl.settings import read_settings
from arenactl.stopping import run_until_stopped
from caching_server.client import CacheClient

# The message says all that there is to know about these.
_SELF_EXPLAINING = (
    Reason.BAD_BOT_ZIP,
    Reason.BAD_BOT_DATA,
    Reason.BAD_SETTINGS,
    Reason.RUNTIME_MISSING,
    Reason.NO_ISOLATION,
)


@dataclass(frozen=True)
class Request:
    game: GameFolder
    entrants: tuple[Entrant, Entrant]
    settings: dict[str, int | str]
    map: str | None
    seed: int | None
    out: Path | None


def play_match(request: Request) -> tuple[Verdict, Path | None]:
    """The verdict, and the folder that has the match's files."""
    request.game.spec.settings_with(request.settings)
    names = [entrant.seat(request.game).name for entrant in request.entrants]
    if request.out:
        results.check_folder(request.out)
    with tempfile.TemporaryDirectory(prefix="arena-play-", ignore_cleanup_errors=True) as scratch:
        packed: list[Packed] = []
        refusals: dict[SeatNumber, str] = {}
        for number, entrant in zip(SEATS, request.entrants, strict=True):
            try:
                packed.append(entrant.pack(request.game, Path(scratch, f"seat{number}")))
            except BadBotZipError as error:
                refusals[number] = f"{names[number - 1]} cannot be unpacked. {error}"
        if not refusals:
            return run_until_stopped(_play(request, packed, Path(scratch)))
    verdict = Verdict.never_played(refusals, Reason.BAD_BOT_ZIP, " ".join(refusals.values()))
    verdict = verdict.but(seats=[SeatVerdict(name=name) for name in names])
    if request.out:
        results.save_verdict(verdict, request.out)
    return verdict, None


async def _play(request: Request, packed: list[Packed], scratch: Path) -> tuple[Verdict, Path | None]:
    with showing_progress(tells_verdicts=False) as progress:
        async with local_operator(
            scratch / "operator",
            request.game,
            cache_bytes=byte_count(read_settings().cache_size),
            listener=progress.match_changed,
            on_step=progress.step_reached,
        ) as operator:
            seats = [await _uploaded(bot, operator.cache) for bot in packed]
            spec = MatchSpec(
                game=request.game.name,
                seats=seats,
                map=await _map(request.map, operator.cache) if request.map else None,
                seed=request.seed,
                settings=request.settings,
            )
            created = await operator.records.create(Match(metadata=ObjectMeta(name="play"), spec=spec))
            match = await operator.supervisor.see_through(created)
            assert match is not None
            assert match.status.verdict is not None
            verdict, out = match.status.verdict, request.out
            if out is None and verdict.fault is not Fault.NONE and verdict.reason not in _SELF_EXPLAINING:
                out = Path(tempfile.mkdtemp(prefix="arena-match-"))  # The failure may not come again.
            if out:
                await results.save(match, operator.cache, out, scratch)
            return verdict, out


async def _map(file_or_name: str, cache: CacheClient) -> Map:
    file = Path(file_or_name)
    try:
        if file.is_file():
            return Map(name=file.stem, digest=await cache.upload("play", file))
        return Map(name=file_or_name)
    except (OSError, ValidationError) as error:
        raise InputError(
            "NoSuchMap", f"Cannot read the map {file_or_name!r}. Name a map's file, or an installed map."
        ) from error


async def _uploaded(bot: Packed, cache: CacheClient) -> Seat:
    bot_zip = Source(digest=await cache.upload("play", bot.zip))
    data = Source(digest=await cache.upload("play", bot.data)) if bot.data else None
    return bot.seat.but(zip=bot_zip, data=data)
