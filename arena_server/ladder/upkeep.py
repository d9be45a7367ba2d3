"""What must happen even while no client calls."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from arena_core.verdict import Reason, Verdict
from arena_server.ladder import calendar, leases, results, slots
from arena_server.models import Competition, Game, Match, exclusively

ENDED_AT_ONCE = 100


def keep_up() -> None:
    calendar.catch_up()
    leases.tick()
    cancel_overdue()
    slots.forget_the_gone()
    for game in Game.objects.all():
        _end_unplayable(game)


def cancel_overdue() -> None:
    started = Match.objects.filter(status=Match.Status.STARTED, started__isnull=False)
    # No client is given a frozen competition's freed match, which would lock its bots for good.
    running = started.filter(Q(freed=None) | Q(competition__status=Competition.Status.FROZEN))
    for number in _overdue(running):
        with exclusively():
            if _overdue(running.filter(pk=number)):
                results.time_out(Match.objects.get(pk=number))


def _overdue(running: QuerySet[Match]) -> list[int]:
    now, usual, found = timezone.now(), timedelta(seconds=settings.MATCH_TIMEOUT_SECONDS), []
    facts = (
        "started",
        "freed",
        "competition__match_timeout",
        "lease__claim_id",
        "game__name",
        "assigned_to__is_trusted",
    )
    for pk, started, freed, timeout, claim_id, game, is_trusted in running.values_list("pk", *facts):
        overdue = now - started - (timeout or usual)
        is_leased = claim_id and not freed
        if overdue > (leases.time_allowed(game, is_trusted=is_trusted) if is_leased else timedelta()):
            found.append(pk)
    return found


def _end_unplayable(game: Game) -> None:
    """Or one bot would hold up its competition for good. A final or a bracket is worth waiting for."""
    waiting = Match.objects.filter(
        Q(status=Match.Status.QUEUED) | Q(status=Match.Status.STARTED, freed__isnull=False),
        Q(kind=Match.Kind.TRIAL)
        | (Q(round__is_final=False) & ~Q(competition__format__in=Competition.BRACKETS)),
        game=game,
    )
    unplayable = slots.unplayable(waiting, game.name)
    for number in list(unplayable.values_list("pk", flat=True)[:ENDED_AT_ONCE]):
        with exclusively():
            if match := unplayable.filter(pk=number).first():
                results.fail(match, _verdict_on(match, game))


def _verdict_on(match: Match, game: Game) -> Verdict:
    needed = {bot.type for bot in match.bots}
    kinds = " and ".join(sorted(needed & slots.unplayable_types(game.name) or needed))
    message = f"No client of this arena can run {kinds} bots. Ask its staff, or use another type."
    return Verdict.platform_failed(Reason.RUNTIME_MISSING, message)
