"""The stand-in's rules, and its answers over real sockets."""

import asyncio
import lzma
from contextlib import asynccontextmanager

import pytest
from s2clientprotocol import sc2api_pb2 as api
from s2clientprotocol.common_pb2 import Protoss, Random, Terran, Zerg
from s2clientprotocol.raw_pb2 import Enemy
from s2clientprotocol.sc2api_pb2 import Defeat, Tie, Victory

from arena_core.lines import MapFile
from arena_games.starcraft.stand_in.rules import Contest
from arena_games.starcraft.stand_in.scenery import Recordings
from arena_games.starcraft.stand_in.seat_engine import Game, SeatEngine
from arena_games.starcraft.stand_in.small_map import SmallMap

from tests.support.starcraft_bots_engine import connection, engine_program

STAND_IN = {"engine": "stand-in"}
ATTACK = {"actions": [{"action_raw": {"unit_command": {"ability_id": 3674}}}]}

# The loop at which each seat attacks, then the last loop and seat 1's result.
GAMES = {
    "nobody attacks": ({}, 1000, Tie),
    "an attack wins": ({1: 100}, 548, Victory),
    "the earlier attack wins": ({1: 200, 2: 100}, 548, Defeat),
    "attacks on the same loop tie": ({1: 0, 2: 0}, 448, Tie),
    "an attack comes too late": ({1: 600}, 1000, Tie),
}


@pytest.mark.parametrize(("attacks", "last_loop", "result"), GAMES.values(), ids=GAMES.keys())
def test_who_wins(attacks, last_loop, result):
    contest = Contest(limit_loops=1000)
    for loop in range(0, 1200, 100):
        for seat in (1, 2):
            if attacks.get(seat) == loop:
                contest.attack(seat)
            contest.step(seat, 100)
    assert (contest.loop, contest.results[1]) == (last_loop, result)


def test_leaving_a_finished_game_changes_nothing():
    contest = Contest(limit_loops=1)
    contest.step(1, 1)
    contest.step(2, 1)
    contest.leave(1)
    assert contest.results == {1: Tie, 2: Tie}


def engines(seed=0, scenery=None):
    """Each seat's `ask`, with no socket in between."""
    game = Game(seed, scenery or SmallMap(), Contest(limit_loops=1000))

    def asker(engine):
        return lambda **fields: engine.answer(api.Request(**fields))

    return [asker(SeatEngine(seat, game)) for seat in (1, 2)]


async def join(first, second, races=(Terran, Zerg)):
    await first(create_game={"local_map": {"map_path": "Flat.SC2Map"}})
    return await asyncio.gather(first(join_game={"race": races[0]}), second(join_game={"race": races[1]}))


async def blocked(answer):
    task = asyncio.create_task(answer)
    for _ in range(10):
        await asyncio.sleep(0)
    assert not task.done()
    return task


def results(response):
    return {entry.player_id: entry.result for entry in response.observation.player_result}


async def test_joining_waits_for_the_other_seat_and_no_seat_gets_its_own_number():
    first, second = engines()
    joining = await blocked(second(join_game={"race": Zerg}))
    await first(create_game={})
    assert (await first(join_game={"race": Terran})).join_game.player_id == 2
    assert (await joining).join_game.player_id == 1


async def test_a_long_step_waits_for_enough_short_ones():
    first, second = engines()
    await join(first, second)
    long_step = await blocked(first(step={"count": 8}))
    assert (await second(step={"count": 5})).step.simulation_loop == 5
    assert not long_step.done()
    await blocked(second(step={"count": 5}))
    await long_step
    assert (await first(observation={})).observation.observation.game_loop == 8


async def test_leaving_frees_the_other_seat_which_then_observes_its_victory():
    first, second = engines()
    await join(first, second)
    step = await blocked(first(step={"count": 4}))
    assert (await second(leave_game={})).status == api.launched
    assert (await step).status == api.in_game
    seen = await first(observation={})
    assert (seen.status, results(seen)) == (api.ended, {2: Victory, 1: Defeat})
    assert b"stand-in's replay" in (await first(save_replay={})).save_replay.data
    assert (await second(save_replay={})).error
    assert (await first(step={})).error == ["Game has already ended"]


@pytest.mark.parametrize("kind", ["observation", "step", "join_game", "save_map", "quick_load"])
async def test_a_request_that_is_out_of_place_gets_an_error(kind):
    first, _ = engines()
    response = await first(id=9, **{kind: {}})
    assert (response.id, response.status, response.WhichOneof("response")) == (9, api.launched, None)
    assert kind in response.error[0]


async def test_the_seed_decides_a_random_race():
    async def actual_race(seed):
        first, second = engines(seed)
        await join(first, second, (Random, Zerg))
        zerg, random = (await second(game_info={})).game_info.player_info
        assert (zerg.race_actual, random.race_requested, random.player_name) == (Zerg, Random, "")
        return random.race_actual

    races = [await actual_race(seed) for seed in range(8)]
    assert set(races) == {Terran, Protoss, Zerg}
    assert [await actual_race(seed) for seed in range(3)] == races[:3]


async def test_chat_is_heard_once_and_the_enemy_is_seen_only_without_fog():
    first, second = engines()
    await join(first, second)
    await first(action={"actions": [{"action_chat": {"message": "gl hf"}}]})
    foggy = (await second(observation={})).observation
    clear = (await second(observation={"disable_fog": True})).observation
    assert ([chat.message for chat in foggy.chat], list(clear.chat)) == (["gl hf"], [])
    enemies = [
        sum(unit.alliance == Enemy for unit in seen.observation.raw_data.units) for seen in (foggy, clear)
    ]
    assert enemies == [0, 13]


@asynccontextmanager
async def over_sockets(settings=STAND_IN, **options):
    async with (
        engine_program(settings, **options) as engine,
        connection(engine.answer.ports[0]) as first,
        connection(engine.answer.ports[1]) as second,
    ):
        await join(first, second)
        yield engine, first, second


async def test_a_game_over_sockets_logs_the_first_request_of_each_kind():
    async with over_sockets() as (engine, first, second):
        await second(action=ATTACK)
        await asyncio.gather(first(step={"count": 500}), second(step={"count": 600}))
        await first(observation={})
        seen = await first(observation={}, id=5)
        assert (await first(map_command={})).error
        status, log = await engine.dismiss()
    assert (engine.answer.map_path, engine.answer.is_stand_in, status) == ("StandIn.SC2Map", True, 0)
    assert (seen.id, seen.observation.observation.game_loop, results(seen)) == (
        5,
        448,
        {1: Victory, 2: Defeat},
    )
    kinds = {1: "create_game join_game map_command observation step", 2: "action join_game step"}
    assert sorted(log.splitlines()) == [f"seat {n}: first {kind}" for n in kinds for kind in kinds[n].split()]


async def test_quit_ends_the_program_as_it_would_the_real_games():
    async with over_sockets(map_file=MapFile(name="Flat")) as (engine, _, second):
        assert (await second(quit={})).status == api.quit
        status, log = await engine.ending()
    assert engine.answer.map_path == "Flat.SC2Map"
    assert (status, log.splitlines()[-1]) == (1, "Seat 2's engine was told to quit.")


def record(folder):
    small_map = SmallMap()
    messages = {
        "data": small_map.data(),
        "game_info": {"map_name": "Recorded"},
        "observation": {"observation": small_map.observation(1, Terran)},
    }
    folder.mkdir()
    for kind, message in messages.items():
        (folder / f"{kind}.pb.xz").write_bytes(
            lzma.compress(api.Response(**{kind: message}).SerializeToString())
        )
    return folder


async def test_recordings_are_found_from_the_callers_folder(tmp_path):
    settings = {**STAND_IN, "standInRecordings": record(tmp_path / "recorded").name}
    async with over_sockets(settings, environment={"ARENA_CALLER_DIR": str(tmp_path)}) as (_, first, _):
        assert (await first(game_info={})).game_info.map_name == "Recorded"


async def test_each_player_owns_the_recorded_units(tmp_path):
    first, second = engines(scenery=Recordings(record(tmp_path / "recorded")))
    await join(first, second)
    for ask, player_id in ((first, 2), (second, 1)):
        seen = (await ask(observation={})).observation.observation
        assert {unit.owner for unit in seen.raw_data.units} == {player_id, 16}
        assert seen.player_common.player_id == player_id


@pytest.mark.parametrize(
    ("key", "value"), [("engine", "sc1"), ("standInLoops", "0"), ("standInRecordings", "no")]
)
async def test_a_bad_setting_is_refused(tmp_path, key, value):
    async with engine_program({**STAND_IN, key: value}, cwd=tmp_path) as engine:
        assert engine.answer.message.startswith(f"The starcraft setting {key} cannot be '{value}'.")
