"""Matches that wait for a client, and which of them may start."""

from django.db.models import QuerySet

from arena_server.models import Bot, Map, Match, Participation, Round, User


def enqueue(
    bot1: Bot, bot2: Bot, map: Map | None, *, round: Round | None = None, requested_by: User | None = None
) -> Match:
    """Whether a seat uses and saves Bot Data is fixed now. The files are whatever is current at download."""
    match = Match.objects.create(
        game_id=bot1.game_id,
        map=map,
        round=round,
        requested_by=requested_by,
        requires_trusted_client=round is not None and round.competition.requires_trusted_client,
    )
    Participation.objects.bulk_create(
        Participation(
            match=match,
            seat=seat,
            bot=bot,
            uses_data=bot.data_enabled,
            saves_data=bot.data_enabled and round is not None,
        )
        for seat, bot in enumerate((bot1, bot2), start=1)
    )
    return match


def queued_for(client: User) -> QuerySet[Match]:
    queued = Match.objects.filter(status=Match.Status.QUEUED)
    if client.is_trusted:
        return queued
    private_bots = Bot.objects.exclude(zip_is_public=True, data_is_public=True)
    return queued.filter(requires_trusted_client=False).exclude(participations__bot__in=private_bots)


def locked_bots() -> set[int]:
    """The ids of the bots whose Bot Data a running match will replace."""
    saving = Participation.objects.filter(match__status=Match.Status.STARTED, saves_data=True)
    return set(saving.values_list("bot", flat=True))
