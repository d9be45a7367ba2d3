"""What the `starcraft` link's engine program tells the proxy, in answer to the `start` of the lines protocol.

After that one line, play goes over WebSockets. The program exits if either engine process does.
"""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from arena_core.lines import Refuse
from arena_core.model import Model


class Ready(Model):
    type: Literal["ready"]
    ports: tuple[int, int]
    """Where seat 1's engine and seat 2's listen, on 127.0.0.1."""
    map_path: str
    """What `create_game` is to ask for."""
    is_stand_in: bool = False


ENGINE_MESSAGES: TypeAdapter[Ready | Refuse] = TypeAdapter(
    Annotated[Ready | Refuse, Field(discriminator="type")]
)
