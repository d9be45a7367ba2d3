"""Opens rooms, and gives out their seats. Every refusal is a `RefusedError`, whose text is for the user."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet
from django.utils import timezone

from arena_core.bots import BotType
from arena_core.seats import seat_numbers
from arena_server.authors import remote_bots
from arena_server.authors.quotas import Allowance, allowances_of, quota_of
from arena_server.authors.refusals import ForbiddenError, ensure_author
from arena_server.ladder.queue import queue_for_room, reading_seat
from arena_server.ladder.refusals import RefusedError
from arena_server.ladder.results import cancel
from arena_server.models import Bot, Game, Match, Participation, User, Viewer, exclusively
from arena_server.rooms.models import Room, RoomSeat
from arena_server.watching.viewers import has_viewer

ME = "@me"
QUOTA_PERIOD = timedelta(days=1)
ROOMS_AT_ONCE = 3
_NOTED_EVERY = timedelta(seconds=15)


def games_with_rooms() -> list[Game]:
    """Those of `lines`."""
    return [game for game in Game.objects.order_by("name") if has_viewer(game.name)]


def game_named(name: str) -> Game:
    games = {game.name: game for game in games_with_rooms()}
    if name not in games:
        raise RefusedError(f"Rooms here are for these games: {', '.join(games) or 'none yet'}.")
    return games[name]


def player_named(name: str, user: User, game: Game) -> Bot:
    """The user themselves, a remote bot of theirs, or any bot that the public can see."""
    if name == ME:
        return remote_bots.person(user, game)
    bots = Bot.objects.visible_to(AnonymousUser()).filter(game=game)
    if not (bot := bots.filter(name=name).first() if name.isprintable() else None):
        raise RefusedError(
            f"No public bot of {game.name} is named {name[:60]!r}. Check its spelling and case."
        )
    if bot.is_remote and bot.owner_id != user.pk:
        raise RefusedError(f"{bot.name} plays from its author's machine. Send them the room's link.")
    return bot


def suggested_bots(viewer: Viewer, game: Game, count: int) -> list[str]:
    """Their own first, and then the oldest, which are a game's examples."""
    bots = Bot.objects.visible_to(AnonymousUser()).filter(game=game).exclude(type=BotType.REMOTE)
    ordered = bots.alias(is_own=Q(owner=viewer.pk or 0)).order_by("-is_own", "pk")
    return list(ordered.values_list("name", flat=True)[:count])


def allowance_of(user: User) -> Allowance:
    recent = _of(user).filter(Q(match=None) | Q(match__created__gte=timezone.now() - QUOTA_PERIOD))
    return Allowance(recent.filter(is_charged=True).count(), quota_of(user).rooms)


def unfinished_rooms(user: User) -> QuerySet[Room]:
    return (
        _of(user).exclude(match__status=Match.Status.FINISHED).select_related("game", "match").order_by("pk")
    )


@exclusively()
def open_room(
    host: User,
    game: Game,
    players: Sequence[Bot | None],
    settings: Mapping[str, str] = {},
    **kind: bool,
) -> Room:
    """With one of `players` for each seat. None leaves it free."""
    ensure_author(host)
    _ensure_may_join(host)
    if len(players) not in game.seats.allowed:
        raise RefusedError(f"{game} takes {game.seats}, and the room has {len(players)} seats.")
    room = Room(game=game, host=host, settings=_chosen(game, settings), **kind)
    if room.is_rated and (room.allows_advice or len(players) < 2):
        raise RefusedError("A rated room has two seats or more, and allows no advice.")
    room.save()
    RoomSeat.objects.bulk_create(RoomSeat(room=room, number=number) for number in seat_numbers(len(players)))
    for number, player in enumerate(players, 1):
        if player:
            take_seat(host, room, player, number)
    return room


@exclusively()
def take_seat(user: User, room: Room, player: Bot, number: int | None = None) -> RoomSeat:
    """That one, or the first that is free. The last to be taken queues the match."""
    seats = _seats_of_waiting(room)
    if not (seat := next((each for each in seats if not each.bot and number in (None, each.number)), None)):
        raise RefusedError("That seat is taken. Choose another, or open a room of your own.")
    if not _of(user).filter(pk=room.pk).exists():
        _ensure_may_join(user)
    _ensure_fair(room, player, [each.bot for each in seats if each.bot])
    seat.bot, seat.taken_by, seat.seen = player, user, timezone.now()
    seat.save()
    room.seen = seat.seen
    if all(each.bot for each in seats):
        room.match = _queue(room, seats)
    room.save()
    return seat


@exclusively()
def leave(user: User, room: Room) -> None:
    """A host closes the room. Once its match is queued, anybody in it calls that off, until it starts."""
    if not (fresh := _of(user).filter(pk=room.pk).select_related("match").first()):
        raise ForbiddenError("You have no seat in this room.")
    if fresh.match and fresh.match.status == Match.Status.QUEUED:
        call_off(fresh.match)
    elif fresh.match:
        raise RefusedError("Its match has started. To give it up, resign.")
    elif fresh.host_id == user.pk:
        fresh.delete()
    else:
        fresh.seats.filter(taken_by=user).update(bot=None, taken_by=None)


def call_off(match: Match) -> None:
    cancel(match)
    Match.objects.filter(pk=match.pk).update(is_charged=False)


def note_presence(user: User, room: Room) -> None:
    now = timezone.now()
    is_seated = room.seats.filter(taken_by=user, seen__lt=now - _NOTED_EVERY).update(seen=now)
    if is_seated or (room.host_id == user.pk and room.seen < now - _NOTED_EVERY):
        Room.objects.filter(pk=room.pk).update(seen=now)


def _of(user: User) -> QuerySet[Room]:
    return Room.objects.filter(Q(host=user) | Q(pk__in=RoomSeat.objects.filter(taken_by=user).values("room")))


def _seats_of_waiting(room: Room) -> list[RoomSeat]:
    if not Room.objects.filter(pk=room.pk, match=None).exists():
        raise RefusedError("This room is full, or has closed. Open one of your own.")
    return list(room.seats.select_related("bot"))


def _ensure_may_join(user: User) -> None:
    if not (allowance := allowance_of(user)).left:
        raise RefusedError(
            f"You have been in {allowance.limit} rooms in 24 hours, which is the limit. Come back later."
        )
    if unfinished_rooms(user).count() >= ROOMS_AT_ONCE:
        raise RefusedError(f"You are in {ROOMS_AT_ONCE} rooms already. Finish or leave one first.")


def _chosen(game: Game, given: Mapping[str, str]) -> dict[str, str]:
    choices = game.room_choices
    for name, value in given.items():
        if name not in choices:
            raise RefusedError(f"A room of {game} can set only these: {', '.join(choices) or 'nothing'}.")
        if value not in choices[name]:
            raise RefusedError(f"In a room, {name} is one of: {', '.join(choices[name])}.")
    return {name: given.get(name, values[0]) for name, values in choices.items()}


def _ensure_fair(room: Room, player: Bot, seated: Sequence[Bot]) -> None:
    if player.type == BotType.PERSON and player in seated:
        raise RefusedError("You have a seat here already.")
    # Or an author could win points from their own bot. A game's example bots all have one author.
    rivals = [each for each in seated if each == player or each.is_remote or player.is_remote]
    if room.is_rated and any(each.owner_id == player.owner_id for each in rivals):
        raise RefusedError("In a rated room nobody meets a bot of their own, and no bot meets itself.")


def _queue(room: Room, seats: Sequence[RoomSeat]) -> Match:
    has_only_bots = not any(seat.bot and seat.bot.is_remote for seat in seats)
    if has_only_bots and room.is_rated:
        raise RefusedError(
            "A rated room needs a person or a remote bot. Bots alone are rated in competitions."
        )
    if has_only_bots and not allowances_of(room.host).requests.left:
        raise RefusedError("A room of bots alone counts as its host's request, and they have none left.")
    participations = [_participation(room, seat, seats) for seat in seats]
    return queue_for_room(participations, room.settings, charged=room.host if has_only_bots else None)


def _participation(room: Room, seat: RoomSeat, seats: Sequence[RoomSeat]) -> Participation:
    """An author advises only if that shows them one seat's secrets, and no other's."""
    bot, user = seat.bot, seat.taken_by
    assert bot is not None
    made = reading_seat(bot, bot.ranked_version if room.is_rated else None)
    own = [each for each in seats if user and each.bot and each.bot.is_run_by(user)]
    made.seated_by = user
    made.is_advised = (room.allows_advice and not bot.is_remote and own == [seat]) or None
    return made
