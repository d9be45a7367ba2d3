"""What the templates share. Each of these runs for every row of a table, so none of them queries."""

import re
import secrets
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any
from urllib.parse import urlencode

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from arena_core.units import readable_score, readable_size
from arena_server.models import Bot, BotVersion, Competition, Match, Outcome, Participation, User
from arena_server.options import Options
from arena_server.watching.viewers import has_viewer
from arena_server.website.crests import crest
from arena_server.website.markup import as_html

register = template.Library()
register.filter("crest", crest)
register.filter("markdown", as_html)
register.filter("size", readable_size)

_POINTS = {Outcome.WIN: "1", Outcome.LOSS: "0", Outcome.TIE: "½"}
_UNITS = (("d", 86400), ("h", 3600), ("min", 60))


@register.simple_tag
def site_options() -> Options:
    return settings.OPTIONS


@register.simple_tag
def once() -> SafeString:
    return format_html('<input type="hidden" name="once" value="{}">', secrets.token_hex(8))


@register.simple_tag(takes_context=True)
def nav_link(
    context: dict[str, Any],
    label: str,
    route: str,
    *args: object,
    exact: bool = False,
    competition: int | None = None,
) -> str:
    path, here = reverse(route, args=args), getattr(context.get("request"), "path", "")
    is_current = here == path or (not exact and here.startswith(path))
    return format_html(
        '<a href="{}" aria-current="{}">{}</a>',
        _within(path, competition),
        "page" if is_current else "false",
        label,
    )


@register.filter
def bot_link(bot: Bot, competition: int | None = None) -> SafeString:
    return named_bot(bot.pk, bot.name, competition)


@register.simple_tag
def counted(count: int, bot_id: int, outcome: str, name: str, value: object, competition: int | None) -> str:
    """A count of a bot's matches in rounds, as a link to them. `name` is one more filter."""
    if not count:
        return "0"
    query = _query(outcome, name, str(value), competition)
    return SafeString(f'<a href="{_path("bot-matches", bot_id)}?{query}">{count:d}</a>')


@register.simple_tag
def record_links(record: Any, bot_id: int, competition: Competition) -> SafeString:
    """Of a competition's standings."""
    stage = "final" if competition.is_in_final else "rounds"
    counts = {Outcome.WIN: record.wins, Outcome.TIE: record.ties, Outcome.LOSS: record.losses}
    links = (
        counted(count, bot_id, outcome, "stage", stage, competition.pk) for outcome, count in counts.items()
    )
    return SafeString("\N{EN DASH}".join(links))


@register.simple_tag
def named_bot(pk: int, name: str, competition: int | None = None) -> SafeString:
    path = _within(_path("bot", pk), competition)
    return format_html('<a class="bot" href="{}">{}<span>{}</span></a>', path, crest(name), name)


@register.filter
def can_be_played(bot: Bot) -> bool:
    return not bot.is_remote and has_viewer(bot.game.name)


@register.filter
def score(match: Match) -> str:
    """Its seats must have been prefetched."""
    if match.status != Match.Status.FINISHED:
        return "live" if match.shown_status == Match.Status.STARTED else "vs"
    if match.seat_count != 2:
        return _result_of_first(seats_as_listed(match)[0])
    points = [_POINTS.get(Outcome(seat.outcome)) for seat in match.seats]
    return "\N{EN DASH}".join(filter(None, points)) or "void"


@register.filter
def seats_as_listed(match: Match) -> list[Participation]:
    """Two stand on either side of their score. Any other number go by rank."""
    seats = match.seats
    return seats if len(seats) == 2 else sorted(seats, key=lambda seat: seat.rank or 0)


@register.filter
def own_seat_in(bot: Bot, match: Match) -> Participation:
    """In a trial it has them all, and the one that failed has the log that is wanted."""
    return min((seat for seat in match.seats if seat.bot_id == bot.pk), key=lambda seat: not seat.is_at_fault)


@register.filter
def figure(score: float | None) -> str:
    return "\N{EN DASH}" if score is None else readable_score(score, is_grouped=True)


@register.filter
def occasion(match: Match) -> str:
    if not match.round:
        return f"{match.get_kind_display()} match"
    if match.series_id:
        return str(match.competition)
    return f"{match.competition}, {'final ' if match.round.is_final else ''}round {match.round.number}"


@register.filter
def spaced(word: str) -> str:
    """OutOfMemory as "Out of memory"."""
    return re.sub(r"(?<=.)([A-Z0-9])", r" \1", word).capitalize()


@register.filter
def state_label(state: str) -> str:
    return BotVersion.State(state).label


@register.filter
def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.1f} ms"


@register.filter
def user_link(user: User) -> SafeString:
    return format_html('<a href="{}">{}</a>', reverse("user", args=[user.pk]), user.username)


@register.filter
def moment(when: datetime) -> SafeString:
    """The page's script puts it in the reader's time zone."""
    return format_html('<time datetime="{}" data-local>{}</time>', when.isoformat(), _in_full(when))


@register.filter
def ago(when: datetime) -> SafeString:
    seconds = int((timezone.now() - when).total_seconds())
    text = next((f"{seconds // size} {unit} ago" for unit, size in _UNITS if seconds >= size), "just now")
    return format_html('<time datetime="{}" title="{}">{}</time>', when.isoformat(), _in_full(when), text)


@register.filter
def signed(change: int | None) -> str:
    return "" if change is None else f"{change:+}".replace("-", "\N{MINUS SIGN}").replace("+0", "±0")


@register.filter
def share_bar(record: Any) -> SafeString:
    """Of anything that has wins, ties and losses."""
    total = record.wins + record.ties + record.losses
    return format_html(
        '<svg class="share" viewBox="0 0 {} 1" preserveAspectRatio="none" aria-hidden="true">'
        '<path class="loss" d="M0 0h{}v1H0z"/><path class="tie" d="M0 0h{}v1H0z"/>'
        '<path class="win" d="M0 0h{}v1H0z"/></svg>',
        *(total or 1, total, record.wins + record.ties, record.wins),
    )


def _path(route: str, pk: int) -> str:
    return _pattern(route).format(int(pk))


@cache
def _pattern(route: str) -> str:
    """To reverse a route for each of a table's 400 links took a quarter of its page's time."""
    return reverse(route, args=[0]).replace("/0/", "/{}/")


@lru_cache(maxsize=1024)
def _query(outcome: str, name: str, value: str, competition: int | None) -> str:
    return escape(
        urlencode({"outcome": outcome, "stage": "rounds", "competition": competition or "", name: value})
    )


def _within(path: str, competition: int | None) -> str:
    return f"{path}?competition={competition}" if competition else path


def _result_of_first(seat: Participation) -> str:
    if seat.match.seat_count == 1 and seat.outcome == Outcome.TIE:
        return figure(seat.score)
    return {Outcome.WIN: "beat", Outcome.TIE: "tied", Outcome.LOSS: "failed"}.get(
        Outcome(seat.outcome), "void"
    )


def _in_full(when: datetime) -> str:
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
