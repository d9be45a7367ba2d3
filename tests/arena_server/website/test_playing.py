"""People and authors at their seats, in Chromium, with real matches."""

import json
import sqlite3
import threading
from contextlib import ExitStack, closing
from itertools import count

import pytest
from playwright.sync_api import expect

from arena_games.agent.recipe import Recipe, agent_files
from arena_games.catalog import find_game
from arena_games.mind_siege.rules import chain_of

from tests.support.arena import manage, zip_of
from tests.support.browser import running_chromium, violations
from tests.support.providers import MockProvider, Reply
from tests.support.seats import arena_client
from tests.support.website import session_of

from arena_server.credits.staff import grant_credits  # isort: skip

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]

PHONE = {"viewport": {"width": 375, "height": 800}, "has_touch": True}
OF_WHOLE_PAGES = ("landmark-one-main", "page-has-heading-one", "region")
NOTE = "<img src=x onerror=alert(1)> is weak"


@pytest.fixture
def serve(arena, tmp_path):
    """Gives a page for Alice and one for a stranger. No query can follow, beside Playwright's event loop."""
    complaints = []

    def serve(game, **variables):
        manage.add_examples(game)
        url, session = str(arena.http.base_url), session_of("alice")
        stack.enter_context(arena_client(url, arena.client().token, game, tmp_path / "state", **variables))
        browser = stack.enter_context(running_chromium())
        expect.set_options(timeout=90_000)
        pages = [browser.new_page(base_url=url, **PHONE) for _ in range(2)]
        pages[0].context.add_cookies([{"name": "sessionid", "value": session, "url": url}])
        for page in pages:
            page.on("pageerror", lambda error: complaints.append(error.message))
            page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        return pages

    with ExitStack() as stack:
        yield serve
    assert complaints == []


def open_room(page, game, against, **settings):
    page.goto("/play/")
    page.get_by_role("link", name=f"Open a room for {game}").tap()
    page.get_by_label("Against the bot").fill(against)
    for name, value in settings.items():
        page.locator(f"[name=set_{name}]").select_option(value)
    page.get_by_role("button", name="Open the room").tap()


def is_asked(page):
    """Waits for its turn, or for the end."""
    page.locator(
        "[data-asked], [data-seat]:has([data-resign][hidden]):has([data-text]:not([hidden]))"
    ).wait_for(timeout=90_000)
    return page.locator("[data-asked]").count() > 0


def test_a_person_trades_on_a_phone_by_touch_and_by_keys(serve):
    page, _ = serve("market-clash")
    open_room(page, "market-clash", "Maker", steps="10")
    controls = page.frame_locator("iframe")
    for step in range(10):
        expect(controls.locator("#own")).to_contain_text(f" {10 - step} steps left")
        assert is_asked(page)
        if step == 0:
            assert violations(page) == []
            assert [each for each in violations(page.frames[1]) if not each.startswith(OF_WHOLE_PAGES)] == []
            assert page.evaluate("document.documentElement.scrollWidth") <= 375
        if step % 2:
            controls.get_by_role("button", name="Pass").press("p")
        else:
            controls.get_by_role("button", name="Buy").tap()
    assert not is_asked(page)

    moves = page.request.get("/matches/1/replay").json()["moves"]
    assert [[order["side"] for order in move["1"].get("orders", [])] for move in moves] == [["buy"], []] * 5


def seed_in(arena):
    with closing(sqlite3.connect(arena.folder / "arena.sqlite3")) as database:
        return database.execute("SELECT seed FROM arena_server_match").fetchone()[0]


def test_a_person_solves_a_chain_and_the_viewer_shows_where_the_other_one_broke(arena, serve):
    page, _ = serve("mind-siege")
    open_room(page, "mind-siege", "Random")
    viewer = page.frame_locator("iframe")
    for chain in count(1):
        if not is_asked(page):
            break
        links = chain_of(seed_in(arena), chain, chain + 1)
        expect(viewer.locator("#puzzles")).to_contain_text(links[-1].text.partition("\n")[0])
        for number, link in enumerate(links, 1):
            viewer.get_by_label(f"Answer to puzzle {number}").select_option(str(link.puzzle.answer))
        viewer.get_by_role("button", name="Send my answers").tap()
        expect(viewer.get_by_role("heading", level=1)).to_have_text(f"Chain {chain}")

    expect(page.get_by_role("status")).to_contain_text("@alice held")
    expect(viewer.get_by_role("heading", name="broke")).to_contain_text("Random said")
    assert [each for each in violations(page.frames[1]) if not each.startswith(OF_WHOLE_PAGES)] == []


def test_a_person_boxes_by_the_keys_and_sees_the_screen_move(serve):
    page, _ = serve("atari")
    open_room(page, "atari", "Random", maxSteps="900")
    canvas = page.frame_locator("iframe").locator("canvas")
    expect(canvas).to_have_attribute("width", "320")
    first = canvas.evaluate("(canvas) => canvas.toDataURL()")
    page.frame_locator("iframe").get_by_role("button", name="Fire").focus()
    for key in ("ArrowDown", " "):
        page.keyboard.down(key)
    page.wait_for_timeout(2000)
    assert canvas.evaluate("(canvas) => canvas.toDataURL()") != first

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Resign").tap()
    expect(page.get_by_role("status")).to_contain_text("resigned")
    moves = page.request.get("/matches/1/replay").json()["moves"]
    assert {"action": 13} in [move.get("1") for move in moves]


def test_a_person_plays_a_text_game_at_the_prompt(serve):
    page, _ = serve("textarena")
    open_room(page, "textarena", "Random")
    assert is_asked(page)
    expect(page.locator("[data-text] pre")).to_contain_text("Tic Tac Toe")
    page.get_by_label("Your move, in words").fill("[4]")
    page.keyboard.press("Enter")
    expect(page.locator("[data-text] pre")).to_contain_text("cell 4")
    assert is_asked(page)

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Resign").tap()
    expect(page.get_by_role("status")).to_contain_text("resigned")


def test_an_author_advises_an_agent_reads_its_notes_and_then_makes_them_public(arena, serve):
    may_reply = threading.Event()

    def script(request):
        if not request.is_probe and provider.requests[1:]:
            may_reply.wait(45)
        return Reply(calls=[("play", {"action": "call", "notes": NOTE})])

    files = agent_files(find_game("poker"), Recipe("anthropic", "small"))
    agent = manage.add_bot(arena.file("agent.zip", zip_of(files)), owner="alice", name="Agent", game="poker")
    grant_credits(10**6, ["alice"])
    with MockProvider() as provider:
        provider.script = script
        page, stranger = serve("poker", ARENA_GATEWAY_MODELS="small", **provider.environment)
        page.goto("/play/poker/?against=Agent")
        page.get_by_label("Your seat").fill("")
        page.locator("[name=set_hands]").select_option("2")
        page.get_by_label("Authors may advise").check()
        page.get_by_role("button", name="Open the room").tap()
        page.get_by_label("Bot for seat 2").fill("Caller")
        page.get_by_role("button", name="Seat the bot").tap()

        notes = page.get_by_role("list", name="Notes")
        expect(notes).to_contain_text(NOTE)
        expect(page.locator("[data-text] pre")).to_contain_text('"cards"')
        stranger.goto("/matches/1/")
        expect(stranger.locator(".player-note")).to_have_text("Live")
        page.get_by_label("Advice for your bot").fill("Never fold.")
        page.keyboard.press("Enter")
        expect(notes).to_contain_text("your advice: Never fold.")
        may_reply.set()
        expect(page.get_by_role("status")).to_contain_text("2 hands")

    has_advice = ["Never fold." in json.dumps(request.body) for request in provider.requests]
    assert (has_advice[0], has_advice[-1]) == (False, True)
    assert "Seat 1 was advised at step" in stranger.request.get("/matches/1/replay").text()
    for words in ("small", "model tokens", "0 fallback moves", "advised 1 time"):
        expect(stranger.locator("main")).to_contain_text(words)
    stranger.reload()
    expect(stranger.locator(".player-notes")).to_contain_text("Agent was advised at step")
    assert not {"weak", "Never"} & set(
        stranger.request.get("/watch/matches/1/notes").text().replace('"', " ").split()
    )

    page.goto(f"/my/bots/{agent.pk}/")
    page.get_by_label("Let anyone read the notes").check()
    with page.expect_navigation():
        page.locator("form[action$='/settings/'] button").tap()
    stranger.reload()
    expect(stranger.locator(".player-notes")).to_contain_text(NOTE)
