"""The filters, deep pages and answers of the big arena that following its links would not reach."""

from collections.abc import Iterator
from datetime import timedelta
from urllib.parse import urlencode

from django.utils import timezone

from arena_server.models import Bot, Competition, Map, Match, Round, User
from benchmarks.big_arena import COMMON, DUELLISTS, RARE

Query = dict[str, object]


def author() -> User:
    """Of bots in every competition that is playing, and with as many favourites as can be."""
    return Bot.objects.get(name=f"Bot{DUELLISTS}").owner


def _named(*names: str) -> list[int]:
    return [Competition.objects.get(name=name).pk for name in names]


def _pairs() -> list[tuple[Bot, Bot]]:
    """Two that have met thousands of times, two that have met a few times, and two that never have."""
    duellist, rival, regular, other = (
        Bot.objects.get(name=f"Bot{number}") for number in (0, 1, DUELLISTS, DUELLISTS + 1)
    )
    return [(duellist, rival), (regular, other), (duellist, regular)]


def _filters() -> Iterator[tuple[Query, bool]]:
    """Each with whether the website takes it too. Bots are given as rows, which the two name differently."""
    today = timezone.now().date()
    early, middle, late = (today - timedelta(days=days) for days in (350, 180, 2))
    ladder, duels, course, past = _named("Ladder", "Duels", "Course", "Past 0")
    of_any_match: list[Query] = [
        {},
        *({name: value} for name in ("tag", "map") for value in (COMMON, RARE)),
        *({"game": game} for game in ("chess", "poker")),
        *({"competition": pk} for pk in (ladder, duels, past)),
        *({"stage": stage} for stage in ("rounds", "final")),
        *({name: day} for name in ("since", "until") for day in (early, late)),
        {"since": middle, "until": middle},
        {"since": middle, "tag": RARE},
        {"since": late, "map": RARE},
        {"since": today + timedelta(days=1)},
        {"competition": ladder, "map": RARE, "tag": COMMON},
        {"competition": duels, "tag": RARE, "until": middle},
        {"game": "chess", "map": COMMON, "tag": COMMON, "stage": "rounds", "since": early, "until": middle},
    ]
    of_a_seat: list[Query] = [
        *({"outcome": outcome} for outcome in ("loss", "tie")),
        *({"version": version} for version in (1, 2)),
        {"outcome": "loss", "version": 2, "tag": COMMON, "map": COMMON},
        {"outcome": "win", "version": 1, "tag": RARE},
    ]
    yield from ((query, True) for query in of_any_match)
    yield from ((query, False) for query in [*of_a_seat, {"competition": course}])
    for bot, _ in _pairs()[:2]:
        yield from (({"bot": bot} | query, True) for query in [*of_any_match, *of_a_seat])
        yield {"opponent": bot}, True
    for bot, opponent in _pairs():
        for query in ({}, {"outcome": "loss"}, {"tag": RARE, "map": COMMON}):
            yield {"bot": bot, "opponent": opponent} | query, True


def filtered_matches() -> Iterator[str]:
    """Each filter's first page, and one deep in the history."""
    deep = Match.objects.latest("pk").pk // 20
    for query, is_on_the_website in _filters():
        by_id = {name: getattr(value, "pk", value) for name, value in query.items()}
        yield f"/api/v1/matches/?{urlencode(by_id)}"
        yield f"/api/v1/matches/?{urlencode(by_id | {'before': deep})}"
        if is_on_the_website:
            by_name = {name: getattr(value, "name", value) for name, value in query.items()}
            yield f"/matches/?{urlencode(by_name)}"
    yield f"/matches/?after={deep}"
    yield "/api/v1/matches/?limit=100"


def public_pages() -> Iterator[str]:
    yield from ("/", "/watch/playlist", "/watch/matches/1", "/users/", "/users/?season=1", "/bots/?q=99")
    yield from ("/api/v1/bots/", "/api/v1/bots/?name=Bot1", "/api/v1/competitions/", "/api/v1/matches/1/")
    for pk in _named("Ladder", "Duels"):
        yield f"/api/v1/competitions/{pk}/standings/"
        yield from (f"/competitions/{pk}/{page}" for page in ("", "matches/", f"matches/?tag={RARE}"))
    for bot, other in _pairs():
        yield f"/bots/{bot.pk}/against/{other.pk}/"
    for bot, _ in _pairs()[:2]:
        pages = ("", "matches/", "matches/?outcome=tie", "opponents/", "win-rates/")
        yield from (f"/bots/{bot.pk}/{page}" for page in pages)
        yield f"/bots/{bot.pk}/win-rates/?competition={bot.entries.earliest('pk').competition_id}"
        yield f"/users/{bot.owner_id}/"


def authors_pages() -> Iterator[str]:
    [course] = _named("Course")
    yield from ("/", "/matches/1/", "/my/favourites/", "/my/favourites/?after=50000")
    yield from (f"/competitions/{course}/{page}" for page in ("", "matches/", f"matches/?map={RARE}"))


def hosts_pages() -> Iterator[str]:
    yield "/my/competitions/"
    for pk in _named("Course", "Ladder"):
        yield from (f"/competitions/{pk}/host/{query}" for query in ("", "?after=Bot9"))


def lists_with_a_token() -> Iterator[str]:
    """Of AI Arena's API, which counts all that a filter finds."""
    (duellist, _), (regular, _), _ = _pairs()
    queries = [
        "",
        "ordering=-started",
        "ordering=-created",
        f"assigned_to={User.objects.get(username='earlier').pk}&ordering=-started",
        f"requested_by={regular.owner_id}",
        f"round={Round.objects.filter(competition__name='Ladder').earliest('pk').pk}",
        *(f"map={map.pk}" for map in Map.objects.filter(name__in=(COMMON, RARE))),
        *(f"bot={bot.pk}&ordering=-id" for bot in (duellist, regular)),
    ]
    yield from (f"/api/matches/?{query}" for query in queries)
    yield from (f"/api/match-participations/?{query}" for query in ("", "match=1", f"bot={regular.pk}"))
