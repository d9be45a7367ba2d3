"""Setting up and steering competitions."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from django.utils import timezone
from pydantic import TypeAdapter

from arena_core.errors import InputError
from arena_core.units import Duration, seconds
from arena_games.catalog import builtin_games, find_game
from arena_server.authors.games import default_game, register
from arena_server.authors.refusals import ForbiddenError
from arena_server.ladder.calendar import catch_up
from arena_server.ladder.refusals import RefusedError
from arena_server.models import Bot, Competition, Game, Map, MapPool, Season, User, audit, exclusively
from arena_server.staff.actions import PayPrizes
from arena_server.staff.commanding import (
    audit_changes,
    check_name,
    command,
    named,
    refusing_bad_input,
    user_named,
    validate,
)
from arena_server.staff.entry_actions import Disqualify, RemoveMember, enter_bot

NONE = "none"
"""As an option's value, clears it."""
MAX_HOSTED = 10


@command()
@exclusively()
def add_season(name: str, starts: datetime | None = None) -> Season:
    check_name(name, "season")
    season = Season(name=name, starts=(starts or timezone.now()).date())
    validate(season)
    season.save()
    return season


@command()
@exclusively()
def add_map_pool(name: str, maps: Sequence[str]) -> MapPool:
    """Or replace the maps of the one of that name."""
    check_name(name, "map pool")
    pool, _ = MapPool.objects.get_or_create(name=name)
    pool.maps.set([named(Map, map) for map in maps])
    return pool


@command()
def add_competition(name: str, bots: Sequence[str] = (), **options: Any) -> Competition:
    return create_competition(None, name, [named(Bot, bot) for bot in bots], options)


@refusing_bad_input()
@exclusively()
def create_competition(
    by: User | None, name: str, entrants: Sequence[Bot], options: dict[str, Any]
) -> Competition:
    """The options are its fields, as `_apply` reads them. Unless told, it opens as soon as it can."""
    check_name(name, "competition")
    if by and not by.is_staff:
        _ensure_may_host_another(by)
        options = options | {"hosts": [by.username]}
    game = _game(options.pop("game", None), entrants)
    status = options.pop("status", None)
    competition = Competition(name=name, game=game, status=Competition.Status.CREATED)
    _apply(competition, _with_seats_and_format(options, game))
    audit(by, f"Create {competition}", competition)
    for bot in entrants:
        enter_bot(competition, bot)
    awaits_entries = competition.is_bracket and not (entrants or competition.deadline)
    if status or not (competition.opens or awaits_entries):
        _apply(competition, {"status": status or Competition.Status.OPEN})
    return _caught_up(competition)


@command()
def set_competition(name: str, **options: Any) -> Competition:
    return change_competition(None, named(Competition, name), options)


@refusing_bad_input()
@exclusively()
def change_competition(by: User | None, competition: Competition, options: dict[str, Any]) -> Competition:
    """What is None stays as it was. So does the caller's object, which a page shows again after a refusal."""
    competition = _caught_up(competition)
    audit_changes(by, competition, options, competition)
    if game := options.pop("game", None):
        competition.game = _game(game, [])
    _apply(competition, options)
    return _caught_up(competition)


@command()
@exclusively()
def enter(name: str, bots: Sequence[str], *, baseline: bool = False, seeded: bool = False) -> None:
    """Past every limit and the deadline, and with no trial. With `seeded`, they are seeds 1, 2 and so on."""
    catch_up()
    competition = named(Competition, name)
    for seed, bot in enumerate(bots, start=1):
        facts = ({"seed": seed} if seeded else {}) | ({"is_baseline": True, "team": None} if baseline else {})
        enter_bot(competition, named(Bot, bot), **facts)
        audit(None, f"Enter {bot} in {competition}", competition)


@command()
@exclusively()
def withdraw(name: str, bots: Sequence[str]) -> None:
    catch_up()
    competition = named(Competition, name)
    for bot in bots:
        if not competition.entries.filter(bot=named(Bot, bot)).update(is_active=False):
            raise InputError("NotEntered", f"{bot} is not in {name}. See `arenactl server standings`.")
        audit(None, f"Withdraw {bot} from {competition}", competition)


@command()
def disqualify(name: str, bot: str) -> list[str]:
    return Disqualify(named(Competition, name), named(Bot, bot)).perform(None)


@command()
def pay_held_prizes(name: str) -> list[str]:
    return PayPrizes(named(Competition, name)).perform(None)


@command()
@exclusively()
def add_members(name: str, users: Sequence[str], *, team: str | None = None) -> None:
    """With a team, which is made if it is new, they and their entries move to it, whatever its size."""
    competition = named(Competition, name)
    joined = None
    if team is not None:
        check_name(team, "team")
        joined, _ = competition.teams.get_or_create(name=team)
    for user in map(user_named, users):
        competition.memberships.update_or_create(user=user, defaults={"team": joined} if joined else {})
        audit(None, f"Add {user} to {joined or competition}", competition)
        if joined:
            competition.entries.filter(bot__owner=user, is_active=True, is_baseline=False).update(team=joined)


@command()
@exclusively()
def remove_members(name: str, users: Sequence[str]) -> None:
    """Their bots are disqualified."""
    for user in map(user_named, users):
        RemoveMember(named(Competition, name), user).perform(None)


def _ensure_may_host_another(host: User) -> None:
    if not host.may_create_competitions:
        raise ForbiddenError("You may not host a competition. Ask staff.")
    if host.hosted.filter(ended=None).count() >= MAX_HOSTED:
        raise RefusedError(f"You host {MAX_HOSTED} competitions, which is the limit. Close one first.")


def _with_seats_and_format(options: Mapping[str, Any], game: Game) -> dict[str, Any]:
    """Each follows from the other, or else from the game."""
    leaderboard = Competition.Format.LEADERBOARD
    seats = options.get("seats")
    if seats is None:
        seats = 1 if options.get("format") == leaderboard else game.seats.usual
    return {
        **options,
        "seats": seats,
        "format": options.get("format") or (leaderboard if seats == 1 else None),
    }


def _caught_up(competition: Competition) -> Competition:
    catch_up()
    return Competition.objects.get(pk=competition.pk)


def _game(name: str | None, entrants: Sequence[Bot]) -> Game:
    if not name and entrants:
        return entrants[0].game
    if not (name := name or default_game()):
        raise InputError("WhichGame", "This arena has several games. Name one with --game.")
    known = Game.objects.filter(name=name).first() if name.isprintable() else None
    return known or register(find_game(name))


def _apply(competition: Competition, options: Mapping[str, Any]) -> None:
    given = {field: value for field, value in options.items() if value is not None}
    maps, hosts = given.pop("maps", None), given.pop("hosts", None)
    for field, value in given.items():
        setattr(competition, field, _READERS[field](value) if field in _READERS else value)
    if game := builtin_games().get(competition.game.name):
        game.spec.settings_with(competition.settings)  # It refuses a name that the game does not have.
    validate(competition)
    competition.save()
    if maps is not None:
        competition.maps.set([named(Map, map) for map in maps if map != NONE])
    if hosts is not None:
        competition.hosts.set([user_named(host) for host in hosts if host != NONE])


def _time(text: str) -> datetime | None:
    if text in (NONE, "now"):
        return None if text == NONE else timezone.now()
    try:
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        advice = "Write it like 2030-05-31T18:00+02:00, or give now or none."
        raise InputError("BadTime", f"{text!r} is not a time. {advice}") from None


def _duration(text: str) -> timedelta | None:
    if text == NONE:
        return None
    try:
        return min(timedelta(seconds=seconds(TypeAdapter(Duration).validate_python(text))), timedelta(365))
    except (ValueError, OverflowError):
        advice = "Write it like 90s, 45m or 1h30m, or give none."
        raise InputError("BadDuration", f"{text!r} is not a duration. {advice}") from None


_READERS: dict[str, Callable[[Any], object]] = {
    "opens": _time,
    "deadline": _time,
    "closes": _time,
    "match_timeout": _duration,
    "season": lambda name: None if name == NONE else named(Season, name),
    "format": lambda name: name.replace("-", "_"),
    "allowed_races": lambda races: "" if races == NONE else races.upper(),
    "join_code": lambda code: "" if code == NONE else code,
    "round_limit": lambda count: count or None,
    "entry_limit": lambda count: count or None,
}
