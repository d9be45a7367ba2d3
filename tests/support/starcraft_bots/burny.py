"""A burnysc2 bot with a ladder's usual run.py. config.json chooses its race and what it does."""

import argparse
import asyncio
import json
import time
from pathlib import Path

import aiohttp
from sc2.bot_ai import BotAI
from sc2.client import Client
from sc2.data import Race
from sc2.ids.unit_typeid import UnitTypeId
from sc2.main import _play_game
from sc2.player import Bot
from sc2.portconfig import Portconfig

CONFIG = json.loads(Path("config.json").read_text())
MEMORY_FILE = Path("data/memory.json")


class Behaviours(BotAI):
    async def attack(self, step):
        if step == 0:
            for worker in self.workers:
                worker.attack(self.enemy_start_locations[0])

    async def idle(self, step):
        pass

    slow_save = idle

    async def leave(self, step):
        if step == 5:
            await self.client.leave()

    async def raise0(self, step):
        raise RuntimeError("raised on step 0")

    async def raise5(self, step):
        if step == 5:
            raise RuntimeError("raised on step 5")

    async def sleep(self, step):
        if step == 5:
            time.sleep(100)  # noqa: ASYNC251 - a stuck bot does not serve its socket either.

    async def macro(self, step):
        """Goes through an ordinary opening, and prints what it has found out."""
        if step != 1:
            return
        worker = self.workers.first
        worker.gather(self.mineral_field.closest_to(worker))
        await self.distribute_workers()
        found = {
            "race": self.race.name,
            "trained": self.train(worker.type_id),
            "startIsAnExpansion": self.start_location in self.expansion_locations_list,
            "enemyStartIsAnExpansion": self.enemy_start_locations[0] in self.expansion_locations_list,
            "expansions": len(self.expansion_locations_list),
            "canExpand": await self.get_next_expansion() is not None,
            "wallDepots": len(self.main_base_ramp.corner_depots),
            "canPlace": await self.can_place_single(UnitTypeId.PYLON, self.main_base_ramp.protoss_wall_pylon),
        }
        print("found", json.dumps(found), flush=True)
        await self.attack(0)


class Player(Behaviours):
    async def on_step(self, iteration):
        if iteration == 0:
            await self.chat_send(f"Tag:{CONFIG['behaviour']}")
        await getattr(self, CONFIG["behaviour"])(iteration)

    async def on_end(self, game_result):
        if CONFIG["behaviour"] == "slow_save":
            await asyncio.sleep(5)
        games = json.loads(MEMORY_FILE.read_text()).get("games", 0) if MEMORY_FILE.exists() else 0
        memory = {"games": games + 1, "result": game_result.name, "opponent_id": self.opponent_id}
        MEMORY_FILE.write_text(json.dumps(memory))


async def join_ladder_game(ladder):
    ai = Player()
    ai.opponent_id = ladder.OpponentId
    ports = [ladder.StartPort + offset for offset in range(2, 6)]
    port_config = Portconfig(server_ports=ports[:2], player_ports=[ports[2:]])
    url = f"ws://{ladder.LadderServer}:{ladder.GamePort}/sc2api"
    async with aiohttp.ClientSession() as session, session.ws_connect(url) as socket:
        return await _play_game(Bot(Race[CONFIG["race"]], ai), Client(socket), False, port_config)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--GamePort", type=int)
    parser.add_argument("--StartPort", type=int)
    parser.add_argument("--LadderServer")
    parser.add_argument("--OpponentId")
    print(asyncio.run(join_ladder_game(parser.parse_args())))
