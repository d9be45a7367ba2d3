"""Sends results to other sites, at least once each, signed as the Standard Webhooks specification says."""

import json
import re
import threading
from datetime import timedelta
from typing import Any

import httpx
import standardwebhooks
import structlog
from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from arena_server.models import Match, Result
from arena_server.models.prepared import Prepared
from arena_server.watching import news
from arena_server.watching.models import Message, Webhook

log = structlog.get_logger()

POLL_SECONDS = 1
ANSWER_SECONDS = 5
FIRST_PAUSE = timedelta(seconds=15)
MAX_TRIES = 10  # Over about two hours.
MAX_TITLE_CHARACTERS = 256  # Discord's.
_DISCORDS_MARKUP = re.compile(r"[\\*_~`|>#\[\]()<:@-]")


def announce(result: Result, **_: Any) -> None:
    match = result.match
    if not news.is_news(match):
        return
    is_public = not (match.competition and match.competition.is_private)
    hooks = _hooks_for(is_public, competition=match.competition_id or 0)
    Message.objects.bulk_create(Message(webhook_id=hook, match=match) for hook in hooks)


@Prepared
def _hooks_for(is_public: bool, *, competition: int) -> QuerySet[Webhook, int]:
    wanted = Q(competition=competition) | (Q(competition=None) if is_public else Q())
    return Webhook.objects.filter(wanted, is_active=True).values_list("pk", flat=True)


def send_what_is_due(stop: threading.Event) -> None:
    due = Message.objects.filter(due__lte=timezone.now(), webhook__is_active=True)
    for hook in Webhook.objects.filter(pk__in=due.values("webhook")):
        with httpx.Client(timeout=ANSWER_SECONDS) as http:
            for message in due.filter(webhook=hook).order_by("pk")[:20]:
                if stop.is_set() or not _send(http, hook, message):
                    break


def _send(http: httpx.Client, hook: Webhook, message: Message) -> bool:
    later = timezone.now() + FIRST_PAUSE * 2**message.tries
    # Of several replicas, one gets past this. Should that die, the message is due again later.
    if not Message.objects.filter(pk=message.pk, tries=message.tries).update(
        tries=message.tries + 1, due=later
    ):
        return True
    body = json.dumps(
        _in_discords_format(message.match) if hook.format == "discord" else _in_ours(message.match)
    )
    try:
        headers = _signed_headers(f"match-{message.match_id}", body, hook.secret)
        with http.stream("POST", hook.url, content=body, headers=headers) as response:
            trouble = "" if response.is_success else f"It answered {response.status_code}."
            if (asked := response.headers.get("Retry-After", "")).isdecimal():
                later = max(later, timezone.now() + timedelta(seconds=min(int(asked), 3600)))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        trouble = f"It cannot be reached ({type(error).__name__})."  # The URL is a secret.
    Webhook.objects.filter(pk=hook.pk).exclude(last_error=trouble).update(last_error=trouble)
    if not trouble or message.tries + 1 >= MAX_TRIES:
        message.delete()
    if trouble:
        log.warning("webhook failed", webhook=hook.name, match=message.match_id, cause=trouble)
        # Its other messages wait too, so that one dead site does not hold up the rest.
        Message.objects.filter(webhook=hook, due__lt=later).update(due=later)
    return not trouble


def _signed_headers(message_id: str, body: str, secret: str) -> dict[str, str]:
    now = timezone.now()
    return {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": standardwebhooks.Webhook(secret).sign(message_id, now, body),
    }


def _in_ours(match: Match) -> dict[str, Any]:
    seats = [
        {"bot": seat.bot.name, "outcome": seat.outcome, "elo": seat.elo_after, "eloChange": seat.elo_change}
        | ({} if match.seat_count == 2 else {"rank": seat.rank, "score": seat.score})
        for seat in match.participations.select_related("bot")
    ]
    data = {
        "match": match.pk,
        "url": _url_of(match),
        "game": match.game.name,
        "competition": match.competition.name if match.competition else None,
        "result": match.result.type,
        "headline": news.headline(match),
        "message": news.particulars(match),
        "seats": seats,
    }
    return {"type": "match.finished", "timestamp": match.result.created.isoformat(), "data": data}


def _in_discords_format(match: Match) -> dict[str, Any]:
    def plain(text: str) -> str:
        return _DISCORDS_MARKUP.sub(r"\\\g<0>", text)

    ratings = [
        {"name": plain(seat.bot.name), "value": f"{seat.elo_after} ({seat.elo_change:+})", "inline": True}
        for seat in match.participations.select_related("bot")
        if seat.elo_change is not None
    ]
    embed = {
        "title": plain(news.headline(match))[:MAX_TITLE_CHARACTERS],
        "description": plain(news.particulars(match)[:1000]),
        "fields": ratings,
        "footer": {"text": match.competition.name if match.competition else match.game.name},
        "timestamp": match.result.created.isoformat(),
    }
    link = {"url": url} if (url := _url_of(match)) else {}
    return {"embeds": [embed | link], "allowed_mentions": {"parse": []}}


def _url_of(match: Match) -> str | None:
    return f"{settings.OPTIONS.url.rstrip('/')}{news.page_path(match)}" if settings.OPTIONS.url else None
