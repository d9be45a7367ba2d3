"""An author's first evening, in Chromium, with real chess matches."""

import re
import signal
import subprocess

import pytest
from playwright.sync_api import expect

from arena_games.market_clash.rules import MarketClash
from arena_games.missile_combat.rules import MissileCombat
from arena_games.openspiel.rules import OpenSpiel
from arena_games.orienteering.rules import Orienteering
from arena_games.poker.rules import Poker

from tests.support.arena import manage, zip_of
from tests.support.browser import running_chromium, violations
from tests.support.command_line import ARENACTL, EXAMPLES, environment
from tests.support.json_games import example, play
from tests.support.ladder import stored
from tests.support.seated_ladder import SeatedReferee, by_scores, rivals
from tests.support.website import PASSWORD

# isort: split
from arena_server.staff.competitions import add_competition

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]

JSON_GAMES = {MissileCombat: {"maxTicks": 60}, Poker: {"hands": 4}, MarketClash: {"steps": 30}, OpenSpiel: {}}
# As drawn on the screen, since a picture shrinks to its frame.
LABEL_PIXELS = """(svg) => [...svg.querySelectorAll("text")]
  .filter((label) => label.textContent.trim())
  .map((label) => parseFloat(getComputedStyle(label).fontSize) * label.getScreenCTM().a)"""
# Slow enough to be caught playing.
THINKER = (
    (EXAMPLES["Random"] / "run.py")
    .read_text()
    .replace(
        'print("bestmove"',
        'print("pondering", file=sys.stderr); __import__("time").sleep(0.7); print("bestmove"',
    )
)


@pytest.fixture(scope="module")
def server_variables(storage):
    return storage


@pytest.fixture
def arena_client(arena, tmp_path):
    """Gives a function that starts one, so that the test is there before each match begins."""
    manage.add_bot(EXAMPLES["Greedy"], owner="bob", game="chess")
    settings = {"clock": "120+0", "maxPlies": "16", "opening": "none"}
    add_competition("Club ladder", ["Greedy"], round_limit=1, settings=settings)
    variables = environment(ARENA_TOKEN=arena.client().token, ARENA_STATE_DIR=tmp_path / "state")
    command = [*ARENACTL, "run", "--arena", str(arena.http.base_url), "--game", "chess", "--matches", "1"]
    started = []
    yield lambda: started.append(subprocess.Popen(command, env=variables))
    for process in started:
        process.send_signal(signal.SIGINT)
        process.wait(30)


@pytest.fixture
def page(arena, arena_client):
    """Django refuses to query beside Playwright's event loop, so it comes after all that does."""
    with running_chromium() as browser:
        page = browser.new_page(base_url=str(arena.http.base_url), viewport={"width": 375, "height": 800})
        expect.set_options(timeout=90_000)
        yield page


def test_an_author_signs_up_uploads_joins_watches_and_reads_the_log(page, arena, arena_client):
    complaints, requests = [], []
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    page.on("request", lambda request: requests.append(request.url))

    def follow(role, name):
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, page.url
        page.get_by_role(role, name=name).first.click()

    def upload(code):
        zip = {"name": "bot.zip", "mimeType": "application/zip", "buffer": zip_of({"run.py": code})}
        page.get_by_label("Bot Zip").set_input_files(zip)
        follow("button", "Check and upload")

    page.goto("/")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to content")).to_be_focused()
    follow("link", "Sign up")
    expect(page.get_by_label("Username")).to_be_focused()
    for text, key in (("carol", "Tab"), (PASSWORD, "Tab"), (PASSWORD, "Enter")):
        page.keyboard.type(text)
        page.keyboard.press(key)
    page.wait_for_url("/my/bots/")

    follow("link", "Upload a bot")
    page.get_by_label("Name").fill("Thinker")
    upload("import no_such_module")
    expect(page.get_by_label("What the check found")).to_contain_text("no_such_module")
    upload(THINKER)
    follow("button", "Enter Thinker in Club ladder")
    follow("link", "Has yet to pass a trial")
    follow("link", "Watch its trial")
    arena_client()
    expect(page.locator("#particulars")).to_contain_text("Download the replay")

    arena_client()
    page.goto("/queue/")
    ranked = (
        page.get_by_role("listitem").filter(has_text="Club ladder, round 1").get_by_role("link", name="Match")
    )
    for _ in range(180):
        if ranked.count():
            break
        page.wait_for_timeout(500)
        page.reload()
    ranked.click()
    slider, live = page.locator("[data-player] input[type=range]"), page.locator("[data-player][data-live]")
    expect(live).to_be_visible()
    expect(slider).not_to_have_value(slider.input_value())
    expect(page.locator("#versus")).to_contain_text(re.compile(r"1\d\d\d [+±\N{MINUS SIGN}]\d"))
    expect(live).to_have_count(0)

    board = page.frame_locator("[data-player] iframe").locator("body")
    follow("button", "First")
    expect(slider).to_have_value("0")
    expect(board).not_to_contain_text("1.")
    follow("button", "Next")
    expect(board).to_contain_text("1.")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(slider).to_have_value("3")
    expect(board).to_contain_text("2.")
    assert violations(page) == []

    expect(page.get_by_role("link", name="Read its log")).to_have_count(1)
    follow("link", "Read its log")
    expect(page.get_by_role("heading", level=1)).to_have_text("Log of Thinker")
    expect(page.locator("pre").first).to_contain_text("pondering")
    assert complaints == []
    assert [url for url in requests if not url.startswith(str(arena.http.base_url))] == []


@pytest.fixture
def two_replays(arena, client):
    manage.add_match(*arena.bots(["First", "Second"], game="chess"))
    manage.add_match("Second", "First")
    for result in ("Player1Win", "Tie"):
        client.finish(client.claim(), result, replayFile=b"1. e4 e5 2. Qh5 Nc6 *")


@pytest.fixture
def client(arena):
    return arena.client("earlier")


def test_the_stream_plays_match_after_match_with_no_input(two_replays, page):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto("/stream")
    for outcome in ("Second and First tied", "First beat Second"):
        expect(page.locator(".outcome")).to_contain_text(outcome)
        expect(page.frame_locator("iframe").locator("#blackMove")).to_contain_text("Nc6")
    assert page.locator("iframe").bounding_box()["height"] == 720
    assert violations(page) == []


@pytest.fixture
def a_match_whose_client_has_died(two_replays, client):
    manage.add_match("First", "First")
    batch = {"attempt": 1, "first": 0, "frames": ["1. d4"]}
    path = f"/api/matches/{client.claim()['databaseId']}/frames/"
    client.http.post(path, json=batch, headers=client.headers).raise_for_status()


def test_the_stream_moves_on_from_a_match_that_has_stopped_moving(a_match_whose_client_has_died, page):
    page.goto("/stream")
    expect(page.locator(".badge")).to_have_text("Live")
    for outcome in ("Second and First tied", "First beat Second", "Second and First tied"):
        expect(page.locator(".outcome")).to_contain_text(outcome)


@pytest.fixture
def a_replay_of_each_game(arena, client):
    numbers = {}
    for rules, changes in JSON_GAMES.items():
        bot = example(rules.name, "Random")
        names = arena.bots([f"A-{rules.name}", f"B-{rules.name}"], game=rules.name)
        [numbers[rules.name]] = manage.add_match(*names)
        client.finish(
            client.claim(), "Tie", replayFile=play(rules, [bot, bot], **changes).end.replay.encode()
        )
    return numbers


def test_each_games_viewer_draws_its_replay_with_labels_that_a_phone_can_show(a_replay_of_each_game, page):
    errors, labels = [], {}
    page.on("pageerror", lambda error: errors.append(error.message))
    for game, number in a_replay_of_each_game.items():
        page.goto(f"/matches/{number}/")
        viewer = page.frame_locator("[data-player] iframe")
        picture = viewer.locator("svg[aria-label]")
        expect(picture).to_be_visible()
        expect(viewer.locator("body")).to_contain_text(f"A-{game}")
        expect(page.locator("[data-player] input[type=range]")).not_to_have_value("0")
        labels[game] = picture.evaluate(LABEL_PIXELS)
        last = picture.get_attribute("aria-label")
        page.get_by_role("button", name="First").click()
        expect(picture).not_to_have_attribute("aria-label", last)
    assert errors == []
    for rules in (MissileCombat, MarketClash, Poker):
        assert min(labels[rules.name]) >= 8, rules.name

    page.goto(f"/matches/{a_replay_of_each_game['poker']}/")
    table = page.frame_locator("[data-player] iframe").locator("svg")
    expect(table).to_contain_text("wins")
    at_the_end = table.text_content()
    page.get_by_label("Jump to").select_option(label="Hand 4")
    expect(table).not_to_contain_text("wins")
    pot = int(re.match(r"Hand 4 · pot (\d+)", table.get_attribute("aria-label"))[1])
    assert chips_in(at_the_end) == chips_in(table.text_content()) + pot


def chips_in(table):
    return sum(int(stack.replace(",", "")) for stack in re.findall(r"stack ([\d,]+)", table))


@pytest.fixture
def matches_of_one_and_of_seven(arena):
    referee, alone = SeatedReferee(), play(Orienteering, [example("orienteering", "Greedy")]).end
    referee.replay = stored(alone.replay.encode())
    names = rivals([f"A-bot-with-quite-a-long-name-{number}" for number in range(7)])
    manage.add_match(*arena.bots(["Walker"], game="orienteering"))
    referee.give(referee.claim(), by_scores(alone.scores))
    manage.add_match(*names)
    referee.give(referee.claim(), by_scores([5, 1, 5, 1, 5, 1, 5], crashed=[3], teams=[1, 2, 1, 2, 1, 2, 1]))
    return int(alone.scores[0])


def test_matches_of_one_seat_and_of_seven_fit_a_phone_and_the_puzzles_route_is_drawn(
    matches_of_one_and_of_seven, page
):
    page.goto("/matches/1/")
    expect(page.frame_locator("[data-player] iframe").locator("#score")).to_contain_text(
        re.compile("[1-9]\\d* controls")
    )
    expect(page.locator("#particulars")).to_contain_text(f"Walker scored {matches_of_one_and_of_seven}")
    page.goto("/matches/2/")
    expect(page.locator("#versus li").last).to_contain_text(
        re.compile(r"Rank 7.*name-2.*team 1.*at fault", re.S)
    )
    assert violations(page) == []
    for path in ("/matches/1/", "/matches/2/", "/matches/", "/"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, path


@pytest.fixture
def a_ladder_of_long_names(arena, referee):
    ladder = add_competition("Long", rivals([f"W{'m' * 21}{number}" for number in range(3)]))
    referee.play_all(most=3)
    return ladder.pk


def test_names_give_way_to_figures(a_ladder_of_long_names, page):
    for width in (1024, 375):
        page.set_viewport_size({"width": width, "height": 768})
        for path in ("/", f"/competitions/{a_ladder_of_long_names}/"):
            page.goto(path)
            card = page.locator(".card:has(table)").first
            rating, within = card.locator("td.figure").first.bounding_box(), card.bounding_box()
            assert rating["x"] + rating["width"] <= within["x"] + within["width"] <= width, (path, width)


@pytest.fixture
def a_queued_game(arena, client):
    manage.add_match(*arena.bots(["First", "Second"], game="chess"))


def test_a_fast_game_is_followed_from_the_queue_on_one_screen_with_no_spoiler(a_queued_game, client, page):
    errors, moves = [], "".join(f"{2 * n + 1}. Nf3 Nf6 {2 * n + 2}. Ng1 Ng8 " for n in range(50))
    page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
    page.set_viewport_size({"width": 1366, "height": 768})
    page.goto("/matches/1/")
    match = client.claim()
    expect(page.locator("#particulars")).to_contain_text("Started")
    batch = {"attempt": 1, "first": 0, "frames": ["1. Nf3"]}
    client.http.post("/api/matches/1/frames/", json=batch, headers=client.headers).raise_for_status()
    expect(page.locator(".player-note")).to_have_text("Live")
    controls = page.locator(".player-controls").bounding_box()
    assert controls["y"] + controls["height"] <= 768

    page.get_by_label("Speed").select_option("4")
    client.finish(match, "Player1Win", replayFile=f"{moves}*".encode())
    page.locator("#particulars h3").wait_for()
    slider = page.get_by_label("Step")
    assert slider.input_value() == "200"
    page.locator("iframe").click()
    expect(page.locator("[data-player]")).to_be_focused()
    page.keyboard.press("ArrowLeft")
    expect(slider).to_have_value("199")
    page.goto("/stream")
    expect(page.locator(".badge")).to_have_text("Replay")
    assert errors == []
