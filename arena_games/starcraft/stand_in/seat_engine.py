"""Answers one seat's requests, as that seat's StarCraft II process would."""

import asyncio
import math
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from s2clientprotocol import query_pb2 as query
from s2clientprotocol import sc2api_pb2 as api
from s2clientprotocol.common_pb2 import Race, Random
from s2clientprotocol.error_pb2 import Success
from s2clientprotocol.raw_pb2 import Enemy, Self

from arena_games.starcraft.hosting import SEATS
from arena_games.starcraft.stand_in.rules import ATTACK_ABILITIES, Contest, other
from arena_games.starcraft.stand_in.scenery import Scenery
from arena_games.starcraft.stand_in.tech_tree import FACTIONS

# The real game does not promise a seat its own number. Here it never gets it, so that the mistake shows.
PLAYER_IDS = {1: 2, 2: 1}
HOST_SEAT = 1
BUILD = 75689


@dataclass
class Player:
    race_requested: Race.ValueType
    race_actual: Race.ValueType
    options: api.InterfaceOptions
    view: api.Observation
    unread_chat: list[api.ChatReceived] = field(default_factory=list)


@dataclass
class Game:
    """What the two engines share."""

    seed: int
    scenery: Scenery
    contest: Contest
    map_path: str = ""
    players: dict[int, Player] = field(default_factory=dict)
    _changed: asyncio.Condition = field(default_factory=asyncio.Condition)

    async def announce_change(self, then_wait_for: Callable[[], bool] = lambda: True) -> None:
        async with self._changed:
            self._changed.notify_all()
            await self._changed.wait_for(then_wait_for)


class SeatEngine:
    def __init__(self, seat: int, game: Game) -> None:
        self.seat = seat
        self.status = api.launched
        self._game = game
        self._kinds_seen: set[str] = set()
        after_joining = (api.in_game, api.ended)
        any_status = tuple(api.Status.values())
        self._handlers = {
            "ping": (self._ping, any_status),
            "quit": (self._quit, any_status),
            "create_game": (self._create_game, (api.launched,)),
            "join_game": (self._join_game, (api.init_game if seat == HOST_SEAT else api.launched,)),
            "data": (self._data, after_joining),
            "game_info": (self._game_info, after_joining),
            "observation": (self._observation, after_joining),
            "query": (self._query, after_joining),
            "save_replay": (self._save_replay, after_joining),
            "leave_game": (self._leave_game, after_joining),
            "action": (self._action, (api.in_game,)),
            "debug": (self._debug, (api.in_game,)),
            "step": (self._step, (api.in_game,)),
        }

    async def answer(self, request: api.Request) -> api.Response:
        response = await self._handle(request)
        response.id, response.status = request.id, self.status
        return response

    async def _handle(self, request: api.Request) -> api.Response:
        kind = request.WhichOneof("request")
        if kind is None:
            return api.Response(error=["The message holds no request."])
        if kind not in self._kinds_seen:
            self._kinds_seen.add(kind)
            print(f"seat {self.seat}: first {kind}", file=sys.stderr, flush=True)
        if kind not in self._handlers:
            return api.Response(error=[f"The stand-in does not answer {kind}."])
        handler, statuses = self._handlers[kind]
        if self.status in statuses:
            return await handler(request)
        if self.status == api.ended:
            # The real game's words, which libraries look for.
            return api.Response(error=["Game has already ended"])
        return api.Response(error=[f"{kind} is not valid in the status {api.Status.Name(self.status)}."])

    async def _ping(self, request: api.Request) -> api.Response:
        version = f"4.10.0.{BUILD}"
        return api.Response(ping=api.ResponsePing(game_version=version, data_build=BUILD, base_build=BUILD))

    async def _quit(self, request: api.Request) -> api.Response:
        self.status = api.quit
        return api.Response(quit=api.ResponseQuit())

    async def _create_game(self, request: api.Request) -> api.Response:
        if self.seat != HOST_SEAT or self._game.players.get(HOST_SEAT):
            return api.Response(error=[f"The stand-in plays one game, which seat {HOST_SEAT} creates."])
        self._game.map_path = request.create_game.local_map.map_path
        self.status = api.init_game
        return api.Response(create_game=api.ResponseCreateGame())

    async def _join_game(self, request: api.Request) -> api.Response:
        game, requested = self._game, request.join_game.race
        if self.seat in game.players:
            return api.Response(error=["The stand-in plays one game, which this seat has joined already."])
        drawn = random.Random(f"{game.seed} {self.seat}").choice(list(FACTIONS))
        actual = drawn if requested == Random else requested
        if actual not in FACTIONS:
            return api.Response(
                join_game=api.ResponseJoinGame(error=api.ResponseJoinGame.MissingParticipation)
            )
        view = game.scenery.observation(PLAYER_IDS[self.seat], actual)
        game.players[self.seat] = Player(requested, actual, request.join_game.options, view)
        await game.announce_change(then_wait_for=lambda: len(game.players) == len(SEATS))
        self.status = api.in_game
        return api.Response(join_game=api.ResponseJoinGame(player_id=PLAYER_IDS[self.seat]))

    async def _data(self, request: api.Request) -> api.Response:
        return api.Response(data=self._game.scenery.data())

    async def _game_info(self, request: api.Request) -> api.Response:
        return api.Response(game_info=self._info)

    @cached_property
    def _info(self) -> api.ResponseGameInfo:
        game = self._game
        info = game.scenery.game_info(PLAYER_IDS[self.seat])
        info.local_map_path = game.map_path
        info.options.CopyFrom(game.players[self.seat].options)
        del info.player_info[:]
        for seat in sorted(SEATS, key=PLAYER_IDS.__getitem__):
            info.player_info.add(
                player_id=PLAYER_IDS[seat],
                type=api.Participant,
                race_requested=game.players[seat].race_requested,
                race_actual=game.players[seat].race_actual,
            )
        return info

    async def _observation(self, request: api.Request) -> api.Response:
        player, contest = self._game.players[self.seat], self._game.contest
        response = api.Response()
        answer = response.observation
        answer.observation.CopyFrom(player.view)
        answer.observation.game_loop = contest.loop
        if request.observation.disable_fog:
            self._reveal_enemy(answer.observation)
        answer.chat.extend(player.unread_chat)
        player.unread_chat.clear()
        for seat, result in contest.results.items():
            answer.player_result.add(player_id=PLAYER_IDS[seat], result=result)
            self.status = api.ended
        return response

    def _reveal_enemy(self, observation: api.Observation) -> None:
        units = observation.raw_data.units
        for unit in self._game.players[other(self.seat)].view.raw_data.units:
            if unit.alliance == Self:
                units.append(unit)
                units[-1].alliance = Enemy

    async def _query(self, request: api.Request) -> api.Response:
        """Every path is a straight line, every place is free, and no unit has an ability ready."""
        units = {unit.tag: unit for unit in self._game.players[self.seat].view.raw_data.units}
        answer = query.ResponseQuery()
        for path in request.query.pathing:
            start = units[path.unit_tag].pos if path.unit_tag in units else path.start_pos
            answer.pathing.add(distance=math.hypot(path.end_pos.x - start.x, path.end_pos.y - start.y))
        for tag in (question.unit_tag for question in request.query.abilities):
            answer.abilities.add(unit_tag=tag, unit_type_id=units[tag].unit_type if tag in units else 0)
        for _ in request.query.placements:
            answer.placements.add(result=Success)
        return api.Response(query=answer)

    async def _save_replay(self, request: api.Request) -> api.Response:
        text = f"A stand-in's replay, saved at loop {self._game.contest.loop}. StarCraft II cannot open it.\n"
        return api.Response(save_replay=api.ResponseSaveReplay(data=text.encode()))

    async def _leave_game(self, request: api.Request) -> api.Response:
        self._game.contest.leave(self.seat)
        await self._game.announce_change()
        self.status = api.launched
        return api.Response(leave_game=api.ResponseLeaveGame())

    async def _action(self, request: api.Request) -> api.Response:
        for action in request.action.actions:
            if action.action_raw.unit_command.ability_id in ATTACK_ABILITIES:
                self._game.contest.attack(self.seat)
            if action.HasField("action_chat"):
                self._deliver(action.action_chat)
        return api.Response(action=api.ResponseAction(result=[Success] * len(request.action.actions)))

    def _deliver(self, chat: api.ActionChat) -> None:
        received = api.ChatReceived(player_id=PLAYER_IDS[self.seat], message=chat.message)
        for seat in (self.seat,) if chat.channel == api.ActionChat.Team else SEATS:
            self._game.players[seat].unread_chat.append(received)

    async def _debug(self, request: api.Request) -> api.Response:
        return api.Response(debug=api.ResponseDebug())

    async def _step(self, request: api.Request) -> api.Response:
        contest = self._game.contest
        contest.step(self.seat, request.step.count or 1)
        await self._game.announce_change(then_wait_for=lambda: contest.has_finished_step(self.seat))
        return api.Response(step=api.ResponseStep(simulation_loop=contest.loop))
