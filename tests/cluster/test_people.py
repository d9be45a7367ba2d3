"""People in Chromium, at two replicas of our arena on PostgreSQL, with the matches in pods."""

import json
import socket
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

import chess
import chess.engine
import pytest
from playwright.sync_api import expect

from tests.support.browser import running_chromium
from tests.support.cluster import ARENA_URL, installed, resource
from tests.support.outside import program
from tests.support.postgres import running_postgres
from tests.support.seats import Balancer

pytestmark = pytest.mark.timeout(600)

GAMES = ("chess", "poker", "missile-combat")
REPLICAS = "--selector=app.kubernetes.io/component=server"
PASSWORD = "a fine long phrase"
OVER = "[data-seat]:has([data-resign][hidden]):has([data-text]:not([hidden]))"


class Site:
    """The replicas, behind a balancer."""

    def __init__(self, cluster, balancer):
        self.cluster, self.balancer = cluster, balancer
        self._find_replicas()

    def restart(self):
        self.cluster.kubectl("delete", "pods", REPLICAS)
        self._find_replicas()

    def _find_replicas(self):
        self.cluster.kubectl("rollout", "status", "deployment/arena-server")
        self.cluster.kubectl("wait", "--for=condition=Ready", "pods", REPLICAS, "--timeout=240s")
        pods = [pod["metadata"]["name"] for pod in self.cluster.all("pods", REPLICAS)]
        assert len(pods) == 2
        self.balancer.targets = [self.cluster.forward(f"pod/{pod}", 8000) for pod in pods]


def own_address_towards(node):
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect((node, 9))  # It sends nothing.
        return probe.getsockname()[0]


@pytest.fixture(scope="module")
def site():
    with ExitStack() as stack:
        database = urlsplit(stack.enter_context(running_postgres()))
        cluster = stack.enter_context(installed())
        for_pods = Balancer(f"127.0.0.1:{database.port}", host=own_address_towards(cluster.node_address))
        url = f"postgresql://arena@{stack.enter_context(for_pods).address}{database.path}"
        own_database = {"name": "server", "env": [{"name": "ARENA_SERVER_DATABASE_URL", "value": url}]}
        # On the one node, they share the volume of files.
        patch = {"spec": {"replicas": 2, "template": {"spec": {"containers": [own_database]}}}}
        cluster.kubectl("patch", "deployment", "arena-server", "--patch", json.dumps(patch))
        site = Site(cluster, stack.enter_context(Balancer()))
        for game in GAMES:
            cluster.server("add-examples", f"--game={game}")
        cluster.set_tokens("tokens", {"one": cluster.add_token("one", "--client")})
        cluster.apply(
            resource(
                "Arena", "club", url=ARENA_URL, secretName="tokens", game=GAMES[0], otherGames=list(GAMES[1:])
            )
        )
        yield site


@pytest.fixture(scope="module")
def people(site):
    """A page for each of two who have signed up."""
    with running_chromium() as browser:
        expect.set_options(timeout=120_000)
        pages = [browser.new_page(base_url=site.balancer.url) for _ in range(2)]
        for page, name in zip(pages, ("ann", "ben"), strict=True):
            page.set_default_timeout(120_000)
            page.goto("/signup/")
            page.locator("[name=username]").fill(name)
            for field in page.locator("[type=password]").all():
                field.fill(PASSWORD)
            with page.expect_navigation():
                page.keyboard.press("Enter")
        yield pages


def open_room(page, game, against, seats=None, **settings):
    page.goto(f"/play/{game}/?against={against}")
    if seats:
        page.locator("[name=seats]").fill(str(seats))
    for name, value in settings.items():
        page.locator(f"[name=set_{name}]").select_option(value)
    page.get_by_role("button", name="Open the room").click()
    page.wait_for_url("**/{rooms,matches}/**", timeout=30_000)


def state_of(page):
    return page.request.get(page.locator("[data-seat]").get_attribute("data-state")).json()


def shown_text(page):
    return page.locator("[data-text] pre").text_content()


def test_two_people_and_a_bot_finish_poker_through_a_reload_and_a_restart_of_the_arena(site, people):
    ann, ben = people
    open_room(ann, "poker", "Caller", seats=3, hands="2", moveSeconds="180")
    ben.goto(ann.locator("code.secret").text_content())
    ben.get_by_role("button", name="Sit here").click()
    upsets = {2: ann.reload, 5: site.restart}
    moves, deadline = 0, time.monotonic() + 400

    while not all(page.locator(OVER).count() for page in people):
        assert time.monotonic() < deadline, [page.get_by_role("status").text_content() for page in people]
        ann.wait_for_timeout(200)
        for page in people:
            if page.locator("[data-asked]").count():
                before = shown_text(page)
                upsets.pop(moves, lambda: None)()
                page.frame_locator("iframe").locator("#call").click()
                expect(page.locator("[data-text] pre")).not_to_have_text(before)
                moves += 1

    assert (upsets, moves) == ({}, 24)  # Each has the button once, and both call on all four streets.
    [match] = site.cluster.all("matches")
    verdict = match["status"]["verdict"]
    assert (verdict["reason"], verdict["fault"], len(match["status"]["attempts"])) == ("Rules", "none", 1)
    assert [seat["name"] for seat in verdict["seats"]] == ["@ann", "Caller", "@ben"]


def test_a_person_beats_random_at_chess_with_a_mouse(people):
    page, lines = people[0], []
    page.on(
        "websocket",
        lambda socket: socket.on(
            "framereceived", lambda text: lines.extend(json.loads(text).get("lines", []))
        ),
    )
    open_room(page, "chess", "Random")
    squares = page.frame_locator("iframe").locator("#board rect")
    with chess.engine.SimpleEngine.popen_uci(str(program("stockfish"))) as advisor:
        for number in range(1, 100):
            page.locator(f"[data-asked], {OVER}").wait_for()
            if page.locator(OVER).count():
                break
            board = chess.Board(json.loads(lines[-1])["fen"])
            assert board.fullmove_number == number
            move, before = advisor.play(board, chess.engine.Limit(depth=10)).move, shown_text(page)
            expect(page.frame_locator("iframe").locator(".cursor")).to_have_count(1)
            for square in (move.from_square, move.to_square):
                squares.nth(chess.square_mirror(square)).click(force=True)
            if move.promotion:
                page.frame_locator("iframe").locator(f"[value={chess.piece_symbol(move.promotion)}]").click()
            expect(page.locator("[data-text] pre")).not_to_have_text(before)
    expect(page.get_by_role("status")).to_contain_text("@ann beat Random")
    assert "checkmate" in state_of(page)["outcome"]


def test_a_person_plays_missile_combat_at_ten_ticks_a_second(people, capsys):
    page, arrivals = people[1], []

    def note(text):
        if (message := json.loads(text))["type"] == "frames":
            arrivals.append((time.monotonic(), message["first"] + len(message["frames"])))

    page.on("websocket", lambda socket: socket.on("framereceived", note))
    open_room(page, "missile-combat", "Random-missile-combat", maxTicks="300")
    page.locator("[data-asked]").wait_for()
    for key in ["ArrowUp", "Space", "ArrowDown", "q"] * 100:
        if page.locator(OVER).count():
            break
        page.frame_locator("iframe").locator("body").press(key)
        page.wait_for_timeout(300)

    replay = page.request.get(state_of(page)["replay"]).json()
    deeds = {action["do"] for moves in replay["moves"] for action in moves.get("1", {}).get("plan", [])}
    assert (deeds, replay.get("faults") or None) == ({"move", "fire", "shield"}, None)
    (began, first), (ended, last) = arrivals[1], arrivals[-1]
    rate = (last - first) / (ended - began)
    with capsys.disabled():
        print(f" {rate:.1f} ticks a second, in {len(arrivals)} messages ", end="")
    # A busy machine can only slow it, so this holds that the game neither races nor waits for the person.
    assert rate < 11
    assert sum("1" not in moves for moves in replay["moves"]) > len(replay["moves"]) / 2
