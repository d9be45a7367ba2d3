"""`arenactl play me`, with nothing but this machine."""

import json
import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.browser import running_chromium, violations
from tests.support.command_line import ARENACTL, arenactl, assert_one_line, environment

pytestmark = [pytest.mark.slow, pytest.mark.timeout(240)]


def typing(text, *arguments):
    command = [*ARENACTL, "play", *arguments, "--terminal", "--json"]
    done = subprocess.run(command, input=text, env=environment(), capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def test_a_person_plays_chess_in_the_terminal_and_resigns():
    verdict, shown = typing("Ke5\ne4\nresign\n", "me", "Searcher")
    assert (verdict["result"], verdict["fault"], verdict["steps"]) == ("Player1Surrender", "none", 3)
    assert all(words in shown for words in ("You are White", "no legal move", "Last move"))


def test_a_person_plays_poker_to_its_end():
    verdict, _ = typing("call\n" * 20, "Caller", "me", "Caller", "--game=poker", "--set=hands=2")
    assert (verdict["reason"], verdict["fault"]) == ("Rules", "none")


def test_what_cannot_seat_a_person_says_so():
    assert_one_line(arenactl("play", "me", "me", "--terminal"), 2, "one person")
    assert_one_line(arenactl("play", "me", "Idler", "--game=starcraft"), 2, "lines")


def test_two_people_play_chess_in_a_browser_by_mouse_and_by_keyboard():
    command = [*ARENACTL, "play", "me", "me", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with running_chromium() as browser, subprocess.Popen(command, env=environment(), **pipes) as playing:
        try:
            links = (found[0] for line in playing.stderr if (found := re.search(r"http://\S+", line)))
            white, black = browser.new_page(), browser.new_page()
            white.goto(next(links)), black.goto(next(links))

            def at_its_turn(page):
                expect(page.get_by_role("status")).to_have_text("Your move.", timeout=60_000)
                return page

            def type_move(page, move):
                at_its_turn(page).get_by_label("Your move, in words").fill(move)
                page.keyboard.press("Enter")

            type_move(white, "f3")
            assert violations(at_its_turn(black)) == []
            board = black.frame_locator("iframe").locator("svg")
            for key in ("ArrowLeft", "Enter", "ArrowUp", "ArrowUp", "Enter"):
                board.press(key)
            white.reload()
            type_move(white, "g4")
            at_its_turn(black)
            for square in (3, 39):  # d8 and h4.
                board.locator("#board rect").nth(square).click(force=True)
            verdict = json.loads(playing.communicate(timeout=60)[0])
        finally:
            playing.kill()
        expect(white.get_by_role("status")).to_contain_text("checkmate")
    assert (verdict["result"], verdict["steps"]) == ("Player2Win", 4)
