"""A ticket opens one attempt's inputs and outputs, and nothing else."""

import hashlib
from datetime import UTC, datetime

from itsdangerous import BadData, URLSafeSerializer

from arena_core.model import Model
from arena_core.units import Digest


class Ticket(Model):
    owner: str
    attempt: int
    inputs: list[Digest]
    expires_at: datetime

    def signed(self, key: str) -> str:
        return _serializer(key).dumps(self.to_wire())


def verified(signed: str, key: str) -> Ticket | None:
    try:
        ticket = Ticket.model_validate(_serializer(key).loads(signed))
    except BadData:
        return None
    return ticket if datetime.now(UTC) < ticket.expires_at else None


def _serializer(key: str) -> URLSafeSerializer:
    return URLSafeSerializer(key, salt="ticket", signer_kwargs={"digest_method": hashlib.sha256})
