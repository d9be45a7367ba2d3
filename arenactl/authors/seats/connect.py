"""`arenactl connect`: a bot on this machine, in a seat at an arena."""

import asyncio
import json
import shlex
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena_client.bot_zip import command_of, unpack_bot
from arena_client.seats.rooms import POLL_SECONDS, Room, RoomsApi
from arena_core.bots import BotType
from arena_core.errors import ExplainedError, InputError
from arena_games.catalog import GameFolder, find_game
from arenactl.authors.entrants import Entrant
from arenactl.authors.seats.own_bot import OwnBot
from arenactl.exit_status import ExitStatus
from arenactl.terminal import tell


@dataclass(frozen=True)
class Plan:
    bot: str
    game: str | None
    name: str | None
    command: str | None
    against: Sequence[str]
    seat: int
    settings: Mapping[str, str]
    room: str | None
    competition: str | None
    matches: int | None
    as_json: bool


async def connect(api: RoomsApi, plan: Plan, scratch: Path) -> ExitStatus:
    if sum(map(bool, (plan.against, plan.room, plan.competition))) > 1:
        raise InputError("WrongUsage", "Give only one of --against, --room and --competition.")
    game = find_game(plan.game or await _game_of(api, plan))
    bot = await asyncio.to_thread(_prepared, plan, game, scratch)
    name = plan.name or f"{bot.name}-remote"
    await api.add_remote_bot(game.name, name, plan.competition)
    if plan.competition:
        tell(f"{name} is entered. While this command is not running, it loses its matches.")
        return await _play_as_called(api, name, bot, plan)
    room = await (api.take_seat(plan.room, name) if plan.room else _open_room(api, game, name, plan))
    tell(f"{name} has a seat at {api.link_to(room)}")
    try:
        match = await api.once_started(room)
    except asyncio.CancelledError:
        with suppress(ExplainedError):
            await api.leave(room.code)
        raise
    return await _play(api, bot, match, room.seat or plan.seat, as_json=plan.as_json)


async def _game_of(api: RoomsApi, plan: Plan) -> str:
    if plan.room:
        return (await api.read(plan.room)).game
    if len(games := [game.name for game in await api.games()]) != 1:
        raise InputError("WhichGame", f"Name the game with --game, as one of: {', '.join(games)}.")
    return games[0]


def _prepared(plan: Plan, game: GameFolder, scratch: Path) -> OwnBot:
    """A folder of the author's runs where it is, so that their breakpoints and their data/ are its own."""
    entrant, folder = Entrant(plan.bot), Path(plan.bot)
    if plan.command and folder.is_dir():
        return OwnBot(entrant.seat(game).name, _words_of(plan.command), folder)
    packed = entrant.pack(game, scratch / "packed")
    seat, [archive] = packed.seat, packed.files.values()
    if seat.type is BotType.IMAGE:
        raise InputError("WrongUsage", "Say how to run an image, as in --command 'docker run -i IMAGE'.")
    if not (folder / seat.type.entry_point(seat.name)).is_file():
        unpack_bot(
            archive, folder := scratch / "bot", name=seat.name, bot_type=seat.type, max_bytes=sys.maxsize
        )
        for inner in ("data", "logs"):
            (folder / inner).mkdir(exist_ok=True)
    program, *arguments = command_of(folder, seat.name, seat.type)
    own = [sys.executable if program == "python" else program, *arguments]
    return OwnBot(seat.name, _words_of(plan.command) if plan.command else own, folder)


def _words_of(command: str) -> list[str]:
    with suppress(ValueError):
        if words := shlex.split(command):
            return words
    raise InputError("WrongUsage", "--command is empty, or has a quote that is not closed. Correct it.")


async def _open_room(api: RoomsApi, game: GameFolder, name: str, plan: Plan) -> Room:
    players: list[str | None] = [*plan.against]
    players += [None] * (game.spec.seats.usual - 1 - len(players))
    if plan.seat > len(players) + 1:
        raise InputError("WrongUsage", f"The room has {len(players) + 1} seats. Give --seat one of those.")
    players.insert(plan.seat - 1, name)
    return await api.open(game.name, players, plan.settings)


async def _play_as_called(api: RoomsApi, name: str, bot: OwnBot, plan: Plan) -> ExitStatus:
    """A competition may start several of its matches at once."""
    games: dict[tuple[int, int], asyncio.Task[ExitStatus]] = {}
    while plan.matches is None or len(games) < plan.matches:
        for own in await api.seats_in_play():
            if own.bot == name and (own.match, own.seat) not in games:
                games[own.match, own.seat] = asyncio.create_task(
                    _play_or_say(api, bot, own.match, own.seat, plan)
                )
        await asyncio.sleep(4 * POLL_SECONDS)
    return max(await asyncio.gather(*games.values()))


async def _play_or_say(api: RoomsApi, bot: OwnBot, match: int, seat: int, plan: Plan) -> ExitStatus:
    try:
        return await _play(api, bot, match, seat, as_json=plan.as_json)
    except ExplainedError as error:
        tell(f"Match {match}: {error}")
        return ExitStatus.OUR_FAULT


async def _play(api: RoomsApi, bot: OwnBot, match: int, seat: int, *, as_json: bool) -> ExitStatus:
    tell(f"Playing seat {seat} of match {match}.")
    over, has_failed = await bot.play(await api.hold(match, seat))
    document = {"match": match, "seat": seat, "rank": over.rank, "message": over.message}
    tell(json.dumps(document) if as_json else over.message, sys.stdout)
    if over.rank is None:
        return ExitStatus.OUR_FAULT
    return ExitStatus.BOT_FAULT if has_failed or over.at_fault else ExitStatus.DONE
