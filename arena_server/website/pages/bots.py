"""What everyone can see of bots and of their authors."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from arena_core.bots import BotType
from arena_server.ladder.standings import standings_of
from arena_server.models import Bot, User
from arena_server.reports.bots import achievements_of, entries_of, head_to_head, rating_history
from arena_server.reports.matches import matches_of
from arena_server.reports.users import record_of
from arena_server.reports.win_rates import LATEST_MATCHES, record_between, win_rates
from arena_server.website.match_filters import filtered_matches
from arena_server.website.paging import PAGE_ROWS, number, page_in, page_of, words
from arena_server.website.plots import rating_plot
from arena_server.website.visitors import visible_bot


@require_safe
def bots(request: HttpRequest) -> HttpResponse:
    shown = Bot.objects.visible_to(request.user).select_related("owner", "game").defer("biography")
    found = shown.filter(name__icontains=words(request, "q"), name__gt=words(request, "after"))
    page = page_of(found.order_by("name")[: PAGE_ROWS + 1], lambda row: row.name)
    return render(request, "website/bots.html", {"bots": page})


@require_safe
def bot(request: HttpRequest, pk: int) -> HttpResponse:
    if person := Bot.objects.filter(pk=pk, type=BotType.PERSON).first():
        return redirect("user", person.owner_id)
    shown, viewer = visible_bot(request, pk), request.user
    context: dict[str, Any] = _frame(request, shown) | {
        "achievements": achievements_of(shown, viewer)[:12],
        "matches": matches_of(shown, viewer, limit=5),
        "versions": shown.versions.all()[:8],
        "may_have_zip": shown.shows_zip_to(viewer),
        "may_have_data": shown.data_id and shown.shows_data_to(viewer),
    }
    if entry := context["entry"]:
        [context["standing"]] = standings_of(entry.competition, only=[entry.pk])
        context |= {"plot": rating_plot(rating_history(entry)), "opponents": head_to_head(entry)[:8]}
    return render(request, "website/bot.html", context)


@require_safe
def opponents(request: HttpRequest, pk: int) -> HttpResponse:
    context = _frame(request, visible_bot(request, pk))
    rows = head_to_head(context["entry"]) if context["entry"] else []
    context["opponents"] = page_in(rows, lambda row: row.opponent_id, number(request))
    return render(request, "website/bot_opponents.html", context)


@require_safe
def bot_matches(request: HttpRequest, pk: int) -> HttpResponse:
    shown = visible_bot(request, pk)
    return render(
        request, "website/bot_matches.html", _frame(request, shown) | filtered_matches(request, bot=shown)
    )


@require_safe
def analysis(request: HttpRequest, pk: int) -> HttpResponse:
    shown = visible_bot(request, pk)
    context = _frame(request, shown)
    rates = win_rates(shown, request.user, context["chosen"])
    context |= {
        "tables": {name: rows[:PAGE_ROWS] for name, rows in rates.items()},
        "latest_matches": LATEST_MATCHES,
    }
    return render(request, "website/bot_analysis.html", context)


@require_safe
def against(request: HttpRequest, pk: int, other_id: int) -> HttpResponse:
    shown, other = visible_bot(request, pk), visible_bot(request, other_id)
    context = _frame(request, shown) | filtered_matches(request, bot=shown, opponent=other)
    record = record_between(shown, other, request.user)
    context |= {"other": other, "records": [record] if record else []}
    return render(request, "website/bot_against.html", context)


@require_safe
def user(request: HttpRequest, pk: int) -> HttpResponse:
    author = get_object_or_404(User, pk=pk)
    own = Bot.objects.visible_to(request.user).filter(owner=author).select_related("game").defer("biography")
    context = {
        "author": author,
        "bots": own.order_by("name")[:PAGE_ROWS],
        "record": record_of(author, request.user),
    }
    return render(request, "website/user.html", context)


def _frame(request: HttpRequest, bot: Bot) -> dict[str, Any]:
    """What each of a bot's pages has. Its figures are those of one competition, which the query picks."""
    entries, wanted = entries_of(bot, request.user), number(request, "competition")
    chosen = next((entry for entry in entries if entry.competition_id == wanted), None)
    return {
        "bot": bot,
        "entries": entries,
        "entry": chosen or next(iter(entries), None),
        "chosen": chosen and chosen.competition_id,
        "is_mine": bot.is_run_by(request.user),
    }
