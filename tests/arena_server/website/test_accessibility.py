"""Every kind of page in Chromium, under axe-core."""

import pytest
from django.template import Template
from pydantic import SecretStr

from tests.support.accounts import running_identity_provider
from tests.support.arena import zip_of
from tests.support.browser import running_chromium, violations
from tests.support.ladder import user
from tests.support.outside import REPOSITORY
from tests.support.seated_ladder import rivals
from tests.support.website import ADMIN, session_of

# isort: split
from allauth.account.models import EmailAddress, EmailConfirmationHMAC

from arena_server.accounts.passwords import reset_link
from arena_server.credits.staff import grant_credits, set_stakes
from arena_server.rooms.seating import open_room
from arena_server.staff.competitions import add_competition
from arena_server.staff.games import add_game
from arena_server.watching.models import Favourite

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

# Storage changes no colour and no layout, so each kind is tried with one look.
DESK = {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"}
PHONE = {"viewport": {"width": 375, "height": 800}, "color_scheme": "dark"}


@pytest.fixture(scope="module")
def server_variables(storage):
    return storage


@pytest.fixture
def campus(arena, set_options):
    with running_identity_provider(arena.http.base_url) as provider:
        # The arena has started without mail, so nothing sends its letters.
        set_options(**provider.options, smtp_url=SecretStr("smtp://127.0.0.1:1"))
        yield provider


@pytest.fixture
def tour(club, campus):
    """The cookies of each visitor, and the paths that they open."""
    add_game("chess"), grant_credits(500, ["alice"]), set_stakes("Ladder", entry_fee=5, prize_pool=100)
    heats = add_competition("Heats", rivals("DEFGHI"), format="single-elimination", seats=3)
    Favourite.objects.create(user=user("alice"), match=club.played)
    EmailAddress.objects.create(user=user("alice"), email="alice@mail.test", verified=True)
    waiting = EmailAddress.objects.create(user=user("alice"), email="new@mail.test")
    ladder, bot, match = (
        f"/competitions/{club.ladder.pk}/",
        f"/bots/{club.bot.pk}/",
        f"/matches/{club.played.pk}/",
    )
    seat = club.played.participations.get(bot=club.bot)
    strangers = [
        *("/", "/competitions/", f"/seasons/{club.season.pk}/", "/games/", "/games/chess/", "/bots/"),
        *(f"/competitions/{bracket.pk}/bracket/" for bracket in (club.cup, heats)),
        *(ladder + tab for tab in ("matches/", "rules/", "embed/")),
        *(bot + tab for tab in ("", "matches/", "opponents/", "win-rates/", f"against/{seat.opponent.pk}/")),
        *("/matches/", "/queue/", "/stream", "/users/", f"/users/{user('alice').pk}/"),
        *("/wiki/", "/wiki/openings/", "/wiki/openings/history/", "/wiki/openings/history/2/"),
        *("/wiki/missing/", "/missing/", "/signup/", "/login/", "/reset/", reset_link(user("bob"))),
    ]
    room = open_room(user("alice"), club.bot.game, [None, None])
    alices = [
        *("/play/", "/play/tiles/", f"/rooms/{room.code}/", f"/matches/{club.requested.pk}/seats/1/"),
        *(ladder, f"/competitions/{club.course.pk}/teams/", match, f"{match}logs/{seat.seat}/", "/join/"),
        *(f"/my/{page}/" for page in ("bots", "bots/new/agent", "requests", "favourites", "credits")),
        *(f"/my/account/{page}" for page in ("", "password/", "mail/")),
        *(
            f"/my/account/mail/confirm/{EmailConfirmationHMAC(waiting).key}/",
            f"/my{bot}",
            "/wiki/openings/edit/",
        ),
    ]
    staffs = [
        "/my/competitions/",
        "/admin/",
        f"{ADMIN}competition/{club.ladder.pk}/change/",
        f"{ladder}host/",
    ]
    return [("none", strangers), (session_of("alice"), alices), (session_of("staff"), staffs)]


@pytest.fixture
def page(tour, arena, storage):
    with running_chromium() as browser:
        yield browser.new_page(base_url=str(arena.http.base_url), **(PHONE if storage else DESK))


@pytest.fixture
def rendered(monkeypatch):
    names, render = set(), Template._render
    monkeypatch.setattr(
        Template, "_render", lambda self, context: names.add(self.name) or render(self, context)
    )
    return names


def test_every_kind_of_page_passes_axe(tour, page, rendered, arena):
    found = {}

    def check():
        page.wait_for_load_state()
        if problems := violations(page):
            found[f"{page.url} {page.title()}"] = problems

    def press(name):
        with page.expect_navigation() as navigation:
            page.get_by_role("button", name=name).first.click()
        assert navigation.value.ok, name
        check()

    for session, paths in tour:
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": str(arena.http.base_url)}])
        for path in paths:
            assert page.goto(path).status == (404 if "missing" in path else 200), path
            assert page.url.endswith(path) or "/reset/" in path
            check()
    press("Pause")

    page.goto("/my/bots/new/?game=chess")
    page.get_by_label("Name").fill("Broken")
    zip = {"name": "bot.zip", "mimeType": "application/zip", "buffer": zip_of({"notes.txt": ""})}
    page.get_by_label("Bot Zip").set_input_files(zip)
    press("Check and upload")

    page.goto(f"{ADMIN}user/")
    check()
    page.locator("[name=_selected_action]").first.check()
    page.locator("[name=action]").select_option("make_tokens")
    press("Go")
    assert page.title().startswith("Tokens"), page.inner_text("main")

    page.context.clear_cookies()
    page.goto("/signup/")
    page.get_by_role("button", name="Continue with Campus").click()
    page.get_by_placeholder("sub").fill("carol")
    press("Authorize")
    page.get_by_label("Username").fill("ALICE")
    press("Sign up")
    page.get_by_label("Username").fill("carol")
    press("Sign up")
    assert "Signed in as carol" in page.inner_text("main")

    templates = (REPOSITORY / "arena_server").glob("*/templates/**/*.html")
    pages = {str(file).partition("/templates/")[2] for file in templates if "{% extends" in file.read_text()}
    assert found == {}
    assert pages - rendered == set()
