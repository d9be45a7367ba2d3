"""A competition's pages, and the seasons that group competitions."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from arena_server.ladder.calendar import catch_up
from arena_server.ladder.standings import standings_of
from arena_server.models import Competition, Entry, Season, audit
from arena_server.reports import exports
from arena_server.reports.brackets import bracket_of
from arena_server.reports.heats import heats_of, rounds_of_heats
from arena_server.reports.matches import latest_matches, running_matches
from arena_server.reports.rounds import lack_of_rivals, progress_of
from arena_server.rules.heats import going_on
from arena_server.website.pages.entering import my_place_in
from arena_server.website.paging import PAGE_ROWS, number, page_in, page_of, words
from arena_server.website.visitors import SignedIn, bots_run_by, visible_competition

STANDINGS_ROWS = 100
MAX_FORECASTS = 10
MAX_COLUMN = 32
"""A stage with more series is a list of its own, and no column of the bracket."""


def listed_competitions(request: HttpRequest) -> QuerySet[Competition]:
    catch_up()
    shown = Competition.objects.visible_to(request.user).select_related("game", "season").defer("rules")
    # With a join, every entry would be grouped by all its competition's columns.
    entries = Entry.objects.filter(competition=OuterRef("pk")).order_by().values("competition")
    return shown.annotate(entrants=Coalesce(Subquery(entries.annotate(count=Count("*")).values("count")), 0))


def standings_context(request: HttpRequest, competition: Competition) -> dict[str, Any]:
    user, by_rating = request.user, competition.goes_by_rating
    return {
        "competition": competition,
        "by_rating": by_rating,
        "lack_of_rivals": partial(lack_of_rivals, competition),
        "has_divisions": by_rating and competition.divisions > 1,
        "my_bot_ids": set(bots_run_by(user).values_list("pk", flat=True)) if user.is_authenticated else (),
    }


@require_safe
def competitions(request: HttpRequest) -> HttpResponse:
    after = number(request)
    older = listed_competitions(request).filter(Q(pk__lt=after) if after else Q())
    page = page_of(older.order_by("-pk")[: PAGE_ROWS + 1], lambda row: row.pk)
    context = {
        "page": page,
        "current": [row for row in page if not row.ended],
        "past": [row for row in page if row.ended],
        "seasons": _visible_seasons(request)[:20],
    }
    return render(request, "website/competitions.html", context)


@require_safe
def season(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(_visible_seasons(request), pk=pk)
    within = list(listed_competitions(request).filter(season=shown).order_by("-pk")[:PAGE_ROWS])
    winners = Entry.objects.filter(competition__in=within, competition__ended__isnull=False, place=1)
    champions = winners.select_related("competition", "bot__owner").order_by("-competition_id")
    context = {"season": shown, "competitions": within, "champions": champions[:PAGE_ROWS]}
    if request.user.is_authenticated:
        agents = bots_run_by(request.user).filter(uses_models=True).defer("biography")
        pairs = (
            (bot, each) for bot in agents for each in within if each.game_id == bot.game_id and not each.ended
        )
        context["costs"] = list(islice(pairs, MAX_FORECASTS))
    return render(request, "website/season.html", context)


@require_safe
def standings(request: HttpRequest, pk: int) -> HttpResponse:
    competition = visible_competition(request, pk)
    rows = page_in(standings_of(competition), lambda row: row.bot_id, number(request), STANDINGS_ROWS)
    context = standings_context(request, competition) | {
        "rows": rows,
        "rounds": progress_of(competition, request.user),
        "running": running_matches(request.user, competition, limit=3),
        "latest": latest_matches(request.user, competition, limit=5),
        "mine": my_place_in(competition, request.user),
    }
    return render(request, "website/standings.html", context)


@require_safe
def bracket(request: HttpRequest, pk: int) -> HttpResponse:
    competition = visible_competition(request, pk)
    if competition.has_heats:
        return _heats(request, competition)
    if not competition.is_bracket:
        raise Http404
    stages = bracket_of(competition)
    long = {f"{stage.side}-{stage.number}": stage for stage in stages if len(stage.pairings) > MAX_COLUMN}
    context: dict[str, Any] = {"competition": competition, "long_stages": long}
    if chosen := long.get(words(request, "stage")):
        page = page_in(chosen.pairings, lambda pairing: pairing.series_id, number(request))
        context |= {"stage": chosen, "pairings": page}
    else:
        columns = [stage for stage in stages if len(stage.pairings) <= MAX_COLUMN]
        context["columns"] = [
            {"side": stage.side, "stage": stage, "is_merging": len(then.pairings) < len(stage.pairings)}
            for stage, then in zip(columns, columns[1:] + columns[-1:], strict=True)
        ]
    return render(request, "website/bracket.html", context)


def _heats(request: HttpRequest, competition: Competition) -> HttpResponse:
    """One round at a time, and at first the latest."""
    rounds = rounds_of_heats(competition)
    context: dict[str, Any] = {"competition": competition, "rounds": rounds}
    if rounds:
        shown = {str(round.number): round for round in rounds}.get(words(request, "round"), rounds[-1])
        heats = heats_of(shown)
        page = page_in(heats, lambda heat: heat.number, number(request))
        context |= {"round": shown, "heats": heats, "page": page, "going_on": going_on(competition.seats)}
    return render(request, "website/heats.html", context)


@require_safe
def rules(request: HttpRequest, pk: int) -> HttpResponse:
    competition = visible_competition(request, pk)
    context = {
        "competition": competition,
        "hosts": competition.hosts.order_by("username"),
        "maps": competition.maps.all(),
        "changes": competition.settings.items(),
    }
    return render(request, "website/rules.html", context)


@require_safe
@never_cache
def table(request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
    competition = visible_competition(request, pk)
    pieces = {"standings": exports.standings_csv, "matches": exports.matches_csv}[name](competition)
    return attachment(competition, f"{name}.csv", "text/csv; charset=utf-8", pieces)


@require_safe
@never_cache
@login_required
def archive(request: SignedIn, pk: int) -> HttpResponseBase:
    competition = visible_competition(request, pk)
    if not competition.is_hosted_by(request.user):
        raise PermissionDenied(
            "The archive holds everybody's Bot Zips, so only its hosts and staff may have it."
        )
    audit(request.user, f"Download the archive of {competition}", competition)
    return attachment(competition, "archive.zip", "application/zip", exports.archive(competition))


def attachment(competition: Competition, name: str, kind: str, pieces: Iterator[bytes]) -> HttpResponseBase:
    disposition = content_disposition_header(True, f"{slugify(competition.name) or competition.pk}-{name}")
    return StreamingHttpResponse(exports.streamed(pieces), kind, headers={"Content-Disposition": disposition})


def _visible_seasons(request: HttpRequest) -> QuerySet[Season]:
    return Season.objects.filter(pk__in=Competition.objects.visible_to(request.user).values("season"))
