"""What the proxy is given for one attempt, and what it hands back."""

from arena_core.channel import Address
from arena_core.model import Model
from arena_core.resources.match import Inputs, Outputs, Seat
from arena_core.verdict import Verdict


class Gateway(Model):
    url: str
    signed_pass: str


class Assignment(Model):
    """Holds the ticket, so it travels in a Secret."""

    match: str
    owner: str
    """What the cache knows the match by. Unlike a name, it is never used again."""
    attempt: int
    seats: list[Seat]
    map_name: str | None = None
    inputs: Inputs
    cache_url: str
    ticket: str
    channel: Address | None = None
    """Where to dial for its live channel, if it has one."""
    keeps_ladder_rules: bool = False
    """Whether it is for aiarena.net, where StarCraft must be judged as the official client does."""
    gateway: Gateway | None = None
    """The model gateway, if there is one and the game allows models."""


class Report(Model):
    """Stored after the files that it names, so whoever reads it can have them."""

    verdict: Verdict
    outputs: Outputs = Outputs()
