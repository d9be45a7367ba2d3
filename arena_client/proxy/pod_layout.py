"""What a match's containers are called, and where their files are. Every runtime goes by this.

The containers are `proxy`, `game` and `bot-1` to `bot-N`. Each but the proxy runs a launcher, and has a
volume of its own name, which the proxy has too. A remote seat has no container.
"""

import asyncio
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from arena_client.proxy.workspace import Place, Workspace
from arena_core.resources.match import Seat
from arena_core.seats import SeatNumber

PROXY, GAME = "proxy", "game"
# The folders of a launcher's volume.
FILES, LINK, TMP, HOME = "files", "link", "tmp", "home"
GAME_FOLDER_INSIDE, BOT_FOLDER_INSIDE, HOME_INSIDE = "/game", "/bot", "/home/arena"
PROXY_SCRATCH = "/tmp"
LAUNCHER_FOLDER = "/arena/launcher"
# For a bot that is an image. Anywhere but below /dev, a link of the image's could lead to files of its own.
LAUNCHER_PYTHON, LAUNCHER_PYTHON_INSIDE = "launcher-python", "/dev/arena-python"
SOCKET_NAME = "socket"
POD_VOLUMES = Path("/arena")
POD_ASSIGNMENT = POD_VOLUMES / "assignment/assignment.json"


def bot_container(seat: SeatNumber) -> str:
    return f"bot-{seat}"


def bot_containers(seats: Sequence[Seat]) -> dict[SeatNumber, str]:
    return {number: bot_container(number) for number, seat in enumerate(seats, 1) if not seat.type.is_remote}


def seat_in(container: str) -> SeatNumber | None:
    return int(found[1]) if (found := re.fullmatch("bot-([1-9][0-9]?)", container)) else None


def pod_workspace(seats: Sequence[Seat]) -> Workspace:
    """As the proxy's container finds it."""

    def place(volume: str) -> Place:
        return Place(POD_VOLUMES / volume / FILES, POD_VOLUMES / volume / LINK / SOCKET_NAME)

    return Workspace(
        scratch=Path(PROXY_SCRATCH),
        game=place(GAME),
        game_folder_inside=Path(GAME_FOLDER_INSIDE),
        seats={number: place(volume) for number, volume in bot_containers(seats).items()},
        shows_logs=os.environ.get("ARENA_LIVE_LOGS") != "off",
        is_on_a_cluster="KUBERNETES_SERVICE_HOST" in os.environ,
    )


async def wait_for_the_kubelet(workspace: Workspace, patience_seconds: float) -> None:
    """It makes a launcher's folders as it starts that container, `LINK` last, and opens each to us after.

    To make or use one meanwhile would fail, for us or for it. A container that is late is reported later.
    """
    links = [
        place.link for place in (workspace.game, *workspace.seats.values()) if isinstance(place.link, Path)
    ]
    with suppress(TimeoutError):
        async with asyncio.timeout(patience_seconds):
            while not all(os.access(link.parent, os.W_OK) for link in links):
                await asyncio.sleep(0.02)
