"""A version plays one trial before any competition plays it. Until then, the last accepted one plays on.

A bot that is in no competition has no trial until it enters one.
"""

import re
from collections.abc import Sequence

from django.db.models import QuerySet

from arena_core.verdict import Fault, Reason, Verdict
from arena_server.ladder.queue import queue_trial
from arena_server.ladder.signals import trial_failed
from arena_server.models import (
    Bot,
    BotVersion,
    Cause,
    Competition,
    Entry,
    Match,
    Participation,
    Result,
    exclusively,
)

State = BotVersion.State
_MEANWHILE = r" (Competitions play version [0-9]+|The bot sits out until one passes)\.$"


def try_latest(bot: Bot) -> None:
    """Put the bot's latest version on trial, if it needs one."""
    version = bot.latest_version
    entries = bot.entries.filter(is_active=True, competition__frozen=None, competition__ended=None)
    if version.state == State.UNTRIED and (entry := entries.last()):
        _put_on_trial(version, entry.competition)


def try_entrants(competition: Competition) -> None:
    """For entries that were made by hand, and so have not been through `try_latest`."""
    untried = BotVersion.objects.filter(state=State.UNTRIED)
    for version in untried.filter(bot__entries__competition=competition, bot__entries__is_active=True):
        _put_on_trial(version, competition)


def awaiting_trial(competition: Competition) -> QuerySet[Entry]:
    """The entries that have nothing to play until a trial is over."""
    active = competition.entries.filter(is_active=True)
    if competition.frozen:
        return active.filter(frozen_version__state=State.ON_TRIAL)
    return active.filter(bot__ranked_version=None, bot__versions__state=State.ON_TRIAL)


def accept(version: BotVersion, note: str = "") -> None:
    version.state, version.note = State.ACCEPTED, note
    version.save(update_fields=["state", "note"])
    version.bot.ranked_version = version.bot.versions.filter(state=State.ACCEPTED).first()
    version.bot.save(update_fields=["ranked_version"])


def outdate_failures(bot: Bot) -> None:
    """What plays in a failed version's place is true only until the next version comes."""
    for version in bot.versions.filter(state=State.FAILED, note__regex=_MEANWHILE):
        version.note = re.sub(_MEANWHILE, "", version.note)
        version.save(update_fields=["note"])


@exclusively()
def judge(result: Result, seats: Sequence[Participation], repeat: Match | None) -> None:
    """A trial that was cancelled, or that the platform lost every time, is not held against the bot."""
    version = seats[0].version
    if not version or version.state != State.ON_TRIAL:
        return
    cause, verdict, number = seats[0].cause, result.parsed_verdict, result.match_id
    if repeat:
        version.trial = repeat
        version.save(update_fields=["trial"])
    elif verdict and _cannot_play_here(verdict):
        _fail(version, f"Failed its trial (match {number}): {verdict.message}")
    elif seats[0].was_lost_by_platform or cause == Cause.MATCH_CANCELLED:
        accept(version, f"Accepted untried, since its trial (match {number}) could not be played.")
    elif cause == Cause.GAME_RULES and (not verdict or verdict.fault is Fault.NONE):
        accept(version, f"Passed its trial (match {number}).")
    else:
        _fail(
            version, f"Failed its trial (match {number}): {verdict.message if verdict else f'{result.type}.'}"
        )


def _cannot_play_here(verdict: Verdict) -> bool:
    """No client can start it, or it would be rated for the moves that it makes without its model."""
    asked = [seat for seat in verdict.seats if seat.has_asked_for_models]
    lacks_models = bool(asked) and all(seat.is_denied_models_by_its_author for seat in asked)
    return lacks_models or verdict.reason is Reason.RUNTIME_MISSING


@exclusively()
def _put_on_trial(version: BotVersion, competition: Competition) -> None:
    version.trial = _take_over_trial(version) or queue_trial(version, competition)
    version.state = State.ON_TRIAL
    version.note = f"Competitions will play it once it has passed its trial (match {version.trial.pk})."
    version.save()


def _take_over_trial(version: BotVersion) -> Match | None:
    """However often its author uploads, a bot has one trial in the queue, and one for each deadline."""
    waiting = version.bot.versions.filter(state=State.ON_TRIAL, trial__status=Match.Status.QUEUED)
    if not (earlier := waiting.filter(frozen_entries=None).first()):
        return None
    trial, earlier.trial, earlier.state, earlier.note = earlier.trial, None, State.SKIPPED, ""
    earlier.save()
    earlier.participations.filter(match=trial).update(version=version)
    return trial


def _fail(version: BotVersion, cause: str) -> None:
    ranked = version.bot.ranked_version
    meanwhile = (
        f"Competitions play version {ranked.number}." if ranked else "The bot sits out until one passes."
    )
    version.state, version.note = State.FAILED, f"{cause} {meanwhile}"
    version.save(update_fields=["state", "note"])
    # Not the ranked one, which may have come after the deadline.
    earlier = version.bot.versions.filter(state=State.ACCEPTED, number__lt=version.number).first()
    version.frozen_entries.update(frozen_version=earlier)
    trial_failed.send(BotVersion, version=version)
