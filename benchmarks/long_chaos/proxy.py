"""Stands in for the pod of each match: it stores a made-up game in the cache, with the attempt's ticket."""

import asyncio
import random
from typing import Any

import aiohttp

from arena_core.attempt import Assignment, Report
from arena_core.resources.match import Outputs, SeatOutputs
from arena_operator.cluster.api import Cluster
from arena_operator.ports import Json
from benchmarks.long_chaos.games import Game
from benchmarks.made_up_nodes import assignment_of, show_success
from caching_server.messages import Uploaded

PODS_FOR_EACH_LOST = 100
PATIENCE_SECONDS = 120


class Proxy:
    def __init__(self, http: aiohttp.ClientSession, seed: int) -> None:
        self._http, self._seed = http, seed
        self.lost_pods = 0

    async def play(self, cluster: Cluster, pod: Json) -> None:
        if not (given := await assignment_of(cluster, pod)):  # Its attempt has been given up.
            return
        assignment = Assignment.model_validate(given)
        if random.Random(f"{self._seed} {assignment.match} {assignment.attempt}").randrange(
            PODS_FOR_EACH_LOST
        ):
            await self._report(assignment)
            await show_success(cluster, pod)
        else:
            self.lost_pods += 1
            await cluster.delete("pods", pod["metadata"]["name"], grace_seconds=0)

    async def _report(self, assignment: Assignment) -> None:
        owner, inputs = f"owners/{assignment.owner}", assignment.inputs.seats
        game = Game(
            number=int(assignment.match.rpartition("-")[2]),
            attempt=f"{assignment.owner}/{assignment.attempt}",
            bots=[seat.name for seat in assignment.seats],
            zips=[str(seat.zip) for seat in inputs],
        )

        async def stored(content: bytes | None) -> str | None:
            answer = content and await self._call(assignment, "POST", f"{owner}/files", data=content)
            return Uploaded.model_validate_json(answer).digest if answer else None

        seats = []
        for number, (seat, files) in enumerate(zip(assignment.seats, inputs, strict=True), 1):
            old = await self._call(assignment, "GET", f"files/{files.data}") if files.data else b""
            data = game.remembered_in(old) if seat.save_data else None
            seats.append(SeatOutputs(log=await stored(game.log_of(number)), data=await stored(data)))
        report = Report(verdict=game.verdict, outputs=Outputs(replay=await stored(game.replay), seats=seats))
        await self._call(assignment, "PUT", f"{owner}/reports/{assignment.attempt}", json=report.to_wire())

    async def _call(self, assignment: Assignment, method: str, path: str, **body: Any) -> bytes:
        """It waits for a cache that is down, as the real proxy does."""
        url, ticket = f"{assignment.cache_url}/v1/{path}", {"Authorization": f"Bearer {assignment.ticket}"}
        async with asyncio.timeout(PATIENCE_SECONDS):
            while True:
                try:
                    async with self._http.request(method, url, headers=ticket, **body) as response:
                        response.raise_for_status()
                        return await response.read()
                except (aiohttp.ClientConnectionError, aiohttp.ClientPayloadError):
                    await asyncio.sleep(0.5)
