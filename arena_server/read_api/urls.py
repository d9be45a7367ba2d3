import inspect
from collections.abc import Callable
from datetime import date
from functools import cache, wraps
from typing import Annotated, Any, Literal, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import Model, Prefetch, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from ninja import NinjaAPI, Router
from ninja.errors import HttpError
from pydantic import Field

from arena_server.api.callers import authenticate
from arena_server.ladder.standings import standings_of
from arena_server.models import Bot, Competition, Match, Participation, Viewer
from arena_server.read_api import shapes
from arena_server.read_api.shapes import Page, Problem
from arena_server.reports.finding import Wanted, find_matches
from arena_server.reports.heats import Heat, heats_of, rounds_of_heats
from arena_server.standing import Standing

Row = TypeVar("Row", bound=Model)
Id = Annotated[int, Field(ge=0, le=2**53)]
Text = Annotated[str | None, Field(pattern=r"^[^\x00]*$")]
Limit = Annotated[int, Field(ge=1, le=100)]

_DESCRIPTION = (
    "What the website shows, as JSON. It needs no token; one sent as `Authorization: Token KEY` adds its "
    "user's private competitions. Lists have the highest id first, and `next` leads on."
)
# Only what `shapes.match` reads. A competition alone has forty columns.
_SEATS = Participation.objects.select_related("bot").only(
    "match", "bot__name", "outcome", "cause", "rank", "score", "team", "elo_before", "elo_after"
)
_MATCHES = (
    Match.objects.select_related("game", "competition", "map", "result__replay")
    .only(
        *("kind", "status", "is_withheld", "created", "started", "freed", "finished"),
        *("game__name", "game__replay_extension", "competition__name", "map__name"),
        *("result__type", "result__game_steps", "result__verdict", "result__replay__content"),
    )
    .prefetch_related(Prefetch("participations", _SEATS, to_attr="listed_seats"))
)

router = Router(by_alias=True)


def _viewer(request: HttpRequest) -> Viewer:
    """Never a cookie's user, since any site may read these answers."""
    return authenticate(request).user if "Authorization" in request.headers else AnonymousUser()


def _page(request: HttpRequest, rows: list[Row], limit: int, shape: Callable[[Row], Any]) -> dict[str, Any]:
    """`rows` has one more than the limit, if there are more."""
    following = _following(request, rows[limit - 1].pk if len(rows) > limit else None)
    return {"results": [shape(row) for row in rows[:limit]], "next": following}


def _following(request: HttpRequest, before: int | None) -> str | None:
    query = request.GET.copy()
    query["before"] = str(before)
    return None if before is None else request.build_absolute_uri(f"?{query.urlencode()}")


def _listing(view: Callable[..., Any]) -> Callable[..., Any]:
    """A filter that is misspelt would otherwise give everything. A name like `_` only gets past a cache."""
    known = list(inspect.signature(view).parameters)[1:]

    @wraps(view)
    def strict(request: HttpRequest, **filters: Any) -> Any:
        if unknown := [name for name in request.GET if name not in known and not name.startswith("_")]:
            raise HttpError(422, f"There is no filter {unknown[0][:50]!r}. Use {', '.join(known)}.")
        return view(request, **filters)

    return strict


def _newest(rows: QuerySet[Row], before: int | None, limit: int) -> list[Row]:
    return list((rows if before is None else rows.filter(pk__lt=before)).order_by("-pk")[: limit + 1])


def _competitions(request: HttpRequest) -> QuerySet[Competition]:
    return Competition.objects.visible_to(_viewer(request)).select_related("game", "season")


def _bots(request: HttpRequest) -> QuerySet[Bot]:
    return Bot.objects.visible_to(_viewer(request)).select_related("game", "owner")


@router.get("competitions/", response=Page[shapes.Competition])
@_listing
def list_competitions(request: HttpRequest, before: Id | None = None, limit: Limit = 50) -> Any:
    return _page(request, _newest(_competitions(request), before, limit), limit, shapes.competition)


@router.get("competitions/{int:id}/", response={200: shapes.Competition, 404: Problem})
def get_competition(request: HttpRequest, id: Id) -> Any:
    return shapes.competition(get_object_or_404(_competitions(request), pk=id))


@router.get("competitions/{int:id}/standings/", response={200: list[Standing], 404: Problem})
def get_standings(request: HttpRequest, id: Id) -> Any:
    """Best first."""
    return standings_of(get_object_or_404(_competitions(request), pk=id))


@router.get("competitions/{int:id}/heats/", response={200: list[Heat], 404: Problem})
def get_heats(request: HttpRequest, id: Id) -> Any:
    """Of a bracket or a final of three seats or more, round by round. Empty until they are drawn."""
    rounds = rounds_of_heats(get_object_or_404(_competitions(request), pk=id))
    return [heat for round in rounds for heat in heats_of(round)]


@router.get("bots/", response=Page[shapes.Bot])
@_listing
def list_bots(
    request: HttpRequest,
    name: Text = None,
    before: Id | None = None,
    limit: Limit = 50,
) -> Any:
    bots = _bots(request).filter(name=name) if name else _bots(request)
    return _page(request, _newest(bots, before, limit), limit, shapes.bot)


@router.get("bots/{int:id}/", response={200: shapes.Bot, 404: Problem})
def get_bot(request: HttpRequest, id: Id) -> Any:
    return shapes.bot(get_object_or_404(_bots(request), pk=id))


@router.get("matches/", response=Page[shapes.Match])
@_listing
def list_matches(
    request: HttpRequest,
    bot: Id | None = None,
    opponent: Id | None = None,
    outcome: Literal["win", "tie", "loss"] | None = None,
    version: Annotated[int | None, Field(ge=1, lt=2**31)] = None,
    tag: Text = None,
    competition: Id | None = None,
    stage: Literal["rounds", "final"] | None = None,
    game: Text = None,
    map: Text = None,
    since: date | None = None,
    until: date | None = None,
    before: Id | None = None,
    limit: Limit = 50,
) -> Any:
    """Queued, running and finished ones. `outcome`, `version` and `tag` are of `bot`'s seat, or else of any.

    `since` and `until` are days of a match's end, in UTC. A page can be short, or empty, and still have a
    `next`.
    """
    wanted = Wanted(bot, opponent, outcome, version, tag, competition, game, map, since, until, stage=stage)
    found = find_matches(_viewer(request), wanted, before, limit)
    rows = _MATCHES.filter(pk__in=found.numbers).order_by("-pk")
    return {
        "results": [shapes.match(row, request) for row in rows],
        "next": _following(request, found.next_before),
    }


@router.get("matches/{int:id}/", response={200: shapes.Match, 404: Problem})
def get_match(request: HttpRequest, id: Id) -> Any:
    return shapes.match(get_object_or_404(_MATCHES.visible_to(_viewer(request)), pk=id), request)


class _Api(NinjaAPI):
    def create_response(self, request: HttpRequest, data: Any, **options: Any) -> HttpResponse:
        response = super().create_response(request, data, **options)
        response["Access-Control-Allow-Origin"] = "*"  # For a club's own pages.
        return response


api = _Api(
    title="Arena",
    version="1",
    description=_DESCRIPTION,
    docs_url=None,
    default_router=router,
    urls_namespace="read",
)


@api.exception_handler(PermissionDenied)
def _refused(request: HttpRequest, error: PermissionDenied) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=403)


@api.exception_handler(Http404)
def _missing(request: HttpRequest, error: Http404) -> HttpResponse:
    return api.create_response(request, {"detail": "Not found."}, status=404)


@cache
def _schema() -> dict[str, Any]:
    return api.get_openapi_schema()


def openapi(request: HttpRequest) -> HttpResponse:
    return api.create_response(request, _schema(), status=200)


def index(request: HttpRequest) -> HttpResponse:
    places = ("competitions/", "bots/", "matches/", "openapi.json")
    links = {place.rstrip("/").removesuffix(".json"): request.build_absolute_uri(place) for place in places}
    return api.create_response(request, links, status=200)


urlpatterns = [path("", index), path("openapi.json", openapi, name="openapi"), path("", api.urls)]
