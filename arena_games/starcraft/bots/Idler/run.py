"""Joins the game and gives no orders. It is the least that a ladder bot must do."""

import argparse
import asyncio

import aiohttp
from s2clientprotocol import sc2api_pb2 as api
from s2clientprotocol.common_pb2 import Terran

LOOPS_PER_STEP = 16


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
        while not (await ask(api.Request(observation=api.RequestObservation()))).observation.player_result:
            await ask(api.Request(step=api.RequestStep(count=LOOPS_PER_STEP)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--LadderServer", required=True)
    parser.add_argument("--GamePort", type=int, required=True)
    parser.add_argument("--StartPort", type=int, required=True)
    parser.add_argument("--OpponentId")
    ladder = parser.parse_args()
    asyncio.run(play(ladder.LadderServer, ladder.GamePort, ladder.StartPort))
