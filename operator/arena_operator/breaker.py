"""Whether an arena's slots may claim a game, as a pure function of its matches.

Every match that is claimed and cannot be played is lost to the ladder. So claiming stops at the first
sign of trouble on our side, and a canary between example bots, which costs the ladder nothing, shows when
the trouble is over. A failure that one bot or competition could have caused stops nothing: several in a
row only bring that canary about.
"""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from arena_core.bots import REMOTE_TYPES, BotType
from arena_core.resources.arena import Arena
from arena_core.resources.match import Map, Match
from arena_core.units import seconds
from arena_core.verdict import Fault, Reason, Verdict
from arena_operator.history import blamed_bots, is_operators
from arena_operator.lifecycle import START_FAILURES

MAX_DOUBLINGS = 3
FAILING_MATCHES = 3
# How many cooldowns pass before a real match is risked: soon with no canary to go by, and rarely while
# canaries fail, in case it is the canary that is broken.
COOLDOWNS_WITHOUT_CANARIES = 10
COOLDOWNS_DESPITE_CANARIES = 120

_CANNOT_START = (*START_FAILURES, "CacheFull", "Invalid", "Refused")
_IMAGE_TROUBLE = (Reason.IMAGE_PULL_FAILED, Reason.CONTAINER_FAILED)


@dataclass(frozen=True)
class Hold:
    reason: str
    message: str


@dataclass(frozen=True)
class Canary:
    """Play this match of no arena's."""

    hold: Hold | None
    """Without one, slots claim on meanwhile."""
    name: str
    map: Map | None


@dataclass(frozen=True)
class Probe:
    """One slot may claim. The others hold."""

    hold: Hold


def ruling(
    arena: Arena, matches: Iterable[Match], now: datetime, *, has_examples: bool
) -> Hold | Canary | Probe | None:
    """`matches` are of one game, with the finished ones oldest first. None lets every slot claim."""
    ours = [match for match in _of(arena, matches) if not _types_in_trouble(match)]
    unfinished = [match for match in ours if not match.is_done]
    for match in unfinished:
        if match.status.reason in _CANNOT_START and match.status.ready:
            return Hold(str(match.status.reason), f"{match.name} cannot start. {match.status.ready.message}")

    played = [match for match in ours if match.is_done and not _says_nothing(match, arena)]
    streak = list(
        itertools.takewhile(lambda match: _verdict(match).fault is not Fault.NONE, reversed(played))
    )
    hold = _hold_for(streak, arena.spec.breaker.failing_bots)
    if hold is None:
        return None
    # A canary fetches nothing from the arena, so it cannot show that downloads work again.
    can_try = has_examples and all(_verdict(match).reason is not Reason.DOWNLOAD_FAILED for match in streak)
    latest_real = next((match for match in streak if match.spec.claim), streak[-1])
    # Every leader comes to the same name, so there is one canary. Its map is one that has worked, if any has.
    name = f"{arena.name}-trial-{streak[0].metadata.uid[-6:]}"
    canary = Canary(
        hold, name, _map_of(played[-len(streak) - 1] if len(played) > len(streak) else latest_real)
    )
    if can_try and not any(map(_shows_our_fault, streak)):
        return None if any(match.spec.claim is None for match in unfinished) else replace(canary, hold=None)

    cooldown = _cooldown(arena)
    canaries = sum(match.spec.claim is None for match in streak)
    if unfinished or now < _end(streak[0]) + cooldown * 2 ** min(canaries, MAX_DOUBLINGS):
        return hold
    if now >= _end(latest_real) + cooldown * (
        COOLDOWNS_DESPITE_CANARIES if can_try else COOLDOWNS_WITHOUT_CANARIES
    ):
        return Probe(hold)
    return canary if can_try else hold


def withheld_types(arena: Arena, matches: Iterable[Match], now: datetime) -> set[BotType]:
    """The types of bot whose own runtime or image has failed lately. The other types play on."""
    since = now - _cooldown(arena) * COOLDOWNS_WITHOUT_CANARIES
    recent = (match for match in _of(arena, matches) if not match.is_done or _end(match) > since)
    return {kind for match in recent for kind in _types_in_trouble(match)}


def _of(arena: Arena, matches: Iterable[Match]) -> list[Match]:
    return [match for match in matches if match.spec.arena == arena.name and is_operators(match)]


def _types_in_trouble(match: Match) -> set[BotType]:
    """Python bots stand for the platform as a whole, since the launcher needs Python too."""
    reason, inputs = match.status.reason, match.status.inputs
    others = {seat.type for seat in match.spec.seats} - {BotType.PYTHON, *REMOTE_TYPES}
    if reason == Reason.RUNTIME_MISSING:
        return {kind for kind in others if kind.needs_a_runtime}
    if reason in _IMAGE_TROUBLE and inputs:
        image_for = inputs.game.image_for
        return {
            kind for kind in others if kind is BotType.IMAGE or image_for(kind) != image_for(BotType.PYTHON)
        }
    return set()


def _says_nothing(match: Match, arena: Arena) -> bool:
    """Of the platform. On our arena, a bot that plays itself is a new upload, and may be anything."""
    verdict, is_claimed = _verdict(match), match.spec.claim is not None
    if verdict.reason is Reason.BAD_SETTINGS:
        return match.spec.settings != arena.settings_of(match.spec.game)
    if any(seat.type.is_remote for seat in match.spec.seats) and verdict.fault is not Fault.NONE:
        return True  # Bots can play on, whoever stays away and whatever keeps WebSockets out.
    is_new_upload = is_claimed and len({seat.name for seat in match.spec.seats}) == 1
    return verdict.reason is Reason.CANCELLED or (is_new_upload and bool(verdict.blamed))


def _shows_our_fault(match: Match) -> bool:
    """A competition can have a bad map, and a bot can bring an engine down once it plays."""
    verdict = _verdict(match)
    may_be_particular = verdict.reason is Reason.BAD_SETTINGS or (
        verdict.fault is Fault.GAME and verdict.steps
    )
    return match.spec.claim is None or (verdict.fault.is_ours and not may_be_particular)


def _hold_for(streak: list[Match], failing_bots: int) -> Hold | None:
    resumes = "Claiming resumes once a match plays cleanly."
    ours = [match for match in streak if _verdict(match).fault.is_ours]
    if any(map(_shows_our_fault, ours)) or len(ours) >= FAILING_MATCHES:
        return Hold("MatchesFailing", f"{ours[0].name} failed: {_verdict(ours[0]).message} {resumes}")
    bots = sorted({bot for match in streak for bot in blamed_bots(match)})
    if 0 < failing_bots <= min(len(bots), len(streak)):
        names = ", ".join(bots[:5])
        return Hold(
            "BotsFailing", f"{len(bots)} bots have failed in a row ({names}). Check the bot image. {resumes}"
        )
    return None


def _cooldown(arena: Arena) -> timedelta:
    return timedelta(seconds=seconds(arena.spec.breaker.cooldown))


def _map_of(match: Match) -> Map | None:
    digest = match.status.inputs.map if match.status.inputs else None
    return Map(name=match.spec.map.name, digest=digest) if match.spec.map else None


def _verdict(match: Match) -> Verdict:
    assert match.status.verdict is not None
    return match.status.verdict


def _end(match: Match) -> datetime:
    assert match.status.finished_at is not None
    return match.status.finished_at
