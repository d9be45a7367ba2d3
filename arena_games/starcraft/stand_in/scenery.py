"""What players are shown. It stays as it is at the start of the game."""

import lzma
from copy import deepcopy
from pathlib import Path
from typing import Protocol

from google.protobuf.message import DecodeError
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api
from s2clientprotocol.common_pb2 import Race

from arena_games.starcraft.hosting import SettingError


class Scenery(Protocol):
    """Each call returns a message that the caller may change."""

    def data(self) -> api.ResponseData: ...

    def game_info(self, player_id: int) -> api.ResponseGameInfo: ...

    def observation(self, player_id: int, race: Race.ValueType) -> api.Observation: ...


class Recordings:
    """One player's view of a real game's first loop, shown to both players whatever their race."""

    def __init__(self, folder: Path) -> None:
        self._data = _recorded(folder, "data").data
        self._game_info = _recorded(folder, "game_info").game_info
        self._observation = _recorded(folder, "observation").observation.observation

    def data(self) -> api.ResponseData:
        return deepcopy(self._data)

    def game_info(self, player_id: int) -> api.ResponseGameInfo:
        return deepcopy(self._game_info)

    def observation(self, player_id: int, race: Race.ValueType) -> api.Observation:
        observation = deepcopy(self._observation)
        observation.player_common.player_id = player_id
        for unit in observation.raw_data.units:
            if unit.alliance == raw.Self:
                unit.owner = player_id
        return observation


def _recorded(folder: Path, kind: str) -> api.Response:
    file = folder / f"{kind}.pb.xz"
    try:
        response = api.Response.FromString(lzma.decompress(file.read_bytes()))
    except (OSError, lzma.LZMAError, DecodeError):
        response = api.Response()
    if response.WhichOneof("response") != kind:
        raise SettingError(
            "standInRecordings",
            str(folder),
            f"It has no readable {file.name}. Name a folder with data.pb.xz, game_info.pb.xz and "
            "observation.pb.xz, each one Response compressed with xz.",
        )
    return response
