"""Sends all its workers to attack the enemy's start location, which beats a bot that does not defend."""

import argparse
import asyncio
from collections.abc import Iterable

import aiohttp
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api
from s2clientprotocol.common_pb2 import Point2D, Terran

LOOPS_PER_STEP = 16
ATTACK = 23
WORKER_TYPES = {45, 84, 104}  # The match decides the race: SCV, Probe or Drone.


def orders(units: Iterable[raw.Unit], targets: Iterable[Point2D]) -> list[api.Action]:
    """Send each worker that is not attacking to every place where the enemy may have started."""
    workers = [unit for unit in units if unit.alliance == raw.Self and unit.unit_type in WORKER_TYPES]
    tags = [worker.tag for worker in workers if all(order.ability_id != ATTACK for order in worker.orders)]
    commands = [
        raw.ActionRawUnitCommand(
            ability_id=ATTACK, unit_tags=tags, target_world_space_pos=target, queue_command=number > 0
        )
        for number, target in enumerate(targets)
    ]
    return [api.Action(action_raw=raw.ActionRaw(unit_command=command)) for command in commands if tags]


async def play(host: str, port: int, start_port: int) -> None:
    async with aiohttp.ClientSession() as session, session.ws_connect(f"ws://{host}:{port}/sc2api") as game:

        async def ask(request: api.Request) -> api.Response:
            await game.send_bytes(request.SerializeToString())
            return api.Response.FromString(await game.receive_bytes())

        join = api.RequestJoinGame(
            race=Terran,
            options=api.InterfaceOptions(raw=True),
            server_ports=api.PortSet(game_port=start_port + 2, base_port=start_port + 3),
            client_ports=[api.PortSet(game_port=start_port + 4, base_port=start_port + 5)],
        )
        await ask(api.Request(join_game=join))
        info = (await ask(api.Request(game_info=api.RequestGameInfo()))).game_info
        while True:
            seen = (await ask(api.Request(observation=api.RequestObservation()))).observation
            if seen.player_result:
                return
            if actions := orders(seen.observation.raw_data.units, info.start_raw.start_locations):
                await ask(api.Request(action=api.RequestAction(actions=actions)))
            await ask(api.Request(step=api.RequestStep(count=LOOPS_PER_STEP)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--LadderServer", required=True)
    parser.add_argument("--GamePort", type=int, required=True)
    parser.add_argument("--StartPort", type=int, required=True)
    parser.add_argument("--OpponentId")
    ladder = parser.parse_args()
    asyncio.run(play(ladder.LadderServer, ladder.GamePort, ladder.StartPort))
