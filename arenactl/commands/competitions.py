"""`arenactl server`: the commands that run competitions."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from arena_core.errors import InputError
from arenactl.commands.arena_folder import Folder, open_arena
from arenactl.commands.options import parse_settings

app = typer.Typer()


class Export(StrEnum):
    STANDINGS = "standings"
    MARKS = "marks"
    MATCHES = "matches"
    ARCHIVE = "archive"


def _option(panel: str, help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, show_default=False)


_WHEN, _PLAY, _RANK, _WHO = "Dates, in UTC unless they say", "Matches", "Ranking", "Entries"
Text = str | None
Texts = list[str] | None
Count = int | None
Flag = bool | None


@app.command("set-competition", help="Change what is given. `none` clears a date, a name or a list.")
@app.command("add-competition", help="Start a ladder, a round robin, a bracket or a leaderboard.")
def competition(
    context: typer.Context,
    name: str,
    bots: Annotated[
        Texts, typer.Argument(help="Bots to enter in a new one, with no trial.", show_default=False)
    ] = None,
    game: Annotated[Text, typer.Option(help="By default, that of its bots or of the arena.")] = None,
    format: Annotated[
        Text,
        typer.Option(
            help="ladder (the default), round-robin, single-elimination, double-elimination or leaderboard."
        ),
    ] = None,
    status: Annotated[Text, typer.Option(help="created, open, paused, frozen, closing or closed.")] = None,
    season: Annotated[Text, typer.Option(help="One made with add-season.")] = None,
    rules: Annotated[Path | None, typer.Option(help="A Markdown file, for its page.")] = None,
    opens: Annotated[Text, _option(_WHEN, "Like 2030-05-31T18:00+02:00, or now.")] = None,
    deadline: Annotated[Text, _option(_WHEN, "Freezes the entries, and starts a final or bracket.")] = None,
    closes: Annotated[Text, _option(_WHEN, "It then finishes its rounds, and makes no more.")] = None,
    seats: Annotated[
        Count, _option(_PLAY, "Bots in each match. By default 2, if the game takes that.")
    ] = None,
    seed_count: Annotated[Count, _option(_PLAY, "A leaderboard's. By default 10.", "--seeds")] = None,
    allows_own_rivals: Annotated[
        Flag,
        _option(_PLAY, "With 3 seats or more, one author's bots may meet.", "--own-rivals/--no-own-rivals"),
    ] = None,
    allows_remote_seats: Annotated[
        Flag,
        _option(_PLAY, "Bots may play from their authors' machines.", "--remote-seats/--no-remote-seats"),
    ] = None,
    maps: Annotated[Texts, _option(_PLAY, "A map to draw from. Repeatable.", "--map")] = None,
    settings: Annotated[
        Texts, _option(_PLAY, "KEY=VALUE of the game's settings. Repeatable.", "--set")
    ] = None,
    match_timeout: Annotated[Text, _option(_PLAY, "For clients that do not renew. Like 1h30m.")] = None,
    requires_trusted_client: Annotated[
        Flag, _option(_PLAY, "By default, only trusted clients play it.", "--trusted-clients/--any-client")
    ] = None,
    crash_limit: Annotated[Count, _option(_PLAY, "Crashes in a row that raise an alert.")] = None,
    round_limit: Annotated[Count, _option(_PLAY, "0, the default, plays on.", "--rounds")] = None,
    unfinished_round_limit: Annotated[Count, _option(_PLAY, "By default 2.", "--rounds-at-once")] = None,
    final_rounds: Annotated[Count, _option(_PLAY, "Rounds of a final, after the deadline.")] = None,
    best_of: Annotated[Count, _option(_PLAY, "The length of a series or a heat.")] = None,
    rating: Annotated[Text, _option(_RANK, "aiarena (the default) or experience.")] = None,
    target_divisions: Annotated[Count, _option(_RANK, "The most divisions.", "--divisions")] = None,
    division_size: Annotated[Count, _option(_RANK, "It splits when each would have so many bots.")] = None,
    rounds_per_cycle: Annotated[Count, _option(_RANK, "Rounds between draws of the divisions.")] = None,
    placement_matches: Annotated[Count, _option(_RANK, "A newcomer's matches at the bottom.")] = None,
    is_private: Annotated[Flag, _option(_WHO, "For members and staff only.", "--private/--public")] = None,
    hosts: Annotated[
        Texts, _option(_WHO, "A user who runs it from the website. Repeatable.", "--host")
    ] = None,
    join_code: Annotated[Text, _option(_WHO, "By default, a private one gets a random code.")] = None,
    team_size: Annotated[Count, _option(_WHO, "The most members of a team.")] = None,
    entry_limit: Annotated[Count, _option(_WHO, "For each team or lone author. 0 has none.")] = None,
    allowed_races: Annotated[Text, _option(_WHO, "Such as TZ.", "--races")] = None,
    folder: Folder = None,
) -> None:
    """The options are named after the competition's fields, and passed on as they are."""
    options = {key: value for key, value in context.params.items() if key not in ("name", "bots", "folder")}
    options |= {
        "hosts": hosts or None,
        "maps": maps or None,
        "settings": _settings(settings),
        "rules": rules and _text_of(rules),
    }
    open_arena(context, folder)
    from arena_server.staff import competitions, describing

    if context.info_name == "add-competition":
        competitions.add_competition(name, bots or (), **options)
    elif bots:
        raise InputError("BadEntries", "This command takes no bots. Use `arenactl server enter`.")
    else:
        competitions.set_competition(name, **options)
    print(describing.competition_summary(name))


@app.command()
def add_season(
    context: typer.Context,
    name: str,
    starts: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="By default, today.")] = None,
    folder: Folder = None,
) -> None:
    """Add a season, which groups competitions in an author's record."""
    open_arena(context, folder)
    from arena_server.staff import competitions

    print(f"Added the season {competitions.add_season(name, starts)}.")


@app.command()
def add_map_pool(context: typer.Context, name: str, maps: list[str], folder: Folder = None) -> None:
    """Add or replace a pool of maps, from which a requested match may draw."""
    open_arena(context, folder)
    from arena_server.staff import competitions

    print(f"Stored {name} as map pool {competitions.add_map_pool(name, maps).pk}.")


@app.command()
def enter(
    context: typer.Context,
    competition: str,
    bots: list[str],
    baseline: Annotated[bool, typer.Option("--baseline", help="They play, but take no place.")] = False,
    seeded: Annotated[bool, typer.Option("--seeded", help="They are seeds 1, 2 and so on.")] = False,
    folder: Folder = None,
) -> None:
    """Enter bots, past any limit or deadline and with no trial."""
    open_arena(context, folder)
    from arena_server.staff import competitions

    competitions.enter(competition, bots, baseline=baseline, seeded=seeded)
    print(f"Entered {', '.join(bots)}.")


@app.command()
def withdraw(context: typer.Context, competition: str, bots: list[str], folder: Folder = None) -> None:
    """Take bots out of further rounds. In a bracket, they forfeit."""
    open_arena(context, folder)
    from arena_server.staff import competitions

    competitions.withdraw(competition, bots)
    print(f"Withdrew {', '.join(bots)}.")


@app.command()
def disqualify(context: typer.Context, competition: str, bot: str, folder: Folder = None) -> None:
    """Take a bot out of the places, and end its matches."""
    open_arena(context, folder)
    from arena_server.staff import competitions

    print(*competitions.disqualify(competition, bot), sep="\n")


@app.command()
def pay_prizes(context: typer.Context, competition: str, folder: Folder = None) -> None:
    """Pay prizes that were held because a deciding match counted for nobody."""
    open_arena(context, folder)
    from arena_server.staff import competitions

    print(*competitions.pay_held_prizes(competition), sep="\n")


@app.command()
def add_member(
    context: typer.Context,
    competition: str,
    users: list[str],
    team: Annotated[Text, typer.Option(help="Put them in this team, which is made if it is new.")] = None,
    folder: Folder = None,
) -> None:
    """Let users into a private competition without its code."""
    open_arena(context, folder)
    from arena_server.staff import competitions

    competitions.add_members(competition, users, team=team)
    print(f"Added {', '.join(users)}.")


@app.command()
def remove_member(context: typer.Context, competition: str, users: list[str], folder: Folder = None) -> None:
    """Take users out of a competition and its teams, and disqualify their bots."""
    open_arena(context, folder)
    from arena_server.staff import competitions

    competitions.remove_members(competition, users)
    print(f"Removed {', '.join(users)}.")


@app.command()
def bracket(context: typer.Context, competition: str, folder: Folder = None) -> None:
    """Print a bracket's series or heats, with seeds and scores."""
    open_arena(context, folder)
    from arena_server.staff import describing

    print(*describing.bracket(competition), sep="\n")


@app.command()
def export(context: typer.Context, competition: str, what: Export, file: Path, folder: Folder = None) -> None:
    """Write the standings, the marks or the matches as CSV, or a zip with the entries and replays."""
    open_arena(context, folder)
    from arena_server.staff import describing

    describing.export(competition, what, file)
    print(f"Wrote {file}.")


def _settings(changes: Texts) -> dict[str, int | str] | None:
    if not changes:
        return None
    return {} if changes == ["none"] else parse_settings(changes)


def _text_of(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError("Unreadable", f"Cannot read {file} ({error}). Name a file of UTF-8 text.") from error
