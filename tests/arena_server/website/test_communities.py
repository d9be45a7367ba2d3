from xml.etree import ElementTree

import pytest

from arena_core.errors import InputError

from tests.support.website import elements, text_of

# isort: split
from arena_server.communities.linking import set_link_by_names
from arena_server.communities.models import MAX_COMMUNITIES, Community
from arena_server.models import Competition

HOSTILE = '<b>"Forum"</b>'


def links_in(page):
    return [each["href"] for _, each in elements(page.text) if "ugc" in each.get("rel", "")]


def test_a_competition_shows_its_own_links_and_its_games_as_text(club, visit):
    staff, path = visit("staff"), f"/competitions/{club.ladder.pk}/"
    set_link_by_names("tiles", None, "Chat", "https://chat.test/old")
    set_link_by_names("tiles", None, "Chat", "https://chat.test/new")
    staff.submit(f"{path}communities/", community=HOSTILE, url="https://forum.test/?a=1&b=2")

    page = visit().get(path)
    assert links_in(page) == ["https://chat.test/new", "https://forum.test/?a=1&b=2"]
    assert (HOSTILE in page.text, HOSTILE in text_of(page)) == (False, True)
    assert links_in(visit().get("/games/tiles/")) == ["https://chat.test/new"]
    staff.submit(f"{path}communities/", community=HOSTILE)
    assert links_in(visit().get(path)) == ["https://chat.test/new"]


def test_a_bad_link_is_refused_and_the_old_one_stays(club):
    set_link_by_names(None, "Ladder", "Chat", "https://chat.test/")
    for name, url in (("Chat", "javascript:alert(1)"), ("A\0", "https://a.test/"), ("Other", "")):
        with pytest.raises(InputError):
            set_link_by_names(None, "Ladder", name, url)
    assert Community.objects.get().url == "https://chat.test/"
    for number in range(MAX_COMMUNITIES - 1):
        set_link_by_names(None, "Ladder", str(number), "https://a.test/")
    with pytest.raises(InputError, match="Remove one first"):
        set_link_by_names(None, "Ladder", "More", "https://a.test/")


def test_any_site_may_show_the_badge_and_the_standings_which_are_the_same_for_everybody(club, visit):
    Competition.objects.filter(pk=club.ladder.pk).update(name=HOSTILE, last_played=club.played.finished)
    leader, loser = (bot.name for bot in club.played.bots)
    for place, label in ((f"/competitions/{club.ladder.pk}/", HOSTILE), ("/games/tiles/", "tiles at Arena")):
        badge, table = (visit("staff").get(place + part) for part in ("badge.svg", "embed/?rows=1"))

        assert ElementTree.fromstring(badge.text)[0].text == f"{label}: led by {leader}"
        assert (f" {leader} " in text_of(table), f" {loser} " in text_of(table)) == (True, False)
        assert "frame-ancestors *" in table.headers["Content-Security-Policy"]
        assert (table.text, table.cookies) == (visit().get(f"{place}embed/?rows=1").text, {})
    assert "badge.svg" not in visit("alice").get(f"/competitions/{club.course.pk}/").text
