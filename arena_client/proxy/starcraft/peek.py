"""Reads the little that the proxy needs of an observation.

Parsing one whole costs more than the rest of its relay. This schema names three fields, so protobuf
passes over the units and the maps as unknown bytes.
"""

from typing import Any, NamedTuple

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format

_SCHEMA = """
name: "peek.proto"
message_type { name: "Response" field { name: "observation" number: 10 type_name: "Outer" } }
message_type {
  name: "Outer"
  field { name: "observation" number: 3 type_name: "Inner" }
  field { name: "player_result" number: 4 type_name: "PlayerResult" label: LABEL_REPEATED }
}
message_type { name: "Inner" field { name: "game_loop" number: 9 type: TYPE_UINT32 } }
message_type {
  name: "PlayerResult"
  field { name: "player_id" number: 1 type: TYPE_UINT32 }
  field { name: "result" number: 2 type: TYPE_INT32 }
}
"""


def _response_class() -> Any:
    pool = descriptor_pool.DescriptorPool()
    pool.Add(text_format.Parse(_SCHEMA, descriptor_pb2.FileDescriptorProto()))
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Response"))


_Response = _response_class()


class Glimpse(NamedTuple):
    game_loop: int
    results: dict[int, int]
    """By player id. Empty until the game is over."""


def peek(response: bytes) -> Glimpse:
    outer = _Response.FromString(response).observation
    return Glimpse(
        outer.observation.game_loop, {entry.player_id: entry.result for entry in outer.player_result}
    )
