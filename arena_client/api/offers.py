"""What an arena says that it can do for a client. aiarena.net says nothing."""

from arena_core.model import Model


class Offers(Model):
    slots: bool = False
    many_slots: bool = False
    max_wait_seconds: int = 0
    games: bool = False
    verdict: bool = False
    channel: bool = False
    model_tokens: bool = False
    leases: bool = False
    backlog: bool = False
    seats: bool = False
