from pathlib import Path
from typing import Annotated

import typer

from arena_core.bots import BotType, Race
from arenactl.authors.where import Where
from arenactl.commands.options import (
    EphemeralOption,
    ImageOption,
    IsolationOption,
    JsonOption,
    MapOption,
    NamespaceOption,
    OutOption,
    PythonOption,
    RuntimeOption,
    SetOption,
    parse_settings,
    required,
)
from arenactl.lean import import_without_rich

_BOTS = "One for each seat: a zip, a folder, a program, an example bot's name, or `me` to play yourself."
_GAME = "A built-in game, such as chess, or a game's folder. Only with `me` is it chess by default."
Name = Annotated[str | None, typer.Option(help="The bot's name. By default, its file's.")]
Type = Annotated[BotType | None, typer.Option(help="The bot's type. By default, from its entry point.")]
RaceOption = Annotated[
    Race, typer.Option(case_sensitive=False, help="The bot's race, in games that have races.")
]
Data = Annotated[Path | None, typer.Option(help="Bot Data to start from: a zip or a folder.")]
Args = Annotated[list[str] | None, typer.Option(metavar="ARG", help="Add to the bot's command.")]
Options = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=VALUE", help="For this bot alone. In chess: a search limit or a UCI option."),
]


def play(
    bots: Annotated[list[str], typer.Argument(metavar="BOT...", help=_BOTS)],
    game: Annotated[str | None, typer.Option(help=_GAME)] = None,
    runtime: RuntimeOption = None,
    settings: SetOption = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**53 - 1, help="By default, drawn at random.")
    ] = None,
    out: OutOption = None,
    as_json: JsonOption = False,
    map_name: MapOption = None,
    isolation: IsolationOption = None,
    python: PythonOption = None,
    image: ImageOption = None,
    namespace: NamespaceOption = None,
    ephemeral: EphemeralOption = False,
    name1: Name = None,
    name2: Name = None,
    type1: Type = None,
    type2: Type = None,
    race1: RaceOption = "R",
    race2: RaceOption = "R",
    data1: Data = None,
    data2: Data = None,
    arg1: Args = None,
    arg2: Args = None,
    option1: Options = None,
    option2: Options = None,
    seat: Annotated[
        list[str] | None,
        typer.Option(
            metavar="N:FIELD=VALUE",
            help="The name, type, race, data, arg or option of any seat, as in 3:name=Ada.",
        ),
    ] = None,
    terminal: Annotated[
        bool, typer.Option("--terminal", help="`me` types here, and gets no browser.")
    ] = False,
) -> None:
    """Play one match between bots, or against them."""
    import_without_rich("structlog")
    from arena_games.catalog import find_game
    from arenactl.authors.game_choices import for_match
    from arenactl.authors.play import Request, play_match
    from arenactl.authors.results import announce
    from arenactl.commands.seat_options import SeatOptions, entrants_of

    first_two = (
        SeatOptions(name=name1, type=type1, race=race1, data=data1, arg=arg1 or [], option=option1 or []),
        SeatOptions(name=name2, type=type2, race=race2, data=data2, arg=arg2 or [], option=option2 or []),
    )
    entrants = entrants_of(bots, first_two, seat or [])
    found = find_game(
        required(game or ("chess" if any(each.person for each in entrants) else None), "--game")
    )
    chosen = for_match(found.kit, parse_settings(settings), map_name)
    request = Request(
        game=found,
        where=Where(runtime, isolation, python, image, namespace, ephemeral),
        entrants=entrants,
        settings=chosen.settings,
        map=chosen.map,
        seed=seed,
        out=out,
        in_terminal=terminal,
    )
    raise typer.Exit(announce(*play_match(request), as_json=as_json))
