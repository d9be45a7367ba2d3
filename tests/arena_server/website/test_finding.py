"""Finding matches, and figures that lead to the matches that they count."""

import re
from datetime import UTC, date, datetime

import pytest

from tests.support.ladder import entry, plain_bots
from tests.support.website import elements, next_page, text_of

# isort: split
from django.contrib.auth.models import AnonymousUser

from arena_server.models import Match, Participation
from arena_server.reports import finding
from arena_server.reports.win_rates import WinRate
from arena_server.staff.competitions import add_competition, set_competition


@pytest.fixture
def league(arena, referee):
    """Six matches, which the earlier name wins."""
    league = add_competition("League", plain_bots("ABC"), round_limit=2, unfinished_round_limit=1)
    referee.play_all()
    return league


def numbers_on(reply):
    return [int(number) for number in re.findall(r"#(\d+) ·", text_of(reply))]


def of(*names, **facts):
    matches = Match.objects.filter(**facts).order_by("-pk")
    return [match.pk for match in matches if set(names) <= {bot.name for bot in match.bots}]


def test_pages_and_the_api_filter_alike(league, visit):
    bot, other, (tagged, *_) = entry("B").bot_id, entry("A").bot_id, of("B")
    Participation.objects.filter(match=tagged, bot=bot).update(tags=["rush", "rushed"])
    Match.objects.filter(pk__lte=2).update(
        **dict.fromkeys(("created", "finished"), datetime(2020, 1, 1, 23, tzinfo=UTC))
    )
    for query, ids, expected in (
        ({"bot": "B", "outcome": "loss"}, {"bot": bot}, of("A", "B")),
        ({"bot": "B", "opponent": "A"}, {"bot": bot, "opponent": other}, of("A", "B")),
        ({"bot": "A", "tag": "rush"}, {"bot": other}, []),
        ({"tag": "rush"}, {}, [tagged]),
        ({"tag": "rus"}, {}, []),
        ({"until": "2020-01-01"}, {}, [2, 1]),
        ({"since": "2020-01-02", "competition": league.pk, "game": "tiles"}, {}, [6, 5, 4, 3]),
        ({"stage": "final"}, {}, []),
    ):
        assert numbers_on(visit().get("/matches/", params=query)) == expected, query
        found = visit().get("/api/v1/matches/", params=query | ids).json()["results"]
        assert [match["id"] for match in found] == expected, query
    assert visit().get("/matches/?number=5").headers["Location"] == "/matches/5/"
    assert "no such bot" in visit().read("/matches/?bot=Nobody")
    refused = visit().get("/api/v1/matches/?winner=1")
    assert (refused.status_code, "no filter 'winner'" in refused.text) == (422, True)


@pytest.mark.parametrize("query", ["tag=rare", "bot=A&tag=rare"])
def test_a_rare_match_is_reached_by_pages_that_each_look_at_a_few(league, visit, monkeypatch, query):
    monkeypatch.setattr(finding, "LOOKED_THROUGH", 2)
    Participation.objects.filter(match__in=of("A")[::3]).update(tags=["rare"])
    onward, pages = f"?{query}", []
    while onward:
        pages.append(numbers_on(reply := visit().get(f"/matches/{onward}")))
        onward = next_page(reply)
    assert ([number for page in pages for number in page], len(pages) > 2) == (of("A")[::3], True)


def test_every_count_leads_to_as_many_matches_also_after_a_final(arena, referee, visit):
    cup = add_competition("Cup", plain_bots("ABC"), deadline="2099-01-01", final_rounds=1, round_limit=2)
    referee.play_all()
    set_competition("Cup", deadline="now")
    referee.play_all()
    bot, stranger, counts = entry("B").bot, visit(), {}
    for path in (
        f"/competitions/{cup.pk}/",
        f"/users/{bot.owner_id}/",
        *(f"/bots/{bot.pk}/{page}" for page in ("", "win-rates/", f"against/{entry('A').bot_id}/")),
    ):
        found = re.findall(r'href="([^"]*outcome=[^"]*)">(\d+)<', stranger.get(path).text)
        assert found, path
        counts |= {link.replace("&amp;", "&"): int(count) for link, count in found}
    assert {link: len(numbers_on(stranger.get(link))) for link in counts} == counts
    assert "Before the final 2\N{EN DASH}0\N{EN DASH}2 In the final 1" in stranger.read(f"/bots/{bot.pk}/")


def test_links_and_tabs_keep_their_competition_and_home_shows_what_has_played(league, visit):
    add_competition("Newer", "AB", status="paused")
    stranger = visit()

    def link_on(path, start):
        return next(
            each["href"]
            for name, each in elements(stranger.get(path).text)
            if name == "a" and each["href"].startswith(start)
        )

    leader = link_on(f"/competitions/{league.pk}/", f"/bots/{entry('A', competition=league).bot_id}/?")
    assert "In League" in stranger.read(leader)
    assert "Head to head in League" in stranger.read(link_on(leader, leader.partition("?")[0] + "opponents/"))
    assert "League Full standings" in stranger.read("/")


def test_an_interval_is_wilsons():
    assert WinRate("", 8, 0, 2).interval == pytest.approx((49.02, 94.33), abs=0.01)
    assert WinRate("", 3, 0, 0).interval == pytest.approx((43.85, 100), abs=0.01)


@pytest.mark.parametrize("ends_looked_through", [1, 100])
def test_an_old_match_that_ended_late_is_found_by_its_day(league, monkeypatch, ends_looked_through):
    monkeypatch.setattr(finding, "LOOKED_THROUGH", 1)
    monkeypatch.setattr(finding, "ENDS_LOOKED_THROUGH", ends_looked_through)
    Match.objects.update(finished=datetime(2020, 1, 1, tzinfo=UTC))
    Match.objects.filter(pk=6).update(finished=datetime(2020, 1, 5, tzinfo=UTC))
    Match.objects.filter(pk=3).update(finished=datetime(2020, 1, 6, tzinfo=UTC))
    wanted, pages = finding.Wanted(since=date(2020, 1, 5)), [finding.Found([], 7)]
    while before := pages[-1].next_before:
        pages.append(finding.find_matches(AnonymousUser(), wanted, before, 10))
    assert [number for page in pages for number in page.numbers] == [6, 3]
    assert bool(pages[-1].numbers) == (ends_looked_through == 100)
