"""The two ways in which an author gets matches: by entering a competition, and by asking for them.

Every refusal is a `RefusedError`, whose text is for the author.
"""

from collections.abc import Sequence

from django.contrib.auth.models import AnonymousUser

from arena_core.bots import BotType
from arena_server.authors.entry_limit import ensure_within_limit
from arena_server.authors.quotas import REQUEST_PERIOD, allowances_of
from arena_server.authors.refusals import (
    ForbiddenError,
    ensure_author,
    ensure_sole_owner,
    ensure_takes_entries,
)
from arena_server.authors.teams import team_of
from arena_server.credits.stakes import charge_fee
from arena_server.ladder.calendar import catch_up
from arena_server.ladder.queue import queue_requested
from arena_server.ladder.refusals import RefusedError
from arena_server.ladder.results import cancel
from arena_server.ladder.trials import try_latest
from arena_server.ladder.wakeups import announce_work
from arena_server.models import Bot, Competition, Entry, Map, MapPool, Match, User, exclusively


@exclusively()
def enter(author: User, bot: Bot, competition: Competition) -> Entry:
    """It plays from the next draw of divisions, once it has passed a trial. It keeps any earlier rating."""
    _ensure_may_change_entry(author, bot, competition)
    ensure_takes_entries(competition)
    if entry := competition.entries.filter(bot=bot, is_active=True).first():
        return entry
    ensure_fits(bot, competition)
    if competition.entries.filter(bot__owner=bot.owner, is_disqualified=True).exists():
        raise RefusedError(f"A bot of {bot.owner} has been disqualified here. Ask the competition's host.")
    if competition.hosts.filter(pk=bot.owner_id).exists():
        raise RefusedError(
            "A host can read every entry, and so cannot enter. Add the bot as a baseline instead."
        )
    if competition.is_private and not competition.memberships.filter(user=bot.owner).exists():
        raise ForbiddenError(f"This competition is private, and {bot.owner} has not joined it with its code.")
    team = team_of(bot.owner, competition)
    ensure_within_limit(competition, bot.owner, team, entering=bot)
    _ensure_within_quota(bot.owner)
    charge_fee(bot, competition)
    entry, _ = competition.entries.update_or_create(bot=bot, defaults={"is_active": True, "team": team})
    try_latest(bot)
    announce_work()
    return entry


@exclusively()
def leave(author: User, bot: Bot, competition: Competition) -> None:
    """It still plays out its rounds and any final. In a bracket, it forfeits after its present match."""
    _ensure_may_change_entry(author, bot, competition)
    if competition.status == Competition.Status.CLOSED:
        raise RefusedError("This competition is closed.")
    competition.entries.filter(bot=bot).update(is_active=False)
    if not competition.frozen:
        competition.entries.filter(bot=bot).update(team=None)


def cost_of_leaving(competition: Competition) -> list[str]:
    """Nothing while the bot could simply enter again."""
    if not (competition.frozen or competition.is_drawn):
        return []
    if not competition.is_drawn:
        what_follows = "It is left out of the final or the bracket, if there is one."
    elif competition.is_knockout:
        what_follows = "It is knocked out after its present match."
    else:
        what_follows = "It still plays out the final, which has begun."
    return ["Entries have closed, so you cannot enter it again.", what_follows]


def missed_deadlines(bot: Bot) -> list[Competition]:
    """Where it goes on playing an earlier version, whatever is uploaded now."""
    frozen = Competition.objects.filter(ended=None, frozen__isnull=False)
    return list(frozen.filter(entries__bot=bot, entries__is_active=True).defer("rules"))


@exclusively()
def request_matches(
    author: User, bots: Sequence[Bot], map: Map | MapPool | None = None, count: int = 1
) -> list[Match]:
    """Of bots that the author can see, one for each seat. All of the matches are queued, or none."""
    ensure_author(author)
    first, different = bots[0], {bot.pk for bot in bots}
    if len(different) == 1 < len(bots):
        raise RefusedError("Sorry - you cannot request matches between the same bot.")
    if Bot.objects.visible_to(author).filter(pk__in=different).count() < len(different):
        raise ForbiddenError("One of these bots is in a private competition. Join it with its code first.")
    if remote := next((bot for bot in bots if bot.is_remote), None):
        raise RefusedError(f"{remote.name} plays from its author's machine. Meet it in a room.")
    if other := next((bot for bot in bots if bot.game_id != first.game_id), None):
        raise RefusedError(f"{first.name} plays {first.game.name}, but {other.name} plays {other.game.name}.")
    if count > (requests := allowances_of(author).requests).left:
        raise RefusedError(
            "That number of matches exceeds your match request limit. "
            f"You have used {requests.used} of {requests.limit} in {REQUEST_PERIOD.days} days."
        )
    maps = list(map.maps.all()) if isinstance(map, MapPool) else [map] if map else []
    competition = private_setting(bots, author)
    return queue_requested(bots, maps, requested_by=author, count=count, competition=competition)


@exclusively()
def cancel_request(author: User, match: Match) -> None:
    """An author can take back their own request until a client claims it. It then costs them nothing."""
    match.refresh_from_db()
    if match.requested_by_id != author.pk:
        raise ForbiddenError("You can cancel only a match that you requested.")
    if match.status != Match.Status.QUEUED:
        raise RefusedError("This match has already started.")
    cancel(match)
    first = match
    while first.repeats:  # That one was charged, and its repeats are not.
        first = first.repeats
    Match.objects.filter(pk=first.pk).update(is_charged=False)
    match.refresh_from_db()


def private_setting(bots: Sequence[Bot], requester: User) -> Competition | None:
    """A match of a bot that the public cannot see belongs to the competition that hides it."""
    public = Bot.objects.visible_to(AnonymousUser())
    hidden = [bot for bot in bots if not public.filter(pk=bot.pk).exists()]
    hiding = Competition.objects.filter(entries__bot__in=hidden)
    return hiding.visible_to(requester).last() or hiding.last()


def ensure_fits(bot: Bot, competition: Competition) -> None:
    if bot.game_id != competition.game_id:
        raise RefusedError(f"{bot.name} plays {bot.game.name}, and this competition {competition.game.name}.")
    if bot.is_remote and not (competition.allows_remote_seats and bot.type == BotType.REMOTE):
        raise RefusedError("This competition takes no remote seats. Upload a bot, or ask its host.")
    if competition.allowed_races and bot.race not in competition.allowed_races:
        raise RefusedError(f"This competition is only for the races {', '.join(competition.allowed_races)}.")


def _ensure_may_change_entry(author: User, bot: Bot, competition: Competition) -> None:
    """A teammate has a say only in the team's own competition."""
    if not competition.entries.filter(bot=bot, team__memberships__user=author).exists():
        ensure_sole_owner(author, bot)
    catch_up()
    competition.refresh_from_db()


def _ensure_within_quota(owner: User) -> None:
    if not (entries := allowances_of(owner).entries).left:
        raise RefusedError(
            "Too many active participations already exist for this user. "
            f"You are allowed {entries.limit} active participations in competitions."
        )
