"""A slot, the supervisor and the reconciler together, in a world of fakes."""

import asyncio
import itertools
from contextlib import aclosing, asynccontextmanager
from datetime import timedelta

import pytest

from arena_core.errors import InputError, OutageError
from arena_core.resources.arena import Arena, ArenaSpec, Polling
from arena_core.resources.meta import ObjectMeta
from arena_core.verdict import Reason, Verdict
from arena_operator.ports import ConflictError
from arena_operator.reconciler import Reconciler
from arena_operator.slot import Slot
from arena_operator.supervisor import Supervisor
from caching_server import tickets

from tests.support.matches import NOW, a_match
from tests.support.waiting import soon
from tests.support.world import Killed, Stage

ENGINE_CRASH = Verdict.game_failed(Reason.GAME_CRASHED, "The engine exited.")
DELIVERED_WIN = [("Player1Win", ["replay", "log 1", "log 2", "data 1", None])]


def an_arena(**changes):
    polling = Polling(min_interval="10ms", max_interval="10ms")
    spec = ArenaSpec(
        url="https://arena.example", secret_name="tokens", game="chess", polling=polling, **changes
    )
    return Arena(metadata=ObjectMeta(name="ladder"), spec=spec)


@pytest.fixture
def stage(tmp_path):
    stage = Stage(tmp_path)
    stage.arena.queue = [812]
    return stage


@asynccontextmanager
async def operator(stage, arena=None):
    """A freshly started operator's one slot."""
    async with aclosing(Supervisor(stage.world)) as supervisor:
        await supervisor.resync()
        yield Slot(
            "client-1",
            arena or an_arena(),
            stage.client(),
            world=stage.world,
            supervisor=supervisor,
            on_change=lambda status: None,
        )


@asynccontextmanager
async def playing(stage, arena=None):
    async with operator(stage, arena) as slot:
        task = asyncio.create_task(slot.play_one())
        try:
            yield slot, task
        finally:
            task.cancel()


async def play_one(stage):
    async with operator(stage) as slot:
        return await slot.play_one()


async def test_a_claimed_match_is_played_delivered_and_let_go(stage):
    match = await play_one(stage)
    assert (match.name, match.status.phase, match.status.delivery.state) == (
        "ladder-812",
        "Finished",
        "Delivered",
    )
    assert stage.arena.results[812] == DELIVERED_WIN
    assert (stage.runtime.jobs, stage.cache.pins) == ({}, {})
    assert stage.events == ["Launched", "Rules", "Delivered"]
    assert "Signature" not in match.to_json()


async def test_a_seat_gets_bot_data_only_if_the_match_uses_it_and_the_ticket_opens_just_the_inputs(stage):
    stage.now = NOW.replace(year=2100)  # A ticket is checked against the real clock.
    await play_one(stage)
    [assignment] = stage.runtime.launched
    files = [stage.cache.files[digest] for digest in tickets.verified(assignment.ticket, "key").inputs]
    assert files == [f"https://files.example/{path}" for path in ("board", "1/zip", "1/data", "2/zip")]


async def test_killed_at_any_moment_the_next_operator_delivers_once_with_one_job_at_a_time(tmp_path):
    for moment in itertools.count(1):
        stage = Stage(tmp_path / str(moment))
        stage.arena.queue, stage.runtime.script, stage.faults.kill_at = [812], [ENGINE_CRASH], moment
        try:
            await play_one(stage)
            break
        except Killed:
            stored = await stage.records.get("ladder-812")
            if not (stored and stored.is_done):
                await play_one(stage)
        assert stage.arena.results[812] == DELIVERED_WIN, moment
        first, second = stage.runtime.launched
        assert first.inputs == second.inputs
        assert (stage.runtime.most_at_once, stage.runtime.jobs, stage.cache.pins) == (1, {}, {})
    assert moment > 40


async def test_a_restarted_slot_does_not_claim_while_it_holds_a_match(stage):
    stage.arena.queue, stage.runtime.script = [812, 813], [None]
    async with playing(stage):
        await soon(lambda: "Launched" in stage.events)
    stage.arena.cancelled.add(812)  # A claim would now take 813, beside the Job that still runs.
    async with playing(stage) as (slot, task):
        await soon(lambda: slot.status.match == "ladder-812")
        stage.runtime.report(stage.runtime.launched[0])
        assert (await task).status.delivery.state == "Superseded"
    assert (stage.arena.claims, stage.arena.queue) == (1, [813])


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("identify", InputError("BadToken", "No.")),
        ("resolve", InputError("UnknownGame", "No.")),
        ("renew", OutageError("CacheUnreachable", "No.")),
    ],
)
async def test_nothing_is_claimed_that_could_not_be_played(stage, call, error):
    stage.faults.standing[call] = error
    async with playing(stage) as (slot, task):
        await soon(lambda: slot.status.reason == error.reason)
        assert stage.arena.claims == 0
        stage.faults.standing.clear()
        assert (await task).status.phase == "Finished"


@pytest.mark.parametrize(
    ("spec", "state"), [({"paused": True}, "Paused"), ({"settings": {"clokc": "1+0"}}, "Blocked")]
)
async def test_a_slot_follows_changes_to_its_arena(stage, spec, state):
    async with playing(stage, an_arena(**spec)) as (slot, task):
        await soon(lambda: slot.status.state == state)
        assert stage.arena.claims == 0
        slot.update(an_arena(settings={"clock": "1+0"}))
        assert (await task).status.inputs.game.settings == {"clock": "1+0"}


async def test_a_retired_slot_finishes_its_match_and_takes_no_other(stage):
    stage.arena.queue, stage.runtime.script = [812, 813], [None]
    async with operator(stage) as slot:
        serving = asyncio.create_task(slot.serve())
        await soon(lambda: stage.runtime.launched)
        slot.retire()
        stage.runtime.report(stage.runtime.launched[0])
        await serving
    assert (stage.arena.results[812], stage.arena.queue) == (DELIVERED_WIN, [813])


async def test_a_result_waits_out_an_outage_with_its_job_and_files_kept(stage):
    stage.faults.standing["submit"] = OutageError("ArenaUnreachable", "Down.")
    async with playing(stage) as (_, task):
        await soon(lambda: "ArenaUnreachable" in stage.events)
        waiting = (await stage.records.get("ladder-812")).status
        assert (waiting.phase, waiting.reason) == ("Delivering", "ArenaUnreachable")
        assert stage.runtime.jobs
        assert stage.cache.pins
        stage.faults.standing.clear()
        await task
    assert stage.arena.results[812] == DELIVERED_WIN


async def test_a_result_is_delivered_even_if_the_cache_has_lost_its_files(stage):
    stage.faults.standing["download"] = InputError("DownloadFailed", "Not held.")
    await play_one(stage)
    assert stage.arena.results[812] == [("Player1Win", [None] * 5)]


async def test_a_refused_result_stays_visible_with_its_files_and_is_not_played_again(stage):
    stage.faults.standing["submit"] = InputError("ResultRefused", "Never.")
    match = await play_one(stage)
    assert (match.status.phase, match.status.reason) == ("Failed", "Undeliverable")
    assert stage.cache.pins[match.metadata.uid]
    async with playing(stage) as (slot, _):
        await soon(lambda: slot.status.reason == "MatchStillHeld")
    assert len(stage.runtime.launched) == 1


async def test_a_match_that_the_arena_ends_before_it_is_staged_is_not_played(stage):
    stage.faults.standing["pin"] = OutageError("CacheFull", "Full.")
    async with playing(stage) as (_, task):
        await soon(lambda: "CacheFull" in stage.events)
        stage.arena.cancelled.add(812)
        match = await task
    assert (match.status.verdict.result, match.status.delivery.state) == ("MatchCancelled", "Superseded")
    assert stage.runtime.launched == []


async def test_an_arena_whose_numbers_start_over_is_still_served(stage):
    first = await play_one(stage)
    stage.arena.results.clear()
    stage.arena.started_at += timedelta(days=1)
    second = await play_one(stage)
    assert first.metadata.uid != second.metadata.uid
    assert stage.arena.results[812] == DELIVERED_WIN


async def test_a_match_of_no_arena_keeps_its_files_pinned(stage):
    async with aclosing(Supervisor(stage.world)) as supervisor:
        match = await supervisor.see_through(await stage.records.create(a_match()))
        await supervisor.resync()
    assert (match.status.phase, match.status.delivery) == ("Finished", None)
    assert match.status.outputs.replay in stage.cache.pins[match.metadata.uid]
    assert stage.cache.renewed == {match.metadata.uid}


async def test_a_stale_writer_changes_nothing(stage):
    stale = await stage.records.create(a_match())
    staged, _ = await Reconciler(stage.world).advance(stale)
    with pytest.raises(ConflictError):
        await Reconciler(stage.world).advance(stale)
    assert await stage.records.get(stale.name) == staged
