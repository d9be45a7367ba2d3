"""Opens, freezes and closes competitions.

Whatever could change a competition calls `catch_up` first, so a date takes effect
before anything that comes after it, however late that is.
"""

from collections.abc import Callable
from datetime import datetime

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from arena_server.ladder.entrants import fit_to_play
from arena_server.ladder.rounds import cut_short, has_had_its_rounds, unfinished_rounds
from arena_server.ladder.signals import competition_closed
from arena_server.ladder.standings import standings_of
from arena_server.ladder.trials import awaiting_trial, try_entrants
from arena_server.models import Bot, BotVersion, Competition, Entry, Match, StoredFile, exclusively
from arena_server.models.files import release
from arena_server.models.prepared import Prepared

Status = Competition.Status


def catch_up() -> None:
    """Act on every date that has passed and every status that staff have set. A page may call it too.

    Mostly there is nothing to do, and it is then one query that takes no lock.
    """
    if any(map(_next_step, _unended())):
        with exclusively():
            for competition in _unended():
                while step := _next_step(competition):
                    step(competition)


@Prepared
def _unended() -> QuerySet[Competition]:
    return Competition.objects.filter(ended=None).defer("rules")


def close_if_over(competition: Competition) -> None:
    if _is_over(competition):
        with exclusively():
            _close(competition)


def freeze_entries(competition: Competition, **which: object) -> None:
    """A version that is still on trial counts. If it fails, the last accepted one takes its place."""
    usable = (BotVersion.State.ACCEPTED, BotVersion.State.ON_TRIAL)
    competition.entries.filter(is_active=True, **which).update(
        frozen_version=Subquery(
            BotVersion.objects.filter(bot=OuterRef("bot"), state__in=usable).values("pk")[:1]
        ),
        frozen_data=Subquery(Bot.objects.filter(pk=OuterRef("bot"), data_enabled=True).values("data")),
    )


def _next_step(competition: Competition) -> Callable[[Competition], None] | None:
    if competition.ended:
        return None
    if competition.status == Status.CLOSED:
        return _close
    if competition.status == Status.CREATED and _has_passed(competition.opens):
        return _open
    if _has_passed(competition.deadline):
        if not competition.frozen:
            return _freeze
    elif competition.frozen and not competition.is_drawn:
        return _thaw
    if competition.status != Status.CLOSING:
        return _begin_closing if _has_passed(competition.closes) else None
    return _close if _is_over(competition) else None


def _has_passed(date: datetime | None) -> bool:
    return date is not None and date <= timezone.now()


def _set(competition: Competition, **values: object) -> None:
    for field, value in values.items():
        setattr(competition, field, value)
    competition.save(update_fields=values)


def _open(competition: Competition) -> None:
    _set(competition, status=Status.OPEN)


def _begin_closing(competition: Competition) -> None:
    _set(competition, status=Status.CLOSING)


def _freeze(competition: Competition) -> None:
    try_entrants(competition)
    freeze_entries(competition)
    if not competition.is_bracket:
        cut_short(competition)
    _set(competition, frozen=competition.deadline)


def _thaw(competition: Competition) -> None:
    """Staff have put off a deadline that had passed."""
    frozen_data = list(StoredFile.objects.filter(pk__in=competition.entries.values("frozen_data")))
    competition.entries.update(frozen_version=None, frozen_data=None)
    release(*frozen_data)
    cut_short(competition)
    _set(competition, frozen=None)


def _is_over(competition: Competition) -> bool:
    is_closing = competition.status == Status.CLOSING
    if unfinished_rounds(competition=competition.pk):
        return is_closing and _is_deserted(competition)
    if (competition.is_bracket or competition.is_in_final) and competition.is_drawn:
        return competition.has_series or has_had_its_rounds(competition)
    if competition.frozen and (competition.is_bracket or competition.is_in_final):
        return (
            fit_to_play(competition).count() < competition.seats and not awaiting_trial(competition).exists()
        )
    limit = None if competition.final_rounds or competition.is_bracket else competition.round_limit
    return is_closing or (limit is not None and competition.rounds.filter(number__gte=limit).exists())


def _is_deserted(competition: Competition) -> bool:
    """Its queued matches can never be played."""
    running = Match.objects.filter(status=Match.Status.STARTED, round__competition=competition)
    is_too_small = competition.entries.filter(is_active=True).count() < competition.seats
    return is_too_small and not competition.is_drawn and not running.exists()


def _close(competition: Competition) -> None:
    cut_short(competition)
    competition.rounds.filter(finished=None).update(finished=timezone.now())
    places = [Entry(pk=row.entry_id, place=row.rank) for row in standings_of(competition)]
    Entry.objects.bulk_update(places, ["place"])
    competition.entries.update(is_active=False)
    if competition.is_leaderboard:
        competition.matches.update(is_withheld=False)
    _set(competition, status=Status.CLOSED, ended=timezone.now())
    competition_closed.send(Competition, competition=competition)
