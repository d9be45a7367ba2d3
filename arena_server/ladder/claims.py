"""What a claim gets. There is no scheduler: timeouts and new rounds happen while a claim is answered."""

from collections import Counter
from datetime import timedelta
from functools import partial

import structlog
from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, Max, Q
from django.utils import timezone

from arena_server.ladder.queue import locked_bots, queued_for
from arena_server.ladder.results import cancel
from arena_server.ladder.rounds import open_round
from arena_server.models import Bot, Competition, Match, Token, User

RECENT_MATCHES = 100

log = structlog.get_logger()


@transaction.atomic
def claim(token: Token) -> Match | None:
    """A token is one slot: it gets the match that it holds until that has a result."""
    _cancel_overdue()
    if held := Match.objects.filter(held_by=token).first():
        return held
    match = _oldest_requested(token.user) or _next_of_any_competition(token.user)
    if match:
        _start(match, token)
    return match


def _cancel_overdue() -> None:
    deadline = timezone.now() - timedelta(seconds=settings.MATCH_TIMEOUT_SECONDS)
    for match in Match.objects.filter(status=Match.Status.STARTED, started__lt=deadline):
        cancel(match)


def _oldest_requested(client: User) -> Match | None:
    return queued_for(client).filter(round=None).order_by("pk").first()


def _next_of_any_competition(client: User) -> Match | None:
    for competition in _most_underserved_first():
        if competition.requires_trusted_client and not client.is_trusted:
            continue
        if match := _next_of(competition, client):
            return match
        if open_round(competition) and (match := _next_of(competition, client)):
            return match
    return None


def _most_underserved_first() -> list[Competition]:
    """Each competition is due a share of the matches as large as its share of the entries."""
    playable = (
        Competition.objects.filter(status=Competition.Status.OPEN)
        .annotate(size=Count("entries", filter=Q(entries__is_active=True)))
        .filter(size__gte=2)
        .order_by("pk")
    )
    sizes = Counter[Competition]({competition: competition.size for competition in playable})
    latest = Match.objects.filter(round__isnull=False, started__isnull=False).order_by("-started")
    served = Counter(latest.values_list("round__competition", flat=True)[:RECENT_MATCHES])
    return sorted(sizes, key=lambda one: served[one.pk] / (served.total() or 1) - sizes[one] / sizes.total())


def _next_of(competition: Competition, client: User) -> Match | None:
    return (
        queued_for(client)
        .filter(round__competition=competition)
        .exclude(participations__bot__in=locked_bots())
        .annotate(
            # Matches that lock bots are the hardest to fit in, so they go first.
            data_users=Count("participations", filter=Q(participations__saves_data=True)),
            waiting_since=Max("participations__bot__last_started"),
        )
        .order_by("round__number", "-data_users", F("waiting_since").asc(nulls_first=True), "pk")
        .first()
    )


def _start(match: Match, token: Token) -> None:
    match.status = Match.Status.STARTED
    match.started = timezone.now()
    match.assigned_to = token.user
    match.held_by = token
    match.save()
    if match.round_id:
        Bot.objects.filter(participations__match=match).update(last_started=match.started)
    transaction.on_commit(partial(log.info, "match started", match=match.pk, client=token.user.username))
