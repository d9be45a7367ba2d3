"""Caching servers that share a bucket."""

import asyncio
import random
import shutil
from dataclasses import replace

import pytest

from arena_core.attempt import Report
from arena_core.errors import InputError
from arena_core.resources.match import Outputs, Phase, Seat, SeatOutputs, Source
from arena_core.verdict import Reason, Verdict
from arena_operator.reconciler import Reconciler
from caching_server.messages import Wanted

from tests.support.cache import digest_of, running_origin
from tests.support.matches import CLAIM, INPUTS, a_match
from tests.support.world import Stage

WIN, TIE = (Report(verdict=Verdict.played(winner, Reason.RULES, "Over.")) for winner in (1, None))


@pytest.mark.parametrize("size", [0, 3 * 2**20 + 1])
async def test_any_replica_serves_and_pins_what_another_was_given(replica, size):
    first, second = await replica(), await replica()
    content = random.Random(1).randbytes(size)
    digest = await first.put(content)
    assert await second.get(digest) == content
    assert await second.client.pin("another", Wanted(digest=digest)) == digest


async def test_a_file_that_no_replica_was_given_is_not_held(replica):
    cache = await replica()
    with pytest.raises(InputError, match="does not hold"):
        await cache.get(digest_of(b"unknown"))
    with pytest.raises(InputError, match="does not hold"):
        await cache.client.pin("match", Wanted(digest=digest_of(b"unknown")))


async def test_a_file_is_uploaded_once_however_often_it_is_pinned(replica, s3, prefix):
    first, second = await replica(), await replica()
    async with running_origin() as origin:
        origin.files["bot.zip"] = b"bot"
        await asyncio.gather(*(first.fetch(f"{origin.url}/bot.zip", f"match-{n}") for n in range(12)))
    assert await second.get(digest_of(b"bot")) == b"bot"
    await second.put(b"bot")
    assert len(s3.keys(f"{prefix}/v1/files/")) == 1


async def test_pinned_files_may_outgrow_a_replicas_disk(replica):
    cache = await replica()
    contents = [bytes([n]) * 3 * 2**20 for n in range(2)]
    digests = [await cache.put(content) for content in contents]
    assert [await cache.get(digest) for digest in digests] == contents


async def test_the_first_report_stands_on_every_replica_until_any_releases_it(replica):
    first, second = await replica(), await replica()
    assert await second.client.report("match", 1) is None
    await first.client.add_report("match", 1, WIN)
    assert await second.client.report("match", 1) == WIN
    await second.client.add_report("match", 1, TIE)
    assert await first.client.report("match", 1) == WIN
    await second.client.release("match")
    assert await first.client.report("match", 1) is None


async def test_a_lost_volume_loses_no_result(replica, tmp_path):
    lost, stage = await replica(), Stage(tmp_path / "records")
    seats = [Seat(name=name, zip=Source(arena_bot=number)) for number, name in enumerate("AB", 1)]
    match = await stage.records.create(a_match(claim=CLAIM, seats=seats, inputs=INPUTS))
    stage.arena.held, stage.runtime.script = CLAIM.number, [None]

    async def advance(cache, until):
        nonlocal match
        reconciler = Reconciler(replace(stage.world, cache=cache.client))
        for _ in range(20):
            match, _ = await reconciler.advance(match)
            if until():
                return
        pytest.fail(f"stuck at {match.status}")

    await advance(lost, until=lambda: stage.runtime.launched)
    [attempt] = stage.runtime.launched
    replay, log, data = [await lost.put(text, attempt.owner) for text in (b"replay", b"log", b"data")]
    outputs = Outputs(replay=replay, seats=[SeatOutputs(log=log, data=data), SeatOutputs()])
    await lost.client.add_report(attempt.owner, attempt.attempt, WIN.but(outputs=outputs))
    await lost.stop()
    shutil.rmtree(lost.folder)

    await advance(await replica(), until=lambda: match.status.phase is Phase.FINISHED)
    assert stage.arena.results[CLAIM.number] == [(WIN.verdict.result, ["replay", "log", None, "data", None])]
    assert len(stage.runtime.launched) == 1
