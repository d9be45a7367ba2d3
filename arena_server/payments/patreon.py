"""Calls Patreon's API, version 2.

Its webhooks carry no time, so a late one looks like a new one. We take from them only whom to ask about.
"""

import hashlib
import hmac
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import httpx
from django.conf import settings
from django.utils import timezone
from pydantic import BaseModel, Field, ValidationError

from arena_core.errors import OutageError
from arena_server.models import User
from arena_server.payments import supporters
from arena_server.payments.models import PatreonLogin
from arena_server.payments.webhooks import ForgedError, UnreadableError

API = "https://www.patreon.com/api/oauth2"
_MEMBER = {
    "include": "currently_entitled_tiers,user",
    "fields[member]": "last_charge_status",
    "fields[tier]": "title",
}
_UNDONE = ("Refunded", "Refunded by Patreon", "Fraud")

Json = dict[str, Any]


class _Named(BaseModel):
    id: str = Field(pattern=r"^[\w-]{1,64}$")


class _Related(BaseModel):
    data: _Named


class _Relationships(BaseModel):
    campaign: _Related
    user: _Related


class _Member(_Named):
    relationships: _Relationships


class _Event(BaseModel):
    data: _Member


def receive(body: bytes, headers: Mapping[str, str]) -> None:
    secret = settings.OPTIONS.secret("patreon_webhook_secret").encode()
    signature = hmac.new(secret, body, hashlib.md5).hexdigest()
    if not hmac.compare_digest(signature.encode(), headers.get("X-Patreon-Signature", "").encode()):
        raise ForgedError
    if not headers.get("X-Patreon-Event", "").startswith("members:"):
        return
    try:
        member = _Event.model_validate_json(body).data
    except ValidationError as error:
        raise UnreadableError from error
    if member.relationships.campaign.data.id != settings.OPTIONS.patreon_campaign:
        return
    asked = timezone.now()
    with _calling() as http:
        reply = _get(http, f"/v2/members/{member.id}", _MEMBER)
        if reply.status_code == httpx.codes.NOT_FOUND:
            tiers: dict[str, str] = {member.relationships.user.data.id: User.Tier.FREE}
        else:
            page = reply.raise_for_status().json()
            tiers = _tiers_of([page["data"]], page)
    supporters.take(tiers, asked)


def sweep() -> int:
    """Gives how many members had changed."""
    asked, tiers, cursor = timezone.now(), dict[str, str](), dict[str, str]()
    path = f"/v2/campaigns/{quote(settings.OPTIONS.patreon_campaign, safe='')}/members"
    with _calling() as http:
        while True:
            page = _get(http, path, {**_MEMBER, "page[count]": "500", **cursor}).raise_for_status().json()
            tiers |= _tiers_of(page["data"], page)
            if not (onward := (page["meta"]["pagination"].get("cursors") or {}).get("next")):
                break
            cursor = {"page[cursor]": onward}
    return supporters.take(tiers, asked, is_everybody=True)


def _tiers_of(members: list[Json], page: Json) -> dict[str, str]:
    included = page.get("included", ())
    titles = {each["id"]: each["attributes"]["title"] for each in included if each["type"] == "tier"}
    return {
        member["relationships"]["user"]["data"]["id"]: supporters.tier_named_in(
            titles[tier["id"]]
            for tier in member["relationships"]["currently_entitled_tiers"]["data"]
            if member["attributes"].get("last_charge_status") not in _UNDONE
        )
        for member in members
    }


@contextmanager
def _calling() -> Iterator[httpx.Client]:
    try:
        with httpx.Client(base_url=API, headers={"User-Agent": "arena-operator"}, timeout=5) as http:
            yield http
    except (httpx.HTTPError, ValueError, LookupError, TypeError) as error:
        cause = (
            error.response.status_code if isinstance(error, httpx.HTTPStatusError) else type(error).__name__
        )
        advice = "If that lasts, check ARENA_SERVER_PATREON_CAMPAIGN, and set a new refresh token."
        raise OutageError("PatreonFailed", f"A call to Patreon failed ({cause}). {advice}") from None


def _get(http: httpx.Client, path: str, query: Mapping[str, str]) -> httpx.Response:
    first = settings.OPTIONS.secret("patreon_refresh_token")
    key = hashlib.sha256(first.encode()).hexdigest()
    login = PatreonLogin.objects.filter(pk=key).first() or PatreonLogin(key, "", first)

    def get() -> httpx.Response:
        return http.get(path, params=query, headers={"Authorization": f"Bearer {login.access_token}"})

    if login.access_token and (reply := get()).status_code != httpx.codes.UNAUTHORIZED:
        return reply
    # Of two replicas that do this at once, one fails, and finds the other's tokens at its next try.
    ours = settings.OPTIONS.providers[supporters.PROVIDER]
    form = {"client_id": ours.client_id, "client_secret": ours.secret, "refresh_token": login.refresh_token}
    given = http.post("/token", data={"grant_type": "refresh_token", **form}).raise_for_status().json()
    login.access_token, login.refresh_token = given["access_token"], given["refresh_token"]
    login.save()
    return get()
