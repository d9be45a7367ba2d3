"""Tells a claim from any other of the same number, and keeps it alive while its match plays.

A number alone proves nothing: an arena that is restored from a backup gives it out again, and ours hands a
match to another client once its claim has lapsed.
"""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

import structlog

from arena_client.api import MatchState, Renewal
from arena_core.errors import ExplainedError, OutageError
from arena_core.resources.match import Match
from arena_operator.ports import ArenaClient, Arenas

# aiarena.net has nothing to renew. A read this often still stops a cancelled match within a minute.
READ_SECONDS = 45
# Until our arena has said how often.
FIRST_RENEWAL_SECONDS = 10

log = structlog.get_logger()


async def read_claim(arena: ArenaClient, match: Match) -> MatchState:
    """A match that the arena has under another claim is, for this one, neither open nor ours."""
    claim = match.spec.claim
    assert claim is not None
    state = await arena.read(claim.number, is_leased=claim.id is not None)
    started_at = state.started_at and state.started_at.replace(microsecond=0)
    bots = {seat.zip and seat.zip.arena_bot for seat in match.spec.seats}
    is_same = state.claim_id == claim.id and (
        claim.id is not None or (started_at == claim.started_at and state.bots.keys() == bots)
    )
    return state if is_same else replace(state, is_open=False, is_ours=False, result=None, bots={}, map=None)


async def renew_while_wanted(
    arenas: Arenas, match: Match, now: datetime, on_answer: Callable[[ExplainedError | None], None]
) -> None:
    """Returns once the arena has said that it no longer wants the match. An outage says no such thing."""
    claim = match.spec.claim
    assert claim is not None
    interval_seconds: float = FIRST_RENEWAL_SECONDS if claim.id else READ_SECONDS
    # After a restart it is due at once.
    wait_seconds = interval_seconds - max((now - claim.started_at).total_seconds(), 0)
    while True:
        await asyncio.sleep(wait_seconds)
        try:
            renewal = await _renew(arenas.client(str(match.spec.arena), claim.slot), match)
        except ExplainedError as error:
            log.info("cannot renew the claim", reason=error.reason, cause=str(error))
            on_answer(error)
            asked_seconds = error.retry_after_seconds if isinstance(error, OutageError) else 0
            wait_seconds = max(interval_seconds, asked_seconds)
        except Exception:  # Without this task the claim would lapse.
            log.exception("cannot renew the claim")
            wait_seconds = interval_seconds
        else:
            on_answer(None)
            if not renewal.is_wanted:
                return
            wait_seconds = interval_seconds = renewal.due_in_seconds


async def _renew(arena: ArenaClient, match: Match) -> Renewal:
    claim = match.spec.claim
    assert claim is not None
    if claim.id:
        return await arena.renew(claim.number, claim.id)
    return Renewal((await read_claim(arena, match)).is_open, READ_SECONDS)
