"""What the proxy and a launcher say on their socket, as one JSON object a line.

The proxy sends one Order, with the child's standard input, output and error attached as descriptors.
A fourth, if there is one, brings what the launcher is to copy to its own output, the container's log.
The launcher answers "confined" before the command runs, which makes that the one answer to trust. It has
the protections that took, and whether the child can reach its model port. Then come "started" and "ended", or
just "failed". When the proxy stops writing, the launcher stops its child.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

LOCAL, PROBE = "--local", "--probe"  # The launcher's options.
PROTECTIONS = ("files", "ipc", "network", "syscalls")
Excess = Literal["memory", "disk", "free disk", "processes", "threads", "cpu"]
# These can leave the other seat and the engine short.
SHARED_EXCESSES: tuple[Excess, ...] = ("free disk", "processes", "threads", "cpu")


class Order(NamedTuple):
    command: list[str]
    version_command: list[str] | None
    environment: dict[str, str]
    memory_bytes: int | None
    disk_bytes: int
    processes: int
    threads: int
    cores: float
    """Only a confined child outside a pod is held to this. In a pod, its container is."""
    isolation: str = "off"
    """As in a Game. With "required", the command runs only under all of the PROTECTIONS."""
    seat_port: int | None = None
    """Where it plays. With one, it may also run servers of its own."""
    reserved_ports: tuple[int, ...] = ()
    """Free for now, but not for it to take."""
    model_port: int | None = None
    """Where the proxy takes its calls to models. It may connect there, with or without a `seat_port`."""
    images_folder: str | None = None
    """Where a bot that is an image starts. Its command is taken just as it is."""
    has_devices: bool = False
    """Whether it may use the devices that it can see, such as a GPU's."""
    is_trusted: bool = False
    """Whether it may be measured less often, which leaves more of the CPU to the game."""
    may_be_followed: bool = False
    """Whether another order may come once it has ended, to start it again."""


class Ending(NamedTuple):
    exit_status: int
    """Negative for a signal."""
    exceeded: Excess | None
    """The limit that it passed."""
    peak_memory_bytes: int
    cpu_seconds: float
