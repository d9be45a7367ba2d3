"""Whether a provider is really failing.

A bot can make its own call fail in any way it likes, so that shows nothing. Only a call of our own does.
"""

import json
from http import HTTPStatus
from typing import Annotated, Literal

import httpx
from pydantic import Field

from arena_core.model import Model
from model_gateway.calls import vetted
from model_gateway.dialects import DIALECTS
from model_gateway.names import MODEL_NAME
from model_gateway.providers import Provider

PROBE_PATH = "/arena/probe"
PROBE_SECONDS = 15
# A bad key, one without its workspace, an empty account and a spending cap may each come as 400 or 429.
_ACCOUNT_TROUBLE = (
    b"API_KEY_INVALID",
    b"anthropic-workspace-id",
    b"credit balance is too low",
    b"insufficient_quota",
    b"API usage limits",
    b"enforced_spend_limit_reached",
    b"credits are depleted",
)

State = Literal["serving", "down", "keyRefused"]


class Suspect(Model):
    dialect: str
    model: Annotated[str, Field(pattern=f"^{MODEL_NAME}$")]
    has_served: bool = False
    """Whether it has answered this seat before."""


class Finding(Model):
    provider: str
    state: State


def state_shown_by(status: int, body: bytes) -> State:
    """A rate limit counts as serving, since bots can burn it."""
    if status < HTTPStatus.MULTIPLE_CHOICES:
        return "serving"
    if status in (401, 402, 403) or any(sign in body for sign in _ACCOUNT_TROUBLE):
        return "keyRefused"
    return "down" if status >= HTTPStatus.INTERNAL_SERVER_ERROR else "serving"


async def probe(client: httpx.AsyncClient, provider: Provider, suspect: Suspect) -> State:
    if suspect.has_served or suspect.model in provider.models:
        basic = next(dialect for dialect in DIALECTS.values() if dialect.api == provider.api)
        path, body = (DIALECTS[suspect.dialect] if suspect.has_served else basic).probe(suspect.model)
        call = vetted("POST", path, json.dumps(body).encode())
        method, url, content = "POST", provider.url + call.path, call.body
    else:  # Under a pattern, a bot could pick a model that always fails, or that the key may not use.
        method, url, content = "GET", provider.catalog_url, None
    try:
        reply = await client.request(
            method, url, content=content, headers=provider.headers, timeout=PROBE_SECONDS
        )
    except httpx.HTTPError:
        return "down"
    if method == "GET" and reply.status_code in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_IMPLEMENTED):
        return "serving"  # A key may be good for generating and not for listing.
    return state_shown_by(reply.status_code, reply.content)
