"""What the proxy and a launcher say on their socket, as one JSON object a line.

The proxy sends one Order, with the child's standard input, output and error attached as descriptors.
The launcher answers "started" and then "ended", or just "failed". When the proxy stops writing, the
launcher stops its child.
"""

from __future__ import annotations

from typing import NamedTuple


class Order(NamedTuple):
    command: list[str]
    version_command: list[str] | None
    environment: dict[str, str]
    memory_bytes: int | None
    disk_bytes: int
    processes: int


class Ending(NamedTuple):
    exit_status: int
    """Negative for a signal."""
    exceeded: str | None
    """The limit that the launcher stopped it at: "memory", "disk" or "processes"."""
    peak_memory_bytes: int
    cpu_seconds: float
