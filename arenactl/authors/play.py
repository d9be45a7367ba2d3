"""`arenactl play`: one match, from the bots that are named to its verdict."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arena_client.bot_zip import BadBotZipError
from arena_core.resources.match import MatchSpec
from arena_core.seats import SeatNumber
from arena_core.verdict import Reason, SeatVerdict, Verdict
from arena_games.catalog import GameFolder
from arenactl.authors import results
from arenactl.authors.entrants import Entrant, Packed, map_of
from arenactl.authors.one_match import play_one
from arenactl.authors.where import Where
from arenactl.stopping import run_until_stopped


@dataclass(frozen=True)
class Request:
    game: GameFolder
    where: Where
    entrants: Sequence[Entrant]
    settings: dict[str, int | str]
    map: str | None
    seed: int | None
    out: Path | None
    in_terminal: bool = False
    """Where a person plays."""


def play_match(request: Request) -> tuple[Verdict, Path | None]:
    """The verdict, and the folder that has the match's files."""
    request.game.spec.for_seats(len(request.entrants)).settings_with(request.settings)
    seats = [entrant.person or entrant.seat(request.game) for entrant in request.entrants]
    names, has_people = [seat.name for seat in seats], any(entrant.person for entrant in request.entrants)
    game_map, files = map_of(request.map) if request.map else (None, {})
    if request.out:
        results.check_folder(request.out)
    with tempfile.TemporaryDirectory(prefix="arena-play-", ignore_cleanup_errors=True) as scratch:
        packed: list[Packed] = []
        refusals: dict[SeatNumber, str] = {}
        for number, entrant in enumerate(request.entrants, 1):
            if entrant.person:
                packed.append(Packed(entrant.person, {}))
                continue
            try:
                packed.append(
                    entrant.pack(request.game, Path(scratch, f"seat{number}"), request.where.chosen_runtime)
                )
                files |= packed[-1].files
            except BadBotZipError as error:
                refusals[number] = f"{names[number - 1]} cannot be unpacked. {error}"
        if not refusals:
            spec = MatchSpec(
                game=request.game.name,
                seats=[bot.seat for bot in packed],
                map=game_map,
                seed=request.seed,
                settings=(request.game.kit.for_people if has_people else {}) | request.settings,
            )
            if has_people:
                from arenactl.authors.seats.me import play_with_people  # Slow to load.

                given = request.game, request.where, spec, files, request.out
                return run_until_stopped(play_with_people(*given, in_terminal=request.in_terminal))
            return run_until_stopped(play_one(request.game, request.where, spec, files, request.out))
    verdict = Verdict.never_played(refusals, Reason.BAD_BOT_ZIP, " ".join(refusals.values()), len(names))
    verdict = verdict.with_figures([SeatVerdict(name=name) for name in names])
    if request.out:
        results.save_verdict(verdict, request.out)
    return verdict, None
