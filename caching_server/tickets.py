"""A ticket opens the files of one attempt or of one command, and nothing else."""

import hashlib
import hmac
from datetime import UTC, datetime

from itsdangerous import BadData, URLSafeSerializer

from arena_core.channel import Address
from arena_core.model import Model
from arena_core.units import Digest


class Ticket(Model):
    owner: str
    """Files may be uploaded for this owner."""
    attempt: int | None = None
    """The attempt whose report it may store. A command's ticket has none, and may release its owner."""
    inputs: list[Digest]
    expires_at: datetime
    channel: Address | None = None
    """Where its attempt's live channel is relayed to."""

    def signed(self, key: str) -> str:
        return _serializer(key).dumps(self.to_wire())


def verified(signed: str, key: str) -> Ticket | None:
    try:
        ticket = Ticket.model_validate(_serializer(key).loads(signed))
    except BadData:
        return None
    return ticket if datetime.now(UTC) < ticket.expires_at else None


def receipt_for(digest: Digest, key: str) -> str:
    """Given only to someone who has uploaded the file, and so has its bytes."""
    return hmac.new(key.encode(), f"receipt {digest}".encode(), "sha256").hexdigest()


def _serializer(key: str) -> URLSafeSerializer:
    return URLSafeSerializer(key, salt="ticket", signer_kwargs={"digest_method": hashlib.sha256})
