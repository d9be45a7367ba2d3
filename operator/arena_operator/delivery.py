"""Hands a recorded verdict and its files to the arena."""

import tempfile
from datetime import datetime
from pathlib import Path

import structlog

from arena_client.api import Submission
from arena_core.errors import InputError
from arena_core.resources.match import Claim, Delivery, Match, Outputs
from arena_core.units import Digest
from arena_core.verdict import Verdict
from arena_operator.ports import Arenas, Cache

log = structlog.get_logger()


def superseded(now: datetime) -> Delivery:
    return Delivery(state="Superseded", message="The arena ended the match without our result.", at=now)


class Courier:
    def __init__(self, arenas: Arenas, cache: Cache) -> None:
        self._arenas = arenas
        self._cache = cache

    async def deliver(self, match: Match, now: datetime) -> Delivery:
        """One try, of nothing but what the status holds. It raises while the outcome is still open."""
        claim, verdict = match.spec.claim, match.status.verdict
        assert claim is not None
        assert verdict is not None
        try:
            is_ours = await self._submit(match, claim, verdict)
        except InputError as error:
            # A token can still be put right while the arena waits.
            if error.reason != "ResultRefused" and now <= claim.deadline:
                raise
            return Delivery(state="Undeliverable", message=str(error), at=now)
        if is_ours:
            return Delivery(state="Delivered", message="The arena has the result.", at=now)
        return superseded(now)

    async def _submit(self, match: Match, claim: Claim, verdict: Verdict) -> bool:
        arena = self._arenas.client(str(match.spec.arena), claim.slot)
        # An earlier try may have succeeded unheard.
        state = await arena.read(claim.number)
        if not state.is_open:
            return state.is_ours
        outputs = match.status.outputs or Outputs()
        first, second = outputs.seats
        with tempfile.TemporaryDirectory(prefix="arena-delivery-") as name:
            folder = Path(name)
            submission = Submission(
                number=claim.number,
                verdict=verdict,
                replay=await self._fetch(outputs.replay, folder),
                proxy_log=await self._fetch(outputs.proxy_log, folder),
                logs=(await self._fetch(first.log, folder), await self._fetch(second.log, folder)),
                data=(await self._fetch(first.data, folder), await self._fetch(second.data, folder)),
            )
            return await arena.submit(submission)

    async def _fetch(self, digest: Digest | None, folder: Path) -> Path | None:
        if digest is None:
            return None
        file = folder / digest.removeprefix("sha256:")
        try:
            await self._cache.download(digest, file)
        except InputError:
            log.warning("the cache has lost a file; delivering without it", digest=digest)
            return None
        return file
